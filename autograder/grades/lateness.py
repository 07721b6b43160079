"""How late an attempt is, and what that costs."""

import math
from dataclasses import dataclass

from autograder.lms import canvas
from autograder.model.facts import DAY, Attempt, Person, Shared, in_force
from autograder.model.grade import format_points


@dataclass(frozen=True)
class Lateness:
    """`seconds` is before the extension, and is None if it cannot be told."""

    seconds: float | None
    extension: float  # seconds
    percent: float | None  # of the maximum, for each started day
    by_plugin: dict[str, float] | None  # by notebook; None unless the course's plug-in applies
    is_draft: bool

    @property
    def overdue(self) -> float:
        """The seconds that are charged for."""
        return max(0, (self.seconds or 0) - self.extension)

    @property
    def holds_the_grade(self) -> bool:
        """Whether a penalty may be due that cannot be worked out."""
        return self.seconds is None and (bool(self.percent) or self.by_plugin is not None)

    def penalties(self, earned: dict[str, float], maximum: float) -> dict[str, float]:
        """The points taken from each notebook, none of which goes below 0."""
        if not self.overdue:
            return {}
        if self.by_plugin is not None:
            return {name: max(0, min(taken, earned[name])) for name, taken in self.by_plugin.items()}
        owed = min(maximum * (self.percent or 0) / 100 * math.ceil(self.overdue / DAY), sum(earned.values()))
        taken = {}
        for name, score in earned.items():
            taken[name] = max(0, min(owed, score))
            owed -= taken[name]
        return taken

    def describe(self, penalty: float) -> list[str]:
        """What the student and the instructor are told."""
        said = [f"Handed in {duration(self.seconds)} late."] if self.seconds else []
        if self.extension:
            said.append(f"An extension of {duration(self.extension)} was granted.")
        if penalty:
            rule = f", at {format_points(self.percent)}% of the maximum for each started day" if self.percent else ""
            taken = "1 point was" if format_points(penalty) == "1" else f"{format_points(penalty)} points were"
            said.append(f"Late: {taken} taken off{rule}.")
        return said


def lateness_of(
    person: Person, attempt: Attempt, shared: Shared, by_plugin: dict[str, float] | None = None
) -> Lateness:
    """From what the instructor has said, else the worksheet, else nbgrader's timestamp and due date."""
    status = person.statuses.get(attempt.number)
    days = in_force(person.adjustments, "days_late").get(str(attempt.number))
    seconds = status.seconds_late if status else None
    if days is not None:
        seconds = days * DAY
    elif seconds is None and shared.deadline and (stamp := person.timestamps.get(attempt.number)):
        seconds = max(0, (stamp - shared.deadline).total_seconds())
    extended = in_force(person.adjustments, "extend").get("")
    percent = in_force(shared.adjustments, "late_penalty").get("")
    if percent is not None or (
        seconds is None and not shared.deadline
    ):  # nbgrader's rule is for work that has a due date
        by_plugin = None
    if person.lms == canvas.NAME:  # it applies its own late policy to the grade that it is given
        percent = by_plugin = None
    extension = person.extension if extended is None else extended * DAY
    return Lateness(seconds, extension, percent, by_plugin, bool(status and status.is_draft))


def duration(seconds: float) -> str:
    """In its two largest units, as in "1 day 2 hours"."""
    parts, left = [], math.ceil(seconds)
    for unit, size in [("day", DAY), ("hour", 3600), ("minute", 60), ("second", 1)]:
        count, left = divmod(left, size)
        if count:
            parts.append(f"{count} {unit}{'s' * (count > 1)}")
    return " ".join(parts[:2]) or "0 days"
