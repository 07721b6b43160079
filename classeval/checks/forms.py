"""The forms that an answer can be asked to have, by the words that a check cell uses for them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from classeval.checks import faults, figures
from classeval.checks.compare import matches, plain
from classeval.checks.notebook import look_up
from classeval.errors import ClassevalError


@dataclass(frozen=True)
class Form:
    """What an answer must look like. `tidy` turns it into what is graded, and `fault` says how a misfit differs."""

    description: str
    fits: Callable[[Any], bool]
    tidy: Callable[[Any], Any] = plain
    fault: Callable[[Any], str] = lambda value: f"You gave a {type(value).__name__}."


def _is_number(value: Any) -> bool:
    return matches(plain(value), 0, float("inf"))


def _is_proportion(value: Any) -> bool:
    return matches(plain(value), 0.5, 0.5)


def _is_count(value: Any) -> bool:
    single = plain(value)
    while isinstance(single, list | dict):
        (single,) = _items(single)
    return _is_number(single) and single % 1 == 0


def _are_names(value: Any) -> bool:
    names = plain(value)
    return isinstance(names, list | dict) and all(isinstance(name, str) for name in names)


def _is_boxplot(plot: Any) -> bool:
    drawn = figures.boxes(plot)
    return len(drawn["quartiles"]) == 2 and figures.boxes_are_labelled(drawn)


def _items(value: Any) -> list[Any]:
    items = plain(value)
    if not isinstance(items, list | dict):
        raise TypeError("not a collection")
    return list(items.values() if isinstance(items, dict) else items)


def sequence(kind: str, length: int | None) -> Form:
    """So many numbers or proportions; with no length, any number of them."""
    what, fits_one = ("numbers between 0 and 1", _is_proportion) if kind == "proportion" else ("numbers", _is_number)

    def fits(value: Any) -> bool:
        items = _items(value)
        others = [item for item in items if not (type(item) is float and 0 <= item <= 1)]  # the usual item is quick
        return length in (None, len(items)) and all(map(fits_one, others))

    size = "" if length is None else f"{length:,} "
    return Form(f"a sequence of {size}{what}", fits, fault=partial(faults.of_numbers, length=length))


def curves(count: int) -> Form:
    """A plot of so many ROC curves."""

    def fits(plot: Any) -> bool:
        drawn = figures.curves(plot)
        return len(drawn["shapes"]) == count and drawn["labelled"] and not drawn["steps"]

    description = f"an Axes with {count} curves drawn as lines, both axis labels and a legend"
    return Form(description, fits, figures.curves, partial(faults.of_plot, wanted=count, kind="curves"))


def instance(kind: type) -> Form:
    """A value of one type."""
    return Form(f"a {kind.__name__}", lambda value: isinstance(value, kind))


_one_number = partial(faults.of_numbers, length=0)
FORMS = {
    "count": Form("a whole number", _is_count, fault=_one_number),
    "number": Form("one number", _is_number, fault=_one_number),
    "proportion": Form("one number between 0 and 1", _is_proportion, fault=_one_number),
    "true or false": Form("True or False", lambda value: isinstance(plain(value), bool)),
    "text": Form("a string", lambda value: isinstance(value, str), lambda text: text.strip().casefold()),
    "names": Form("a list of names", _are_names, lambda names: sorted(plain(names))),
    "numbers": sequence("number", None),
    "proportions": sequence("proportion", None),
    "dictionary": Form("a dictionary or a labelled Series", lambda value: isinstance(value, dict | pd.Series)),
    "table": instance(pd.DataFrame),
    "points": Form("two sequences, x and y", lambda pair: bool(figures.path(pair)), figures.path),
    "boxplot": Form(
        "an Axes with two named boxes and a label on the probability axis",
        _is_boxplot,
        figures.boxes,
        partial(faults.of_plot, wanted=2, kind="boxes"),
    ),
}


def form_called(words: str) -> Form:
    """One of FORMS, or one with a size: "5 numbers", "2 curves", "proportion per row of spam"."""
    if words in FORMS:
        return FORMS[words]
    if sized := re.fullmatch(r"(\d+) (number|proportion|curve)s?", words):
        return curves(int(sized[1])) if sized[2] == "curve" else sequence(sized[2], int(sized[1]))
    if per_row := re.fullmatch(r"(number|proportion) per row of (\w+)", words):
        rows = look_up(per_row[2])
        return sequence(per_row[1], len(rows) if isinstance(rows, pd.DataFrame | pd.Series | list) else None)
    raise ClassevalError(
        f"There is no form called {words!r}. Choose from {', '.join(map(repr, FORMS))}, "
        "or give a size, as in '5 numbers', '2 curves' or 'proportion per row of TABLE'."
    )
