"""Run the reference solution: it gives the key, and shows what is wrong with the source."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from autograder.course import Course
from autograder.judge.needs import tests_in_doubt
from autograder.judge.notebook import judge_tests, outputs_of_tests, reports_in
from autograder.model.assignment import Assignment, Json, Master
from autograder.model.placed import Placed
from autograder.release.masters import Draft
from autograder.repair.layout import blank
from autograder.sandbox.outputs import TEST_FAILED
from autograder.sandbox.runner import Runner
from autograder.sandbox.session import Outcome
from autograder.sandbox.setbacks import CAUSES
from autograder.sandbox.steps import steps_of

if TYPE_CHECKING:
    from autograder.judge.rubric import Question


@dataclass(frozen=True)
class _Run:
    """One notebook, as it ran."""

    master: Master
    cells: list[Placed]
    outcomes: list[Outcome]

    @property
    def outputs(self) -> dict[str, list[Json]]:
        return outputs_of_tests(self.cells, self.outcomes)


class Reference:
    """The instructor's own notebooks. `check` fills in each master's key and faults."""

    def __init__(self, course: Course, assignment: Assignment, drafts: list[Draft], runner: Runner) -> None:
        self._course, self._assignment, self._drafts, self._runner = course, assignment, drafts, runner
        self._rubric: dict[str, Question] = {}
        self.is_judged = any("classeval.checks" in source for draft in drafts for source in draft.solved)

    def check(self) -> list[str]:
        """The problems that keep the reference from full marks, or its values from being a fair key."""
        runs = self._run_solutions()
        self.is_judged = self.is_judged or any(reports_in(cell) for run in runs for cell in run.outputs.values())
        problems = self._load_marking_file() + self._make_keys(runs) if self.is_judged else []
        problems += [problem for run in runs for problem in self._lost_points(run)]
        return problems or self._settle_chance()

    def free_points(self) -> list[str]:
        """A judged test that the blank notebook passes has its solution outside the solution region."""
        if not any(master.key for master in self._assignment.masters):
            return []
        return [
            f"The blank notebook earns points on {grade_id}, so its solution would reach students."
            for run in self._run([blank(master).cells for master in self._assignment.masters], "")
            for grade_id, verdict in judge_tests(run.master, self._rubric, run.outputs, "").items()
            if verdict.score and grade_id in run.master.key
        ]

    def _run_solutions(self, seed: str = "") -> list[_Run]:
        solved = [
            [replace(cell, source=text) for cell, text in zip(blank(draft.master).cells, draft.solved, strict=True)]
            for draft in self._drafts
        ]
        return self._run(solved, seed)

    def _run(self, notebooks: list[list[Placed]], seed: str) -> list[_Run]:
        masters = self._assignment.masters
        outcomes = self._runner.run_own(list(map(steps_of, notebooks, masters)), seed)
        return list(map(_Run, masters, notebooks, outcomes))

    def _load_marking_file(self) -> list[str]:
        from autograder.judge.rubric import load_rubric  # slow, and an ordinary assignment does without

        self._rubric = load_rubric(self._course.marking_file(self._assignment.name))
        self._assignment.reread = {grade_id: question.reread for grade_id, question in self._rubric.items()}
        known = {slot.grade_id for slot in self._assignment.questions.values()}
        return [f"The marking file has {name}, which is not a question." for name in self._rubric.keys() - known]

    def _make_keys(self, runs: list[_Run]) -> list[str]:
        """A test is judged if the reference reported something in it."""
        from autograder.judge.rubric import Question
        from autograder.judge.values import make_key, values_of

        problems = []
        for run in runs:
            outputs = run.outputs
            reports = {grade_id: reports_in(cell) for grade_id, cell in outputs.items()}
            key_values = values_of(list(reports.values()))
            for slot in (slot for slot in run.master.slots if slot.role == "test"):
                name, question = slot.grade_id, self._rubric.get(slot.grade_id, Question())
                checks_form = any(output.get("text", "").startswith("✓ ") for output in outputs[name])
                if reports[name] or question.parts:
                    try:
                        run.master.key[name] = make_key(question, reports[name], key_values)
                    except Exception as error:
                        problems.append(f"There is no key for {name}: {error} ({type(error).__name__})")
                elif checks_form and "assert" not in slot.cell["source"] and slot.points:
                    problems.append(
                        f"{name} reports no value, so any answer of the right form would pass. "
                        "Add hidden.report(...) to its hidden tests."
                    )
        return problems

    def _lost_points(self, run: _Run) -> list[str]:
        master, problems = run.master, []
        verdicts = judge_tests(master, self._rubric, run.outputs, "")
        in_doubt = tests_in_doubt(run.cells, run.outcomes)
        # Only a source that passes some of its tests can be taken to have a solution at all.
        is_solved = any(verdict.score for verdict in verdicts.values())
        setback = stop = first_error = ""
        for cell, outcome in zip(run.cells, run.outcomes, strict=True):
            error = outcome.error
            setback = next((CAUSES[one.cause] for one in outcome.setbacks if one.cause != "knock-on"), setback)
            if error:
                first_error = first_error or f"{error['ename']}: {error['evalue']}"
                stop = stop or (first_error if outcome.stopped or error["ename"] == "MemoryError" else "")
            if not (cell.is_test and (slot := cell.slot)):
                continue
            name = slot.grade_id
            trouble = setback if name in in_doubt else stop
            only_wrote = error is not None and error["ename"] == TEST_FAILED
            if name in master.key:  # it matches its own key, whatever happened
                failed = bool(trouble and name in in_doubt) or (error and (not only_wrote or "✗" in error["evalue"]))
            else:
                failed = verdicts[name].score != slot.points
            if failed:
                why = trouble or first_error or verdicts[name].fault or "it earns only part of the points"
                problems.append(f"The reference solution does not earn full marks on {name}: {why}")
                if trouble:
                    master.faults[name] = f"the reference solution cannot run here either ({trouble})"
                elif only_wrote:
                    master.faults[name] = "the test writes to stderr for the reference solution too"
                elif is_solved and error and error["ename"] not in ("AssertionError", "NotImplementedError"):
                    master.faults[name] = f"it crashes on the reference solution too ({error['ename']})"
                elif is_solved:
                    self._assignment.warnings.append(f"Check this before you upload. {problems[-1].rstrip(': ')}")
            first_error = ""
        return problems

    def _settle_chance(self) -> list[str]:
        """A key must not depend on luck. What given cells draw with no seed is fixed; any other luck is refused."""
        masters = self._assignment.masters
        if not any(master.key for master in masters) or not self._unrepeatable():
            return []
        for master in masters:
            master.draws_unseeded = bool(master.key)
        return self._make_keys(self._run_solutions()) or [
            f"The reference solution gives different values for {name} each time that it runs, so no key can be fair. "
            "Make its random numbers in a locked cell, with a seed."
            for name in self._unrepeatable()
        ]

    def _unrepeatable(self) -> list[str]:
        return [
            slot.grade_id
            for run in self._run_solutions(seed="another student")
            for verdicts in [judge_tests(run.master, self._rubric, run.outputs, "")]
            for slot in run.master.slots
            if slot.grade_id in run.master.key and verdicts[slot.grade_id].findings
        ]
