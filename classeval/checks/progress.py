"""The list at the end of a homework: which questions are ready to hand in."""

import json
import os
import re
from pathlib import Path
from typing import Any, Literal

from classeval.checks import hidden
from classeval.checks.notebook import namespace

State = Literal["ready", "open", "wrong form"]
_MARKS = {"ready": "✓", "open": "○", "wrong form": "✗"}
_BLANK = ("", "YOUR ANSWER HERE")
_checked: dict[str, dict[str, State]] = {}  # by question, and then by name


def note(question: str, name: str, state: State) -> None:
    """Remember how a check last went."""
    _checked.setdefault(question or name, {})[name] = state


def summary() -> None:
    """List each question as ready, open or in the wrong form, going by its last check and by the saved notebook."""
    if hidden.GRADING:
        return
    cells = _saved_cells()
    rows = dict(_questions_in(cells)) if cells else {}
    rows |= {question: _row(names) for question, names in _checked.items()}
    width = max(map(len, rows), default=0)
    for question, (state, detail) in rows.items():
        print(f"{_MARKS[state]} {question:<{width}}  {state}{detail}")
    print(f"\n{sum(state == 'ready' for state, _ in rows.values())} of {len(rows)} are ready.", end=" ")
    print("“Ready” is about form. Values are judged only after you hand in.")
    if cells:
        print("Written answers are read from the saved file, so save before you run this.")
    else:
        print("The saved notebook cannot be read from here, so this leaves out the written answers, and any check that")
        print("has not been run. Look through those yourself.")


def _row(names: dict[str, State]) -> tuple[State, str]:
    for worst in ("wrong form", "open"):
        if failing := [name for name, state in names.items() if state == worst]:
            return names[failing[0]], f": {', '.join(failing)}"
    return "ready", ""


def _saved_cells() -> list[dict[str, Any]]:
    """JupyterLab and VS Code each tell the kernel the file's name."""
    name = namespace().get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    for path in (Path(name), Path(Path(name).name)):
        try:
            cells = json.loads(path.read_bytes())["cells"]
            return [cell | {"source": "".join(cell["source"])} for cell in cells if "metadata" in cell]
        except (OSError, ValueError, LookupError, TypeError):
            continue
    return []


def _questions_in(cells: list[dict[str, Any]]) -> list[tuple[str, tuple[State, str]]]:
    rows: list[tuple[str, tuple[State, str]]] = []
    heading = ""
    for cell in cells:
        source, tags = cell["source"], cell["metadata"].get("nbgrader", {})
        if tags.get("solution") and tags.get("grade") and cell["cell_type"] == "markdown":
            number = re.search(r"\d\w*", heading)
            label = number[0] if number and number[0] not in dict(rows) else tags.get("grade_id", "")
            rows.append(
                (label, ("open", ": the written answer") if source.strip() in _BLANK else ("ready", " (written)"))
            )
        elif cell["cell_type"] == "markdown":
            heading = [heading, *re.findall(r"(?m)^#+ .*", source)][-1]
        else:
            asked = re.findall(r"""\bcheck(?:_function)?\(\s*["'](.+?)["']""", source)
            rows += [(question, ("open", ": its check has not been run")) for question in asked]
    return rows
