"""Resubmissions and late files: every attempt is kept, and the right one counts."""

import pytest
from support import (
    QUIZ,
    adjusted,
    code,
    edited,
    export,
    grade,
    mark,
    notebook_of,
    statuses,
    tagged,
    write_files,
    zipped,
)
from term import ON_TIME, changes, hand_in, in_gradebook, worth

from autograder.course import Course
from autograder.errors import AutograderError

pytestmark = pytest.mark.usefixtures("no_workers")


def test_a_correction_outlives_a_repeat_of_the_download(quiz, week, solved_quiz):
    assert hand_in(quiz, "102.ipynb", solved_quiz)["102"]["score"] == "9"
    graded = week()
    assert (graded["102"]["score"], graded.run.graded, in_gradebook(quiz, "102")) == ("9", 0, 9)
    assert changes(graded) == [("102", "5", "9", "Attempt 2 counts, from 102.ipynb.")]

    graded = adjusted(quiz, "102", attempt=1)
    assert (graded["102"]["score"], in_gradebook(quiz, "102")) == ("5", 5)
    assert "x ** 0.5" not in (quiz / "submitted/102/quiz/quiz.ipynb").read_text()
    assert "as chosen by the instructor" in graded.pages()["Student 102_102_assignsubmission_file/feedback.html"]
    assert adjusted(quiz, "Student 102", attempt=1, undo=True)["102"]["score"] == "9"


def test_the_newest_readable_attempt_counts(quiz, week):
    row = hand_in(quiz, "101.pdf", "%PDF")["101"]
    assert row["score"] == "9" and "the newest cannot be read: 101.pdf is a PDF" in row["note"]
    with pytest.raises(AutograderError, match="Attempt 2 cannot count"):
        adjusted(quiz, "101", attempt=2)


def test_a_mark_comes_back_with_its_answer(quiz, week, solved_quiz):
    hand_in(quiz, "101.ipynb", edited(solved_quiz, why="First."))
    mark(quiz, "101", "why", 0.5, "Say more.")
    row = hand_in(quiz, "101.ipynb", edited(solved_quiz, why="Second."))["101"]
    assert row["score"] == "" and "Earlier mark: 0.5 of 1. Earlier comment: Say more." in row["note"]
    mark(quiz, "101", "why", 1)
    graded = hand_in(quiz, "101.ipynb", edited(solved_quiz, why="First.", total="total = 1"))
    assert (graded["101"]["score"], in_gradebook(quiz, "101")) == ("6.5", 6.5)
    assert "Say more." in graded.table("worksheet.csv")[0]["Feedback comments"]
    assert adjusted(quiz, "101", attempt=3)["101"]["score"] == "10"
    mark(quiz, "101", "why", 0)
    assert changes(export(quiz))[-1] == ("101", "10", "9", "Marked: “Why” from 1 to 0.")


def test_an_older_attempt_is_run_when_it_is_chosen(quiz, week, solved_quiz):
    hand_in(quiz, "102.ipynb", solved_quiz)
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, t1=worth(1))})
    week()
    assert adjusted(quiz, "102", attempt=1)["102"]["score"] == "4"


def test_a_file_edited_in_the_submitted_folder_is_an_attempt(quiz, week, solved_quiz):
    write_files(quiz, {"submitted/102/quiz/quiz.ipynb": solved_quiz})
    assert "Run `autograder grade`" in export(quiz)["102"]["note"]
    assert week()["102"]["score"] == "9"


def test_a_late_file_from_a_missing_student(quiz, solved_quiz, tmp_path):
    work = {"Student 101_101_assignsubmission_file/quiz.ipynb": solved_quiz, "stray.txt": ""}
    sheet = statuses(tmp_path / "w.csv", {101: ON_TIME, 103: "No submission"})
    grade(quiz, write_files(tmp_path, {"d.zip": zipped(work)}) / "d.zip", worksheet=sheet)
    graded = hand_in(quiz, "103.ipynb", solved_quiz)
    assert "Student 103_103_assignsubmission_file_feedback.html" in graded.pages()
    assert graded.run.published.problems == ["stray.txt matches no student."]
    assert changes(graded) == [("103", "", "9", "Attempt 1 counts, from 103.ipynb.")]
    with Course(quiz).gradebook() as gradebook:
        assert (gradebook.find_student("103").first_name, gradebook.find_student("103").last_name) == ("Student", "103")


def test_a_file_named_after_nobody_is_refused(quiz, week, solved_quiz):
    with pytest.raises(AutograderError, match=r"nobody's id.*Student 102 \(102\)"):
        hand_in(quiz, "Student 102.ipynb", solved_quiz)
    assert list(export(quiz).rows) == ["101", "102", "103"]


def test_a_resubmission_that_lacks_work_is_pointed_out(quiz, week, blank_quiz):
    assert "may be the blank notebook" in hand_in(quiz, "101.ipynb", blank_quiz)["101"]["note"]


def test_one_corrected_notebook_of_two_waits(tmp_path):
    def part(name, value):
        test = tagged(code(f"assert {name} == 1"), f"test_{name}", grade=True, locked=True, points=1)
        return notebook_of([tagged(code(f"{name} = {value}"), name, solution=True), test])

    course = write_files(
        tmp_path / "course", {f"source/quiz/{name}.ipynb": part(name, 1) for name in ("apples", "pears")}
    )
    write_files(tmp_path / "in/ada", {"apples.ipynb": part("apples", 1), "pears.ipynb": part("pears", 2)})
    grade(course, tmp_path / "in")
    row = hand_in(course, "ada.ipynb", part("pears", 1))["ada"]
    assert row["score"] == "" and "An earlier attempt may have apples.ipynb" in row["note"]
    assert adjusted(course, "ada", attempt=2)["ada"]["status"] == "graded"
