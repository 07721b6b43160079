"""Run a command in a process of its own, forked from one that has already loaded its libraries."""

import multiprocessing
import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path

_PROCESSES = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
_PROCESSES.set_forkserver_preload(
    [
        "autograder",
        "autograder.commands.adjust",
        "autograder.cli",
        "autograder.plugin",
        "autograder.release.prepare",
        "nbgrader.apps.nbgraderapp",
    ]
)


def autograder(*arguments, cwd):
    return _run("autograder.cli:main", arguments, cwd)


def stock(course, *arguments):
    """Run one of nbgrader's own commands."""
    done = _run("nbgrader.apps.nbgraderapp:main", arguments, course)
    assert done.returncode == 0, done.stderr


def autograder_from_cold(*arguments, cwd, **options):
    """In a new interpreter, which shows what a command fails to import, or imports for nothing."""
    command = [sys.executable, "-m", "autograder", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False, **options)


def _run(main, arguments, cwd):
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, "stdout"), Path(folder, "stderr")]
        process = _PROCESSES.Process(target=_be, args=(main, arguments, cwd, dict(os.environ), streams))
        process.start()
        process.join()
        return subprocess.CompletedProcess(arguments, process.exitcode, *(path.read_text() for path in streams))


def _be(main, arguments, cwd, environment, streams):
    for descriptor, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = [main.partition(".")[0], *map(str, arguments)]
    pkgutil.resolve_name(main)()
