"""Changes inside one expression, which need no hint from a right answer."""

import ast
from collections.abc import Iterator
from itertools import combinations, permutations
from typing import Any

from autograder import pycode
from autograder.hints.repairs.names import USUAL_METHODS, candidates_at, is_index
from autograder.hints.repairs.program import Change, Program, called, unique
from autograder.hints.repairs.task import Task

ABOUT_LOOKS = {"figsize", "label", "color", "title", "xlabel", "ylabel", "linestyle"}  # options that are never at fault
# What may have been meant.
_COMPARISONS = {
    ast.Gt: "> >= < <= == !=", ast.GtE: ">= > <= < ==", ast.Lt: "< <= > >= == !=", ast.LtE: "<= < >= > ==",
    ast.Eq: "== != >= <= > < in", ast.NotEq: "!= == > < not_in", ast.Is: "is ==", ast.IsNot: "is_not !=",
    ast.In: "in not_in ==", ast.NotIn: "not_in in !=",
}  # fmt: skip
_OPERATORS = {
    ast.FloorDiv: "/ %", ast.Add: "- *", ast.Sub: "+", ast.Mult: "/ + **", ast.Div: "* //", ast.BitAnd: "|",
    ast.BitOr: "&", ast.BitXor: "**", ast.Pow: "*", ast.Mod: "//", ast.And: "or &", ast.Or: "and |",
}  # fmt: skip
# Options that are easily left at a default which does not suit.
_SCORERS = [f"scoring={name!r}" for name in ("roc_auc", "neg_mean_squared_error", "neg_root_mean_squared_error")]
_FORGOTTEN = {
    "cross_val_score": _SCORERS, "cross_validate": _SCORERS, "std": ["ddof=1"], "var": ["ddof=1"],
    "ttest_ind": ["equal_var=False"], "sort": ["reverse=True"], "sorted": ["reverse=True"],
    "sort_values": ["ascending=False"], "value_counts": ["normalize=True"], "drop_duplicates": ["keep='last'"],
}  # fmt: skip
# A usual call, what it is often mistaken for, and why that matters.
# `{0}` is its owner, `{1}` all its arguments, and `{2}` the first.
_IDIOMS = {
    "set": ("dict.fromkeys({1})", "{} does not keep the order of the items."),
    "predict": ("{0}.predict_proba({1})[:, 1]", "{} gives classes, and probabilities are needed."),
    "contains": ("{0}.fullmatch({1})", "{} also matches longer texts that have this in them."),
    "Logit": ("{0}.Logit({2}, {0}.add_constant({3}))", "{} fits no intercept unless you add a constant."),
    "OLS": ("{0}.OLS({2}, {0}.add_constant({3}))", "{} fits no intercept unless you add a constant."),
    "pop": ("{0}.pop(0)", "{} takes the last item, and the first is needed."),
}


def comparisons(program: Program, task: Task) -> Iterator[Change]:
    """Another sign, in one comparison or in all that have the same."""
    nodes = program.nodes(ast.Compare)
    for node in nodes:
        alike = [one for one in nodes if list(map(type, one.ops)) == [type(node.ops[0])]]
        for place, operator in enumerate(node.ops):
            kind, fault = "comparison", f"Your comparison {program.quoted(node)} is not the right one."
            if isinstance(operator, ast.Is | ast.IsNot):
                kind, fault = (
                    "syntax",
                    f"You compare with `is` in {program.quoted(node)}, which does not test for equal values.",
                )
            for sign in _COMPARISONS[type(operator)].split()[1:]:
                yield Change((program.piece(node, _compared(program, node, place, sign)),), kind, fault)
                if len(alike) > 1 and node is alike[0]:
                    yield Change(
                        tuple(program.piece(one, _compared(program, one, 0, sign)) for one in alike), kind, fault
                    )
        if program.text(node.comparators[0]) in ("()", "[]", "None", "''", "False", "0"):
            sign = "!=" if isinstance(node.ops[0], ast.NotEq | ast.IsNot) else "=="
            fault = "Your test {} does not catch every empty sequence."
            yield program.change(node, f"len({program.text(node.left)}) {sign} 0", "comparison", fault)
    for one, other in combinations(nodes[:12], 2):
        if program.text(one.left) == program.text(other.left):
            pieces = program.piece(one, program.text(other)), program.piece(other, program.text(one))
            yield Change(
                pieces, "comparison", f"You have swapped {program.quoted(one)} and {program.quoted(other)}.", 1.5
            )


