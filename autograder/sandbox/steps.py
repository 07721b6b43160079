"""From a rebuilt notebook to the steps that a session runs."""

from autograder.model.assignment import Master
from autograder.model.placed import Placed
from autograder.model.pool import with_variant_fixed
from autograder.sandbox.session import Step


def steps_of(cells: list[Placed], master: Master) -> list[Step]:
    """One step per cell, so that outcomes line up with cells."""
    seeds = {id(slot): number for number, slot in enumerate(master.slots, 1) if not slot.is_answer}
    return [
        Step(
            with_variant_fixed(cell.source, master.variant),
            cell.is_test,
            author="instructor" if cell.is_given else "student",
            seed=seeds.get(id(cell.slot or cell.copy_of), 0) if master.draws_unseeded else 0,
            imports=master.key.get(cell.slot.grade_id, {}).get("imports", "") if cell.slot else "",
        )
        if cell.kind == "code"
        else Step("")
        for cell in cells
    ]
