"""A course that release 0.1.0 (commit d957d6e) graded, marked and exported, with its download. The students are simulated.

101 handed in a zip, and is marked. 102 has an override and two comments. 103 sent a correction after being marked. 104 had a
question in doubt, which the marker accepted. 105 is unreadable, 106 is not marked, and 107 is missing.
"""

import itertools
import zipfile
from pathlib import Path

import pytest
from support import QUIZ, Graded, adjusted, edited, export, grade, killed_at, mark, write_files

from autograder.commands.release import release
from autograder.course import Course
from autograder.errors import AutograderError


def unpacked(folder):
    with zipfile.ZipFile(Path(__file__).with_name("made_by_0_1_0.zip")) as archive:
        archive.extractall(folder)
    return folder / "course"


def without_notes(graded):
    return {student: row | {"note": ""} for student, row in graded.rows.items()}


def test_it_exports_the_same_grades_and_regrades_with_its_marks(tmp_path):
    course = unpacked(tmp_path)
    before = Graded(course, "quiz")
    sheet, pages = before.table("worksheet.csv"), before.pages().keys()
    for graded in (export(course), grade(course, tmp_path / "download.zip"), grade(course, force=True)):
        assert without_notes(graded) == without_notes(before)
        assert [row["Grade"] for row in graded.table("worksheet.csv")] == [row["Grade"] for row in sheet]
        assert graded.pages().keys() == pages and graded.table("changes.csv") == []
        assert "Graded work.zip/hw/mine.ipynb" in graded["101"]["note"] and "Attempt" not in graded["101"]["note"]
        assert "Attempt 2 of 2 counts" in graded["103"]["note"]
        assert "Earlier mark: 0.25 of 1. Earlier comment: Too brief." in graded["103"]["note"]
        assert all(said in "".join(graded.pages().values()) for said in ("Well put.", "Say more.", "Off by one."))
    assert graded.run.published.problems == ["stray.txt matches no student."]
    assert adjusted(course, late_penalty=10)["101"]["score"] == "10"  # the remembered worksheet said: on time


@pytest.mark.usefixtures("no_workers")
def test_marks_are_carried_over_before_a_new_source_is_released(tmp_path):
    def worth_two(cell):
        cell["metadata"]["nbgrader"]["points"] = 2
        return [cell]

    course = unpacked(tmp_path)
    mark(course, "106", "why", 1)
    write_files(course, {"source/quiz/quiz.ipynb": edited(QUIZ, why=worth_two)})
    release(Course(course), "quiz")
    graded = grade(course)
    assert "now worth 2. Earlier mark: 1 of 1" in graded["106"]["note"]
    assert [(row["student"], row["before"]) for row in graded.table("changes.csv")] == [("101", "10"), ("102", "8.5")]


def test_a_killed_migration_starts_again(tmp_path):
    expected = export(unpacked(tmp_path / "unbroken")).rows
    for moment in itertools.count(1, 2):
        course = unpacked(tmp_path / str(moment))
        with killed_at(moment) as stopped:
            export(course)
        if not stopped:
            break
        assert export(course).rows == expected
    assert moment > 30


def test_without_its_gradebook_its_results_are_kept(tmp_path):
    course = unpacked(tmp_path)
    before = Graded(course, "quiz").rows
    (course / "gradebook.db").unlink()
    for command in (export, grade):
        with pytest.raises(AutograderError, match="are gone from the gradebook"):
            command(course)
    assert Graded(course, "quiz").rows == before
    (course / "results/quiz").rename(course / "results/before")
    assert [grade(course)["102"][column] for column in ("auto_score", "status")] == ["6", "needs_marking"]


def test_a_truncated_record_is_named(tmp_path):
    course = unpacked(tmp_path)
    record = course / ".autograder/quiz/records/102.json"
    record.write_bytes(record.read_bytes()[:50])
    with pytest.raises(AutograderError, match=r"102\.json is damaged"):
        export(course)
    record.unlink()
    assert grade(course, tmp_path / "download.zip")["102"]["score"] == "8.5"
