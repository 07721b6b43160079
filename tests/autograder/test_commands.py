"""The commands, as an instructor types them."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from commands import autograder, autograder_from_cold
from support import QUIZ, UNCONFINED, Graded, write_files

from autograder.demo.students import filled_in, reference_answers


def test_help_imports_nothing_heavy(tmp_path):
    shown = autograder_from_cold("--help", cwd=tmp_path, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "gradescope" in shown.stdout
    assert not re.search(r"\| +(pandas|nbgrader|numpy)$", shown.stderr, re.MULTILINE)


def test_grading_a_released_assignment_does_without_nbconvert(quiz, solved_quiz, tmp_path):
    inbox = write_files(tmp_path / "in", {"ada.ipynb": solved_quiz})
    shown = autograder_from_cold(
        "grade", inbox, *UNCONFINED, cwd=quiz, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert Graded(quiz, "quiz")["ada"]["score"] == "9"
    assert not re.search(r"\| +(nbconvert|pandas)$", shown.stderr, re.MULTILINE)


def test_the_demo(tmp_path):
    """With no environment activated. CI names the command that it has installed from the wheel."""
    command = [os.environ["DEMO_COMMAND"]] if "DEMO_COMMAND" in os.environ else [sys.executable, "-m", "autograder"]
    shown = subprocess.run(
        [*command, "demo"], cwd=tmp_path, env=os.environ | {"PATH": os.defpath}, capture_output=True, text=True
    )
    assert shown.returncode == 0, shown.stderr
    assert "simulated" in shown.stdout and shown.stdout.index("worksheet.csv") < shown.stdout.index("feedback.zip")
    graded = Graded(tmp_path / "demo", "homework5")
    assert {row["status"] for row in graded.rows.values()} == {"graded", "needs_marking", "unreadable", "missing"}
    assert len({row["score"] for row in graded.rows.values()}) > 15
    assert len(graded.pages()) == 30
    with zipfile.ZipFile(graded.results / "handout.zip") as handout:
        assert sum(name.endswith((".ipynb", ".csv")) for name in handout.namelist()) == 10
    assert [row["Grade"] and float(row["Grade"]) for row in graded.table("worksheet.csv")] == [
        row["score"] and float(row["score"]) for row in graded.rows.values()
    ]
    assert [(row["student_a"], row["student_b"]) for row in graded.table("similar.csv")] == [("103", "109")]
    assert "The commonest mistakes" in (graded.results / "report.html").read_text("utf-8")


def test_grade_makes_a_missing_course(tmp_path, blank_homework):
    write_files(tmp_path, {"in/[red]ada.ipynb": filled_in(blank_homework, reference_answers()), "in/ben.ipynb": ""})
    shown = autograder_from_cold("grade", "in", *UNCONFINED, cwd=tmp_path)
    assert shown.returncode == 0, shown.stderr
    assert "[red]ada" in shown.stdout and "ben.ipynb is empty" in shown.stdout
    assert Graded(tmp_path / "course", "homework5")["[red]ada"]["score"] == "84"
    assert (tmp_path / "course/results/homework5/handout.zip").exists()


@pytest.mark.parametrize(
    ("arguments", "files", "told"),
    [
        (["grade", "nowhere"], {}, "no file or folder at nowhere"),
        (["grade"], {}, "Nothing has been submitted"),
        (["grade", "bad.zip"], {"bad.zip": "PK"}, "cannot be read as a zip"),
        (["grade", "in"], {"in/readme.txt": ""}, "No submissions were found"),
        (["grade", "in", "--worksheet", "w.csv"], {"in/a.ipynb": ""}, "no worksheet at w.csv"),
        (["export"], {}, "not been graded yet"),
        (
            ["export"],
            {"gradebook.db": "not a database", "autograded/ada/quiz/quiz.ipynb": ""},
            "If gradebook.db is old",
        ),
        (["review", "--course", "elsewhere"], {}, "no course at elsewhere"),
        (["release"], {"source/other/other.ipynb": QUIZ}, "--assignment: other, quiz"),
        (["release"], {"nbgrader_config.py": "c.oops("}, "Cannot read"),
        (["release"], {"nbgrader_config.py": "c.Limits.memory_mb = 'lots'"}, "memory_mb"),
        (["release"], {"source/quiz/quiz.ipynb": json.dumps(QUIZ).replace('ion": 3', 'ion": 1')}, "nbgrader update"),
        (["demo", "."], {}, "already holds something else"),
    ],
)
def test_errors_name_the_cause(quiz, arguments, files, told):
    shown = autograder(*arguments, cwd=write_files(quiz, files))
    assert shown.returncode == 1 and told in shown.stderr and "Traceback" not in shown.stderr


@pytest.mark.parametrize("name", ["STAT 253 [Fall]", "what? 100%20 #1 $HOME {x} * é'"])
def test_a_course_can_have_any_name(tmp_path, solved_quiz, blank_quiz, name):
    course = write_files(tmp_path / name, {"source/hw [1]/quiz.ipynb": QUIZ, "source/hw [1]/table.csv": "a"})
    write_files(course, {"submitted/[ada]/hw [1]/quiz.ipynb": solved_quiz})
    for command in (
        ["init", "."],
        ["release", "--assignment", "hw [1]"],
        ["grade", "--assignment", "hw [1]", *UNCONFINED],
    ):
        shown = autograder(*command, cwd=course)
        assert shown.returncode == 0, shown.stderr
    with zipfile.ZipFile(course / "results/hw [1]/handout.zip") as handout:
        assert handout.namelist() == ["quiz.ipynb", "table.csv"]
        assert json.loads(handout.read("quiz.ipynb")) == blank_quiz
    assert Graded(course, "hw [1]")["[ada]"]["score"] == "9"
    assert list(tmp_path.iterdir()) == [course] and (course / "gradebook.db").is_file()
    assert (course / "nbgrader_config.py").read_text().count("Judge") == 1


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_refuses_an_old_python_and_mends_its_environment(tmp_path):
    root = Path(__file__).parents[2]
    old = f'#!/bin/sh\nexec {sys.executable} -c "import sys; sys.version_info = (3, 14, 0); exec(sys.argv[2])" "$@"'
    write_files(tmp_path, {"Makefile": (root / "Makefile").read_bytes(), "pyproject.toml": "", "old": old})
    (tmp_path / "old").chmod(0o755)

    def make(python):
        command = ["make", ".venv/installed", f"PYTHON={python}", "PIP_OPTIONS=--help"]  # pip then installs nothing
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert "needs Python 3.15 or later, and this is 3.14" in make("./old").stderr
    assert not (tmp_path / ".venv").exists()
    write_files(tmp_path, {".venv/bin/python": old}).joinpath(".venv/bin/python").chmod(0o755)
    assert make(sys.executable).returncode == 0
    assert (tmp_path / ".venv/bin/python").is_symlink()
