"""Courses that nbgrader made, with plain assert tests."""

import shutil
import sys
from datetime import datetime
from pathlib import Path

import nbgrader
import pytest
from commands import autograder_from_cold, stock
from nbgrader.utils import notebook_hash
from support import (
    QUIZ,
    UNCONFINED,
    code,
    edited,
    grade,
    mark,
    markdown,
    needs_confinement,
    notebook_of,
    solution,
    tagged,
    write_files,
)

from autograder.commands.release import release
from autograder.course import Course, add_homework
from autograder.settings import add_our_steps

EXAMPLE = Path(nbgrader.__file__).parent / "docs/source/user_guide"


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
    "import doctest; doctest.TestResults(failed=1, attempted=2)": "0", "import pytest; pytest.ExitCode.OK": "4",
    "pytest.ExitCode.TESTS_FAILED": "0",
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
    assert (row["score"], row["note"]) == ("0", "Handed in 1 day 10 hours late. Late: 10 points were taken off.")
    with Course(quiz).gradebook() as gradebook:
        gradebook.grant_extension("quiz", "ada", days=2)
    assert grade(quiz)["ada"]["score"] == "10"


@needs_confinement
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


UNIT = """import unittest
class Check(unittest.TestCase):
    def test_it(self):
        self.assertEqual(double(2), 4)
"""
# Each test's source, and its points for a wrong answer. A right answer earns 2 on each.
REPORTING = {
    "printed": ("import sys\nif double(2) != 4: print('FAILED', file=sys.stderr)", 0),
    "by_helper": ("expect(double(2) == 4)", 0),
    "logged": ("import logging\nlogging.warning('Checking.')\nif double(2) != 4: logging.error('Wrong.')", 0),
    "unittest": (UNIT + "unittest.main(argv=[''], exit=False);", 0),
    "unittest_to_stdout": (
        UNIT + "_ = unittest.main(argv=[''], exit=False, testRunner=unittest.TextTestRunner(sys.stdout))",
        0,
    ),
    "unittest_for_part": (
        UNIT + "import io\nsuite = unittest.defaultTestLoader.loadTestsFromTestCase(Check)\n"
        "2 - len(unittest.TextTestRunner(io.StringIO()).run(suite).failures)",
        1,
    ),
    "warned": ("import warnings\nwarnings.warn('Old.')\nassert double(0) == 0", 2),
}


def test_a_failure_that_a_test_writes_counts_and_the_students_noise_does_not(tmp_path):
    helper = "import sys\ndef expect(holds):\n    if not holds: sys.stderr.write('No.')"
    tests = [tagged(code(text), name, grade=True, locked=True, points=2) for name, (text, _) in REPORTING.items()]
    answer = tagged(solution("def double(x):", "return 2 * x"), "double", solution=True)
    source = notebook_of([tagged(code(helper), "given", locked=True), answer, *tests])
    noisy = "import sys\ndef double(x):\n    print('FAILED', file=sys.stderr)\n    return 2 * x"
    write_files(
        tmp_path,
        {
            "source/quiz/quiz.ipynb": source,
            "submitted/wrong/quiz/quiz.ipynb": edited(source, double="def double(x): return 3 * x"),
            "submitted/noisy/quiz/quiz.ipynb": edited(source, double=noisy),
            "submitted/module/quiz/quiz.ipynb": edited(source, double="from mine import double"),
            "submitted/module/quiz/mine.py": noisy,
        },
    )
    expected = {
        "wrong": {name: points for name, (_, points) in REPORTING.items()},
        "noisy": dict.fromkeys(REPORTING, 2),
        "module": dict.fromkeys(REPORTING, 2),
    }
    graded = grade(tmp_path)
    assert {student: {name: float(graded[student][name]) for name in REPORTING} for student in expected} == expected
    assert "reported a failure: if double(2) != 4" in graded.page("wrong")

    add_our_steps(tmp_path)
    stock(tmp_path, "autograde", "quiz", "--force")
    with Course(tmp_path).gradebook() as gradebook:
        for student, points in expected.items():
            grades = gradebook.find_submission_notebook("quiz", "quiz", student).grades
            assert {row.name: row.auto_score for row in grades} == points


