"""Run each slip of the marking file on the reference, and add what it gives to the key."""

import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

from autograder.judge import probes
from autograder.judge.key import Reports, parts_of, slips_of, unlike_right, value_for
from autograder.judge.marking_file import Edit, Part, Question
from autograder.judge.notebook import reports_in
from autograder.judge.replay import answers_to, replay_steps, still_applies
from autograder.model.assignment import Json, Master
from autograder.sandbox.runner import Runner
from autograder.sandbox.steps import Outcome, Step
from classeval.checks.compare import matches, plain

_ROUNDING_ERROR = 1e-9  # as a share of the value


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
        right = {one: master.key[one.test]["reports"][one.name]["value"] for one in in_this_answer}
        return replay_steps(master, test, right, edit)

    def _gives_the_key(self, test: str, outcomes: list[Outcome]) -> bool:
        key, reports = self._master.key[test], reports_in(outcomes[-1].outputs)
        return all(
            matches(reports.get(name, {}).get("value"), entry.get("value"), key["tolerances"][name], _ROUNDING_ERROR)
            for name, entry in key["reports"].items()
        )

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
        listed = [slip["name"] for slips in key["slips"] for slip in slips]
        listed += [edit.label for edit, _ in runs if edit.credit < 1]
        parts = parts_of(self._questions[test], key["reports"])
        key["slips"] = [
            unlike_right(slips + slips_of(part, edited), value_for(part, key["reports"]), part)
            for part, slips in zip(parts, key["slips"], strict=True)
        ]
        for (edit, outcomes), (_, reports) in zip(runs, edited, strict=True):
            shows = any(
                unlike_right(slips_of(part, [(edit, reports)]), value_for(part, key["reports"]), part) for part in parts
            )
            if not shows and (error := _first_error(outcomes, reports)):
                self.problems.append(f"The slip “{edit.label}” of {test} does not run: {error}")
        shown = {slip["name"] for slips in key["slips"] for slip in slips}
        is_drawn = self._master.variant.number > 0
        advice = (
            "The variant can still be used." if is_drawn else "Change the data, or give that Part a smaller tolerance."
        )
        self.remarks += [
            f"The slip “{name}” of {test} cannot be told from the right answer, so it earns full marks and is never "
            f"named. {advice}"
            for name in dict.fromkeys(listed)
            if name not in shown
        ]
        self._silence_twins(test, parts)

    def _silence_twins(self, test: str, parts: list[Part]) -> None:
        """Two slips are twins if they spoil the same parts in the same way."""
        key = self._master.key[test]
        tolerances = [part.allowed(plain(value_for(part, key["reports"]))) for part in parts]
        spoilt: dict[tuple[int, int], dict[int, Json]] = defaultdict(dict)  # each slip, part by part
        for position, slips in enumerate(key["slips"]):
            for index, slip in enumerate(slips):
                spoilt[(-1, slip["edit"]) if "edit" in slip else (position, index)][position] = slip
        twins = [
            [*one.values(), *other.values()]
            for one, other in combinations(spoilt.values(), 2)
            if one.keys() == other.keys()
            and all(matches(one[at]["value"], other[at]["value"], tolerances[at], parts[at].relative) for at in one)
        ]
        twins = [slips for slips in twins if slips[0]["message"] != slips[-1]["message"]]
        self.remarks += [
            f"The slips “{slips[0]['name']}” and “{slips[-1]['name']}” of {test} cannot be told apart, so neither is named."
            for slips in twins
        ]
        for slip in (slip for slips in twins for slip in slips):
            slip.update(name="", message="")

    def edited_answers(self) -> list[str]:
        """The code that each slip stands for."""
        answers = {test: "\n".join(answers_to(self._master, test).values()) for test in self._master.replays}
        return [edit.applied_to(answer) for test, answer in answers.items() for edit in self._questions[test].slips]

    def add_probes(self) -> None:
        """Keep what the reference's functions give on some small inputs that are not graded."""
        wanted = {test: probes.inputs_for(self._master.key[test]) for test in self._master.replays}
        wanted = {test: inputs for test, inputs in wanted.items() if inputs}
        steps = [[*replay_steps(self._master, test, {}), probes.step(inputs)] for test, inputs in wanted.items()]
        for (test, inputs), outcomes in zip(wanted.items(), self._runner.replay(steps) if steps else [], strict=True):
            self._master.key[test]["probes"] = probes.usable(inputs, reports_in(outcomes[-1].outputs))


def _first_error(outcomes: list[Outcome], reports: Reports) -> str:
    errors = [f"{error['ename']}: {error['evalue']}" for outcome in outcomes[:-1] if (error := outcome.error)]
    errors += [f"{entry['error']} at: {entry['line']}" for entry in reports.values() if "error" in entry]
    errors += [f"it {outcomes[-1].stopped}"] if outcomes[-1].stopped else []
    return errors[0] if errors else ""
