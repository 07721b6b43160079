"""Take up the marks that have been given since we last saw the gradebook, and say what it should show."""

from contextlib import suppress
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path

from nbgrader.api import new_uuid

from autograder import files
from autograder.model.assignment import Assignment
from autograder.model.facts import Mark, Person, Shared, now, standing_marks
from autograder.model.grade import Grade, QuestionGrade
from autograder.store import autograded, stored
from autograder.store.gradebook import Book, Copy, GradeRow, Rows


@dataclass
class Shown:
    """What a marker was looking at, and the rows as we left them. Any difference since is somebody else's doing."""

    attempt: int
    answers: dict[str, str]
    out_of: dict[str, float]
    notebooks: dict[str, str]  # the hash of each in autograded/
    rows: Rows


def copy_of(facts: Person | Shared, shown: Shown | None = None) -> Copy:
    """Our row in the gradebook."""
    return Copy(stored.as_text(facts), stored.as_text(shown) if shown else "")


def copied_person(book: Book, person: Person) -> Person:
    """The gradebook's copy of a person, if it has a good one."""
    facts = book.copies.get(person.id, Copy("")).facts
    with suppress(stored.DamagedFile):
        return person if facts == stored.as_text(person) else stored.from_text(Person, facts, "The gradebook")
    return person


def take_desk_marks(person: Person, book: Book) -> None:
    """The desk writes to the gradebook alone, so that it can work while another command has the course."""
    known = {mark.id for mark in person.marks}
    person.marks += [mark for mark in copied_person(book, person).marks if mark.id and mark.id not in known]


def take_desk_rubrics(shared: Shared, book: Book) -> Shared:
    """Likewise. The gradebook's copy of the shared facts, if it has a good one."""
    try:
        copied = stored.from_text(Shared, book.copies.get("", Copy("")).facts, "The gradebook")
    except stored.DamagedFile:
        return shared
    for question, rubric in copied.rubrics.items():
        if question not in shared.rubrics or rubric.version > shared.rubrics[question].version:
            shared.rubrics[question] = rubric
    return copied


def remembered(book: Book, person: Person, actual: Rows) -> Shown | None:
    """What we last showed in these very rows."""
    with suppress(stored.DamagedFile):
        shown = stored.from_text(Shown, book.copies.get(person.id, Copy("")).shown, "The gradebook")
        return shown if shown.rows.id == actual.id else None
    return None


def shown_by_others(assignment: Assignment, folder: Path, actual: Rows, attempt: int = 0) -> Shown:
    """For rows that we have no memory of: they go with the notebooks in the autograded folder, and all is news."""
    answers: dict[str, str] = {}
    for master in assignment.masters:
        cells = autograded.read_cells(folder / f"{master.name}.ipynb") or []
        answers |= autograded.answer_hashes(master.name, cells)
    untouched: dict[str, GradeRow] = {name: (auto, None, None, False) for name, (auto, *_) in actual.grades.items()}
    out_of = {name: slot.points for name, slot in assignment.questions.items()}
    return Shown(attempt, answers, out_of, {}, Rows(actual.id, grades=untouched))


def take_up(person: Person, assignment: Assignment, shown: Shown, actual: Rows, folder: Path) -> None:
    """Add the marks, the timestamp and the extension that are new in the gradebook. Automatic scores there are ignored."""
    if actual.timestamp and actual.timestamp != shown.rows.timestamp and shown.attempt and _is_ours(shown, folder):
        person.timestamps[shown.attempt] = actual.timestamp
    if actual.extension != shown.rows.extension:
        person.extension = actual.extension
    take_typed_marks(person, assignment, shown, actual, folder)


def take_typed_marks(person: Person, assignment: Assignment, shown: Shown, actual: Rows, folder: Path) -> None:
    """The marks alone: those of Formgrader, or of any other program."""
    marks = standing_marks(person.marks)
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
        if not (earlier and _says_the_same(earlier[0], mark, shown)):
            person.marks.append(mark)


def _says_the_same(old: Mark, new: Mark, shown: Shown) -> bool:
    """A run that was killed may have taken it up already. Where we do not know what was shown, our own record is better."""
    typed = attrgetter("score", "extra", "accepts_auto", "comments")
    same = typed(old) == typed(new)
    return same and (not shown.notebooks or (old.out_of, old.auto) == (new.out_of, new.auto))


def _comments(rows: Rows, boxes: list[str]) -> dict[str, str]:
    return {box: text for box in boxes if (text := rows.comments.get(box, (None, None))[0])}


def _is_ours(shown: Shown, folder: Path) -> bool:
    paths = {folder / f"{name}.ipynb": expected for name, expected in shown.notebooks.items()}
    return bool(paths) and all(path.is_file() and files.digest([path.read_bytes()]) == paths[path] for path in paths)


def to_show(grade: Grade, assignment: Assignment, actual: Rows | None) -> Shown:
    """The gradebook's view of a scored attempt."""
    assert grade.attempt and grade.result
    person, slots = grade.person, assignment.questions
    rows = Rows(actual.id if actual else new_uuid(), person.timestamps.get(grade.attempt.number), person.extension)
    rows.penalties = {master.name: grade.penalties.get(master.name) for master in assignment.masters}
    rows.comments = dict.fromkeys(assignment.commented_cells, (None, None)) | (actual.comments if actual else {})
    for question, one in grade.questions.items():
        show_question(rows, assignment, question, one)
    answers = {question: one.scored.answer for question, one in grade.questions.items()}
    out_of = {question: slot.points for question, slot in slots.items()}
    return Shown(grade.attempt.number, answers, out_of, grade.result.notebooks, rows)


def show_question(rows: Rows, assignment: Assignment, question: str, one: QuestionGrade) -> None:
    """Put one question's score and comments into a submission's rows."""
    boxes = assignment.comment_boxes[question]
    typed, extra, comments = (one.mark.score, one.mark.extra, one.mark.comments) if one.mark else (None, None, {})
    rows.grades[question] = one.scored.score, typed, extra, one.pending
    is_blank = assignment.questions[question].role == "manual" and one.scored.score == 0
    ours = one.reminder if one.pending and one.reminder else "No response." if is_blank else None
    rows.comments |= {box: (comments.get(box), ours if box == boxes[-1] else None) for box in boxes}
