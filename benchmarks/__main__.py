"""Time classeval and the autograder beside their peers, and print the ratios as Markdown tables."""

import argparse
import os
import platform
import sys
import sysconfig
import tempfile
from pathlib import Path

from benchmarks import commands, functions, grading, similar, term


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help="functions, lessons, commands, grading, similar or term"
    )
    parser.add_argument("--students", type=int, default=100, help="the class that is graded")
    parser.add_argument("--sample", type=int, default=8, help="how many of them stock nbgrader is timed on; 2 or more")
    parser.add_argument("--large", type=int, default=1000, help="the large class of a term")
    parser.add_argument("--seed", type=int, default=2027, help="of the simulated inputs")
    options = parser.parse_args()
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {sys.version.split()[0]}")
    with tempfile.TemporaryDirectory() as scratch:
        parts = {
            "functions": lambda: functions.run(options.seed),
            "lessons": commands.lessons,
            "commands": lambda: commands.run(Path(scratch)),
            "grading": lambda: grading.run(Path(scratch), options.students, options.sample, options.seed),
            "similar": lambda: similar.run(Path(scratch), options.seed),
            "term": lambda: term.run(Path(scratch), options.large, options.seed),
        }
        if unknown := set(options.parts) - parts.keys():
            parser.error(f"no such part: {', '.join(unknown)}")
        for name in options.parts or parts:
            parts[name]()


main()
