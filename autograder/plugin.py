"""Our steps in nbgrader's own commands: `generate_assignment`, `autograde` and `generate_feedback`."""

import copy
import weakref
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode, from_dict, v4
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, NbGraderPreprocessor

from autograder.commands.editions import ready_to_run
from autograder.commands.grade_submission import Grader
from autograder.commands.opening import working_on
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.intake.entries import list_entries
from autograder.model.assignment import Assignment, Json, Master
from autograder.model.facts import Attempt, now
from autograder.model.pool import id_in
from autograder.model.verdict import Verdict
from autograder.publish.markup import uncoloured
from autograder.release.masters import is_python, needs_filling_in
from autograder.sandbox.limits import Limits
from autograder.sandbox.runner import Runner
from autograder.scoring.marking_file import load_marking_file
from autograder.scoring.notebook import judge_tests, verdict_metadata, verdict_outputs
from autograder.store.autograded import AFTER_A_STAND_IN, FOR_STAFF
from autograder.store.facts import Store

Resources = dict[str, Any]


class _WithAssignment(NbGraderPreprocessor):
    """nbgrader keeps a step for a whole command, so the libraries are loaded once for all its students."""

    _runner: Runner
    _assignment: Assignment | None = None

    def _open(self, course: Course, resources: Resources) -> tuple[Assignment, Master, Runner]:
        name, notebook = resources["nbgrader"]["assignment"], resources["nbgrader"]["notebook"]
        if self._assignment is None or self._assignment.name != name:
            self._runner = Runner(course, name, Limits.of(course.config), "off")
            weakref.finalize(self, self._runner.close)
            with working_on(course, wait=True) as record:
                self._assignment = ready_to_run(Store(record, name), self._runner)
            for notice in record.notices:
                self.log.warning(notice)
        (master,) = (one for one in self._assignment.masters if one.name == notebook)
        return self._assignment, master, self._runner


class FillIn(_WithAssignment):
    """After ClearSolutions, writes in the points, quoted values, stubs and variants, as `autograder release` does."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        """A notebook with nothing to fill in is left to nbgrader."""
        if needs_filling_in(nb.cells):
            _, master, _ = self._open(Course(Path.cwd()), resources)  # nbgrader works from the course's root
            nb.cells = from_dict(copy.deepcopy([slot.cell for slot in master.slots]))
        return nb, resources


class Judge(_WithAssignment):
    """Rewrites each test cell's outputs so that nbgrader's SaveAutoGrades reads the judge's score from them."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        """Judge one executed notebook. An assignment that is not ours to grade is left to nbgrader."""
        course, name = Course(Path.cwd()), resources["nbgrader"]["assignment"]
        sources = [nbformat.reads(path.read_text("utf-8-sig"), 4) for path in course.source_notebooks(name)]
        if not sources or not all(map(is_python, sources)):
            return nb, resources
        assignment, master, runner = self._open(course, resources)
        if master.faults and not master.key:  # it needs a kernel or files that only nbgrader's run has
            return nb, resources
        code = [cell for cell in nb.cells if cell.cell_type == "code"]
        variant = assignment.pool.number_for(id_in(cell.source for cell in code))
        master = assignment.masters_for(variant)[assignment.masters.index(master)]
        cells = {_grade_id(cell): cell for cell in code}
        outputs = {grade_id: cell.outputs for grade_id, cell in cells.items()}
        marking = load_marking_file(course.marking_file(name))
        verdicts = judge_tests(master, marking, outputs, "\n".join(cell.source for cell in code))
        names_no_variant = assignment.pool.asks_for_id and not variant
        if names_no_variant or _kernel_cannot_tell(master, outputs, verdicts):
            ours = _our_verdicts(course, assignment, master, runner, resources["nbgrader"]["student"])
            verdicts = {grade_id: ours.get(grade_id, verdict) for grade_id, verdict in verdicts.items()}
        for grade_id, verdict in verdicts.items():
            if verdict.fault:
                raise AutograderError(f"{grade_id} cannot be graded: {verdict.fault}")
            errors = [output for output in outputs[grade_id] if output["output_type"] == "error" and verdict.score == 0]
            cells[grade_id].outputs = from_dict(errors + verdict_outputs(verdict))
            cells[grade_id].metadata.update(verdict_metadata(verdict))
        return nb, resources


