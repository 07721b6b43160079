"""The handout, as a new student gets it. CI names a STUDENT_PYTHON, which is 3.11 and has nothing of ours."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import grade, write_files

from autograder.demo.students import filled_in, reference_answers

PYTHON = os.environ.get("STUDENT_PYTHON", sys.executable)
IN_A_KERNEL = """
import nbclient, nbformat, sys
notebook = nbformat.read(sys.argv[1], 4)
notebook.cells.append(nbformat.v4.new_code_cell("print(ce.__file__)"))
nbclient.execute(notebook)
print(*(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", [])))
"""
PLACES = {
    "homework5": "notebooks/my work",
    "01-confusion-matrix": "notebooks",
    "02-probability-plots": ".",
    "03-roc-curves": "week 3/drafts",
    "04-auc": "notebooks/my work/again",
    "05-cross-validation-and-lasso": "notebooks",
}


@pytest.fixture
def handout(released_homework, tmp_path):
    with zipfile.ZipFile(released_homework / "results/homework5/handout.zip") as archive:
        archive.extractall(tmp_path / "handout")
    return tmp_path / "handout"


def solved(handout, name):
    return filled_in(json.loads((handout / f"notebooks/{name}.ipynb").read_bytes()), reference_answers())


@pytest.mark.parametrize("name", PLACES if "STUDENT_PYTHON" in os.environ else list(PLACES)[:2])
def test_each_notebook_runs_from_any_folder_of_the_handout(handout, name):
    folder = write_files(handout / PLACES[name], {"mine.ipynb": solved(handout, name)})
    environment = {"PATH": f"{os.path.dirname(PYTHON)}{os.pathsep}{os.defpath}", "HOME": str(handout.parent)}  # noqa: PTH120
    shown = subprocess.run(
        [PYTHON, "-c", IN_A_KERNEL, "mine.ipynb"], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert shown.returncode == 0, shown.stderr
    assert shown.stdout.strip().endswith(str(handout / "notebooks/classeval/__init__.py"))
    assert "Warning" not in shown.stdout
    assert name != "homework5" or "17 of 17 are ready" in shown.stdout


def test_outside_the_handout_the_first_cell_says_what_to_do(handout, tmp_path):
    first = next(cell for cell in solved(handout, "04-auc")["cells"] if cell["cell_type"] == "code")
    command = [sys.executable, "-I", "-S", "-c", "".join(first["source"])]  # with no installed package
    assert subprocess.run(command, cwd=handout).returncode == 0
    shown = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "ModuleNotFoundError: Unzip the whole of handout.zip, and keep this notebook inside" in shown.stderr


def test_the_first_cell_and_the_package_are_not_taken_for_the_students_work(handout, homework, tmp_path):
    write_files(handout, {"homework5.ipynb": solved(handout, "homework5")})
    for unwanted in handout.glob("notebooks/*.ipynb"):
        unwanted.unlink()
    graded = grade(homework, shutil.copytree(handout, tmp_path / "in/ada").parent)
    assert (graded["ada"]["score"], graded["ada"]["note"]) == ("84", "")
    assert "find_spec" not in graded.page("ada")
    assert list((homework / "submitted").rglob("classeval")) == []


@pytest.mark.skipif(not shutil.which("unzip"), reason="needs unzip")
def test_no_step_in_the_readme_overwrites_a_students_work(released_homework, handout, tmp_path):
    steps = re.findall(r"!(unzip [^`\n]+)", (handout / "README.md").read_text("utf-8"))
    assert len(steps) == 2  # for a hub, and for Colab
    for number, step in enumerate(steps):
        work = dict.fromkeys(["homework5.ipynb", "notebooks/homework5.ipynb"], "my answers")
        folder = write_files(tmp_path / str(number), work)
        shutil.copy(released_homework / "results/homework5/handout.zip", folder)
        subprocess.run(step, shell=True, cwd=folder, input=b"A\n")  # "A" answers unzip's question with "replace all"
        assert {name: (folder / name).read_text() for name in work} == work
        assert (folder / "notebooks/classeval/roc.py").is_file()