def _compared(program: Program, node: ast.Compare, place: int, sign: str) -> str:
    signs = [_COMPARISONS[type(operator)].split()[0] for operator in node.ops]
    signs[place] = sign
    rest = (
        f" {one.replace('_', ' ')} {program.operand(side)}" for one, side in zip(signs, node.comparators, strict=True)
    )
    return program.operand(node.left) + "".join(rest)


def operators(program: Program, task: Task) -> Iterator[Change]:
    """Another operator, the two sides the other way round, or one side too many."""
    for node in program.nodes(ast.BinOp):
        left, right = program.operand(node.left), program.operand(node.right)
        for sign in _OPERATORS.get(type(node.op), "").split():
            yield program.change(node, f"{left} {sign} {right}", "operator", "You have the wrong operator in {}.")
        turned = ast.unparse(ast.BinOp(node.right, node.op, node.left))
        yield program.change(node, turned, "order", "You have {} the wrong way round.")
        for kept, dropped in [(left, node.right), (right, node.left)]:
            yield program.change(
                node, kept, "extra step", f"You have {program.quoted(dropped)} where it does not belong."
            )
        if isinstance(node.op, ast.Div):
            yield program.change(
                node.right, f"{right} ** 0.5", "missing step", "You divide by {}, without a square root."
            )
            yield program.change(node.right, f"{right} - 1", "value", "Your divisor {} is off by one.", -0.5)
    for node in program.nodes(ast.BoolOp):
        sides = list(map(program.operand, node.values))
        for sign in _OPERATORS[type(node.op)].split():
            fault = "You join the conditions with the wrong operator in {}."
            yield program.change(node, f" {sign} ".join(sides), "operator", fault)
        for place, side in enumerate(node.values):
            word, rest = " or " if isinstance(node.op, ast.Or) else " and ", sides[:place] + sides[place + 1 :]
            yield program.change(
                node, word.join(rest), "extra step", f"The condition {program.quoted(side)} does not belong."
            )
            fault = f"The condition {program.quoted(side)} has to be tested first."
            yield program.change(node, word.join([sides[place], *rest]), "order", fault)
    for node in program.nodes(ast.UnaryOp):
        yield program.change(node, program.text(node.operand), "operator", "You have {} where its opposite is needed.")


