"""Slips inside one expression, which need no hint from the reference."""

import ast
from collections.abc import Iterator
from itertools import combinations, pairwise, product

from autograder import pycode
from autograder.hints.mending.answer import ABOUT_LOOKS, Alteration, WrongAnswer, called, unique
from autograder.hints.mending.by_reference import without_option

# What may have been meant.
_COMPARISONS = {
    ast.Gt: ">= < <=", ast.GtE: "> <= < ==", ast.Lt: "<= > >=", ast.LtE: "< >= >", ast.Eq: "!= >=", ast.NotEq: "==",
    ast.Is: "==", ast.IsNot: "!=",
}  # fmt: skip
_OPERATORS = {
    ast.FloorDiv: "/", ast.Add: "- *", ast.Sub: "+", ast.Mult: "/ +", ast.Div: "*", ast.BitAnd: "|", ast.BitOr: "&",
    ast.BitXor: "**", ast.Pow: "*", ast.And: "& or", ast.Or: "| and",
}  # fmt: skip
_FAMILIES = ["mean sum max min median count std var len", "argmax argmin idxmax idxmin max min", "any all"]


def brackets(answer: WrongAnswer) -> Iterator[Alteration]:
    """a + b / c for (a + b) / c, and a / b + c for a / (b + c)."""
    for node in answer.nodes(ast.BinOp):
        left, right, meant = node.left, node.right, []
        if isinstance(node.op, ast.Add | ast.Sub) and _is_product(right):
            meant.append(ast.BinOp(ast.BinOp(left, node.op, right.left), right.op, right.right))
        if isinstance(node.op, ast.Add | ast.Sub) and _is_product(left):
            meant.append(ast.BinOp(left.left, left.op, ast.BinOp(left.right, node.op, right)))
        yield from (Alteration(node, ast.unparse(one), "You left brackets out of {}") for one in meant)


def _is_product(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div | ast.Mult)


def sizes(answer: WrongAnswer) -> Iterator[Alteration]:
    """A table's size for its length."""
    for node in answer.nodes(ast.Attribute):
        if node.attr == "size":
            yield Alteration(node, f"len({answer.text(node.value)})", "You used {}, which counts cells and not rows")


def swaps(answer: WrongAnswer) -> Iterator[list[Alteration]]:
    """Mistakes that take several changes at once: two things swapped, or one sign wrong throughout."""
    for one, other in combinations(answer.nodes(ast.Compare), 2):
        if ast.dump(one.left) == ast.dump(other.left):
            yield _swapped(answer, one, other)
    for kind, signs in _COMPARISONS.items():
        same = [node for node in answer.nodes(ast.Compare) if list(map(type, node.ops)) == [kind]]
        yield from ([_compared(answer, node, sign) for node in same] for sign in signs.split() if len(same) > 1)
    for above, below in pairwise(node for node in answer.nodes(ast.Assign) if isinstance(node.targets[0], ast.Name)):
        if type(above.value) is type(below.value) and above.targets[0].id not in pycode.read_by(below):
            yield _swapped(answer, above.targets[0], below.targets[0])


def _swapped(answer: WrongAnswer, one: ast.expr, other: ast.expr) -> list[Alteration]:
    fault = f"You have swapped {{}} and `{answer.text(other)}`"
    return [Alteration(one, answer.text(other), fault), Alteration(other, answer.text(one), fault)]


def comparisons(answer: WrongAnswer) -> Iterator[Alteration]:
    """Another sign, or a column of text that should first be compared with a class's name."""
    for node in (node for node in answer.nodes(ast.Compare) if len(node.ops) == 1):
        yield from (_compared(answer, node, sign) for sign in _COMPARISONS.get(type(node.ops[0]), "").split())
        for side, label in product([node.left, *node.comparators], answer.labels()):
            if isinstance(side, ast.Subscript):
                yield Alteration(
                    side, f"({answer.text(side)} == {label!r})", "You compare {}, which is text, with True or False"
                )


def _compared(answer: WrongAnswer, node: ast.Compare, sign: str) -> Alteration:
    fault = "Your comparison {} is not the right one"
    if isinstance(node.ops[0], ast.Is):
        fault = "You compare with `is`, which fails for NumPy's values"
    return Alteration(node, f"({answer.text(node.left)}) {sign} ({answer.text(node.comparators[0])})", fault)


