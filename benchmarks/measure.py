"""Stopwatches and a table printer."""

import subprocess
import time
import timeit
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from autograder.files import MB


def best_time(function: Callable[[], object], repeats: int = 3) -> float:
    """Seconds for one call: the best of several batches, after a first call that pays for imports."""
    first = timeit.timeit(function, number=1)
    if first > 1:  # too slow to repeat often, and too slow for its imports to matter
        return min(first, timeit.timeit(function, number=1))
    calls = max(1, int(0.05 / timeit.timeit(function, number=1)))
    return min(timeit.repeat(function, number=calls, repeat=repeats)) / calls


@dataclass(frozen=True)
class Cost:
    """Wall-clock seconds, and peak resident MB of the command itself and of its largest descendant."""

    seconds: float
    own_mb: float
    child_mb: float


def run_command(*words: object, cwd: Path) -> Cost:
    """Run a command to its end, which must be a success."""
    start, own, child = time.perf_counter(), 0, 0
    process = psutil.Popen(list(map(str, words)), cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        with suppress(psutil.Error):
            own = max(own, process.memory_info().rss)
            child = max([child, *(one.memory_info().rss for one in process.children(recursive=True))])
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.25):
                raise RuntimeError(f"{words} failed in {cwd}")
            return Cost(time.perf_counter() - start, own / MB, child / MB)


def duration(seconds: float) -> str:
    """Three figures and a unit."""
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def heading(*columns: str) -> None:
    """Start a table."""
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    """Print one line of it."""
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
