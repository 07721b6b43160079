"""What happened during a run that the student should be told of, or that a person should look at."""

import re

from autograder import pycode
from autograder.model.placed import Placed
from autograder.sandbox.steps import OUT_OF_TIME, Outcome, Setback
from autograder.sandbox.worker.setbacks import CAUSES

_ALLOWANCES = {
    "install": "A command that installs packages was skipped.",
    "data": "{} was read from a path on another computer, so the course's copy was used.",
}
_MOST_SETBACKS = 50  # that are told one by one; more than any notebook written in earnest has


def run_notes(cells: list[Placed], outcomes: list[Outcome]) -> list[str]:
    """The cells that were stopped, and the allowances that were made."""
    notes, place = [], "the start of the notebook"
    known = "\n".join(cell.source for cell in cells if not cell.is_test).lower()
    for cell, outcome in zip(cells, outcomes, strict=True):
        place = f"“{cell.slot.title}”" if cell.slot and cell.slot.title else place
        if outcome.stopped and outcome.stopped != OUT_OF_TIME:
            notes.append(f"A cell at {place} {outcome.stopped}; grading carried on without it.")
        for kind, name in outcome.allowances[:5]:
            if kind in _ALLOWANCES:
                notes.append(_ALLOWANCES[kind].format(name if name in known else "A data file"))
    return notes


def setback_notes(cells: list[Placed], outcomes: list[Outcome], *, any_held: bool) -> list[str]:
    """What this machine kept from running. In the instructor's own cells, that is told only if points hang on it."""
    notes = [
        describe_setback(cell, setback)
        for cell, outcome in zip(cells, outcomes, strict=True)
        if any_held or not cell.is_given
        for setback in outcome.setbacks
    ]
    notes = list(dict.fromkeys(notes))
    others = len(notes) - _MOST_SETBACKS
    return notes[:_MOST_SETBACKS] + ([f"{others} more line(s) could not run either."] if others > 0 else [])


def describe_setback(cell: Placed, setback: Setback) -> str:
    """A sentence for the student. It quotes the grader's copy of the cell, and never a test."""
    because = f"because {CAUSES[setback.cause]}."
    if cell.is_test and cell.slot:
        return f"Some code failed under the test for “{cell.slot.title or cell.slot.grade_id}”, {because}"
    line = pycode.line_at(cell.source, setback.line)[:80]
    if not line:  # it could not even be compiled
        return f"The cell that begins “{pycode.line_at(cell.source.strip(), 1)[:80]}” did not work, {because}"
    which = "Part of the line" if ";" in line else "The line"
    return f"{which} “{line}” {'was skipped' if setback.skipped else 'did not work'}, {because}"


def run_doubts(cells: list[Placed], outcomes: list[Outcome]) -> list[str]:
    """What could have cost right work its points anywhere. A name is quoted only if the student's own code has it."""
    doubts = []
    own = [cell.source if cell.kind == "code" and not (cell.is_test or cell.is_blank) else "" for cell in cells]
    for position, outcome in enumerate(outcomes):
        if outcome.stopped == OUT_OF_TIME:
            doubts.append("The submission used up its time before every cell had run.")
        elif (error := outcome.error) and error["ename"] == "NameError" and own[position]:
            quoted = re.search(r"'(\w+)'", error["evalue"])
            if quoted and _is_defined_later(quoted[1], own, position):
                doubts.append(f"{quoted[1]} is used above the cell that defines it, and cells run from top to bottom.")
    return doubts


def _is_defined_later(name: str, code: list[str], position: int) -> bool:
    defined = [name in pycode.bound_names(source) for source in code]
    return any(defined[position + 1 :]) and not any(defined[: position + 1])
