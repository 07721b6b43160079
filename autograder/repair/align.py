"""Work out which of a student's cells stands for which cell of the master: by id where there is one, else by content."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz import fuzz

from autograder import pycode
from autograder.intake.notebooks import Cell
from autograder.model.assignment import Master, Slot
from autograder.model.placed import Placed
from autograder.pycode import squeezed

# The weight of each kind of evidence that a cell stands for a slot.
_TAGGED, _SAME_TEXT, _SIMILAR_TEXT, _ALL_NAMES = 8.0, 4.0, 2.0, 1.5
_INTACT, _ORIGINAL = 1.0, 0.01  # these choose among cells with the same tag


@dataclass(frozen=True)
class Alignment:
    """Both maps go from a cell's position to a slot's. `anchors` are in order; `copies` are repeats, or were moved."""

    anchors: dict[int, int]
    copies: dict[int, int]
    resemblance: float  # from 0, nothing of this assignment, to 1
    foreign_tags: bool  # most of its nbgrader ids belong to some other assignment


def as_code(cell: Cell | Placed) -> str:
    """A cell's text as code: a code answer that was turned to markdown may have gained fences."""
    fenced = (
        re.findall(r"(?ms)^```[\w ]*\n(.*?)^```", cell.source)
        if cell.kind != "code" and len(cell.source) < 50_000
        else []
    )
    return "".join(fenced) or cell.source


@dataclass(frozen=True)
class _Evidence:
    """For one cell: the weight with which it could stand for each slot, and the slots that it shows to be there."""

    weights: dict[int, float]
    recognised: set[int]


def align(cells: list[Cell], master: Master) -> Alignment:
    """The heaviest order-keeping match of cells to slots."""
    slots, weigher = master.slots, _Weigher(master.slots)
    evidence = [weigher.weigh(cell) for cell in cells]
    weights = [one.weights for one in evidence]
    anchors = _heaviest_chain(weights, slots)
    recognised = {slot for one in evidence for slot in one.recognised}
    tags_are_ours = [cell.grade_id in weigher.by_tag for cell in cells if cell.grade_id]
    foreign_tags = sum(tags_are_ours) < len(tags_are_ours) / 2
    return Alignment(anchors, _copies(weights, anchors, slots), _resemblance(recognised, slots), foreign_tags)


class _Weigher:
    def __init__(self, slots: list[Slot]) -> None:
        self._slots = slots
        self._texts = [squeezed(slot.released) for slot in slots]
        self._by_id = {slot.cell.get("id"): position for position, slot in enumerate(slots)}
        self.by_tag = {slot.grade_id: position for position, slot in enumerate(slots) if slot.grade_id}

    def weigh(self, cell: Cell) -> _Evidence:
        """By nbgrader's tag; failing that, by the very same text; failing that, by a likeness."""
        text = squeezed(cell.source)
        same = [position for position, released in enumerate(self._texts) if text and released == text]
        if cell.grade_id in self.by_tag:
            return self._by_its_tag(cell, text, same)
        if same:  # nbgrader's bare stub is the same in every assignment, so it shows nothing to be there
            given = {position for position in same if not self._slots[position].is_answer}
            return _Evidence(dict.fromkeys(same, _SAME_TEXT), given)
        return self._by_likeness(cell, text)

    def _by_its_tag(self, cell: Cell, text: str, same: list[int]) -> _Evidence:
        position = self.by_tag[cell.grade_id]
        slot = self._slots[position]
        is_intact = position in same and not slot.is_answer
        has_its_id = cell.id == slot.cell.get("id")
        weight = _TAGGED + _INTACT * is_intact + _ORIGINAL * has_its_id
        is_ours = cell.checksum == slot.checksum or is_intact or _likeness(cell, text, slot, self._texts[position])
        return _Evidence({position: weight}, {position} if is_ours else set())

    def _by_likeness(self, cell: Cell, text: str) -> _Evidence:
        likenesses = [_likeness(cell, text, *pair) for pair in zip(self._slots, self._texts, strict=True)]
        weights = {position: likeness for position, likeness in enumerate(likenesses) if likeness}
        recognised = set(weights)
        is_only_a_count = len(cell.id) <= 2 or cell.id.isdigit()  # editors number their cells afresh
        if cell.id in self._by_id and not is_only_a_count:
            position = self._by_id[cell.id]
            weights[position] = weights.get(position, 0) + _SIMILAR_TEXT
        return _Evidence(weights, recognised)


