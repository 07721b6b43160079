"""Where the order of a student's cells may have cost right work its points. They can run cells in any order; we cannot."""

import ast
import re

from autograder import pycode
from autograder.model.placed import Placed, questions_of

_ALTERS_IN_PLACE = re.compile(r"\.(append|extend|insert|remove|pop|clear|sort|reverse|update|shuffle)\(|inplace=True")


def answered_below_the_check(cells: list[Placed]) -> dict[str, str]:
    """For each test whose answer is set again in an added cell below it, a sentence that says so. By nbgrader id."""
    reasons, names = {}, set[str]()
    for test, positions in questions_of(cells):
        own = [cells[position] for position in positions]
        names = {name for cell in own if cell.slot for name in cell.slot.names} or names  # it may share an answer
        still_its, repeats = set(names), {pycode.squeezed(cell.source) for cell in own}
        for cell in cells[positions[-1] + 1 :]:
            if cell.slot and cell.kind == "code":
                still_its -= pycode.bound_names(cell.slot.solved)
            elif cell.kind == "code" and pycode.squeezed(cell.source) not in repeats:
                for name in still_its & _set_by(cell.source):
                    reasons[test] = f"{name} is set again in a cell below its check, and cells run from top to bottom."
    return reasons


def reused_givens(cells: list[Placed]) -> dict[int, set[str]]:
    """The given names that each of the student's cells sets, and the reference does not. By the cell's position."""
    given, imported, reused = set[str](), set[str](), {}
    for position, cell in enumerate(cells):
        if cell.kind != "code" or cell.is_test:
            continue
        if cell.is_given:
            given |= pycode.bound_names(cell.source)
            imported |= pycode.imported_names(cell.source)
            continue
        given -= _set_by(cell.slot.solved) if cell.slot else set()
        if names := (given & _set_by(cell.source)) | (imported & pycode.bound_names(cell.source)):
            reused[position] = names
    return reused


def tests_using(reused: dict[int, set[str]], cells: list[Placed]) -> dict[str, set[str]]:
    """The reused names that code between their reuse and each test reads. By nbgrader id."""
    taken, read, using = set[str](), set[str](), {}
    for position, cell in enumerate(cells):
        if cell.kind == "code":
            read |= taken & pycode.words(cell.source)
        taken |= reused.get(position, set())
        if cell.is_test and cell.slot and read:
            using[cell.slot.grade_id] = set(read)
    return using


def _set_by(source: str) -> set[str]:
    """The names that a cell sets or plainly alters. A call that only shows a value, such as `head()`, is neither."""
    names = pycode.bound_names(source)
    for statement in pycode.statements(source) or ():
        is_assignment = isinstance(statement, ast.Assign | ast.AugAssign | ast.Delete)
        if is_assignment or (isinstance(statement, ast.Expr) and _ALTERS_IN_PLACE.search(ast.unparse(statement))):
            names |= pycode.changed_by(statement)
    return names
