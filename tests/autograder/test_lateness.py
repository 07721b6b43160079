"""How late an attempt is, and what that costs."""

import pytest
from support import adjusted, download, edited, export, grade, statuses, write_files, zipped
from term import ON_TIME, hand_in

from autograder.course import Course

pytestmark = pytest.mark.usefixtures("no_workers")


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


@pytest.mark.parametrize("due", ["2027-01-02 23:59 -0500", "2027-01-02 23:59 America/New_York", "2027-01-03T04:59Z"])
def test_a_due_date_in_another_time_zone(quiz, solved_quiz, due):
    for student, stamp in {"ada": "2027-01-03 04:58:00 UTC", "ben": "2027-01-03 05:01:00 UTC"}.items():
        write_files(quiz / "submitted" / student / "quiz", {"quiz.ipynb": solved_quiz, "timestamp.txt": stamp})
    adjusted(quiz, due=due, late_penalty=10)
    assert [row["score"] for row in grade(quiz).rows.values()] == ["9", "8"]
    with Course(quiz).gradebook() as gradebook:
        assert str(gradebook.find_assignment("quiz").duedate) == "2027-01-03 04:59:00"
        gradebook.update_or_create_assignment("quiz", duedate="2027-01-04 00:00:00 UTC")
    assert [row["score"] for row in export(quiz).rows.values()] == ["9", "9"]
