"""Make habits that work on a student's laptop harmless here: installing, asking for input, exiting, local paths."""

import builtins
import getpass
import io
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path, PureWindowsPath
from typing import Any

_INSTALL = re.compile(
    r"\b(pip[\d.]*|conda|mamba|micromamba|uv|apt|apt-get|brew)\b.*\b(install|uninstall|update|upgrade|add|remove)\b"
)

# What was done for the student in this cell, as (kind, file name). The grader puts these into words.
allowances: set[tuple[str, str]] = set()


class NobodyThere(EOFError):
    """Code asked for something to be typed."""


def run_command(command: str, namespace: dict[str, Any]) -> Iterator[str]:
    """What a shell command prints, as it comes."""
    if _INSTALL.search(command):
        skip_install()
        return
    with subprocess.Popen(
        command,
        shell=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        while process.stdout and (chunk := process.stdout.read(8192)):
            yield chunk
    namespace["_exit_code"] = process.returncode


def skip_install(_line: str = "") -> None:
    """Stands in for %pip and its like."""
    allowances.add(("install", ""))


def accommodate(shell: Any, data_files: dict[str, str]) -> None:
    """Apply every allowance. `data_files` maps a lower-case file name to the course's file of that name."""
    for magic in ("pip", "conda", "mamba", "micromamba", "uv"):
        shell.register_magic_function(skip_install, "line", magic)
    shell.user_ns["exit"] = shell.user_ns["quit"] = lambda *_, **__: None
    vars(builtins)["input"] = vars(getpass)["getpass"] = _nobody_there
    vars(builtins)["open"] = vars(io)["open"] = shell.user_ns["open"] = _with_course_files(io.open, data_files)
    shell.register_magic_function(_change_folder, "line", "cd")
    if models := sys.modules.get("sklearn.linear_model"):
        _accept_penalty(models.LogisticRegression)


def _accept_penalty(model: Any) -> None:
    """Students' scikit-learn, as on Colab, has the option `penalty`. Ours says the same with `alpha` and `l1_ratio`."""
    initialise = model.__init__

    @wraps(initialise)
    def with_penalty(self: Any, penalty: str | None = "elasticnet", **options: Any) -> None:
        if penalty is None:
            options.pop("C", None)
            options["alpha"] = 0
        elif penalty != "elasticnet":
            options["l1_ratio"] = {"l1": 1, "l2": 0}[penalty]
        initialise(self, **options)

    model.__init__ = with_penalty


def _change_folder(line: str) -> None:
    """IPython's own %cd keeps a history outside the scratch folder, and only prints its failures."""
    folder = line.strip().removeprefix("-q ").strip("\"' ").replace("\\ ", " ")
    os.chdir(Path(folder or "~").expanduser())


def _nobody_there(*_: Any, **__: Any) -> str:
    raise NobodyThere("Nobody can type an answer while the notebook is being graded.")


def _with_course_files(real_open: Callable[..., Any], data_files: dict[str, str]) -> Callable[..., Any]:
    def open_file(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        try:
            return real_open(file, mode, *arguments, **options)
        except OSError:
            name = PureWindowsPath(file).name.lower() if isinstance(file, str | Path) else ""  # reads both separators
            if name not in data_files or set(mode) & set("wax+"):
                raise
        allowances.add(("data", name))
        return real_open(data_files[name], mode, *arguments, **options)

    return open_file
