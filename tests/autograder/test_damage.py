"""Stored files are damaged or lost, or a command is killed."""

import itertools
import shutil

import pytest
from support import Graded, adjusted, edited, export, grade, killed_at, mark, write_files
from term import changes, hand_in, in_gradebook

from autograder.errors import AutograderError

pytestmark = pytest.mark.usefixtures("no_workers")


STORED = [
    "gradebook.db",
    "autograded/101/quiz/quiz.ipynb",
    ".autograder/quiz/people/101.json",
    ".autograder/quiz/class.json",
    ".autograder/quiz/assignment.json",
    ".autograder/quiz/results/101/2/result.json",
    ".autograder/quiz/results/101/2/quiz.ipynb",
]


@pytest.fixture
def marked(quiz, week, solved_quiz):
    hand_in(quiz, "101.ipynb", edited(solved_quiz, why="Because."))
    mark(quiz, "101", "why", 0.5, "Say more.")
    return adjusted(quiz, excuse=["t1"])


@pytest.mark.parametrize("name", STORED)
def test_a_damaged_file_is_named_and_loses_nothing(quiz, week, marked, name):
    content = (quiz / name).read_bytes()
    (quiz / name).unlink() if name == "gradebook.db" else (quiz / name).write_bytes(content[: len(content) // 2])
    try:
        told = " ".join(export(quiz).problems)
    except AutograderError as error:
        told = str(error)
    assert Graded(quiz, "quiz").rows == marked.rows
    assert name.startswith("autograded") or name.removesuffix(".db") in told
    graded = week()
    assert (graded.rows, changes(graded), in_gradebook(quiz, "101")) == (marked.rows, changes(marked), 9.5)
    assert "Say more." in graded.table("worksheet.csv")[0]["Feedback comments"]


def test_the_gradebook_and_the_submitted_folder_can_stand_in_for_the_whole_store(quiz, week, marked):
    shutil.rmtree(quiz / ".autograder")
    assert week().rows == marked.rows


def test_results_that_hold_lost_marks_are_not_overwritten(quiz, week, marked):
    (quiz / "gradebook.db").unlink()
    (quiz / ".autograder/quiz/people/101.json").write_text('{"student": 7}')
    with pytest.raises(AutograderError, match=r"101.json is damaged, and the gradebook has no good copy"):
        week()
    (quiz / ".autograder/quiz/people/101.json").unlink()
    with pytest.raises(AutograderError, match=r"The marks of 1 student\(s\), such as 101, are gone"):
        week()
    assert Graded(quiz, "quiz").rows == marked.rows
    (quiz / "results/quiz").rename(quiz / "results/before")
    assert week()["102"]["score"] == marked["102"]["score"]


def test_a_file_that_is_valid_json_and_not_ours_is_damage_too(quiz, marked):
    write_files(quiz, {".autograder/quiz/class.json": "{}"})
    graded = export(quiz)
    assert graded.rows == marked.rows and "class.json is damaged. It has been restored" in graded.problems[-1]


def test_a_newer_format_is_refused(quiz, week):
    path = quiz / ".autograder/quiz/people/101.json"
    path.write_text(path.read_text().replace('"format": 2', '"format": 3'))
    with pytest.raises(AutograderError, match="newer classeval"):
        export(quiz)


def test_a_kill_at_any_write_leaves_no_wrong_grade(quiz, solved_quiz, tmp_path):
    hand_in(quiz, "ada.ipynb", edited(solved_quiz, why="Because."))
    mark(quiz, "ada", "why", 1)
    new = write_files(tmp_path / "new", {"ada.ipynb": edited(solved_quiz, why="Changed.", total="total = 1")})
    for moment in itertools.count(1):
        course = shutil.copytree(quiz, tmp_path / str(moment))
        with killed_at(moment) as stopped:
            grade(course, new)
        if not stopped:
            break
        assert export(course)["ada"]["score"] in ("10", "")
        row = grade(course, new)["ada"]
        assert (row["auto_score"], row["score"]) == ("6", "") and "Earlier mark: 1" in row["note"]
        assert adjusted(course, "ada", attempt=1)["ada"]["score"] == "10"
    assert moment > 10
