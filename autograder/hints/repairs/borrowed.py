"""Align an answer with a right one, and put in the small piece by which they differ.

Two expressions are aligned when they stand in the same kind of place, such as the first argument of the same function.
"""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import islice, product
from typing import Any

from autograder import pycode
from autograder.hints.repairs.expressions import ABOUT_LOOKS, with_option, without_option
from autograder.hints.repairs.names import is_index
from autograder.hints.repairs.own_work import MOST_WRITTEN
from autograder.hints.repairs.program import Change, Program, called, tokens, unique
from autograder.hints.repairs.statements import blocks_of, inserted
from autograder.hints.repairs.task import Task

_LONGEST_PIECE = 14  # tokens
_MOST_RENAMINGS = 6
_HOLE = "_hole_"


class _Alignment:
    """One right answer beside the student's."""

    def __init__(self, program: Program, model: Program, task: Task) -> None:
        self.program, self.model, self._task = program, model, task
        self._in_model, self._in_own = task.aliases_in(model), task.aliases_in(program)
        self._renamings = cache(self._find_renamings)

    def in_own_names(self, text: str, at: ast.AST) -> list[str]:
        """A piece of the right answer, in each way in which its variables could be the student's at some node."""
        theirs = self.program.own_names(at) if isinstance(at, ast.stmt) else self.program.set_before(at)
        return self._renamings(text, tuple(theirs))

    def _find_renamings(self, text: str, theirs: tuple[str, ...]) -> list[str]:
        names = [name for name in unique(tokens(text)) if name in self._in_model]
        choices = [
            [name] if name in theirs else [one for one in theirs if self._in_own.get(one) == self._in_model[name]]
            for name in names
        ]
        choices = [
            [one for one in some if self.program.kinds.get(one) not in ("Figure", "function")] for some in choices
        ]
        choices = [
            sorted(some, key=lambda one: self._unlike(name, one)) for name, some in zip(names, choices, strict=True)
        ]
        renamings = (
            dict(zip(names, chosen, strict=True)) for chosen in product(*choices) if len(set(chosen)) == len(chosen)
        )
        return [_renamed(text, renaming) for renaming in islice(renamings, _MOST_RENAMINGS)]

    def _unlike(self, name: str, own: str) -> float:
        """How little the lines that set two variables have in common."""
        one, other = _setting(self.model, name), _setting(self.program, own)
        return -len(one & other) / len(one | other or {""})

    def pairs(self) -> Iterator[tuple[Any, Any]]:
        """Each of the student's expressions, with each of the right answer's that stands in a like place."""
        by_place = defaultdict(list)
        for node in self.model.values():
            by_place[self._place(self.model, node)].append(node)
        for node in reversed(self.program.values()):  # a part before the whole, so that a fault is placed closely
            yield from ((node, other) for other in by_place[self._place(self.program, node)])

    def _place(self, program: Program, node: Any) -> tuple[object, ...]:
        parent = program.parent[node]
        field = next(
            name
            for name, value in ast.iter_fields(parent)
            if value is node or (isinstance(value, list) and node in value)
        )
        function = getattr(program.function_of(node), "name", "")
        scope = function if function in self._task.asked_for else ""
        if isinstance(parent, ast.Call):
            return scope, called(parent), parent.args.index(node)
        if isinstance(parent, ast.Dict) and field == "values":
            return scope, "entry", ast.dump(parent.keys[parent.values.index(node)] or parent)
        if isinstance(parent, ast.Assign):
            return scope, "value", frozenset(pycode.bound_by(parent) & self._task.asked_for)
        if isinstance(parent, ast.For | ast.comprehension | ast.If | ast.While | ast.Compare):
            return scope, "side" if isinstance(parent, ast.Compare) else field
        return scope, type(parent), field, getattr(parent, "arg", None), type(getattr(parent, "op", None))


def _renamed(text: str, renaming: dict[str, str]) -> str:
    return re.sub(r"(?<![\w.'])\w+(?![\w=']| ~)", lambda word: renaming.get(word[0], word[0]), text)


@lru_cache(maxsize=256)
def _setting(program: Program, name: str) -> set[str]:
    lines = [line for line in program.lines if re.search(rf"\b{name}\b[\w, ()]*( [-+]?= | in |\.append)", line)]
    return {word for line in lines for word in tokens(line)} - {name}


def borrowed(program: Program, task: Task) -> Iterator[Change]:
    """Every change whose text comes from a right answer."""
    # Versions of a function are quick to try, so the changes that say more of the mistake can all go first.
    last = 2 * all(isinstance(one, ast.FunctionDef) for one in program.statements)
    for model in task.models:
        alignment = _Alignment(program, model, task)
        for kind in (_options, _pieces, _functions, _steps, _statements):
            small = (one for one in kind(alignment) if _is_small(one, program))
            yield from (replace(one, is_borrowed=True, hunch=one.hunch - last) for one in small)


def _is_small(change: Change, program: Program) -> bool:
    old = " ".join(program.code[start:end] for start, end, _ in change.pieces)
    new = " ".join(text for _, _, text in change.pieces)
    return (Counter(tokens(new)) - Counter(tokens(old))).total() <= MOST_WRITTEN


