"""From a rebuilt notebook to the steps that a session runs."""

import ast
import re

from autograder import pycode
from autograder.model.assignment import Master
from autograder.model.placed import Placed
from autograder.sandbox.session import Step


def steps_of(cells: list[Placed], master: Master) -> list[Step]:
    """One step per cell, so that outcomes line up with cells."""
    seeds = {id(slot): number for number, slot in enumerate(master.slots, 1) if not slot.is_answer}
    return [
        Step(
            cell.source,
            cell.is_test,
            author="instructor" if cell.is_given else "student",
            rescue=_rescue(cell.source) if cell.slot and cell.slot.grade_id in master.key else "",
            seed=seeds.get(id(cell.slot or cell.copy_of), 0) if master.draws_unseeded else 0,
        )
        if cell.kind == "code"
        else Step("")
        for cell in cells
    ]


def _rescue(test: str) -> str:
    """What a judged test does after its last report, which is to put right values in place for later questions."""
    statements = pycode.statements(test) or ()
    reporting = [
        position
        for position, statement in enumerate(statements)
        if isinstance(statement, ast.Expr)
        and re.match(r"(\w+\.)*report(_calls)?\(", test.splitlines()[statement.lineno - 1])
    ]
    if not reporting or reporting[-1] == len(statements) - 1:
        return ""
    imports = [ast.unparse(statement) for statement in statements if pycode.is_import(statement)]
    return "\n".join(imports + test.splitlines()[statements[reporting[-1]].end_lineno :])
