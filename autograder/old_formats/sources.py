"""Bring a source notebook and a marking file that were written for an earlier release up to date."""

import ast
import re
from pathlib import Path

lazy import nbformat

from autograder import files, pycode
from autograder.course import Course
from autograder.old_formats.retired_calls import RETIRED, without_retired_calls
lazy from classeval.mistakes import MESSAGES

_MOVED = {
    r"classeval\.checks\.slips\b": "classeval.mistakes",
    r"classeval\.checks\.figures\b": "classeval.roc_forms",
    r"from classeval\.checks import figures as ": "from classeval import roc_forms as ",
    r"(?m)from classeval\.checks import figures$": "from classeval import roc_forms as figures",
}
_OLD_NAMES = re.compile("|".join([*RETIRED, r"checks\.(slips|figures)|figures|visible"]))
_ONE_BY_ONE = {  # each check that `has_form` has replaced, and its form
    "count": "'count'", "number": "'number'", "proportion": "'proportion'", "words": "'names'",
    "boxplot": "'labelled boxplot'", "proportions": "f'{{{}}} proportions'", "roc_plot": "f'{{{}}} curves'", "instance": "{}",
}  # fmt: skip
_PLACE_OF_INPUTS = {"check_function": 2, "example": 1, "report_calls": 1}
_IMPORT = "from numpy import array as _array"
_AS_ARRAYS = "[_array(one) if isinstance(one, list) else one for one in {}]"


def update_source(course: Course, name: str, *, lists_were_arrays: bool = False) -> list[str]:
    """Change the files, keeping each as it was. A line for each that has changed.

    Nothing in a source shows that its lists were passed on as arrays, so the caller must know that.
    """
    changed = {path: _notebook(path, lists_were_arrays) for path in course.source_notebooks(name)}
    if (marking := course.marking_file(name)).is_file():
        changed[marking] = _marking_file(marking.read_text("utf-8-sig", "replace"))
    told = []
    for path, text in changed.items():
        if text:
            original = path.read_bytes()
            copy = course.state(name) / "earlier" / f"source-{files.digest([original])[:8]}" / path.name
            files.write(copy, original)
            files.write(path, text)
            told.append(f"{path.name} was written for an earlier release, and has been updated. It was kept as {copy}.")
    return told


def _notebook(path: Path, lists_were_arrays: bool) -> str:
    """Its new text, or nothing if it needs no change."""
    text = path.read_text("utf-8-sig", "replace")
    if "classeval" not in text or not (lists_were_arrays or _OLD_NAMES.search(text)):
        return ""
    try:
        notebook = nbformat.reads(text, as_version=4)
    except ValueError:  # the release will say what is wrong with it
        return ""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    before = [cell.source for cell in cells]
    imported = pycode.imports_in(*before)
    after = [_with_has_form(_with_moved_modules(source), imported) for source in without_retired_calls(before)]
    told = " ".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    if lists_were_arrays and re.search(r"(?i)\barrays?\b", told):  # where it promises none, lists are what was meant
        after = list(map(_with_arrays, after))
    for cell, source in zip(cells, after, strict=True):
        cell.source = source
    return nbformat.writes(notebook) + "\n" if after != before else ""


def _marking_file(before: str) -> str:
    """The names of the lessons' slips once brought their words with them."""
    after = _with_moved_modules(before)
    if "MESSAGES" not in after and any(map(_names_a_lessons_slip, pycode.nodes_in(after))):
        after += "\nfrom classeval.mistakes import MESSAGES  # the words for each slip that has only a name\n"
    return after if after != before else ""


def _names_a_lessons_slip(node: ast.AST) -> bool:
    if not (isinstance(node, ast.Call) and ast.unparse(node.func).endswith("Edit")):
        return False
    given = dict(zip(["old", "new", "name", "say"], node.args, strict=False)) | {
        one.arg: one.value for one in node.keywords
    }
    return "say" not in given and isinstance(name := given.get("name"), ast.Constant) and name.value in MESSAGES


def _with_moved_modules(source: str) -> str:
    for old, new in _MOVED.items():
        source = re.sub(old, new, source)
    return source


def _with_has_form(source: str, imported: dict[str, str]) -> str:
    new = {}
    for call in (node for node in pycode.nodes_in(source) if isinstance(node, ast.Call)):
        module, _, check = ast.unparse(call.func).rpartition(".")
        first, dot, rest = module.partition(".")
        if check in _ONE_BY_ONE and imported.get(first, "") + dot + rest == "classeval.checks.visible":
            names = [ast.unparse(one) for one in [*call.args, *(option.value for option in call.keywords)]]
            form = _ONE_BY_ONE[check].format(names.pop()) if "{" in _ONE_BY_ONE[check] else _ONE_BY_ONE[check]
            new[call] = f"{module}.has_form({', '.join([form, *names])})"
    return pycode.with_replacements(source, new)


def _with_arrays(source: str) -> str:
    new = {}
    for call in (node for node in pycode.nodes_in(source) if isinstance(node, ast.Call)):
        check = ast.unparse(call.func).rpartition(".")[2]
        if (place := _PLACE_OF_INPUTS.get(check)) is not None and len(call.args) > place:
            inputs = ast.unparse(call.args[place])
            each = f"[{_AS_ARRAYS.format('call')} for call in {inputs}]"
            new[call.args[place]] = each if check == "report_calls" else _AS_ARRAYS.format(inputs)
    if not new or _IMPORT in source:
        return source
    return f"{_IMPORT}\n{pycode.with_replacements(source, new)}"
