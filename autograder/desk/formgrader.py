"""Open nbgrader's Formgrader on a course, with each rubric beside the answer that it is for."""

import os
import sys
import sysconfig
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode, from_dict, v4
from traitlets import Unicode
from traitlets.config import Config

from autograder.course import Course
from autograder.store.clean import as_typed, clean_markdown, clean_outputs
from autograder.store.folder import load_assignment


class ForTheMarker(Preprocessor):
    """Adds the rubrics as a page is shown, so that they are in no file that feedback could be made from."""

    states = Unicode(help="The folder of the assignments' state folders").tag(config=True)

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> tuple[NotebookNode, dict[str, Any]]:
        """Also cleans the notebook, in case plain nbgrader was the one to grade it."""
        assignment = load_assignment(Path(self.states) / resources["assignment_id"])
        slots = [
            slot
            for master in (assignment.masters if assignment else [])
            if master.name == resources["notebook_id"]
            for slot in master.slots
        ]
        rubrics = {
            slot.grade_id: slot.rubric if slot.kind != "code" else f"```python\n{slot.rubric}\n```"
            for slot in slots
            if slot.rubric
        }
        trusted = {slot.cell["source"] for slot in slots}
        cells = []
        for cell in nb.cells:
            if cell.cell_type == "code":
                cell.outputs = from_dict(clean_outputs(cell.outputs))
            elif cell.source not in trusted:
                cell.source, attachments = clean_markdown(as_typed(cell.source), cell.get("attachments", {}))
                cell.cell_type, cell.attachments = "markdown", from_dict(attachments)
            cells.append(cell)
            if rubric := rubrics.get(cell.metadata.get("nbgrader", {}).get("grade_id")):
                heading = "**Model answer and rubric** (only markers see this)"
                cells.append(v4.new_markdown_cell(f'<div class="alert alert-info">\n\n{heading}\n\n{rubric}\n\n</div>'))
        nb.cells = cells
        return nb, resources


def _db_url_from_home(course: Course) -> str:
    """Formgrader takes the URL as text, in which the course's own path could be misread."""
    url = course.db_url
    if url.drivername == "sqlite":
        url = url.set(database=os.path.relpath(url.database or "", course.home))
    return url.render_as_string(hide_password=False)


def serve(course: Course, assignment: str, *, port: int, open_browser: bool) -> None:
    """Run a Jupyter server on loopback until it is interrupted."""
    from jupyter_server.serverapp import ServerApp

    config = Config()
    config.CourseDirectory.root, config.CourseDirectory.db_url = str(course.root), _db_url_from_home(course)
    config.ServerApp.root_dir = str(course.root)
    config.HTMLExporter.preprocessors = [f"{__name__}.{ForTheMarker.__name__}"]
    config.ForTheMarker.states = str(course.state(assignment).parent)
    config.FormgradeExtension.debug = False
    config.LabApp.log_level = "ERROR"
    config.IdentityProvider.cookie_options = {"path": "/"}  # Formgrader's own would keep the sign-in to its first page
    os.chdir(course.home)
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    page = f"/formgrader/gradebook/{quote(assignment)}"
    server = ServerApp.instance(config=config)
    server.initialize(
        [
            "--ServerApp.ip=127.0.0.1",
            f"--ServerApp.port={port}",
            f"--ServerApp.default_url={page}",
            f"--ServerApp.open_browser={open_browser}",
            "--ServerApp.allow_root=True",
            "--ServerApp.answer_yes=True",
            "--ServerApp.log_level=ERROR",
        ]
    )
    server.log.addFilter(lambda entry: entry.levelname != "CRITICAL")  # Jupyter's way of printing the address again
    address = f"{server.connection_url.rstrip('/')}{page}?token={server.identity_provider.token}"
    print(f"Formgrader is at {address}\nMarks are saved as you type. Press Ctrl+C here when you have finished.")
    sys.stdout.flush()
    server.start()
