"""The commands of a term's end, for a small class and a large one."""

import time
from pathlib import Path

from autograder.course import HOMEWORK, Course
from autograder.grade_class import open_graded
from autograder.intake.layouts import collect
from autograder.lms.matching import Matching
from autograder.similar.survey import look_alikes
from autograder.store.attempts import receive
from autograder.store.mirror import synchronise
from autograder.store.opening import open_store
from benchmarks.desk import SMALL, simulated_course
from benchmarks.grading import simulated_download
from benchmarks.large import enlarge
from benchmarks.measure import duration, heading, row, run_command


def run(scratch: Path, students: int, seed: int) -> None:
    course = scratch / "term"
    simulated_course(course, seed)
    for earlier in (1, 2):  # kept, as attempts that a later one has replaced
        download, _ = simulated_download(course, SMALL, seed + earlier)
        store = open_store(Course(course), HOMEWORK)
        for submission in collect(download, Course(course))[0]:
            receive(store, submission, download.name)
    run_command("autograder", "grade", simulated_download(course, SMALL, seed)[0], cwd=course)
    small = _measure(course, exercise=1)
    enlarge(course, students, seed)
    heading("Three attempts each", f"{SMALL} students", f"{students:,} students", "Ratio")
    for name, seconds in _measure(course, exercise=2).items():
        row(name, duration(small[name]), duration(seconds), f"{seconds / small[name]:.1f}×")


def _measure(course: Path, exercise: int) -> dict[str, float]:
    """The best of two. Each adjustment is a new one, so that it has something to publish."""
    commands = {
        "`grade` again, unchanged": [("grade",)] * 2,
        "`adjust STUDENT --extend`": [("adjust", "101", "--extend", 2 * exercise + more) for more in (0, 1)],
        "`adjust --excuse`, for everyone": [("adjust", "--excuse", f"{exercise}{part}") for part in "ab"],
        "`adjust STUDENT`": [("adjust", "101")] * 2,
    }
    seconds = {
        name: min(run_command("autograder", *words, cwd=course).seconds for words in runs)
        for name, runs in commands.items()
    }
    return seconds | {"Looking for look-alikes, when a result has changed": _look_alikes(Course(course))}


def _look_alikes(course: Course) -> float:
    assignment, store = open_graded(course, HOMEWORK)
    grades = synchronise(course, assignment, store)
    (store.folder / "similar.json").unlink()
    start = time.perf_counter()
    look_alikes(store, assignment, grades, Matching())
    return time.perf_counter() - start
