"""Small changes to a student's own code, one of which may make it right. Each says where, and not what to put there."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, combinations, pairwise
from typing import Any

from autograder import pycode

_COMPARISONS = {
    ast.Gt: [">=", "<", "<="], ast.GtE: [">", "<=", "<", "=="], ast.Lt: ["<=", ">", ">="], ast.LtE: ["<", ">=", ">"],
    ast.Eq: ["!=", ">="], ast.NotEq: ["=="], ast.Is: ["=="], ast.IsNot: ["!="], ast.In: ["not in"], ast.NotIn: ["in"],
}  # fmt: skip
_OPERATORS = {
    ast.FloorDiv: ["/"], ast.Add: ["-", "*"], ast.Sub: ["+"], ast.Mult: ["/", "+"], ast.Div: ["*"], ast.BitAnd: ["|"],
    ast.BitOr: ["&"], ast.BitXor: ["**"], ast.Pow: ["*"], ast.And: ["&", "or"], ast.Or: ["|", "and"],
}  # fmt: skip
_FAMILIES = [
    ["mean", "sum", "max", "min", "median", "count", "std", "var", "len"],
    ["argmax", "argmin", "idxmax", "idxmin", "max", "min"],
    ["any", "all"],
    ["loc", "iloc"],
]
# Options of the course's libraries that are easily left at a default which does not suit.
_FORGOTTEN = {
    "cross_val_score": "scoring='roc_auc'",
    "cross_validate": "scoring='roc_auc'",
    "std": "ddof=1",
    "var": "ddof=1",
}
_LONGEST_QUOTE = 70
_ABOUT_LOOKS = {"figsize", "label", "color", "title", "xlabel", "ylabel", "linestyle"}


@dataclass(frozen=True)
class Change:
    """`new` in place of one node. `fault` has `{}` where that node's text goes."""

    node: Any
    new: str
    fault: str


@dataclass(frozen=True)
class Candidate:
    """The student's code with one change made, in one place or wherever the same thing stands."""

    code: str
    words: str


