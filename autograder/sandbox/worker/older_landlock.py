"""Give back what an older Landlock can only refuse wholesale, where it is safe."""

import errno
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any


def make_up_for(version: int, ask_grader_to_signal: Callable[[int, int], None]) -> None:
    """Nothing here is trusted: the kernel still refuses, and the grader checks each request for itself."""
    if version < 6:  # the system-call filter cannot tell this worker's children from other processes
        os.kill = _relayed(os.kill, ask_grader_to_signal)
    if version < 2:  # no file may change folder
        os.rename, os.replace = _by_copying(os.rename), _by_copying(os.replace)


def _relayed(kill: Callable[[int, int], None], ask: Callable[[int, int], None]) -> Callable[[int, int], None]:
    worker = os.getpid()

    def relayed_kill(pid: int, number: int) -> None:
        try:
            kill(pid, number)
        except PermissionError:
            if os.getpid() != worker or pid <= 0 or os.getpgid(pid) != worker:
                raise
            ask(pid, number)

    return relayed_kill


def _by_copying(rename: Callable[..., None]) -> Callable[..., None]:
    def move(source: Any, target: Any, **folders: Any) -> None:
        try:
            return rename(source, target, **folders)
        except OSError as error:
            if error.errno != errno.EXDEV or any(folders.values()):
                raise
        old, new = Path(os.fsdecode(source)), Path(os.fsdecode(target))
        draft = new.with_name(f".{new.name}.moving")  # the rename within one folder keeps its usual rules
        is_folder = old.is_dir() and not old.is_symlink()
        if is_folder:
            shutil.copytree(old, draft, symlinks=True)
        else:
            shutil.copy2(old, draft, follow_symlinks=False)
        rename(draft, new)
        return shutil.rmtree(old) if is_folder else old.unlink()

    return move
