"""Which cells have to run again for some questions to be tried on the student's own values. When unsure, they do."""

import ast
import re

from autograder import pycode
from autograder.model.placed import Placed, questions_of

_HAS_UNSEEN_EFFECTS = re.compile(
    r"(?m)^\s*[%!]|import +\*|\b(global|globals|locals|vars|exec|eval|open|random|seed)\b"
    r"|\.(to_(csv|pickle|json|parquet|excel)|save\w*|dump|write\w*)\("
)
_DRAWING = {"plt", "sns"}  # drawing one figure changes no other


def cells_needed(cells: list[Placed], tests: set[str]) -> set[int]:
    """Their positions. A question's cells, from the test before it to its own, run together or not at all."""
    needed: set[int] = set()
    read_later: set[str] = set()
    for test, positions in reversed(questions_of(cells)):
        code = {position: cells[position] for position in positions if cells[position].kind == "code"}
        if test not in tests and not needed:  # nothing below it is wanted
            continue
        if test not in tests and not any(_may_matter(cell, read_later) for cell in code.values()):
            code = {position: cell for position, cell in code.items() if cell.is_given and not cell.is_test}
        needed |= code.keys()
        read_later = read_later.union(*map(_may_read, code.values()))
    return needed


def _may_read(cell: Placed) -> set[str]:
    """A formula, a query and a judged test name variables in strings, or as keywords. `table["column"]` names none."""
    if cell.is_test or _HAS_UNSEEN_EFFECTS.search(cell.source):
        return pycode.words(cell.source)
    nodes = pycode.nodes_in(cell.source)
    columns = {node.slice for node in nodes if isinstance(node, ast.Subscript)}
    constants = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in columns]
    return pycode.inputs_of(cell.source) | pycode.words(" ".join(constants))


def _may_matter(cell: Placed, read_later: set[str]) -> bool:
    if cell.is_given and not cell.is_test:
        return False
    if pycode.statements(cell.source) is None or _HAS_UNSEEN_EFFECTS.search(cell.source):
        return True
    changed = (pycode.changes_of(cell.source) - _DRAWING) | pycode.imported_names(cell.source)
    return not cell.is_test and not changed.isdisjoint(read_later)
