"""Where each student stands: our record, joined with today's marks in the gradebook."""

from contextlib import closing
from dataclasses import dataclass, field

from autograder.course import Course
from autograder.model.assignment import Assignment
from autograder.store.gradebook import Book, Mark
from autograder.store.records import Record, load_records


def points(value: float | None) -> str:
    """A score as it is written everywhere; blank for none."""
    return "" if value is None else f"{round(value, 4):f}".rstrip("0").rstrip(".")


@dataclass
class Standing:
    """One row of grades.csv."""

    record: Record
    status: str
    marks: dict[str, Mark] = field(default_factory=dict)
    auto_score: float | None = None
    manual_score: float | None = None
    penalty: float = 0
    notes: list[str] = field(default_factory=list)  # for the instructor

    @property
    def score(self) -> float | None:
        """None unless the grade is final."""
        return (self.auto_score or 0) + (self.manual_score or 0) - self.penalty if self.status == "graded" else None


def read_standings(course: Course, assignment: Assignment) -> list[Standing]:
    """Everyone with a record, and everyone whom nbgrader alone has graded."""
    with closing(Book(course, assignment)) as book:
        penalties, marks, names = book.late_penalties(), book.marks(), book.names()
    records = load_records(course.state(assignment.name))
    for student in marks.keys() - records.keys():
        records[student] = Record(student, state="scored")
    standings = []
    for student, record in sorted(records.items(), key=lambda item: (len(item[0]) * item[0].isdigit(), item[0])):
        record.name = record.name or names.get(student, "")
        standings.append(_standing(record, assignment, marks.get(student, {}), penalties.get(student, 0)))
    return standings


def _standing(record: Record, assignment: Assignment, marks: dict[str, Mark], penalty: float) -> Standing:
    questions = assignment.questions()
    if record.state == "unreadable":
        return Standing(record, "unreadable", notes=record.notes)
    if record.state == "unfinished":
        return Standing(record, "needs_marking", notes=record.staff_notes)
    if marks.keys() != questions.keys() or record.source not in ("", assignment.digest):
        stale = record.unfinished(
            "The assignment or the gradebook has changed since this was graded. Run `autograder grade`."
        )
        return Standing(stale, "needs_marking", notes=stale.staff_notes)
    automatic = [marks[question] for question, slot in questions.items() if slot.role == "test"]
    manual = [marks[question] for question, slot in questions.items() if slot.role != "test"]
    waiting = {question: mark for question, mark in marks.items() if mark.pending}
    notes = record.notes + (record.staff_notes if waiting else [])
    notes += [mark.reminder for mark in waiting.values() if mark.reminder]
    notes += [f"Late: {points(penalty)} points were taken off."] if penalty else []
    return Standing(
        record,
        "needs_marking" if waiting else "graded",
        marks,
        auto_score=sum(mark.score for mark in automatic),
        manual_score=None if any(mark.pending for mark in manual) else sum(mark.score for mark in manual),
        penalty=penalty,
        notes=notes,
    )
