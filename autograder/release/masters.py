"""Build a master notebook with nbgrader's own release steps."""

import copy
import json
import logging
import re
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import utils
from nbgrader.converters import GenerateAssignment
from nbgrader.nbgraderformat import SchemaTooOldError
from nbgrader.preprocessors import ClearSolutions, SaveCells
from traitlets.utils.importstring import import_item

from autograder import attachments, files, pycode, settings
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.model.assignment import Master, Role, Slot
from autograder.model.pool import Pool
from autograder.release import naming, prose

_QUIET_STUB = "# YOUR CODE HERE\npass"  # the checks say what is open, so Run All need not stop


@dataclass
class Draft:
    """A master, with what only the release needs: each cell as the instructor wrote it, and as students get it."""

    master: Master
    folder: Path
    originals: list[nbformat.NotebookNode]
    released: nbformat.NotebookNode
    has_blanks: bool  # the release fills in points, values or stubs

    @property
    def solved(self) -> list[str]:
        """The text of each cell, solutions and all."""
        return [slot.solved for slot in self.master.slots]


@contextmanager
def _nbgrader_at_work(course: Course, subject: object) -> Iterator[logging.Logger]:
    """Run nbgrader's steps quietly from the course's root, turning their failures into one message."""
    try:
        with chdir(course.root):
            yield logging.Logger("quiet", logging.CRITICAL)
    except AutograderError, OSError:
        raise
    except SchemaTooOldError as error:
        raise AutograderError(
            f"{subject} was made with an older nbgrader. Back up the course, then run there: nbgrader update ."
        ) from error
    except Exception as error:
        cause = error.__context__ if "failed to validate" in str(error) and error.__context__ else error
        raise AutograderError(f"nbgrader cannot use {subject}: {str(cause).strip().partition(chr(10))[0]}") from error


def draft_master(course: Course, assignment: str, path: Path, pool: Pool, quotes: prose.Quotes | None = None) -> Draft:
    """Apply the course's release steps in memory, writing nothing."""
    with _nbgrader_at_work(course, path) as log:
        notebook = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
        if not is_python(notebook):
            language = notebook.metadata.kernelspec.language
            raise AutograderError(f"{path} is in {language}. Only Python assignments can be graded.")
        resources = _resources(course, assignment, path.stem) | {
            "metadata": {"path": str(path.parent), "name": path.stem}
        }
        has_blanks, has_checks = needs_filling_in(notebook.cells), _has_checks(notebook.cells)
        originals = saved = None
        for step in GenerateAssignment(course.directory, config=course.config).preprocessors:
            if step == settings.FILL_IN:  # it is how nbgrader's own command gets the text from here
                continue
            kind: Any = import_item(step) if isinstance(step, str) else step
            if issubclass(kind, ClearSolutions):
                prose.fill_in(notebook.cells, quotes or {})
                originals = copy.deepcopy(notebook.cells)
            if issubclass(kind, SaveCells):
                saved = copy.deepcopy(notebook)
            else:
                run = kind(config=course.config, log=log)
                if isinstance(run, ClearSolutions) and has_checks and "code_stub" not in course.config.ClearSolutions:
                    run.code_stub = {"python": _QUIET_STUB}
                notebook, resources = run(notebook, resources)
                if isinstance(run, ClearSolutions) and originals:
                    naming.write_pool(notebook.cells, originals, pool)
    if originals is None or saved is None or not len(originals) == len(saved.cells) == len(notebook.cells):
        raise AutograderError("c.GenerateAssignment.preprocessors must keep ClearSolutions, SaveCells and every cell.")
    _drop_leftovers(saved)
    _drop_leftovers(notebook)
    cells = json.loads(json.dumps(saved.cells))
    slots = [
        Slot(_role(node), cell, released.source, released.metadata.get("nbgrader", {}).get("checksum", ""))
        for node, cell, released in zip(saved.cells, cells, notebook.cells, strict=True)
    ]
    _describe(slots, originals)
    metadata = {"kernelspec": dict(saved.metadata.get("kernelspec", {"name": "python3", "display_name": "Python 3"}))}
    master = Master(path.stem, metadata | {"language_info": {"name": "python"}}, slots)
    return Draft(master, path.parent, originals, notebook, has_blanks)


