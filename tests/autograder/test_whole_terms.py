"""Random terms of downloads, single files, marks, source edits, adjustments, upgrades, restores and kills.

The scores must be those of a simple model, and none may move without a line in changes.csv.
"""

import math
import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from support import (
    QUIZ,
    Graded,
    adjusted,
    download,
    edited,
    export,
    grade,
    killed_at,
    mark,
    statuses,
    upgraded,
    write_files,
)
from term import with_total

from autograder.commands.forget import forget
from autograder.commands.release import release
from autograder.course import Course
from autograder.errors import AutograderError

EXAMPLES = int(os.environ.get("TERMS", "6"))  # set TERMS for a longer search
STUDENTS = st.sampled_from(["1", "2"])
# What is handed in: the value of `total` and the written answer, or None for a file that cannot be read.
WORK = st.tuples(st.sampled_from([12, 13]), st.sampled_from(["", "Slips.", "Regressions."])) | st.none()
KILL = st.none() | st.integers(1, 25)


@dataclass
class Student:
    attempts: list = field(default_factory=list)
    days_late: dict = field(default_factory=dict)  # by work
    marks: dict = field(default_factory=dict)  # (score, out of, the attempt's position), by written answer
    chosen: int | None = None
    extension: int = 0
    excused: bool = False

    @property
    def counting(self):
        readable = [position for position, work in enumerate(self.attempts) if work]
        return self.chosen if self.chosen is not None else max(readable, default=None)


