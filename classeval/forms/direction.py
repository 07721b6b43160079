"""A vector whose sign is arbitrary, such as a principal component's loadings or scores."""

from dataclasses import dataclass
from typing import Any

from classeval.forms.compare import Tolerance
from classeval.forms.numbers import Numbers
from classeval.forms.plain import each_number


@dataclass(frozen=True)
class Direction(Numbers):
    """A sequence of numbers, or the same with every sign changed."""

    def matches(self, given: Any, right: Any, tolerance: Tolerance) -> bool:
        as_numbers = super().matches
        return as_numbers(given, right, tolerance) or as_numbers(given, each_number(right, lambda one: -one), tolerance)

    def difference(self, given: Any, right: Any, tolerance: Tolerance) -> str:
        if super().matches(each_number(given, abs), each_number(right, abs), tolerance):
            return "The sizes are right, and some signs are not. You may change every sign, but not only some."
        return super().difference(given, right, tolerance)
