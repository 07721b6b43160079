"""The points of a curve, as two sequences."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from classeval.forms.base import Form, other_kind
from classeval.forms.plain import items_of, plain


@dataclass(frozen=True)
class Points(Form):
    """x and y, in order. A point that only repeats the one before it is left out."""

    description = "two sequences, x and y"

    def misfit(self, value: Any) -> str:
        try:
            return "" if self.reduce(value) else "You gave no points."
        except (TypeError, ValueError):
            return other_kind(value)

    def reduce(self, value: Any) -> list[list[float]]:
        x, y = items_of(plain(value))
        stacked = np.column_stack([x, y]).astype(float).round(9)
        return [point for point, _ in groupby(stacked.tolist())]
