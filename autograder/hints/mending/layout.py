"""Statements that stand in the wrong place, or do the wrong thing with a result."""

import ast
from collections.abc import Iterator
from itertools import pairwise, product

from autograder import pycode
from autograder.hints.mending.answer import Alteration, WrongAnswer, called


def indentation(answer: WrongAnswer) -> Iterator[Alteration]:
    """A line one level too deep, or too shallow."""
    for block in answer.nodes((ast.For, ast.While, ast.If)):
        last = (block.orelse or block.body)[-1]
        if len(block.body) > 1 and last.lineno == last.end_lineno:
            outside = f"pass\n{' ' * block.col_offset}{answer.text(last)}"
            yield Alteration(last, outside, "You indented {} too far, so it is inside the block above")
    for parent in answer.nodes((ast.Module, ast.FunctionDef, ast.For, ast.While, ast.If)):
        for above, statement in pairwise(parent.body):
            if isinstance(above, ast.For | ast.While) and statement.lineno == statement.end_lineno:
                inside = " " * (above.body[0].col_offset - statement.col_offset) + answer.text(statement)
                yield Alteration(statement, inside, "You put {} after the loop, so it runs only once")


def loops(answer: WrongAnswer) -> Iterator[Alteration]:
    """One that does not stop, or that starts again on every turn."""
    for loop in answer.nodes(ast.For):
        for statement in loop.body:
            if isinstance(statement, ast.If) and not statement.orelse:
                last = statement.body[-1]
                stopping = f"{answer.text(last)}\n{' ' * last.col_offset}break"
                yield Alteration(last, stopping, "Your loop goes on after it has found the answer, and overwrites it")
            elif isinstance(statement, ast.Assign) and not pycode.read_by(statement):
                start = answer.text(statement)
                moved = f"{start}\n{' ' * loop.col_offset}{answer.text(loop).replace(start, 'pass', 1)}"
                yield Alteration(loop, moved, f"You start `{start}` afresh on every turn of the loop")


def results(answer: WrongAnswer) -> Iterator[Alteration]:
    """One that is printed, mistaken for another, or overwritten."""
    for node in answer.nodes(ast.Expr):
        call = node.value
        if node.col_offset and isinstance(call, ast.Call) and called(call) == "print" and call.args:
            yield Alteration(node, f"return {answer.text(call.args[-1])}", "You print the result, and do not return it")
    for node, name in product(answer.nodes(ast.Return), sorted(answer.own_names)):
        if node.value:
            yield Alteration(node.value, name, "You return {}, which is not what the question asks for")
    for node in answer.nodes(ast.Assign):
        if node.col_offset and isinstance(node.targets[0], ast.Name | ast.Subscript):
            added = f"{answer.text(node.targets[0])} += {answer.text(node.value)}"
            yield Alteration(node, added, "You overwrite the total with {}, and do not add to it")
