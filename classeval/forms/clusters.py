"""A partition of some rows into groups."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from classeval.forms.base import Form, other_kind
from classeval.forms.compare import Tolerance
from classeval.forms.plain import items_of, plain


@dataclass(frozen=True)
class Clusters(Form):
    """The group of each row, in the rows' order. What the groups are called makes no difference."""

    description = "a sequence with the group of each row"

    def misfit(self, value: Any) -> str:
        data = plain(value)
        if not isinstance(data, list | dict):
            return f"{other_kind(value)} Give its labels, such as model.labels_."
        if np.size(value) != len(data):
            return "You gave several values for each row. Give only its group."
        return ""

    def matches(self, given: Any, right: Any, tolerance: Tolerance) -> bool:
        return _numbered(given) == _numbered(right)

    def difference(self, given: Any, right: Any, tolerance: Tolerance) -> str:
        theirs, ours = _numbered(given), _numbered(right)
        if len(theirs) != len(ours):
            return f"You gave {len(theirs):,} label(s), and there are {len(ours):,} rows."
        if max(theirs) != max(ours):
            return f"You have {max(theirs) + 1} group(s), which is not the number asked for."
        return "Some rows are in other groups. Check which columns you used, and whether they should be scaled."


def _numbered(labels: Any) -> list[int]:
    """Each group gets its number in the order in which it first appears."""
    numbers: dict[Any, int] = {}
    return [numbers.setdefault(name, len(numbers)) for name in np.ravel(items_of(labels)).tolist()]
