"""Time classeval and the autograder beside their peers, and print the ratios as Markdown tables."""

import argparse
import os
import platform
import sys
import sysconfig
import tempfile
from pathlib import Path

from benchmarks import commands, desk, functions, grading, similar, term


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        metavar="PART",
        help="functions, lessons, commands, grading, similar, term or desk; default: all",
    )
    parser.add_argument("--students", type=int, default=100, help="the class that both graders get")
    parser.add_argument("--scale", type=int, default=10, help="how many times larger the large class is; 0 skips it")
    parser.add_argument("--seed", type=int, default=2027, help="of the simulated inputs")
    options = parser.parse_args()
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {sys.version.split()[0]}")
    with tempfile.TemporaryDirectory() as scratch:
        parts = {
            "functions": lambda: functions.run(options.seed),
            "lessons": commands.lessons,
            "commands": lambda: commands.run(Path(scratch), options.seed),
            "grading": lambda: grading.run(Path(scratch), options.students, options.scale, options.seed),
            "similar": lambda: similar.run(Path(scratch), options.seed),
            "desk": lambda: desk.run(Path(scratch), options.students * (options.scale or 1), options.seed),
            "term": lambda: term.run(Path(scratch), options.students * (options.scale or 1), options.seed),
        }
        if unknown := set(options.parts) - parts.keys():
            parser.error(f"no such part: {', '.join(unknown)}")
        for name in options.parts or parts:
            parts[name]()


main()
