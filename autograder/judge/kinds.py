"""Slips that any number or proportion can suffer, so that no marking file has to list them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from classeval.checks.compare import Slip, matches
from classeval.checks.slips import MESSAGES

_AS_PROBABILITY = "These are {}. Convert them to probabilities, which lie between 0 and 1."
_COMPLEMENT = "That is one minus the value asked for. Check which cases you are counting."


def general_slip(given: Any, right: Any, tolerance: float) -> Slip | None:
    """Each is undone and then compared, because a change of scale magnifies any rounding."""
    try:
        theirs, ours = (np.array(_numbers(value), dtype=float) for value in (given, right))
    except (TypeError, ValueError, OverflowError):
        return None
    if theirs.shape != ours.shape or not _are_proportions(ours) or (ours % 1 == 0).all():
        return None
    kinds: list[tuple[str, str, Callable[[np.ndarray], np.ndarray]]] = [("complement", _COMPLEMENT, lambda x: 1 - x)]
    if not _are_proportions(theirs):
        kinds.append(("percent", MESSAGES["percent"], lambda x: x / 100))
    if not _are_proportions(theirs) and theirs.size > 1:  # one number would fit these by chance
        kinds.append(("odds", _AS_PROBABILITY.format("odds"), lambda x: 1 - 1 / (1 + x)))
        kinds.append(("log-odds", _AS_PROBABILITY.format("log-odds"), lambda x: 1 / (1 + np.exp(-x))))
    with np.errstate(all="ignore"):
        for name, message, undo in kinds:
            if matches(undo(theirs).tolist(), ours.tolist(), tolerance):
                return Slip(name, None, message)
    return None


def over_rounded(given: Any, right: Any) -> Slip | None:
    """One number, cut to two decimals, or a small one cut to nothing. Fewer decimals could be a guess."""
    if isinstance(given, int | float) and isinstance(right, float) and given == round(right, 2):
        advice = "Keep three decimal places" if given else "A small number is not 0: keep two significant figures"
        return Slip("rounded too far", None, f"This looks rounded too far. {advice}, or do not round at all.")
    return None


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
