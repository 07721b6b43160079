"""Which cells have to run again for some questions to be tried on the student's own values. When unsure, they do."""

import re

from autograder import pycode
from autograder.model.placed import Placed

_HAS_UNSEEN_EFFECTS = re.compile(
    r"(?m)^\s*[%!]|import +\*|\b(global|globals|locals|vars|exec|eval|open|random|seed)\b"
    r"|\.(to_(csv|pickle|json|parquet|excel)|save\w*|dump|write\w*)\("
)
_DRAWING = {"plt", "sns"}  # drawing one figure changes no other


def cells_needed(cells: list[Placed], tests: set[str]) -> set[int]:
    """Their positions. A question's cells, from the test before it to its own, run together or not at all."""
    ends = [position + 1 for position, cell in enumerate(cells) if cell.is_test]
    needed: set[int] = set()
    mentioned: set[str] = set()
    for start, end in reversed(list(zip([0, *ends], ends, strict=False))):
        code = {position: cells[position] for position in range(start, end) if cells[position].kind == "code"}
        test = cells[end - 1].slot
        is_wanted = test is not None and test.grade_id in tests
        if not is_wanted and not needed:  # nothing below it is wanted
            continue
        if not is_wanted and not any(_may_matter(cell, mentioned) for cell in code.values()):
            code = {position: cell for position, cell in code.items() if cell.is_given and not cell.is_test}
        needed |= code.keys()
        mentioned = mentioned.union(*(pycode.words(cell.source) for cell in code.values()))
    return needed


def _may_matter(cell: Placed, mentioned: set[str]) -> bool:
    if cell.is_given and not cell.is_test:
        return False
    if pycode.statements(cell.source) is None or _HAS_UNSEEN_EFFECTS.search(cell.source):
        return True
    changed = (pycode.changes_of(cell.source) - _DRAWING) | pycode.imported_names(cell.source)
    return not cell.is_test and not changed.isdisjoint(mentioned)
