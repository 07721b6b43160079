"""The commands of a term's end, and the desk, for a small class and a large one."""

import time
from pathlib import Path

from autograder.commands.grades import synchronise
from autograder.commands.opening import last_edition, open_store, working_on
from autograder.course import HOMEWORK, Course
from autograder.intake.layouts import collect
from autograder.lms.matching import Matching
from autograder.similar.survey import cache_of, look_alikes
from autograder.store.attempts import keep_files, receive
from benchmarks import desk
from benchmarks.grading import simulated_download
from benchmarks.large import enlarge
from benchmarks.measure import duration, heading, row, run_command

_SMALL = 30


def run(scratch: Path, students: int, seed: int) -> None:
    course = scratch / "term"
    run_command("autograder", "init", course, cwd=scratch)
    run_command("autograder", "release", cwd=course)
    for earlier in (1, 2):  # kept, as attempts that a later one has replaced
        download, _ = simulated_download(course, _SMALL, seed + earlier)
        with working_on(Course(course)) as record:
            store = open_store(record, HOMEWORK)
            for submission in collect(download, record.course)[0]:
                receive(store, submission, keep_files(store, submission.entries), download.name)
            store.commit()
    run_command("autograder", "grade", simulated_download(course, _SMALL, seed)[0], cwd=course)
    small = _measure(course, exercise=1) | desk.measure(course)
    enlarge(course, students, seed)
    large = _measure(course, exercise=2) | desk.measure(course)
    heading("Three attempts each", f"{_SMALL} students", f"{students:,} students", "Ratio")
    for name, seconds in large.items():
        row(name, duration(small[name]), duration(seconds), f"{seconds / small[name]:.1f}×")


def _measure(course: Path, exercise: int) -> dict[str, float]:
    """Each adjustment is a new one, so that it has something to publish."""
    commands = {
        "`grade` again, unchanged": ["grade"],
        "`export`": ["export"],
        "`adjust STUDENT --extend`": ["adjust", "101", "--extend", f"{exercise}"],
        "`adjust --excuse`, for everyone": ["adjust", "--excuse", f"{exercise}a"],
        "`adjust STUDENT`": ["adjust", "101"],
    }
    seconds = {name: run_command("autograder", *words, cwd=course).seconds for name, words in commands.items()}
    return seconds | {"Looking for look-alikes, when a result has changed": _look_alikes(Course(course))}


def _look_alikes(course: Course) -> float:
    with working_on(course) as record:
        store = open_store(record, HOMEWORK)
        grades = synchronise(store, assignment := last_edition(store))
    cache_of(store).unlink()
    start = time.perf_counter()
    look_alikes(store, assignment, grades, Matching())
    return time.perf_counter() - start
