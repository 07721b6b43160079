"""Tell work that was written for an earlier edition, which asked something else or gave other values."""

import ast

from autograder import pycode
from autograder.intake.notebooks import Cell
from autograder.model.assignment import Assignment, Master, Superseded, text_hash
from autograder.model.pool import Draw, with_variant_fixed
from autograder.repair.rebuild import is_untouched

REASON = "This notebook is from an earlier edition of the assignment, which had other given code or another question."


def superseded_by(new: Assignment, old: Assignment | None) -> dict[str, Superseded]:
    """What the new edition must remember of the old one, and of those before it. By notebook."""
    if old is None or old.edition == new.edition:
        return old.earlier if old else {}
    earlier = {}
    for master in new.masters:
        before = next((one for one in old.masters if one.name == master.name), Master(master.name, {}, []))
        known = old.earlier.get(master.name, Superseded())
        texts = {
            text_hash(slot.released): _solution_after(before, position) for position, slot in enumerate(before.slots)
        }
        current, ids = {text_hash(slot.released) for slot in master.slots}, {slot.grade_id for slot in before.slots}
        earlier[master.name] = Superseded(
            {text: solution for text, solution in (known.texts | texts).items() if text not in current},
            known.added + [slot.grade_id for slot in master.slots if slot.is_answer and slot.grade_id not in ids],
        )
    return earlier


def questions_in_doubt(found: dict[int, Cell], master: Master, earlier: Superseded) -> set[str]:
    """The nbgrader ids of those that the student may have answered rightly for their edition.

    `found` has the student's own copy of each of the master's cells, by position.
    """
    in_doubt: set[str] = set()
    for position, slot in enumerate(master.slots):
        cell = found.get(position)
        if cell is None:
            in_doubt.update(_next_question(master, position) if slot.grade_id in earlier.added else [])
        elif not (slot.is_answer or slot.role == "test" or cell.source == slot.released):
            solution_then = earlier.texts.get(text_hash(cell.source))
            is_as_handed_out = solution_then is not None or (slot.grade_id and is_untouched(cell, slot))
            if slot.kind == "code" and is_as_handed_out and _gives_other_values(cell.source, slot.released):
                in_doubt.update(one.grade_id for one in master.slots[position:] if one.role == "test")
            elif slot.kind != "code" and solution_then not in (None, _solution_after(master, position)):
                in_doubt.update(_next_question(master, position))
    return in_doubt


def _next_question(master: Master, position: int) -> list[str]:
    return [slot.grade_id for slot in master.slots[position:] if slot.is_question][:1]


def _solution_after(master: Master, position: int) -> str:
    """A hash of the next answer's code. A prompt that changed while that did not has only been reworded."""
    return next(
        (text_hash(slot.solved * (slot.kind == "code")) for slot in master.slots[position:] if slot.is_answer), ""
    )


def _gives_other_values(old: str, new: str) -> bool:
    """Comments, imports and new names make no difference. Nor do the variants, which have a check of their own."""
    before, after = (
        [one for one in pycode.statements(with_variant_fixed(source, Draw())) or () if not pycode.is_import(one)]
        for source in (old, new)
    )
    names = set().union(*map(pycode.changed_by, before))
    effects = [[ast.dump(one) for one in side if pycode.changed_by(one) & names] for side in (before, after)]
    return effects[0] != effects[1]
