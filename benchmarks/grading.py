"""`autograder grade` beside stock nbgrader, on the same distinct, simulated Homework 5 submissions."""

import json
import shutil
from pathlib import Path

from autograder.course import HOMEWORK, Course
from autograder.demo.course import write_download, write_worksheet
from autograder.demo.students import simulate
from autograder.settings import CONFIG
from benchmarks.measure import duration, heading, row, run_command


def simulated_download(course: Path, students: int, seed: int) -> tuple[Path, Path]:
    """A Moodle zip and its worksheet, beside the course."""
    simulated = simulate(course / "release" / HOMEWORK / f"{HOMEWORK}.ipynb", students, seed)
    download, worksheet = course.with_suffix(".zip"), course.with_suffix(".csv")
    write_download(download, simulated)
    write_worksheet(worksheet, simulated)
    return download, worksheet


def run(scratch: Path, students: int, sample: int, seed: int) -> None:
    heading(
        "Variants",
        "`release`",
        f"`grade`, {students:,} students",
        "Stock nbgrader",
        "Ratio",
        "Again, unchanged",
        "One late file",
        "Memory: grader, worker",
    )
    for variants in (1, 12):
        course = scratch / f"variants{variants}"
        run_command("autograder", "init", course, cwd=scratch)
        release = run_command("autograder", "release", "--variants", variants, cwd=course)
        released = shutil.copytree(course, scratch / f"released{variants}")
        download, worksheet = simulated_download(course, students, seed)
        grade = ("autograder", "grade", download, "--worksheet", worksheet)
        first, again = run_command(*grade, cwd=course), run_command(*grade, cwd=course)
        stock = _stock(released, course, sample)
        late = run_command("autograder", "grade", _late_file(course, seed), cwd=course)
        times = map(duration, [release.seconds, first.seconds, stock])
        memory = f"{first.own_mb:.0f} MB, {first.child_mb:.0f} MB"
        row(variants, *times, f"{stock / first.seconds:.1f}×", duration(again.seconds), duration(late.seconds), memory)


def _late_file(course: Path, seed: int) -> Path:
    (student,) = simulate(course / "release" / HOMEWORK / f"{HOMEWORK}.ipynb", 1, seed + 1)
    path = course.parent / f"{student.id}.ipynb"
    path.write_text(json.dumps(student.notebook))
    return path


def _stock(released: Path, graded: Path, sample: int) -> float:
    """Seconds for the whole class, from a run on one student and a run on a sample. It takes them one after another."""
    submitted = sorted((graded / "submitted").iterdir())
    chosen = submitted[:: max(1, len(submitted) // sample)]
    for_sample = _time_stock(released, chosen)
    if chosen == submitted:
        return for_sample
    for_each_more = (for_sample - _time_stock(released, chosen[:1])) / (len(chosen) - 1)
    return for_sample + for_each_more * (len(submitted) - len(chosen))


def _time_stock(released: Path, submissions: list[Path]) -> float:
    """autograde and generate_feedback, with none of our steps, whose cost would flatter us."""
    course = shutil.copytree(released, released.with_name(f"{released.name}-stock{len(submissions)}"))
    (course / CONFIG).unlink()
    for folder in submissions:
        shutil.copytree(folder, course / "submitted" / folder.name)
    seconds = sum(
        run_command("nbgrader", step, HOMEWORK, cwd=course).seconds for step in ("autograde", "generate_feedback")
    )
    if len(Course(course).student_folders("autograded", HOMEWORK)) != len(submissions):
        raise RuntimeError("nbgrader did not run every submission, so the times cannot be compared.")
    return seconds
