"""The checks that a student sees. They look at form and at one small example, never at a graded value."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from classeval.checks import figures
from classeval.checks.compare import THREE_DECIMALS, matches, plain
from classeval.checks.notebook import MISSING, call, look_up, undisturbed

_VALUE_UNCHECKED = "Whether it is right is checked only when you hand in."


def count(*names: str) -> None:
    """Each variable must be a whole number."""
    _check_form(names, "a whole number", lambda value: _is_number(value) and _single(value) % 1 == 0)


def number(*names: str) -> None:
    """Each variable must be one number."""
    _check_form(names, "one number", _is_number)


def proportion(*names: str) -> None:
    """Each variable must be one number between 0 and 1."""
    _check_form(names, "one number between 0 and 1", lambda value: matches(plain(value), 0.5, 0.5))


def proportions(name: str, *, length: int) -> None:
    """The variable must be a list, array or Series of numbers between 0 and 1."""
    form = f"a sequence of {length:,} numbers between 0 and 1"
    _check_form([name], form, lambda value: matches(plain(value), [0.5] * length, 0.5))


def words(name: str) -> None:
    """The variable must be a collection of strings."""
    _check_form([name], "a list of names", lambda value: all(isinstance(word, str) for word in _items(value)))


def instance(name: str, kind: type) -> None:
    """The variable must be of one type."""
    _check_form([name], f"a {kind.__name__}", lambda value: isinstance(value, kind))


def boxplot(name: str) -> None:
    """The variable must be an Axes with two boxes and a label on the value axis."""

    def fits(plot: Any) -> bool:
        drawn = figures.boxes(plot)
        return len(drawn["quartiles"]) == 2 and drawn["labelled"]

    _check_form([name], "an Axes with two boxes and a label on the probability axis", fits)


def roc_plot(name: str, *, curves: int) -> None:
    """The variable must be an Axes with so many curves, both axis labels and a legend."""

    def fits(plot: Any) -> bool:
        drawn = figures.curves(plot)
        return len(drawn["shapes"]) == curves and drawn["labelled"]

    _check_form([name], f"an Axes with {curves} curves drawn as lines, both axis labels and a legend", fits)


def example(
    name: str,
    arguments: Sequence[Any],
    *,
    gives: Any,
    from_scratch: bool = False,
    tidy: Callable[[Any], Any] = plain,
    untested: str = "other inputs",
) -> None:
    """The function must give `gives` on one small example. `tidy` removes differences that do not matter."""
    function = look_up(name)
    result = call(function, arguments, watch=from_scratch)
    shown = f"{name}({', '.join(map(repr, arguments))})"
    if function is MISSING or isinstance(result.error, NotImplementedError):
        _fail(f"{name}: not attempted yet.")
    elif result.error:
        _fail(f"{name}: {shown} raised {type(result.error).__name__}: {result.error}\n  at: {result.failing_line}")
    elif result.ready_made:
        _fail(f"{name}: wrong form. It calls {result.ready_made}, and this question is from scratch.")
    elif not _holds(lambda value: matches(tidy(value), tidy(plain(gives)), THREE_DECIMALS), result.value):
        _fail(f"{name}: wrong form or value. {shown}\n  should give {gives!r}\n  but gives   {result.value!r:.300}")
    else:
        print(f"✓ {name} works on the small example. Grading also tries {untested}.")


def _check_form(names: Sequence[str], form: str, fits: Callable[[Any], bool]) -> None:
    for name in names:
        value = look_up(name)
        if value is MISSING:
            _fail(f"{name}: not attempted yet.")
        elif _holds(fits, value):
            print(f"✓ {name} is {form}. {_VALUE_UNCHECKED}")
        else:
            _fail(f"{name}: wrong form. It should be {form}, but it is {_describe(value)}.")


def _holds(test: Callable[[Any], bool], value: Any) -> bool:
    try:
        with undisturbed():
            return bool(test(value))
    except Exception:  # the value is the student's, and may be anything at all
        return False


def _fail(message: str) -> None:
    # Validate reports a cell that writes to stderr. An exception would stop Run All and the cell's other checks.
    print(f"✗ {message}", file=sys.stderr)


def _is_number(value: Any) -> bool:
    return matches(plain(value), 0, float("inf"))


def _items(value: Any) -> list[Any]:
    items = plain(value)
    if not isinstance(items, list | dict):
        raise TypeError("not a collection")
    return list(items)


def _single(value: Any) -> Any:
    value = plain(value)
    while isinstance(value, list | dict):
        (value,) = value.values() if isinstance(value, dict) else value
    return value


def _describe(value: Any) -> str:
    simple = plain(value)
    if isinstance(simple, list | dict):
        return f"{type(value).__name__} of length {len(simple):,}: {simple!r:.60} ..."
    return "missing some of that" if _holds(figures.as_axes, value) else f"{simple!r:.60}"
