"""Run a submission's notebooks and judge their tests, so that one mistake costs once.

Later questions first run on stand-ins for wrong earlier values. Code that was written around the student's own value can
fail on its stand-in, so a question that then loses points is tried again as it ran on the student's machine.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from autograder.model.assignment import Master
from autograder.model.key import Reports
from autograder.model.placed import Placed, questions_of
from autograder.model.verdict import Verdict
from autograder.sandbox.runner import Runner
from autograder.sandbox.steps import CROWDED, Outcome, Step, steps_of
from autograder.scoring.brief import values_in_brief
from autograder.scoring.givens import reused_givens, tests_using
from autograder.scoring.notebook import judge_tests, outputs_of_tests, reports_in
from autograder.scoring.second_try import cells_needed
lazy from autograder.scoring.follow import Follower
lazy from autograder.scoring.marking_file import Question
lazy from autograder.scoring.stand_ins import overruled, steps_with_stand_ins, tests_resting_on


@dataclass
class Examined:
    """One notebook, as it ran, with a verdict for each test by nbgrader id."""

    master: Master
    cells: list[Placed]
    outcomes: list[Outcome]
    verdicts: dict[str, Verdict]
    reports: dict[str, Reports] = field(default_factory=dict)  # by judged test
    to_try_again: set[str] = field(default_factory=set)
    needs_own_values: set[str] = field(default_factory=set)  # tests whose code fails on a stand-in, and not on theirs
    notes: list[str] = field(default_factory=list)
    was_crowded: bool = False  # in any of its runs

    def lost(self) -> set[str]:
        """The tests on which the student has lost points."""
        return {test for test, verdict in self.verdicts.items() if verdict.falls_short_of(self.master.points_for(test))}

    def note_crowding(self, outcomes: list[Outcome]) -> None:
        """Remember if a run of this notebook got too little of the machine."""
        self.was_crowded = self.was_crowded or any(outcome.stopped == CROWDED for outcome in outcomes)


class Examiner:
    """For one assignment. `examine` may be called from many threads."""

    def __init__(self, masters: list[Master], marking: dict[str, Question], runner: Runner) -> None:
        self._masters, self._marking, self._runner = masters, marking, runner
        self._followers = {}
        for master in filter(lambda master: master.key, masters):  # only a judged notebook needs pandas in the grader
            self._followers[master.name] = Follower(master, marking, runner)

    def examine(self, notebooks: list[list[Placed]], own_files: dict[str, bytes], seed: str) -> list[Examined]:
        """Each notebook has been rebuilt on its master."""
        steps = [
            self._steps(cells, master, overrule=True) for cells, master in zip(notebooks, self._masters, strict=True)
        ]
        examined = list(
            map(self._judge, self._masters, notebooks, self._runner.run(steps, own_files, seed), strict=True)
        )
        for one in examined:
            one.note_crowding(one.outcomes)
        if any(one.to_try_again for one in examined):
            self._try_again(examined, own_files, seed)
        self._try_with_givens_kept(examined, own_files, seed)
        return examined

    def _try_again(self, examined: list[Examined], own_files: dict[str, bytes], seed: str) -> None:
        """Earlier notebooks run whole, since they may write files that the last one needs."""
        *earlier, last = examined[: max(number for number, one in enumerate(examined, 1) if one.to_try_again)]
        needed = [set(range(len(one.cells))) for one in earlier] + [cells_needed(last.cells, last.to_try_again)]
        runs = self._runner.run(list(map(self._second_try, examined, needed, strict=False)), own_files, seed)
        everything = set(range(max(needed[-1]) + 1))
        is_short = any(last.cells[position].is_own_code for position in everything - needed[-1])
        if is_short and any(new.error and not old.error for old, new in zip(last.outcomes, runs[-1], strict=False)):
            needed[-1] = everything  # it may have needed a cell in a way that its text does not show
            runs = self._runner.run(list(map(self._second_try, examined, needed, strict=False)), own_files, seed)
        for first, positions, again in zip(examined, needed, runs, strict=False):
            outcomes = [
                again[position] if position in positions else replace(outcome, replaced=[])
                for position, outcome in enumerate(first.outcomes[: len(again)])
            ]
            first.note_crowding(again)
            first.needs_own_values = {
                test
                for test, span in questions_of(first.cells[: len(outcomes)])
                if test in first.to_try_again and _raises(first.outcomes, span) and not _raises(outcomes, span)
            }
            _keep_the_better(
                first, self._judge(first.master, first.cells[: len(outcomes)], outcomes), first.to_try_again
            )

    def _try_with_givens_kept(self, examined: list[Examined], own_files: dict[str, bytes], seed: str) -> None:
        """Where a cell has reused a given name and points were then lost, run again with that change kept to its cell."""
        reused = [reused_givens(one.cells) if one.lost() else {} for one in examined]
        using = [tests_using(names, one.cells) if names else {} for one, names in zip(examined, reused, strict=True)]
        if not any(one.lost() & tests.keys() for one, tests in zip(examined, using, strict=True)):
            return
        runs = self._runner.run(list(map(self._with_givens_kept, examined, reused, strict=True)), own_files, seed)
        for first, tests, again in zip(examined, using, runs, strict=True):
            first.note_crowding(again)
            for test in _keep_the_better(first, self._judge(first.master, first.cells, again), tests.keys()):
                first.notes += [
                    f"One of your cells changes {name}, which is given. Later questions were graded with the given value."
                    for name in sorted(tests[test])
                ]

    def _judge(self, master: Master, cells: list[Placed], outcomes: list[Outcome]) -> Examined:
        outputs = outputs_of_tests(cells, outcomes)
        own_code = "\n".join(cell.source for cell in cells if not cell.is_test)
        if not master.key:
            return Examined(master, cells, outcomes, judge_tests(master, self._marking, outputs, own_code))

        reports = {test: reports_in(shown) for test, shown in outputs.items()}
        replaced = overruled(master, outcomes, reports)
        follow = self._followers[master.name].for_student(reports, replaced)
        verdicts = judge_tests(master, self._marking, outputs, own_code, follow)
        lost = {test for test, verdict in verdicts.items() if verdict.falls_short_of(master.points_for(test))}
        on_stand_ins = tests_resting_on(replaced, cells, outcomes) if replaced else set()
        for test, verdict in verdicts.items():
            verdict.values, verdict.on_stand_ins = values_in_brief(reports[test]), test in on_stand_ins
        return Examined(master, cells, outcomes, verdicts, reports, lost & on_stand_ins)

    def _steps(self, cells: list[Placed], master: Master, *, overrule: bool) -> list[Step]:
        if not master.key:
            return steps_of(cells, master)

        return steps_with_stand_ins(cells, master, self._marking, overrule=overrule)

    def _second_try(self, first: Examined, needed: set[int]) -> list[Step]:
        """A step for each cell, up to the last that is needed. The others, and any that had to be stopped, are blank."""
        steps = self._steps(first.cells, first.master, overrule=False)[: max(needed) + 1]
        left_out = {position: outcome for position, outcome in enumerate(first.outcomes) if position not in needed}
        seen = {position for test, span in questions_of(first.cells) if test in first.to_try_again for position in span}

        def again(position: int, step: Step) -> Step:
            runs = position in needed and not first.outcomes[position].stopped
            return replace(
                step if runs else Step(""),
                is_seen=position in seen,
                # A test that is left out has not failed, so it must not bring in a stand-in.
                stand_ins=lambda outcomes: step.stand_ins(outcomes | left_out),
            )

        return [again(position, step) for position, step in enumerate(steps)]

    def _with_givens_kept(self, first: Examined, reused: dict[int, set[str]]) -> list[Step]:
        """A step for each cell. Any that had to be stopped is blank."""
        return [
            replace(step, source="" if outcome.stopped else step.source, borrows=sorted(reused.get(position, ())))
            for position, (step, outcome) in enumerate(
                zip(self._steps(first.cells, first.master, overrule=True), first.outcomes, strict=True)
            )
        ]


def _raises(outcomes: list[Outcome], question: range) -> bool:
    return any(outcomes[position].error for position in question[:-1])


def _keep_the_better(first: Examined, second: Examined, tests: Collection[str]) -> list[str]:
    """Where the second try earns more, the notebook shows that question's cells as they ran then. Returns those tests."""
    better = []
    for test, positions in questions_of(second.cells):
        verdict, was_run = second.verdicts[test], not first.outcomes[positions[-1]].stopped
        if test in tests and was_run and (verdict.score or 0) > (first.verdicts[test].score or 0):
            first.verdicts[test], first.reports[test] = verdict, second.reports.get(test, {})
            for position in positions:
                first.outcomes[position] = second.outcomes[position]
            better.append(test)
    return better
