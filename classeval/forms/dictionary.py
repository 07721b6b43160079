"""Values under labels."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from classeval.forms.base import Form, other_kind
from classeval.forms.compare import Tolerance, matches
from classeval.forms.plain import label, plain


@dataclass(frozen=True)
class Dictionary(Form):
    """A dictionary or a Series. Its keys may come in any order and case, and further keys do no harm."""

    description = "a dictionary or a labelled Series"

    def misfit(self, value: Any) -> str:
        return "" if isinstance(value, dict | pd.Series) else other_kind(value)

    def reduce(self, value: Any) -> Any:
        return plain(dict(value))

    def rebuild(self, data: Any, like: Any) -> Any:
        return super().rebuild(data, like)

    def difference(self, given: Any, right: Any, tolerance: Tolerance) -> str:
        theirs = {label(key): value for key, value in given.items()}
        if missing := [key for key in right if label(key) not in theirs]:
            return f"The key `{missing[0]}` is missing."
        wrong = [key for key in right if not matches(theirs[label(key)], right[key], tolerance.at(key))]
        return f"The value of `{wrong[0]}` is not right." if 0 < len(wrong) < len(right) else ""
