"""Whether two values could agree by chance. An explanation that rests on chance would be false."""

from autograder.model.key import Data
from classeval.forms.compare import Tolerance, matches
from classeval.forms.plain import items_of

_EXACTLY = Tolerance(absolute=1e-12, relative=1e-6)
_MANY = 3  # distinct items


def is_telling(value: Data) -> bool:
    """Whether few calculations would give this value. Many give a number of two figures, or one of a few choices.

    >>> is_telling(0.5), is_telling(1 / 3), is_telling([0.1, 0.2, 0.4]), is_telling(1813)
    (False, True, True, True)
    """
    leaves = _leaves(value)
    numbers = [leaf for leaf in leaves if isinstance(leaf, int | float)]
    return len(leaves) >= _MANY or any(abs(one - float(f"{one:.2g}")) > 1e-9 for one in numbers)


def is_no_accident(given: Data, other: Data) -> bool:
    """For two values that agree within a tolerance: whether they agree in many numbers, or in every figure typed."""
    if len(_leaves(other)) >= _MANY or matches(given, other, _EXACTLY):
        return True
    if not (isinstance(given, float) and isinstance(other, int | float)):
        return False
    return any(given == round(other, places) for places in range(3, 7))


def _leaves(value: Data) -> set[Data]:
    if isinstance(value, list | dict):
        return set().union(*map(_leaves, items_of(value)))
    return {value}
