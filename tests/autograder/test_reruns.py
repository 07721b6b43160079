"""Running again: after a change, after marking, after a kill, and after the grader's own failure."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
from commands import autograder
from support import UNCONFINED, after, code, edited, export, grade, mark, write_files
from term import with_total

from autograder import files
from autograder.course import locked
from autograder.sandbox.processes import can_fork


@pytest.fixture
def answered(solved_quiz):
    return edited(solved_quiz, why="They catch slips.")


@pytest.fixture
def inbox(tmp_path, answered):
    return write_files(tmp_path / "in", {"ada.ipynb": answered, "ben/renamed.ipynb": answered})


def test_only_what_changed_is_run_again(quiz, inbox, answered):
    first = grade(quiz, inbox)
    assert grade(quiz, inbox).run.graded == grade(quiz).run.graded == 0
    assert grade(quiz, force=True).rows == first.rows
    write_files(inbox, {"ada.ipynb": edited(answered, total="total = 1")})
    again = grade(quiz, inbox)
    assert (again.run.graded, again["ada"]["auto_score"], again["ben"]) == (1, "6", first["ben"])
    assert (quiz / "submitted/ada/quiz/quiz.ipynb").read_bytes() == (inbox / "ada.ipynb").read_bytes()


def test_what_is_passed_in_is_not_changed(quiz, inbox):
    before = {name: path.read_bytes() for name, path in files.files_under(inbox).items()}
    grade(quiz, inbox)
    assert {name: path.read_bytes() for name, path in files.files_under(inbox).items()} == before


def test_a_changed_assignment_is_graded_again_for_everyone(quiz, inbox):
    grade(quiz, inbox)
    mark(quiz, "ada", "why", 1)
    mark(quiz, "ben", "why", 1)
    write_files(quiz, {"source/quiz/quiz.ipynb": with_total(13)})
    graded = grade(quiz, inbox / "ada.ipynb")
    assert (graded["ada"]["score"], graded["ada"]["note"], graded["ben"]["score"]) == ("7", "", "7")


def test_marks_stay_on_unchanged_answers_only(quiz, inbox, answered):
    grade(quiz, inbox)
    for student in ("ada", "ben"):
        mark(quiz, student, "why", 0.5, "Say more.")
    assert export(quiz)["ada"]["score"] == "9.5"
    write_files(
        inbox, {"ada.ipynb": edited(answered, total="total = 1"), "ben/renamed.ipynb": edited(answered, why="New.")}
    )
    for graded in (grade(quiz, inbox), grade(quiz, inbox, force=True)):
        assert graded["ada"]["score"] == "6.5" and "Say more." in graded.page("ada")
        assert graded["ben"]["status"] == "needs_marking"
        assert "Earlier mark: 0.5 of 1. Earlier comment: Say more." in graded["ben"]["note"]
    mark(quiz, "ben", "why", 1)
    assert export(quiz)["ben"]["score"] == "10"


def test_an_override_does_not_outlive_the_code_that_it_was_for(quiz, solved_quiz, tmp_path):
    inbox = write_files(tmp_path / "in", {"ada.ipynb": edited(solved_quiz, total="total = 11")})
    grade(quiz, inbox)
    mark(quiz, "ada", "t2", 1)
    assert grade(quiz, inbox, force=True)["ada"]["score"] == "7"
    write_files(inbox, {"ada.ipynb": solved_quiz})
    for graded in (grade(quiz, inbox), grade(quiz, inbox, force=True)):
        assert (graded["ada"]["auto_score"], graded["ada"]["status"]) == ("9", "needs_marking")
        assert "Earlier mark: 1" in graded["ada"]["note"]


def test_a_resolved_doubt_stays_resolved(quiz, solved_quiz, tmp_path):
    inbox = write_files(tmp_path / "in", {"ada.ipynb": edited(solved_quiz, total="from absent_package import total")})
    assert grade(quiz, inbox)["ada"]["score"] == ""
    mark(quiz, "ada", "t2", None)  # Formgrader's Resolve button
    assert grade(quiz, inbox, force=True)["ada"]["score"] == "6"


def test_a_second_grader_is_refused(quiz, inbox):
    with locked(quiz):
        result = autograder("grade", inbox, cwd=quiz)
    assert result.returncode and "already running" in result.stderr and "Traceback" not in result.stderr


def test_the_graders_own_failure_is_not_a_zero(quiz, inbox, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("autograder.scoring.examiner.judge_tests", lambda *_: 1 / 0)
        graded = grade(quiz, inbox)
    assert (graded.run.failed, graded["ada"]["score"], graded["ada"]["auto_score"]) == (2, "", "")
    assert "Grader's fault" in graded["ada"]["note"]
    assert grade(quiz, inbox)["ada"]["auto_score"] == "9"


@pytest.mark.skipif(not can_fork(), reason="needs Linux")
def test_killed_at_random_moments(quiz, answered, tmp_path):
    slow = after(code("import subprocess, time; subprocess.Popen(['sleep', '271.828']); time.sleep(0.05)"))
    inbox = write_files(
        tmp_path / "in", {f"s{n}.ipynb": edited(answered, t1=slow, total=f"total = {10 + n % 3}") for n in range(24)}
    )
    grade(quiz, inbox / "s0.ipynb")
    mark(quiz, "s0", "why", 1)
    unbroken = grade(shutil.copytree(quiz, tmp_path / "unbroken"), inbox)
    chance, scratch = random.Random(0), tmp_path / "scratch"
    scratch.mkdir()
    for kill in (os.kill, os.killpg) * 3:
        started = time.time()
        command = [sys.executable, "-m", "autograder", "grade", inbox, "--force", *UNCONFINED]
        grader = subprocess.Popen(command, cwd=quiz, start_new_session=True, env=os.environ | {"TMPDIR": str(scratch)})
        while grader.poll() is None and not any(
            path.stat().st_mtime > started for path in quiz.glob(".autograder/record.db")
        ):
            time.sleep(0.02)
        time.sleep(chance.uniform(0, 0.6))
        kill(grader.pid, signal.SIGKILL) if grader.poll() is None else None
        grader.wait()
    assert grade(quiz, inbox).rows == unbroken.rows
    assert unbroken["s0"]["score"] == "7"
    assert not [
        process for process in psutil.process_iter(["cmdline"]) if {"271.828"} & set(process.info["cmdline"] or ())
    ]
    assert not list(scratch.iterdir())