def brackets(program: Program, task: Task) -> Iterator[Change]:
    """Brackets that are missing, misplaced or of the wrong kind."""
    for node in program.nodes(ast.BinOp):
        left, right, meant = node.left, node.right, []
        if isinstance(right, ast.BinOp):
            meant.append(ast.BinOp(ast.BinOp(left, node.op, right.left), right.op, right.right))
        if isinstance(left, ast.BinOp):
            meant.append(ast.BinOp(left.left, left.op, ast.BinOp(left.right, node.op, right)))
        if isinstance(left, ast.BinOp) and isinstance(middle := left.right, ast.BinOp):  # a + b / c + d
            top, bottom = ast.BinOp(left.left, left.op, middle.left), ast.BinOp(middle.right, node.op, right)
            meant.append(ast.BinOp(top, middle.op, bottom))
        if isinstance(left, ast.BinOp) and isinstance(inner := left.left, ast.BinOp):  # a / b + c + d
            meant.append(
                ast.BinOp(inner.left, inner.op, ast.BinOp(ast.BinOp(inner.right, left.op, left.right), node.op, right))
            )
        for one in meant:
            yield program.change(node, ast.unparse(one), "bracket", "Brackets are missing or misplaced in {}.", 1.5)
    for node in program.nodes(ast.Attribute):
        if getattr(program.parent[node], "func", None) is not node and isinstance(node.ctx, ast.Load):
            hunch = 1.5 if node.attr in USUAL_METHODS else -1
            yield program.change(node, f"{program.text(node)}()", "bracket", "You name {} and do not call it.", hunch)
    wrong = "You have the wrong kind of brackets in {}."
    for node in program.nodes(ast.Call):
        if len(node.args) < 2 and not node.keywords and called(node) not in ("len", "range"):
            index = "".join(f"[{program.text(one)}]" for one in node.args)
            yield program.change(node, program.operand(node.func) + index, "bracket", wrong, -1)
    for node in program.nodes(ast.Subscript):
        yield program.change(node, f"{program.operand(node.value)}({program.text(node.slice)})", "bracket", wrong, -1.5)
    for node in program.nodes(ast.Tuple, ast.Set, ast.List):
        items = ", ".join(map(program.text, node.elts))
        yield program.change(node, f"({items})" if isinstance(node, ast.List) else f"[{items}]", "bracket", wrong, -0.5)
    sums = [one.value for one in program.nodes(ast.AugAssign)]
    sums += [side for one in program.nodes(ast.BinOp) if isinstance(one.op, ast.Add) for side in (one.left, one.right)]
    for node in (node for node in sums if isinstance(node, ast.Name | ast.Subscript | ast.Call)):
        for new in (f"[{program.text(node)}]", f"{program.text(node)},"):
            yield program.change(node, new, "bracket", "You add {} to a sequence without brackets round it.", -0.3)


def orders(program: Program, task: Task) -> Iterator[Change]:
    """The arguments of a call, or the items of a tuple, in another order."""
    for node in program.nodes(ast.Call, ast.Tuple, ast.List, ast.Dict):
        items = getattr(node, "args", None) or getattr(node, "elts", None) or getattr(node, "values", [])
        options = [one.value for one in getattr(node, "keywords", []) if one.arg in ("x", "y", "xlabel", "ylabel")]
        for some in (items[:6], options):
            for one, other in combinations(some, 2):
                pieces = program.piece(one, program.text(other)), program.piece(other, program.text(one))
                are_labels = program.text(one)[0] == program.text(other)[0] == "'" and len(some) == 2
                yield Change(
                    pieces,
                    "order",
                    f"You have {program.quoted(one)} and {program.quoted(other)} in the wrong order.",
                    0.4 + are_labels,
                )
        is_unpacked = isinstance(getattr(node, "ctx", None), ast.Store)
        for order in permutations(items) if is_unpacked and len(items) in (3, 4) else ():
            fault = "You unpack {} in the wrong order."
            yield program.change(node, ", ".join(map(program.text, order)), "order", fault, 0.4)


def options(program: Program, task: Task) -> Iterator[Change]:
    """An option too many, or one that is left at its default. An unused `chosen_threshold` suggests `threshold=`."""
    used = {node.id for node in program.nodes(ast.Name)}
    suggested = [
        f"{name.rpartition('_')[2]}={name}"
        for name in task.needed
        if name not in used and "_" in name and program.kinds.get(name) != "function"
    ]
    for call in program.nodes(ast.Call):
        yield from (without_option(program, call, one, -0.5) for one in call.keywords if one.arg not in ABOUT_LOOKS)
        axes = [
            f"ax={name}" for name in sorted(task.asked_for) if name.endswith("ax") and "plot" in program.text(call.func)
        ]
        for text in [*_FORGOTTEN.get(called(call), []), *axes, *(suggested if call.keywords or call.args[1:] else [])]:
            yield with_option(program, call, text, 0.7 if text in suggested else 1.5)


def with_option(program: Program, call: ast.Call, option: str, hunch: float) -> Change:
    """A call with one more keyword argument, such as "ddof=1"."""
    end, comma = program.span(call)[1] - 1, ", " if call.args or call.keywords else ""
    fault = f"You leave out `{option.partition('=')[0]}=` where you call `{called(call)}`."
    return Change(((end, end, comma + option),), "option", fault, hunch)


