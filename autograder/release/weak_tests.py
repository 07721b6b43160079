"""Test the tests: find small wrong versions of each reference function that its hidden inputs let through."""

import ast

from autograder import pycode
from autograder.hints.repairs import candidates_for
from autograder.hints.repairs.program import Program, standard
from autograder.hints.repairs.task import Task
from autograder.model.assignment import Master
from autograder.model.key import NO_REPORT
from autograder.sandbox.runner import Runner
from autograder.sandbox.steps import Step
from autograder.sandbox.worker.probing import PROBING
from autograder.scoring.criteria import Criterion, criteria_of, form_from
from autograder.scoring.marking_file import Question
from autograder.scoring.notebook import reports_in
from autograder.scoring.replay import answers_to, replay_steps

_MOST_TOLD = 3  # for one function
_MOST_VERSIONS = 500


def weak_tests(master: Master, marking: dict[str, Question], runner: Runner) -> list[str]:
    """A remark for each input that would catch a wrong version. A version that no input tells apart is taken to be right."""
    functions = [
        (test, criterion, code)
        for test in master.replays
        for criterion in {
            one.name: one for one in criteria_of(marking.get(test, Question()), master.key[test])
        }.values()
        if (code := _definition(master, test, criterion))
    ]
    versions = [
        [one.code for one in candidates_for(Program(code), Task(()))][:_MOST_VERSIONS] for _, _, code in functions
    ]
    steps = [
        [*replay_steps(master, test, {}), _trying(criterion, wrong)]
        for (test, criterion, _), wrong in zip(functions, versions, strict=True)
    ]
    remarks = []
    for (test, criterion, code), wrong, outcomes in zip(
        functions, versions, runner.replay(steps) if steps else [], strict=True
    ):
        survivors = reports_in(outcomes[-1].outputs).get(criterion.name, NO_REPORT).value or []
        by_input = {call: wrong[position] for position, call in reversed(survivors)}
        remarks += [
            f"The hidden inputs of {test} let a wrong {criterion.name} through, with the line `{_changed_line(code, version)}`. "
            f"This input tells them apart: {call}"
            for call, version in sorted(by_input.items(), key=lambda pair: len(pair[0]))[:_MOST_TOLD]
        ]
    return remarks


def _definition(master: Master, test: str, criterion: Criterion) -> str:
    """The code of a function that is graded by its results, unless they are random."""
    report = criterion.key.reports[criterion.name]
    if report.inputs is None or form_from(report.form).is_random:
        return ""
    answer = "\n".join(answers_to(master, test).values())
    functions = [one for one in pycode.statements(answer) or () if isinstance(one, ast.FunctionDef)]
    return next((standard(ast.unparse(one)) or "" for one in reversed(functions) if one.name == criterion.name), "")


def _trying(criterion: Criterion, versions: list[str]) -> Step:
    arguments = criterion.name, versions, criterion.part.tolerance, criterion.part.relative
    return Step(f"{PROBING}.report_survivors{arguments!r}", is_test=True)


def _changed_line(code: str, version: str) -> str:
    lines = set(code.split("\n"))
    return next((line.strip() for line in ast.unparse(ast.parse(version)).split("\n") if line not in lines), "")
