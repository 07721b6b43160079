"""Each lesson, and each command but `grade`."""

import shutil
import subprocess
import time
from pathlib import Path

import psutil

from benchmarks.grading import simulated_download
from benchmarks.measure import duration, heading, row, run_command

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"


def lessons() -> None:
    import nbformat
    from nbclient import NotebookClient

    heading("Lesson", "Whole, with kernel start", "Slowest cell", "Kernel's peak memory")
    for path in sorted(NOTEBOOKS.glob("0*.ipynb")):
        moments, memory = [], []

        def note(*, moments: list[float] = moments, memory: list[int] = memory, **_: object) -> None:
            moments.append(time.perf_counter())
            memory.extend(child.memory_info().rss for child in psutil.Process().children())

        start = time.perf_counter()
        NotebookClient(nbformat.read(path, 4), on_cell_execute=note, on_cell_executed=note).execute(
            stderr=subprocess.DEVNULL
        )
        slowest = max(end - begin for begin, end in zip(moments[::2], moments[1::2], strict=True))
        row(path.stem, duration(time.perf_counter() - start), duration(slowest), f"{max(memory) / 2**20:.0f} MB")


def run(scratch: Path, seed: int) -> None:
    heading("Command", "Time")
    course = scratch / "commands"
    for words in (
        ["--help"],
        ["demo"],
        ["init", course.name],
        ["release", "--course", course.name],
        ["gradescope", "--course", course.name],
    ):
        row(f"`autograder {words[0]}`", duration(run_command("autograder", *words, cwd=scratch).seconds))
    varied = shutil.copytree(course, scratch / "varied")
    seconds = run_command("autograder", "release", "--variants", 12, "--seed", seed, cwd=varied).seconds
    row("`autograder release --variants 12`", duration(seconds))
    download, _ = simulated_download(course, 1, seed)
    row("`autograder grade`, one student", duration(run_command("autograder", "grade", download, cwd=course).seconds))
