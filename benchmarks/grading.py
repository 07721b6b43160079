"""`autograder grade` beside stock nbgrader, on the same distinct, simulated Homework 5 submissions."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from autograder.course import HOMEWORK, Course
from autograder.demo.course import write_download, write_worksheet
from autograder.demo.students import simulate
from autograder.settings import CONFIG
from benchmarks.measure import Cost, duration, heading, row, run_command


def simulated_download(course: Path, students: int, seed: int) -> tuple[Path, Path]:
    """A Moodle zip and its worksheet, beside the course."""
    simulated = simulate(course / "release" / HOMEWORK / f"{HOMEWORK}.ipynb", students, seed)
    download, worksheet = course.with_suffix(".zip"), course.with_suffix(".csv")
    write_download(download, simulated)
    write_worksheet(worksheet, simulated)
    return download, worksheet


def run(scratch: Path, students: int, scale: int, seed: int) -> None:
    released = scratch / "released"
    run_command("autograder", "init", released, cwd=scratch)
    run_command("autograder", "release", cwd=released)
    heading("Run", "Time", "Per submission", "Ratio")

    def ours(count: int) -> tuple[Path, Cost]:
        course = shutil.copytree(released, scratch / f"ours{count}")
        download, worksheet = simulated_download(course, count, seed)
        grade = ("autograder", "grade", download, "--worksheet", worksheet)
        first, again, export = (run_command(*words, cwd=course) for words in (grade, grade, ("autograder", "export")))
        memory = f"grader {first.own_mb:.0f} MB, largest worker {first.child_mb:.0f} MB"
        row(f"`autograder grade`, {count:,} students", duration(first.seconds), duration(first.seconds / count), memory)
        row(
            "The same again, unchanged",
            duration(again.seconds),
            "",
            f"{again.seconds / first.seconds:.1%} of the first run",
        )
        row("`autograder export`", duration(export.seconds), "", "")
        return course, first

    course, first = ours(students)
    for processes in (1, 2):
        seconds = _stock(released, course, processes)
        row(
            f"Stock nbgrader, {processes} at a time",
            duration(seconds),
            duration(seconds / students),
            f"ours is {seconds / first.seconds:.1f}× as fast",
        )
    if scale:
        _, large = ours(scale * students)
        row(f"{scale * students:,} against {students:,}", "", "", f"{large.seconds / first.seconds:.1f}× the time")


def _stock(released: Path, graded: Path, processes: int) -> float:
    """autograde and generate_feedback, with none of our steps, whose cost would flatter us.

    Each process has a course of its own, so that none waits for the gradebook.
    """
    submitted = sorted((graded / "submitted").iterdir())
    courses = [shutil.copytree(released, released.with_name(f"stock{processes}-{share}")) for share in range(processes)]
    for course in courses:
        (course / CONFIG).unlink()
    for position, folder in enumerate(submitted):
        shutil.copytree(folder, courses[position % processes] / "submitted" / folder.name)

    def work(course: Path) -> None:
        for step in ("autograde", "generate_feedback"):
            run_command("nbgrader", step, HOMEWORK, cwd=course)

    start = time.perf_counter()
    with ThreadPoolExecutor(processes) as pool:
        list(pool.map(work, courses))
    seconds = time.perf_counter() - start
    if sum(len(Course(course).student_folders("autograded", HOMEWORK)) for course in courses) != len(submitted):
        raise RuntimeError("nbgrader did not run every submission, so the times cannot be compared.")
    return seconds
