"""Say what is wrong with the form of an answer: what the student has, and then what to do."""

import difflib
import inspect
import re
import sys
from typing import Any

import numpy as np
import pandas as pd

from classeval.checks import figures
from classeval.checks.compare import plain
from classeval.checks.notebook import Call, namespace

asked_for: set[str] = set()  # by any check so far. One question's variable is no misspelling of another's.


def of_absence(name: str) -> str:
    """Why a name has no value, if the student has made a start on it."""
    variables = namespace()
    ran = [cell for cell in variables.get("In", [])[:-1] if "ce.check" not in cell]
    if variables.get(name, 0) is None:
        return "It is None. A function that prints, or has no return, gives None."
    if any(re.search(rf"(?m)^\s*(def {name}\b|[\w, ]*\b{name}\b[\w, ]*=[^=])", cell) for cell in ran):
        error = getattr(sys, "last_value", None)
        if isinstance(error, NotImplementedError):
            return "Your cell still has the line raise NotImplementedError(), which stops it. Delete that line."
        if error is not None:
            return (
                f"Your cell stopped with {type(error).__name__} before it set this. Mend that error, and run it again."
            )
    if close := near_miss(name, [other for other in variables if other not in asked_for]):
        return f"You have set {close}. Rename it {name}."
    return ""


def of_leftover(function: Any, result: Call) -> str:
    """For a function that raises NotImplementedError, which may be all that is wrong with it."""
    statements = re.findall(r"(?m)^\s+[^\s#]", _source_of(function))
    if isinstance(result.error, NotImplementedError) and len(statements) > 1:
        return "Your function still has the line raise NotImplementedError(), which stops it. Delete that line."
    return ""


def _source_of(function: Any) -> str:
    try:
        return inspect.getsource(function)
    except (OSError, TypeError):
        return ""


def near_miss(name: str, others: list[str]) -> str:
    """The one of `others` that looks like a misspelling of a name, if any does."""
    lowered = {other.lower(): other for other in others if other != name and not other.startswith("_")}
    return next((lowered[close] for close in difflib.get_close_matches(name.lower(), lowered, 1, 0.82)), "")


def of_numbers(value: Any, length: int | None) -> str:
    """For what should be one number (`length` 0), or a sequence of them."""
    simple = plain(value)
    if isinstance(value, str):
        return f"You gave the text {value!r:.40}. Give the number itself, with no quotes or formatting."
    if callable(value):
        return "You gave a function, and not its result. Add () to call it."
    if isinstance(value, pd.DataFrame) and value.shape[1] > 1:
        wanted = "value" if length == 0 else "column"
        return f"You gave a whole table, with {value.shape[1]} columns. Pick the one {wanted} asked for."
    if not isinstance(simple, list | dict):
        return _of_single(value, length)
    if length == 0:
        count = len(simple) if isinstance(simple, dict) else np.size(simple)
        return f"You gave {count:,} values. Pick the one asked for."
    if np.ndim(value) == 2 and np.shape(value)[1] == 2:
        return "You gave two columns, one for each class. Keep the event's column, as in [:, 1]."
    if length and len(simple) != length:
        return f"You gave {len(simple):,} value(s), and there should be {length:,}."
    numbers = np.array(list(simple.values()) if isinstance(simple, dict) else simple)
    if numbers.dtype.kind not in "fiub":
        return f"Some of your values are not numbers, such as {next(one for one in numbers.tolist() if _is_word(one))!r:.40}."
    return f"Your values run from {numbers.min():.4g} to {numbers.max():.4g}."


def _is_word(item: Any) -> bool:
    return not re.fullmatch(r"[-+.\de]+", str(item))


def _of_single(value: Any, length: int | None) -> str:
    simple = plain(value)
    if simple in ("nan", "inf", "-inf"):
        return f"You got {simple}. Look for a division by zero, or an empty selection."
    if isinstance(simple, str):
        return f"You gave a {type(value).__name__}. Take the value that is asked for out of it."
    return f"You gave {simple:.6g}." if length == 0 else f"You gave the one number {simple:.6g}."


def of_plot(plot: Any, wanted: int, kind: str) -> str:
    """`kind` is "boxes" or "curves"."""
    ax = figures.as_axes(plot)
    if ax is None:
        return f"You gave a {type(plot).__name__}. Keep the Axes that plt.subplots() gives, and draw on it."
    if not ax.has_data():
        return "Your Axes is empty: the plot went somewhere else. Draw on it, or pass it to the plot as ax=."
    drawn = figures.boxes(ax)["quartiles"] if kind == "boxes" else figures.curves(ax)["shapes"]
    if len(drawn) != wanted:
        how = "Draw a boxplot for each class." if kind == "boxes" else "Draw each as a line, from its own data."
        return f"Your plot should have {wanted} different {kind}, and has {len(drawn)}. {how}"
    if kind == "curves" and figures.curves(ax)["steps"]:
        return "You drew steps, which show a tie as a corner that no threshold reaches. Join the points with straight lines."
    unlabelled = [name for name, label in [("x", ax.get_xlabel()), ("y", ax.get_ylabel())] if not label.strip()]
    if kind == "curves":
        missing = [f"a label on the {name} axis" for name in unlabelled] or ["a legend that names each curve"]
        return f"Your plot lacks {' and '.join(missing)}. Add that."
    if not figures.are_names(names := figures.boxes(ax)["names"]):
        return f"Your boxes are called {' and '.join(map(repr, names)) or 'nothing'}. Give each the name of its class."
    return "Your probability axis has no label. Add one."


def of_result(result: Call, gives: Any) -> str:
    """For what a function returned on the example, if it is not even the right kind of thing."""
    given, right, kind = result.value, plain(gives), type(result.returned).__name__
    if given is None:
        did = "prints its result, and returns nothing" if result.has_printed else "returns nothing"
        return f"Your function {did}. End it with return."
    if isinstance(right, dict) and not isinstance(given, dict):
        return f"Your function returns a {kind}. Return a dictionary with the keys {', '.join(map(repr, right))}."
    if isinstance(right, dict) and (
        missing := {key.lower() for key in right if right[key]} - set(map(str.lower, given))
    ):
        return f"Your dictionary has no key {min(missing)!r}. Use exactly {', '.join(map(repr, right))}."
    if isinstance(right, int | float) and not isinstance(given, int | float):
        return f"Your function returns a {kind}. Return one number."
    if isinstance(gives, tuple) and not (isinstance(given, list | dict) and len(given) == len(gives)):
        size = f" of length {len(given)}" if isinstance(given, list | dict) else ""
        return f"Your function returns a {kind}{size}. Return {len(gives)} things, with a comma between them."
    return ""
