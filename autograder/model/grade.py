"""Where a person stands: what `grades.grade.work_out` gives, and all that publishing reads."""

from dataclasses import dataclass, field
from typing import Literal

from autograder.model.facts import Attempt, Basis, Mark, Person, Result, Scored
from autograder.model.rubric import Item

Status = Literal["graded", "needs_marking", "unreadable", "missing"]


def format_points(value: float | None) -> str:
    """A score as it is written everywhere; blank for none."""
    return "" if value is None else f"{round(value, 4) + 0:f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class QuestionGrade:
    """One question, with the mark that fits it today."""

    scored: Scored
    mark: Mark | None
    pending: bool
    reminder: str  # about a mark that no longer fits
    excused: bool
    items: list[tuple[Item, bool]] = field(default_factory=list)  # of a mark by rubric, each with whether it is ticked

    @property
    def score(self) -> float:
        """The points so far, as nbgrader counts them."""
        typed, extra = (self.mark.score, self.mark.extra) if self.mark else (None, None)
        base = self.scored.score if typed is None else typed
        return 0.0 if base is None else base + (extra or 0)

    @property
    def is_typed(self) -> bool:
        """Whether a marker has given it any points of their own."""
        return self.mark is not None and (self.mark.score, self.mark.extra) != (None, None)

    @property
    def is_overridden(self) -> bool:
        """Whether a marker's score stands in place of another automatic one."""
        return self.is_typed and self.scored.score not in (None, self.score)

    @property
    def counts(self) -> bool:
        """Whether those points are final, and part of the total."""
        return not (self.pending or self.excused)

    @property
    def comment(self) -> str:
        """What the marker wrote."""
        return "\n".join(self.mark.comments.values()) if self.mark else ""


@dataclass
class Grade:
    """One row of grades.csv. It has no `questions` unless an attempt that counts has been scored."""

    person: Person
    status: Status
    attempt: Attempt | None = None
    result: Result | None = None
    questions: dict[str, QuestionGrade] = field(default_factory=dict)
    auto_score: float | None = None
    manual_score: float | None = None
    total: float = 0  # so far: scaled for any excusal, and before the penalty
    earned: dict[str, float] = field(default_factory=dict)  # that total, by notebook
    penalties: dict[str, float] = field(default_factory=dict)  # for lateness, by notebook
    told: list[str] = field(default_factory=list)  # about attempts, lateness and adjustments; for the student too
    staff_notes: list[str] = field(default_factory=list)

    @property
    def likeliest_variant(self) -> int:
        """The one whose model answers a marker should read; 0 if there is no telling."""
        return (self.result.fits_variant or self.result.variant) if self.result else 0

    @property
    def penalty(self) -> float:
        """The points that lateness costs."""
        return sum(self.penalties.values())

    @property
    def score(self) -> float | None:
        """None unless the grade is final."""
        return round(self.total - self.penalty, 6) if self.status == "graded" else None

    def basis(self, out_of: float) -> Basis | None:
        """What the score rests on, if there is a scored attempt."""
        if not (self.attempt and self.questions):
            return None
        marked = {name: one for name, one in self.questions.items() if one.is_typed}
        return Basis(
            self.attempt.number,
            {name: one.scored.score for name, one in self.questions.items()},
            {name: one.score for name, one in marked.items()},
            [name for name, one in self.questions.items() if one.excused],
            out_of,
            self.penalty,
        )

    @property
    def student_notes(self) -> list[str]:
        """All that the student is told about their submission."""
        return (self.result.notes if self.result else []) + self.told

    @property
    def notes(self) -> list[str]:
        """All that the instructor is told."""
        return self.student_notes + self.staff_notes
