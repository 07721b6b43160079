"""What the judge decides about one question."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from autograder.model.assignment import variable_of

NOT_SET, NOT_RIGHT = "You did not set this, or it is None.", "This is not right."
WRONG_RESULT = "This gives a wrong result on some of the inputs tried."


@dataclass(frozen=True)
class Finding:
    """One reason for lost points. `text` is safe to show to the student; `answer` is for the instructor only."""

    text: str
    part: str = ""
    slip: str = ""
    answer: str = ""  # the wrong value in brief, when no slip explains it
    name: str = ""  # the variable or function that it is about
    own: str = ""  # the student's value, to show them
    reread: str = ""  # for this slip, in place of the question's section
    is_vague: bool = False  # it says that something is wrong, and not why
    value_hash: str = ""  # the same for everyone who has this wrong value
    from_value: str = ""  # the words in `text` that were made from the student's value, and may quote it
    repair: str = ""  # the lines that a repair takes out, each after "- ", and puts in, each after "+ "
    repair_kinds: str = ""
    shows_repair: bool = False  # to the student; if not, its lines would give away part of a solution

    @property
    def line(self) -> str:
        """The part and the text together."""
        own = f" Your value: {self.own}" if self.own else ""
        repair = f"\n{self.repair}" if self.shows_repair and self.repair else ""
        return (f"{self.part}: {self.text}" if self.part else self.text) + own + repair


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
        return "".join(f"{finding.line}\n" for finding in said_once(self.findings))

    def falls_short_of(self, points: float) -> bool:
        """Whether the student, and not the grader, has lost some of these points."""
        return self.score is not None and self.score < points and not self.fault


def said_once(findings: list[Finding]) -> list[Finding]:
    """One finding for each thing to say, with every name that it is about."""
    by_text: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        by_text[finding.text, finding.repair].append(finding)
    merged = []
    for same in by_text.values():
        owns = {variable_of(finding.name): finding.own for finding in same}
        values = "; ".join(f"{name} = {own}" if len(owns) > 1 else own for name, own in owns.items() if own)
        merged.append(replace(same[0], part=", ".join(owns), own=values) if len(same) > 1 else same[0])
    return merged
