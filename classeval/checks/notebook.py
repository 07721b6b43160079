"""Reach a student's variables and call a student's functions, whatever state the notebook is in."""

import copy
import io
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

from classeval import hooks
from classeval.checks.shown import is_only_shown
from classeval.forms.plain import plain

MISSING: Any = object()
READY_MADE = ("classeval.roc", "classeval.confusion", "sklearn.metrics", hooks.MANN_WHITNEY)  # unless others are named

# Told of each error that `call` catches. A grader listens, to learn whether its own machine was the cause.
error_listeners: list[Callable[[BaseException], None]] = []


def namespace() -> dict[str, Any]:
    """The variables of the notebook that called into this package."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("classeval.checks"):
        frame = frame.f_back
    return frame.f_globals


def look_up(name: str) -> Any:
    """A variable, or an attribute of one ("model.penalty"); MISSING when it is not there."""
    variable, *attributes = name.split(".")
    value = namespace().get(variable)
    for attribute in attributes:
        value = getattr(value, attribute, None)
    return MISSING if value is None or value is Ellipsis else value


@contextmanager
def undisturbed() -> Iterator[None]:
    """Set aside the notebook's settings for warnings and floating-point errors."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


@dataclass(frozen=True)
class Call:
    """What came of calling a student's function once."""

    value: Any = None  # in JSON's types
    returned: Any = None  # as the function gave it
    error: BaseException | None = None
    ready_made: str | None = None  # a library function that did the work
    has_printed: bool = False

    @property
    def failing_line(self) -> str:
        """The last line of the notebook's own code in the traceback."""
        frames = traceback.walk_tb(self.error.__traceback__ if self.error else None)
        own = [(frame, line) for frame, line in frames if frame.f_globals.get("__name__") == "__main__"]
        return (traceback.StackSummary.extract(own[-1:])[0].line or "") if own else ""


def is_unwritten(function: Any, result: Call) -> bool:
    """Whether a function is missing, or is still as it was handed out."""
    code = getattr(function, "__code__", None)
    does_nothing = code is not None and not code.co_names and code.co_nlocals == code.co_argcount
    return (
        function is MISSING
        or isinstance(result.error, NotImplementedError)
        or (does_nothing and result.value is None and not result.error)
    )


def _file_of(function: Any) -> str:
    return str(getattr(getattr(function, "__code__", None), "co_filename", ""))


def call(function: Callable[..., Any], arguments: Sequence[Any], *, watch: Sequence[str] = ()) -> Call:
    """Call with a fresh copy of each argument. Note whether one of the modules to `watch` does the work, under any name."""
    fresh, used = [copy.deepcopy(argument) for argument in arguments], list[str]()

    def note_ready_made(frame: FrameType, *_: Any) -> None:
        module = frame.f_globals.get("__name__") or ""
        if module.startswith(tuple(watch)) and frame.f_code.co_name not in ("classify", "<module>"):
            stack = list(traceback.walk_stack(frame))
            is_excused = any(caller.f_code.co_name in (hooks.IMPORTING, "_stand_in") for caller, _ in stack)
            own = [(caller, line) for caller, line in stack if caller.f_code.co_filename == _file_of(function)]
            if not used and not is_excused and not any(is_only_shown(caller.f_code, line) for caller, line in own):
                used.append(module.partition(".")[0])

    previous = sys.gettrace()
    with undisturbed(), redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()):
        sys.settrace(note_ready_made if watch else previous)
        try:
            result = function(*fresh)
            result = list(result) if isinstance(result, Iterator) else result
            return Call(plain(result), result, ready_made=used[0] if used else None, has_printed=bool(printed.tell()))
        except (Exception, SystemExit) as error:
            for listener in error_listeners:
                listener(error)
            return Call(error=error)
        finally:
            sys.settrace(previous)
