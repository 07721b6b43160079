"""Open an assignment's facts. The store's files and the gradebook each hold a copy, so either can mend the other."""

import csv
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from autograder.course import Course
from autograder.errors import AutograderError
from autograder.intake.entries import list_entries
from autograder.model.facts import Person, Shared
from autograder.model.submission import Submission, safe_id
from autograder.store import stored
from autograder.store.attempts import SUBMITTED, receive
from autograder.store.folder import Store
from autograder.store.gradebook import Copy, open_book


def open_store(course: Course, name: str) -> Store:
    """Everyone that we or nbgrader know to have handed in, with any damage mended or refused."""
    store = Store(course.state(name))
    with open_book(course, name) as book:
        copies, submitters = book.copies, book.submitters()
    lost = "the late penalty and the questions excused for everyone"
    store.shared = _either(store, Shared, store.shared_path, copies.get(""), lost) or Shared()
    on_disk = {path.stem for path in (store.folder / "people").glob("[!.]*.json")}
    for person_id in on_disk | copies.keys() - {""}:
        lost = "this student's list of attempts, their adjustments and their marks"
        person = _either(store, Person, store.person_path(person_id), copies.get(person_id), lost)
        if person and person.id == person_id:  # not a spare copy, as a file-sharing service makes
            store.people[person_id] = person
    if "" not in copies and any(person.basis for person in store.people.values()):
        store.mended.append(
            "The gradebook was missing or empty, and has been filled in again. It has every mark up to the last "
            "autograder command; any typed after that are lost, unless you restore a backup of it."
        )
    require_no_lost_marks(course, name, {*store.people, *submitters})
    for student in set(submitters) - store.people.keys():
        store.people[safe_id(student)] = Person(student)
    for student in course.excluded_students:
        store.excluded[student] = store.people.pop(student, Person(student))
    return store


def _either[Facts: (Person, Shared)](
    store: Store, kind: type[Facts], path: Path, copy: Copy | None, lost: str
) -> Facts | None:
    try:
        if (facts := stored.read(kind, path)) or not copy:
            return facts
        problem = f"{path} is missing"
    except stored.DamagedFile as damage:
        problem = str(damage)
    with suppress(stored.DamagedFile):
        facts = stored.from_text(kind, copy.facts if copy else "", "The gradebook")
        stored.write(path, facts)
        store.mended.append(f"{problem}. It has been restored from the copy in the gradebook.")
        return facts
    raise AutograderError(
        f"{problem}, and the gradebook has no good copy. It holds {lost}. Restore it from a backup, or delete it to go on "
        "without them. Nothing was changed."
    )


def published_rows(course: Course, name: str) -> list[dict[str, str]]:
    """The rows of grades.csv as we last wrote it, with `student` as an id. A spreadsheet may have saved it since."""
    path = course.results(name) / "grades.csv"
    lines = path.read_text("utf-8-sig", "replace").splitlines(keepends=True) if path.is_file() else []
    with suppress(csv.Error):
        rows = [row for row in csv.DictReader(lines) if row.get("student") and row.get("status")]
        return [row | {"student": _unguarded(row["student"])} for row in rows]
    return []


def _unguarded(cell: str) -> str:
    return safe_id(cell[1:] if cell[:1] == "'" and cell[1:].lstrip()[:1] in "=+-@" else cell)


def require_no_lost_marks(course: Course, name: str, known: Collection[str]) -> None:
    """The results may be the last place that holds some marks. They are never overwritten by results without them."""
    scored = [row["student"] for row in published_rows(course, name) if row.get("auto_score")]
    if lost := [student for student in scored if student not in known]:
        raise AutograderError(
            f"The marks of {len(lost)} student(s), such as {lost[0]}, are gone from the gradebook, and only "
            f"{course.results(name)} still has them. Restore gradebook.db from a backup. Or move that folder somewhere "
            "safe, run `autograder grade`, and mark those students again. Nothing was changed."
        )


def receive_submitted(course: Course, name: str, store: Store, among: Collection[str]) -> None:
    """Whatever has been put in these students' submitted folders is an attempt too, and must not be overwritten."""
    for student, folder in course.student_folders("submitted", name).items():
        if safe_id(student) in among:
            receive(store, Submission(student, entries=list_entries(folder)), SUBMITTED)
