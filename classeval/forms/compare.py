"""The one rule for whether two plain values agree. Every form builds on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from classeval.forms.plain import is_number, label

THREE_DECIMALS = 0.00051  # accepts a right value that was rounded to three decimal places
SMALL = 0.01  # below this, three decimals are less than two figures
_NOISE = 1e-12  # below this, a value may be a zero with rounding error
_ROUNDING_ERROR = 1e-9  # as a share of the value


@dataclass(frozen=True)
class Tolerance:
    """How far a number may be from the right one: an amount, plus a share of it.

    With neither, it must be right to three decimals or, if it is small, to two figures. For an estimate, `margins` has
    the shape of the right value, and says how much more chance may add to each number.
    """

    absolute: float | None = None
    relative: float = 0
    margins: Any = None

    @property
    def is_default(self) -> bool:
        """Whether the author has left it to the form."""
        return self.absolute is None and not self.relative

    def or_else(self, absolute: float) -> "Tolerance":
        """This tolerance, with a form's own default."""
        return replace(self, absolute=max(absolute, THREE_DECIMALS)) if self.is_default else self

    def at(self, place: int | str) -> "Tolerance":
        """The tolerance for one item of a list or a dictionary."""
        try:
            return self if self.margins is None else replace(self, margins=self.margins[place])
        except (LookupError, TypeError):  # a value of another shape than the key's
            return replace(self, margins=None)

    def around(self, right: float) -> float:
        """The largest difference from this number that is allowed."""
        if not self.is_default:
            return (self.absolute or 0) + self.relative * abs(right)
        allowed = THREE_DECIMALS + _ROUNDING_ERROR * abs(right)
        if _NOISE < abs(right) < SMALL:
            rounding = abs(round(right, 3) - right) if round(right, 3) else 0
            allowed = max(0.05 * abs(right), 1.001 * rounding)
        return allowed + (self.margins if is_number(self.margins) else 0)


USUAL = Tolerance()


def matches(given: Any, right: Any, tolerance: Tolerance | float = USUAL) -> bool:
    """Whether two plain values agree, number by number. Labelled values go by their labels.

    >>> matches({"b": 2, "A": 1.0004}, {"a": 1, "b": 2}), matches([0, 0], [0.0002, 0.00001])
    (True, False)
    """
    if not isinstance(tolerance, Tolerance):
        tolerance = Tolerance(tolerance)
    if is_number(given) and is_number(right):
        allowed = tolerance.around(right)
        return bool(right - allowed <= given <= right + allowed)
    if isinstance(right, dict):
        named = {label(key): value for key, value in given.items()} if isinstance(given, dict) else {}
        absent = 0 if named else None  # a Counter leaves out what it has not met
        return all(matches(named.get(label(key), absent), value, tolerance.at(key)) for key, value in right.items())
    if isinstance(given, dict):  # labels on a sequence or on a single number do no harm
        given = list(given.values())
    if isinstance(right, list):
        return given == right or (
            isinstance(given, list)
            and len(given) == len(right)
            and all(matches(one, right[place], tolerance.at(place)) for place, one in enumerate(given))
        )
    if isinstance(given, list) and len(given) == 1:
        return matches(given[0], right, tolerance)
    return bool(given == right)


Row = Sequence[Any]


def same_rows(given: Sequence[Row], right: Sequence[Row], tolerances: Sequence[Tolerance]) -> bool:
    """Whether two lists have the same rows, in any order. Each column has a tolerance."""

    def are_alike(one: Row, other: Row) -> bool:
        return len(one) == len(other) and all(map(matches, one, other, tolerances))

    if len(given) != len(right):
        return False
    pairs = zip(sorted(given, key=_order), sorted(right, key=_order), strict=True)
    out_of_step = [pair for pair in pairs if not are_alike(*pair)]  # rounding can change the order of close rows
    spare = [other for _, other in out_of_step]
    for one, _ in out_of_step:
        place = next((place for place, other in enumerate(spare) if are_alike(one, other)), None)
        if place is None:
            return False
        del spare[place]
    return True


def _order(row: Row) -> tuple[list[str], list[float]]:
    return [str(cell) for cell in row if not is_number(cell)], [cell for cell in row if is_number(cell)]
