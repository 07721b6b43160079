"""Excusals, extensions and the history, through `autograder adjust`."""

import json
import re

import pytest
from commands import autograder, autograder_from_cold
from support import QUIZ, UNCONFINED, Graded, adjusted, edited, export, grade, write_files, zipped
from term import ON_TIME, changes, hand_in

from autograder.errors import AutograderError

pytestmark = pytest.mark.usefixtures("no_workers")


def test_an_excused_question_leaves_both_sides(quiz, week, solved_quiz):
    hand_in(quiz, "101.ipynb", edited(solved_quiz, why="Not marked."))
    graded = adjusted(quiz, "102", excuse=["t3"])
    assert [graded["102"][column] for column in ("score", "max_score", "t3")] == ["8.3333", "10", ""]
    assert changes(graded)[-1] == ("102", "5", "8.3333", "Excused: Roots.")
    assert re.search(
        r"(?s)Excused: Roots.*Roots.*>excused<", graded.pages()["Student 102_102_assignsubmission_file/feedback.html"]
    )
    assert [row["score"] for row in adjusted(quiz, excuse=["why"]).rows.values()] == ["10", "10", ""]
    assert [row["score"] for row in adjusted(quiz, "102", undo=True).rows.values()] == ["10", "5.5556", ""]
    assert [row["score"] for row in adjusted(quiz, excuse=["Why"], undo=True).rows.values()] == ["", "5", ""]


@pytest.mark.parametrize(
    ("student", "asked", "told"),
    [
        ("Student 1O2", {"extend": 1}, r"no single student.*Student 102 \(102\)"),
        ("102", {"attempt": 2}, "no attempt 2"),
        (None, {"extend": 1}, "for one student"),
        ("102", {"late_penalty": 5}, "for the whole class"),
        (None, {"due": "01/02/2027 23:59"}, "--due cannot read"),
        (None, {"due": "2027-01-02 23:59 Mars/Olympus"}, "--due cannot read"),
        (None, {"late_penalty": 500}, "from 0 to 100"),
        ("102", {"extend": float("nan")}, "from 0 to"),
        ("102", {"extend": 1, "excuse": ["t9"]}, "Choose from: t1, t2, t3, why"),
        ("102", {"excuse": ["t1", "t2", "t3", "why"]}, "every question"),
    ],
)
def test_an_adjustment_that_makes_no_sense_changes_nothing(quiz, week, student, asked, told):
    before = Graded(quiz, "quiz").rows
    with pytest.raises(AutograderError, match=told):
        adjusted(quiz, student, **asked)
    assert export(quiz).rows == before


def test_adjust_as_an_instructor_types_it(quiz, week, solved_quiz):
    numbered = edited(QUIZ, ask2="## 2a. Adding up", ask3="## 2b. Roots")
    write_files(quiz, {"source/quiz/quiz.ipynb": numbered})
    hand_in(quiz, "102.ipynb", edited(solved_quiz, root="", total=""))
    shown = autograder_from_cold("adjust", "102", "--excuse", "2b", "--extend", "2", *UNCONFINED, cwd=quiz).stdout
    assert "Student 102 (102): 2 → 3.3333. Excused: 2b. Roots." in shown and "worksheet.csv" in shown
    shown = " ".join(autograder("adjust", "102", cwd=quiz).stdout.split())
    assert re.search(
        r"download.zip on time.*2 \(counts\).*102.ipynb unknown 2.*extension of 2 days.*5 First published", shown
    )
    assert adjusted(quiz, "102", excuse=["2"])["102"]["score"] == "6.6667"


def test_an_excusal_is_not_dropped_when_its_question_is_renamed(quiz, week):
    adjusted(quiz, "102", excuse=["t3"])
    write_files(quiz, {"source/quiz/quiz.ipynb": json.dumps(QUIZ).replace('"t3"', '"roots"')})
    assert "quiz/t3 is excused, but is no longer a question" in week()["102"]["note"]
    adjusted(quiz, "102", excuse=["roots"])
    assert adjusted(quiz, "102", excuse=["t3"], undo=True)["102"]["score"] == "8.3333"


def test_a_team_is_adjusted_as_a_team(quiz, solved_quiz, tmp_path):
    sheet = "Identifier,Full name,Status,Group,Grade,Maximum grade\n"
    sheet += f"Participant 8,Ada,{ON_TIME} - 2 days late,Owls,,10\nParticipant 9,Ben,{ON_TIME} - 2 days late,Owls,,10\n"
    write_files(tmp_path, {"w.csv": sheet, "d.zip": zipped({"Owls_7_assignsubmission_file/quiz.ipynb": solved_quiz})})
    adjusted(quiz, late_penalty=10)
    assert grade(quiz, tmp_path / "d.zip", worksheet=tmp_path / "w.csv")["7"]["score"] == "7"
    with pytest.raises(AutograderError, match=r"Ben is graded with Owls \(7\)"):
        adjusted(quiz, "Ben", extend=1)
    assert [row["Grade"] for row in adjusted(quiz, "Owls", extend=1).table("worksheet.csv")] == ["8.00", "8.00"]
