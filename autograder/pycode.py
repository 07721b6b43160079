"""Read notebook code without running it."""

import ast
import builtins
import re
import threading
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache, wraps
from typing import Any

_MAGIC = re.compile(r"^([ \t]*)[%!].*$", re.MULTILINE)
_ASSIGNED_MAGIC = re.compile(r"^([ \t]*[\w, ]+=) *[%!].*$", re.MULTILINE)
_ONLY_WRITES_OUT = re.compile(r"to_\w+|save\w*|write\w*|dump|show")  # methods that leave their object as it was
_LONGEST = 100_000  # characters; longer cells are pasted data, and are run but not studied
_parsing = threading.Lock()  # catch_warnings is not safe in two threads at once
_ALTERS_IN_PLACE = re.compile(r"\.(append|extend|insert|remove|pop|clear|sort|reverse|update|shuffle)\(|inplace=True")


def _remembered[Code: (str, ast.AST)](find_names: Callable[[Code], set[str]]) -> Callable[[Code], set[str]]:
    """The same cells are asked about again and again. Each caller gets a set of its own."""
    remembered = lru_cache(maxsize=1024)(find_names)
    return wraps(find_names)(lambda code: set(remembered(code)))


@lru_cache(maxsize=512)
def statements(source: str) -> tuple[ast.stmt, ...] | None:
    """The top-level statements, with IPython's magics as `pass`; None if the text is not Python."""
    if len(source) > _LONGEST:
        return None
    try:
        return tuple(_parsed(source).body)
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None


def _parsed(source: str) -> ast.Module:
    with _parsing, warnings.catch_warnings(action="ignore"):
        return ast.parse(_MAGIC.sub(r"\1pass", _ASSIGNED_MAGIC.sub(r"\1 None", source)))


def syntax_error_in(source: str) -> SyntaxError | None:
    """What keeps a cell from being read as Python, if anything does."""
    try:
        with suppress(ValueError, RecursionError, MemoryError):
            _parsed(source[:_LONGEST])
    except SyntaxError as error:
        return error
    return None


def nodes_in(*sources: str) -> list[ast.AST]:
    """Every part of some cells, however deeply nested."""
    return [node for source in sources for statement in statements(source) or () for node in ast.walk(statement)]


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


def is_item_assignment(statement: ast.AST) -> bool:
    """Such as adding a column."""
    return isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Subscript)


def read_by(statement: ast.AST) -> set[str]:
    """The names that one statement reads."""
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


@_remembered
def needed_by(node: ast.AST) -> set[str]:
    """The notebook-level names that some code reads: not a function's own, nor a comprehension's."""
    return _needed_by(node)


def _needed_by(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    names = set().union(*map(_needed_by, ast.iter_child_nodes(node)))
    if isinstance(node, ast.AugAssign):
        return names | _root(node.target)
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return names - locals_of(node)
    if isinstance(node, ast.Lambda):
        return names - {one.arg for one in ast.walk(node.args) if isinstance(one, ast.arg)}
    if isinstance(node, ast.For):
        return names - (bound_by(node.target) - needed_by(node.iter))
    return names.difference(*(bound_by(loop.target) for loop in getattr(node, "generators", [])))


@_remembered
def inputs_of(source: str) -> set[str]:
    """The names that a cell reads before it sets them. In a cell with a magic, every word may be one."""
    parsed = statements(source)
    if parsed is None or _MAGIC.search(source) or _ASSIGNED_MAGIC.search(source):
        return words(source)
    inputs, own = set[str](), set[str]()
    for statement in parsed:
        inputs |= needed_by(statement) - own
        own |= replaced_by(statement)
    return inputs


def replaced_by(statement: ast.stmt) -> set[str]:
    """The names that one statement is sure to set afresh."""
    if is_import(statement):
        return changed_by(statement)
    return bound_by(statement) if isinstance(statement, ast.Assign | ast.FunctionDef | ast.ClassDef) else set()


@_remembered
def changes_of(source: str) -> set[str]:
    """The names that a cell sets, imports, deletes or may alter."""
    return bound_names(source).union(*map(changed_by, statements(source) or ()))


@_remembered
def changed_by(statement: ast.AST) -> set[str]:
    """The names that one statement sets or imports, or whose values it may alter."""
    names, pending = bound_by(statement), [statement]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del):
            names.add(node.id)
        elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            names |= _root(node)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            names |= _altered_by_call(node.value)
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            pending.extend(ast.iter_child_nodes(node))
    return names


def _altered_by_call(call: ast.Call) -> set[str]:
    """A call whose result is not kept is made for its effect, on the thing called or on what is passed to it."""
    if isinstance(call.func, ast.Attribute) and _ONLY_WRITES_OUT.fullmatch(call.func.attr):
        return set()
    if isinstance(call.func, ast.Name) and call.func.id in ("print", "display"):
        return set()
    passed = [*call.args, *(keyword.value for keyword in call.keywords)]
    return (_root(call.func) - vars(builtins).keys()) | {one.id for one in passed if isinstance(one, ast.Name)}


def _root(node: ast.AST) -> set[str]:
    """The `table` of table["a"].b(), if there is one."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def locals_of(function: ast.FunctionDef | ast.AsyncFunctionDef) -> set[str]:
    """A function's parameters and its own variables."""
    nodes = list(ast.walk(function))
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    shared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return parameters.union(*map(bound_by, function.body)) - shared