class Changes:
    """For one answer. The reference's code suggests the names, values and options that may be missing."""

    def __init__(self, code: str, reference: str, known: set[str], prompt: str) -> None:
        """`known` are the notebook's variables."""
        self._asked = _unique(re.findall(r"(?<![\w.])\d*\.\d+", prompt))
        self._code, self._nodes, self._theirs = code, _nodes_of(code), _nodes_of(reference)
        self._lines = code.encode().split(b"\n")
        arguments = {node.arg for node in self._nodes if isinstance(node, ast.arg)}
        self._own = arguments | {node.id for node in self._of(ast.Name) if isinstance(node.ctx, ast.Store)}
        self._known = known | self._own
        read = {node.id for node in self._of(ast.Name) if isinstance(node.ctx, ast.Load)}
        self._needed = _unique(node.id for node in self._of(ast.Name, self._theirs) if node.id in known | self._own)
        self._idle = [name for name in self._needed if name not in read]

    def about_options(self) -> list[Candidate]:
        """Few, and the likeliest of all: an option of a call that the reference makes too."""
        return self._candidates(self._alike(self._options()))

    def every(self) -> list[Candidate]:
        """The likeliest first."""
        brackets = chain.from_iterable(map(self._brackets, self._of(ast.BinOp)))
        likely = chain(self._options(), brackets, self._strangers(), self._layout())
        others = chain(self._operators(), self._calls(), self._numbers(), self._names())
        return self._candidates([*self._alike(likely), *self._swaps(), *self._alike(others)])

    def _of(self, kind: Any, nodes: list[ast.AST] | None = None) -> list[Any]:
        return [node for node in (self._nodes if nodes is None else nodes) if isinstance(node, kind)]

    def _text(self, node: ast.AST) -> str:
        return ast.get_source_segment(self._code, node) or ""

    def _alike(self, changes: Iterator[Change]) -> list[list[Change]]:
        """Each change wherever the same text stands, and then in each place alone."""
        alike: dict[tuple[str, str], list[Change]] = defaultdict(list)
        for change in changes:
            alike[self._text(change.node), change.new].append(change)
        return [group for same in alike.values() for group in [same, *([one] for one in same)]]

    def _swaps(self) -> Iterator[list[Change]]:
        """Two things that have changed places."""
        for one, other in combinations(self._of(ast.Compare), 2):
            if ast.dump(one.left) == ast.dump(other.left) and self._text(one) != self._text(other):
                fault = f"You have swapped {{}} and `{self._text(other)}`"
                yield [Change(one, self._text(other), fault), Change(other, self._text(one), fault)]
        for kind, signs in _COMPARISONS.items():
            same = [one for one in self._of(ast.Compare) if len(one.ops) == 1 and isinstance(one.ops[0], kind)]
            yield from ([self._compared(one, sign) for one in same] for sign in signs if len(same) > 1)
        for above, below in pairwise(one for one in self._of(ast.Assign) if isinstance(one.targets[0], ast.Name)):
            first, second = above.targets[0], below.targets[0]
            if isinstance(above.value, type(below.value)) and first.id not in pycode.read_by(below):
                fault = f"You have swapped {{}} and `{self._text(second)}`"
                yield [Change(first, self._text(second), fault), Change(second, first.id, fault)]

    def _candidates(self, groups: list[list[Change]]) -> list[Candidate]:
        made: dict[str, str] = {}
        for group in groups:
            made.setdefault(self._made(group), self._words(group))
        return [
            Candidate(code, words) for code, words in made.items() if code != self._code and pycode.statements(code)
        ]

    def _made(self, changes: list[Change]) -> str:
        lines = list(self._lines)  # as bytes, in which the parser counts columns
        places = {(one.node.lineno, one.node.col_offset): one for one in changes}
        for _, change in sorted(places.items(), reverse=True):
            node, first, last = change.node, change.node.lineno - 1, change.node.end_lineno - 1
            joined = lines[first][: node.col_offset] + change.new.encode() + lines[last][node.end_col_offset :]
            lines[first : last + 1] = [joined, *[b""] * (last - first)]
        return b"\n".join(lines).decode(errors="replace")

    def _words(self, changes: list[Change]) -> str:
        node = changes[0].node
        line, text = pycode.line_at(self._code, node.lineno)[:160], " ".join(self._text(node).split())
        fault = changes[0].fault.replace("{}", f"`{text}`" if len(text) <= _LONGEST_QUOTE else "this")
        others = ", and on other lines" if len({one.node.lineno for one in changes}) > 1 else ""
        where = "" if f"`{line}`" in fault else f"\nat: `{line}`{others}"
        return f"{fault}. With that put right, your answer is right.{where}"

    def _options(self) -> Iterator[Change]:
        for call in self._of(ast.Call):
            for model in (one for one in self._of(ast.Call, self._theirs) if _called(one) == _called(call)):
                own, wanted = ({one.arg: one for one in which.keywords if one.arg} for which in (call, model))
                for name in sorted((own.keys() ^ wanted.keys()) - _ABOUT_LOOKS):
                    options = [one for one in [*call.keywords, wanted.get(name)] if one and one is not own.get(name)]
                    fault = (
                        f"You left `{name}=` at its default"
                        if name in wanted
                        else f"You passed `{ast.unparse(own[name])}`, which does not belong"
                    )
                    yield Change(call, ast.unparse(ast.Call(call.func, call.args, options)), fault)
                for name in sorted(own.keys() & wanted.keys() - _ABOUT_LOOKS):
                    if (value := ast.unparse(wanted[name].value)) != ast.unparse(own[name].value):
                        yield Change(
                            own[name].value, value, f"You passed {{}} as `{name}=`, which is not what is asked for"
                        )

    def _strangers(self) -> Iterator[Change]:
        """What the reference does not have, in place of what the student's code does not have."""
        for node in (one for one in self._of(ast.Attribute) if one.attr == "size"):
            yield Change(node, f"len({self._text(node.value)})", "You used {}, which counts cells and not rows")
        for node in self._of(ast.Name):
            if isinstance(node.ctx, ast.Load) and node.id in self._known and node.id not in self._needed:
                yield from (
                    Change(node, name, "You used {}, where the question needs another variable") for name in self._idle
                )
                formulas = [one.value for one in self._of(ast.Constant, self._theirs) if "~" in str(one.value)]
                for value in [*self._asked, *map(repr, formulas)] if node.id not in self._own else []:
                    yield Change(node, value, "You used {}, where the question asks for something else")
        for call in self._of(ast.Call):
            options = [
                f"{name.split('_')[-1]}={name}" for name in self._idle if "_" in name
            ]  # threshold=chosen_threshold
            for option in options + list(filter(None, [_FORGOTTEN.get(_called(call))])):
                if _called(call) in _FORGOTTEN or ast.unparse(call.func).startswith("ce."):
                    added = f"{ast.unparse(call)[:-1]}{', ' * bool(call.args or call.keywords)}{option})"
                    yield Change(call, added, f"You left `{option.partition('=')[0]}=` at its default")
        values, ours = ([node.value for node in self._of(ast.Constant, nodes)] for nodes in (self._theirs, None))
        for node in (one for one in self._of(ast.Constant) if one.value not in values):
            if not isinstance(node.value, str):
                yield from (Change(node, name, f"You typed {{}}, where `{name}` belongs") for name in self._idle)
            for value in _unique(one for one in values if isinstance(one, str) == isinstance(node.value, str)):
                if not (isinstance(value, str) and (value in ours or ("~" in value) != ("~" in node.value))):
                    yield Change(node, repr(value), _about_value(node.value, value))
        columns = [one for one in self._of(ast.Subscript, self._theirs) if pycode.read_by(one) <= set(self._needed)]
        for option in (one for one in self._of(ast.keyword) if isinstance(one.value, ast.Constant)):
            for column in _unique(
                ast.unparse(one)
                for one in columns
                if option.arg not in _ABOUT_LOOKS and not isinstance(option.value.value, str)
            ):
                yield Change(
                    option.value, column, f"You passed `{self._text(option)}`, and not what the question gives"
                )
        functions = _unique(
            ast.unparse(one.func)
            for one in self._of(ast.Call, self._theirs)
            if _called(one) not in map(_called, self._of(ast.Call))
        )
        for node in self._of((ast.Call, ast.Attribute)):
            call = node if isinstance(node, ast.Call) else node.value
            if (
                isinstance(call, ast.Call)
                and _called(call) not in map(_called, self._of(ast.Call, self._theirs))
                and call.args
            ):
                arguments = ", ".join(map(ast.unparse, [*call.args, *call.keywords]))
                for function in functions:
                    what = node.attr if isinstance(node, ast.Attribute) else _called(call)
                    yield Change(
                        node,
                        f"{function}({arguments})",
                        f"You work out `{what}`, and the question asks for something else",
                    )
        attributes, own = ([node.attr for node in self._of(ast.Attribute, nodes)] for nodes in (self._theirs, None))
        for node in (one for one in self._of(ast.Attribute) if one.attr not in attributes):
            for name in _unique(name for name in attributes if name not in own):
                yield Change(
                    node, f"{self._text(node.value)}.{name}", f"You used `{node.attr}`, which gives something else"
                )

    def _layout(self) -> Iterator[Change]:
        for block in self._of((ast.For, ast.While, ast.If)):
            indent, last = " " * block.col_offset, (block.orelse or block.body)[-1]
            if len(block.body) > 1 and last.lineno == last.end_lineno:
                yield Change(
                    last,
                    f"pass\n{indent}{self._text(last)}",
                    "You indented {} too far, so it is inside the block above",
                )
        for parent in self._nodes:
            body = getattr(parent, "body", [])
            for above, statement in pairwise(body if isinstance(body, list) else []):
                if isinstance(above, ast.For | ast.While) and statement.lineno == statement.end_lineno:
                    deeper = " " * (above.body[0].col_offset - statement.col_offset)
                    yield Change(
                        statement, deeper + self._text(statement), "You put {} after the loop, so it runs only once"
                    )
        for loop in self._of(ast.For):
            for last in (one.body[-1] for one in loop.body if isinstance(one, ast.If) and not one.orelse):
                stopping = f"{self._text(last)}\n{' ' * last.col_offset}break"
                yield Change(last, stopping, "Your loop goes on after it has found the answer, and overwrites it")
            for statement in loop.body:
                if isinstance(statement, ast.Assign) and not pycode.read_by(statement):
                    whole = self._text(loop).replace(self._text(statement), "pass", 1)
                    moved = f"{self._text(statement)}\n{' ' * loop.col_offset}{whole}"
                    yield Change(loop, moved, f"You start `{self._text(statement)}` afresh on every turn of the loop")
        for node in self._of(ast.Expr):
            if (
                isinstance(node.value, ast.Call)
                and _called(node.value) == "print"
                and node.value.args
                and node.col_offset
            ):
                yield Change(
                    node, f"return {self._text(node.value.args[-1])}", "You print the result, and do not return it"
                )
        for node in self._of(ast.Return):
            for name in sorted(self._own) if node.value else []:
                yield Change(node.value, name, "You return {}, which is not what the question asks for")
        for node in self._of(ast.Assign):
            if node.col_offset and isinstance(node.targets[0], ast.Name | ast.Subscript):
                added = f"{self._text(node.targets[0])} += {self._text(node.value)}"
                yield Change(node, added, "You overwrite the total with {}, and do not add to it")

    def _operators(self) -> Iterator[Change]:
        for node in self._of(ast.Compare):
            yield from (self._compared(node, sign) for sign in _COMPARISONS[type(node.ops[0])] if len(node.ops) == 1)
            for side in [node.left, *node.comparators]:
                for label in self._keys() if isinstance(side, ast.Subscript) else []:
                    yield Change(
                        side, f"({self._text(side)} == {label!r})", "You compare {}, which is text, with True or False"
                    )
        for node in self._of(ast.BinOp):
            left, right = self._text(node.left), self._text(node.right)
            for sign in _OPERATORS.get(type(node.op), []):
                yield Change(node, f"(({left}) {sign} ({right}))", "You have the wrong operator in {}")
            if isinstance(node.op, ast.Sub | ast.Div):
                yield Change(
                    node, ast.unparse(ast.BinOp(node.right, node.op, node.left)), "You have {} the wrong way round"
                )
            yield Change(node, f"({left})", f"You have `{right}` where it does not belong")
            yield Change(node, f"({right})", f"You have `{left}` where it does not belong")
            if isinstance(node.op, ast.Div):
                yield Change(node.right, f"({right}) ** 0.5", "You divide by {}, and have left out a square root")
        for node in self._of(ast.BoolOp):
            for sign in _OPERATORS[type(node.op)]:
                joined = f" {sign} ".join(f"({self._text(value)})" for value in node.values)
                yield Change(node, joined, "You join the conditions with the wrong operator in {}")
        for node in self._of(ast.UnaryOp):
            yield Change(node, f"({self._text(node.operand)})", "You have turned {} into its opposite")

    def _compared(self, node: ast.Compare, sign: str) -> Change:
        fault = "Your comparison {} is not the right one"
        if isinstance(node.ops[0], ast.Is):
            fault = "You compare with `is`, which fails for NumPy's values"
        return Change(node, f"({self._text(node.left)}) {sign} ({self._text(node.comparators[0])})", fault)

    def _brackets(self, node: ast.BinOp) -> Iterator[Change]:
        left, right, fault = node.left, node.right, "You left brackets out of {}"
        if isinstance(node.op, ast.Add | ast.Sub):
            if isinstance(right, ast.BinOp) and isinstance(right.op, ast.Div | ast.Mult):
                yield Change(
                    node, ast.unparse(ast.BinOp(ast.BinOp(left, node.op, right.left), right.op, right.right)), fault
                )
            if isinstance(left, ast.BinOp) and isinstance(left.op, ast.Div | ast.Mult):
                yield Change(
                    node, ast.unparse(ast.BinOp(left.left, left.op, ast.BinOp(left.right, node.op, right))), fault
                )

    def _calls(self) -> Iterator[Change]:
        for node in self._of((ast.Call, ast.Tuple)):
            items = node.args if isinstance(node, ast.Call) else node.elts
            for position, (first, second) in enumerate(pairwise(items)):
                swapped = [*items[:position], second, first, *items[position + 2 :]]
                new = ast.Call(node.func, swapped, node.keywords) if isinstance(node, ast.Call) else ast.Tuple(swapped)
                fault = f"You have `{self._text(first)}` and `{self._text(second)}` in the wrong order"
                yield Change(node, ast.unparse(new), fault)
        for node in self._of(ast.Call):
            name, is_method = _called(node), isinstance(node.func, ast.Attribute)
            owner = f"{self._text(node.func.value)}." if is_method else ""
            for inner in node.args[:1] + ([node.func.value] if is_method else []):
                yield Change(node, f"({self._text(inner)})", f"You apply `{name}`, which does not belong")
            for other in _unique(other for family in _FAMILIES if name in family for other in family):
                yield Change(node.func, owner + other, f"You use `{name}`, which gives something else")
            for option in (one for one in node.keywords if one.arg not in _ABOUT_LOOKS):
                rest = [one for one in node.keywords if one is not option]
                fault = f"You passed `{ast.unparse(option)}`, which does not belong"
                yield Change(node, ast.unparse(ast.Call(node.func, node.args, rest)), fault)
            if name == "range":
                start, stop = ["0", *map(self._text, node.args[:2])][-2:]
                yield Change(
                    node, f"range({start} + 1, {stop} + 1)", "You count with {}, which starts and ends one too low"
                )
                yield Change(node, f"range({start}, {stop} + 1)", "You count with {}, which ends one too soon")
        for node in self._of(ast.Subscript):
            yield Change(node, self._text(node.value), "You take only a part in {}")
        for loop in self._of((ast.For, ast.comprehension)):
            yield Change(loop.iter, f"list({self._text(loop.iter)})[::-1]", "You go through {} from the wrong end")

    def _numbers(self) -> Iterator[Change]:
        for node in self._of(ast.Constant):
            if isinstance(node.value, bool):
                yield Change(node, repr(not node.value), "You have {}, which should be its opposite")
            elif isinstance(node.value, int):
                yield from (Change(node, repr(node.value + step), "Your {} is off by one") for step in (1, -1))
            if isinstance(node.value, int | float) and any(getattr(one, "attr", "") == "inf" for one in self._theirs):
                yield Change(node, "float('inf')", "You take {} to be above every value, and it need not be")
        for node in self._of(ast.Subscript):
            if isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, str):
                for key in self._keys():
                    yield Change(node.slice, repr(key), "You pick {}, where the question needs another")

    def _keys(self) -> list[str]:
        values = [node.value for node in self._of(ast.Constant, self._theirs + self._nodes)]
        return _unique(value for value in values if isinstance(value, str) and value.isidentifier())

    def _names(self) -> Iterator[Change]:
        for node in self._of(ast.Name):
            if isinstance(node.ctx, ast.Load) and node.id in self._known:
                for name in _unique([*sorted(self._own), *self._needed]):
                    yield Change(node, name, "You used {}, where the question needs another variable")
                yield Change(node, f"(~{node.id})", "You used {}, where the question needs its opposite")


def _nodes_of(code: str) -> list[ast.AST]:
    """In the order that they are written. Text inside an f-string cannot be changed by position."""
    nodes = [node for statement in pycode.statements(code) or () for node in ast.walk(statement)]
    inside = {id(inner) for node in nodes if isinstance(node, ast.JoinedStr) for inner in ast.walk(node)}
    top = ast.Module(list(pycode.statements(code) or ()), [])
    return [top, *(node for node in nodes if id(node) not in inside)]


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _unique(items: Any) -> list[Any]:
    return list(dict.fromkeys(items))


def _about_value(own: Any, wanted: Any) -> str:
    if isinstance(own, str) and "~" in own:
        theirs, ours = (re.findall(r"\w+", formula) for formula in (own, wanted))
        if missing := [word for word in ours if word not in theirs]:
            return f"Your formula leaves out `{missing[0]}`"
        return "Your formula has other predictors than those asked for"
    return "You typed {}, which is not the value that the question needs"
