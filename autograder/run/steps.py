"""From a rebuilt notebook to the steps that a session runs."""

import ast
import re

from autograder import pycode
from autograder.repair.placed import Placed
from autograder.run.session import Step


def steps_of(cells: list[Placed]) -> list[Step]:
    """One step per cell, so that outcomes line up with cells."""
    return [
        Step(cell.source, cell.is_test, _rescue(cell.source) if cell.is_test else "")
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
        and re.match(r"\w+\.report(_calls)?\(", test.splitlines()[statement.lineno - 1])
    ]
    if not reporting or "classeval.checks" not in test or reporting[-1] == len(statements) - 1:
        return ""
    imports = [ast.unparse(statement) for statement in statements if pycode.is_import(statement)]
    return "\n".join(imports + test.splitlines()[statements[reporting[-1]].end_lineno :])
