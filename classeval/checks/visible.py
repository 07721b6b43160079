"""The checks that a student sees. They look at form and at one small example, never at a graded value."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from classeval.checks import figures, forms, hidden
from classeval.checks.compare import THREE_DECIMALS, matches, plain
from classeval.checks.forms import FORMS, Form
from classeval.checks.notebook import MISSING, call, look_up, undisturbed

_VALUE_UNCHECKED = "Whether it is right is checked only when you hand in."


def check(question: str, /, **answers: str | type) -> None:
    """Check that each variable has its form: `check("1a", n_spam="count")`. Grading then compares their values.

    A form can also be a class. Such an object is not graded as a whole; a hidden test reports its attributes.
    """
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
    label, shown = _label(question, name), f"{name}({', '.join(map(repr, arguments))})"
    if function is MISSING or isinstance(result.error, NotImplementedError):
        _fail(f"{label}: not attempted yet.")
    elif result.error:
        _fail(f"{label}: {shown} raised {type(result.error).__name__}: {result.error}\n  at: {result.failing_line}")
    elif result.ready_made:
        _fail(f"{label}: wrong form. It calls {result.ready_made}, and this question is from scratch.")
    elif not _holds(lambda value: matches(tidy(value), tidy(plain(gives)), THREE_DECIMALS), result.value):
        _fail(f"{label}: wrong form or value. {shown}\n  should give {gives!r}\n  but gives   {result.value!r:.300}")
    else:
        print(f"✓ {label} works on the small example. Grading also tries {untested}.")


def _check_form(names: Sequence[str], form: Form, question: str = "") -> None:
    for name in names:
        value, label = look_up(name), _label(question, name)
        if value is MISSING:
            _fail(f"{label}: not attempted yet.")
        elif _holds(form.fits, value):
            print(f"✓ {label} is {form.description}. {_VALUE_UNCHECKED}")
        else:
            _fail(f"{label}: wrong form. It should be {form.description}, but it is {_describe(value)}.")


def _label(question: str, name: str) -> str:
    return f"{question}. {name}" if question else name


def _holds(test: Callable[[Any], bool], value: Any) -> bool:
    try:
        with undisturbed():
            return bool(test(value))
    except Exception:  # the value is the student's, and may be anything at all
        return False


def _fail(message: str) -> None:
    # Validate reports a cell that writes to stderr. An exception would stop Run All and the cell's other checks.
    print(f"✗ {message}", file=sys.stderr)


def _describe(value: Any) -> str:
    simple = plain(value)
    if isinstance(simple, list | dict):
        return f"{type(value).__name__} of length {len(simple):,}: {simple!r:.60} ..."
    return "missing some of that" if _holds(figures.as_axes, value) else f"{simple!r:.60}"
