"""One person is one person all term, though Moodle gives them another number in each assignment."""

import csv
import io
import json
import os
import stat
import zipfile

import pytest
from commands import autograder
from support import QUIZ, Graded, adjusted, as_csv, edited, export, grade, mark, stored, write_files, zipped
from term import ON_TIME

from autograder.commands.forget import forget
from autograder.commands.release import release
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.model.rubric import Item, Rubric

ADA, BEN, OTHER_BEN = ("Ada Quill", "ada@example.edu"), ("Ben Tarn", "ben@example.edu"), ("Ben Tarn", "bt@example.edu")
WEEKS = {"quiz": {11: ADA, 12: BEN, 13: OTHER_BEN}, "later": {12: ADA, 21: BEN, 22: OTHER_BEN}}


def graded_week(course, name, work):
    header = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum grade"]
    rows = [
        [f"Participant {n}", *who, ON_TIME if n in work else "No submission", "", 10] for n, who in WEEKS[name].items()
    ]
    files = {f"{WEEKS[name][n][0]}_{n}_assignsubmission_file/quiz.ipynb": one for n, one in work.items()}
    folder = write_files(course.parent / name, {"d.zip": zipped(files), "w.csv": as_csv([header, *rows])})
    return grade(course, folder / "d.zip", name, worksheet=folder / "w.csv")


@pytest.fixture
def course(quiz, solved_quiz, no_workers):
    write_files(quiz, {"source/later/quiz.ipynb": QUIZ})
    adas = edited(solved_quiz, total="total = 12  # a-word-of-hers")
    graded_week(quiz, "quiz", {11: adas, 12: edited(solved_quiz, root=""), 13: edited(solved_quiz, why="Waits.")})
    graded_week(quiz, "later", {12: edited(adas, double=""), 21: solved_quiz})
    return quiz


def term(course):
    return list(csv.reader(io.StringIO((course / "results/term.csv").read_text("utf-8-sig"))))


def test_the_terms_table_has_a_row_for_each_person(course):
    header, *rows = term(course)
    assert header == ["student", "name", "email", "later", "quiz", "total"]
    assert [row[1:] for row in rows] == [[*ADA, "7", "9", "16"], [*BEN, "9", "5", "14"], [*OTHER_BEN, "", "", ""]]


def test_adjust_takes_a_name_or_an_address_in_any_assignment(course):
    assert adjusted(course, "quill, ada", "later", excuse=["t1"])["12"]["score"] == "8.75"
    assert adjusted(course, "BEN@example.edu", excuse=["t3"])["12"]["score"] == "8.3333"
    with pytest.raises(AutograderError, match=r"Ben Tarn \(21\), Ben Tarn \(22\)"):
        adjusted(course, "Ben Tarn", "later", extend=1)


def test_an_excusal_made_before_an_assignment_has_a_class_list_finds_its_student(quiz, solved_quiz, no_workers):
    graded_week(quiz, "quiz", {11: solved_quiz})
    write_files(quiz, {"source/later/quiz.ipynb": QUIZ})
    adjusted(quiz, "Ada Quill", "later", excuse=["why"])
    graded = graded_week(quiz, "later", {12: solved_quiz, 21: solved_quiz})
    assert {student: row["score"] for student, row in graded.rows.items()} == {"12": "10", "21": "9", "22": ""}


def files_that_hold(course, *words):
    def contents(path):
        if path.suffix != ".zip":
            return path.read_bytes()
        with zipfile.ZipFile(path) as archive:
            return b"".join(name.encode() + archive.read(name) for name in archive.namelist())

    paths = [path for path in course.rglob("*") if path.is_file()]
    return [str(path.relative_to(course)) for path in paths if any(word.encode() in contents(path) for word in words)]