def _grade_id(cell: NotebookNode) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))


def _kernel_cannot_tell(master: Master, outputs: dict[str, list[Json]], verdicts: dict[str, Verdict]) -> bool:
    """A kernel has no stand-ins, does not say who wrote to stderr, and does not draw the key's random numbers."""
    plain = [slot.grade_id for slot in master.slots if slot.role == "test" and slot.grade_id not in master.key]
    wrote = any(output.get("name") == "stderr" for grade_id in plain for output in outputs.get(grade_id, []))
    judged = [slot for slot in master.slots if slot.grade_id in master.key and slot.grade_id in verdicts]
    lost = any(verdicts[slot.grade_id].score != slot.points for slot in judged)
    return wrote or lost or master.draws_unseeded


def _our_verdicts(
    course: Course, assignment: Assignment, master: Master, runner: Runner, student: str
) -> dict[str, Verdict]:
    """Run the submission again, as `autograder grade` does."""
    grader = Grader(course, assignment, runner)
    grader.get_ready()
    entries = list_entries(course.folder("submitted", assignment.name, student))
    result = grader.grade(student, Attempt(1, now(), "nbgrader", "", []), entries).result
    fault = " ".join(result.staff_notes)
    return {
        slot.grade_id: Verdict(scored.score, scored.findings, fault if scored.score is None else "")
        for slot in master.slots
        if slot.role == "test" and (scored := result.questions.get(master.question_id(slot)))
    }


class HideTests(NbGraderPreprocessor):
    """Takes hidden tests and mark schemes out of a feedback page, with the outputs and tracebacks that show them."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        """The autograded notebook itself, which markers read, keeps them."""
        nb.cells = [cell for cell in nb.cells if FOR_STAFF not in cell.metadata.get("tags", [])]
        whole = copy.deepcopy(nb.cells)
        for step in (ClearHiddenTests, ClearMarkScheme):
            clear = step(config=self.config, enforce_metadata=False)
            for index, cell in enumerate(nb.cells):
                tags = cell.metadata.get("nbgrader", {})
                if tags.get("locked") or tags.get("task") or (tags.get("grade") and not tags.get("solution")):
                    clear.preprocess_cell(cell, resources, index)
        hidden = _lines(whole) - _lines(nb.cells)
        for before, cell in zip(whole, nb.cells, strict=True):
            if cell.cell_type == "code" and (
                cell.source != before.source or AFTER_A_STAND_IN in cell.metadata.get("tags", [])
            ):
                cell.outputs = _safe_to_show(cell)
            for output in cell.get("outputs", []):
                if output.output_type == "error":  # a later cell can call a function that a hidden test defined
                    output.traceback = [frame for frame in output.traceback if not _quotes(frame, hidden)]
        return nb, resources


def _lines(cells: list[NotebookNode]) -> set[str]:
    return {line.strip() for cell in cells for line in cell.source.splitlines() if len(line.strip()) > 3}


def _quotes(frame: str, lines: set[str]) -> bool:
    text = uncoloured(frame)
    return any(line in text for line in lines)


def _safe_to_show(test: NotebookNode) -> list[NotebookNode]:
    failed = any(output.output_type == "error" or output.get("name") == "stderr" for output in test.outputs)
    failed = failed and test.metadata.get("nbgrader", {}).get("grade", False)
    text = test.metadata.get("autograder", {}).get("reasons") or ("This test did not pass.\n" if failed else "")
    return [v4.new_output("stream", name="stdout", text=text)] if text else []
