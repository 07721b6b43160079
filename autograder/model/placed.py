"""A cell of a notebook that has been rebuilt on the master."""

from dataclasses import dataclass, field
from typing import Any

from autograder.model.assignment import Slot
from autograder.pycode import line_at, squeezed


@dataclass(eq=False)
class Placed:
    """A cell of the rebuilt notebook. One that the student added has no slot."""

    kind: str
    source: str
    slot: Slot | None = None
    attachments: dict[str, Any] = field(default_factory=dict)
    copy_of: Slot | None = None

    @classmethod
    def from_master(cls, slot: Slot) -> Placed:
        """The master's own version of a cell."""
        return cls(slot.kind, slot.cell["source"], slot, slot.cell.get("attachments", {}))

    @property
    def is_test(self) -> bool:
        """Whether this is one of the master's test cells."""
        return self.slot is not None and self.slot.role == "test"

    @property
    def is_given(self) -> bool:
        """Whether this is the instructor's cell, with nothing of the student's in it."""
        slot = self.slot
        if slot is None or slot.is_answer:
            return False
        return self.source == slot.cell["source"] or squeezed(self.source) == squeezed(slot.cell["source"])

    @property
    def is_own_code(self) -> bool:
        """Whether this is code that the student wrote toward some answer."""
        is_for_id = self.slot is not None and self.slot.is_for_id
        return self.kind == "code" and not (self.is_given or self.is_test or self.is_blank or is_for_id)

    @property
    def is_blank(self) -> bool:
        """Whether this is an answer cell with nothing of the student's in it."""
        return (
            self.slot is not None
            and self.slot.is_answer
            and _as_stub(self.source) in ("", _as_stub(self.slot.released))
        )

    def is_hidden_line(self, number: int) -> bool:
        """Whether this is a test, and students were not given the line that a traceback gives that number to."""
        if not (self.is_test and self.slot):
            return False
        given = {line.strip() for line in self.slot.released.split("\n")}
        return line_at(self.source, number) not in {"", *given}


def questions_of(cells: list[Placed]) -> list[tuple[str, range]]:
    """Each test's nbgrader id, with the positions of its question's cells: from after the test before, to its own."""
    questions, start = [], 0
    for end, cell in enumerate(cells, 1):
        if cell.is_test and cell.slot:
            questions.append((cell.slot.grade_id, range(start, end)))
            start = end
    return questions


def _as_stub(source: str) -> str:
    """A notebook may have been handed out with nbgrader's stub or with ours."""
    return squeezed(source.replace("raise NotImplementedError()", "pass"))
