"""Where the order of a student's cells may have cost right work its points. They can run cells in any order; we cannot."""

from autograder import pycode
from autograder.model.placed import Placed, questions_of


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
                for name in still_its & pycode.plainly_set_by(cell.source):
                    reasons[test] = f"{name} is set again in a cell below its check, and cells run from top to bottom."
    return reasons
