"""Statements that stand in the wrong place, are missing or spare, or do the wrong thing with a result."""

import ast
from collections.abc import Iterator
from typing import Any

from autograder import pycode
from autograder.hints.repairs.program import Change, Piece, Program, called, unique
from autograder.hints.repairs.task import Task

_LOOPS = (ast.For, ast.While)
_IN_PLACE = {"append", "extend", "insert", "remove", "sort", "reverse", "add", "update"}  # each returns None
_EMPTY = ("0", "[]", "()", "{}", "0.0", "None", "''")


def blocks_of(program: Program) -> list[list[Any]]:
    """Each run of statements at one depth. An `elif` is no run of its own."""
    holders = program.nodes(ast.FunctionDef, ast.For, ast.While, ast.If, ast.With)
    blocks = [block for one in holders for block in (one.body, getattr(one, "orelse", []))]
    return [block for block in [program.statements, *blocks] if block and not _is_elif(program, block[0])]


def _is_elif(program: Program, statement: ast.stmt) -> bool:
    return program.lines[statement.lineno - 1].lstrip().startswith("elif ")


def _holders(program: Program, statement: Any) -> Iterator[Any]:
    """The loops and conditions round a statement, innermost first."""
    while isinstance(statement := program.parent[statement], ast.For | ast.While | ast.If | ast.With):
        if not _is_elif(program, statement):
            yield statement


def inserted(program: Program, text: str, beside: Any, *, after: bool) -> Piece:
    """Some lines before or after a statement, at its depth."""
    place = program.lines_of(beside)[after]
    return place, place, "".join(f"{' ' * beside.col_offset}{line}\n" for line in text.split("\n"))


def _removed(program: Program, run: list[Any], block: list[Any]) -> Piece:
    filler = f"{' ' * run[0].col_offset}pass\n" if len(run) == len(block) else ""
    return *program.lines_of(run[0], run[-1]), filler


def _moved(program: Program, run: list[Any], block: list[Any], beside: Any, *, after: bool) -> tuple[Piece, ...]:
    lines = program.lines[run[0].lineno - 1 : run[-1].end_lineno]
    text = "\n".join(line[run[0].col_offset :] for line in lines)
    return _removed(program, run, block), inserted(program, text, beside, after=after)


def indentation(program: Program, task: Task) -> Iterator[Change]:
    """The end of a block that belongs after it, and lines after a block that belong in it."""
    for block in blocks_of(program):
        for start, first in enumerate(block):
            for holder in _holders(program, first):
                is_last = holder.end_lineno == block[-1].end_lineno
                hunch: float = isinstance(holder, _LOOPS) and isinstance(block[-1], ast.Return)
                fault = f"You indent {program.quoted(first)} too far, so it is inside {program.quoted(holder)}."
                if is_last or isinstance(holder, _LOOPS):
                    pieces = _moved(program, block[start:], block, holder, after=True)
                    yield Change(pieces, "indentation" if is_last else "place", fault, 0.5 + hunch if is_last else -0.5)
            inner = block[start - 1] if start else None
            while isinstance(inner, ast.For | ast.While | ast.If):
                holder, inner = inner, (inner.orelse or inner.body)[-1]
                fault = f"You indent {program.quoted(first)} too little, so it is outside {program.quoted(holder)}."
                uses_a_turn = isinstance(first, ast.Expr | ast.AugAssign) and pycode.read_by(first) & pycode.bound_by(
                    holder
                )
                hunch = (
                    2
                    if uses_a_turn and isinstance(holder, _LOOPS) and called(getattr(first, "value", None)) != "print"
                    else 0.3
                )
                for end in [] if _is_elif(program, inner) else range(start + 1, min(start + 3, len(block)) + 1):
                    yield Change(
                        _moved(program, block[start:end], block, inner, after=True), "indentation", fault, hunch
                    )


