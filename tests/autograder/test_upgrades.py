"""We or a library are upgraded, or the limits change, after a class has been graded."""

import json

import pytest
from support import code, edited, export, grade, notebook_of, solution, stored, tagged, upgraded, write_files
from term import changes, hand_in

from autograder.commands.release import release
from autograder.course import Course
from autograder.sandbox.clock import CellClock


def test_after_an_upgrade_only_a_new_file_runs(quiz, no_workers, week, solved_quiz, monkeypatch):
    before = export(quiz).rows
    upgraded(monkeypatch, "next")
    graded = hand_in(quiz, "103.ipynb", solved_quiz)
    assert (graded.run.graded, week().run.graded) == (1, 0)
    assert [graded[student] for student in ("101", "102")] == [before["101"], before["102"]]
    assert changes(graded) == [("103", "", "9", "Attempt 1 counts, from 103.ipynb.")]


def test_a_question_whose_key_has_moved_waits_until_the_class_is_graded_again(tmp_path):
    outside = write_files(tmp_path, {"library.txt": "1"}) / "library.txt"
    test = "### BEGIN HIDDEN TESTS\nfrom classeval.checks import hidden\nhidden.report('{}')\n### END HIDDEN TESTS"
    cells = []
    for name, answer in {"x": f"int(open({str(outside)!r}).read())", "y": "5"}.items():
        cells.append(tagged(solution("", f"{name} = {answer}"), name, solution=True))
        cells.append(tagged(code(test.format(name)), f"q{name}", grade=True, locked=True, points=2))
    config = f"c.Limits.readable = [{str(outside)!r}]"
    course = write_files(tmp_path / "c", {"source/quiz/quiz.ipynb": notebook_of(cells), "nbgrader_config.py": config})
    release(Course(course), "quiz")
    work = edited(json.loads((course / "release/quiz/quiz.ipynb").read_bytes()), x="x = 1", y="y = 5")
    hand_in(course, "ada.ipynb", work)
    outside.write_text("22")
    graded = hand_in(course, "ben.ipynb", work)
    assert [graded["ada"]["score"], graded["ben"]["qx"], graded["ben"]["qy"]] == ["4", "", "2"]
    assert [row["score"] for row in grade(course, force=True).rows.values()] == ["2", "2"]


@pytest.fixture
def slow(solved_quiz):
    return edited(solved_quiz, total="import time\ntime.sleep(1)\ntotal = 12")


def test_a_longer_limit_is_remembered_and_a_result_keeps_its_own(quiz, slow, solved_quiz):
    write_files(quiz, {"nbgrader_config.py": "c.Limits.cell_seconds = 0.4"})
    assert hand_in(quiz, "ada.ipynb", slow)["ada"]["score"] == "6"
    assert grade(quiz, cell_seconds=20)["ada"]["score"] == "9"
    graded = hand_in(quiz, "ben.ipynb", slow)
    assert (graded.run.graded, graded["ada"]["score"], graded["ben"]["score"]) == (1, "9", "9")
    graded = grade(quiz, cell_seconds=0.4)
    assert (graded.run.graded, graded["ada"]["score"]) == (0, "9")
    store = stored(quiz)
    ada = store.people["ada"]
    assert store.results(ada, store.edition())(ada.attempts[0]).limits["cell_seconds"] == 20


@pytest.mark.parametrize(("busy_runs", "score"), [(1, "9"), (2, "")])
def test_a_cell_that_got_too_little_of_the_machine_runs_again_or_waits(quiz, slow, monkeypatch, busy_runs, score):
    from autograder.commands.batch import Batch

    runs, real = [], Batch._grade

    def counted(batch, job):
        runs.append(job)
        monkeypatch.setattr("autograder.sandbox.supervisor._PATIENCE_SECONDS", -89.5 if len(runs) <= busy_runs else 30)
        return real(batch, job)

    monkeypatch.setattr(Batch, "_grade", counted)
    row = hand_in(quiz, "ada.ipynb", slow)["ada"]
    assert (len(runs), row["score"], "too busy" in row["note"]) == (2, score, not score)


def test_waiting_for_a_processor_is_not_charged(monkeypatch):
    class Starved:
        used = 0.0

        def cpu_times(self):
            return type("Times", (), {"user": self.used, "system": 0, "children_user": 0, "children_system": 0})

        def status(self):
            return "running"

    moments = iter([0, 10])
    monkeypatch.setattr("autograder.sandbox.clock.time", type("Time", (), {"monotonic": lambda: next(moments)}))
    clock = CellClock(worker := Starved())
    worker.used = 1.0
    clock.look([worker])
    assert clock.charged == 1


@pytest.mark.parametrize("draw", ["np.random.rand()", "np.random.default_rng().random()"])
def test_unseeded_numbers_are_the_same_in_every_run(quiz, solved_quiz, tmp_path, draw):
    work = edited(solved_quiz, total=f"import numpy as np\nprint({draw})\ntotal = 12")
    inbox = write_files(tmp_path / "in", {"ada.ipynb": work, "ben.ipynb": work})
    printed = [
        graded.autograded(student).cells[6].outputs[0].text
        for graded in (grade(quiz, inbox, force=True) for _ in range(2))
        for student in ("ada", "ben")
    ]
    assert len(set(printed)) == 1 and 0 < float(printed[0]) < 1
