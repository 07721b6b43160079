"""Keep nbgrader's gradebook and folders showing the attempt that counts, so that its own commands keep working."""

from dataclasses import replace
from pathlib import Path

from nbgrader.api import new_uuid

from autograder import files
from autograder.model.assignment import Assignment
from autograder.model.facts import Person
from autograder.model.grade import Grade
from autograder.store.attempts import EXCHANGE_FILES, file_attempt
from autograder.store.facts import Store
from autograder.store.gradebook import Book, Rows, Shown
from autograder.store.record import DamagedFile

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg")  # the prompts may show them


def show_grade(store: Store, book: Book, assignment: Assignment, grade: Grade, before: Shown | None) -> None:
    """Make one person's rows show their scored attempt. `before` is what the rows hold now, already imported."""
    assert grade.attempt and grade.result
    person, actual = grade.person, before.rows if before else None
    rows = Rows(actual.id if actual else new_uuid(), person.timestamps.get(grade.attempt.number), person.extension)
    rows.penalties = {master.name: grade.penalties.get(master.name) for master in assignment.masters}
    rows.comments = dict.fromkeys(assignment.commented_cells, (None, None)) | (actual.comments if actual else {})
    for question in grade.questions:
        _show_question(rows, assignment, grade, question)
    if not before or before.notebooks != grade.result.notebooks:
        _take_down(store.course.folder("autograded", store.name, person.id), list(grade.result.notebooks))
    if person.lms and person.shown_name:
        book.write_name(person.id, person.shown_name)
    book.write(person.id, actual, rows)
    answers = {question: one.scored.answer for question, one in grade.questions.items()}
    out_of = {question: slot.points for question, slot in assignment.questions.items()}
    book.remember(
        person.id, Shown(grade.attempt.number, answers, out_of, grade.result.notebooks, rows, len(person.marks))
    )


def show_marks(book: Book, assignment: Assignment, grade: Grade, before: Shown) -> None:
    """Change only the marks, and only where the rows show the same answer: `grade` may have put a newer one there."""
    actual = before.rows
    rows = replace(actual, grades=dict(actual.grades), comments=dict(actual.comments))
    for question, one in grade.questions.items():
        if question in actual.grades and before.answers.get(question) == one.scored.answer:
            _show_question(rows, assignment, grade, question)
    rows.comments = {box: row for box, row in rows.comments.items() if box in actual.comments}
    book.write(grade.person.id, actual, rows)
    book.remember(grade.person.id, replace(before, rows=rows, marks=len(grade.person.marks)))


def _show_question(rows: Rows, assignment: Assignment, grade: Grade, question: str) -> None:
    one, boxes = grade.questions[question], assignment.comment_boxes[question]
    typed, extra, comments = (one.mark.score, one.mark.extra, one.mark.comments) if one.mark else (None, None, {})
    rows.grades[question] = one.scored.score, typed, extra, one.pending
    is_blank = assignment.questions[question].role == "manual" and one.scored.score == 0
    ours = one.reminder if one.pending and one.reminder else "No response." if is_blank else None
    rows.comments |= {box: (comments.get(box), ours if box == boxes[-1] else None) for box in boxes}


def _take_down(folder: Path, notebooks: list[str]) -> None:
    """After a kill, a marker must never see one answer while the gradebook takes marks for another."""
    for path in (folder / f"{name}.ipynb" for name in notebooks):
        files.make_writable(path)
        path.unlink(missing_ok=True)


def fill_folders(store: Store, grades: list[Grade]) -> None:
    """Write submitted/ and autograded/."""
    support = store.course.support_files(store.name)
    pictures = {name: path.read_bytes() for name, path in support.items() if path.suffix.lower() in _PICTURES}
    for grade in grades:
        person, attempt, result = grade.person, grade.attempt, grade.result
        if not (attempt and result):
            continue
        try:
            file_attempt(store, person, attempt, result)
            content = {name: store.record.kept(result.files[name]) for name in EXCHANGE_FILES if name in result.files}
        except DamagedFile as damage:
            store.record.notices.append(lost_files(person, attempt.number, damage))
            content = {}
        content |= {f"{name}.ipynb": store.record.path_of(kept).read_bytes() for name, kept in result.notebooks.items()}
        folder = store.course.folder("autograded", store.name, person.id)
        for name, data in (content | pictures).items() if grade.questions else ():
            if not (folder / name).is_file() or (folder / name).read_bytes() != data:
                files.write(folder / name, data)


def lost_files(person: Person, attempt: int, damage: DamagedFile) -> str:
    """What to say when a handed-in file cannot be had."""
    return (
        f"{damage}. It is part of attempt {attempt} by {person.label}. Grade what they handed in again to put it back."
    )
