"""A notebook as it is being rebuilt."""

from dataclasses import dataclass, field

from autograder.intake.notebooks import Cell
from autograder.model.assignment import Master, Slot, Superseded
from autograder.model.placed import Placed


@dataclass
class Layout:
    """One cell for each slot of the master, and the student's own cells in the gap after each (-1 is the top)."""

    slots: list[Slot]
    earlier: Superseded
    cells: list[Placed] = field(default_factory=list)
    gaps: dict[int, list[Placed]] = field(default_factory=dict)
    repairs: dict[str, list[str]] = field(default_factory=dict)

    def gap(self, position: int) -> list[Placed]:
        """The student's own cells after a slot."""
        return self.gaps.setdefault(position, [])

    def is_old_prose(self, cell: Cell | Placed) -> bool:
        """Whether a cell is the instructor's text from an earlier edition, and so no answer of the student's."""
        return cell.kind == "markdown" and self.earlier.had(cell.source)

    def note(self, repair: str, slot: Slot) -> None:
        """Remember a repair, and where it was made."""
        self.repairs.setdefault(repair, []).append(slot.title)

    def in_order(self, before: int | None = None) -> list[Placed]:
        """Every cell from the top, or those above one slot."""
        return self.gap(-1) + [
            one for position, cell in enumerate(self.cells[:before]) for one in (cell, *self.gap(position))
        ]

    def notes(self) -> list[str]:
        """One sentence for each kind of repair."""
        notes = []
        for repair, titles in self.repairs.items():
            listed = "; ".join(dict.fromkeys(filter(None, titles)))
            notes.append(f"{repair} ({listed})." if listed else f"{repair}.")
        return notes


@dataclass
class Rebuilt:
    """The notebook to run, with what was repaired. `unsure` are the blank manual answers that may be elsewhere."""

    cells: list[Placed]
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    unsure: set[str] = field(default_factory=set)
    answered: int = 0
    worked: set[str] = field(default_factory=set)  # the cells that ran well for the student, without white space
    found: dict[int, Cell] = field(default_factory=dict)  # the student's copy of each slot, by its position


def blank(master: Master) -> Rebuilt:
    """The master with no work in it."""
    return Rebuilt([Placed.from_master(slot) for slot in master.slots])