class Term(RuleBasedStateMachine):
    def __init__(self, released, solved):
        super().__init__()
        self.folder, self.solved = Path(tempfile.mkdtemp()), solved
        self.course = shutil.copytree(released, self.folder / "course")
        self.students = {"1": Student(), "2": Student()}
        self.right_total, self.written_points, self.penalty = 12, 1, 0
        self.gradings, self.last, self.changes = [], None, []
        self.scores, self.upgrades = {}, pytest.MonkeyPatch()

    def teardown(self):
        self.upgrades.undo()
        shutil.rmtree(self.folder)

    def play(self, command, kill):
        if kill:
            with killed_at(kill):
                command()
        command()
        self.last = command

    def notebook(self, work):
        return edited(self.solved, total=f"total = {work[0]}", why=work[1]) if work else "%PDF"

    def receive(self, student, work):
        attempts = self.students[student].attempts
        is_new = work not in attempts
        attempts += [work] if is_new else []
        return is_new

    @initialize(work=st.tuples(WORK.filter(bool), WORK))
    def first_download(self, work):
        self.downloaded(dict(zip("12", work, strict=True)), 0, None)

    @rule(
        work=st.dictionaries(STUDENTS, WORK, min_size=1).filter(lambda work: any(work.values())),
        late=st.integers(0, 3),
        kill=KILL,
    )
    def downloaded(self, work, late, kill):
        work = {student: one for student, one in work.items() if self.receive(student, one)}
        if not work:
            return
        number = len(self.gradings)
        files = download(self.folder / f"{number}.zip", {student: self.notebook(one) for student, one in work.items()})
        status = f"Submitted for grading - {late} days late - {number}" if late else f"Submitted for grading - {number}"
        sheet = statuses(self.folder / f"{number}.csv", dict.fromkeys(work, status))
        for student, one in work.items():
            self.students[student].days_late[one] = late
        self.gradings.append(partial(grade, self.course, files, "quiz", worksheet=sheet))
        self.play(self.gradings[-1], kill)

    @rule(student=STUDENTS, work=WORK, kill=KILL)
    def single_file(self, student, work, kill):
        self.receive(student, work)
        folder = write_files(self.folder / str(len(self.gradings)), {f"{student}.ipynb": self.notebook(work)})
        self.gradings.append(partial(grade, self.course, folder / f"{student}.ipynb", "quiz"))
        self.play(self.gradings[-1], kill)

    @rule(student=STUDENTS, share=st.sampled_from([0, 0.5, 1]), kill=KILL)
    def marked(self, student, share, kill):
        one = self.students[student]
        if one.counting is not None:
            score, answer = share * self.written_points, one.attempts[one.counting][1]
            if not answer and not score:  # typing the 0 that a blank answer already has
                return
            mark(self.course, student, "why", score)
            one.marks.pop(answer, None)
            one.marks[answer] = score, self.written_points, one.counting
            self.play(partial(export, self.course), kill)

    @rule(total=st.sampled_from([12, 13]), points=st.sampled_from([1, 2]), is_released=st.booleans(), kill=KILL)
    def source_edited(self, total, points, is_released, kill):
        source = with_total(total)
        source["cells"][-1]["metadata"]["nbgrader"]["points"] = points
        write_files(self.course, {"source/quiz/quiz.ipynb": source})
        if is_released:
            release(Course(self.course), "quiz")
        if (total, points) != (self.right_total, self.written_points):
            with suppress(AutograderError):  # else the class has results for this edition already
                export(self.course)
                self.right_total, self.written_points = total, points
            self.scores_are_the_models()
        self.right_total, self.written_points = total, points
        self.play(partial(grade, self.course, name="quiz"), kill)

    @rule(version=st.sampled_from("ab"))
    def software_upgraded(self, version):
        upgraded(self.upgrades, version)
        assert grade(self.course, name="quiz").run.graded == 0

    @rule()
    def backed_up(self):
        shutil.copytree(self.course / ".autograder", self.folder / "backup", dirs_exist_ok=True)

    @precondition(lambda self: (self.folder / "backup").exists())
    @rule(kill=KILL)
    def backup_copied_back(self, kill):
        shutil.copytree(self.folder / "backup", self.course / ".autograder", dirs_exist_ok=True)
        self.play(partial(export, self.course), kill)

    @rule(work=WORK.filter(bool), kill=KILL)
    def another_assignment_with_the_same_ids(self, work, kill):
        write_files(self.course, {"source/later/quiz.ipynb": QUIZ})
        files = download(self.folder / "later.zip", dict.fromkeys("12", self.notebook(work)))
        self.play(partial(grade, self.course, files, "later"), kill)
        self.last = None

    @rule(kill=KILL)
    def a_third_student_comes_and_is_forgotten(self, kill):
        files = download(self.folder / "third.zip", {3: self.solved})
        grade(self.course, files, "quiz", worksheet=statuses(self.folder / "third.csv", dict.fromkeys("123", "")))
        with killed_at(kill or 0) as stopped:
            forget(Course(self.course), "3", "quiz", lambda *_: True)
        if stopped:
            with suppress(AutograderError):  # it may have been as good as done
                forget(Course(self.course), "3", "quiz", lambda *_: True)
        assert "3" not in export(self.course).rows

    @rule(student=STUDENTS, position=st.integers(0, 3), undo=st.booleans(), kill=KILL)
    def attempt_chosen(self, student, position, undo, kill):
        one = self.students[student]
        if any(one.attempts[position : position + 1]):
            one.chosen = None if undo else position
            self.play(partial(adjusted, self.course, student, attempt=position + 1, undo=undo), kill)

    @rule(student=STUDENTS, days=st.integers(0, 2), excused=st.booleans(), kill=KILL)
    def extended_or_excused(self, student, days, excused, kill):
        one = self.students[student]
        one.extension, one.excused = days, excused
        self.play(partial(adjusted, self.course, student, extend=days), kill)
        self.play(partial(adjusted, self.course, student, excuse=["t2"], undo=not excused), None)

    @rule(percent=st.sampled_from([0, 10, 40]), kill=KILL)
    def penalty_set(self, percent, kill):
        self.penalty = percent
        self.play(partial(adjusted, self.course, late_penalty=percent), kill)

    @rule()
    def gradebook_lost(self):
        (self.course / "gradebook.db").unlink()
        self.play(partial(export, self.course), None)

    @precondition(lambda self: self.last)
    @rule(which=st.integers(0, 99))
    def repeated(self, which):
        before = Graded(self.course, "quiz")
        changes = before.table("changes.csv")
        for command in (self.last, self.gradings[which % len(self.gradings)]):
            after = command()
            assert (after.rows, after.table("changes.csv")) == (before.rows, changes)

    def expected(self, one):
        if one.counting is None:
            return None
        total, answer = work = one.attempts[one.counting]
        written, out_of, _ = one.marks.get(answer, (None, None, None))
        if written is None and not answer and not any(at < one.counting for *_, at in one.marks.values()):
            written = 0
        if written is None or (written and out_of != self.written_points):
            return None
        if self.penalty and work not in one.days_late:
            return None
        maximum = 9 + self.written_points
        earned = (
            (6 + written) * maximum / (maximum - 3) if one.excused else 6 + 3 * (total == self.right_total) + written
        )
        return max(0, earned - maximum * self.penalty / 100 * max(0, one.days_late.get(work, 0) - one.extension))

    @invariant()
    def scores_are_the_models(self):
        graded = Graded(self.course, "quiz")
        changes = graded.table("changes.csv")
        assert changes[: len(self.changes)] == self.changes
        news, self.changes = changes[len(self.changes) :], changes
        for student, one in self.students.items():
            row, expected = graded[student], self.expected(one)
            assert (row["score"] == "") == (expected is None), row
            if expected is not None:
                assert math.isclose(float(row["score"]), expected, abs_tol=1e-3), row
                assert 0 <= float(row["score"]) <= float(row["max_score"])
            assert [change["after"] for change in changes if change["student"] == student][-1:] in ([], [row["score"]])
            told = [change for change in news if change["student"] == student and change["why"]]
            assert told or self.scores.get(student, row["score"]) == row["score"]
            self.scores[student] = row["score"]


@pytest.mark.usefixtures("no_workers")
def test_whole_terms(released_quiz, solved_quiz):
    how = settings(
        max_examples=EXAMPLES, stateful_step_count=25, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    run_state_machine_as_test(partial(Term, released_quiz, solved_quiz), settings=how)