def needs_filling_in(cells: list[nbformat.NotebookNode]) -> bool:
    """Whether students get anything but what nbgrader alone would give them."""
    return prose.has_blanks(cells) or _has_checks(cells) or naming.first_to_draw(cells) is not None


def _has_checks(cells: list[nbformat.NotebookNode]) -> bool:
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    called = pycode.library_calls("import classeval as ce", *code)  # the import may be in the course's header
    return not called.isdisjoint({"classeval.check", "classeval.check_function"})


def is_python(notebook: nbformat.NotebookNode) -> bool:
    """A notebook that names no language is taken to be."""
    return str(notebook.metadata.get("kernelspec", {}).get("language", "python")).lower() == "python"


def _drop_leftovers(notebook: nbformat.NotebookNode) -> None:
    """nbgrader removes a solution's text and outputs, but not its pictures or the saved state of its widgets."""
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if "attachments" in cell:
            cell.attachments = attachments.in_use(cell.source, cell.attachments)


def _resources(course: Course, assignment: str, notebook: str) -> dict[str, Any]:
    return {"nbgrader": {"assignment": assignment, "notebook": notebook, "student": ".", "db_url": course.db_url}}


def _role(cell: nbformat.NotebookNode) -> Role:
    if utils.is_task(cell):
        return "task"
    if utils.is_solution(cell):
        return "manual" if utils.is_grade(cell) else "answer"
    return "test" if utils.is_grade(cell) else "locked" if utils.is_locked(cell) else "open"


def _describe(slots: list[Slot], originals: list[nbformat.NotebookNode]) -> None:
    """Give each slot the heading above it, and each answer its model answer and the names that it is there to define."""
    heading, claimed = "", set[str]()
    for position, (slot, original) in enumerate(zip(slots, originals, strict=True)):
        solution = original.source
        slot.solution = solution if solution != slot.cell["source"] else ""
        if slot.kind == "markdown" and not slot.is_answer:
            prose = re.sub(r"(?s)```.*?```", "", slot.released)
            heading = [heading, *re.findall(r"(?m)^#{1,6} +(.+)", prose)][-1]
        slot.title = re.sub(r"\s*\([^()]*\b(points?|pts?|marks?)\b[^()]*\)|[*`]", "", heading).strip(" #")
        if slot.role == "manual" and solution != slot.released:
            slot.model_answer = (
                solution if slot.kind == "code" else attachments.embedded(solution, original.get("attachments", {}))
            )
        if slot.is_answer and slot.kind == "code":
            following = next((index for index in range(position + 1, len(slots)) if slots[index].is_answer), len(slots))
            tests = [later.cell["source"] for later in slots[position + 1 : following] if later.role == "test"]
            defined = pycode.bound_names(solution)
            stubbed = defined & pycode.bound_names(slot.released)
            slot.names = sorted(defined & pycode.words("\n".join(tests)) or (stubbed - claimed))
            claimed |= set(slot.names)


def files_for_students(course: Course, assignment: str, drafts: list[Draft]) -> dict[str, bytes]:
    """The very notebooks that were checked, and the files beside them."""
    content = {f"{draft.master.name}.ipynb": (nbformat.writes(draft.released) + "\n").encode() for draft in drafts}
    return content | {name: path.read_bytes() for name, path in course.support_files(assignment).items()}


def write_release(course: Course, assignment: str, content: dict[str, bytes]) -> None:
    """Make nbgrader's release folder hold these files and no others."""
    folder = course.folder("release", assignment)
    for name, data in content.items():
        files.write(folder / name, data)
    for name, path in files.files_under(folder).items():
        if name not in content:
            files.make_writable(path)
            path.unlink()