def places(program: Program, task: Task) -> Iterator[Change]:
    """A statement that comes too late or too soon, and state that a loop resets when it should not, or the reverse."""
    for block in blocks_of(program):
        for position, statement in enumerate(block):
            quoted = program.quoted(statement)
            for above in block[max(0, position - 3) : position]:
                fault = f"You have {quoted} after {program.quoted(above)}, and it is needed before."
                yield Change(_moved(program, [statement], block, above, after=False), "place", fault, -1)
            for below in block[position + 2 : position + 4]:
                fault = f"You have {quoted} before {program.quoted(below)}, and it is needed after."
                yield Change(_moved(program, [statement], block, below, after=True), "place", fault, -2)
            for loop in (one for one in _holders(program, statement) if isinstance(one, _LOOPS)):
                if isinstance(statement, ast.Assign) and pycode.read_by(statement).isdisjoint(
                    pycode.changed_by(loop) - task.libraries
                ):
                    fault = f"You run {quoted} again on every turn of the loop. It is needed once, before the loop."
                    yield Change(_moved(program, [statement], block, loop, after=False), "place", fault, 1.5)
            if isinstance(statement, _LOOPS) or statement in program.nodes(ast.FunctionDef):
                yield from _resets(program, block[:position], statement, task)


def _resets(program: Program, above: list[Any], repeated: Any, task: Task) -> Iterator[Change]:
    """What is set once above a loop or a function, and then grows in it, is set again at its start."""
    changed = set().union(*map(pycode.changed_by, repeated.body)) - task.asked_for
    starts: dict[str, str] = {}
    for statement in (one for one in above if isinstance(one, ast.Assign)):
        targets, values = (getattr(one, "elts", [one]) for one in (statement.targets[0], statement.value))
        pairs = (
            zip(targets, values, strict=True)
            if len(targets) == len(values) > 1
            else [(statement.targets[0], statement.value)]
        )
        starts |= {
            program.text(target): program.text(value) for target, value in pairs if program.text(target) in changed
        }
    each = "call" if isinstance(repeated, ast.FunctionDef) else "turn of the loop"
    for names in unique([tuple(starts), *((name,) for name in starts)]) if starts else []:
        again = inserted(
            program, "\n".join(f"{name} = {starts[name]}" for name in names), repeated.body[0], after=False
        )
        fault = f"You set `{'` and `'.join(names)}` only once, so each {each} keeps what the last one left."
        yield Change((again,), "place", fault, 1.8)


def spare(program: Program, task: Task) -> Iterator[Change]:
    """A statement, or a branch of a condition, that does not belong."""
    for block in blocks_of(program):
        for statement in (one for one in block if not isinstance(one, ast.Pass | ast.FunctionDef)):
            pieces = (_removed(program, [statement], block),)
            if program.text(statement).startswith("raise NotImplementedError"):
                yield Change(
                    pieces, "syntax", "You left in the line `raise NotImplementedError()`, which stops your code.", 9
                )
            else:
                yield Change(pieces, "extra step", f"The line {program.quoted(statement)} does not belong.")
    for node in (node for node in program.nodes(ast.If) if node.orelse and _is_elif(program, node.orelse[0])):
        branch = node.orelse[0]
        start = program.span(branch)[0]
        yield Change(
            ((start, start + 2, ""),),
            "condition",
            f"{program.quoted(branch)} is skipped when the test above holds.",
            -1,
        )
        pieces = ((*program.lines_of(branch, branch.body[-1]), ""),)
        yield Change(pieces, "extra step", f"The branch {program.quoted(branch)} does not belong.", -0.7)
    for node in (node for node in program.nodes(ast.If) if not _is_elif(program, node)):
        start = program.span(node)[0]
        yield Change(
            ((start, start, "el"),),
            "condition",
            f"{program.quoted(node)} is tested even when the test above holds.",
            -1,
        )