def operators(answer: WrongAnswer) -> Iterator[Alteration]:
    """Another operator, or one too many."""
    for node in answer.nodes(ast.BinOp):
        left, right = answer.text(node.left), answer.text(node.right)
        for sign in _OPERATORS.get(type(node.op), "").split():
            yield Alteration(node, f"(({left}) {sign} ({right}))", "You have the wrong operator in {}")
        if isinstance(node.op, ast.Sub | ast.Div):
            yield Alteration(
                node, ast.unparse(ast.BinOp(node.right, node.op, node.left)), "You have {} the wrong way round"
            )
        yield Alteration(node, f"({left})", f"You have `{right}` where it does not belong")
        yield Alteration(node, f"({right})", f"You have `{left}` where it does not belong")
        if isinstance(node.op, ast.Div):
            yield Alteration(node.right, f"({right}) ** 0.5", "You divide by {}, and have left out a square root")
    for node in answer.nodes(ast.BoolOp):
        for sign in _OPERATORS[type(node.op)].split():
            joined = f" {sign} ".join(f"({answer.text(value)})" for value in node.values)
            yield Alteration(node, joined, "You join the conditions with the wrong operator in {}")
    for node in answer.nodes(ast.UnaryOp):
        yield Alteration(node, f"({answer.text(node.operand)})", "You have turned {} into its opposite")


def orders(answer: WrongAnswer) -> Iterator[Alteration]:
    """Two neighbouring arguments, or items of a tuple."""
    for node in answer.nodes((ast.Call, ast.Tuple)):
        items = node.args if isinstance(node, ast.Call) else node.elts
        for position, (first, second) in enumerate(pairwise(items)):
            swapped = [*items[:position], second, first, *items[position + 2 :]]
            new = ast.Call(node.func, swapped, node.keywords) if isinstance(node, ast.Call) else ast.Tuple(swapped)
            fault = f"You have `{answer.text(first)}` and `{answer.text(second)}` in the wrong order"
            yield Alteration(node, ast.unparse(new), fault)


def calls(answer: WrongAnswer) -> Iterator[Alteration]:
    """A function that is not wanted, one of its family, or an option too many."""
    for node in answer.nodes(ast.Call):
        name, owners = called(node), [node.func.value] if isinstance(node.func, ast.Attribute) else []
        for inner in node.args[:1] + owners:
            yield Alteration(node, f"({answer.text(inner)})", f"You apply `{name}`, which does not belong")
        for other in unique(other for family in map(str.split, _FAMILIES) if name in family for other in family):
            instead = ".".join([*map(answer.text, owners), other])
            yield Alteration(node.func, instead, f"You used `{name}`, which gives something else")
        yield from (without_option(node, option) for option in node.keywords if option.arg not in ABOUT_LOOKS)


def ranges(answer: WrongAnswer) -> Iterator[Alteration]:
    """Too few of something, or all of it from the wrong end."""
    for node in (node for node in answer.nodes(ast.Call) if called(node) == "range" and node.args):
        start, stop = ["0", *map(answer.text, node.args[:2])][-2:]
        yield Alteration(
            node, f"range({start} + 1, {stop} + 1)", "You count with {}, which starts and ends one too low"
        )
        yield Alteration(node, f"range({start}, {stop} + 1)", "You count with {}, which ends one too soon")
    for node in answer.nodes(ast.Subscript):
        yield Alteration(node, answer.text(node.value), "You take only a part in {}")
    for loop in answer.nodes((ast.For, ast.comprehension)):
        yield Alteration(loop.iter, f"list({answer.text(loop.iter)})[::-1]", "You go through {} from the wrong end")


def constants(answer: WrongAnswer) -> Iterator[Alteration]:
    """The opposite, one more or less, infinity, or another label."""
    needs_infinity = any(node.attr == "inf" for node in answer.in_reference(ast.Attribute))
    for node in answer.nodes(ast.Constant):
        if isinstance(node.value, bool):
            yield Alteration(node, repr(not node.value), "You have {}, which should be its opposite")
        elif isinstance(node.value, int):
            yield from (Alteration(node, repr(node.value + step), "Your {} is off by one") for step in (1, -1))
        if needs_infinity and isinstance(node.value, int | float):
            yield Alteration(node, "float('inf')", "You take {} to be above every value, and it need not be")
    for node, label in product(answer.nodes(ast.Subscript), answer.labels()):
        if isinstance(node.slice, ast.Constant) and isinstance(node.slice.value, str):
            yield Alteration(node.slice, repr(label), "You pick {}, where the question needs another")


def names(answer: WrongAnswer) -> Iterator[Alteration]:
    """Any variable for any other, or for its opposite."""
    for node in answer.reads:
        for name in unique([*sorted(answer.own_names), *answer.needed]):
            yield Alteration(node, name, "You used {}, where the question needs another variable")
        yield Alteration(node, f"(~{node.id})", "You used {}, where the question needs its opposite")
