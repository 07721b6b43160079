"""The source changes after grading, or nbgrader itself grades again."""

import json

import pytest
from commands import stock
from support import (
    QUIZ,
    QUIZ_ANSWERS,
    Graded,
    adjusted,
    after,
    code,
    edited,
    export,
    grade,
    killed_at,
    mark,
    stripped,
    tagged,
    write_files,
)
from term import changes, hand_in, in_gradebook, with_total, worth

from autograder.commands.release import release
from autograder.course import Course
from autograder.errors import AutograderError

pytestmark = pytest.mark.usefixtures("no_workers")


def published(quiz):
    return {path.name: path.read_bytes() for path in (quiz / "results/quiz").glob("*.*") if path.name != "handout.zip"}


@pytest.mark.parametrize("is_released", [False, True])
def test_a_corrected_source_publishes_nothing_until_it_is_graded(quiz, week, is_released):
    before = published(quiz)
    write_files(quiz, {"source/quiz/quiz.ipynb": with_total(13)})
    if is_released:
        release(Course(quiz), "quiz")
    for command in (export, lambda course: adjusted(course, excuse=["t1"])):
        with pytest.raises(AutograderError, match="has changed since the class was graded"):
            command(quiz)
    assert published(quiz) == before
    assert week()["101"]["score"] == "6"


def test_running_the_source_or_putting_it_back_regrades_nobody(quiz, week):
    write_files(quiz, {"source/quiz/quiz.ipynb": with_total(13)})
    release(Course(quiz), "quiz")
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, total=lambda cell: [cell | {"execution_count": 4}])})
    graded = week()
    assert (graded.run.graded, graded["101"]["score"], changes(graded)) == (0, "9", [])


def test_a_test_that_the_reference_fails_gives_no_zeros_and_no_points(quiz, week, solved_quiz):
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, t2="assert total == 21")})
    graded = hand_in(quiz, "102.ipynb", edited(solved_quiz, total="total = 21"))
    assert [(graded[one]["t2"], graded[one]["score"]) for one in ("101", "102")] == [("", "")] * 2
    assert "Correct the test or the solution" in graded.run.published.problems[0]


def test_work_for_an_earlier_given_waits_and_work_for_the_new_one_does_not(quiz, solved_quiz):
    write_files(quiz, {"source/quiz/quiz.ipynb": json.dumps(QUIZ).replace("4, 5]", "4, 6]").replace("== 12", "== 13")})
    release(Course(quiz), "quiz")
    new = edited(json.loads((quiz / "release/quiz/quiz.ipynb").read_bytes()), **QUIZ_ANSWERS)
    work = {"old": edited(solved_quiz, total="total = 12"), "new": edited(new, total="total = 12"), "any": solved_quiz}
    work["untagged"] = stripped(work["old"])
    graded = grade(quiz, write_files(quiz.parent / "in", {f"{name}.ipynb": one for name, one in work.items()}))
    assert {name: graded[name]["t2"] for name in work} == {"old": "", "new": "0", "any": "3", "untagged": ""}
    assert "from an earlier edition" in graded["old"]["note"] and graded["any"]["score"] == "9"


def test_an_override_is_told_from_the_automatic_score_even_while_the_total_waits(quiz, solved_quiz):
    hand_in(quiz, "ada.ipynb", edited(solved_quiz, why="Because."))
    mark(quiz, "ada", "t3", 2)
    export(quiz)
    mark(quiz, "ada", "why", 1)
    assert changes(export(quiz)) == [("ada", "", "8", "Marked: “Roots” from 4 to 2.")]


def test_a_mended_test_with_a_typing_error_gives_no_zeros(quiz, week):
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, t2="assert totl == 12", t1=worth(1))})
    assert "crashes on the reference solution too" in week()["101"]["note"]
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, t1=worth(1))})
    assert week().run.published.problems[-1].startswith("The maximum went from 10 to 9")


def test_a_mark_waits_when_its_question_is_worth_less(quiz):
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, why=worth(5))})
    release(Course(quiz), "quiz")
    handed_out = json.loads((quiz / "release/quiz/quiz.ipynb").read_bytes())
    hand_in(quiz, "ada.ipynb", edited(handed_out, why="Because.", **QUIZ_ANSWERS))
    mark(quiz, "ada", "why", 5, "Good.")
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, why=worth(2))})
    graded = grade(quiz)
    assert (graded["ada"]["score"], graded["ada"]["note"]) == (
        "",
        "Why: The question is now worth 2. Earlier mark: 5 of 5.",
    )
    for slip_of_the_finger in (20, -1):
        mark(quiz, "ada", "why", slip_of_the_finger)
        assert "must be from 0 to 2" in export(quiz)["ada"]["note"]
    mark(quiz, "ada", "why", 2)
    graded = export(quiz)
    assert graded["ada"]["score"] == "11" and "Good." in graded.page("ada")