def test_forget_erases_one_person_everywhere_and_nobody_else(course):
    mark(course, "11", "why", 1, "a-comment-for-her")
    others = {name: export(course, name=name).rows for name in WEEKS}
    write_files(course, {"feedback/11/quiz/quiz.html": "a-word-of-hers"})
    hers = ("Quill", "ada@", "a-word-of-hers", "a-comment-for-her")
    assert any(name.startswith("snapshots/") for name in files_that_hold(course, *hers))

    refused = autograder("forget", "Ada Quill", cwd=course)
    assert "quiz, as 11: 1 attempt(s), 1 mark(s)" in refused.stdout and "later, as 12" in refused.stdout
    assert "11" in Graded(course, "quiz").rows
    assert autograder("forget", "ada@example.edu", "--yes", cwd=course).returncode == 0
    assert files_that_hold(course, *hers) == []
    del others["quiz"]["11"], others["later"]["12"]
    assert {name: grade(course, name=name).rows for name in WEEKS} == others
    assert [row[2] for row in term(course)[1:]] == [BEN[1], OTHER_BEN[1]]


@pytest.mark.parametrize("unclear", ["12", "Ben Tarn"])
def test_forget_refuses_what_could_be_two_people(course, unclear):
    with pytest.raises(AutograderError, match="no single student"):
        forget(Course(course), unclear, None, lambda *_: True)


def test_next_years_course_has_the_rubrics_and_no_student(course, tmp_path):
    write_files(
        course, {"nbgrader_config.py": "c.Limits.memory_mb = 999\nc.CourseDirectory.student_id_exclude = 'Quill'"}
    )
    adjusted(course, late_penalty=5)
    adjusted(course, due="2027-01-02 23:59 -0500")
    store, rubric = stored(course), Rubric(1, [Item("a", 1, "as the markers left it")], version=3)
    store.add_rubric("quiz/why", rubric)
    store.commit()
    assert autograder("init", "next", "--from", course, cwd=tmp_path).returncode == 0
    new = stored(tmp_path / "next")
    assert (new.shared.rubrics, new.people, new.shared.deadline) == ({"quiz/why": rubric}, {}, None)
    assert [(one.kind, one.amount) for one in new.shared.adjustments] == [("late_penalty", 5)]
    assert (new.course.assignments(), new.course.config.Limits.memory_mb) == (["later", "quiz"], 999)
    assert files_that_hold(tmp_path / "next", "Quill", "Tarn", "a-word-of-hers") == []
    assert "holds a course already" in autograder("init", "next", "--from", course, cwd=tmp_path).stderr


def test_the_solutions_have_a_page_that_is_never_handed_out(quiz):
    page = quiz / "results/quiz/solutions.html"
    assert not page.exists()
    release(Course(quiz), "quiz", solutions=True)
    assert "regressions creeping" in page.read_text() and "sqrt" in page.read_text() and "7919" not in page.read_text()
    write_files(
        quiz,
        {
            "source/quiz/quiz.ipynb": json.dumps(QUIZ).replace(
                "creeping back.", r"coming back.\n\n- **1 point:** any.\n\nBe kind."
            )
        },
    )
    release(Course(quiz), "quiz")
    public = [name for name in files_that_hold(quiz, "regressions c") if name.startswith(("release", "results"))]
    assert public == ["results/quiz/solutions.html"] and "regressions coming" in page.read_text()
    assert "Be kind" not in page.read_text() and "1 point" not in page.read_text()


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits")
@pytest.mark.parametrize("is_shared", [False, True])
def test_grades_and_solutions_are_closed_to_other_users(tmp_path, solved_quiz, no_workers, is_shared):
    before = os.umask(0o022)
    try:
        config = f"c.CourseDirectory.groupshared = {is_shared}"
        course = write_files(tmp_path / "course", {"source/quiz/quiz.ipynb": QUIZ, "nbgrader_config.py": config})
        graded_week(course, "quiz", {11: solved_quiz})
    finally:
        os.umask(before)
    private = {name.split("/")[0] for name in files_that_hold(course, "Quill", "regressions c", "x ** 0.5")}
    assert private == {".autograder", "autograded", "gradebook.db", "results", "snapshots", "source", "submitted"}
    for name in private:
        mode = (course / name).stat().st_mode
        assert not mode & stat.S_IRWXO and bool(mode & stat.S_IRGRP) == bool(mode & stat.S_IWGRP) == is_shared, name