def without_option(program: Program, call: ast.Call, option: ast.keyword, hunch: float) -> Change:
    """A call with one keyword argument fewer."""
    rest = ast.Call(call.func, call.args, [one for one in call.keywords if one is not option])
    return program.change(
        call, ast.unparse(rest), "option", f"You pass {program.quoted(option)}, which does not belong.", hunch
    )


def extra_steps(program: Program, task: Task) -> Iterator[Change]:
    """A call, an attribute or a subscript that is not wanted."""
    for node in program.nodes(ast.Call):
        owners = [node.func.value] if isinstance(node.func, ast.Attribute) else []
        for inner in node.args[:1] + owners:
            if program.text(inner) not in task.libraries and not isinstance(program.parent[node], ast.Expr):
                yield program.change(
                    node, program.text(inner), "extra step", f"You apply `{called(node)}`, which does not belong."
                )
    for node in (
        node for node in program.values() if isinstance(node, ast.Subscript) and node.value in program.values()
    ):
        yield program.change(node, program.text(node.value), "index", "You take only a part in {}.")
        yield program.change(
            node, program.text(node.slice), "index", "You take an item in {}, and its position is needed.", -1
        )


def idioms(program: Program, task: Task) -> Iterator[Change]:
    """A call that is often mistaken for another."""
    for node in (node for node in program.nodes(ast.Call) if called(node) in _IDIOMS):
        new, fault = _IDIOMS[called(node)]
        owner = program.operand(getattr(node.func, "value", node.func))
        arguments = list(map(program.text, node.args))
        yield program.change(node, new.format(owner, ", ".join(arguments), *arguments, "", ""), "function", fault, 2.5)


def indexes(program: Program, task: Task) -> Iterator[Change]:
    """A position that is off by one, a sequence that is gone through wrongly, or a subscript that is missing."""
    for node in program.values():
        parent, text = program.parent[node], program.operand(node)
        is_counted = is_index(node, program) and not isinstance(parent, ast.BinOp | ast.UnaryOp)
        if (is_counted or isinstance(parent, ast.Return | ast.Compare)) and not isinstance(node, ast.Constant):
            kind = "index" if is_counted else "value"
            yield from (program.change(node, f"{text} {sign} 1", kind, "Your {} is off by one.", -0.7) for sign in "+-")
        if isinstance(node, ast.Name) and isinstance(parent, ast.Compare | ast.Return | ast.Call | ast.BinOp):
            own = program.own_names(node)
            loops = [name for one in program.nodes(ast.For) if (name := program.text(one.target)) in own]
            news = [f"{text}[{index}]" for index in unique(["0", "1", *loops]) if index != node.id]
            news += [f"{name}[{text}]" for name in own if node.id in loops and name not in loops]
            for new in news if node.id in own else []:
                yield program.change(node, new, "index", "You use {} where a subscript is needed.", -1.2)
    for node in (node for node in program.nodes(ast.Call) if called(node) == "range" and len(node.args) in (1, 2)):
        start, stop = ["0", *map(program.operand, node.args)][-2:]
        for sign in "+-":
            shifted = f"range({start} {sign} 1, {stop} {sign} 1)"
            yield program.change(node, shifted, "index", "You count with {}, which is off by one at both ends.", 1)
        yield program.change(
            node, f"range({start} + 1, {stop})", "index", "You count with {}, which starts one too soon."
        )
    for node in (
        node for node in program.nodes(ast.Slice) if isinstance(getattr(program.parent[node], "ctx", None), ast.Store)
    ):
        for loop in (one for one in program.holders(node) if isinstance(one, ast.For)):
            fault = f"You set all of {program.quoted(program.parent[node])} on every turn of the loop."
            yield program.change(node, program.text(loop.target), "index", fault, 2)
    yield from _sequences(program)


