"""Tell a library call that only confirms a from-scratch answer from one that does the work."""

import ast
import linecache
from functools import lru_cache
from types import CodeType


@lru_cache(maxsize=64)
def is_only_shown(code: CodeType, line: int) -> bool:
    """Whether what a line works out is only printed or asserted, there or through the names that it sets."""
    try:
        cell = ast.parse("".join(linecache.getlines(code.co_filename)))
    except SyntaxError:
        return False
    simple = [node for node in ast.walk(cell) if isinstance(node, ast.stmt) and not hasattr(node, "body")]
    here = [node for node in simple if node.lineno <= line <= (node.end_lineno or 0)]
    shown = {id(node) for statement in filter(_only_shows, simple) for node in ast.walk(statement)}
    used = {
        node.id for node in ast.walk(cell) if _is_read(node) and isinstance(node, ast.Name) and id(node) not in shown
    }
    return bool(here) and all(_only_shows(node) or _sets_nothing_of(node, used) for node in here)


def _only_shows(statement: ast.stmt) -> bool:
    called = statement.value.func if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call) else None
    return isinstance(statement, ast.Assert) or (called is not None and ast.unparse(called) in ("print", "display"))


def _is_read(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Load)


def _sets_nothing_of(statement: ast.stmt, used: set[str]) -> bool:
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    parts = [node for target in targets for node in ast.walk(target)]
    return bool(parts) and not any(_is_read(node) or getattr(node, "id", None) in used for node in parts)
