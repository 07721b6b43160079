"""Stored files are damaged or lost, or a command is killed."""

import itertools
import shutil

import pytest
from support import Graded, adjusted, edited, export, grade, killed_at, mark, stored, write_files
from term import changes, hand_in, in_gradebook

from autograder import files
from autograder.errors import AutograderError

pytestmark = pytest.mark.usefixtures("no_workers")


@pytest.fixture
def marked(quiz, week, solved_quiz):
    hand_in(quiz, "101.ipynb", edited(solved_quiz, why="Because."))
    mark(quiz, "101", "why", 0.5, "Say more.")
    return adjusted(quiz, excuse=["t1"])


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def graded_notebook(quiz):
    return stored(quiz).record.path_of(files.digest([(quiz / "autograded/101/quiz/quiz.ipynb").read_bytes()]))


ACCIDENTS = {
    "The gradebook was missing": lambda quiz: (quiz / "gradebook.db").unlink(),
    "": lambda quiz: halve(quiz / "autograded/101/quiz/quiz.ipynb"),
    "record.db was damaged": lambda quiz: halve(quiz / ".autograder/record.db"),
    "record.db was missing": lambda quiz: (quiz / ".autograder/record.db").unlink(),
    "is damaged. Nothing is lost": lambda quiz: halve(graded_notebook(quiz)),
    "is missing. Nothing is lost": lambda quiz: shutil.rmtree(quiz / ".autograder"),
}


@pytest.mark.parametrize("words", ACCIDENTS)
def test_damage_is_named_and_loses_nothing(quiz, week, marked, words):
    ACCIDENTS[words](quiz)
    try:
        told = " ".join(export(quiz).problems)
    except AutograderError as error:
        told = str(error)
    assert Graded(quiz, "quiz").rows == marked.rows and words in told
    graded = week()
    assert (graded.rows, changes(graded), in_gradebook(quiz, "101")) == (marked.rows, changes(marked), 9.5)
    assert "Say more." in graded.table("worksheet.csv")[0]["Feedback comments"]


def test_yesterdays_folder_copied_over_todays_loses_nothing(quiz, week, tmp_path):
    shutil.copytree(quiz / ".autograder", tmp_path / "yesterday")
    excused = adjusted(quiz, "102", excuse=["t3"])
    shutil.copytree(tmp_path / "yesterday", quiz / ".autograder", dirs_exist_ok=True)
    graded = export(quiz)
    assert graded.rows == excused.rows and "older than its newest snapshot" in graded.problems[-1]


def test_an_older_record_with_no_snapshot_is_told_and_takes_the_gradebooks_marks(quiz, week, tmp_path):
    shutil.copytree(quiz / ".autograder", tmp_path / "yesterday")
    mark(quiz, "101", "why", 1)
    export(quiz)
    shutil.copytree(tmp_path / "yesterday", quiz / ".autograder", dirs_exist_ok=True)
    shutil.rmtree(quiz / "snapshots")
    graded = export(quiz)
    assert graded["101"]["score"] == "10" and "The gradebook is newer" in graded.problems[-1]


def test_results_that_hold_lost_marks_are_not_overwritten(quiz, week, marked):
    shutil.rmtree(quiz / "snapshots")
    halve(quiz / ".autograder/record.db")
    with pytest.raises(AutograderError, match=r"record.db is damaged, and .* has no good copy"):
        week()
    (quiz / ".autograder/record.db").unlink()
    with pytest.raises(AutograderError, match="has grades that the course's record knows nothing of"):
        week()
    assert Graded(quiz, "quiz").rows == marked.rows
    (quiz / "results/quiz").rename(quiz / "results/before")
    assert week()["102"]["score"] == "5"


def test_a_newer_format_is_refused(quiz, week):
    with stored(quiz).record.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '99'")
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
