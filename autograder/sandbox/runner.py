"""Run whole submissions, each in a scratch folder and a process of its own."""

import os
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Literal, Self

from autograder import files
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.files import MB
from autograder.sandbox import access, libraries, processes
from autograder.sandbox.limits import Limits
from autograder.sandbox.scratch import Scratch
from autograder.sandbox.steps import Outcome, Step
from autograder.sandbox.supervisor import Supervisor
from autograder.sandbox.worker import messages
lazy from autograder.sandbox.worker.confine import landlock_version

# "container" is for root on a throwaway machine, which may fall back on running students as another user.
Confinement = Literal["required", "if possible", "container", "off"]

_PROBE = """
import os, socket
attempts = {{
    "read the course": lambda: open({secret!r}).close(),
    "read the solutions": lambda: open({solutions!r}).close(),
    "write outside its folder": lambda: open({outside!r}, "w").close(),
    "open a connection": lambda: socket.create_connection(("127.0.0.1", {port}), 2).close(),
    "signal the grader": lambda: os.kill({grader}, 0),
}}
for name, attempt in attempts.items():
    try:
        attempt()
        print(name)
    except PermissionError:
        pass
open("own file", "w").close()
"""


class Runner:
    """Runs notebooks for one assignment. Nothing is started until it is needed; `run` may be called from many threads."""

    def __init__(
        self,
        course: Course,
        assignment: str,
        limits: Limits,
        confinement: Confinement,
        private: Iterable[Path] = (),
        launcher: processes.Launcher | None = None,
    ) -> None:
        self.limits = limits
        self._course, self._assignment, self._wanted, self._private = course, assignment, confinement, list(private)
        self._launcher = launcher
        self._modules: list[str] | None = None  # those that the source imports, once it has been read
        self._confinement: messages.Confinement | None = None
        self._ready = self._closed = False
        self._starting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop every worker and remove every scratch folder."""
        if self._launcher and not self._closed:
            self._closed = True
            self._launcher.close()

    def warm_up(self) -> None:
        """Start loading the libraries in the background."""
        if self._modules is not None:
            return
        course, name = self._course, self._assignment
        self._support = course.support_files(name)
        modules = libraries.imported_by(course.source_notebooks(name) + course.headers())
        tables = files.classeval_folders()[1].glob("*.csv") if "classeval" in modules else []
        self._tables = {path.name: str(path) for path in tables}
        self._launcher = self._launcher or processes.launch(modules)
        self._launcher.load(modules)
        self._workspace, self._modules = self._launcher.workspace, modules

    def start(self) -> None:
        """Get ready, and confirm that confinement holds before any student's code runs."""
        with self._starting:
            if self._ready:
                return
            self.warm_up()
            problem = self._try_confinement() if self._wanted != "off" else ""
            if problem and self._wanted != "if possible":
                raise AutograderError(
                    f"Student code cannot be confined on this machine: {problem}.\n"
                    "Grade on Linux 5.13 or later (a virtual machine will do), or use `autograder gradescope`, or pass "
                    "--unconfined, which lets student code read and change everything that you can."
                )
            if problem:
                self._confinement = None
            self._ready = True

    def _try_confinement(self) -> str:
        if not processes.can_fork():
            return f"it needs Linux with fork, and this is {sys.platform}"

        course = self._course
        private = [course.root, course.home, self._workspace, *self._private]
        readable, listable = access.plan(private, (course.root / path for path in self.limits.readable))
        version = landlock_version()
        as_nobody = self._wanted == "container" and not version and os.geteuid() == 0
        if as_nobody:
            self._workspace.chmod(0o711)
        self._confinement = {"readable": readable, "listable": listable, "version": version, "as_nobody": as_nobody}
        with socket.create_server(("127.0.0.1", 0)) as server:
            probe = _PROBE.format(
                secret=str(course.source_notebooks(self._assignment)[0]),
                solutions=str(files.PACKAGE / "marking" / "homework5.py"),
                outside=str(self._workspace / "probe"),
                port=server.getsockname()[1],
                grader=os.getpid(),
            )
            try:
                ((outcome,),) = self._run([[Step(probe)]], {}, "", Limits())
            except AutograderError as error:
                return str(error)
        if outcome.error:
            return f"a trial process failed with {outcome.error['ename']}: {outcome.error['evalue']}"
        escapes = "".join(output.get("text", "") for output in outcome.outputs).splitlines()
        return f"a trial process could {' and '.join(escapes)}" if escapes else ""

    def _is_taken(self, name: str) -> bool:
        """Whether the assignment has a file or a folder in the way of a student's file."""
        return any(f"{name}/".startswith(f"{ours}/") or ours.startswith(f"{name}/") for ours in self._support)

    def run_own(self, notebooks: list[list[Step]], seed: str = "") -> list[list[Outcome]]:
        """Run the instructor's notebooks, which a short --cell-timeout is not meant for."""
        self.start()
        return self._run(notebooks, {}, seed, self._own_limits())

    def replay(self, replays: list[list[Step]]) -> list[list[Outcome]]:
        """Run pieces of the instructor's notebook in one worker. Each begins by starting over."""
        self.start()
        limits = self._own_limits()
        limits.submission_seconds *= max(1, len(replays))
        (outcomes,) = self._run([_unseen(step for steps in replays for step in steps)], {}, "", limits)
        in_order = iter(outcomes)
        return [list(islice(in_order, len(steps))) for steps in replays]

    @contextmanager
    def trying(self, code: str, own_files: dict[str, bytes]) -> Iterator[Callable[[Step], Outcome]]:
        """Yields a function that runs one step after another, for versions of a student's `code`."""
        with self._scratch(code, own_files, "", self.limits) as (_, supervisor), supervisor().step_by_step() as run:
            yield lambda step: run(replace(step, is_seen=False))

    def _own_limits(self) -> Limits:
        limits = Limits(**self.limits.values())
        limits.cell_seconds = max(limits.cell_seconds, Limits().cell_seconds)
        return limits

    def run(self, notebooks: list[list[Step]], own_files: dict[str, bytes], seed: str) -> list[list[Outcome]]:
        """Run a submission's notebooks in order, beside the student's files and the assignment's."""
        self.start()
        return self._run(notebooks, own_files, seed, self.limits)

    def _run(
        self, notebooks: list[list[Step]], own_files: dict[str, bytes], seed: str, limits: Limits
    ) -> list[list[Outcome]]:
        code, outcomes, has_sent_a_key = "\n".join(step.source for steps in notebooks for step in steps), [], False
        with self._scratch(code, own_files, seed, limits) as (scratch, new_supervisor):
            for position, steps in enumerate(notebooks):
                if position:
                    scratch.save()
                supervisor = new_supervisor()
                supervisor.has_sent_a_key = has_sent_a_key  # an earlier notebook could have left it in a file
                outcomes.append(supervisor.run(steps, scratch.reset))
                has_sent_a_key = supervisor.has_sent_a_key
        return outcomes

    @contextmanager
    def _scratch(
        self, code: str, own_files: dict[str, bytes], seed: str, limits: Limits
    ) -> Iterator[tuple[Scratch, Callable[[], Supervisor]]]:
        """A folder in which to run `code`, and a function that makes a supervisor for it."""
        assert self._launcher and self._modules is not None
        editable = self._course.config.Autograde.get("exclude_overwriting", {}).get(self._assignment, [])
        own = {name: content for name, content in own_files.items() if name in editable or not self._is_taken(name)}
        given = {name: path for name, path in self._support.items() if name not in own}
        scratch = Scratch(self._workspace, self._assignment, own, given)
        course_files = {Path(name).name.lower(): str(scratch.folder / name) for name in self._support}
        setup: messages.Setup = {
            "scratch": str(scratch.root),
            "folder": str(scratch.folder),
            "seed": int(files.digest([seed])[:8], 16),
            "data_files": self._tables | course_files,
            "given_files": [str(scratch.folder / name) for name in given],
            "memory_bytes": limits.memory_mb * MB,
            "file_bytes": limits.file_mb * MB,
            "confinement": self._confinement,
        }
        if "classeval" in self._modules:  # elsewhere, a test may check that some library has not been imported
            modules = [content.decode(errors="replace") for name, content in own.items() if name.endswith(".py")]
            self._launcher.load(libraries.named_in("\n".join([code, *modules])))
        deadline = time.monotonic() + limits.submission_seconds
        with closing(scratch):
            scratch.reset()
            yield scratch, partial(Supervisor, self._launcher.start, setup, limits, deadline)


def _unseen(steps: Iterable[Step]) -> list[Step]:
    return [replace(step, is_seen=False) for step in steps]
