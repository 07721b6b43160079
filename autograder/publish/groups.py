"""The wrong answers to one code question, in groups that have the same value and the same kind of repair."""

from collections import defaultdict
from dataclasses import dataclass

from autograder.model.grade import Grade
from autograder.model.verdict import Finding


@dataclass(frozen=True)
class WrongGroup:
    """`key` stays the same when more students join, so that a marker's decision covers them too."""

    key: str
    members: list[Grade]
    findings: list[Finding]  # of the first member

    @property
    def title(self) -> str:
        """The name of the mistake, or else what its repair changes, or else the value."""
        names = [one.slip for one in self.findings if one.slip]
        names = names or [f"repaired ({one.repair_kinds})" for one in self.findings if one.repair_kinds]
        names = names or [f"{one.part}: {one.answer}" for one in self.findings if one.answer]
        return "; ".join(dict.fromkeys(names)) or "not explained"

    @property
    def description(self) -> str:
        """What its first member is told, without the line on what a repair earns."""
        lines = self.findings[0].text.split("\n")
        return " ".join(lines[:-1] if self.findings[0].repair_kinds else lines)


def groups_of(grades: list[Grade], question: str) -> list[WrongGroup]:
    """The largest first. A blank answer, and one that waits for a person, is in none."""
    members: dict[str, list[Grade]] = defaultdict(list)
    for grade in grades:
        if key := grade.questions[question].scored.group:
            members[key].append(grade)
    groups = [WrongGroup(key, some, some[0].questions[question].scored.findings) for key, some in members.items()]
    return sorted(groups, key=lambda group: (-len(group.members), group.key))
