"""Run the reference solution: it gives the key, and shows what is wrong with the source."""

import ast
from dataclasses import dataclass, replace

from autograder import pycode
from autograder.course import Course
from autograder.model.assignment import Assignment, Json, Kept, Master, Slot
from autograder.model.key import values_of
from autograder.model.placed import Placed
from autograder.model.pool import Draw, draws_a_variant
from autograder.release.prose import Quotes, quotes_in
from autograder.release.wiring import Wiring, imports_for
from autograder.repair.layout import blank
from autograder.review.needs import tests_in_doubt
from autograder.sandbox.runner import Runner
from autograder.sandbox.steps import Outcome, Step, steps_of
from autograder.sandbox.worker.outputs import TEST_FAILED
from autograder.sandbox.worker.setbacks import CAUSES
from autograder.scoring.notebook import FAILS_TOO, judge_tests, outputs_of_tests, reports_in
lazy from autograder.release.chance import Chance, estimates_in
lazy from autograder.release.methods import knife_edges
lazy from autograder.release.slips import SlipRuns
lazy from autograder.release.variations import variation_remarks
lazy from autograder.release.weak_tests import weak_tests
lazy from autograder.scoring.key import make_key
lazy from autograder.scoring.marking_file import Question, load_marking_file


@dataclass(frozen=True)
class _Run:
    """One notebook, as it ran."""

    master: Master
    cells: list[Placed]
    outcomes: list[Outcome]

    @property
    def outputs(self) -> dict[str, list[Json]]:
        return outputs_of_tests(self.cells, self.outcomes)


