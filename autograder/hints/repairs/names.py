"""One variable, attribute or typed value in the place of another."""

import ast
import builtins
import difflib
import re
from collections.abc import Iterator
from itertools import islice, permutations
from typing import Any

from autograder import pycode
from autograder.hints.repairs.program import Change, Program, called, unique
from autograder.hints.repairs.task import Task, are_akin
from classeval.checks.faults import near_miss

_ANOTHER = "You use {} where another variable is needed."
_FAMILIES = [
    "mean sum max min median count std var", "argmax argmin idxmax idxmin", "any all", "append extend add",
    "pop remove", "sort reverse", "loc iloc", "keys values items", "floor ceil",
]  # fmt: skip
_OF_OTHER_LANGUAGES = {"T": "True", "F": "False", "NULL": "None", "null": "None"}
_KINDS_OF_DATA = ("number", "text", "sequence", "table", "dict", "model")
_FUNCTION_FAMILIES = ["sum len max min", "any all", "list tuple set sorted reversed", "int float round"]
USUAL_METHODS = [name for kind in (list, dict, str, set) for name in vars(kind) if not name.startswith("_")]
USUAL_METHODS += _FAMILIES[0].split()
USUAL_METHODS.remove("values")  # in pandas it is no method


def _reads(program: Program, task: Task) -> list[ast.Name]:
    """Every use of a variable, as opposed to a library, a builtin or a function."""
    imported = task.libraries | pycode.imported_names(program.code)
    return [
        node
        for node in program.values()
        if isinstance(node, ast.Name) and node.id not in imported
        if node.id not in vars(builtins) or node.id in program.own_names(node) or _is_meant_as_a_variable(node, program)
    ]


def _is_meant_as_a_variable(node: ast.Name, program: Program) -> bool:
    """As `list` is in `for item in list`, and is not in `list.sort(items)`."""
    return node.id in ("list", "tuple", "dict", "input") and not isinstance(
        program.parent[node], ast.Attribute | ast.Compare
    )


def candidates_at(node: ast.AST, program: Program, task: Task, *kinds: str) -> list[str]:
    """The variables that could stand at a node. With `kinds`, none that is known to be of another."""
    names = unique(program.set_before(node) + ([] if program.function_of(node) else task.needed))
    kinds = kinds if any(kinds) else _KINDS_OF_DATA
    return [name for name in names if program.kind_at(node, name) in ("", *kinds)]


def variables(program: Program, task: Task) -> Iterator[Change]:
    """Likeliest where the one comes from elsewhere in the notebook, or from nowhere, and the other is never used."""
    reads = _reads(program, task)
    used = {(program.function_of(node), node.id) for node in reads}
    for node in reads:
        scope, others = program.function_of(node), candidates_at(node, program, task, program.kind_at(node, node.id))
        is_stray = node.id not in program.set_before(node) + task.needed
        being_set = [
            name for one in program.holders(node) if isinstance(one, ast.Assign) for name in pycode.bound_by(one)
        ]
        if is_stray and node.id in _OF_OTHER_LANGUAGES and not program.kinds.get(node.id):
            yield program.change(node, _OF_OTHER_LANGUAGES[node.id], "name", "Python does not know {}.", 6)
        alike = [one for one in reads if one.id == node.id and program.function_of(one) is scope]
        for name in (name for name in others if name != node.id):
            is_idle = (scope, name) not in used and name not in task.asked_for
            hunch = 1.5 * is_stray + 1.5 * is_idle + bool(is_stray and near_miss(node.id, [name]))
            hunch += 2 * any(
                are_akin(target, name) and not are_akin(target, node.id) for target in being_set
            )  # a copied line
            if node is alike[0] and len(alike) > 1 and node.id not in program.own_names(node):
                fault = _ANOTHER.replace("{}", program.quoted(node))
                yield Change(tuple(program.piece(one, name) for one in alike), "name", fault, hunch + 0.5)
            yield program.change(node, name, "name", _ANOTHER, hunch)
        if is_stray and not scope:
            yield from _in_place_of_a_stray(node, program, task)


def _in_place_of_a_stray(node: ast.Name, program: Program, task: Task) -> Iterator[Change]:
    """For a variable from elsewhere in the notebook: a given one that is akin, or a number that the prompt has."""
    kind = program.kind_at(node, node.id)
    for name in sorted(task.variables - {node.id, *task.needed}):
        if kind and program.kinds.get(name) == kind and are_akin(name, node.id):
            yield program.change(node, name, "name", _ANOTHER, 2)
    for number in task.numbers_in_prompt if kind == "number" else []:
        yield program.change(node, number, "value", f"You use {{}}, where the question asks for {number}.", 2)
    for table in (name for name in program.set_before(node) if program.kinds.get(name) == "dict"):
        strays = [
            one
            for one in _reads(program, task)
            if one.id not in [*program.own_names(one), *task.needed] and program.kinds.get(one.id) == kind
        ]
        if node is strays[0]:
            pieces = tuple(program.piece(one, f"{table}[{one.id!r}]") for one in strays)
            yield Change(
                pieces, "name", f"You use `{node.id}` from an earlier question, and not the one in `{table}`.", 3
            )