def _options(alignment: _Alignment) -> Iterator[Change]:
    """A keyword argument of a call that both make, and a given column where the student passed a number."""
    program, model = alignment.program, alignment.model
    for call, other in product(program.nodes(ast.Call), model.nodes(ast.Call)):
        own = {option.arg for option in call.keywords} | ABOUT_LOOKS
        for option in (one for one in other.keywords if one.arg not in own and called(call) == called(other)):
            yield from (
                with_option(program, call, text, 2) for text in alignment.in_own_names(model.text(option), call)
            )
        for option in (one for one in call.keywords if called(call) == called(other) and one.arg not in ABOUT_LOOKS):
            if option.arg not in [one.arg for one in other.keywords]:
                yield without_option(program, call, option, 2)
    columns = unique(model.text(node) for node in model.nodes(ast.Subscript) if isinstance(node.slice, ast.Constant))
    for option, column in product(program.nodes(ast.keyword), columns):
        if type(getattr(option.value, "value", None)) is int and pycode.words(column).isdisjoint(
            model.own_names(option)
        ):
            fault = f"You pass {program.quoted(option)}, and not what the question gives."
            yield program.change(option.value, column, "option", fault)


def _pieces(alignment: _Alignment) -> Iterator[Change]:
    program, model = alignment.program, alignment.model
    for node, other in alignment.pairs():
        if len(tokens(model.text(other))) <= _LONGEST_PIECE:
            kind = "name" if isinstance(node, ast.Name) and isinstance(other, ast.Name) else "expression"
            kind = "index" if is_index(node, program) and isinstance(node, ast.Constant) else kind
            for text in alignment.in_own_names(model.text(other), node):
                if len({program.kind_at(node, name) for name in (text, program.text(node))} - {""}) < 2:
                    yield program.change(node, text, kind, _difference(program.text(node), text), -0.5)
    texts = unique(node.value for node in model.nodes(ast.Constant) if isinstance(node.value, str))
    for node, text in product(program.nodes(ast.Constant), texts):
        if isinstance(node.value, str) and node.value not in texts and ("~" in text) == ("~" in node.value):
            yield program.change(node, repr(text), "value", _difference(repr(node.value), repr(text)), -1)
    for node, label in product(program.nodes(ast.Subscript), filter(str.isidentifier, texts)):
        beside = program.parent[node]
        if isinstance(beside, ast.Compare) and not any(isinstance(side, ast.Constant) for side in beside.comparators):
            fault = "You compare {}, which is text, with True or False."
            yield program.change(node, f"{program.text(node)} == {label!r}", "missing step", fault, 0.5)


def _difference(own: str, right: str) -> str:
    missing = [word for word in re.findall(r"\w+", right) if word not in pycode.words(own)]
    if "~" in own and "~" in right and own.startswith("'"):
        return (
            f"Your formula leaves out `{missing[0]}`." if missing else "Your formula is not the one that is asked for."
        )
    return "You have {} where something else is needed."


def _functions(alignment: _Alignment) -> Iterator[Change]:
    """Another function of the same arguments, in place of a call or of one attribute of its result."""
    program, model = alignment.program, alignment.model
    own, wanted = (set(map(called, one.nodes(ast.Call))) for one in (program, model))
    unused = unique(model.text(call.func) for call in model.nodes(ast.Call) if called(call) not in own)
    for node, function in product(program.nodes(ast.Call, ast.Attribute), unused):
        call, what = (node, called(node)) if isinstance(node, ast.Call) else (node.value, node.attr)
        if isinstance(call, ast.Call) and call.args and called(call) not in wanted and "(" not in function:
            for name in alignment.in_own_names(function, node)[:1]:
                instead = ast.unparse(ast.Call(ast.Name(name), call.args, call.keywords))
                yield program.change(
                    node, instead, "function", f"You use `{what}`, which is not what is needed there.", -1
                )


def _steps(alignment: _Alignment) -> Iterator[Change]:
    """Something that the right answer does to a value, such as `.dropna()` or `/ total`, and the student never does."""
    program, model = alignment.program, alignment.model
    own = set(tokens(program.code))
    outcomes = [node for node in program.values() if isinstance(program.parent[node], ast.stmt | ast.comprehension)]
    by_ending = defaultdict(list)
    for node in program.values():
        by_ending[*tokens(program.text(node))[-1:],].append(node)
    for node, inner in [(one, inner) for one in model.values() for inner in _operands(one)]:
        (start, end), (first, last) = model.span(node), model.span(inner)
        step = model.code[start:first] + _HOLE + model.code[last:end]
        if len(tokens(step)) > _LONGEST_PIECE // 2 or own >= set(tokens(step)) - {_HOLE, *model.own_names(node)}:
            continue
        alike = by_ending[*tokens(model.text(inner))[-1:],]
        for target in unique([*alike, *(one for one in outcomes if not isinstance(one, ast.Compare | ast.BoolOp))]):
            for text in alignment.in_own_names(step, target)[:2]:
                new, hunch = text.replace(_HOLE, program.operand(target)), -1 if target in alike else -2.3
                yield program.change(target, new, "missing step", "One more step is needed after {}.", hunch)


def _operands(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.Call):
        return node.args * (len(node.args) == 1) + ([node.func.value] if isinstance(node.func, ast.Attribute) else [])
    if isinstance(node, ast.BinOp | ast.Compare):
        return [node.left]
    return [node.value] if isinstance(node, ast.Subscript | ast.Attribute) else []


def _statements(alignment: _Alignment) -> Iterator[Change]:
    """A short statement of the right answer, in place of one of the same kind or after the last of a block."""
    program, model = alignment.program, alignment.model
    for other in model.nodes(ast.Expr, ast.AugAssign, ast.Return):
        for block in blocks_of(program) if len(tokens(model.text(other))) <= _LONGEST_PIECE else []:
            for text in alignment.in_own_names(model.text(other), block[-1])[:2]:
                fault = f"A line is missing after {program.quoted(block[-1])}."
                yield Change((inserted(program, text, block[-1], after=True),), "missing step", fault, -2)
                for statement in (one for one in block if isinstance(one, ast.Expr | ast.AugAssign | ast.Assign)):
                    yield program.change(statement, text, "expression", "The line {} does not do what is needed.", -2.5)
