"""What a hidden test does: report values to the grader.

Nothing here knows a right answer or awards a point. The grader does that, in another process.
"""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from classeval.checks.asking import FromScratch, Wanted, WayToCall, form_for, form_of, modules_to_watch
from classeval.checks.mime import REPORT_TYPE
from classeval.checks.notebook import MISSING, Call, call, is_unwritten, look_up, undisturbed
from classeval.forms.base import Form, Tidied
from classeval.forms.plain import plain

MAX_REPORT_BYTES = 500_000
UNREADABLE = "<wrong form>"

# Read once, so that a notebook which clears its environment still reports.
GRADING = os.environ.get("NBGRADER_EXECUTION") == "autograde"

Tidy = Callable[[Any], Any]
ways_to_call: dict[str, WayToCall] = {}  # what each function's checks have said
form_faults: dict[str, str] = {}  # what each visible check found wrong with a form
graded_inputs: dict[str, Sequence[Sequence[Any]]] = {}  # of each function, from which the grader makes smaller ones
sample_results: dict[str, Any] = {}  # one of each function's results, so that a stand-in can use the same containers


def report(*names: str, form: Wanted = "", tidy: Tidy | None = None, asked: bool = False) -> None:
    """Report variables, or their attributes ("model.penalty"). Their `form`, or else `tidy`, says what is compared.

    One that the question has `asked` for is graded even if the marking file gives parts for others alone.
    """
    for name in names:
        value = look_up(name)
        if value is MISSING:
            send(name, {"state": "missing"})
        else:
            own = form_for(form) if form else Tidied(tidy) if tidy else form_of(value)
            entry = {"value": reduced(own, value), "form": own.spec(), "is_whole": own.can_be_rebuilt}
            send(name, entry | {"state": "value", "is_asked": asked})


def report_calls(
    name: str, inputs: Sequence[Sequence[Any]], *, from_scratch: FromScratch = False, tidy: Tidy | None = None
) -> None:
    """Report what a function returns for each tuple of arguments. It gets a fresh copy of each, as it is written."""
    if not all(isinstance(arguments, tuple | list) for arguments in inputs):
        raise TypeError(f"Give a tuple of arguments for each call of {name}. One argument is written (3,).")
    checked, function = ways_to_call.get(name, WayToCall()), look_up(name)
    watch = modules_to_watch(from_scratch) or checked.watch
    calls = [call(function, arguments, watch=watch) for arguments in inputs]
    sample_results[name] = next((one.returned for one in calls if not one.error), None)
    form = tidying_results(tidy) if tidy else checked.form or form_of(sample_results[name])
    ways_to_call[name], graded_inputs[name] = WayToCall(form, watch), inputs
    entry = {"inputs": plain(inputs), "takes": list(map(_kind_of, inputs[0])) if inputs else [], "form": form.spec()}
    send(name, entry | _results(function, calls, form))


def tidying_results(tidy: Tidy) -> Form:
    """The form for an author's function that reads a result once it is in JSON's types."""
    return Tidied(lambda result: tidy(plain(result)))


def _results(function: Any, calls: list[Call], form: Form) -> dict[str, Any]:
    if all(is_unwritten(function, one) for one in calls):
        return {"state": "missing"}
    if any(one.ready_made for one in calls):
        return {"state": "ready made"}
    entry = {"state": "value", "value": [UNREADABLE if one.error else reduced(form, one.returned) for one in calls]}
    failed = next((one for one in calls if one.error), None)
    return entry | {"error": type(failed.error).__name__, "line": failed.failing_line} if failed else entry


def _kind_of(argument: Any) -> str:
    is_yes_or_no = isinstance(argument, np.ndarray) and argument.dtype == bool
    return "bool ndarray" if is_yes_or_no else type(argument).__name__


def reduced(form: Form, value: Any) -> Any:
    """What is graded of a value, or UNREADABLE."""
    with undisturbed(), suppress(Exception):  # the value is the student's, and may be anything at all
        data = plain(form.reduce(value))
        if len(json.dumps(data)) <= MAX_REPORT_BYTES:
            return data
    return UNREADABLE


def send(name: str, entry: dict[str, Any]) -> None:
    """Put one report among the cell's outputs. `autograder.model.key.Report` has its fields."""
    from IPython.display import publish_display_data

    if GRADING:
        publish_display_data({REPORT_TYPE: {name: entry | {"fault": form_faults.get(name, "")}}})
