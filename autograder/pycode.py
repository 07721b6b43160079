"""Read notebook code without running it."""

import ast
import re
import warnings
from functools import lru_cache

_MAGIC = re.compile(r"^([ \t]*)[%!].*$", re.MULTILINE)
_LONGEST = 100_000  # characters; longer cells are pasted data, and are run but not studied


@lru_cache(maxsize=512)
def statements(source: str) -> tuple[ast.stmt, ...] | None:
    """The top-level statements, with IPython's magics as `pass`; None if the text is not Python."""
    if len(source) > _LONGEST:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return tuple(ast.parse(_MAGIC.sub(r"\1pass", source)).body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def bound_by(statement: ast.AST) -> set[str]:
    """The notebook-level names that one statement sets, imports aside."""
    names, pending = set(), [statement]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension | ast.Lambda):
            pending.extend(ast.iter_child_nodes(node))
    return names


def read_by(statement: ast.AST) -> set[str]:
    """The names that one statement reads."""
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


def bound_names(source: str) -> set[str]:
    """The notebook-level names that a cell sets. In a cell that does not parse, those that it seems to set."""
    if (parsed := statements(source)) is not None:
        return set().union(*map(bound_by, parsed))
    found = re.findall(r"^(?:def|class) +(\w+)|^(\w+) *=(?!=)", source[:_LONGEST], re.MULTILINE)
    return {defined or assigned for defined, assigned in found}


def is_import(statement: ast.stmt) -> bool:
    """Whether a statement is an import."""
    return isinstance(statement, ast.Import | ast.ImportFrom)


def squeezed(text: str) -> str:
    """Text without its white space, which editors change freely."""
    return "".join(text.split())


def words(text: str) -> set[str]:
    """Every name, word and number in a text."""
    return set(re.findall(r"\w+", text))


def text_of(chosen: list[ast.stmt], source: str) -> str:
    """The lines of `source` that hold some of its statements, decorators included."""
    lines = source.split("\n")
    starts = [min(node.lineno for node in [one, *getattr(one, "decorator_list", [])]) for one in chosen]
    numbers = {
        number
        for start, one in zip(starts, chosen, strict=True)
        for number in range(start, (one.end_lineno or start) + 1)
    }
    return "\n".join(lines[number - 1] for number in sorted(numbers) if number <= len(lines))
