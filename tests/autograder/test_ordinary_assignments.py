"""Courses that nbgrader made, with plain assert tests."""

import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import nbgrader
import pytest
from support import QUIZ, code, edited, grade, mark, markdown, notebook_of, solution, tagged, write_files

from autograder.course import Course

EXAMPLE = Path(nbgrader.__file__).parent / "docs/source/user_guide"


def stock(course, *arguments):
    subprocess.run([sys.executable, "-m", "nbgrader", *arguments], cwd=course, check=True, capture_output=True)


def scores(course):
    with Course(course).gradebook() as gradebook:
        return {
            (submission.student.id, notebook.name, row.name): (
                row.auto_score,
                row.needs_manual_grade,
                notebook.late_submission_penalty,
            )
            for submission in gradebook.assignment_submissions("ps1")
            for notebook in submission.notebooks
            for row in notebook.grades
        }


def test_nbgraders_example_course_gets_nbgraders_scores(tmp_path):
    theirs = tmp_path / "theirs"
    for folder in ("source", "submitted"):
        shutil.copytree(EXAMPLE / folder, theirs / folder)
    shutil.copytree(
        theirs / "submitted/hacker", theirs / "submitted/half", ignore=shutil.ignore_patterns("problem2.ipynb")
    )
    config = "c.IncludeHeaderFooter.header = 'source/header.ipynb'\nc.AssignLatePenalties.plugin_class = 'late_quarter.Quarter'"
    plugin = (
        "from nbgrader.plugins import BasePlugin\nclass Quarter(BasePlugin):\n    def "
        "late_submission_penalty(self, student, score, late):\n        return score / 4"
    )
    write_files(theirs, {"nbgrader_config.py": config, "late_quarter.py": plugin})
    with Course(theirs).gradebook() as gradebook:
        gradebook.add_assignment("ps1", duedate="2015-02-02 17:00:00 UTC")
    stock(theirs, "generate_assignment", "ps1")
    ours = shutil.copytree(theirs, tmp_path / "ours")
    stock(theirs, "autograde", "ps1")
    graded = grade(ours, name="ps1")
    assert scores(ours) == scores(theirs)
    assert any(penalty for *_, penalty in scores(ours).values())
    assert "problem2.ipynb was not handed in" in graded["half"]["note"]
    assert "edited" not in graded["hacker"]["note"] and "deleted" not in graded["hacker"]["note"]

    with Course(theirs).gradebook() as gradebook:
        gradebook.find_grade("part-a", "problem2", "ps1", "hacker").manual_score = 0.5
        gradebook.db.commit()
    assert grade(theirs, name="ps1")["hacker"]["problem2/part-a"] == "0.5"


FINAL_VALUES = {
    "1.5": "1.5", "0": "0", "-1": "4", "True": "4", "'2'": "4", "1.5;": "4", "None": "4", "[1]": "4",
    "False": "0", "np.float32(1.5)": "1.5", "np.int64(3)": "3", "np.bool_(False)": "0", "np.bool_(True)": "4",
    "%%time\nassert False": "0", "5": "",
}  # fmt: skip


def test_a_tests_final_value(tmp_path):
    tests = [
        tagged(code(source), f"t{number}", grade=True, locked=True, points=4)
        for number, source in enumerate(FINAL_VALUES)
    ]
    source = notebook_of([tagged(solution("", "import numpy as np"), "answer", solution=True), *tests])
    write_files(
        tmp_path,
        {
            "source/quiz/quiz.ipynb": source,
            "submitted/ada/quiz/quiz.ipynb": edited(source, answer="import numpy as np\n%precision 0"),
        },
    )
    row = grade(tmp_path)["ada"]
    assert {source: row[f"t{number}"] for number, source in enumerate(FINAL_VALUES)} == FINAL_VALUES
    assert "Grader's fault" in row["note"]


def test_lateness_follows_marks_and_extensions(quiz, solved_quiz):
    work = {"quiz.ipynb": edited(solved_quiz, why="Because."), "timestamp.txt": "2027-03-09 10:00:00 UTC"}
    write_files(quiz / "submitted/ada/quiz", work)
    write_files(quiz, {"nbgrader_config.py": "c.LateSubmissionPlugin.penalty_method = 'zero'"})
    with Course(quiz).gradebook() as gradebook:
        gradebook.update_or_create_assignment("quiz", duedate=datetime(2027, 3, 8))
    grade(quiz)
    mark(quiz, "ada", "why", 1)
    row = grade(quiz)["ada"]
    assert (row["score"], row["note"]) == ("0", "Late: 10 points were taken off.")
    with Course(quiz).gradebook() as gradebook:
        gradebook.grant_extension("quiz", "ada", days=2)
    assert grade(quiz)["ada"]["score"] == "10"


@pytest.mark.skipif(sys.platform != "linux", reason="needs confinement")
def test_an_assignment_that_confinement_breaks_gives_no_zeros(quiz, solved_quiz, tmp_path):
    shared = write_files(tmp_path / "shared", {"prices": "345"})
    given = f"import math\nprices = [int(digit) for digit in open({str(shared / 'prices')!r}).read()]"
    write_files(
        quiz,
        {
            "source/quiz/quiz.ipynb": edited(QUIZ, given=given),
            "submitted/ada/quiz/quiz.ipynb": edited(solved_quiz, given=given),
        },
    )
    row = grade(quiz)["ada"]
    assert (row["t1"], row["t2"], row["score"]) == ("2", "", "")
    assert "reference solution cannot run here either" in row["note"]
    write_files(quiz, {"nbgrader_config.py": f"c.Limits.readable = [{str(shared)!r}]"})
    assert grade(quiz)["ada"]["score"] == "9"


def test_another_folder_layout_with_a_task_and_editable_files(tmp_path):
    task = tagged(
        markdown("Tidy up.\n=== BEGIN MARK SCHEME ===\nNeatness counts.\n=== END MARK SCHEME ==="),
        "task",
        task=True,
        locked=True,
        points=2,
    )
    test = tagged(code("import mine, fixed\nassert mine.x + fixed.x == 3"), "test", grade=True, locked=True, points=1)
    source = notebook_of([test, task])
    config = (
        "c.CourseDirectory.directory_structure = '{assignment_id}/{nbgrader_step}/{student_id}'\n"
        "c.Autograde.exclude_overwriting = {'quiz': ['mine.py']}"
    )
    write_files(tmp_path, {"nbgrader_config.py": config})
    write_files(tmp_path / "quiz/source", {"quiz.ipynb": source, "mine.py": "x = 0", "fixed.py": "x = 1"})
    write_files(tmp_path / "quiz/submitted/ada", {"quiz.ipynb": source, "mine.py": "x = 2", "fixed.py": "x = 9"})
    graded = grade(tmp_path)
    assert (graded["ada"]["test"], graded["ada"]["status"]) == ("1", "needs_marking")
    assert "Neatness" not in graded.page("ada")
