"""The Gradescope zip, unpacked and run as Gradescope runs it."""

import json

import pytest
from support import QUIZ, edited, needs_confinement, run_on_gradescope, unpacked_for_gradescope, write_files

from autograder.course import Course
from autograder.demo.students import filled_in, reference_answers
from autograder.errors import AutograderError
from autograder.gradescope import limits_of, write_zip

pytestmark = needs_confinement


def test_homework5_is_graded_with_the_key_in_the_zip(homework, blank_homework, tmp_path):
    root = unpacked_for_gradescope(homework, "homework5", tmp_path / "autograder")
    source = root / "source/private/course/source/homework5/homework5.ipynb"
    source.write_text(source.read_text("utf-8").replace("is_spam.sum()", "1 / 0"), "utf-8")  # it is not run again
    peek = f"open({str(root / 'source/private/assignment.json')!r}).read()\n"
    answers = reference_answers()
    answers |= {"q1a": peek + answers["q1a"], "q2a": answers["q2a"] + "\nvendor_nir = 0.5"}
    results = run_on_gradescope(root, filled_in(blank_homework, answers))
    assert [sum(test[points] for test in results["tests"]) for points in ("score", "max_score")] == [82, 84]
    assert {test["visibility"] for test in results["tests"]} == {"after_published"}
    assert "coin" in results["tests"][2]["output"] and "coin" not in results["output"] and "score" not in results
    assert "was skipped" in results["tests"][-1]["output"]


def test_there_are_always_results(quiz, solved_quiz, tmp_path):
    root = unpacked_for_gradescope(quiz, "quiz", tmp_path / "autograder")
    results = run_on_gradescope(root, json.dumps(solved_quiz)[:99])
    assert "cut short" in results["output"] and results["extra_data"] == {"status": "unreadable"}
    results = run_on_gradescope(root, edited(solved_quiz, total="from absent import total"))
    assert results["tests"][1]["name"] == "Adding up (for a person to check)"
    (root / "source/private/assignment.json").write_text("")
    results = run_on_gradescope(root, solved_quiz)
    assert "could not finish" in results["output"] and results["extra_data"] == {"status": "needs_marking"}


def test_a_solution_that_outgrows_gradescopes_defaults_is_refused(quiz):
    greedy = edited(QUIZ, given="import math\nroom = bytearray(500 * 2**20)\nprices = [3, 4, 5]")
    write_files(quiz, {"source/quiz/quiz.ipynb": greedy, "nbgrader_config.py": "c.Execute.timeout = 300"})
    assert limits_of(Course(quiz)).submission_seconds == 480
    with pytest.raises(AutograderError, match="fails t2 within 320 MB"):
        write_zip(Course(quiz), "quiz")
    write_files(quiz, {"nbgrader_config.py": "c.Limits.memory_mb = 1000"})
    assert write_zip(Course(quiz), "quiz")[0].exists()