def spellings(program: Program, task: Task) -> Iterator[Change]:
    """Every name that is not defined here, for the one that it looks like. An asked-for name, for one that is set."""
    functions = [one.name for one in program.nodes(ast.FunctionDef)]
    pieces, strays = [], []
    for node in program.nodes(ast.Name):
        own = program.own_names(node) + functions
        is_known = node.id in own or node.id in task.needed or node.id in task.libraries or node.id in vars(builtins)
        if not is_known and (meant := near_miss(node.id, [*vars(builtins), *sorted(task.variables), *own])):
            pieces.append(program.piece(node, meant))
            strays.append(f"`{node.id}`")
    if pieces:
        fault = f"You use {', '.join(unique(strays))}, where another name, much like it, is needed."
        yield Change(tuple(pieces), "name", fault, 4)
    bound = pycode.bound_names(program.code)
    for wanted in sorted(task.asked_for - bound):
        for name in sorted(bound - task.asked_for):
            pieces = [program.piece(node, wanted) for node in program.nodes(ast.Name) if node.id == name]
            starts = [program.span(one)[0] + len("def ") for one in program.nodes(ast.FunctionDef) if one.name == name]
            pieces += [(start, start + len(name), wanted) for start in starts]
            fault = f"You set `{name}`, and the question asks for `{wanted}`."
            yield Change(tuple(pieces), "name", fault, 6 if near_miss(wanted, [name]) else 2)


def targets(program: Program, task: Task) -> Iterator[Change]:
    """A result that is put in the wrong variable, and two that are put in each other's."""
    stores = [node for one in program.nodes(ast.Assign, ast.AugAssign) for node in _names_set_by(one)]
    for position, node in enumerate(stores):
        for name in (name for name in program.own_names(node) if name != node.id):
            yield program.change(node, name, "name", "You put a result in {}, and it belongs in another variable.", -2)
        for other in (other for other in stores[position + 1 : position + 4] if other.id != node.id):
            if node.id in pycode.read_by(program.parent[other]) or program.kind_at(node, node.id) != program.kind_at(
                other, other.id
            ):
                continue
            pieces = program.piece(node, other.id), program.piece(other, node.id)
            yield Change(pieces, "order", f"You have swapped `{node.id}` and `{other.id}`.", 0.4)
    for node in (loop.target for loop in program.nodes(ast.For) if isinstance(loop.target, ast.Name)):
        for name in sorted(pycode.read_by(program.parent[node]) - {*program.own_names(node), *vars(builtins)}):
            yield program.change(node, name, "name", f"Your loop sets `{node.id}`, and its body uses `{name}`.", -0.5)


def idle_variables(program: Program, task: Task) -> Iterator[Change]:
    """Arguments that a function leaves for the notebook's variables, and a given value that is worked out anew."""
    reads = _reads(program, task)
    for function in program.nodes(ast.FunctionDef):
        inside = [node for node in reads if program.function_of(node) is function]
        strays = unique(node.id for node in inside if node.id not in program.own_names(node))
        idle = [one.arg for one in function.args.args if one.arg not in pycode.read_by(function)]
        for order in islice(permutations(idle, len(strays)), 6) if len(strays) > 1 else ():
            meant = dict(zip(strays, order, strict=True))
            pieces = tuple(program.piece(node, meant[node.id]) for node in inside if node.id in meant)
            yield Change(pieces, "name", f"You use `{'` and `'.join(strays)}`, and not the function's arguments.", 4)
    for name in (
        name
        for name in task.needed
        if name not in pycode.words(program.code) and program.kinds.get(name) not in ("function", "text")
    ):
        for node in program.values():
            is_whole = isinstance(program.parent[node], ast.Assign | ast.Expr) or program.function_of(node)
            if isinstance(node, ast.Call | ast.Subscript) and not is_whole:
                yield program.change(node, name, "expression", f"You use {{}}, where `{name}` is needed.", 1)


