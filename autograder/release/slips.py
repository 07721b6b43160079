"""Run each slip of the marking file on the reference, and add what it gives to the key."""

import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

from autograder.hints import probes
from autograder.model.assignment import Master
from autograder.model.key import KnownSlip, Reports
from autograder.sandbox.runner import Runner
from autograder.sandbox.steps import Outcome, Step
from autograder.scoring.criteria import Criterion, criteria_of, form_from, wrong_names
from autograder.scoring.key import slips_of
from autograder.scoring.marking_file import Edit, Question
from autograder.scoring.notebook import reports_in
from autograder.scoring.replay import answers_to, replay_steps, still_applies


class SlipRuns:
    """For one notebook whose values have been kept. Afterwards, `problems` refuse the source and `remarks` do not."""

    def __init__(self, master: Master, marking: dict[str, Question], runner: Runner) -> None:
        self._master, self._runner = master, runner
        self._questions = {test: marking.get(test, Question()) for test in master.key}
        self.problems: list[str] = []
        self.remarks: list[str] = []

    def add_to_key(self) -> None:
        """A question is replayed unedited too, to show that a replay gives the key."""
        self.problems += [
            f"The slip “{edit.label}” of {test} no longer applies: its solution does not have the text {edit.old!r}."
            for test, question in self._questions.items()
            for edit in question.slips
            if not still_applies(edit, self._master, test)
        ]
        if self.problems:
            return
        replays = self._master.replays
        tests = [test for test, one in self._questions.items() if one.slips or any(replays[test].builds_on.values())]
        runs = self._run(tests)
        unfaithful = [test for test in tests if not self._gives_the_key(test, runs[test][0])]
        for test in unfaithful:
            replays[test].from_top = True
        runs |= self._run(unfaithful)
        for test, question in self._questions.items():
            unedited, *edited = runs.get(test, [[]])
            if unedited and not self._gives_the_key(test, unedited):
                self._give_up(test)
            else:
                self._add(test, list(zip(question.slips, edited, strict=True)))

    def _run(self, tests: list[str]) -> dict[str, list[list[Outcome]]]:
        """For each test, the unedited run and then one for each slip. The cores share them."""
        jobs = [(test, self._steps(test, edit)) for test in tests for edit in [None, *self._questions[test].slips]]
        workers = min(os.process_cpu_count() or 1, len(jobs))
        with ThreadPoolExecutor(max(1, workers)) as pool:
            shares = list(
                pool.map(self._runner.replay, [[steps for _, steps in jobs[n::workers]] for n in range(workers)])
            )
        runs: dict[str, list[list[Outcome]]] = {test: [] for test in tests}
        for number, (test, _) in enumerate(jobs):
            runs[test].append(shares[number % workers][number // workers])
        return runs

    def _steps(self, test: str, edit: Edit | None) -> list[Step]:
        """Later lines go on from the right values, so that a slip shows only in the variable where it is made."""
        master, replay = self._master, self._master.replays[test]
        in_this_answer = [one for used in replay.builds_on.values() for one in used if one.position >= replay.first]
        right = {one: master.key[one.test].reports[one.name].value for one in in_this_answer}
        return replay_steps(master, test, right, edit)

    def _gives_the_key(self, test: str, outcomes: list[Outcome]) -> bool:
        return not wrong_names(self._questions[test], self._master.key[test], reports_in(outcomes[-1].outputs))

    def _give_up(self, test: str) -> None:
        del self._master.replays[test]
        why = f"The solution to {test} gives other values when the notebook is run a second time in the same folder"
        if self._questions[test].slips:
            self.problems.append(f"{why}, so its slips cannot be worked out.")
        else:
            self.remarks.append(f"{why}, so earlier mistakes are not followed through it.")

    def _add(self, test: str, runs: list[tuple[Edit, list[Outcome]]]) -> None:
        key = self._master.key[test]
        edited = [(edit, reports_in(outcomes[-1].outputs)) for edit, outcomes in runs]
        listed = [slip.name for slips in key.slips for slip in slips] + [
            one.label for one, _ in runs if one.credit != 1
        ]
        criteria = criteria_of(self._questions[test], key)
        key.slips = [
            [slip for slip in slips + slips_of(criterion, edited) if not criterion.accepts(slip.value)]
            for criterion, slips in zip(criteria, key.slips, strict=True)
        ]
        shown = [slip for slips in key.slips for slip in slips]
        for number, ((edit, outcomes), (_, reports)) in enumerate(zip(runs, edited, strict=True)):
            if all(slip.edit != number for slip in shown) and (error := _first_error(outcomes, reports)):
                self.problems.append(f"The slip “{edit.label}” of {test} does not run: {error}")
        for name in dict.fromkeys(name for name in listed if all(slip.name != name for slip in shown)):
            self._tell_of_a_pass(test, name)
        self._silence_twins(test, criteria)

    def _tell_of_a_pass(self, test: str, slip: str) -> None:
        if self._master.key[test].spreads:
            self.problems.append(
                f"The slip “{slip}” of {test} would earn full marks, because right answers differ as much by chance. "
                "Ask for more draws, or change the data."
            )
            return
        is_drawn = self._master.variant.number > 0
        advice = (
            "The variant can still be used." if is_drawn else "Change the data, or give that Part a smaller tolerance."
        )
        self.remarks.append(
            f"The slip “{slip}” of {test} cannot be told from the right answer, so it earns full marks and is never "
            f"named. {advice}"
        )

    def _silence_twins(self, test: str, criteria: list[Criterion]) -> None:
        """Two slips are twins if they spoil the same parts in the same way."""
        spoilt: dict[tuple[int, int], dict[int, KnownSlip]] = defaultdict(dict)  # each slip, part by part
        for position, slips in enumerate(self._master.key[test].slips):
            for index, slip in enumerate(slips):
                spoilt[(position, index) if slip.edit is None else (-1, slip.edit)][position] = slip
        twins = [
            [*one.values(), *other.values()]
            for one, other in combinations(spoilt.values(), 2)
            if one.keys() == other.keys() and all(criteria[at].accepts(one[at].value, other[at].value) for at in one)
        ]
        twins = [slips for slips in twins if slips[0].message != slips[-1].message]
        self.remarks += [
            f"The slips “{slips[0].name}” and “{slips[-1].name}” of {test} cannot be told apart, so neither is named."
            for slips in twins
        ]
        for slip in (slip for slips in twins for slip in slips):
            slip.name = slip.message = ""

    def edited_answers(self) -> list[str]:
        """The code that each slip stands for."""
        answers = {test: "\n".join(answers_to(self._master, test).values()) for test in self._master.replays}
        return [edit.applied_to(answer) for test, answer in answers.items() for edit in self._questions[test].slips]

    def add_probes(self) -> None:
        """Keep what the reference's functions give on some small inputs that are not graded."""
        keys = {test: self._master.key[test] for test in self._master.replays}
        wanted = {
            test: [name for name, one in key.reports.items() if one.inputs and not form_from(one.form).is_random]
            for test, key in keys.items()
        }
        wanted = {test: names for test, names in wanted.items() if names}
        steps = [[*replay_steps(self._master, test, {}), probes.step(names)] for test, names in wanted.items()]
        for (test, names), outcomes in zip(wanted.items(), self._runner.replay(steps) if steps else [], strict=True):
            reports = reports_in(outcomes[-1].outputs)
            keys[test].probes = {name: probes.usable(probes.probes_in(reports, name)) for name in names}


def _first_error(outcomes: list[Outcome], reports: Reports) -> str:
    errors = [f"{error['ename']}: {error['evalue']}" for outcome in outcomes[:-1] if (error := outcome.error)]
    errors += [f"{report.error} at: {report.line}" for report in reports.values() if report.error]
    errors += [f"it {outcomes[-1].stopped}"] if outcomes[-1].stopped else []
    return errors[0] if errors else ""