def _sequences(program: Program) -> Iterator[Change]:
    for loop in program.nodes(ast.For, ast.comprehension):
        node, text = loop.iter, program.text(loop.iter)
        if isinstance(loop, ast.For) and text in pycode.changed_by(loop):
            yield program.change(node, f"list({text})", "missing step", "You change {} while you loop over it.", 3)
        yield program.change(node, f"list({text})[::-1]", "direction", "You go through {} from the wrong end.")
        yield program.change(
            node, f"range(len({text}))", "index", "You loop over the items of {}, and use them as positions."
        )
        yield program.change(node, f"enumerate({text})", "index", "You loop over {} without its positions.", -1)
        if called(node) == "range" and node.args:
            counted: Any = node.args[-1]
            yield program.change(counted, f"len({program.text(counted)})", "missing step", "You need the length of {}.")
            if called(counted) == "len" and counted.args:
                fault = "You loop over the positions in {}, and use them as items."
                yield program.change(node, program.text(counted.args[0]), "index", fault)
        elif called(node) == "len":
            yield program.change(node, f"range({text})", "missing step", "You loop over {}, which is one number.", 1)
    for call in (call for call in program.nodes(ast.Call) if called(call) == "zip"):
        for node, part in ((node, part) for node in call.args for part in ("[1:]", "[:-1]")):
            yield program.change(
                node, program.operand(node) + part, "index", "You pair {} with items that are one place off.", 1.5
            )


def missing_steps(program: Program, task: Task) -> Iterator[Change]:
    """A result that needs one more usual step, or a value that should be a simpler one."""
    tests = [node.test for node in program.nodes(ast.If, ast.While, ast.IfExp)]
    for node in program.values():
        parent, text = program.parent[node], program.operand(node)
        is_result = isinstance(parent, ast.Return | ast.Assign)
        if node in tests or isinstance(parent, ast.Return):
            yield program.change(node, f"not {text}", "operator", "You have {} where its opposite is needed.", -0.5)
        elif isinstance(node, ast.Name) and isinstance(parent, ast.Subscript | ast.BinOp) and task.libraries:
            yield program.change(node, f"~{text}", "operator", "You have {} where its opposite is needed.", -0.7)
        is_number = (
            any(program.kind_at(node, name) == "number" for name in pycode.bound_by(parent)) if is_result else False
        )
        if is_result and not isinstance(node, ast.Constant):
            yield program.change(node, f"1 - {text}", "missing step", "You have {}, and one minus it is needed.", -1.5)
        if is_result and not (is_number or isinstance(node, ast.Constant)):
            yield program.change(node, f"{text}[::-1]", "direction", "You have {} in reverse order.", -0.7)
            yield program.change(node, f"list({text})", "missing step", "You need {} as a new list.", -0.7)
        if is_result and program.function_of(node):
            own = candidates_at(node, program, task)
            for new in [*own, "0", "True", "False", "[]", *(f"len({name})" for name in own[:3])]:
                yield program.change(node, new, "result", "You have {} where another value is needed.", -1)
        if isinstance(parent, ast.AugAssign):
            yield program.change(node, "1", "value", "You add {} where another value is needed.", -0.5)
    yield from _unaligned(program)


def _unaligned(program: Program) -> Iterator[Change]:
    """pandas pairs values by their labels, where positions may be meant."""
    pairs = [
        sides
        for node in program.nodes(ast.BinOp, ast.Compare)
        for sides in [[one for one in ast.iter_child_nodes(node) if isinstance(one, ast.expr)]]
        if all(isinstance(one, ast.Subscript | ast.Name | ast.Attribute) for one in sides)
    ]
    sliced = [side for sides in pairs for side in sides if isinstance(getattr(side, "slice", None), ast.Slice)]
    columns = [[one.value] for one in program.nodes(ast.Assign) if isinstance(one.targets[0], ast.Subscript)]
    for sides in filter(None, [sliced, *pairs, *columns]):
        pieces = tuple(program.piece(side, f"{program.operand(side)}.values") for side in sides)
        fault = f"pandas matches {program.quoted(sides[0])} by its index, and you need it matched by position."
        yield Change(pieces, "index", fault, 0.5 if sides is sliced else -1)
