"""The checks that a student sees. They look at form and at one small example, never at a graded value."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from classeval.checks import faults, hidden, progress
from classeval.checks.asking import FromScratch, Wanted, WayToCall, form_for, form_of, modules_to_watch
from classeval.checks.notebook import MISSING, call, is_unwritten, look_up, undisturbed
from classeval.forms.base import Form, Instance, other_kind
from classeval.forms.compare import USUAL
from classeval.forms.plain import plain

_VALUE_UNCHECKED = "Whether it is right is checked only when you hand in."


def check(question: str, /, **answers: Wanted) -> None:
    """Check that each variable has its form: `check("1a", n_spam="count")`. Grading then compares their values.

    A form can also be a class. Such an object is not graded as a whole; a hidden test reports its attributes.
    """
    faults.asked_for.update(answers)
    for name, wanted in answers.items():
        has_form(form := form_for(wanted), name, question=question)
        if hidden.GRADING and not isinstance(form, Instance):
            hidden.report(name, form=form, asked=True)


def has_form(form: Wanted, *names: str, question: str = "") -> None:
    """Check that each variable has a form, and have nothing graded."""
    form = form_for(form)
    for name in names:
        value = look_up(name)
        if value is MISSING:
            _unset(question, name, faults.of_absence(name))
        elif misfit := _misfit(form, value):
            fault = f"{misfit} It should be {form.description}."
            _tell(question, name, "wrong form", fault, fault)
        else:
            _tell(question, name, "ready", f"is {form.description}. {_VALUE_UNCHECKED}")


def check_function(
    question: str,
    name: str,
    arguments: Sequence[Any],
    *,
    gives: Any,
    form: Wanted = "",
    from_scratch: FromScratch = False,
) -> None:
    """Check that a function gives `gives` on one small example. Its hidden calls are made in the same way."""
    way = WayToCall(form_for(form) if form else form_of(gives), modules_to_watch(from_scratch))
    hidden.ways_to_call[name] = way
    _try_example(question, name, arguments, gives, way, "other inputs")


def example(
    name: str,
    arguments: Sequence[Any],
    *,
    gives: Any,
    from_scratch: FromScratch = False,
    tidy: hidden.Tidy = plain,
    untested: str = "other inputs",
) -> None:
    """Like `check_function`, but it says nothing of the hidden calls. `tidy` removes differences that do not matter."""
    way = WayToCall(hidden.tidying_results(tidy), modules_to_watch(from_scratch))
    _try_example("", name, arguments, gives, way, untested)


def _try_example(question: str, name: str, arguments: Sequence[Any], gives: Any, way: WayToCall, untested: str) -> None:
    function = look_up(name)
    result = call(function, arguments, watch=way.watch)
    shown = f"{name}({', '.join(map(_as_typed, arguments))})"
    if is_unwritten(function, result):
        _unset(question, name, faults.of_absence(name) if function is MISSING else faults.of_leftover(function, result))
    elif result.error:
        error = f"{type(result.error).__name__}: {result.error}"
        _tell(question, name, "wrong form", f"{shown} raised {error}\n  at: {result.failing_line}")
    elif result.ready_made:
        _tell(question, name, "wrong form", f"You call {result.ready_made}, and this question is from scratch.")
    elif _gives(way.form or Form(), result.returned, gives):
        _tell(question, name, "ready", f"works on the small example. Grading also tries {untested}.")
    else:
        fault = faults.of_result(result, gives)
        difference = f"{shown}\n  gives       {result.value!r:.300}\n  should give {_as_typed(gives)}"
        _tell(question, name, "wrong form", fault or f"You get another result on the example. {difference}", fault)


def _as_typed(value: Any) -> str:
    if isinstance(value, pd.DataFrame):
        return f"pd.DataFrame({value.to_dict('list')})"
    maker = {np.ndarray: "np.array", pd.Series: "pd.Series"}.get(type(value))
    return f"{maker}({plain(value)})" if maker else repr(value)


def _gives(form: Form, result: Any, gives: Any) -> bool:
    """The example's result is typed to three decimals, however small it is. A random one need only have its form."""
    with undisturbed(), suppress(Exception):  # the value is the student's, and may be anything at all
        if form.is_random:
            return not form.misfit(result)
        return form.matches(plain(form.reduce(result)), plain(form.reduce(gives)), USUAL.or_else(0))
    return False


def _misfit(form: Form, value: Any) -> str:
    with undisturbed(), suppress(Exception):
        return form.misfit(value)
    return other_kind(value)


def _unset(question: str, name: str, why: str) -> None:
    _tell(question, name, "open", f"not there yet. {why}" if why else "not attempted yet.")


def _tell(question: str, name: str, state: progress.State, words: str, fault: str = "") -> None:
    """`fault` is for the feedback too."""
    label = f"{question}. {name}" if question else name
    progress.note(question, name, state)
    hidden.form_faults[name] = fault
    if state == "ready":
        print(f"✓ {label} {words}")
    else:  # Validate reports a cell that writes to stderr. An exception would stop Run All and the cell's other checks.
        print(f"✗ {label}: {'wrong form. ' if state == 'wrong form' else ''}{words}", file=sys.stderr)
