"""A course that release 0.2.0 (commit 6c90779) graded, marked and adjusted, with its downloads. The students are simulated.

In "quiz", 101 and 102 are marked by a rubric that was then changed. 102 is late, with an extension and an excusal. 103 sent
a correction, and their first attempt was chosen. 104 has a mark from Formgrader, and one from the desk that was never
published. 105 is unreadable, 106 is not marked, and 107 is missing. "spread" has three variants, and other ids for 101 to 103.
"""

import itertools
import json
import zipfile
from pathlib import Path

import pytest
from support import Graded, adjusted, edited, export, grade, killed_at, stored, write_files
from term import changes, worth

from autograder.course import Course
from autograder.desk.links import load_links
from autograder.errors import AutograderError


def unpacked(folder):
    with zipfile.ZipFile(Path(__file__).with_name("made_by_0_2_0.zip")) as archive:
        archive.extractall(folder)
    return folder / "course"


def test_it_opens_whole(tmp_path):
    course = unpacked(tmp_path)
    before, links = Graded(course, "quiz"), json.loads((course / ".autograder/quiz/links.json").read_bytes())
    history, sheet = before.table("changes.csv"), before.table("worksheet.csv")
    graded = export(course)
    assert graded.rows | {"104": None} == before.rows | {"104": None} and graded.problems == []
    assert graded.table("changes.csv")[:-1] == history and changes(graded)[-1][:3] == ("104", "", "9")
    assert graded.table("worksheet.csv")[:3] == sheet[:3]
    store = stored(course)
    assert [store.people[one].marks[0].marker for one in ("101", "102")] == ["Ann", "Bo"]
    assert [item.points for item in store.shared.rubrics["quiz/why"].items] == [0.75, 0.25]
    assert load_links(Course(course).state("quiz")).markers == links["markers"]
    assert not (course / ".autograder/quiz/people").exists()

    again = grade(course, tmp_path / "download.zip", "quiz")
    assert (again.run.graded, again.rows) == (0, graded.rows)
    assert grade(course, name="quiz", force=True).rows == graded.rows
    assert "Earlier mark: 0.25 of 1" in adjusted(course, "103", attempt=2)["103"]["note"]


def test_its_variants_stand_and_its_students_are_the_same_people(tmp_path):
    course = unpacked(tmp_path)
    before = Graded(course, "spread").rows
    assert export(course, name="spread").rows == before
    assert "101,Student 1," in (text := (course / "results/term.csv").read_text()) and ",10,4,14" in text
    again = grade(course, tmp_path / "spread.zip", "spread")
    assert (again.run.graded, again.rows) == (0, before)
    assert grade(course, name="spread", force=True).rows == before


def test_a_source_that_was_corrected_before_the_upgrade_is_noticed(tmp_path):
    course = unpacked(tmp_path)
    source = json.loads((course / "source/quiz/quiz.ipynb").read_bytes())
    write_files(course, {"source/quiz/quiz.ipynb": edited(source, t1=worth(1))})
    with pytest.raises(AutograderError, match="has changed since the class was graded"):
        export(course)
    assert grade(course, name="quiz")["101"]["score"] == "9"


@pytest.mark.parametrize("lost", [".autograder/quiz/people/102.json", ".autograder/quiz/class.json"])
def test_the_gradebooks_copy_stands_in_for_a_damaged_file(tmp_path, lost):
    course = unpacked(tmp_path)
    (course / lost).write_text("{")
    assert export(course)["102"]["score"] == "8.5833"


def test_a_killed_migration_starts_again(tmp_path):
    unbroken = export(unpacked(tmp_path / "unbroken"))
    for moment in itertools.count(1, 3):
        course = unpacked(tmp_path / str(moment))
        with killed_at(moment) as stopped:
            export(course)
        if not stopped:
            break
        graded = export(course)
        assert (graded.rows, changes(graded)) == (unbroken.rows, changes(unbroken))
    assert moment > 30


def test_late_work_gets_no_credit_by_repair_until_the_author_asks_for_it(tmp_path):
    course = unpacked(tmp_path)
    blank = json.loads((course / "release/spread/spread.ipynb").read_bytes())
    answer = "variance = np.var(waits[1:], ddof=1)\nsd = np.sqrt(variance)"
    late = write_files(tmp_path / "late", {"201.ipynb": edited(blank, my_id="my_id = 'zoe@uni.edu'", q1_answer=answer)})
    assert grade(course, late, "spread")["201"]["q1"] == "1"
    with (course / "marking/spread.py").open("a") as marking:
        marking.write("\nfrom autograder.judge.rubric import Repairs\nREPAIRS = Repairs()\n")
    assert grade(course, name="spread")["201"]["q1"] == "3.25"