def strings_in(node: ast.AST) -> list[str]:
    """The text between quotation marks in some code."""
    return [one.value for one in ast.walk(node) if isinstance(one, ast.Constant) and isinstance(one.value, str)]


def words_said(source: str) -> int:
    """How many words a code cell has in sentences: strings and comments of three words or more."""
    strings = [text for statement in statements(source) or () for text in strings_in(statement)]
    comments = re.findall(r"(?m)^\s*#(.*)", source[:_LONGEST])
    counts = [len(re.findall(r"(?<!\S)[^\W\d_]+[.,;:!?]?(?!\S)", text)) for text in strings + comments]
    return sum(count for count in counts if count >= 3)


@_remembered
def bound_names(source: str) -> set[str]:
    """The notebook-level names that a cell sets. In a cell that does not parse, those that it seems to set."""
    if (parsed := statements(source)) is not None:
        return set().union(*map(bound_by, parsed))
    found = re.findall(r"^(?:def|class) +(\w+)|^(\w+) *=(?!=)", source[:_LONGEST], re.MULTILINE)
    return {defined or assigned for defined, assigned in found}


def is_import(statement: ast.stmt) -> bool:
    """Whether a statement is an import."""
    return isinstance(statement, ast.Import | ast.ImportFrom)


def one_by_one(statement: ast.stmt) -> dict[str, str]:
    """Each name that an import sets, with a line of code that imports only that."""
    start = f"from {statement.module} " if isinstance(statement, ast.ImportFrom) else ""
    aliases = [node for node in ast.walk(statement) if isinstance(node, ast.alias)]
    return {one.asname or one.name.partition(".")[0]: f"{start}import {ast.unparse(one)}" for one in aliases}


@_remembered
def imported_names(source: str) -> set[str]:
    """The names that a cell's top-level imports set."""
    return set().union(*(changed_by(statement) for statement in statements(source) or () if is_import(statement)))


def imports_in(*sources: str) -> dict[str, str]:
    """What each imported name stands for, as in {"plt": "matplotlib.pyplot"}."""
    imported: dict[str, str] = {}
    for node in nodes_in(*sources):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imported |= {alias.asname or alias.name: module + alias.name for alias in node.names}
    return imported


def library_calls(*sources: str) -> set[str]:
    """The full names of the imported functions that some cells call, however they spell them.

    >>> library_calls("import numpy as np", "np.mean(price.check())")
    {'numpy.mean'}
    """
    imported = imports_in(*sources)
    return {
        full + called.removeprefix(local)
        for called in _called_in(*sources)
        for local, full in imported.items()
        if f"{called}.".startswith(f"{local}.")
    }


def _called_in(*sources: str) -> set[str]:
    return {ast.unparse(node.func) for node in nodes_in(*sources) if isinstance(node, ast.Call)}


def has_assert(source: str) -> bool:
    """Whether a cell has an `assert`, or calls something like `assert_equal`."""
    has_statement = any(isinstance(node, ast.Assert) for node in nodes_in(source))
    return has_statement or any("assert" in name for name in _called_in(source))


def without_asserts(source: str) -> str:
    """A cell with its top-level asserts left out."""
    asserts = [statement for statement in statements(source) or () if isinstance(statement, ast.Assert)]
    dropped = {number for statement in asserts for number in lines_of(statement)}
    return "\n".join(line for number, line in enumerate(source.split("\n"), 1) if number not in dropped)


def squeezed(text: str) -> str:
    """Text without its white space, which editors change freely."""
    return "".join(text.split())


def words(text: str) -> set[str]:
    """Every name, word and number in a text."""
    return set(re.findall(r"\w+", text))


def as_run(source: str) -> str:
    """A cell without the blank lines at its top, which IPython does not count."""
    return re.sub(r"\A\s*\n", "", source)


def line_at(source: str, number: int) -> str:
    """The line of a cell that a traceback gives that number to."""
    lines = as_run(source).split("\n")
    return lines[number - 1].strip() if 0 < number <= len(lines) else ""


def lines_of(statement: ast.stmt) -> range:
    """The numbers of a statement's lines, decorators included."""
    start = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
    return range(start, (statement.end_lineno or start) + 1)


def text_of(chosen: list[ast.stmt], source: str) -> str:
    """The lines of `source` that hold some of its statements."""
    lines = source.split("\n")
    numbers = {number for statement in chosen for number in lines_of(statement)}
    return "\n".join(lines[number - 1] for number in sorted(numbers) if number <= len(lines))


def with_replacements(source: str, new: Mapping[Any, str]) -> str:
    """The source with other text in the place of some of its nodes, which must not overlap. Line numbers stay."""
    lines = source.encode().split(b"\n")  # the parser counts columns in bytes
    for node in sorted(new, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        first, last = node.lineno - 1, node.end_lineno - 1
        joined = lines[first][: node.col_offset] + new[node].encode() + lines[last][node.end_col_offset :]
        lines[first : last + 1] = [joined, *[b""] * (last - first - new[node].count("\n"))]
    return b"\n".join(lines).decode(errors="replace")


def plainly_set_by(source: str) -> set[str]:
    """The names that a cell sets or plainly alters. A call that only shows a value, such as `head()`, is neither."""
    names = bound_names(source)
    for statement in statements(source) or ():
        is_assignment = isinstance(statement, ast.Assign | ast.AugAssign | ast.Delete)
        if is_assignment or (isinstance(statement, ast.Expr) and _ALTERS_IN_PLACE.search(ast.unparse(statement))):
            names |= changed_by(statement)
    return names
