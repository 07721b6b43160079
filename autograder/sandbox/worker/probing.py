"""After a question's test: call its function on inputs that are not graded, or try wrong versions of it."""

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from autograder.sandbox.worker import other_inputs

PROBING = "_probing"  # what a step calls this, once it has started over
_SECONDS_FOR_ALL, _SECONDS_FOR_A_LOOP = 10, 0.5  # they limit only how much `release` can tell an author


class Probing:
    """Each method sends one report, under the function's name."""

    def __init__(self, variables: dict[str, Any]) -> None:
        self._variables = variables

    def report_probes(self, name: str) -> None:
        """What the function gives on some small inputs. `model.key.Probe` has the fields."""
        from classeval.checks import hidden
        from classeval.checks.notebook import call
        from classeval.forms.base import Form

        form, probes = hidden.ways_to_call[name].form or Form(), []
        for arguments in other_inputs.cut_down(name, hidden.graded_inputs[name]):
            result = call(self._variables[name], arguments)
            probe: dict[str, Any] = {"call": other_inputs.as_text(name, arguments), "has_raised": bool(result.error)}
            if not result.error:
                probe |= {"shown": hidden.reduced(Form(), result.value), "value": hidden.reduced(form, result.returned)}
            probes.append(probe)
        hidden.send(name, {"value": probes})

    def report_survivors(self, name: str, versions: list[str], absolute: float | None, relative: float) -> None:
        """The position of each version that passes the graded inputs, with another input on which it is wrong."""
        from classeval.checks import hidden
        from classeval.checks.notebook import call
        from classeval.forms.base import Form
        from classeval.forms.compare import Tolerance

        form, graded = hidden.ways_to_call[name].form or Form(), hidden.graded_inputs[name]

        def result_of(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
            result = call(function, arguments)
            return hidden.UNREADABLE if result.error else hidden.reduced(form, result.returned)

        def is_right(value: Any, right: Any) -> bool:
            with suppress(Exception):
                return form.matches(value, right, Tolerance(absolute, relative))
            return False

        tests, others = (
            [(arguments, result_of(self._variables[name], arguments)) for arguments in inputs]
            for inputs in (graded, other_inputs.mixed(name, graded))
        )
        others = [(one, right) for one, right in others if _is_proper(right)]
        survivors, deadline = [], time.monotonic() + _SECONDS_FOR_ALL
        for position, code in enumerate(versions):
            function = self._defined(name, code) if time.monotonic() < deadline else None
            if function and all(is_right(result_of(function, one), right) for one, right in tests):
                results = ((one, result_of(function, one), right) for one, right in others)
                telling = (one for one, value, right in results if _is_proper(value) and not is_right(value, right))
                if arguments := next(telling, None):
                    survivors.append([position, other_inputs.as_text(name, arguments)])
        hidden.send(name, {"value": survivors})

    def _defined(self, name: str, code: str) -> Callable[..., Any] | None:
        variables = dict(self._variables)
        with suppress(Exception):
            exec(code, variables)
            return _impatient(variables[name]) if "while" in code else variables[name]
        return None


def _is_proper(result: Any) -> bool:
    """An error or a division by zero may only show that an input is out of the question's range."""
    return not any(word in repr(result) for word in ("None", "'nan'", "inf'", "'<"))


def _impatient(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same function, which gives up on a loop that does not end."""

    def limited(*arguments: Any) -> Any:
        deadline = time.monotonic() + _SECONDS_FOR_A_LOOP

        def watch(*_: Any) -> Any:
            if time.monotonic() > deadline:
                raise TimeoutError
            return watch

        sys.settrace(watch)  # the caller puts back its own
        return function(*arguments)

    return limited
