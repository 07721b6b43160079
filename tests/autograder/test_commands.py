"""The commands, as an instructor types them."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support import QUIZ, Graded, autograder, edited, write_files

from autograder.demo.students import filled_in, reference_answers
from autograder.run.launch import can_fork

UNCONFINED = [] if can_fork() else ["--unconfined"]


def test_help_imports_nothing_heavy(tmp_path):
    shown = autograder("--help", cwd=tmp_path, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "gradescope" in shown.stdout
    assert not re.search(r"\| +(pandas|nbgrader|numpy)$", shown.stderr, re.MULTILINE)


def test_the_demo(tmp_path):
    shown = autograder("demo", cwd=tmp_path, env=os.environ | {"PATH": os.defpath})
    assert shown.returncode == 0, shown.stderr
    assert "simulated" in shown.stdout and shown.stdout.index("worksheet.csv") < shown.stdout.index("feedback.zip")
    graded = Graded(tmp_path / "demo", "homework5")
    assert {row["status"] for row in graded.rows.values()} == {"graded", "needs_marking", "unreadable", "missing"}
    assert len({row["score"] for row in graded.rows.values()}) > 15
    assert len(graded.pages()) == 30
    assert [row["Grade"] and float(row["Grade"]) for row in graded.table("worksheet.csv")] == [
        row["score"] and float(row["score"]) for row in graded.rows.values()
    ]
    assert "The commonest slips" in (graded.results / "report.html").read_text("utf-8")


def test_grade_makes_a_missing_course(tmp_path, blank_homework):
    write_files(tmp_path, {"in/[red]ada.ipynb": filled_in(blank_homework, reference_answers()), "in/ben.ipynb": ""})
    shown = autograder("grade", "in", *UNCONFINED, cwd=tmp_path)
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
            "gradebook cannot be used",
        ),
        (["review", "--course", "elsewhere"], {}, "no course at elsewhere"),
        (["release"], {"source/other/other.ipynb": QUIZ}, "--assignment: other, quiz"),
        (["release"], {"nbgrader_config.py": "c.oops("}, "Cannot read"),
        (["release"], {"nbgrader_config.py": "c.Limits.memory_mb = 'lots'"}, "memory_mb"),
        (["demo", "."], {}, "already holds something else"),
    ],
)
def test_errors_name_the_cause(quiz, arguments, files, told):
    shown = autograder(*arguments, cwd=write_files(quiz, files))
    assert shown.returncode == 1 and told in shown.stderr and "Traceback" not in shown.stderr


def run_on_gradescope(course, root, notebook):
    assert autograder("gradescope", cwd=course).returncode == 0
    (path,) = course.glob("results/*/gradescope.zip")
    with zipfile.ZipFile(path) as archive:
        assert all(archive.getinfo(script).external_attr >> 16 & 0o111 for script in ("setup.sh", "run_autograder"))
        archive.extractall(root / "source")
    write_files(
        root, {"submission/mine.ipynb": notebook, "run_autograder": (root / "source/run_autograder").read_bytes()}
    )
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    subprocess.run(["bash", "run_autograder"], cwd=root, env={"PATH": path}, check=True)
    return json.loads((root / "results/results.json").read_bytes())


@pytest.mark.skipif(not can_fork(), reason="Gradescope runs Linux")
def test_gradescope(homework, blank_homework, tmp_path):
    root = tmp_path / "autograder"
    peek = f"open({str(root / 'source/private/course/marking/homework5.py')!r})\n"
    answers = reference_answers()
    answers |= {"q1a": peek + answers["q1a"], "q2a": answers["q2a"] + "\nvendor_nir = 0.5"}
    results = run_on_gradescope(homework, root, filled_in(blank_homework, answers))
    assert (sum(test["score"] for test in results["tests"]), sum(test["max_score"] for test in results["tests"])) == (
        78,
        84,
    )
    assert {test["visibility"] for test in results["tests"]} == {"after_published"}
    assert "coin" in results["tests"][2]["output"] and "coin" not in results["output"] and "score" not in results


@pytest.mark.skipif(not can_fork(), reason="Gradescope runs Linux")
def test_gradescope_gives_no_zero_for_an_unreadable_file(quiz, solved_quiz, tmp_path):
    results = run_on_gradescope(quiz, tmp_path / "autograder", json.dumps(edited(solved_quiz))[:99])
    assert "cut short" in results["output"] and not {"score", "tests"} & results.keys()
