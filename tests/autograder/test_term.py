"""A term's events, one at a time. The quiz is worth 2 + 3 + 4 automatic points and 1 written."""

import itertools
import json
import re
import shutil

import pytest
from commands import autograder, autograder_from_cold, stock
from support import (
    QUIZ,
    QUIZ_ANSWERS,
    UNCONFINED,
    Graded,
    adjusted,
    after,
    code,
    download,
    edited,
    export,
    grade,
    killed_at,
    mark,
    notebook_of,
    statuses,
    stripped,
    tagged,
    write_files,
    zipped,
)

from autograder import grade_class
from autograder.course import Course
from autograder.errors import AutograderError

pytestmark = pytest.mark.usefixtures("no_workers")

ON_TIME = "Submitted for grading"


def worth(points):
    def change(cell):
        cell["metadata"]["nbgrader"]["points"] = points
        return [cell]

    return change


def changes(graded):
    return [(row["student"], row["before"], row["after"], row["why"]) for row in graded.table("changes.csv")]


def in_gradebook(root, student):
    with Course(root).gradebook() as gradebook:
        return gradebook.find_submission("quiz", student).score


@pytest.fixture
def week(quiz, solved_quiz, tmp_path):
    """101 has 9, 102 has 5, and 103 has handed in nothing. Calling it repeats the week's command."""
    files = download(tmp_path / "download.zip", {101: solved_quiz, 102: edited(solved_quiz, root="")})
    sheet = statuses(tmp_path / "w.csv", {101: ON_TIME, 102: ON_TIME, 103: "No submission"})
    grade(quiz, files, worksheet=sheet)
    return lambda **options: grade(quiz, files, worksheet=sheet, **options)


def hand_in(quiz, name, notebook, **options):
    return grade(quiz, write_files(quiz.parent / "late", {name: notebook}) / name, **options)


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


# Status: (the score at 10% a day, words of the note)
LATE = {
    ON_TIME: ("9", ""),
    f"{ON_TIME} - 5 mins 2 secs late": ("8", "5 minutes 2 seconds late"),
    f"{ON_TIME} - 1 day 2 hours late - Extension granted until: 8 March 2027, 9:00 PM": ("7", "1 day 2 hours late"),
    f"{ON_TIME} - Graded - Extension granted until: Monday, 8 March 2027, 9:00 PM": ("9", ""),
    f"{ON_TIME} - 3 days late": ("6", "3 points were taken off"),
    f"{ON_TIME} - 1 year 3 days late": ("0", "9 points were taken off"),
    "Draft (not submitted) - Assignment is overdue by: 2 days 1 hour": ("", "cannot be told"),
    "Zur Bewertung abgegeben - 2 Tage zu spät": ("", "cannot be told"),
}


def test_lateness_is_always_noted_and_charged_only_when_asked(quiz, solved_quiz, tmp_path):
    files = download(tmp_path / "d.zip", dict.fromkeys(range(1, len(LATE) + 1), solved_quiz))
    graded = grade(quiz, files, worksheet=statuses(tmp_path / "w.csv", dict(enumerate(LATE, 1))))
    assert {row["score"] for row in graded.rows.values()} == {"9"} and graded["5"]["note"] == "Handed in 3 days late."
    graded = adjusted(quiz, late_penalty=10)
    for row, (score, words) in zip(graded.rows.values(), LATE.values(), strict=True):
        assert row["score"] == score and (words in row["note"] if words else not row["note"])
    graded = adjusted(quiz, "5", extend=1.5)
    assert graded["5"]["score"] == "7"
    assert "An extension of 1 day 12 hours" in graded.pages()["Student 5_5_assignsubmission_file/feedback.html"]
    assert adjusted(quiz, "8", days_late=2)["8"]["score"] == "7"
    assert [row["score"] for row in adjusted(quiz, days_late=0).rows.values()][-3:] == ["0", "9", "7"]
    assert {row["score"] for row in adjusted(quiz, late_penalty=10, undo=True).rows.values()} == {"9"}


def test_a_replacement_does_not_inherit_the_time_of_the_first_file(quiz, week, solved_quiz, tmp_path):
    adjusted(quiz, late_penalty=10)
    adjusted(quiz, "103", extend=1)
    assert hand_in(quiz, "102.ipynb", solved_quiz)["102"]["score"] == ""
    assert week()["102"]["score"] == ""
    second = download(
        tmp_path / "second.zip", {101: edited(solved_quiz, double="def double(y): return y + y"), 103: solved_quiz}
    )
    assert grade(quiz, second)["101"]["score"] == ""
    fresh = statuses(
        tmp_path / "fresh.csv", {101: f"{ON_TIME} - 2 days late", 102: ON_TIME, 103: f"{ON_TIME} - 2 days late"}
    )
    expected = ["7", "", "8"]
    assert [row["score"] for row in export(quiz, fresh).rows.values()] == expected
    assert [row["score"] for row in week().rows.values()] == expected
    assert adjusted(quiz, "101", attempt=1)["101"]["score"] == "9"


def test_a_later_submission_does_not_make_an_earlier_attempt_late(quiz, solved_quiz, tmp_path):
    def sheet(name, status, when):
        header = "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission)"
        return write_files(tmp_path, {name: f"{header}\nParticipant 1,Student 1,{status},,10,{when}"}) / name

    first = download(tmp_path / "1.zip", {1: edited(solved_quiz, root="")})
    adjusted(quiz, late_penalty=10)
    grade(quiz, first, worksheet=sheet("1.csv", ON_TIME, "Monday"))
    fresh = sheet("2.csv", f"{ON_TIME} - 2 days late", "Friday")
    for row in (export(quiz, fresh)["1"], grade(quiz, first, worksheet=fresh)["1"]):
        assert row["score"] == "5" and "Moodle has a later submission, 2 days late" in row["note"]
    row = grade(quiz, download(tmp_path / "2.zip", {1: solved_quiz}), worksheet=fresh)["1"]
    assert row["score"] == "7" and "later submission" not in row["note"]
    assert export(quiz, sheet("3.csv", f"{ON_TIME} - 1 day late", "Friday"))["1"]["score"] == "8"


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


