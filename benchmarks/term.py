"""A large class at the end of a term, beside release 0.1.0's unchanged rerun of the same class."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

from autograder.course import HOMEWORK, Course
from autograder.intake.layouts import collect
from autograder.store.attempts import receive
from autograder.store.opening import open_store
from benchmarks.grading import simulated_download
from benchmarks.measure import duration, heading, row, run_command

FIRST_RELEASE = "d957d6e"
REPEATS = 3


def run(scratch: Path, students: int, seed: int) -> None:
    course = scratch / "term"
    run_command("autograder", "init", course, cwd=scratch)
    run_command("autograder", "release", cwd=course)
    for earlier in (1, 2):  # kept, as attempts that a later one has replaced
        download, _ = simulated_download(course, students, seed + earlier)
        store = open_store(Course(course), HOMEWORK)
        for submission in collect(download, Course(course))[0]:
            receive(store, submission, download.name)
    download, worksheet = simulated_download(course, students, seed)
    grade = ("grade", download, "--worksheet", worksheet)
    first = run_command("autograder", *grade, cwd=course)
    their_first, baseline = _first_release(scratch, grade)

    heading(f"{students:,} students, three attempts each", "Time", "Ratio")
    memory = f"grader {first.own_mb:.0f} MB"
    row("`grade`, the first time", duration(first.seconds), f"{first.seconds / their_first:.0%} of 0.1.0's; {memory}")
    row("Release 0.1.0, one attempt each: `grade` again, unchanged", duration(baseline), "")
    commands = {
        "`grade` again, unchanged": [grade] * REPEATS,
        "`adjust STUDENT --extend`": [("adjust", "101", "--extend", days) for days in range(1, REPEATS + 1)],
        "`adjust --excuse`, for everyone": [("adjust", "--excuse", part) for part in ("1a", "2a", "3a")],
        "`adjust STUDENT`": [("adjust", "101")] * REPEATS,
    }
    for name, runs in commands.items():
        seconds = min(run_command("autograder", *words, cwd=course).seconds for words in runs)
        row(name, duration(seconds), f"{seconds / baseline:.0%} of 0.1.0's rerun")


def _first_release(scratch: Path, grade: tuple[object, ...]) -> tuple[float, float]:
    """The seconds of its first run, and of a rerun. Its code comes from this repository's history."""
    code, course = scratch / "first-release", scratch / "first-release-course"
    archive = subprocess.run(
        ["git", "archive", FIRST_RELEASE], cwd=Path(__file__).parents[1], capture_output=True, check=True
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(code, filter="data")
    command = ("env", f"PYTHONPATH={code}", sys.executable, "-m", "autograder")
    run_command(*command, "init", course, cwd=scratch)
    run_command(*command, "release", cwd=course)
    first = run_command(*command, *grade, cwd=course).seconds
    return first, min(run_command(*command, *grade, cwd=course).seconds for _ in range(REPEATS))