def missing(program: Program, task: Task) -> Iterator[Change]:
    """A `break`, a start for a variable, a last `return`, or a result for an empty sequence."""
    for loop in program.nodes(*_LOOPS):
        for last in (one.body[-1] for one in ast.walk(loop) if isinstance(one, ast.If)):
            fault = f"Your loop goes on after {program.quoted(last)}, where it should stop."
            yield Change((inserted(program, "break", last, after=True),), "missing step", fault, 0.7)
        scope = program.function_of(loop) or program.tree
        earlier = [one for one in ast.walk(scope) if isinstance(one, ast.Assign) and one.lineno < loop.lineno]
        unset = pycode.changed_by(loop).difference(
            pycode.bound_by(getattr(loop, "target", ast.Pass())), *map(pycode.bound_by, earlier)
        )
        for name, empty in ((name, empty) for name in sorted(unset - task.libraries) for empty in _EMPTY[:3]):
            fault = f"You do not give `{name}` a value before the loop."
            yield Change((inserted(program, f"{name} = {empty}", loop, after=False),), "missing step", fault, -0.5)
    for function in program.nodes(ast.FunctionDef):
        parameters, last = [one.arg for one in function.args.args], function.body[-1]
        results = [
            *reversed(program.own_names(function)),
            "False",
            "True",
            *(f"len({name})" for name in parameters),
            "0",
            "[]",
        ]
        for result in [] if isinstance(last, ast.Return) else results:
            fault = f"`{function.name}` can reach its end without returning a value."
            yield Change((inserted(program, f"return {result}", last, after=True),), "missing step", fault, 0.3)
        for name, result in ((name, result) for name in parameters for result in ("0", "[]", "False")):
            guard = inserted(program, f"if not len({name}):\n    return {result}", function.body[0], after=False)
            yield Change((guard,), "missing step", f"`{function.name}` does not handle an empty `{name}`.", -1)


def results(program: Program, task: Task) -> Iterator[Change]:
    """A result that is printed, thrown away, overwritten, or expected from a method that gives none."""
    for node in program.nodes(ast.Expr):
        value = node.value
        if program.function_of(node):
            is_printed = called(value) == "print" and bool(value.args)
            fault = "You print the result, and do not return it." if is_printed else "You do not return {}."
            new = f"return {program.text(value.args[-1] if is_printed else value)}"
            yield program.change(node, new, "result", fault, 1.5 * is_printed)
        for name in (
            [] if called(value) in _IN_PLACE else sorted(pycode.read_by(value) - task.libraries - {called(value)})
        ):
            yield program.change(node, f"{name} = {program.text(value)}", "result", "You do not keep the result of {}.")
    for node in program.nodes(ast.Return):
        if not node.value:
            for name in unique(reversed(program.own_names(node))):
                yield program.change(node, f"return {name}", "result", "Your `return` gives no value.")
        elif any(isinstance(holder, _LOOPS) for holder in _holders(program, node)):
            yield program.change(node, "continue", "result", "{} ends the loop before it has seen every item.", -0.5)
    for node in program.nodes(ast.Break, ast.Continue, ast.Pass):
        yield program.change(
            node,
            "continue" if isinstance(node, ast.Break) else "break",
            "condition",
            "{} is not what the loop needs there.",
            -1,
        )
    yield from _from_methods_that_give_none(program)
    yield from _totals(program)


def _from_methods_that_give_none(program: Program) -> Iterator[Change]:
    for call in (
        one for one in program.nodes(ast.Call) if called(one) in _IN_PLACE and isinstance(one.func, ast.Attribute)
    ):
        statement = call
        while not isinstance(statement, ast.stmt):
            statement = program.parent[statement]
        if not isinstance(program.parent[call], ast.Expr):
            pieces = (
                inserted(program, program.text(call), statement, after=False),
                program.piece(call, program.text(call.func.value)),
            )
            yield Change(pieces, "result", f"You use the result of {program.quoted(call)}, which is None.", 3)


def _totals(program: Program) -> Iterator[Change]:
    for node in (node for node in program.nodes(ast.Assign) if any(_holders(program, node))):
        is_started = f"{program.text(node.targets[0])} = 0" in map(str.strip, program.lines[: node.lineno - 1])
        added = f"{program.text(node.targets[0])} += {program.text(node.value)}"
        yield program.change(
            node, added, "operator", "You overwrite the total with {}, and do not add to it.", 2 if is_started else -0.5
        )
    for node in program.nodes(ast.AugAssign):
        target, value = program.text(node.target), program.text(node.value)
        for sign in ("=", "+=", "-="):
            yield program.change(
                node, f"{target} {sign} {value}", "operator", "You have the wrong operator in {}.", -0.3
            )
