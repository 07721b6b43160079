"""One number, a sequence of them, and an estimate that differs by chance."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from classeval.forms.base import Form, other_kind
from classeval.forms.compare import Tolerance, matches
from classeval.forms.plain import is_number, items_of, label, plain

_MOST_ESTIMATES = 20  # beyond this they are the draws themselves, and any plausible list would pass


@dataclass(frozen=True)
class Number(Form):
    """`kind` is "number", "count" or "proportion"."""

    kind: str = "number"

    @property
    def description(self) -> str:
        return {"count": "a whole number", "proportion": "one number between 0 and 1"}.get(self.kind, "one number")

    def misfit(self, value: Any) -> str:
        single = plain(value)
        while isinstance(single, list | dict) and len(single) == 1:
            (single,) = items_of(single)
        if is_number(single):
            return "" if _is_of_kind(single, self.kind) else f"You gave {single:.6g}."
        if fault := _not_numbers(value, "value"):
            return fault
        return (
            f"You gave {len(single) if isinstance(single, dict) else np.size(single):,} values. Pick the one asked for."
        )


@dataclass(frozen=True)
class Numbers(Form):
    """A list, an array or a Series, of any length unless one is given. Labelled values may come in any order."""

    kind: str = "number"
    length: int | None = None

    @property
    def description(self) -> str:
        size = "" if self.length is None else f"{self.length:,} "
        return f"a sequence of {size}numbers{' between 0 and 1' if self.kind == 'proportion' else ''}"

    def misfit(self, value: Any) -> str:
        data = plain(value)
        if is_number(data):
            return f"You gave the one number {data:.6g}."
        if fault := _not_numbers(value, "column"):
            return fault
        items = [item[0] if isinstance(item, list) and len(item) == 1 else item for item in items_of(data)]
        if items and isinstance(items[0], list):
            return f"You gave {len(items[0])} columns. Keep the one that is asked for, as in [:, 1]."
        if self.length not in (None, len(items)):
            return f"You gave {len(items):,} value(s), and there should be {self.length:,}."
        if others := [item for item in items if not is_number(item)]:
            return f"Some of your values are not numbers, such as {others[0]!r:.40}."
        if items and not (_is_of_kind(min(items), self.kind) and _is_of_kind(max(items), self.kind)):
            return f"Your values run from {min(items):.4g} to {max(items):.4g}."
        return ""

    def matches(self, given: Any, right: Any, tolerance: Tolerance) -> bool:
        if isinstance(right, dict) and isinstance(given, list | dict):
            if len(given) != len(right):
                return False
            own_labels = set(map(label, given)) - {"intercept"} if isinstance(given, dict) else set()
            if own_labels.isdisjoint(map(label, right)):  # such as x1 and x2, which say nothing
                given = dict(zip(right, items_of(given), strict=True))
        return matches(given, right, tolerance)


@dataclass(frozen=True)
class Estimate(Numbers):
    """A number, or a few, that rest on random draws. `release` works out how far right answers can differ."""

    is_random = True

    @property
    def description(self) -> str:
        return "one number" if self.length == 1 else super().description if self.length else "a numerical estimate"

    def misfit(self, value: Any) -> str:
        if is_number(plain(value)) and self.length in (None, 1):
            return ""
        if fault := super().misfit(value):
            return fault
        count = len(plain(value))
        return f"You gave {count:,} values. Give their summary, not every draw." if count > _MOST_ESTIMATES else ""


def _is_of_kind(number: float, kind: str) -> bool:
    return {"count": number % 1 == 0, "proportion": 0 <= number <= 1}.get(kind, True)


def _not_numbers(value: Any, wanted: str) -> str:
    """Words for a value that is no number and no sequence. `wanted` is what to pick from a table."""
    data = plain(value)
    if isinstance(value, str):
        return f"You gave the text {value!r:.40}. Give the number itself, with no quotes or formatting."
    if callable(value):
        return "You gave a function, and not its result. Add () to call it."
    if isinstance(value, pd.DataFrame) and value.shape[1] > 1:
        return f"You gave a whole table, with {value.shape[1]} columns. Pick the one {wanted} asked for."
    if isinstance(data, str) and re.fullmatch("nan|-?inf", data):
        return f"You got {data}. Look for a division by zero, or an empty selection."
    return "" if isinstance(data, list | dict) else f"{other_kind(value)} Take the value that is asked for out of it."