def test_an_excusal_is_not_dropped_when_its_question_is_renamed(quiz, week):
    adjusted(quiz, "102", excuse=["t3"])
    write_files(quiz, {"source/quiz/quiz.ipynb": json.dumps(QUIZ).replace('"t3"', '"roots"')})
    assert "quiz/t3 is excused, but is no longer a question" in week()["102"]["note"]
    adjusted(quiz, "102", excuse=["roots"])
    assert adjusted(quiz, "102", excuse=["t3"], undo=True)["102"]["score"] == "8.3333"


def test_a_mended_test_with_a_typing_error_gives_no_zeros(quiz, week):
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, t2="assert totl == 12", t1=worth(1))})
    assert "crashes on the reference solution too" in week()["101"]["note"]
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, t1=worth(1))})
    assert week().run.published.problems[-1].startswith("The maximum went from 10 to 9")


def test_a_courses_own_rule_gets_moodles_lateness(quiz, solved_quiz, tmp_path):
    write_files(quiz, {"nbgrader_config.py": "c.LateSubmissionPlugin.penalty_method = 'zero'"})
    with Course(quiz).gradebook() as gradebook:
        gradebook.update_or_create_assignment("quiz", duedate="2027-03-08 12:00:00 UTC")
    write_files(
        quiz / "submitted/2/quiz",
        {"quiz.ipynb": edited(solved_quiz, root=""), "timestamp.txt": "2027-03-01 09:00:00 UTC"},
    )
    assert grade(quiz)["2"]["score"] == "5"
    sheet = statuses(tmp_path / "w.csv", {1: f"{ON_TIME} - 9 days late"})
    assert grade(quiz, download(tmp_path / "d.zip", {1: solved_quiz}), worksheet=sheet)["1"]["score"] == "0"
    assert hand_in(quiz, "2.ipynb", solved_quiz)["2"]["score"] == ""
    with Course(quiz).gradebook() as gradebook:
        gradebook.update_or_create_submission("quiz", "2", timestamp="2027-03-02 09:00:00 UTC")
    assert export(quiz)["2"]["score"] == "9"
    (quiz / "gradebook.db").unlink()
    assert [row["score"] for row in export(quiz).rows.values()] == ["0", "9"]


def test_canvas_charges_for_lateness_itself(quiz, solved_quiz, tmp_path):
    grade(quiz, write_files(tmp_path, {"s.zip": zipped({"ada_LATE_4021_88_quiz.ipynb": solved_quiz})}) / "s.zip")
    row = adjusted(quiz, late_penalty=10)["4021"]
    assert row["score"] == "9" and "late" in row["note"]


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


def test_a_mark_waits_when_its_question_is_worth_less(quiz):
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, why=worth(5))})
    grade_class.release(Course(quiz), "quiz")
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
    assert (export(quiz)["101"]["score"], export(quiz)["101"]["max_score"]) == ("9", "10")


def test_a_mended_key_is_told_and_an_override_below_it_waits(quiz, week, solved_quiz):
    hand_in(quiz, "103.ipynb", edited(solved_quiz, total="total = 13"))
    mark(quiz, "103", "t2", 1)
    earlier = changes(export(quiz))
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, t2="assert total == 13")})
    graded = week()
    assert changes(graded)[: len(earlier)] == earlier
    assert [row[:3] for row in changes(graded)[len(earlier) :]] == [
        ("101", "9", "6"),
        ("102", "5", "2"),
        ("103", "7", ""),
    ]
    assert "does not earn full marks on t2" in graded.run.published.problems[0]
    assert changes(graded)[-2][3] == "Regraded: “Adding up” from 3 to 0."
    assert "The automatic score is now 3, which is above the typed one. Earlier mark: 1 of 3." in graded["103"]["note"]


def test_an_interrupted_regrade_is_finished_by_any_later_one(quiz, week, solved_quiz):
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, t1=worth(1))})
    with killed_at(4) as stopped:
        week()
    assert stopped and "" in [row["score"] for row in export(quiz).rows.values()][:2]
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


def test_a_team_is_adjusted_as_a_team(quiz, solved_quiz, tmp_path):
    sheet = "Identifier,Full name,Status,Group,Grade,Maximum grade\n"
    sheet += f"Participant 8,Ada,{ON_TIME} - 2 days late,Owls,,10\nParticipant 9,Ben,{ON_TIME} - 2 days late,Owls,,10\n"
    write_files(tmp_path, {"w.csv": sheet, "d.zip": zipped({"Owls_7_assignsubmission_file/quiz.ipynb": solved_quiz})})
    adjusted(quiz, late_penalty=10)
    assert grade(quiz, tmp_path / "d.zip", worksheet=tmp_path / "w.csv")["7"]["score"] == "7"
    with pytest.raises(AutograderError, match=r"Ben is graded with Owls \(7\)"):
        adjusted(quiz, "Ben", extend=1)
    assert [row["Grade"] for row in adjusted(quiz, "Owls", extend=1).table("worksheet.csv")] == ["8.00", "8.00"]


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
