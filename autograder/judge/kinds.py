"""Slips that any value can suffer, so that no marking file has to list them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.model.assignment import Json
from classeval.checks.compare import Slip, matches
from classeval.checks.slips import MESSAGES

_AS_PROBABILITY = "You gave {}. Convert to a probability, which lies between 0 and 1."
_ODDS = "You gave odds: one class against the other. Give a share of all the cases, which lies between 0 and 1."
_COMPLEMENT = "You gave one minus the value asked for. Check which cases you are counting."
_ROUNDED = "You rounded too far. Keep three decimal places, and two figures of a small number, or do not round at all."

Kind = tuple[str, str, Callable[[np.ndarray], np.ndarray]]  # a name, a message, and how to undo it


def general_slip(given: Any, right: Any, tolerance: float) -> Slip | None:
    """Each is undone and then compared, because a change of scale magnifies any rounding. Two that fit are none."""
    try:
        theirs, ours = (np.array(_numbers(value), dtype=float) for value in (_in_order_of(given, right), right))
    except TypeError, ValueError, OverflowError, LookupError:
        return None
    if theirs.shape != ours.shape or (ours % 1 == 0).all():
        return None
    with np.errstate(all="ignore"):
        if (theirs == theirs.round(2)).all() and np.abs(theirs - ours).max() < 0.0051:
            return Slip("rounded too far", None, _ROUNDED)
        kinds = _of_proportions(theirs) if _are_proportions(ours) else _of_other_numbers()
        kinds.append(
            ("sign", "You have the right size and the wrong sign. Check which way round you take it.", np.negative)
        )
        kinds.append(("squared", "You gave the square of the value. Take a square root.", np.sqrt))
        fitting = [kind for kind in kinds if matches(kind[2](theirs).tolist(), ours.tolist(), tolerance)]
    return Slip(fitting[0][0], None, fitting[0][1]) if len(fitting) == 1 else None


def _of_proportions(theirs: np.ndarray) -> list[Kind]:
    kinds: list[Kind] = [("complement", _COMPLEMENT, lambda x: 1 - x), ("odds", _ODDS, lambda x: 1 - 1 / (1 + x))]
    if not _are_proportions(theirs):
        kinds.append(("percent", MESSAGES["percent"], lambda x: x / 100))
    if not _are_proportions(theirs) and theirs.size > 1:  # one number would fit this by chance
        kinds.append(("log-odds", _AS_PROBABILITY.format("log-odds"), lambda x: 1 / (1 + np.exp(-x))))
    return kinds


def _of_other_numbers() -> list[Kind]:
    return [
        ("percent", "You gave a hundred times the value. Do not turn it into a percentage.", lambda x: x / 100),
        (
            "exponentiated",
            "You gave e to the power of the value, as for an odds ratio. Leave it on its own scale.",
            np.log,
        ),
    ]


def neighbour(name: str, given: Any, others: Json) -> str:
    """Words for a number that another variable has too. A round number could be that by chance."""
    if not isinstance(given, float) or given == round(given, 3):
        return ""
    same = [other for other, value in others.items() if isinstance(value, float) and abs(value - given) < 1e-12]
    return f"You gave `{name}` the same value as `{same[0]}`. Check which of the two it should be." if same else ""


def difference(given: Any, right: Any) -> str:
    """Words for how a sequence differs, where that gives nothing away."""
    theirs = list(given.values()) if isinstance(given, dict) else given
    if not (isinstance(theirs, list) and isinstance(right, list) and theirs and right):
        return ""
    if all(isinstance(item, str) for item in theirs + right):
        extra, missing = len(set(theirs) - set(right)), len(set(right) - set(theirs))
        faults = [f"has {extra} name(s) that do not belong"] if extra else []
        faults += [f"lacks {missing} name(s)"] if missing else []
        return f"Your list {' and '.join(faults) or 'repeats a name'}. Check the condition that picks them."
    if not all(isinstance(item, int | float) for item in theirs + right):
        return ""
    if len(theirs) != len(right):
        return f"You gave {len(theirs):,} value(s), and there should be {len(right):,}."
    if set(theirs) <= {0, 1} < set(right) | {0, 1}:
        return "You gave only 0s and 1s, as yes/no predictions are. Give the numbers before any threshold."
    if matches(sorted(theirs), sorted(right), 0.001):
        return "You have the right values in another order. Keep the order that the question asks for."
    if len(set(theirs)) == 1:
        return "You gave the same value every time. Check what should change from one to the next."
    return ""


def _in_order_of(given: Any, right: Any) -> Any:
    """A dictionary's values go by their keys."""
    if isinstance(right, dict) and isinstance(given, dict):
        lowered = {key.lower(): value for key, value in given.items()}
        return [lowered[key.lower()] for key in right]
    if isinstance(right, list) and isinstance(given, list) and len(given) == len(right):
        return list(map(_in_order_of, given, right, strict=True))
    return given


def _numbers(value: Any) -> list[Any]:
    """Every number in a value, in order. Text such as "inf" counts as the number that it stands for."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [number for item in value for number in _numbers(item)]
    if isinstance(value, str) and value not in ("inf", "-inf"):
        raise TypeError("not a number")
    return [value]


def _are_proportions(numbers: np.ndarray) -> bool:
    return bool(((numbers >= 0) & (numbers <= 1)).all())
