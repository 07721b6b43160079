"""Run the reference again with other random numbers, to learn how far right answers can differ by chance."""

import ast
import os
import re
import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

lazy from scipy.special import stdtrit

from autograder import pycode
from autograder.model.assignment import Master
from autograder.model.key import NO_REPORT, Data, Reports, Spread
from autograder.model.placed import Placed
from autograder.sandbox.runner import Runner
from autograder.sandbox.steps import Step, steps_of
from autograder.scoring.criteria import form_from, wrong_names
from autograder.scoring.marking_file import Question
from autograder.scoring.notebook import outputs_of_tests, reports_in
from autograder.scoring.second_try import cells_needed
from classeval.forms.plain import is_number, items_of

RERUNS = 40  # for an estimate's spread
_CHECKS = 3  # for whether another value rests on chance; one could give the same by luck
_RISK = 0.0002  # that a right answer fails if estimates are normal. The promise is 0.001, since they are not quite.
_FEWEST_VALUES = 5  # with fewer different ones, the spread is a guess
_MAY_DRAW = re.compile(r"(?i)random|\brng\b|seed")
_TAKES_A_SEED = {"default_rng", "seed", "RandomState", "Random", "SeedSequence", "PCG64", "MT19937"}
_SEED_OPTIONS = {"random_state", "seed", "rng"}

Notebooks = list[tuple[Master, list[Placed]]]  # as the instructor wrote them


def estimates_in(master: Master) -> dict[str, list[str]]:
    """The reported names that are expected to differ by chance, by test."""
    found = {
        test: [name for name, report in key.reports.items() if form_from(report.form).is_random]
        for test, key in master.key.items()
    }
    return {test: names for test, names in found.items() if names}


class Chance:
    """Afterwards each key has its `spreads` and `rest_on_chance`. `problems` refuse the source, and `remarks` do not."""

    def __init__(self, notebooks: Notebooks, marking: dict[str, Question], runner: Runner) -> None:
        self._notebooks, self._marking, self._runner = notebooks, marking, runner
        self.problems: list[str] = []
        self.remarks: list[str] = []

    def measure_estimates(self) -> None:
        """Every seed in a solution is changed, since a student need not use it."""
        wanted = [estimates_in(master) for master, _ in self._notebooks]
        runs = self._rerun(RERUNS, list(map(set, wanted)), stated_seeds_too=True) if any(wanted) else []
        for position, ((master, _), estimates) in enumerate(zip(self._notebooks, wanted, strict=True)):
            for test, names in estimates.items():
                for name in names:
                    values = [run[position][test].get(name, NO_REPORT).value for run in runs]
                    self._add_spread(master, test, name, values)

    def _add_spread(self, master: Master, test: str, name: str, values: list[Data]) -> None:
        try:
            master.key[test].spreads[name] = spread_of(values)
        except TypeError, ValueError, LookupError:
            self.problems.append(f"With other seeds, the solution to {test} does not always give numbers for {name}.")
            return
        self.remarks.append(f"{name} of {test} is right at {_in_words(master.key[test].spreads[name])}.")
        has_tolerance = any(
            part.name == name and (part.tolerance or part.relative)
            for part in self._marking.get(test, Question()).parts
        )
        if (count := len(set(map(repr, values)))) < _FEWEST_VALUES and not has_tolerance:
            self.remarks.append(
                f"{name} of {test} took only {count} value(s) with {RERUNS} seeds, so how far a right answer can differ is "
                f'not known. Give it Part("{name}", tolerance=...) in the marking file, or use more draws.'
            )

    def find_other_luck(self) -> None:
        """A value that one more draw would change, or a seed that students are not told, cannot be marked wrong unseen."""
        code = [cell.source for _, cells in self._notebooks for cell in cells if cell.kind == "code"]
        if not any(map(_MAY_DRAW.search, code)):
            return
        runs = self._rerun(_CHECKS, [set(master.key) for master, _ in self._notebooks], stated_seeds_too=False)
        for position, (master, _) in enumerate(self._notebooks):
            for test, key in master.key.items():
                question = self._marking.get(test, Question())
                moved = set().union(*(wrong_names(question, key, run[position][test]) for run in runs))
                key.rest_on_chance = sorted(moved - key.spreads.keys())
                self.remarks += [
                    f"{name} of {test} changes with the seed or the order of random draws, so an answer that differs will "
                    'wait for you. Ask for an "estimate" if it is a number. Otherwise choose data on which every seed agrees.'
                    for name in key.rest_on_chance
                ]

    def _rerun(self, count: int, tests: list[set[str]], *, stated_seeds_too: bool) -> list[list[dict[str, Reports]]]:
        """For each run and each notebook, the reports by test."""

        def run(trial: int) -> list[dict[str, Reports]]:
            steps = [
                _steps(master, cells, wanted, trial, stated_seeds_too)
                for (master, cells), wanted in zip(self._notebooks, tests, strict=True)
            ]
            return [
                {test: reports_in(outputs) for test, outputs in outputs_of_tests(cells, outcomes).items()}
                for (_, cells), outcomes in zip(
                    self._notebooks, self._runner.run_own(steps, f"trial {trial}"), strict=True
                )
            ]

        with ThreadPoolExecutor(os.process_cpu_count()) as pool:
            return list(pool.map(run, range(1, count + 1)))


