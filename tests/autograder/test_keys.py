"""Which tests are judged, and when their key can be trusted."""

import json
import shutil

import pytest
from commands import stock
from support import code, edited, grade, notebook_of, solution, stored, tagged, write_files

from autograder import files
from autograder.commands.release import release
from autograder.course import Course
from autograder.errors import AutograderError


def released(root, given, answer, test="hidden.report('x')"):
    cells = [
        tagged(code("import random\nimport numpy as np\nfrom classeval.checks import hidden"), "setup", locked=True),
        tagged(solution("", "warm_up = 1"), "first", solution=True),
        tagged(code(given), "given", locked=True),
        tagged(solution("", answer), "answer", solution=True),
        tagged(code(f"### BEGIN HIDDEN TESTS\n{test}\n### END HIDDEN TESTS"), "q", grade=True, locked=True, points=5),
    ]
    write_files(root, {"source/quiz/quiz.ipynb": notebook_of(cells)})
    release(Course(root), "quiz")
    return json.loads((root / "release/quiz/quiz.ipynb").read_bytes())


def scores(root, **notebooks):
    write_files(root, {f"submitted/{name}/quiz/quiz.ipynb": notebook for name, notebook in notebooks.items()})
    return {student: row["score"] for student, row in grade(root).rows.items()}


def test_a_test_is_judged_because_the_reference_reported_in_it(tmp_path):
    blank = released(tmp_path, "n = 7", "x = n * 6", "hidden.report('x')\nassert type(x) is int")
    answers = {"right": "x = 42", "wrong": "x = 41", "fails_assert": "x = 42.0"}
    notebooks = {name: edited(blank, answer=answer) for name, answer in answers.items()}
    assert scores(tmp_path, blank=blank, **notebooks) == {"blank": "0", "right": "5", "wrong": "0", "fails_assert": "0"}


def test_unseeded_given_numbers_are_the_same_for_the_key_and_every_student(tmp_path):
    given = "data = [*np.random.rand(9), random.random(), np.random.default_rng().normal()]"
    blank = released(tmp_path, given, "x = np.mean(data)")
    right = edited(blank, first="np.random.seed(1); np.random.rand(5); random.random()", answer="x = sum(data) / 11")
    assert scores(tmp_path, right=right, wrong=edited(right, answer="x = max(data)")) == {"right": "5", "wrong": "0"}
    stock(tmp_path, "autograde", "quiz", "--force", "--student", "right")
    with Course(tmp_path).gradebook() as gradebook:
        assert gradebook.find_submission("quiz", "right").score == 5


def test_a_seed_in_the_source_is_left_alone(tmp_path):
    blank = released(tmp_path, "np.random.seed(0)", "x = np.random.rand()")
    assert scores(tmp_path, typed=edited(blank, answer="x = 0.5488")) == {"typed": "5"}


@pytest.mark.parametrize(
    ("given", "answer"), [("n = 9", "x = np.random.rand(n)"), ("import os; data = list(os.urandom(9))", "x = data")]
)
def test_a_key_that_rests_on_luck_is_refused(tmp_path, given, answer):
    with pytest.raises(AutograderError, match="different values for q each time"):
        released(tmp_path, given, answer)


@pytest.mark.parametrize("changed", ["data/spam.csv", "classeval/roc.py", "shared"])
def test_the_key_is_made_again_and_results_stand_when_our_data_or_code_changes(
    quiz, solved_quiz, tmp_path, monkeypatch, changed
):
    ours = files.classeval_files()
    paths = ours | {"shared": write_files(tmp_path, {"shared.csv": "1"}) / "shared.csv"}
    copy = tmp_path / "copy"
    shutil.copy(paths[changed], copy)
    if changed == "shared":
        write_files(quiz, {"nbgrader_config.py": f"c.Limits.readable = [{str(copy)!r}]"})
    else:
        monkeypatch.setattr(files, "classeval_files", lambda: ours | {changed: copy})
    inbox = write_files(tmp_path / "in", {"ada.ipynb": solved_quiz})
    assert [grade(quiz, inbox).run.graded for _ in range(2)] == [1, 0]
    copy.write_bytes(copy.read_bytes() + b"\n")
    made_with = stored(quiz).edition().versions
    assert grade(quiz, inbox).run.graded == 0 and stored(quiz).edition().versions != made_with
