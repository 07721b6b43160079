"""Take hand-written stand-ins out of a source notebook. Format 1 had them, and the release now keeps the reference's."""

import ast

from autograder import pycode

RETIRED = ("put_right", "put_right_function", "fill_in")
_MODULE = "classeval.checks.hidden"


def without_retired_calls(sources: list[str]) -> list[str]:
    """A notebook's code cells, without those calls."""
    spellings = _spellings(sources)
    return [
        _without_calls(source, spellings, set().union(*map(pycode.inputs_of, sources[position + 1 :])))
        for position, source in enumerate(sources)
    ]


def _spellings(sources: list[str]) -> set[str]:
    """Every way in which the notebook's imports let it call a retired function."""
    imported = pycode.imports_in(*sources)
    return {
        local + full.removeprefix(path)
        for full in (f"{_MODULE}.{call}" for call in RETIRED)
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
                kept = [alias for alias in node.names if alias.name not in RETIRED]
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