def _steps(master: Master, cells: list[Placed], tests: set[str], trial: int, stated_seeds_too: bool) -> list[Step]:
    """A notebook with no wanted test runs whole, since it may write a file that a later one reads."""
    needed = cells_needed(cells, tests) if tests else set(range(len(cells)))
    told = "" if stated_seeds_too else "\n".join(slot.released for slot in master.slots)
    steps = []
    for position, (cell, step) in enumerate(zip(cells, steps_of(cells, master), strict=True)):
        if cell.slot and cell.slot.is_answer:
            source = _with_other_seeds(pycode.without_asserts(step.source), trial, told)
            step = replace(step, source=source, luck=trial * len(cells) + position)
        steps.append(replace(step, is_seen=False) if position in needed else Step(""))
    return steps


def _with_other_seeds(source: str, trial: int, told: str) -> str:
    """If students are `told` anything, a seed stays that it states, or that is no typed number."""
    seeds: list[ast.expr] = []
    for call in (node for node in pycode.nodes_in(source) if isinstance(node, ast.Call)):
        seeds += call.args[:1] if ast.unparse(call.func).rpartition(".")[2] in _TAKES_A_SEED else []
        seeds += [option.value for option in call.keywords if option.arg in _SEED_OPTIONS]
    seeds = [seed for seed in seeds if not isinstance(seed, ast.Call)]
    if told:
        typed = [seed for seed in seeds if isinstance(seed, ast.Constant)]
        seeds = [
            one for one in typed if not re.search(rf"(?i)(seed|random_state|rng)\D{{0,20}}\b{one.value!r}\b", told)
        ]
    other = f"(lambda seed: (seed + {trial * 1_000_003}) % 2**32 if type(seed) is int else seed)"
    return pycode.with_replacements(source, {seed: f"{other}({ast.unparse(seed)})" for seed in seeds})


def spread_of(values: list[Data]) -> Spread:
    """The mean of each number, and a prediction interval that all of a right answer's numbers are within."""
    multiple = stdtrit(len(values) - 1, 1 - _RISK / 2 / _count(values[0])) * (1 + 1 / len(values)) ** 0.5

    def spread(same: list[Data]) -> tuple[Data, Data]:
        if is_number(same[0]):
            return statistics.fmean(same), float(max(multiple * statistics.stdev(same), max(same) - min(same)))
        if not isinstance(same[0], list | dict):
            raise TypeError("not a number")
        places = same[0] if isinstance(same[0], dict) else range(len(same[0]))
        found = {place: spread([one[place] for one in same]) for place in places}
        centres, margins = ({place: pair[which] for place, pair in found.items()} for which in (0, 1))
        return (centres, margins) if isinstance(same[0], dict) else (list(centres.values()), list(margins.values()))

    return Spread(*spread(values))


def _in_words(spread: Spread) -> str:
    if is_number(spread.centre):
        return f"{spread.centre:.4g} ± {spread.margins:.2g}"
    pairs = zip(items_of(spread.centre), items_of(spread.margins), strict=True)
    return ", ".join(_in_words(Spread(*pair)) for pair in pairs)


def _count(data: Data) -> int:
    items = data.values() if isinstance(data, dict) else data
    return max(1, sum(map(_count, items))) if isinstance(data, list | dict) else 1
