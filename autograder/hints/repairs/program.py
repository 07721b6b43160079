"""An answer's code in one standard layout, and the changes that can be made to its text."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any

from autograder import pycode

# The kinds of change that mend a slip of the hand. Every other kind is a change of substance.
SLIPS = frozenset({"name", "bracket", "index", "indentation", "order", "syntax"})
_LONGEST_QUOTE = 60
_NEEDS_NO_BRACKETS = re.compile(r"[\w.]+|'[^']*'|\[\]")
_OF_A_LIBRARY = re.compile(r"(np|pd|plt|sns|sm|ce)(\.\w+_)?")  # as np and np.r_ are, which are no values
_TOKEN = re.compile(r"\d*\.\d+|\w+|[-+*/%<>=!&|^~@]+|[\[(:]")

Piece = tuple[int, int, str]  # the start and end of some text, and what to put there


@dataclass(frozen=True)
class Change:
    """One small change. `fault` tells the student what was wrong, without saying what is right."""

    pieces: tuple[Piece, ...]
    kind: str
    fault: str
    hunch: float = 0  # how much likelier it is than others of its kind
    is_borrowed: bool = False  # its text comes from a right answer


@lru_cache(maxsize=512)
def standard(code: str) -> str | None:
    """The code with one statement on each line, and no comment or docstring. None if it is not Python."""
    statements = pycode.statements(code)
    if statements is not None:
        with suppress(RecursionError, SyntaxError):
            tree = _WithoutDocstrings().visit(ast.parse("\n".join(map(ast.unparse, statements))))
            return "".join(f"{line}\n" for line in ast.unparse(tree).split("\n") if line.strip())
    return None


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        return ast.Pass() if isinstance(node.value, ast.Constant) else node


def tokens(text: str) -> list[str]:
    """The names, numbers, operators and opening brackets of some code, and the words in its strings.

    >>> tokens("x[0] >= 0.5")
    ['x', '[', '0', '>=', '0.5']
    """
    return _TOKEN.findall(text)


def called(call: Any) -> str:
    """The last word of the name of the function that is called, or nothing for a node that is no call."""
    function = getattr(call, "func", None)
    return str(getattr(function, "attr", None) or getattr(function, "id", ""))


def unique[Item](items: Iterable[Item]) -> list[Item]:
    """The distinct items, in their order."""
    return list(dict.fromkeys(items))


class Program:
    """Code in the standard layout. With `about`, `nodes` gives only those that can affect each of these names.

    `kinds` are those of the notebook's variables, such as "table" or "number", as far as they are known.
    """

    def __init__(self, code: str, about: Collection[str] = (), kinds: Mapping[str, str] = frozendict()) -> None:
        self.code, self.lines, self.kinds = code, code.split("\n"), kinds
        self.tree = ast.Module(list(pycode.statements(code) or ()), [])
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.parent: dict[ast.AST, Any] = {
            child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)
        }
        leading = [self.leading_to({name}) or self.tree.body for name in about]
        self.statements = [one for one in self.tree.body if all(one in some for some in leading)]
        self._nodes: dict[type, list[Any]] = defaultdict(list)
        self._top: dict[ast.AST, ast.stmt] = {}
        # Each kind of change asks these of the same nodes again.
        self.span, self.values, self.set_before = cache(self._span), cache(self._values), cache(self._set_before)
        for statement in self.statements:
            for node in _walk(statement):
                self._nodes[type(node)].append(node)
                self._top[node] = statement

    def leading_to(self, names: set[str]) -> list[ast.stmt]:
        """The top-level statements that some names rest on."""
        needed = []
        for statement in reversed(self.tree.body):
            if isinstance(statement, ast.Raise) or pycode.changed_by(statement) & names:
                needed.append(statement)
                names = names | (pycode.needed_by(statement) - pycode.imported_names(self.code))
        functions = [one for one in self.tree.body if isinstance(one, ast.FunctionDef) and one.name in names]
        return [one for one in self.tree.body if one in needed or one in functions]

    def nodes(self, *kinds: type) -> list[Any]:
        """The nodes of these classes."""
        return [node for kind in kinds for node in self._nodes[kind]]

    def _values(self) -> list[Any]:
        """Every expression that is read, other than the name of a function that is called."""
        return [
            node
            for node in self._top
            if isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            if getattr(self.parent[node], "func", None) is not node and not isinstance(node, ast.Slice | ast.Starred)
            if not _OF_A_LIBRARY.fullmatch(self.text(node))
        ]

    def function_of(self, node: ast.AST) -> ast.FunctionDef | None:
        """The top-level function that holds a node."""
        top = self._top.get(node)
        return top if isinstance(top, ast.FunctionDef) else None

    def own_names(self, node: ast.AST) -> list[str]:
        """The variables of the function that holds a node or, outside one, those that the answer sets."""
        function = self.function_of(node)
        scope = [function] if function else [one for one in self.tree.body if not isinstance(one, ast.FunctionDef)]
        return unique(name for statement in scope for name in _set_in(statement))

    def _set_before(self, node: Any) -> list[str]:
        """Those of `own_names` that can have a value when a node is reached."""
        last = node.lineno - 1
        for holder in self.holders(node):
            last = (
                holder.end_lineno
                if isinstance(holder, ast.For | ast.While | ast.ListComp | ast.GeneratorExp | ast.DictComp | ast.Lambda)
                else last
            )
        function = self.function_of(node)
        scope = [function] if function else [one for one in self.tree.body if not isinstance(one, ast.FunctionDef)]
        return unique(name for statement in scope for name, line in _set_in(statement).items() if line <= last)

    def holders(self, node: ast.AST) -> list[Any]:
        """The nodes round a node, innermost first."""
        return [self.parent[node], *self.holders(self.parent[node])] if node in self.parent else []

    def kind_at(self, node: ast.AST, name: str) -> str:
        """The kind of a variable's value, or nothing if that is not known."""
        return "" if self.function_of(node) and name in self.own_names(node) else self.kinds.get(name, "")

    def _span(self, node: Any) -> tuple[int, int]:
        """Where a node's text starts and ends."""
        return self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno, node.end_col_offset)

    def _offset(self, line: int, column: int) -> int:
        """The parser counts columns in bytes."""
        return self._starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode(errors="ignore"))

    def lines_of(self, first: Any, last: Any = None) -> tuple[int, int]:
        """Where the whole lines of a statement, or of a run of them, start and end."""
        return self._starts[first.lineno - 1], self._starts[(last or first).end_lineno]

    def text(self, node: ast.AST) -> str:
        """A node's code."""
        return self.code[slice(*self.span(node))]

    def operand(self, node: ast.AST) -> str:
        """A node's code, in brackets if an operator or a dot beside it could split it."""
        is_whole = isinstance(node, ast.Name | ast.Call | ast.Attribute | ast.Subscript | ast.List)
        return self.text(node) if is_whole else f"({self.text(node)})"

    def quoted(self, node: ast.AST) -> str:
        """A node's first line in backticks, to stand in a sentence."""
        text = self.text(node).partition("\n")[0]
        return f"`{text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + '…'}`"

    def piece(self, node: ast.AST, new: str) -> Piece:
        """`new` in place of a node."""
        is_bare = _NEEDS_NO_BRACKETS.fullmatch(new) or not isinstance(node, ast.expr) or isinstance(node, ast.Slice)
        return *self.span(node), new if is_bare else f"({new})"

    def change(self, node: ast.AST, new: str, kind: str, fault: str, hunch: float = 0) -> Change:
        """`new` in place of a node. `fault` has `{}` where the node is to be quoted."""
        return Change((self.piece(node, new),), kind, fault.replace("{}", self.quoted(node)), hunch)

    def changed(self, change: Change) -> str:
        """The code with a change made."""
        code = self.code
        for start, end, new in sorted(change.pieces, reverse=True):
            code = code[:start] + new + code[end:]
        return code


@lru_cache(maxsize=1024)
def _set_in(statement: ast.stmt) -> dict[str, int]:
    """The first line on which each variable gets a value."""
    lines: dict[str, int] = {}
    for node in _walk(statement):
        if isinstance(node, ast.arg) or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)):
            lines.setdefault(node.arg if isinstance(node, ast.arg) else node.id, node.lineno)
    return lines


def _walk(node: ast.AST) -> Iterable[ast.AST]:
    """In the order of the text. The inside of an f-string is left alone."""
    yield node
    for child in [] if isinstance(node, ast.JoinedStr) else ast.iter_child_nodes(node):
        yield from _walk(child)
