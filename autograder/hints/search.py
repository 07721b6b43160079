"""Run one wrong answer again: as it is, on small inputs, and with one change after another until one makes it right."""

import time
from dataclasses import dataclass, field, replace
from functools import partial

from autograder.hints import probes
from autograder.model.key import Probe, Reports
from autograder.model.verdict import Finding
from autograder.sandbox.steps import Outcome, Step
from autograder.scoring.criteria import Criterion
from autograder.scoring.notebook import reports_in

_SECONDS_FOR_A_QUESTION = 3.0
_FIRST_PROBES = 12  # most wrong functions fail on one of these, and then the rest need not run
# Where each step stands in a search. Each change then has two: the changed answer, and the test.
_ANSWER, _TEST, _SOME_PROBES, _ALL_PROBES, _CHANGES = range(5)
Outcomes = dict[int, Outcome]


@dataclass
class Search:
    """Gives the steps, and reads their outcomes as they come, so that no step runs in vain."""

    answer: Step
    test: Step
    changes: list[tuple[Step, str]]  # each with the words for it
    names: set[str]  # the variables to mend
    criteria: list[Criterion]
    probes: dict[str, list[Probe | None]]  # by function
    deadline: float
    _first: int = 0  # the position of its first step in the whole run
    _tried: int = 0  # how many changes have been read
    _right_before: set[str] | None = None
    _mended: dict[str, str] = field(default_factory=dict)

    def steps(self, first: int) -> list[Step]:
        """Empty, if there is nothing to try."""
        self._first = first
        if not (self.changes or self.probes):
            return []
        steps = [
            replace(self.answer, is_wanted=self._begins),
            self._after(_ANSWER, self.test),
            self._after(_ANSWER, probes.step(self.probes, _FIRST_PROBES)),
            replace(probes.step(self.probes), is_wanted=self._lacks_an_example),
        ]
        for changed, _ in self.changes:
            steps += [replace(changed, is_wanted=self._goes_on), self._after(len(steps), self.test)]
        return steps

    def results(self, outcomes: Outcomes) -> tuple[dict[str, str], list[Finding]]:
        """Words for the change that mends each name, and an example for each function that is wrong."""
        self._goes_on(outcomes)
        return self._mended, [Finding(text, name=name) for name, text in self._examples(outcomes).items() if text]

    def _after(self, earlier: int, step: Step) -> Step:
        return replace(step, is_wanted=partial(_has_run, self._first + earlier))

    def _begins(self, _: Outcomes) -> bool:
        self.deadline = min(self.deadline, time.monotonic() + _SECONDS_FOR_A_QUESTION)
        return time.monotonic() < self.deadline

    def _lacks_an_example(self, outcomes: Outcomes) -> bool:
        return self._first + _SOME_PROBES in outcomes and not all(self._examples(outcomes).values())

    def _examples(self, outcomes: Outcomes) -> dict[str, str]:
        probed: Reports = {}
        for step in (_SOME_PROBES, _ALL_PROBES):
            probed |= reports_in(outcomes.get(self._first + step, Outcome()).outputs)
        first_parts = {one.name: one for one in reversed(self.criteria)}
        return {
            name: probes.example(first_parts[name], calls, probes.probes_in(probed, name))
            for name, calls in self.probes.items()
        }

    def _goes_on(self, outcomes: Outcomes) -> bool:
        """A change counts if it mends a name and spoils none. One that is right here already was spoilt elsewhere."""
        if not self.changes or self._first + _TEST not in outcomes:
            return False
        if self._right_before is None:
            self._right_before = self._right(outcomes[self._first + _TEST])
        wanted = self.names - self._right_before
        while self._tried < len(self.changes) and (step := self._first + _CHANGES + 2 * self._tried) + 1 in outcomes:
            right = set() if outcomes[step].error else self._right(outcomes[step + 1])
            for name in right & wanted if right >= self._right_before else ():
                if right >= wanted or not _is_round(self.criteria[0].key.reports[name].value):
                    self._mended.setdefault(name, self.changes[self._tried][1])
            self._tried += 1
        return bool(wanted - self._mended.keys()) and time.monotonic() < self.deadline

    def _right(self, outcome: Outcome) -> set[str]:
        reports = reports_in(outcome.outputs)
        return {one.name for one in self.criteria} - {one.name for one in self.criteria if not one.is_met_by(reports)}


def _has_run(step: int, outcomes: Outcomes) -> bool:
    return step in outcomes


def _is_round(value: object) -> bool:
    """Such a value, as one from a list of choices is, can come right by chance."""
    return isinstance(value, int | float) and value == round(value, 4)
