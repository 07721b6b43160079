"""Have a worker run versions of one answer, and compare what they give with the key, here in the grader."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from autograder.model.key import NO_REPORT, Data, Reports
from autograder.sandbox.steps import Outcome, Step
from autograder.sandbox.worker.messages import Trial, Tried
from autograder.scoring.criteria import Criterion, attempt, form_from
from autograder.scoring.notebook import reports_in

_MOST_PROBES = 24
_NEXT_STATEMENT = re.compile(r"\n(?![ \n]|(?:else|elif|except|finally)\b)")


class CutShort(Exception):
    """A limit of the sandbox stopped the worker."""


@dataclass(frozen=True)
class Tested:
    """One version, after the question's whole test."""

    reports: Reports
    right: set[str]  # the reported names with no wrong part
    tried: Tried


class Bench:
    """For one question, in a worker that has the variables which its answer starts from."""

    def __init__(self, run: Callable[[Step], Outcome], test: Step, criteria: list[Criterion]) -> None:
        self._run, self._test, self.criteria, self.key = run, test, criteria, criteria[0].key
        self._tested: dict[str, Tested] = {}
        self._judged: dict[tuple[str, int, str], bool] = {}

    def test(self, code: str, steps: int, made_from: str = "") -> Tested:
        """Run one version, and then the test. The statements that it shares with `made_from` may have run already."""
        if code not in self._tested:
            (tried,) = self._try([code], made_from, steps, "", [0])
            reports = attempt(lambda: reports_in(tried.value), Reports())
            wrong = {one.name for one in self.criteria if not one.is_met_by(reports)}
            self._tested[code] = Tested(reports, {one.name for one in self.criteria} - wrong, tried)
        return self._tested[code]

    def has_tested(self, code: str) -> bool:
        """Whether `test` would have nothing to run."""
        return code in self._tested

    def call(self, function: str, codes: list[str], inputs: list[int], steps: int, made_from: str = "") -> list[Tried]:
        """What each version's function gives on each input. The graded inputs come first, and then the probes."""
        return self._try(codes, made_from, steps, function, inputs) if codes and inputs else []

    def _try(self, codes: list[str], made_from: str, steps: int, function: str, inputs: list[int]) -> list[Tried]:
        trial = Trial(
            versions=list(map(statements_of, codes)),
            shared=[] if "seed" in made_from else statements_of(made_from),  # a seed is kept in no variable
            steps=steps,
            function=function,
            inputs=inputs,
            test="" if function else self._test.source,
            imports=self._test.imports,
            seed=self._test.seed,
        )
        outcome = self._run(Step("", trial=trial))
        if outcome.stopped or len(outcome.tried) != len(codes) * len(inputs):
            raise CutShort
        return outcome.tried

    def graded_inputs(self, function: str) -> list[list[Data]]:
        """The arguments of each graded call."""
        return self.key.reports[function].inputs or []

    def probes(self, function: str) -> list[int]:
        """The positions of the inputs that are not graded, smallest first."""
        probes = self.key.probes.get(function, [])
        return [len(self.graded_inputs(function)) + place for place, probe in enumerate(probes) if probe][:_MOST_PROBES]

    def is_right_on(self, function: str, position: int, tried: Tried) -> bool:
        """Whether one call gave the right result."""
        case = function, position, json.dumps(tried.value)
        if case not in self._judged:
            self._judged[case] = self._judge(function, position, tried.value)
        return self._judged[case]

    def _judge(self, function: str, position: int, value: Data) -> bool:
        report = self.key.reports.get(function, NO_REPORT)
        criteria = [one for one in self.criteria if one.name == function]
        if position < len(report.value):  # the parts read a whole list of results, so all the others are the key's
            results = [*report.value[:position], value, *report.value[position + 1 :]]
            return all(one.is_met_by({function: replace(report, value=results)}) for one in criteria)
        probe = self.key.probes[function][position - len(report.value)]
        assert probe
        return attempt(lambda: form_from(report.form).matches(value, probe.value, criteria[0].tolerance), False)


def statements_of(code: str) -> list[str]:
    r"""The top-level statements of code in the standard layout.

    >>> statements_of("@cache\ndef f():\n    pass\nx = 1\n")
    ['@cache\ndef f():\n    pass', 'x = 1']
    """
    statements: list[str] = []
    for text in filter(None, _NEXT_STATEMENT.split(code)):
        is_decorated = bool(statements) and statements[-1].rpartition("\n")[2].startswith("@")
        statements.append(f"{statements.pop()}\n{text}" if is_decorated else text)
    return statements