@pytest.mark.parametrize(
    ("name", "notebook", "told"),
    [
        ("quiz-Copy1", edited(QUIZ, t1=None, t2=None), "is a copy of quiz.ipynb"),
        ("old", QUIZ, "is a copy of"),
        ("draft", edited(QUIZ, t1=None, t2=None, t3=None), "draft.ipynb was never released"),
        (
            "quiz",
            edited(QUIZ, why=after(tagged(code("x = 1"), "new", solution=True))),
            "cell new of quiz.ipynb was never",
        ),
    ],
)
def test_a_stray_notebook_in_the_source_moves_no_grade(quiz, week, name, notebook, told):
    write_files(quiz, {f"source/quiz/{name}.ipynb": notebook})
    with pytest.raises(AutograderError, match=told):
        week()
    assert [Graded(quiz, "quiz")["101"][column] for column in ("score", "max_score")] == ["9", "10"]


def test_a_mended_key_is_told_and_an_override_below_it_waits(quiz, week, solved_quiz):
    hand_in(quiz, "103.ipynb", edited(solved_quiz, total="total = 13"))
    mark(quiz, "103", "t2", 1)
    earlier = changes(export(quiz))
    write_files(quiz, {"source/quiz/quiz.ipynb": with_total(13)})
    graded = week()
    assert changes(graded)[: len(earlier)] == earlier
    assert [row[:3] for row in changes(graded)[len(earlier) :]] == [
        ("101", "9", "6"),
        ("102", "5", "2"),
        ("103", "7", ""),
    ]
    assert changes(graded)[-2][3] == "Regraded: “Adding up” from 3 to 0."
    assert "The automatic score is now 3, which is above the typed one. Earlier mark: 1 of 3." in graded["103"]["note"]


def test_an_interrupted_regrade_is_finished_by_any_later_one(quiz, week, solved_quiz):
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, t1=worth(1))})
    with killed_at(4) as stopped:
        week()
    assert stopped
    with pytest.raises(AutograderError, match="has changed since the class was graded"):
        export(quiz)
    assert [row["score"] for row in hand_in(quiz, "103.ipynb", solved_quiz).rows.values()] == ["8", "4", "8"]


def test_plain_nbgrader_changes_no_published_score_and_clears_no_mark(quiz, solved_quiz):
    repaired = edited(solved_quiz, why="Because.")
    repaired["cells"][3:5] = stripped(repaired)["cells"][3:5]
    hand_in(quiz, "ada.ipynb", repaired)
    hand_in(quiz, "ben.ipynb", edited(solved_quiz, total="from absent import total"))
    mark(quiz, "ada", "why", 1)
    with Course(quiz).gradebook() as gradebook:
        gradebook.find_grade("t1", "quiz", "quiz", "ada").auto_score = 0
        gradebook.db.commit()
    stock(quiz, "autograde", "quiz", "--force")
    for graded in (export(quiz), grade(quiz, force=True)):
        assert (graded["ada"]["score"], in_gradebook(quiz, "ada"), graded["ben"]["score"]) == ("10", 10, "")


@pytest.mark.parametrize("has_tags", [True, False])
def test_a_prompt_that_was_since_reworded_is_no_answer(quiz, blank_quiz, has_tags):
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, ask4="## Reasons\n\nWhat do we gain from testing?")})
    release(Course(quiz), "quiz")
    old = edited(blank_quiz, **{cell: text for cell, text in QUIZ_ANSWERS.items() if cell != "why"})
    work = {
        "blank": old,
        "typed": edited(old, ask4="## Why\n\nSay in a sentence why tests matter.\n\nThey catch faults."),
    }
    handed_in = {f"{name}.ipynb": one if has_tags else stripped(one) for name, one in work.items()}
    graded = grade(quiz, write_files(quiz.parent / "in", handed_in))
    assert (graded["blank"]["why"], graded["typed"]["why"]) == ("0", "")
