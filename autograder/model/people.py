"""Who is who across a course. Moodle gives a student another id in each assignment."""

from collections import defaultdict
from dataclasses import dataclass, field

from autograder.model.submission import label

MOODLE = "Moodle"


@dataclass(frozen=True)
class Enrolment:
    """One line of an assignment's class list. With no assignment, it is a student in nbgrader's gradebook."""

    assignment: str
    student: str  # their id there
    graded_as: str  # the id on their work: their own, or their team's
    name: str = ""
    lms: str = ""
    addresses: list[str] = field(default_factory=list)

    @property
    def identities(self) -> list[tuple[str, str]]:
        """What this line has in common with any other that is the same person's. A name is never enough."""
        addresses = [*self.addresses, self.student] if "@" in self.student else self.addresses
        lasting_ids = [] if self.lms == MOODLE else [(self.lms, self.student)]
        return [*lasting_ids, *(("address", address.casefold()) for address in addresses)]


@dataclass(frozen=True)
class Member:
    """One person of the course, with their line in each class list, oldest first."""

    enrolments: list[Enrolment]

    @property
    def student(self) -> str:
        """The first id that they had."""
        return self.enrolments[0].student

    @property
    def name(self) -> str:
        """The latest name that a list gives them."""
        return next((one.name for one in reversed(self.enrolments) if one.name), "")

    @property
    def address(self) -> str:
        """The latest e-mail address that a list gives them."""
        return next((one.addresses[0] for one in reversed(self.enrolments) if one.addresses), "")

    @property
    def label(self) -> str:
        """Enough to tell them from a namesake."""
        return label(self.address or self.student, self.name)


def members_of(enrolments: list[Enrolment]) -> list[Member]:
    """Gather the lines that share an identity, directly or through another line."""
    sharing: dict[tuple[str, str], list[int]] = defaultdict(list)
    for position, enrolment in enumerate(enrolments):
        for identity in enrolment.identities:
            sharing[identity].append(position)
    members, placed = [], set[int]()
    for first in range(len(enrolments)):
        if first in placed:
            continue
        group = [first]
        placed.add(first)
        for position in group:  # it grows as lines are found
            found = {other for identity in enrolments[position].identities for other in sharing.pop(identity, [])}
            group += found - placed
            placed |= found
        members.append(Member([enrolments[position] for position in sorted(group)]))
    return members
