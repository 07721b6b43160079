"""Lines, tables, commands and a progress bar on the terminal."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.table import Table

from autograder.course import Course, default_folder

_console = Console(markup=False, highlight=False, emoji=False)  # names and notes are text, never markup


def show(table: Table) -> None:
    """Print a table."""
    _console.print(table)


def say(text: str = "", style: str = "") -> None:
    """Print a line."""
    _console.print(text, style=style, soft_wrap=True)


def short(path: Path) -> str:
    """From here, if it is below."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def command(course: Course, assignment: str, words: str) -> str:
    """A command line for this course, with only the options that it needs from here."""
    where = [] if course.home == default_folder().resolve() else ["--course", short(course.home)]
    which = ["--assignment", assignment] if len(course.assignments()) > 1 else []
    return f"autograder {words} {shlex.join(where + which)}".strip()


@contextmanager
def progress_bar(doing: str = "Grading") -> Iterator[Callable[[int, int], None]]:
    """A bar, and the function that moves it."""
    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=_console, transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("Getting ready", total=None)
        yield lambda done, total: bar.update(task, description=doing, completed=done, total=total)


def show_next(*steps: str) -> None:
    """The closing lines of every command."""
    say("\nNext", "bold")
    for number, step in enumerate(steps, 1):
        say(f"  {number}. {step}")
