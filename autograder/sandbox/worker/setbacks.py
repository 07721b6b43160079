"""Tell a setback, a failure that comes of not being on the student's own machine, from a mistake in their code."""

import ast
import errno
import io
import re
import sys
import traceback
from collections.abc import Iterator
from types import ModuleType

from autograder.sandbox.worker.outputs import message_of

# Each cause as a student is told it, to follow "because".
CAUSES = {
    "denied": "grading allows no network, no multiprocessing and no files outside the submission",
    "import": "it imports something that the grading machine does not have",
    "version": "the grading machine's version of that library has no such name",
    "worked": "the grading machine may have another version of Python or a library (the saved notebook shows no error)",
    "path": "the grading machine has no such file or folder",
    "disk": "the grading machine's disk was full",
    "person": "nobody can type while a notebook is being graded",
    "machine": "it depends on Jupyter, or on the computer where it was written",
    "knock-on": "it needs a line that was skipped",
}
DENIAL = re.compile(r"Permission denied|Operation not permitted|unable to open database file")
NOTICE = "_notice_denial"  # the builtin that every `except` block calls

# These ask about the user, the desktop, other programs or the notebook server.
_ABOUT_THE_MACHINE = {
    "IPython", "asyncio", "ctypes", "getpass", "locale", "multiprocessing", "os", "platform", "pwd", "signal",
    "subprocess", "sys", "tkinter", "webbrowser",
}  # fmt: skip


def cause_of(error: BaseException) -> str:
    """One of CAUSES, or nothing if the code would have failed on any machine."""
    if not isinstance(error, Exception):  # the time limit, or sys.exit()
        return ""
    causes = [_own_cause(link) for link in _chain(error)]
    return "denied" if "denied" in causes else next(filter(None, causes), "")


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """Libraries wrap what the system told them in errors of their own."""
    for _ in range(10):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _own_cause(error: BaseException) -> str:
    if isinstance(error, PermissionError) or DENIAL.search(message_of(error)):
        return "denied"
    if isinstance(error, ImportError):
        return "import"
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return "path"
    if isinstance(error, OSError) and not isinstance(error, io.UnsupportedOperation):
        return "disk" if error.errno == errno.ENOSPC else "machine"
    if type(error).__name__ in ("NobodyThere", "BdbQuit"):
        return "person"
    if type(error).__name__ in ("PyperclipException", "TclError"):  # no clipboard, no screen
        return "machine"
    if isinstance(error, AttributeError) and isinstance(error.obj, ModuleType):
        library = error.obj.__name__.partition(".")[0]
        if library in _ABOUT_THE_MACHINE:
            return "machine"
        is_installed = "-packages" in (getattr(error.obj, "__file__", None) or "")
        return "version" if is_installed and library != "classeval" else ""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    raised_in = str(frames[-1].f_globals.get("__name__")).partition(".")[0] if frames else ""
    return "machine" if raised_in in _ABOUT_THE_MACHINE else ""


def is_denial_being_handled() -> bool:
    """Whether the `except` block that is running was set off by confinement."""
    error = sys.exception()
    return error is not None and cause_of(error) == "denied"


class NoticeDenials(ast.NodeTransformer):
    """Code that catches a denial goes on to a different answer with no error, so each `except` block reports in."""

    def visit_ExceptHandler(self, handler: ast.ExceptHandler) -> ast.ExceptHandler:
        self.generic_visit(handler)
        call = ast.Expr(ast.Call(ast.Name(NOTICE, ast.Load()), [], []))
        handler.body.insert(0, ast.copy_location(call, handler))
        return handler
