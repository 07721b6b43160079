"""From format 1, which kept each student's latest grading and left their marks to the gradebook, to facts.

Nothing of format 1 is changed until the last step renames its records, so a killed migration simply starts again.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from autograder import files
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.intake.entries import list_entries, opened
from autograder.judge.grade import work_out
from autograder.lms import canvas
from autograder.lms.sheet import Columns
from autograder.model.assignment import Assignment
from autograder.model.facts import Attempt, Change, File, Mark, Person, Result, Scored, now
from autograder.model.submission import Entry, Submission, safe_id
from autograder.model.verdict import Finding
from autograder.repair.choose import repair
from autograder.store import roster, stored
from autograder.store.attempts import add_attempt, hash_of, keep_files
from autograder.store.folder import Store, load_assignment
from autograder.store.gradebook import Rows, open_book
from autograder.store.marks import Shown, copy_of, shown_by_others, take_up
from autograder.store.opening import published_rows, require_no_lost_marks

ORIGIN = "a run of release 0.1.0"
_HELD = "The points in doubt were passed to a person to check."  # as format 1 wrote it
_SET_ASIDE = re.compile(
    r"(?m)^(.+?): The answer has changed since it was marked\.(?: Earlier mark: (\S+)\.)?(?: Earlier comment: (.*))?$"
)


@dataclass
class _Record:
    student: str
    name: str
    lms: str
    feedback_path: str
    state: str
    handed_in: str
    filed: str
    source: str
    file_notes: list[str]
    file_doubts: list[str]
    notes: list[str]
    staff_notes: list[str]
    scores: dict[str, float | None]
    findings: dict[str, list[Finding]]


def migrate(course: Course, name: str) -> None:
    """Do nothing unless the assignment is in format 1. Call it before anything reads or rebuilds the assignment."""
    state = course.state(name)
    if not (state / "records").is_dir():
        return
    try:
        assignment = load_assignment(state)
        records = [stored.read(_Record, path, oldest=1) for path in sorted((state / "records").glob("[!.]*.json"))]
    except stored.DamagedFile as damage:
        raise AutograderError(
            f"{damage}. It holds no marks or files. Delete it, then grade the download again to make it anew."
        ) from None
    with open_book(course, name) as book:
        submissions, due = book.read(), book.due
    require_no_lost_marks(course, name, submissions)
    store = Store(state)
    store.shared.due = due
    with suppress(FileNotFoundError, ValueError):
        store.shared.strays[ORIGIN] = json.loads((state / "strays.json").read_bytes())
    shown: dict[str, Shown | None] = {}
    for record in filter(None, records):
        person = _person(course, name, store, record)
        if assignment and person.attempts:
            shown[person.id] = _carry_over(course, assignment, store, person, record, submissions.get(person.id))
        store.save(person)
    _take_lateness(store, name)
    _start_histories(course, name, assignment, store)
    store.save_shared()
    with open_book(course, name) as book:
        book.write_copy("", copy_of(store.shared))
        for person in store.people.values():
            book.write_copy(person.id, copy_of(person, shown.get(person.id)))
    (state / "records").rename(state / "records-of-format-1")


def _person(course: Course, name: str, store: Store, record: _Record) -> Person:
    page = record.feedback_path
    if record.lms == canvas.NAME:
        page = page.replace("_feedback.html", "_feedback.ipynb")
    person = Person(record.student, record.name, record.lms, page)
    latest = course.folder("submitted", name, person.id)
    for folder in [*sorted((store.folder / "earlier" / person.id).glob("*/*")), latest]:
        if not folder.is_dir():
            continue
        arrived = datetime.fromtimestamp(int(folder.stat().st_mtime)).astimezone()
        attempt = Attempt(
            len(person.attempts) + 1, arrived, ORIGIN, record.lms, keep_files(store, list_entries(folder))
        )
        if folder == latest:
            person.filed = attempt.number, hash_of(attempt.files)
            if _was_graded(folder, record):
                attempt = replace(attempt, notes=record.file_notes, doubts=record.file_doubts)
        add_attempt(store, person, attempt)
    return person


def _was_graded(folder: Path, record: _Record) -> bool:
    """Whether the files in submitted/ are still those of the record."""
    entries = list_entries(folder)
    return record.state != "unfinished" and (
        _fingerprint(entries) == record.filed or _fingerprint(opened(entries)) == record.handed_in
    )


def _fingerprint(entries: list[Entry]) -> str:
    content = {str(entry.path): entry.refused.encode() or entry.read() for entry in entries}
    return files.digest(piece for item in sorted(content.items()) for piece in item)


def _carry_over(
    course: Course, assignment: Assignment, store: Store, person: Person, record: _Record, rows: Rows | None
) -> Shown | None:
    """The marks, and the result. It has no limits to its name, so the next `grade` makes it again."""
    attempt, folder = person.attempts[-1], course.folder("autograded", assignment.name, person.id)
    is_graded = bool(person.filed[0]) and _was_graded(course.folder("submitted", assignment.name, person.id), record)
    result = Result(record.source, "", "unreadable", record.notes, record.staff_notes)
    result.files = {file.path: file.hash for file in attempt.files if file.hash}
    if is_graded and record.state == "unreadable":
        store.save_result(person, attempt, result, {})
    if not rows:
        return None
    is_scored = is_graded and record.state == "scored"
    shown = shown_by_others(assignment, folder, rows, attempt.number if is_scored else 0)
    paths = {master.name: folder / f"{master.name}.ipynb" for master in assignment.masters}
    notebooks = {name: path.read_bytes() for name, path in paths.items() if path.is_file()}
    shown.notebooks = {name: files.digest([content]) for name, content in notebooks.items()}
    for question, score in record.scores.items() if is_scored else ():
        _, typed, _, waits = rows.grades.get(question, (None, None, None, True))
        in_doubt = _HELD in record.notes and (score or 0) < shown.out_of.get(question, 0)
        held = score is not None and (in_doubt or (waits and typed is None))
        result.questions[question] = Scored(score, shown.answers.get(question, ""), record.findings[question], held)
        shown.rows.grades[question] = score, None, None, held
    person.marks += _set_aside(assignment, rows)
    take_up(person, assignment, shown, rows, folder)
    if is_scored and len(notebooks) == len(paths):
        store.save_result(person, attempt, replace(result, state="scored"), notebooks)
    return replace(shown, rows=rows)


def _set_aside(assignment: Assignment, rows: Rows) -> list[Mark]:
    """Format 1 kept the mark for an earlier answer only as a sentence in a comment box."""
    marks = []
    for box, (_, reminders) in rows.comments.items():
        for grade_id, score, comment in _SET_ASIDE.findall(reminders or ""):
            if slot := assignment.questions.get(question := f"{box.partition('/')[0]}/{grade_id}"):
                typed, comments = float(score) if score else None, {box: comment} if comment else {}
                marks.append(Mark(question, "earlier", 0, slot.points, None, now(), typed, comments=comments))
    return marks


def _take_lateness(store: Store, name: str) -> None:
    with suppress(AutograderError):  # the next command that needs the worksheet says what is wrong with it
        if given := roster.choose_worksheet(store.folder, None, Columns()):
            roster.take_statuses(store, given, given.parsed(name), {})
    for person in store.people.values():
        if len(person.attempts) > 1:  # "on time" may have been said of an earlier one
            person.statuses = {number: one for number, one in person.statuses.items() if one.seconds_late}
            store.save(person)


def _start_histories(course: Course, name: str, assignment: Assignment | None, store: Store) -> None:
    """So that a score which the upgrade moves is told like any other change."""
    for row in published_rows(course, name):
        if (person := store.people.get(row["student"])) and assignment:
            with suppress(ValueError):
                score = float(row["score"]) if row.get("score") else None
                person.history = [Change(1, now(), person.shown_name, None, score, "")]
                grade = work_out(person, store.results(person, assignment), store.shared, assignment, None)
                person.basis = grade.basis(assignment.max_score)
                store.save(person)


def recognise(store: Store, assignment: Assignment, submission: Submission) -> None:
    """Format 1 kept only the repaired copy of what was handed in. Learn whether this is the original of one."""
    person = store.people.get(safe_id(submission.student))
    if not person or not person.attempts or person.attempts[0].origin != ORIGIN:
        return
    key = hash_of(keep_files(store, submission.entries))
    if key not in person.seen:
        repaired = repair(opened(submission.entries), assignment, submission.student)
        copy = repaired.own_files | repaired.originals
        number = person.seen.get(hash_of(File(path, files.digest([content])) for path, content in copy.items()))
        if number and person.attempts[number - 1].origin == ORIGIN:
            person.seen[key] = number
            store.save(person)
