"""Why an answer that is not blank has left a variable with no value."""

import re
from dataclasses import replace

from autograder import pycode
from autograder.model.assignment import variable_of
from autograder.model.verdict import NOT_SET, Verdict
from classeval.checks.faults import near_miss


def explain_unset(verdict: Verdict, code: str, asked_for: set[str]) -> None:
    """Name a stub's line that was left in, or a misspelt name. `asked_for` are the names of the whole notebook's answers."""
    bound = pycode.bound_names(code)
    for position, finding in enumerate(verdict.findings):
        name = variable_of(finding.name)
        if finding.text != NOT_SET:
            continue
        if name in bound and re.search(r"(?m)^\s*raise NotImplementedError", code):
            verdict.findings[position] = replace(
                finding, text="You left in the line `raise NotImplementedError()`, which stops your code."
            )
        elif name not in bound and (close := near_miss(name, sorted(bound - asked_for))):
            verdict.findings[position] = replace(
                finding, text=f"You set `{close}`, and the question asks for `{name}`."
            )
