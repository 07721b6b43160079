"""Commit one result to the course, in an order that a kill at any point cannot turn into a wrong grade."""

import json
import shutil
import tempfile
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograder import files
from autograder.course import Course
from autograder.model.assignment import Assignment, Json
from autograder.store import autograded
from autograder.store.gradebook import Book
from autograder.store.records import Record

TIMESTAMP = "timestamp.txt"
EXCHANGE_FILES = (TIMESTAMP, "submission_secret.txt")  # `nbgrader submit` adds them, and `release_feedback` needs them


@dataclass
class Result:
    """Everything that grading one submission produced."""

    record: Record
    to_file: dict[str, bytes] | None = None  # the copy for submitted/, unless the files came from there
    exchange_files: dict[str, bytes] = field(default_factory=dict)
    notebooks: dict[str, Json] = field(default_factory=dict)
    held: set[str] = field(default_factory=set)
    timestamp: datetime | None = None
    same_files: bool = False  # as the last time that this student was scored


def fingerprint(content: dict[str, bytes]) -> str:
    """Of a set of files, by name and content."""
    return files.digest(piece for item in sorted(content.items()) for piece in item)


def commit(result: Result, course: Course, assignment: Assignment, book: Book) -> None:
    """The record is marked unfinished first and completed last, so the next run redoes anything in between."""
    record, state = result.record, course.state(assignment.name)
    record.unfinished().save(state)
    if result.to_file is not None:
        _file(result.to_file, course.folder("submitted", assignment.name, record.id), state, record.id)
    if result.notebooks:
        folder = course.folder("autograded", assignment.name, record.id)
        unchanged = set()
        for name, notebook in result.notebooks.items():
            old = notebook["cells"] if result.same_files else autograded.read_cells(folder / f"{name}.ipynb") or []
            unchanged |= {f"{name}/{grade_id}" for grade_id in autograded.unchanged_answers(old, notebook["cells"])}
        # The gradebook goes first: once the old notebook is gone, a changed answer can no longer be told.
        book.write(record, result.timestamp, result.held, unchanged)
        for name, notebook in result.notebooks.items():
            files.write(folder / f"{name}.ipynb", json.dumps(notebook))
        for name, path in course.support_files(assignment.name).items():
            if path.suffix.lower() in (".png", ".jpg", ".jpeg", ".gif", ".svg"):  # the prompts may show them
                files.write(folder / name, path.read_bytes())
        for name, content in result.exchange_files.items():
            files.write(folder / name, content)
    record.save(state)


def _file(content: dict[str, bytes], folder: Path, state: Path, student: str) -> None:
    """Put a copy where nbgrader looks for submissions. A different earlier one is kept, out of the way."""
    if folder.exists() and {name: path.read_bytes() for name, path in files.files_under(folder).items()} == content:
        return
    draft = state / "incoming"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    for name, data in content.items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).write_bytes(data)
    if folder.exists():
        (earlier := state / "earlier" / student).mkdir(parents=True, exist_ok=True)
        shutil.move(folder, tempfile.mkdtemp(prefix=f"{datetime.now():%Y%m%d-%H%M%S}-", dir=earlier))
    folder.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(draft, folder)
