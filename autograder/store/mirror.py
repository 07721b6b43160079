"""Keep nbgrader's gradebook and folders showing the attempt that counts, so that its own commands keep working."""

import logging
from pathlib import Path

lazy from nbgrader.plugins import LateSubmissionPlugin
lazy from nbgrader.preprocessors import AssignLatePenalties

from autograder import files
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.judge.grade import work_out
from autograder.judge.lateness import LatePlugin
from autograder.model.assignment import Assignment
from autograder.model.facts import Person
from autograder.model.grade import Grade
from autograder.store import stored
from autograder.store.attempts import EXCHANGE_FILES, file_attempt
from autograder.store.folder import Store
from autograder.store.gradebook import Book, Copy, Rows, open_book
from autograder.store.marks import (
    Shown,
    copy_of,
    remembered,
    shown_by_others,
    take_desk_marks,
    take_desk_rubrics,
    take_up,
    to_show,
)

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg")  # the prompts may show them


def synchronise(course: Course, assignment: Assignment, store: Store) -> list[Grade]:
    """Take up what was typed in the gradebook, work out every grade, and show those there."""
    plugin, grades = late_plugin(course), []
    with open_book(course, assignment.name) as book:
        _take_shared(store, book)
        submissions = book.read()
        for person in store.in_order():
            folder, actual = course.folder("autograded", assignment.name, person.id), submissions.get(person.id)
            shown = _take_up(store, person, assignment, book, actual, folder)
            grade = work_out(person, store.results(person, assignment), store.shared, assignment, plugin)
            if grade.questions:
                wanted = to_show(grade, assignment, actual)
                if not shown or shown.notebooks != wanted.notebooks:
                    _take_down(folder, wanted)
                if person.lms and person.shown_name:
                    book.write_name(person.id, person.shown_name)
                book.write(person.id, actual, wanted.rows)
                shown = wanted
            elif shown and actual:
                shown.rows = actual
            book.write_copy(person.id, copy_of(person, shown))
            grades.append(grade)
        book.write_copy("", copy_of(store.shared))
    support = course.support_files(assignment.name)
    pictures = {name: path.read_bytes() for name, path in support.items() if path.suffix.lower() in _PICTURES}
    for grade in grades:
        _fill_folders(course, assignment, store, grade, pictures)
    return grades


def save_copies(course: Course, assignment: str, people: list[Person]) -> None:
    """Bring the gradebook's second copy of these people up to date."""
    with open_book(course, assignment) as book:
        for person in people:
            take_desk_marks(person, book)
            book.write_copy(person.id, Copy(stored.as_text(person), book.copies.get(person.id, Copy("")).shown))


def late_plugin(course: Course) -> LatePlugin | None:
    """The course's own nbgrader plugin for late penalties, if it has one."""
    if not (course.config.AssignLatePenalties or course.config.LateSubmissionPlugin):
        return None
    step = AssignLatePenalties(config=course.config, log=logging.Logger("quiet", logging.ERROR))
    step.init_plugin()
    is_idle = step.plugin_class is LateSubmissionPlugin and step.plugin_inst.penalty_method == "none"

    def penalty(student: str, score: float, seconds_late: float) -> float | None:
        try:
            taken = step.plugin_inst.late_submission_penalty(student, score, seconds_late)
            return None if taken is None else float(taken)
        except Exception as error:
            raise AutograderError(f"The course's late-submission plugin failed on {student}: {error!r}") from error

    return None if is_idle else penalty


def _take_shared(store: Store, book: Book) -> None:
    if "" not in book.copies and store.shared.due and not book.due:  # a new gradebook, in place of a lost one
        book.write_due(store.shared.due)
    before = store.shared.due, dict(store.shared.rubrics)
    store.shared.due = book.due
    take_desk_rubrics(store.shared, book)
    if before != (store.shared.due, store.shared.rubrics) or not store.shared_path.exists():
        store.save_shared()


def _take_up(
    store: Store, person: Person, assignment: Assignment, book: Book, actual: Rows | None, folder: Path
) -> Shown | None:
    """What the gradebook has been showing for this person, if anything."""
    before, shown = (len(person.marks), dict(person.timestamps), person.extension, person.full_name), None
    if not person.lms:
        person.full_name = book.names.get(person.id) or person.full_name
    take_desk_marks(person, book)
    if actual:
        if not (shown := remembered(book, person, actual)):
            shown = shown_by_others(assignment, folder, actual)
            if actual.timestamp and person.filed[0]:
                person.timestamps.setdefault(person.filed[0], actual.timestamp)
        if shown.rows != actual:
            take_up(person, assignment, shown, actual, folder)
    if before != (len(person.marks), person.timestamps, person.extension, person.full_name):
        store.save(person)
    return shown


def _take_down(folder: Path, wanted: Shown) -> None:
    """After a kill, a marker must never see one answer while the gradebook takes marks for another."""
    for path in (folder / f"{name}.ipynb" for name in wanted.notebooks):
        files.make_writable(path)
        path.unlink(missing_ok=True)


def _fill_folders(
    course: Course, assignment: Assignment, store: Store, grade: Grade, pictures: dict[str, bytes]
) -> None:
    person, attempt, result = grade.person, grade.attempt, grade.result
    if not (attempt and result):
        return
    try:
        file_attempt(store, person, attempt, result, course.folder("submitted", assignment.name, person.id))
        content = {name: store.kept(result.files[name]) for name in EXCHANGE_FILES if name in result.files}
    except stored.DamagedFile as damage:
        store.mended.append(lost_files(person, attempt.number, damage))
        content = {}
    if grade.questions:
        content |= pictures
        content |= {
            f"{name}.ipynb": store.notebook_path(person, attempt, name).read_bytes() for name in result.notebooks
        }
        folder = course.folder("autograded", assignment.name, person.id)
        for name, data in content.items():
            if not (folder / name).is_file() or (folder / name).read_bytes() != data:
                files.write(folder / name, data)


def lost_files(person: Person, attempt: int, damage: stored.DamagedFile) -> str:
    """What to say when a handed-in file cannot be had."""
    return (
        f"{damage}. It is part of attempt {attempt} by {person.label}. Grade what they handed in again to put it back."
    )