def test_feedback_can_be_released_through_nbgraders_exchange(quiz, solved_quiz, tmp_path):
    config = f"c.CourseDirectory.course_id = 'stat'\nc.Exchange.root = {str(tmp_path / 'exchange')!r}"
    (tmp_path / "exchange").mkdir()
    write_files(quiz, {"nbgrader_config.py": config})
    handed_in = {
        "work/quiz.ipynb": solved_quiz,
        "timestamp.txt": "2027-03-09 10:00:00 UTC",
        "submission_secret.txt": "abc",
    }
    write_files(quiz / "submitted/ada/quiz", handed_in)
    grade(quiz)
    stock(quiz, "generate_feedback", "quiz")
    stock(quiz, "release_feedback", "quiz")
    (page,) = (tmp_path / "exchange/stat/feedback").iterdir()
    assert page.name == notebook_hash(secret="abc", notebook_id="quiz") + ".html"


def test_init_leaves_another_language_to_nbgrader(quiz, solved_quiz):
    kernel = {"kernelspec": {"name": "python3", "language": "R", "display_name": "R"}}  # run by the kernel that we have
    write_files(
        quiz, {"source/quiz/quiz.ipynb": QUIZ | {"metadata": kernel}, "submitted/ada/quiz/quiz.ipynb": solved_quiz}
    )
    add_homework(quiz)
    stock(quiz, "autograde", "quiz")
    with Course(quiz).gradebook() as gradebook:
        assert gradebook.find_submission("quiz", "ada").score == 9


def test_create_student_is_honoured(quiz, solved_quiz, tmp_path):
    write_files(quiz, {"nbgrader_config.py": "c.Autograde.create_student = False"})
    with Course(quiz).gradebook() as gradebook:
        gradebook.add_student("ada")
    graded = grade(quiz, write_files(tmp_path / "in", {"ada.ipynb": solved_quiz, "typo.ipynb": solved_quiz}))
    assert list(graded.rows) == ["ada"] and "typo was not graded" in graded.run.published.problems[0]
    with Course(quiz).gradebook() as gradebook:
        assert [student.id for student in gradebook.students] == ["ada"]


@pytest.mark.skipif(sys.platform == "win32", reason="groups are a Unix matter")
def test_groupshared_is_honoured(quiz, solved_quiz, tmp_path):
    write_files(quiz, {"nbgrader_config.py": "c.CourseDirectory.groupshared = True"})
    inbox = write_files(tmp_path / "in", {"ada.ipynb": solved_quiz})
    assert autograder_from_cold("grade", inbox, *UNCONFINED, cwd=quiz, umask=0o077).returncode == 0
    ours = [path for path in quiz.rglob("*") if "source" not in path.relative_to(quiz).parts]
    assert [path for path in ours if path.stat().st_mode & 0o060 != 0o060] == []
    assert all(path.stat().st_mode & 0o2070 == 0o2070 for path in ours if path.is_dir())


def test_read_only_files_are_replaced_where_the_system_refuses_to(quiz, solved_quiz, tmp_path, monkeypatch):
    def as_on_windows(change):
        def refusing(path, *target, **options):
            if (affected := Path(*target) if target else path).exists() and not affected.stat().st_mode & 0o200:
                raise PermissionError(affected)
            return change(path, *target, **options)

        return refusing

    write_files(quiz, {"submitted/ada/quiz/quiz.ipynb": solved_quiz, "release/quiz/old.csv": ""})
    grade(quiz)
    for path in [*quiz.glob("autograded/*/*/*"), *quiz.glob("release/*/*")]:
        path.chmod(0o444)
    monkeypatch.setattr(Path, "replace", as_on_windows(Path.replace))
    monkeypatch.setattr(Path, "unlink", as_on_windows(Path.unlink))
    release(Course(quiz), "quiz")
    assert grade(quiz, force=True)["ada"]["score"] == "9"
