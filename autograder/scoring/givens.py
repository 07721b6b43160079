"""Find the given names that a student's cells reuse, so that later questions can be tried with what was given."""

from autograder import pycode
from autograder.model.placed import Placed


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
        given -= pycode.plainly_set_by(cell.slot.solved) if cell.slot else set()
        if names := (given & pycode.plainly_set_by(cell.source)) | (imported & pycode.bound_names(cell.source)):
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
