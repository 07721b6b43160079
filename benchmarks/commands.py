"""Each lesson, and the commands that have no part of their own."""

import subprocess
import time
from pathlib import Path

import psutil
lazy import nbformat
lazy from nbclient import NotebookClient

from autograder.files import MB
from benchmarks.measure import duration, heading, row, run_command

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"


def lessons() -> None:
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
        row(path.stem, duration(time.perf_counter() - start), duration(slowest), f"{max(memory) / MB:.0f} MB")


def run(scratch: Path) -> None:
    heading("Command", "Time")
    course = scratch / "commands"
    for words in (
        ["--help"],
        ["demo"],
        ["init", course.name],
        ["gradescope", "--course", "demo"],
    ):
        row(f"`autograder {words[0]}`", duration(run_command("autograder", *words, cwd=scratch).seconds))
