"""Take into the record what has been typed in nbgrader since we last wrote its gradebook."""

from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

from nbgrader.api import new_uuid

from autograder import files
from autograder.model.assignment import Assignment
from autograder.model.facts import Adjustment, Mark, Person, in_force, now, standing_marks
from autograder.store import autograded
from autograder.store.facts import Store
from autograder.store.gradebook import Book, GradeRow, Rows, Shown


def take_due_date(store: Store, book: Book) -> None:
    """A date that was typed in nbgrader takes the place of one from `adjust --due`."""
    if book.due not in (book.shown_due, store.shared.deadline):
        if (adjusted := in_force(store.shared.adjustments, "due").get("")) is not None:
            store.add(None, Adjustment("due", "", adjusted, now(), undone=True))
        store.shared.due = book.due
        store.save(None)


def take_up(store: Store, assignment: Assignment, person: Person, shown: Shown | None, actual: Rows) -> Shown:
    """Add one person's new marks, timestamp and extension. Automatic scores there are ignored. Returns the new baseline."""
    folder, before = (
        store.course.folder("autograded", store.name, person.id),
        (dict(person.timestamps), person.extension),
    )
    if not shown:
        shown = shown_by_others(assignment, folder, actual)
        if actual.timestamp and (filed := store.filed.get(person.id)):
            person.timestamps.setdefault(filed.number, actual.timestamp)
    if actual.timestamp and actual.timestamp != shown.rows.timestamp and shown.attempt and _is_ours(shown, folder):
        person.timestamps[shown.attempt] = actual.timestamp
    if actual.extension != shown.rows.extension:
        person.extension = actual.extension
    if before != (person.timestamps, person.extension):
        store.save(person)
    for mark in typed_marks(store, assignment, person, shown, actual):
        store.add_mark(person, mark)
    return replace(shown, rows=actual, marks=None)


def shown_by_others(assignment: Assignment, folder: Path, actual: Rows, attempt: int = 0) -> Shown:
    """For rows that we have no memory of: they go with the notebooks in the autograded folder, and all is news."""
    answers: dict[str, str] = {}
    for master in assignment.masters:
        cells = autograded.read_cells(folder / f"{master.name}.ipynb") or []
        answers |= autograded.answer_hashes(master.name, cells)
    untouched: dict[str, GradeRow] = {name: (auto, None, None, False) for name, (auto, *_) in actual.grades.items()}
    out_of = {name: slot.points for name, slot in assignment.questions.items()}
    return Shown(attempt, answers, out_of, {}, Rows(actual.id, grades=untouched))


def take_marks(store: Store, assignment: Assignment, person: Person, shown: Shown, actual: Rows) -> Shown:
    """Add the marks alone, for the desk, whose edition may be an older one. Returns the baseline with those in it."""
    for mark in typed_marks(store, assignment, person, shown, actual):
        store.add_mark(person, mark)
    grades = {name: row for name, row in shown.rows.grades.items() if name in actual.grades}
    grades |= {name: row for name, row in actual.grades.items() if name in assignment.questions}
    comments = {box: row for box, row in shown.rows.comments.items() if box in actual.comments}
    comments |= {box: row for box, row in actual.comments.items() if box in assignment.commented_cells}
    return replace(shown, rows=replace(shown.rows, grades=grades, comments=comments))


def typed_marks(store: Store, assignment: Assignment, person: Person, shown: Shown, actual: Rows) -> Iterator[Mark]:
    """The new marks that Formgrader, or any other program, has put in one person's rows."""
    if (shown.rows.grades, shown.rows.comments) == (actual.grades, actual.comments):
        return
    marks, folder = standing_marks(person.marks), store.course.folder("autograded", store.name, person.id)
    for question, boxes in assignment.comment_boxes.items():
        auto, *was_typed, was_waiting = shown.rows.grades.get(question, (None, None, None, True))
        _, *typed, is_waiting = actual.grades.get(question, (auto, *was_typed, was_waiting))
        comments = _comments(actual, boxes)
        # Formgrader ends the wait when a marker saves a question. So does `nbgrader autograde`, which is no marker.
        accepts = was_waiting and not is_waiting and typed[0] is None and _is_ours(shown, folder)
        if typed == was_typed and comments == _comments(shown.rows, boxes) and not accepts:
            continue
        answer = shown.answers.get(question, "")
        earlier = [mark for mark in marks.get(question, []) if mark.answer == answer][-1:]
        out_of = shown.out_of.get(question, assignment.questions[question].points)
        if earlier and not boxes:  # only the desk can comment on a question that has no box
            comments = earlier[0].comments
        mark = Mark(
            question, answer, shown.attempt, out_of, auto, now(), typed[0], typed[1], accepts, comments, id=new_uuid()
        )
        if earlier and typed == was_typed and not accepts:  # only the comment is new, so a mark that waits still does
            mark = replace(earlier[0], attempt=mark.attempt, when=mark.when, comments=comments, id=mark.id)
        since = person.marks[shown.marks :] if shown.marks is not None else []
        if not any(_says_the_same(old, mark, shown) for old in earlier + since):
            yield mark


def _says_the_same(old: Mark, new: Mark, shown: Shown) -> bool:
    """A run that was killed may have taken it up already. Where we do not know what was shown, our own record is better."""
    typed = attrgetter("question", "answer", "score", "extra", "accepts_auto", "comments")
    same = typed(old) == typed(new)
    return same and (not shown.notebooks or (old.out_of, old.auto) == (new.out_of, new.auto))


def _comments(rows: Rows, boxes: list[str]) -> dict[str, str]:
    return {box: text for box in boxes if (text := rows.comments.get(box, (None, None))[0])}


def _is_ours(shown: Shown, folder: Path) -> bool:
    paths = {folder / f"{name}.ipynb": expected for name, expected in shown.notebooks.items()}
    return bool(paths) and all(path.is_file() and files.digest([path.read_bytes()]) == paths[path] for path in paths)
