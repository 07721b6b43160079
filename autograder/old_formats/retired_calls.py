"""Take hand-written stand-ins out of a source notebook. Format 1 had them, and the release now keeps the reference's."""

import ast

lazy import nbformat

from autograder import files, pycode
from autograder.course import Course

_RETIRED = ("put_right", "put_right_function", "fill_in")
_MODULE = "classeval.checks.hidden"


def remove_retired_calls(course: Course, name: str) -> list[str]:
    """Change the source notebooks, keeping each as it was. A line for each that has changed."""
    told = []
    for path in course.source_notebooks(name):
        original = path.read_bytes()
        if b"classeval" not in original or not any(call.encode() in original for call in _RETIRED):
            continue
        try:
            notebook = nbformat.reads(original.decode("utf-8-sig"), as_version=4)
        except ValueError:  # the release will say what is wrong with it
            continue
        cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        sources = [cell.source for cell in cells]
        spellings = _spellings(sources)
        for position, cell in enumerate(cells):
            used_later = set().union(*map(pycode.inputs_of, sources[position + 1 :]))
            cell.source = _without_calls(cell.source, spellings, used_later)
        if sources != [cell.source for cell in cells]:
            copy = course.state(name) / "earlier" / f"source-{files.digest([original])[:8]}" / path.name
            files.write(copy, original)
            files.write(path, nbformat.writes(notebook) + "\n")
            told.append(
                f"Stand-ins are automatic, so put_right and fill_in were taken out of {path.name}. It was kept as {copy}."
            )
    return told


def _spellings(sources: list[str]) -> set[str]:
    """Every way in which the notebook's imports let it call a retired function."""
    imported = pycode.imports_in(*sources)
    return {
        local + full.removeprefix(path)
        for full in (f"{_MODULE}.{call}" for call in _RETIRED)
        for local, path in imported.items()
        if f"{full}.".startswith(f"{path}.")
    }


def _without_calls(source: str, spellings: set[str], used_later: set[str]) -> str:
    """The cell without those calls, their imports, and the private names that only they used."""
    statements = pycode.statements(source) or ()
    lines: list[str | None] = list(source.split("\n"))
    unneeded: set[str] = set()
    for top in reversed(statements):
        for node in ast.walk(top):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                if ast.unparse(node.value.func) in spellings:
                    unneeded |= pycode.needed_by(node)
                    _rewrite(lines, node, "" if node is top else "pass")
            elif isinstance(node, ast.ImportFrom) and node.module == _MODULE:
                kept = [alias for alias in node.names if alias.name not in _RETIRED]
                if kept != node.names:
                    _rewrite(lines, node, ast.unparse(ast.ImportFrom(_MODULE, kept, 0)) if kept else "pass")
        names = pycode.replaced_by(top)
        below = "\n".join(filter(None, lines[pycode.lines_of(top)[-1] :]))
        is_private = all(name.startswith("_") for name in names)
        if names and is_private and names <= unneeded and not names & (pycode.words(below) | used_later):
            unneeded |= pycode.needed_by(top)
            _rewrite(lines, top, "")
    return "\n".join(line for line in lines if line is not None)


def _rewrite(lines: list[str | None], statement: ast.stmt, new: str) -> None:
    """Put `new` in a statement's place. Other code on the same lines stays."""
    numbers = pycode.lines_of(statement)
    first, last = (lines[number - 1] or "" for number in (numbers[0], numbers[-1]))
    before = first.encode()[: statement.col_offset].decode()
    after = last.encode()[statement.end_col_offset :].decode()
    is_alone = not before.strip() and not after.strip().startswith(";")
    lines[numbers[0] - 1 : numbers[-1]] = [None] * len(numbers)
    if new or not is_alone:
        lines[numbers[0] - 1] = before + (new or "pass") + after
