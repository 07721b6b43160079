"""Resubmissions and late files: every attempt is kept, and the right one counts."""

import zipfile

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


@pytest.mark.parametrize("name", ["102 (1)", "Student 102", "102_student", "quiz - 102", "Copy of 102", "102-Copy1"])
def test_an_emailed_file_is_matched_to_the_roster(quiz, week, solved_quiz, name):
    graded = hand_in(quiz, f"{name}.ipynb", solved_quiz)
    assert {student: row["score"] for student, row in graded.rows.items()} == {"101": "9", "102": "9", "103": ""}


@pytest.mark.parametrize(
    ("name", "told"),
    [("Studnet 102", r"no single student's.*Student 102 \(102\)"), ("999", "no single"), ("quiz", "whose work it is")],
)
def test_a_file_named_after_nobody_is_refused(quiz, week, solved_quiz, name, told):
    with pytest.raises(AutograderError, match=told):
        hand_in(quiz, f"{name}.ipynb", solved_quiz)
    assert list(export(quiz).rows) == ["101", "102", "103"]


def test_with_no_roster_files_named_after_the_work_are_nobodys(quiz, solved_quiz, tmp_path):
    names = ["ada", "quiz", "quiz (1)", "Untitled"]
    graded = grade(quiz, write_files(tmp_path / "in", {f"{name}.ipynb": solved_quiz for name in names}))
    assert list(graded.rows) == ["ada"] and len(graded.run.published.problems) == 3
    assert list(hand_in(quiz, "ada (1).ipynb", edited(solved_quiz, root="")).rows) == ["ada"]


def test_a_blank_notebook_after_a_good_one_waits(quiz, week, blank_quiz):
    row = hand_in(quiz, "101.ipynb", blank_quiz)["101"]
    assert row["score"] == "" and "may be the blank notebook" in row["note"]
    assert [adjusted(quiz, "101", attempt=number)["101"]["score"] for number in (1, 2)] == ["9", "0"]


@pytest.mark.parametrize("dated_by", ["worksheet", "zip"])
def test_what_was_uploaded_last_counts_even_if_it_was_seen_before(quiz, solved_quiz, tmp_path, dated_by):
    def uploaded(day, notebook):
        folder, entry = tmp_path / str(day), zipfile.ZipInfo("Ada_1_assignsubmission_file/quiz.ipynb")
        entry.date_time = (2027, 1, day if dated_by == "zip" else 1, 9, 0, 0)
        sheet = "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission)\n"
        sheet += f'Participant 1,Ada,{ON_TIME},,10,"Monday, {day} January 2027, 9:00 AM"'
        write_files(folder, {"d.zip": zipped({entry: notebook}), "w.csv": sheet})
        return grade(quiz, folder / "d.zip", worksheet=folder / "w.csv" if dated_by == "worksheet" else None)["1"]

    first, second = solved_quiz, edited(solved_quiz, root="")
    downloads = [(4, first), (5, second), (4, first), (6, first), (5, second), (3, edited(first, total=""))]
    assert [uploaded(*one)["score"] for one in downloads] == ["9", "5", "5", "9", "9", "9"]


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
