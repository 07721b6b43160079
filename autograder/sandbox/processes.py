"""Start and stop worker processes: forked from a warm fork server on Linux, spawned from nothing elsewhere."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from autograder.errors import AutograderError
from autograder.files import MB

# Python and the libraries need these to start. Nothing else of the instructor's environment reaches a worker.
_INHERITED = ("HOME", "USERPROFILE", "APPDATA", "SYSTEMROOT", "COMSPEC", "PATHEXT", "PYTHONPATH", "PYTHONHOME")
_INHERITED += ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "TZ")  # type: ignore[assignment]
_SETTINGS = {
    "NBGRADER_EXECUTION": "autograde",
    "LANG": "C.UTF-8",
    "PYTHONHASHSEED": "0",
    "PYTHONBREAKPOINT": "0",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",  # a fork while another thread holds a lock can hang
    "MALLOC_MMAP_THRESHOLD_": str(32 * MB),  # reuse freed memory: fresh pages are slow to touch after a fork
    "MALLOC_TRIM_THRESHOLD_": str(64 * MB),
    "MALLOC_TOP_PAD_": str(16 * MB),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # large pages are quicker to fork, to touch and to give back
    "JOBLIB_MULTIPROCESSING": "0",
    "PIP_NO_INDEX": "1",
    "PIP_DRY_RUN": "1",
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")},
}


def can_fork() -> bool:
    """macOS has fork, but its system libraries do not survive it."""
    return sys.platform == "linux" and hasattr(os, "fork")


@dataclass
class Worker:
    """A running worker and the two directions of its channel."""

    process: psutil.Process
    requests: IO[bytes]
    replies: IO[bytes]
    stop: Callable[[], None]

    def family(self) -> list[psutil.Process]:
        """The worker and every process that it has started."""
        if not can_fork():
            return [self.process, *self.process.children(recursive=True)]
        members = []
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getpgid(pid) == self.process.pid:
                    members.append(psutil.Process(pid))
        return members

    def signal_child(self, pid: int, number: int) -> None:
        """Send a signal on the worker's behalf, but only to a process that it has started."""
        with suppress(OSError, ValueError, psutil.Error):
            child = psutil.Process(pid)  # made first, so that psutil notices if the id passes to another process
            if can_fork() and os.getpgid(pid) == self.process.pid:
                child.send_signal(number)


def _environment(workspace: Path) -> dict[str, str]:
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    return inherited | _SETTINGS | {"PATH": path, "IPYTHONDIR": str(workspace / "ipython")}


def launch(libraries: list[str]) -> Launcher:
    """Start loading these in the background. Close it to remove its `workspace`, which is for the scratch folders."""
    workspace = Path(tempfile.mkdtemp(prefix="autograder-")).resolve()
    return Forker(workspace, libraries) if can_fork() else Spawner(workspace, libraries)


class Spawner:
    """A new interpreter for each worker."""

    def __init__(self, workspace: Path, libraries: list[str]) -> None:
        self.workspace, self._libraries = workspace, libraries
        self._running: set[subprocess.Popen[bytes]] = set()
        self._closed = False

    def load(self, libraries: list[str]) -> None:
        """Every later worker has these too."""
        self._libraries = list(dict.fromkeys(self._libraries + libraries))

    def start(self) -> Worker:
        """A fresh worker."""
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "autograder.sandbox.worker.serve", str(os.getpid()), *self._libraries],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_environment(self.workspace),
            start_new_session=True,
        )
        self._running.add(child)
        assert child.stdin and child.stdout

        def stop() -> None:
            self._stop(child)
            if self._closed:
                raise AutograderError("Grading was stopped.")

        return Worker(psutil.Process(child.pid), child.stdin, child.stdout, stop)

    def _stop(self, child: subprocess.Popen[bytes]) -> None:
        with suppress(psutil.Error):
            for descendant in psutil.Process(child.pid).children(recursive=True):
                with suppress(psutil.Error):
                    descendant.kill()
        if hasattr(os, "killpg"):
            with suppress(OSError):
                os.killpg(child.pid, 9)
        child.kill()
        child.wait()
        self._running.discard(child)

    def close(self) -> None:
        """Stop every worker."""
        self._closed = True
        for child in list(self._running):
            self._stop(child)
        shutil.rmtree(self.workspace, ignore_errors=True)


class Forker:
    """Each worker is a fork of the fork server."""

    def __init__(self, workspace: Path, libraries: list[str]) -> None:
        self.workspace = workspace
        self._libraries: list[str] = []
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._turn, self._is_used = threading.Lock(), False
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            self._server = subprocess.Popen(
                [sys.executable, "-P", "-m", "autograder.sandbox.worker.forkserver", str(theirs.fileno()), workspace],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._log,
                env=_environment(workspace),
                start_new_session=True,  # a kill aimed at the grader's whole group must leave it to clean up
            )
        self.load(libraries)

    def load(self, libraries: list[str]) -> None:
        """Every later worker has these too. They load in the background."""
        with self._turn, suppress(OSError):  # if the fork server has ended, `start` says why
            if lacking := [name for name in libraries if name not in self._libraries]:
                self._control.send(" ".join(["load", *lacking]).encode())
                self._libraries += lacking

    def start(self) -> Worker:
        """A fresh worker."""
        ours, theirs = socket.socketpair()
        with ours, theirs:
            pid = self._ask(b"fork", [theirs.fileno()])
            requests, replies = ours.makefile("wb"), ours.makefile("rb")
            hang_up = ours.dup()

        def stop() -> None:
            with hang_up:
                hang_up.shutdown(socket.SHUT_RDWR)
            self._ask(b"stop %d" % pid, [])

        return Worker(psutil.Process(pid), requests, replies, stop)

    def _ask(self, request: bytes, descriptors: list[int]) -> int:
        with self._turn:
            self._is_used = True
            try:
                socket.send_fds(self._control, [request], descriptors)
                return int(self._control.recv(64))
            except OSError, ValueError:
                self._log.seek(0)
                last_words = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise AutograderError(f"The process that starts workers has ended. {last_words}") from None

    def close(self) -> None:
        """Stop every worker, and the fork server."""
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        if not self._is_used:  # it has no workers to stop, and may still be loading
            self._server.kill()
        self._server.wait()
        with self._turn:
            self._control.close()
            self._log.close()
        shutil.rmtree(self.workspace, ignore_errors=True)


Launcher = Forker | Spawner
