"""The judge as a step of plain `nbgrader autograde`."""

from pathlib import Path
from typing import Any

from nbformat import NotebookNode, from_dict
from nbgrader.preprocessors import NbGraderPreprocessor

from autograder.course import Course
from autograder.errors import AutograderError
from autograder.judge.notebook import judge_tests, verdict_outputs
from autograder.judge.rubric import load_rubric
from autograder.release.prepare import current_assignment
from autograder.run.limits import Limits
from autograder.run.runner import Runner


class Judge(NbGraderPreprocessor):
    """Rewrites each test cell's outputs so that nbgrader's SaveAutoGrades reads the judge's score from them."""

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> tuple[NotebookNode, dict[str, Any]]:
        """Judge one executed notebook."""
        name, notebook = resources["nbgrader"]["assignment"], resources["nbgrader"]["notebook"]
        course = Course(Path.cwd())  # nbgrader works from the course's root
        with Runner(course, name, Limits.of(course.config), "off") as runner:
            assignment = current_assignment(course, name, runner)
        (master,) = (master for master in assignment.masters if master.name == notebook)
        code = [cell for cell in nb.cells if cell.cell_type == "code"]
        cells = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in code}
        outputs = {grade_id: cell.outputs for grade_id, cell in cells.items()}
        rubric = load_rubric(course.marking_file(name))
        for grade_id, verdict in judge_tests(master, rubric, outputs, "\n".join(cell.source for cell in code)).items():
            if verdict.fault:
                raise AutograderError(f"{grade_id} cannot be graded: {verdict.fault}")
            errors = [output for output in outputs[grade_id] if output.output_type == "error" and verdict.score == 0]
            cells[grade_id].outputs = errors + from_dict(verdict_outputs(verdict))
        return nb, resources
