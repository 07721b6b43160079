"""Say why an answer is not there, or what a function did in place of returning it."""

import difflib
import inspect
import re
import sys
from typing import Any

from classeval.checks.notebook import Call, namespace
from classeval.forms.plain import plain

asked_for: set[str] = set()  # by any check so far. One question's variable is no misspelling of another's.


def of_absence(name: str) -> str:
    """Why a name has no value, if the student has made a start on it."""
    variables = namespace()
    ran = [cell for cell in variables.get("In", [])[:-1] if "ce.check" not in cell]
    close = near_miss(name, [other for other in variables if other not in asked_for])
    attempts = [cell for cell in ran if _sets(cell, name) or (close and _sets(cell, close))]
    is_attempted = bool(attempts) and _sets(attempts[-1], name)  # in the latest try, since the first may have failed
    if close and not is_attempted:
        return f"You have set {close}. Rename it {name}."
    if variables.get(name, 0) is None:
        return "It is None. A function that prints, or has no return, gives None."
    error = getattr(sys, "last_value", None) if is_attempted else None
    if isinstance(error, NotImplementedError):
        return "Your cell still has the line raise NotImplementedError(), which stops it. Delete that line."
    if error is not None:
        return f"Your cell stopped with {type(error).__name__} before it set this. Mend that error, and run it again."
    return ""


def _sets(cell: str, name: str) -> bool:
    return bool(re.search(rf"(?m)^\s*(def {name}\b|[\w, ]*\b{name}\b[\w, ]*=[^=])", cell))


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