def definitions(program: Program, task: Task) -> Iterator[Change]:
    """A given variable that was made from one table, where the same is needed of another."""
    for node in (node for node in _reads(program, task) if node.id in task.definitions and node.id not in task.needed):
        table, text = task.definitions[node.id]
        for other in candidates_at(node, program, task, "table"):
            fault = f"You use `{node.id}`, which comes from the rows of `{table}`. Other rows are needed here."
            yield program.change(node, re.sub(rf"^{table}\b", other, text), "rows", fault, 2)


def _names_set_by(statement: Any) -> list[ast.Name]:
    return [node for node in getattr(statement, "targets", None) or [statement.target] if isinstance(node, ast.Name)]


def methods(program: Program, task: Task) -> Iterator[Change]:
    """Another of the same family, one that it may be a misspelling of, or one that a right answer has."""
    borrowed = unique(node.attr for model in task.models for node in model.nodes(ast.Attribute))
    own = {node.attr for node in program.nodes(ast.Attribute)}
    for node in program.nodes(ast.Attribute):
        owner, fault = program.operand(node.value), f"You use `{node.attr}`, which is not what is needed there."
        alike = [one for one in program.nodes(ast.Attribute) if one.attr == node.attr]
        is_usual = node.attr in USUAL_METHODS + borrowed
        close = [] if is_usual else difflib.get_close_matches(node.attr, USUAL_METHODS, 1, 0.8)
        yield from (program.change(node, f"{owner}.{name}", "name", fault, 1) for name in close)
        for name in _relatives(node.attr, _FAMILIES):
            yield program.change(node, f"{owner}.{name}", "function", fault)
            if node is alike[0] and len(alike) > 1:
                ends = [program.span(one)[1] for one in alike]
                yield Change(tuple((end - len(node.attr), end, name) for end in ends), "function", fault)
        for name in [] if node.attr in borrowed else (name for name in borrowed if name not in own):
            yield Change((program.piece(node, f"{owner}.{name}"),), "function", fault, -1, is_borrowed=True)
        if node.attr == "size":
            yield program.change(node, f"len({owner})", "function", fault)
    for node in (node for node in program.nodes(ast.Call) if isinstance(node.func, ast.Name)):
        functions = [one.name for one in program.tree.body if isinstance(one, ast.FunctionDef)]
        is_defined = called(node) in {*functions, *program.own_names(node), *task.variables, *vars(builtins)}
        for name in [] if is_defined else functions:
            yield program.change(node.func, name, "name", "You call {} where another function is needed.")
        for name in _relatives(called(node), [*_FUNCTION_FAMILIES, " ".join(functions)]):
            yield program.change(node.func, name, "function", "You use {}, which is not what is needed there.")


def _relatives(name: str, families: list[str]) -> list[str]:
    return unique(other for family in map(str.split, families) if name in family for other in family if other != name)


def constants(program: Program, task: Task) -> Iterator[Change]:
    """One more or less, the opposite, another that the answer or the prompt has, or a variable."""
    nodes = program.nodes(ast.Constant)
    idle = set(task.needed).union(*(program.own_names(node) for node in nodes)) - task.asked_for
    idle -= {node.id for node in _reads(program, task)}
    for node in nodes:
        value, wrong = node.value, "You typed {}, which is not the value that is needed."
        kind = "index" if is_index(node, program) else "value"
        alike = [one for one in nodes if repr(one.value) == repr(value)]
        if isinstance(value, bool):
            yield program.change(node, repr(not value), "value", "You have {} where its opposite is needed.")
        elif isinstance(value, int):
            yield from (program.change(node, repr(value + step), kind, "Your {} is off by one.") for step in (1, -1))
        others = [repr(one.value) for one in nodes if type(one.value) is type(value) and one.value != value]
        if type(value) in (int, float):
            others += task.numbers_in_prompt if isinstance(value, float) else []
            for name in candidates_at(
                node, program, task, "number", *["sequence"] * isinstance(program.parent[node], ast.keyword)
            ):
                fault = f"You typed {program.quoted(node)} where a variable is needed."
                hunch = 1.5 if name in idle and (isinstance(value, float) or value > 1) else -1
                yield program.change(node, name, "value", fault, hunch)
                if node is alike[0] and len(alike) > 1 and name in idle:
                    yield Change(tuple(program.piece(one, name) for one in alike), "value", fault, hunch)
        yield from (program.change(node, other, kind, wrong, -0.5) for other in unique(others)[:8])


def is_index(node: ast.AST, program: Program) -> bool:
    """Whether a node is, or is part of a sum that is, a subscript or a bound of `range`."""
    while isinstance(parent := program.parent[node], ast.BinOp | ast.UnaryOp | ast.Slice | ast.Tuple):
        node = parent
    return getattr(parent, "slice", None) is node or called(parent) == "range"
