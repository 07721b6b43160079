"""The checks that a student sees. They look at form and at one small example, never at a graded value."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from classeval.checks import faults, forms, hidden, progress
from classeval.checks.compare import THREE_DECIMALS, matches, plain
from classeval.checks.forms import FORMS, Form
from classeval.checks.notebook import MISSING, call, is_unwritten, look_up, undisturbed

_VALUE_UNCHECKED = "Whether it is right is checked only when you hand in."


def check(question: str, /, **answers: str | type) -> None:
    """Check that each variable has its form: `check("1a", n_spam="count")`. Grading then compares their values.

    A form can also be a class. Such an object is not graded as a whole; a hidden test reports its attributes.
    """
    faults.asked_for.update(answers)
    for name, wanted in answers.items():
        form = forms.instance(wanted) if isinstance(wanted, type) else forms.form_called(wanted)
        _check_form([name], form, question)
        if hidden.GRADING and not isinstance(wanted, type):
            hidden.report(name, tidy=form.tidy, asked=True)


def check_function(
    question: str, name: str, arguments: Sequence[Any], *, gives: Any, form: str = "", from_scratch: bool = False
) -> None:
    """Check that a function gives `gives` on one small example. Its hidden calls are made in the same way."""
    tidy = forms.form_called(form).tidy if form else plain
    hidden.ways_to_call[name] = from_scratch, tidy
    example(name, arguments, gives=gives, from_scratch=from_scratch, tidy=tidy, question=question)


def count(*names: str) -> None:
    """Each variable must be a whole number."""
    _check_form(names, FORMS["count"])


def number(*names: str) -> None:
    """Each variable must be one number."""
    _check_form(names, FORMS["number"])


def proportion(*names: str) -> None:
    """Each variable must be one number between 0 and 1."""
    _check_form(names, FORMS["proportion"])


def proportions(name: str, *, length: int) -> None:
    """The variable must be a list, array or Series of numbers between 0 and 1."""
    _check_form([name], forms.sequence("proportion", length))


def words(name: str) -> None:
    """The variable must be a collection of strings."""
    _check_form([name], FORMS["names"])


def instance(name: str, kind: type) -> None:
    """The variable must be of one type."""
    _check_form([name], forms.instance(kind))


def boxplot(name: str) -> None:
    """The variable must be an Axes with two boxes and a label on the value axis."""
    _check_form([name], FORMS["boxplot"])


def roc_plot(name: str, *, curves: int) -> None:
    """The variable must be an Axes with so many curves, both axis labels and a legend."""
    _check_form([name], forms.curves(curves))


def example(
    name: str,
    arguments: Sequence[Any],
    *,
    gives: Any,
    from_scratch: bool = False,
    tidy: Callable[[Any], Any] = plain,
    untested: str = "other inputs",
    question: str = "",
) -> None:
    """The function must give `gives` on one small example. `tidy` removes differences that do not matter."""
    function = look_up(name)
    result = call(function, arguments, watch=from_scratch)
    shown, value = f"{name}({', '.join(map(repr, arguments))})", result.value
    if is_unwritten(function, result):
        _unset(question, name, faults.of_absence(name) if function is MISSING else faults.of_leftover(function, result))
    elif result.error:
        error = f"{type(result.error).__name__}: {result.error}"
        _tell(question, name, "wrong form", f"{shown} raised {error}\n  at: {result.failing_line}")
    elif result.ready_made:
        _tell(question, name, "wrong form", f"You call {result.ready_made}, and this question is from scratch.")
    elif _holds(lambda value: matches(tidy(value), tidy(plain(gives)), THREE_DECIMALS), value):
        _tell(question, name, "ready", f"works on the small example. Grading also tries {untested}.")
    else:
        fault = faults.of_result(result, gives)
        difference = f"{shown}\n  gives       {value!r:.300}\n  should give {gives!r}"
        _tell(question, name, "wrong form", fault or f"You get another result on the example. {difference}", fault)


def _check_form(names: Sequence[str], form: Form, question: str = "") -> None:
    for name in names:
        value = look_up(name)
        if value is MISSING:
            _unset(question, name, faults.of_absence(name))
        elif _holds(form.fits, value):
            _tell(question, name, "ready", f"is {form.description}. {_VALUE_UNCHECKED}")
        else:
            fault = f"{_fault_of(value, form)} It should be {form.description}.".strip()
            _tell(question, name, "wrong form", fault, fault)


def _fault_of(value: Any, form: Form) -> str:
    with undisturbed(), suppress(Exception):
        return form.fault(value)
    return ""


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


def _holds(test: Callable[[Any], bool], value: Any) -> bool:
    try:
        with undisturbed():
            return bool(test(value))
    except Exception:  # the value is the student's, and may be anything at all
        return False
