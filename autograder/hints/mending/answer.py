"""A student's answer beside the reference's, and how a change is made to it."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from autograder import pycode

ABOUT_LOOKS = {"figsize", "label", "color", "title", "xlabel", "ylabel", "linestyle"}  # options that are never at fault
_LONGEST_QUOTE = 70


@dataclass(frozen=True)
class Alteration:
    """`new` in place of one node. `fault` has `{}` where that node's text goes."""

    node: Any
    new: str
    fault: str


@dataclass(frozen=True)
class Candidate:
    """The student's code with one change made, and what to tell them if that makes it right."""

    code: str
    words: str


class WrongAnswer:
    """`givens` are the notebook's variables."""

    def __init__(self, code: str, reference: str, givens: set[str], prompt: str) -> None:
        self.code, self._lines = code, code.encode().split(b"\n")  # the parser counts columns in bytes
        self.reference, self.prompt = reference, prompt
        self._nodes, self._reference_nodes = _nodes_of(code), _nodes_of(reference)
        self.numbers_in_prompt = unique(re.findall(r"(?<![\w.])\d*\.\d+", prompt))
        self.own_names = {node.id for node in self.nodes(ast.Name) if isinstance(node.ctx, ast.Store)}
        self.own_names |= {node.arg for node in self.nodes(ast.arg)}
        variables = givens | self.own_names
        self.reads = [node for node in self.nodes(ast.Name) if isinstance(node.ctx, ast.Load) and node.id in variables]
        self.needed = unique(node.id for node in self.in_reference(ast.Name) if node.id in variables)
        self.unused = [name for name in self.needed if name not in {node.id for node in self.reads}]

    def nodes(self, kind: Any) -> list[Any]:
        """The student's, of one kind."""
        return [node for node in self._nodes if isinstance(node, kind)]

    def in_reference(self, kind: Any) -> list[Any]:
        """The reference's, of one kind."""
        return [node for node in self._reference_nodes if isinstance(node, kind)]

    def labels(self) -> list[str]:
        """The one-word strings of either, such as the names of columns and classes."""
        values = [node.value for node in self.in_reference(ast.Constant) + self.nodes(ast.Constant)]
        return unique(value for value in values if isinstance(value, str) and value.isidentifier())

    def text(self, node: Any) -> str:
        """As the student wrote it."""
        lines = self._lines[node.lineno - 1 : node.end_lineno]
        lines[-1] = lines[-1][: node.end_col_offset]
        return b"\n".join(lines)[node.col_offset :].decode(errors="replace")

    def changed(self, changes: list[Alteration]) -> Candidate:
        """The code with these changes. Of two that begin at one place, the later stands."""
        places = {(one.node.lineno, one.node.col_offset): one for one in changes}
        code = pycode.with_replacements(self.code, {one.node: one.new for one in places.values()})
        return Candidate(code, self._words(changes))

    def _words(self, changes: list[Alteration]) -> str:
        node = changes[0].node
        line, text = pycode.line_at(self.code, node.lineno)[:160], " ".join(self.text(node).split())
        fault = changes[0].fault.replace("{}", f"`{text}`" if len(text) <= _LONGEST_QUOTE else "this")
        others = ", and on other lines" if len({one.node.lineno for one in changes}) > 1 else ""
        where = "" if f"`{line}`" in fault else f"\nat: `{line}`{others}"
        return f"{fault}. With that put right, your answer is right.{where}"


def _nodes_of(code: str) -> list[ast.AST]:
    """Text inside an f-string cannot be changed by its position, and is left out."""
    statements, nodes = list(pycode.statements(code) or ()), pycode.nodes_in(code)
    inside = {id(inner) for node in nodes if isinstance(node, ast.JoinedStr) for inner in ast.walk(node)}
    return [ast.Module(statements, []), *(node for node in nodes if id(node) not in inside)]


def called(call: ast.Call) -> str:
    """The last word of the function's name."""
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def with_options(call: ast.Call, options: list[ast.keyword]) -> str:
    """The same call, with these keyword arguments."""
    return ast.unparse(ast.Call(call.func, call.args, options))


def unique(items: Iterable[Any]) -> list[Any]:
    """In their order."""
    return list(dict.fromkeys(items))
