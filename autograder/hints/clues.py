"""What can be said of a wrong answer from reading it beside the reference's. Each clue is a plain fact."""

import ast
import re

from autograder import pycode
from classeval.checks.faults import near_miss


def leftover_raise(code: str) -> str:
    """For an answer that is not blank."""
    if re.search(r"(?m)^\s*raise NotImplementedError", code):
        return "You left in the line `raise NotImplementedError()`, so nothing below it ran. Delete that line."
    return ""


def misspelt(name: str, code: str, asked_for: set[str]) -> str:
    """For a variable that was never set."""
    close = near_miss(name, sorted(pycode.bound_names(code) - asked_for))
    return f"You set `{close}`, and the question asks for `{name}`. Rename it." if close else ""


def unused(code: str, reference: str, prompt: str, givens: set[str]) -> str:
    """An argument, a given name or a column that the reference needs and the student's code never mentions."""
    for function in _functions(code):
        used = pycode.read_by(function)
        needed = set().union(*(pycode.read_by(one) for one in _functions(reference) if one.name == function.name))
        if idle := [one.arg for one in function.args.args if one.arg in needed - used]:
            return f"Your function never uses its argument {_listed(idle)}. Work from the arguments alone."
    in_prompt = re.findall(r"`(\w+)`", prompt)
    strings = " ".join(
        text for statement in pycode.statements(reference) or () for text in pycode.strings_in(statement)
    )
    columns = pycode.words(strings.partition("~")[2]) if "~" in code else set()
    needed = (pycode.inputs_of(reference) & givens) | columns
    if missing := [name for name in dict.fromkeys(in_prompt) if name in needed - pycode.words(code)]:
        return f"Your code never uses {_listed(missing)}, which the question names. Check what you used instead."
    return ""


def unused_column(code: str, reference: str, given_code: str) -> str:
    """One that a given cell adds to a table for the purpose."""
    added = re.findall(r"""(?m)^\w+\[["'](\w+)["']\] =""", given_code)
    missing = [column for column in added if column in pycode.words(reference) - pycode.words(code)]
    return f"Your code never uses the given column {_listed(missing)}. Check what you used instead." if missing else ""


def _functions(code: str) -> list[ast.FunctionDef]:
    return [one for one in pycode.statements(code) or () if isinstance(one, ast.FunctionDef)]


def _listed(names: list[str]) -> str:
    return " or ".join(f"`{name}`" for name in names)
