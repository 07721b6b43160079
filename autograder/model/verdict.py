"""What the judge decides about one question."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Finding:
    """One reason for lost points. `text` is safe to show to the student; `answer` is for the instructor only."""

    text: str
    part: str = ""
    slip: str = ""
    answer: str = ""  # the wrong value in brief, when no slip explains it

    @property
    def line(self) -> str:
        """The part and the text together."""
        return f"{self.part}: {self.text}" if self.part else self.text


@dataclass
class Verdict:
    """A question's automatic score. None leaves it to a marker."""

    score: float | None
    findings: list[Finding] = field(default_factory=list)
    fault: str = ""  # why the grader, not the student, is to blame for the score
    mismatched: list[str] = field(default_factory=list)  # the reported names whose values lost points
    values: dict[str, str] = field(default_factory=dict)  # the student's own, in brief, for a marker
    on_stand_ins: bool = False  # whether those may differ from what the student saw

    @property
    def reasons(self) -> str:
        """The findings, a line each."""
        return "".join(f"{finding.line}\n" for finding in self.findings)

    def falls_short_of(self, points: float) -> bool:
        """Whether the student, and not the grader, has lost some of these points."""
        return self.score is not None and self.score < points and not self.fault
