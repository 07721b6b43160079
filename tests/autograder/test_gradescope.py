"""The Gradescope zip, unpacked and run as Gradescope runs it."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support import QUIZ, edited, needs_confinement, write_files

from autograder.course import Course
from autograder.demo.students import filled_in, reference_answers
from autograder.errors import AutograderError
from autograder.gradescope import limits_of, write_zip

pytestmark = needs_confinement


def unpacked(course, name, root):
    path, _ = write_zip(Course(course), name)
    with zipfile.ZipFile(path) as archive:
        assert all(archive.getinfo(script).external_attr >> 16 & 0o111 for script in ("setup.sh", "run_autograder"))
        archive.extractall(root / "source")
    return write_files(root, {"run_autograder": (root / "source/run_autograder").read_bytes()})


def run(root, notebook):
    write_files(root, {"submission/mine.ipynb": notebook})
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    subprocess.run(["bash", "run_autograder"], cwd=root, env={"PATH": path}, check=True)
    results = json.loads((root / "results/results.json").read_bytes())
    assert "score" in results or all("score" in test for test in results["tests"])
    return results


def test_homework5_is_graded_with_the_key_in_the_zip(homework, blank_homework, tmp_path):
    root = unpacked(homework, "homework5", tmp_path / "autograder")
    source = root / "source/private/course/source/homework5/homework5.ipynb"
    source.write_text(source.read_text("utf-8").replace("is_spam.sum()", "1 / 0"), "utf-8")  # it is not run again
    peek = f"open({str(root / 'source/private/assignment.json')!r}).read()\n"
    answers = reference_answers()
    answers |= {"q1a": peek + answers["q1a"], "q2a": answers["q2a"] + "\nvendor_nir = 0.5"}
    results = run(root, filled_in(blank_homework, answers))
    assert [sum(test[points] for test in results["tests"]) for points in ("score", "max_score")] == [82, 84]
    assert {test["visibility"] for test in results["tests"]} == {"after_published"}
    assert "coin" in results["tests"][2]["output"] and "coin" not in results["output"] and "score" not in results
    assert "was skipped" in results["tests"][-1]["output"]


def test_there_are_always_results(quiz, solved_quiz, tmp_path):
    root = unpacked(quiz, "quiz", tmp_path / "autograder")
    results = run(root, json.dumps(solved_quiz)[:99])
    assert "cut short" in results["output"] and results["extra_data"] == {"status": "unreadable"}
    results = run(root, edited(solved_quiz, total="from absent import total"))
    assert results["tests"][1]["name"] == "Adding up (for a person to check)"
    (root / "source/private/assignment.json").write_text("")
    results = run(root, solved_quiz)
    assert "could not finish" in results["output"] and results["extra_data"] == {"status": "needs_marking"}


def test_a_solution_that_outgrows_gradescopes_defaults_is_refused(quiz):
    greedy = edited(QUIZ, given="import math\nroom = bytearray(500 * 2**20)\nprices = [3, 4, 5]")
    write_files(quiz, {"source/quiz/quiz.ipynb": greedy, "nbgrader_config.py": "c.Execute.timeout = 300"})
    assert limits_of(Course(quiz)).submission_seconds == 480
    with pytest.raises(AutograderError, match="fails t2 within 320 MB"):
        write_zip(Course(quiz), "quiz")
    write_files(quiz, {"nbgrader_config.py": "c.Limits.memory_mb = 1000"})
    assert write_zip(Course(quiz), "quiz")[0].exists()
