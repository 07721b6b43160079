"""Our steps in nbgrader's own commands: the judge in `autograde`, and hiding tests in `generate_feedback`."""

import copy
import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode, from_dict, v4
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, NbGraderPreprocessor

from autograder import files
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.judge.notebook import judge_tests, outputs_of_tests, verdict_metadata, verdict_outputs
from autograder.judge.rubric import load_rubric
from autograder.model.assignment import Json, Master
from autograder.model.placed import Placed
from autograder.release.masters import is_python
from autograder.release.prepare import current_assignment
from autograder.sandbox.limits import Limits
from autograder.sandbox.runner import Runner
from autograder.sandbox.steps import steps_of
from autograder.store.autograded import FOR_STAFF

Resources = dict[str, Any]


class Judge(NbGraderPreprocessor):
    """Rewrites each test cell's outputs so that nbgrader's SaveAutoGrades reads the judge's score from them."""

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        """Judge one executed notebook. An assignment that is not ours to grade is left to nbgrader."""
        name, notebook, student = (resources["nbgrader"][part] for part in ("assignment", "notebook", "student"))
        course = Course(Path.cwd())  # nbgrader works from the course's root
        sources = [nbformat.reads(path.read_text("utf-8-sig"), 4) for path in course.source_notebooks(name)]
        if not sources or not all(map(is_python, sources)):
            return nb, resources
        code = [cell for cell in nb.cells if cell.cell_type == "code"]
        cells = {_grade_id(cell): cell for cell in code}
        outputs = {grade_id: cell.outputs for grade_id, cell in cells.items()}
        with Runner(course, name, Limits.of(course.config), "off") as runner:
            (master,) = (one for one in current_assignment(course, name, runner).masters if one.name == notebook)
            if master.faults and not master.key:  # it needs a kernel or files that only nbgrader's run has
                return nb, resources
            if _kernel_cannot_tell(master, outputs):
                folder = course.folder("autograded", name, student)
                own_files = {file: path.read_bytes() for file, path in files.files_under(folder).items()}
                placed = _on_master(code, master)
                (outcomes,) = runner.run([steps_of(placed, master)], own_files, student)
                outputs = outputs_of_tests(placed, outcomes)
        rubric = load_rubric(course.marking_file(name))
        for grade_id, verdict in judge_tests(master, rubric, outputs, "\n".join(cell.source for cell in code)).items():
            if verdict.fault:
                raise AutograderError(f"{grade_id} cannot be graded: {verdict.fault}")
            errors = [output for output in outputs[grade_id] if output["output_type"] == "error" and verdict.score == 0]
            cells[grade_id].outputs = from_dict(errors + verdict_outputs(verdict))
            cells[grade_id].metadata.update(verdict_metadata(verdict))
        return nb, resources


def _grade_id(cell: NotebookNode) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))


def _kernel_cannot_tell(master: Master, outputs: dict[str, list[Json]]) -> bool:
    """A kernel does not say who wrote to stderr, nor draw the key's random numbers. Then we run the notebook again."""
    plain = [slot.grade_id for slot in master.slots if slot.role == "test" and slot.grade_id not in master.key]
    wrote = any(output.get("name") == "stderr" for grade_id in plain for output in outputs.get(grade_id, []))
    return wrote or master.draws_unseeded


def _on_master(code: list[NotebookNode], master: Master) -> list[Placed]:
    """nbgrader has already restored the tests and the locked cells."""
    by_id = {slot.grade_id: slot for slot in master.slots if slot.grade_id}
    by_text = {slot.released: slot for slot in master.slots if slot.role == "open"}
    return [Placed("code", cell.source, by_id.get(_grade_id(cell)) or by_text.get(cell.source)) for cell in code]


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
            if cell.cell_type == "code" and cell.source != before.source:
                cell.outputs = _safe_to_show(cell)
            for output in cell.get("outputs", []):
                if output.output_type == "error":  # a later cell can call a function that a hidden test defined
                    output.traceback = [frame for frame in output.traceback if not _quotes(frame, hidden)]
        return nb, resources


def _lines(cells: list[NotebookNode]) -> set[str]:
    return {line.strip() for cell in cells for line in cell.source.splitlines() if len(line.strip()) > 3}


def _quotes(frame: str, lines: set[str]) -> bool:
    uncoloured = re.sub(r"\x1b\[[\d;]*m", "", frame)
    return any(line in uncoloured for line in lines)


def _safe_to_show(test: NotebookNode) -> list[NotebookNode]:
    failed = any(output.output_type == "error" or output.get("name") == "stderr" for output in test.outputs)
    text = test.metadata.get("autograder", {}).get("reasons") or ("This test did not pass.\n" if failed else "")
    return [v4.new_output("stream", name="stdout", text=text)] if text else []
