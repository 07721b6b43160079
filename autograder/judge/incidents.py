"""What happened during a run that the student should be told of, or that a person should look at."""

import re

from autograder import pycode
from autograder.repair.placed import Placed
from autograder.run.session import OUT_OF_TIME, Outcome

_ALLOWANCES = {
    "install": "A command that installs packages was skipped.",
    "folder": "A change to a folder on your own computer was skipped.",
    "data": "{} was read from a path on your own computer, so the course's copy was used.",
}


def run_notes(cells: list[Placed], outcomes: list[Outcome]) -> list[str]:
    """The cells that were stopped, and the allowances that were made."""
    notes, place, known = (
        [],
        "the start of the notebook",
        "\n".join(cell.source for cell in cells if not cell.is_test).lower(),
    )
    for cell, outcome in zip(cells, outcomes, strict=True):
        place = f"“{cell.slot.title}”" if cell.slot and cell.slot.title else place
        if outcome.stopped and outcome.stopped != OUT_OF_TIME:
            notes.append(f"A cell at {place} {outcome.stopped}; grading carried on without it.")
        for kind, name in outcome.allowances[:5]:
            if kind in _ALLOWANCES:
                notes.append(_ALLOWANCES[kind].format(name if name in known else "A data file"))
    return notes


def run_doubts(cells: list[Placed], outcomes: list[Outcome]) -> list[str]:
    """The errors that right work could also have caused. A name is quoted only if the student's own code has it."""
    doubts = []
    own = [cell.source if cell.kind == "code" and not (cell.is_test or cell.is_blank) else "" for cell in cells]
    for position, outcome in enumerate(outcomes):
        if not (error := outcome.error):
            continue
        name = quoted[1] if (quoted := re.search(r"'([\w.]+)'", error["evalue"])) and quoted[1] in "".join(own) else ""
        if trouble := environment_trouble(outcome):
            doubts.append(trouble.replace("something that", f"{name}, which") if name else trouble)
        elif error["ename"] == "NameError" and own[position] and _is_defined_later(name, own, position):
            doubts.append(f"{name} is used above the cell that defines it, and cells run from top to bottom.")
    return doubts


def _is_defined_later(name: str, code: list[str], position: int) -> bool:
    defined = [name in pycode.bound_names(source) for source in code]
    return any(defined[position + 1 :]) and not any(defined[: position + 1])


def environment_trouble(outcome: Outcome) -> str:
    """Why a cell failed, when the cause may be this machine and not the code."""
    if outcome.stopped == OUT_OF_TIME:
        return "The submission used up its time before every cell had run."
    error = outcome.error or {"ename": "", "evalue": "", "traceback": []}
    if error["ename"] in ("ModuleNotFoundError", "ImportError"):
        return "The code imports something that the grading machine does not have."
    if error["ename"] == "OSError" and "[Errno 28]" in error["evalue"]:
        return "The grading machine's disk was full."
    if error["ename"] == "PermissionError" and re.search(
        r"Pool|Process|Manager|Queue|Lock", "".join(error["traceback"])
    ):
        return "The code uses multiprocessing, which confinement does not allow."
    return ""
