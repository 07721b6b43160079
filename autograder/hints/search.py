"""Find one or two small changes that make a wrong answer right. The same answer gets the same repair on any machine."""

import difflib
import json
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain, repeat

from autograder.hints.bench import Bench, Tested
from autograder.hints.budget import STEPS_AS_HANDED_IN, Budget
from autograder.hints.evidence import is_no_accident, is_telling
from autograder.hints.repairs import LIKELY, candidates_for
from autograder.hints.repairs.own_work import Standing, is_typed_in, standing_of
from autograder.hints.repairs.program import Change, Program, standard
from autograder.hints.repairs.syntax import readable_versions
from autograder.hints.repairs.task import Task
from autograder.hints.versions import Repair, Version, difference, last_change_alone, worth_building_on
from autograder.model.assignment import variable_of
from autograder.model.key import NO_REPORT
from autograder.sandbox.worker.messages import Tried

_FIRST_BATCHES, _BATCH = (8, 32), 96  # versions of a function in one request
_FEW_OF_THEIR_KIND = {"bracket", "indentation", "order", "syntax"}  # so one of them is seldom right by chance


class Search:
    """For one answer. `code` is blank if it cannot be parsed, and `first` is how it does with no change."""

    def __init__(self, bench: Bench, task: Task, as_typed: str) -> None:
        self._bench, self._task, self._as_typed = bench, task, as_typed
        self.code = standard(as_typed) or ""
        self.first = bench.test(self.code, STEPS_AS_HANDED_IN, self.code)
        self._budget = Budget(self.first.tried.steps)
        self._steps_for_a_test = self._budget.steps_for_a_test(list(map(bench.graded_inputs, bench.key.reports)))
        self._wanted: list[str] = []
        self._together: set[str] = set()  # the names that a repair must all make right
        self._found: dict[str, Version] = {}
        self._second_best: dict[str, Version] = {}  # functions that pass the graded inputs, and not every probe
        self._own_calls: dict[str, dict[int, Tried]] = {}

    def repairs(self, names: list[str]) -> dict[str, Repair]:
        """A repair for each of these reported names that can be repaired."""
        self._wanted = [name for name in names if name not in self.first.right]
        self._wanted = [name for name in self._wanted if not (self.code and is_typed_in(self.code, variable_of(name)))]
        if len(self._wanted) > 1 and self.code:  # one cause explains more than a change for each name
            self._together = set(self._wanted)
            self._try(self._wanted, self._start(self._wanted[0]), self._budget.left // 4)
            self._together = set()
        for name in self._wanted:
            if name not in self._found:
                is_last = all(other in self._found for other in self._wanted[self._wanted.index(name) + 1 :])
                self._search(name, self._budget.left if is_last else self._budget.left // 2)
        return {name: self._as_repair(name, version) for name, version in self._found.items()}

    def own_calls(self, function: str) -> dict[int, Tried]:
        """What the student's own function gives, by the position of each graded input and probe."""
        if function not in self._own_calls:
            inputs = [*range(len(self._bench.graded_inputs(function))), *self._bench.probes(function)]
            self._own_calls[function] = dict(
                zip(inputs, self._calls(function, [self.code], inputs, self.code), strict=True)
            )
        return self._own_calls[function]

    def _search(self, name: str, allowance: int) -> None:
        """Half of the allowance goes on single changes, and the rest on a second change to the most promising."""
        floor = self._budget.left - allowance
        failed = self._try([name], self._start(name), allowance // 2)
        firsts = worth_building_on(failed, most=8 if self._bench.graded_inputs(name) else 3)
        for position, first in enumerate(firsts):
            if name in self._found or name in self._second_best or not self._budget.is_above(floor):
                break
            self._try([name], first, (self._budget.left - floor) // min(3, len(firsts) - position))
        if name in self._second_best:
            self._found.setdefault(name, self._second_best[name])

    def _start(self, name: str) -> Version:
        if not (self.code and self._bench.graded_inputs(name)):
            return Version(self.code, failing_line=self.first.tried.line)
        calls = self.own_calls(name)
        failing = next((place for place, one in calls.items() if not self._bench.is_right_on(name, place, one)), 0)
        return Version(self.code, failing_line=calls[failing].line, failing_input=failing)

    def _with_one_more_change(self, names: list[str], parent: Version) -> Iterator[Version]:
        """The likeliest first."""
        if not parent.code:
            for code, fault in readable_versions(self._as_typed):
                yield Version(code, (Change((), "syntax", fault),), promise=LIKELY)
            return
        reports = self._bench.key.reports
        are_not_plots = [name for name in names if reports[name].is_whole or reports[name].inputs]  # any line may draw
        program = Program(parent.code, list(map(variable_of, are_not_plots)), self.first.tried.kinds)
        for one in candidates_for(program, self._task, parent.failing_line, set(map(variable_of, self.first.right))):
            yield Version(one.code, (*parent.changes, one.change), parent.code, min(one.promise, parent.promise))

    def _try(self, names: list[str], parent: Version, allowance: int) -> list[Version]:
        """Try one more change after another, until one is right or the allowance is spent. Returns those that failed."""
        name, floor, tried = names[0], self._budget.left - allowance, []
        versions, is_function = self._with_one_more_change(names, parent), bool(self._bench.graded_inputs(name))
        for size in chain(_FIRST_BATCHES, repeat(_BATCH)) if is_function else repeat(1):
            batch: list[Version] = []
            while len(batch) < size and self._budget.is_above(floor) and (version := next(versions, None)):
                batch.append(version)
                if not self._bench.has_tested(version.code):
                    self._budget.spend_on(version.code, parent.code, is_function=is_function)
            if batch:
                tried += self._try_calls(name, parent, batch) if is_function else [self._test(name, parent, batch[0])]
            if not batch or name in self._found:
                break
        return tried

    def _try_calls(self, name: str, parent: Version, batch: list[Version]) -> list[Version]:
        """Call each version's function on one input after another, and drop it at the first that it gets wrong."""
        bench, own, dropped = self._bench, self.own_calls(name), []
        graded = range(len(bench.graded_inputs(name)))
        inputs = sorted(
            graded, key=lambda one: (one != parent.failing_input, not bench.is_right_on(name, one, own[one]))
        )
        for passed, place in enumerate(inputs):
            results = self._calls(name, [version.code for version in batch], [place], parent.code)
            still_right = []
            for version, tried in zip(batch, results, strict=True):
                if bench.is_right_on(name, place, tried):
                    still_right.append(version)
                    continue
                result = tried.error or json.dumps(tried.value)
                progress = 2 * passed / len(inputs) + bool(passed) / 2 + _gets_further(tried, parent.failing_line)
                if not tried.error and tried.value != own[place].value:
                    progress += 1 / 8 + _nearness(result, json.dumps(bench.key.reports[name].value[place])) / 2
                dropped.append(
                    replace(version, progress=progress, failing_line=tried.line, failing_input=place, result=result)
                )
            batch = still_right
        for version in batch:
            if name not in self._found and self._standing(name, version) != "replaces":
                self._test(name, parent, version)
        return dropped

    def _calls(self, function: str, codes: list[str], inputs: list[int], made_from: str = "") -> list[Tried]:
        steps = self._budget.steps_for(self._bench.graded_inputs(function))
        results = self._bench.call(function, codes, inputs, steps, made_from)
        self._budget.spend_steps(results, is_function=True)
        return results

    def _test(self, name: str, parent: Version, version: Version) -> Version:
        """Run the whole test on a version, note the names that it repairs, and return it with its progress."""
        is_new = not self._bench.has_tested(version.code)
        tested = self._bench.test(version.code, self._steps_for_a_test, parent.code)
        self._budget.spend_steps([tested.tried] * is_new, is_function=bool(self._bench.graded_inputs(name)))
        repaired = [one for one in self._wanted if one in tested.right and one not in self._found]
        if self._spoils_nothing(tested) and any(self._is_convincing(one, version, tested) for one in repaired):
            for one in repaired:
                self._note(one, version)
        if self._bench.graded_inputs(name):
            return version
        before = self._bench.test(parent.code, self._steps_for_a_test)
        has_moved = tested.reports.get(name, NO_REPORT).value != before.reports.get(name, NO_REPORT).value
        progress: float = len(tested.right - before.right) + _gets_further(tested.tried, before.tried.line)
        progress += (has_moved and not tested.tried.error) / 4
        return replace(version, progress=progress * (tested.right >= before.right), failing_line=tested.tried.line)

    def _spoils_nothing(self, tested: Tested) -> bool:
        return tested.right >= self.first.right | self._together and tested.tried.error in ("", self.first.tried.error)

    def _is_convincing(self, name: str, version: Version, tested: Tested) -> bool:
        """Among many blind changes, one may hit a round number, or come within the tolerance, by chance."""
        if self._bench.graded_inputs(name) or version.promise >= LIKELY:
            return True
        right = self._bench.key.reports[name].value
        is_rare = all(change.kind in _FEW_OF_THEIR_KIND for change in version.changes)
        return is_rare + is_telling(right) + is_no_accident(tested.reports[name].value, right) >= 2

    def _note(self, name: str, version: Version) -> None:
        """A function that is wrong on some probe is second best, and is no repair if the student's was right there."""
        if self._standing(name, version) == "replaces":
            return
        probes = self._bench.probes(name)
        results = zip(probes, self._calls(name, [version.code], probes), strict=True)
        failed = [place for place, tried in results if not self._bench.is_right_on(name, place, tried)]
        if not failed:
            self._found[name] = version
        elif not any(self._bench.is_right_on(name, place, self.own_calls(name)[place]) for place in failed):
            self._second_best.setdefault(name, version)

    def _standing(self, name: str, version: Version) -> Standing:
        return standing_of(self.code or version.code, version.code, version.changes, variable_of(name), self._task)

    def _as_repair(self, name: str, version: Version) -> Repair:
        """The second of two changes may be enough alone, if it was too unlikely to have been tried."""
        if alone := last_change_alone(version, self.code):
            tested = self._bench.test(alone.code, self._steps_for_a_test)
            version = alone if name in tested.right and self._spoils_nothing(tested) else version
        lines = difference(self.code, version.code) if self.code else []
        return Repair(version.changes, self._standing(name, version) == "mends", lines)


def _gets_further(tried: Tried, failing_line: int) -> bool:
    """Whether a version passes the line at which the code before it raised an error."""
    return bool(failing_line) and (not tried.error or tried.line > failing_line)


@lru_cache(maxsize=1024)
def _nearness(result: str, right: str) -> float:
    """How much two results have in common, from 0 to 1."""
    return difflib.SequenceMatcher(None, result[:80], right[:80]).ratio()
