"""What a hidden test does: report values to the judge, then keep a mistake from spreading to later questions.

Nothing here knows a right answer or awards a point. The judge does that, in another process.
"""

import json
import math
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from classeval.checks.compare import THREE_DECIMALS, matches, plain
from classeval.checks.notebook import MISSING, call, look_up, namespace, undisturbed

REPORT_TYPE = "application/vnd.classeval.report+json"
MAX_REPORT_BYTES = 500_000
UNREADABLE = "<wrong form>"

# Read once, so that a notebook which clears its environment still reports.
_GRADING = os.environ.get("NBGRADER_EXECUTION") == "autograde"

# For each function that came through its calls: what it gave, and the way to put another through the same calls.
_tried: dict[str, tuple[Any, Callable[[Any], dict[str, Any]]]] = {}
_set_aside: dict[str, Any] = {}  # the student's own functions that a stand-in has replaced


def report(*names: str, tidy: Callable[[Any], Any] = plain) -> None:
    """Report variables, or their attributes ("model.penalty"). `tidy` turns each into what is compared."""
    for name in names:
        value = look_up(name)
        _send(name, {"missing": True} if value is MISSING else {"value": _tidied(tidy, value)})


def report_calls(
    name: str, inputs: Sequence[Sequence[Any]], *, from_scratch: bool = False, tidy: Callable[[Any], Any] = plain
) -> None:
    """Report what a function returns for each tuple of arguments. Lists are passed to it as arrays."""

    def attempt(function: Any) -> dict[str, Any]:
        calls = [call(function, arguments, watch=from_scratch) for arguments in inputs]
        if function is MISSING or all(isinstance(one.error, NotImplementedError) for one in calls):
            return {"missing": True}
        if library := next((one.ready_made for one in calls if one.ready_made), None):
            return {"ready_made": library}
        entry: dict[str, Any] = {"value": [UNREADABLE if one.error else _tidied(tidy, one.value) for one in calls]}
        if failed := next((one for one in calls if one.error), None):
            entry |= {"error": type(failed.error).__name__, "line": failed.failing_line}
        return entry

    entry = attempt(look_up(name)) | {"inputs": plain(inputs)}
    if _set_aside:  # the function may be right with the student's own helpers, and not with their stand-ins
        stand_ins = {helper: namespace().get(helper) for helper in _set_aside}
        namespace().update(_set_aside)
        try:
            entry["alternative"] = attempt(look_up(name))
        finally:
            namespace().update(stand_ins)
    _tried[name] = entry.get("value"), attempt
    _send(name, entry)


def put_right(name: str, make: Callable[[], Any], *, tolerance: float = THREE_DECIMALS, given: bool = False) -> None:
    """Replace a wrong or missing variable with `make()`, in the kind of container that the student chose.

    A variable that was `given` is left alone if the student has reused its name for something of another form.
    """
    with undisturbed():
        own, right = look_up(name), make()
        theirs, ours = _tidied(plain, own), plain(right)
        if not matches(theirs, ours, tolerance) and (not given or own is MISSING or matches(theirs, ours, math.inf)):
            containers: dict[type, Callable[[Any], Any]] = {list: list, np.ndarray: np.array, pd.Series: pd.Series}
            namespace()[name] = containers[type(own)](right) if np.ndim(right) and type(own) in containers else right


def fill_in(name: str, make: Callable[[], Any], *, kind: type = object, form: Any = None) -> None:
    """Set a variable to `make()` only when it is missing, is not a `kind`, or is not shaped like the numbers in `form`.

    A wrong value of the right form stays, for the judge to follow through.
    """
    own = look_up(name)
    if (
        own is MISSING
        or not isinstance(own, kind)
        or not (form is None or matches(_tidied(plain, own), form, math.inf))
    ):
        with undisturbed():
            namespace()[name] = make()


def put_right_function(name: str, right: Callable[..., Any]) -> None:
    """Replace a function that got its reported calls wrong, or never finished them."""

    def _stand_in(*arguments: Any, **options: Any) -> Any:
        return right(*arguments, **options)

    if name in _tried:
        own, (results, attempt) = look_up(name), _tried[name]
        if matches(results, attempt(_stand_in)["value"], THREE_DECIMALS):
            return
        if own is not MISSING:
            _set_aside[name] = own
    namespace()[name] = _stand_in


def _tidied(tidy: Callable[[Any], Any], value: Any) -> Any:
    with undisturbed(), suppress(Exception):  # the value is the student's, and may be anything at all
        tidied = plain(tidy(value))
        if len(json.dumps(tidied)) <= MAX_REPORT_BYTES:
            return tidied
    return UNREADABLE


def _send(name: str, entry: dict[str, Any]) -> None:
    from IPython.display import publish_display_data

    if _GRADING:
        publish_display_data({REPORT_TYPE: {name: entry}})