def _copies(weights: list[dict[int, float]], anchors: dict[int, int], slots: list[Slot]) -> dict[int, int]:
    """The cells outside the chain that surely stand for some slot."""
    copies, taken = {}, set(anchors.values())
    for position, found in enumerate(weights):
        if found and position not in anchors:
            best = max(found, key=found.__getitem__)
            if _stands_out_of_order(found, best, slots[best], is_taken=best in taken):
                copies[position] = best
    return copies


def _stands_out_of_order(found: dict[int, float], best: int, slot: Slot, is_taken: bool) -> bool:
    """Whether a match is sure enough to believe although the cell is not where it belongs."""
    if found[best] >= _SAME_TEXT:
        return True
    if slot.is_answer:
        return len(found) == 1 and not is_taken and found[best] == _ALL_NAMES
    return len(found) == 1 and slot.role in ("test", "locked") and found[best] > 0.95 * _SIMILAR_TEXT


def _likeness(cell: Cell, text: str, slot: Slot, released: str) -> float:
    if slot.is_answer and slot.kind == "code":
        code = as_code(cell)
        if any(name in code for name in slot.names):
            shared = len(pycode.bound_names(code) & set(slot.names)) / len(slot.names)
            return shared * (_ALL_NAMES if cell.kind == "code" else 1)
        return 0
    if cell.kind != slot.kind or slot.is_answer or len(released) < 20:
        return 0
    if text.startswith(released):  # something was typed below it
        return _SIMILAR_TEXT - 0.01
    # Short code cells resemble each other by chance, and a student's code must never be taken for a locked cell.
    if slot.kind == "code" and not set(slot.released.splitlines()) & set(cell.source.splitlines()) - {""}:
        return 0
    return _SIMILAR_TEXT * fuzz.ratio(text, released, score_cutoff=80) / 100


class _Chain(NamedTuple):
    """Some matches that keep their order: the last one, and the chain before it."""

    weight: float = 0
    cell: int = -1
    slot: int = -1
    before: _Chain | None = None


def _heaviest_chain(weights: list[dict[int, float]], slots: list[Slot]) -> dict[int, int]:
    """Go down the cells, keeping for each slot the heaviest chain that ends above it."""
    above = [_Chain()] * (len(slots) + 1)
    for cell, found in enumerate(weights):
        for slot in sorted(found, reverse=True):  # from the bottom, so that no chain has this cell twice
            weight = above[slot].weight + found[slot] + _tie_breaker(cell, slot, slots[slot])
            longer = _Chain(weight, cell, slot, above[slot])
            for later in range(slot + 1, len(above)):
                if above[later].weight >= weight:
                    break
                above[later] = longer
    anchors, chain = {}, above[-1]
    while chain.before is not None:
        anchors[chain.cell] = chain.slot
        chain = chain.before
    return dict(sorted(anchors.items()))


def _tie_breaker(cell: int, position: int, slot: Slot) -> float:
    """Of two copies of a test the later counts. A cell that holds several answers stands for the first."""
    return cell * 1e-6 if slot.role == "test" else -position * 1e-9


def _resemblance(recognised: set[int], slots: list[Slot]) -> float:
    """The larger of the shares of given cells and of named answers that were found."""
    given = [position for position, slot in enumerate(slots) if not slot.is_answer and slot.released.strip()]
    named = [position for position, slot in enumerate(slots) if slot.is_answer and slot.names]
    groups = [group for group in (given, named) if group] or [list(range(len(slots)))]
    return max(len(recognised.intersection(group)) / len(group) for group in groups)
