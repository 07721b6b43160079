"""A question that is answered with code. It is checked with the forms and the words that the homework uses."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import matplotlib.pyplot as plt

from classeval.checks import faults
from classeval.checks.notebook import call, undisturbed
from classeval.exercises.questions import Reply
from classeval.forms.base import EachCall, Form, other_kind
from classeval.forms.compare import USUAL
from classeval.forms.plain import plain
from classeval.forms.plot import Plot, as_axes

NOT_ATTEMPTED = Reply("not attempted", "Write your code, and run the cell again.")


@dataclass(frozen=True)
class Mistake:
    """A usual mistake, as the solution with `new` in place of `old`."""

    old: str
    new: str
    message: str


@dataclass(frozen=True)
class Code:
    """`worked` is a solution that sets `name`, from the variables that `given` makes.

    With `inputs`, it is a function. Each input has a description to follow "On", and the arguments.
    """

    name: str
    worked: str
    mistakes: Sequence[Mistake]
    form: Form = field(default_factory=Form)
    given: Callable[[], dict[str, Any]] = dict
    inputs: Mapping[str, Sequence[Any]] | None = None

    def made_by(self, code: str) -> Any:
        """The value or the function that some code gives. A figure that it draws is not shown."""
        variables, figures = self.given(), set(plt.get_fignums())
        exec(code, variables)
        for number in set(plt.get_fignums()) - figures:
            plt.close(number)
        return variables[self.name]

    @cached_property
    def right(self) -> Any:
        """The solution's value, or its function."""
        return self.made_by(self.worked)

    def judge(self, answer: Any) -> Reply:
        """Right, a usual mistake, or how the answer differs."""
        if trouble := self._trouble_in_function(answer) if self.inputs else self._trouble_in_value(answer):
            return trouble
        given, right = self._reduced(answer), self._reduced(self.right)
        if self._matches(given, right):
            return Reply("right", "Compare it with the solution below.")
        for mistake in self.mistakes:
            if self._matches(given, self._reduced(self.made_by(self.worked.replace(mistake.old, mistake.new)))):
                return Reply("not yet", mistake.message)
        for place, one, other in zip(self.inputs or (), given, right) if self.inputs else ():  # noqa: B905
            if not self._matches([one], [other]):
                return Reply(
                    "not yet", f"On {place}, your function gives {_short(one)}. It should give {_short(other)}."
                )
        return Reply("not yet", self.form.difference(given, right, USUAL) or "Open the hint, and check each step.")

    def solution(self) -> list[str]:
        """The code."""
        return [self.worked]

    def _trouble_in_value(self, answer: Any) -> Reply | None:
        if isinstance(self.form, Plot) and (ax := as_axes(answer)) and not ax.has_data() and len(plt.get_fignums()) < 2:
            plt.close(ax.figure)  # an empty frame is no use to anyone
            return NOT_ATTEMPTED
        misfit = other_kind(answer)
        with undisturbed(), suppress(Exception):  # the value is the student's, and may be anything at all
            misfit = self.form.misfit(answer)
        return Reply("unreadable", f"{misfit} It should be {self.form.description}.") if misfit else None

    def _trouble_in_function(self, answer: Any) -> Reply | None:
        if not callable(answer):
            return Reply("unreadable", f"Pass the function itself, as in {self.name}={self.name}.")
        for place, arguments in (self.inputs or {}).items():
            result = call(answer, arguments)
            if result.returned is ...:
                return NOT_ATTEMPTED
            if result.error:
                error = f"{type(result.error).__name__}: {result.error}"
                return Reply("not yet", f"On {place}, your function raised {error}, at: {result.failing_line}")
            if fault := faults.of_result(result, self.right(*arguments)):
                return Reply("unreadable", fault)
        return None

    def _reduced(self, answer: Any) -> Any:
        if self.inputs:
            return [call(answer, arguments).value for arguments in self.inputs.values()]
        return plain(self.form.reduce(answer))

    def _matches(self, given: Any, right: Any) -> bool:
        return (EachCall(self.form) if self.inputs else self.form).matches(given, right, USUAL)


def _short(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_short(item)}" for key, item in value.items()) + "}"
    return f"{value:.4g}" if isinstance(value, float) else repr(value)[:60]