class ReferenceRun:
    """The instructor's own notebooks. `check` fills in each master's key, faults and kept values, and the `quotes`."""

    def __init__(self, course: Course, assignment: Assignment, runner: Runner) -> None:
        self._course, self.assignment, self._runner = course, assignment, runner
        self._masters = assignment.masters
        self._marking: dict[str, Question] = {}
        self._to_keep: dict[str, list[Kept]] = {}
        self.quotes: dict[str, Quotes] = {}  # by notebook
        self.is_judged = any(map(draws_a_variant, assignment.code)) or _uses_checks(assignment.code)

    def of_variant(self, variant: Draw) -> ReferenceRun:
        """The same notebooks with other numbers, not yet run. Call it once this one has been checked."""
        masters = [Master(one.name, one.metadata, one.slots, variant=variant) for one in self._masters]
        drawn = ReferenceRun(self._course, Assignment(self.assignment.name, "", masters), self._runner)
        drawn._marking = self._marking
        return drawn

    def check(self, *, needs_conditions: bool = False) -> list[str]:
        """The problems that keep the reference from full marks, or its values from being a fair key."""
        self._runs = self._run_solutions()
        if needs_conditions and (broken := self.broken_conditions()):
            return broken
        self.is_judged = self.is_judged or any(reports_in(cell) for run in self._runs for cell in run.outputs.values())
        problems = self._load_marking_file() + self._make_keys(self._runs) if self.is_judged else []
        problems = [problem for run in self._runs for problem in self._lost_points(run)] + problems
        return problems or self._settle_chance()

    def broken_conditions(self) -> list[str]:
        """An `assert` in a judged notebook's solution states something that its prompts and model answers rely on."""
        return [
            f"A condition in {cell.slot.grade_id} no longer holds: "
            + (error["evalue"] or pycode.line_at(cell.source, outcome.frames[0][1]))
            for run in self._runs
            for cell, outcome in zip(run.cells, run.outcomes, strict=True)
            if self.is_judged and cell.slot and cell.slot.is_answer
            if (error := outcome.error) and error["ename"] == "AssertionError" and outcome.frames
        ]

    def work_out_quotes(self) -> list[str]:
        """The problems with the values that the text quotes."""
        problems = []
        for run in self._runs:
            for quote in quotes_in(run.master):
                found = run.outcomes[quote.after].quoted.get(quote.expression, {"error": "its cell was stopped"})
                shown = f"`{{python}} {quote.expression}`"
                if quote.gives_away:
                    problems.append(f"{shown} would show students the answer {quote.gives_away}.")
                elif "error" in found:
                    problems.append(f"{shown} cannot be worked out: {found['error']}")
                else:
                    self.quotes.setdefault(run.master.name, {})[quote.position, quote.expression] = found["text"]
        return problems

    def run_slips(self) -> list[str]:
        """Call once `check` has found nothing. The problems with the marking file's edits."""
        problems = []
        for master in filter(lambda master: master.key, self._masters):
            runs = SlipRuns(master, self._marking, self._runner)
            runs.add_to_key()
            runs.add_probes()
            problems += runs.problems
            self.assignment.slipped += runs.edited_answers()
            self.assignment.remarks += variation_remarks(master, self._marking) + runs.remarks
        return problems

    def weak_tests(self) -> list[str]:
        """Call once the slips have run. Remarks on wrong functions that the hidden inputs let through."""
        return [
            one for master in self._masters if master.key for one in weak_tests(master, self._marking, self._runner)
        ]

    def knife_edges(self) -> list[str]:
        """Call once `check` has found nothing. The marking file's right methods that would lose points."""
        return [edge for master in self._masters for edge in knife_edges(master, self._marking, self._runner)]

    def free_points(self) -> list[str]:
        """A judged test that the blank notebook passes has its solution outside the solution region."""
        if not any(master.key for master in self._masters):
            return []
        notebooks = [blank(master).cells for master in self._masters]
        outcomes = self._runner.run_own(list(map(steps_of, notebooks, self._masters, strict=True)))
        return [
            f"The blank notebook earns points on {grade_id}, so its solution would reach students."
            for run in map(_Run, self._masters, notebooks, outcomes, strict=True)
            for grade_id, verdict in judge_tests(run.master, self._marking, run.outputs, "").items()
            if verdict.score and grade_id in run.master.key
        ]

    def _run_solutions(self, seed: str = "") -> list[_Run]:
        notebooks = list(map(solved_cells, self._masters))
        outcomes = self._runner.run_own(list(map(self._steps, notebooks, self._masters, strict=True)), seed)
        for master, of_master in zip(self._masters, outcomes, strict=True):
            for kept in self._to_keep.get(master.name, []):
                kept.pickle = of_master[kept.position].kept.get(kept.name, "")
        return list(map(_Run, self._masters, notebooks, outcomes, strict=True))

    def _steps(self, cells: list[Placed], master: Master) -> list[Step]:
        quotes, to_keep = quotes_in(master), self._to_keep.get(master.name, [])
        return [
            replace(
                step,
                keep=[kept.name for kept in to_keep if kept.position == position],
                quote=[quote.expression for quote in quotes if quote.after == position],
            )
            for position, step in enumerate(steps_of(cells, master))
        ]

    def _load_marking_file(self) -> list[str]:
        """An entry for a question that has been dropped does no harm. One with a misspelt id would."""
        self._marking = self._marking or load_marking_file(self._course.marking_file(self.assignment.name))
        self.assignment.reread = {grade_id: question.reread for grade_id, question in self._marking.items()}
        questions = [slot.grade_id for slot in self.assignment.questions.values()]
        judged = {test for run in self._runs for test, outputs in run.outputs.items() if reports_in(outputs)}
        spare = ", ".join(name for name in self._marking if name not in questions)
        unlisted = ", ".join(name for name in questions if name in judged and name not in self._marking)
        if spare and unlisted:
            return [f"The marking file has {spare}, which is not a question, and has nothing for {unlisted}."]
        if spare:
            self.assignment.remarks.append(f"The marking file's {spare} are not in the notebook, and were passed over.")
        return [
            f"The marking file gives slips or parts for {slot.grade_id}, which is not a check cell."
            for slot in self.assignment.questions.values()
            if slot.role != "test" and (entry := self._marking.get(slot.grade_id)) and (entry.slips or entry.parts)
        ]

    def _make_keys(self, runs: list[_Run]) -> list[str]:
        """A test is judged if the reference reported something in it."""
        problems, support = [], self._course.support_files(self.assignment.name)
        for run in runs:
            outputs = run.outputs
            reports = {grade_id: reports_in(cell) for grade_id, cell in outputs.items()}
            key_values = values_of(list(reports.values()))
            for slot in (slot for slot in run.master.slots if slot.role == "test"):
                name, question = slot.grade_id, self._marking.get(slot.grade_id, Question())
                checks_form = any(output.get("text", "").startswith("✓ ") for output in outputs[name])
                if reports[name] or question.parts or question.slips:
                    try:
                        run.master.key[name] = make_key(question, reports[name], key_values, support)
                        run.master.key[name].imports = imports_for(run.master, slot)
                    except Exception as error:
                        problems.append(f"There is no key for {name}: {error} ({type(error).__name__})")
                elif checks_form and not pycode.has_assert(slot.cell["source"]) and slot.points:
                    problems.append(
                        f"{name} reports no value, so any answer of the right form would pass. "
                        "Add ce.hidden.report(...) to its hidden tests or, for a function, ce.hidden.report_calls(...)."
                    )
            self._wire(run.master)
        return problems

    def _wire(self, master: Master) -> None:
        """Decide what the next run of the solutions is to keep."""
        if master.key:
            wiring = Wiring(master)
            master.replays, master.kept = wiring.replays(), wiring.kept()
            edits = [edit for question in self._marking.values() for edit in [*question.slips, *question.methods]]
            used_by_slips = pycode.words(" ".join(f"{edit.new} {edit.using}" for edit in edits))
            self._to_keep[master.name] = [one for one in master.kept if wiring.is_worth_keeping(one, used_by_slips)]

    def _lost_points(self, run: _Run) -> list[str]:
        master, problems = run.master, []
        verdicts = judge_tests(master, self._marking, run.outputs, "")
        in_doubt = tests_in_doubt(run.cells, run.outcomes)
        # An ordinary assignment may have no solution at all, and then its tests are meant to fail here.
        is_solved = any(verdict.score for verdict in verdicts.values()) or any(map(_has_solution, master.slots))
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
            has_solution_above = any(map(_has_solution, master.slots[: master.position_of(name)]))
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
                elif has_solution_above and not first_error.startswith("NotImplementedError"):
                    master.faults[name] = FAILS_TOO
                    self.assignment.warnings.append(f"Correct the test or the solution. {problems[-1].rstrip(': ')}")
            first_error = ""
        return problems

    def _settle_chance(self) -> list[str]:
        """What given cells draw with no seed is fixed. An estimate gets its spread. Any other unseeded luck is refused."""
        if not any(master.key for master in self._masters):
            return []
        if self._unrepeatable(estimates_too=True):
            for master in self._masters:
                master.draws_unseeded = bool(master.key)
            self._runs = self._run_solutions()
            problems = self._make_keys(self._runs) or [
                f"The reference solution gives different values for {test} each time that it runs, so no key can be fair. "
                'Ask for an "estimate", or make its random numbers in a locked cell.'
                for test in self._unrepeatable(estimates_too=False)
            ]
            if problems:
                return problems
        chance = Chance([(run.master, run.cells) for run in self._runs], self._marking, self._runner)
        chance.measure_estimates()
        chance.find_other_luck()
        self.assignment.remarks += chance.remarks
        return chance.problems

    def _unrepeatable(self, *, estimates_too: bool) -> list[str]:
        return [
            test
            for run in self._run_solutions(seed="another student")
            for test, verdict in judge_tests(run.master, self._marking, run.outputs, "").items()
            for expected in [[] if estimates_too else estimates_in(run.master).get(test, [])]
            if test in run.master.key and any(finding.name not in expected for finding in verdict.findings)
        ]


def _has_solution(slot: Slot) -> bool:
    """Whether an answer cell has code that students were not given."""
    given = {ast.dump(node) for node in pycode.nodes_in(slot.released, "pass", "...", "raise NotImplementedError")}
    steps = [node for node in pycode.nodes_in(slot.solved) if isinstance(node, ast.Assign | ast.Return | ast.Expr)]
    return slot.role == "answer" and any(ast.dump(step) not in given for step in steps)


def solved_cells(master: Master) -> list[Placed]:
    """A notebook as the instructor wrote it, ready to run."""
    return [replace(Placed.from_master(slot), source=slot.solved) for slot in master.slots]


def _uses_checks(code: list[str]) -> bool:
    used = {*pycode.imports_in(*code).values(), *pycode.library_calls(*code)}
    return any(name.startswith("classeval.checks") for name in used)
