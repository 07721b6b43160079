"""What a hidden test does: report values to the judge.

Nothing here knows a right answer or awards a point. The judge does that, in another process.
"""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from classeval.checks.compare import plain
from classeval.checks.mime import REPORT_TYPE
from classeval.checks.notebook import MISSING, call, is_unwritten, look_up, undisturbed

MAX_REPORT_BYTES = 500_000
UNREADABLE = "<wrong form>"

# Read once, so that a notebook which clears its environment still reports.
GRADING = os.environ.get("NBGRADER_EXECUTION") == "autograde"

Tidy = Callable[[Any], Any]
ways_to_call: dict[str, tuple[bool, Tidy]] = {}  # what each function's visible check said: from scratch, and its tidy
form_faults: dict[str, str] = {}  # what each visible check found wrong with a form
sample_results: dict[str, Any] = {}  # one of each function's results, so that a stand-in can use the same containers


def report(*names: str, tidy: Tidy = plain, asked: bool = False) -> None:
    """Report variables, or their attributes ("model.penalty"). `tidy` turns each into what is compared.

    One that the question has `asked` for is graded even if the marking file gives parts for others alone.
    """
    for name in names:
        value = look_up(name)
        if value is MISSING:
            _send(name, {"missing": True})
        else:
            tidied = _tidied(tidy, value)
            is_whole = tidy is plain or tidied == _tidied(plain, value)  # unlike what is read from a plot
            _send(name, {"value": tidied, "whole": is_whole, "asked": asked})


def report_calls(
    name: str, inputs: Sequence[Sequence[Any]], *, from_scratch: bool = False, tidy: Tidy | None = None
) -> None:
    """Report what a function returns for each tuple of arguments. Lists are passed to it as arrays."""
    if not all(isinstance(arguments, tuple | list) for arguments in inputs):
        raise TypeError(f"Give a tuple of arguments for each call of {name}. One argument is written (3,).")
    checked_from_scratch, checked_tidy = ways_to_call.get(name, (False, plain))
    function, tidy = look_up(name), tidy or checked_tidy
    calls = [call(function, arguments, watch=from_scratch or checked_from_scratch) for arguments in inputs]
    ways_to_call[name] = from_scratch or checked_from_scratch, tidy
    entry: dict[str, Any] = {"inputs": plain(inputs)}
    if all(is_unwritten(function, one) for one in calls):
        entry["missing"] = True
    elif library := next((one.ready_made for one in calls if one.ready_made), None):
        entry["ready_made"] = library
    else:
        entry["value"] = [UNREADABLE if one.error else _tidied(tidy, one.value) for one in calls]
        if failed := next((one for one in calls if one.error), None):
            entry |= {"error": type(failed.error).__name__, "line": failed.failing_line}
    sample_results[name] = next((one.returned for one in calls if not one.error), None)
    _send(name, entry)


def probe(name: str, inputs: Sequence[Sequence[Any]]) -> None:
    """For the grader, after a test: what a function gives on inputs that are not graded, to show the student one."""
    tidy = ways_to_call.get(name, (False, plain))[1]
    calls = [call(look_up(name), arguments, watch=False) for arguments in inputs]
    results = [
        {"error": type(one.error).__name__}
        if one.error
        else {"shown": _tidied(plain, one.value), "value": _tidied(tidy, one.value)}
        for one in calls
    ]
    _send(name, {"results": results})


def _tidied(tidy: Tidy, value: Any) -> Any:
    with undisturbed(), suppress(Exception):  # the value is the student's, and may be anything at all
        tidied = plain(tidy(value))
        if len(json.dumps(tidied)) <= MAX_REPORT_BYTES:
            return tidied
    return UNREADABLE


def _send(name: str, entry: dict[str, Any]) -> None:
    from IPython.display import publish_display_data

    if GRADING:
        publish_display_data({REPORT_TYPE: {name: entry | {"fault": form_faults.get(name, "")}}})
