"""The zip that the instructor posts."""

import io
import re
import zipfile
from collections import Counter
from pathlib import Path

import nbformat
lazy from nbconvert.preprocessors import ClearOutputPreprocessor

from autograder import files, pycode
from autograder.course import HOMEWORK
from autograder.model.assignment import Assignment

_PACKAGE = "notebooks/classeval"
_NEEDS_OUR_TABLES = re.compile(r"classeval(\.\w+)*\.(load_data|exercise)")
_LONGEST_LIST = 12  # files of one folder that are named one by one


def course_material(assignment: Assignment) -> dict[str, bytes]:
    """What an assignment built on classeval needs. The package lies beside the notebooks, so it needs no installing.

    The lessons and their tables go only with an assignment that uses them.
    """
    material = {
        name: path.read_bytes() for name, path in files.files_under(Path(__file__).with_name("student")).items()
    }
    called = pycode.library_calls(*assignment.code)
    is_on_our_topic = assignment.name == HOMEWORK or any(map(_NEEDS_OUR_TABLES.fullmatch, called))
    for name, path in files.classeval_files().items():
        if is_on_our_topic or not name.startswith("data/"):
            material[f"{_PACKAGE}/{name.removeprefix('classeval/')}"] = path.read_bytes()
    for lesson in files.lessons() if is_on_our_topic else []:
        material[f"notebooks/{lesson.name}"] = _without_outputs(lesson)
    return material


def _without_outputs(lesson: Path) -> bytes:
    """A saved output would answer every “Guess first”."""
    notebook, _ = ClearOutputPreprocessor().preprocess(nbformat.read(lesson, 4), {})
    return str(nbformat.writes(notebook)).encode()


def build_handout(student_files: dict[str, bytes], material: dict[str, bytes]) -> bytes:
    """The zip. With course material, the assignment goes beside the lessons."""
    folder = "notebooks/" if material else ""
    content = material | {folder + name: data for name, data in student_files.items()}
    if material:
        content |= {name: _with_first_cell(data) for name, data in content.items() if name.endswith(".ipynb")}
    handout = io.BytesIO()
    with zipfile.ZipFile(handout, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in sorted(content.items()):
            archive.writestr(name, data)
    return handout.getvalue()


def _with_first_cell(content: bytes) -> bytes:
    """The notebook, with the cell that finds the package put above its own code."""
    notebook = nbformat.reads(content.decode(), 4)
    cell = nbformat.v4.new_code_cell(files.first_cell(), id="find-classeval", metadata={"editable": False})
    if notebook.nbformat_minor < 5:  # cells had no ids then
        del cell["id"]
    kinds = [one.cell_type for one in notebook.cells]
    if "code" in kinds:
        notebook.cells.insert(kinds.index("code"), cell)
    return str(nbformat.writes(notebook)).encode()


def contents(handout: Path) -> list[str]:
    """A line for each file in a handout. A crowded folder, such as the package, gets one line."""
    with zipfile.ZipFile(handout) as archive:
        names = archive.namelist()
    folders = [_PACKAGE if name.startswith(f"{_PACKAGE}/") else name.rpartition("/")[0] for name in names]
    counts = Counter(folders)
    crowded = {folder for folder in counts if counts[folder] > _LONGEST_LIST} - {"", "notebooks"}
    lines = [
        f"{folder}/ ({counts[folder]} files)" if folder in crowded else name
        for name, folder in zip(names, folders, strict=True)
    ]
    return list(dict.fromkeys(lines))
