"""Code that worked for the student and fails here may have met another version of Python, or of a library.

The error alone looks like any mistake. The saved notebook tells the two apart well enough to ask a person, but it can be
stale or forged, so it never earns a point.
"""

from autograder import pycode
from autograder.model.placed import Placed
from autograder.sandbox.steps import Outcome, Setback
from autograder.scoring.notebook import reports_in

# What a method, an option, a way to index or a piece of syntax raises in a version that lacks it.
_OF_ANOTHER_VERSION = {
    "AttributeError", "IndexError", "InvalidParameterError", "KeyError", "SyntaxError", "TypeError", "ValueError",
}  # fmt: skip


def add_version_setbacks(cells: list[Placed], outcomes: list[Outcome], worked: set[str]) -> None:
    """Count each such failure as a setback. `worked` is that of the rebuilt notebook."""
    for cell, outcome in zip(cells, outcomes, strict=True):
        as_they_had_it = cell.slot.released if cell.is_test and cell.slot else cell.source
        if outcome.setbacks or pycode.squeezed(as_they_had_it) not in worked:
            continue
        line = outcome.frames[0][1] if outcome.frames else 0
        if _OF_ANOTHER_VERSION.intersection(_errors(outcome)) and not cell.is_hidden_line(line):
            outcome.setbacks.append(Setback(line, "worked", skipped=False))


def _errors(outcome: Outcome) -> list[str]:
    """The cell's own. Where that is a failed check, also what the student's function raised."""
    if not outcome.error:
        return []
    return [outcome.error["ename"], *(report.error for report in reports_in(outcome.outputs).values())]
