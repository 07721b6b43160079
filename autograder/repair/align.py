"""Work out which of a student's cells stands for which cell of the master: by id where there is one, else by content."""

import re
from dataclasses import dataclass

from rapidfuzz import fuzz

from autograder import pycode
from autograder.intake.notebooks import Cell
from autograder.model.assignment import Master, Slot
from autograder.model.placed import Placed
from autograder.pycode import squeezed

# The weight of each kind of evidence that a cell stands for a slot.
_TAGGED, _SAME_TEXT, _SIMILAR_TEXT, _ALL_NAMES = 8.0, 4.0, 2.0, 1.5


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


def align(cells: list[Cell], master: Master) -> Alignment:
    """The heaviest order-keeping match of cells to slots."""
    slots = master.slots
    texts = [squeezed(slot.released) for slot in slots]
    by_tag = {slot.grade_id: position for position, slot in enumerate(slots) if slot.grade_id}
    by_id = {slot.cell.get("id"): position for position, slot in enumerate(slots)}
    weights: list[dict[int, float]] = []
    recognised = set()
    for cell in cells:
        text = squeezed(cell.source)
        same = [position for position, released in enumerate(texts) if released == text and text]
        tagged = by_tag.get(cell.grade_id)
        if tagged is not None:
            slot = slots[tagged]
            bonus = (tagged in same and not slot.is_answer) + (cell.id == slot.cell.get("id")) / 100
            weights.append({tagged: _TAGGED + bonus})
            if (
                cell.checksum == slot.checksum
                or (tagged in same and not slot.is_answer)
                or _likeness(cell, text, slot, texts[tagged])
            ):
                recognised.add(tagged)
            continue
        found = dict.fromkeys(same, _SAME_TEXT) or {
            position: likeness
            for position, slot in enumerate(slots)
            if (likeness := _likeness(cell, text, slot, texts[position]))
        }
        # nbgrader's bare stub is the same in every assignment.
        recognised |= {position for position in found if not (same and slots[position].is_answer)}
        # Editors number their cells afresh, so a short id is no evidence.
        if len(cell.id) > 2 and not cell.id.isdigit() and (position := by_id.get(cell.id)) is not None and not same:
            found[position] = found.get(position, 0) + _SIMILAR_TEXT
        weights.append(found)
    anchors = _heaviest_chain(weights, slots)
    copies, anchored = {}, set(anchors.values())
    for position, found in enumerate(weights):
        best = max(found, key=found.__getitem__, default=None)
        if (
            position not in anchors
            and best is not None
            and _stands_out_of_order(found, best, slots[best], best in anchored)
        ):
            copies[position] = best
    tags = [cell.grade_id in by_tag for cell in cells if cell.grade_id]
    return Alignment(anchors, copies, _resemblance(recognised, slots), foreign_tags=sum(tags) < len(tags) / 2)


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


def _heaviest_chain(weights: list[dict[int, float]], slots: list[Slot]) -> dict[int, int]:
    # best[s] is the heaviest chain so far that uses only slots before s, as (weight, last cell, last slot, the rest).
    best: list[tuple] = [(0.0,)] * (len(slots) + 1)
    for position, found in enumerate(weights):
        for slot, weight in sorted(found.items(), reverse=True):
            # Of two copies of a test the later counts; a cell that holds several answers stands for the first.
            weight += position * 1e-6 if slots[slot].role == "test" else -slot * 1e-9
            chain = (best[slot][0] + weight, position, slot, best[slot])
            for later in range(slot + 1, len(best)):
                if best[later][0] >= chain[0]:
                    break
                best[later] = chain
    anchors, chain = {}, best[-1]
    while len(chain) > 1:
        _, position, slot, chain = chain
        anchors[position] = slot
    return dict(sorted(anchors.items()))


def _resemblance(recognised: set[int], slots: list[Slot]) -> float:
    """The larger of the shares of given cells and of named answers that were found."""
    given = [position for position, slot in enumerate(slots) if not slot.is_answer and slot.released.strip()]
    named = [position for position, slot in enumerate(slots) if slot.is_answer and slot.names]
    groups = [group for group in (given, named) if group] or [list(range(len(slots)))]
    return max(len(recognised.intersection(group)) / len(group) for group in groups)
