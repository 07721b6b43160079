"""Turn any value into JSON's types, and any label into the text by which it is compared."""

import datetime
import math
from collections.abc import Callable, Mapping, ValuesView
from collections.abc import Set as AbstractSet
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

_MAX_DEPTH = 8
_INTERCEPTS = ("const", "(intercept)")  # what statsmodels' arrays, and R, call it


def plain(value: Any, _depth: int = 0) -> Any:
    """The same value in JSON's types, whichever Python, NumPy or pandas container it came in.

    >>> plain({"rate": np.float32(0.5), "counts": pd.Series([1, 2]), "undefined": math.nan})
    {'rate': 0.5, 'counts': [1, 2], 'undefined': 'nan'}
    """
    if value is None or isinstance(value, bool):
        return value
    if (
        isinstance(value, pd.Series)
        and value.index.inferred_type in ("string", "categorical")
        and value.index.is_unique
    ):
        value = value.to_dict()
    elif isinstance(value, np.generic | np.ndarray | pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        value = value.tolist()
    elif isinstance(value, pd.DataFrame):
        value = value.iloc[:, 0].tolist() if value.shape[1] == 1 else value.to_dict("list")
    if isinstance(value, int | str):
        return value
    if isinstance(value, float | Real | Decimal):
        return float(value) if math.isfinite(value) else str(float(value))
    if _depth < _MAX_DEPTH and isinstance(value, Mapping):
        return {str(key): plain(item, _depth + 1) for key, item in value.items()}
    if _depth < _MAX_DEPTH and isinstance(value, AbstractSet):
        return sorted((plain(item, _depth + 1) for item in value), key=str)
    if _depth < _MAX_DEPTH and isinstance(value, list | tuple | range | ValuesView):
        return [item if type(item) is float and item - item == 0 else plain(item, _depth + 1) for item in value]
    if value is pd.NA or value is pd.NaT:
        return "nan"
    if isinstance(value, datetime.date | datetime.timedelta | pd.Interval | pd.Period):
        return str(value).removesuffix(" 00:00:00")
    return f"<{type(value).__name__}>"


def label(name: Any) -> str:
    """A name of a row, a column or a group, without what makes no difference to it.

    >>> label(" Setosa"), label(4.0), label("const")
    ('setosa', '4', 'intercept')
    """
    text = str(name).strip().casefold().replace("−", "-")
    try:
        return f"{float(text):.12g}"
    except ValueError:
        return "intercept" if text in _INTERCEPTS else text


def items_of(data: Any) -> list[Any]:
    """The items of a plain list or dictionary, without any labels."""
    return list(data.values() if isinstance(data, dict) else data)


def is_number(data: Any) -> bool:
    """Whether a plain value is one finite number."""
    return isinstance(data, int | float)


def each_number(data: Any, change: Callable[[float], float]) -> Any:
    """The same plain value, with every number changed.

    >>> each_number({"rates": [1, 2], "unit": "mm"}, lambda number: number / 2)
    {'rates': [0.5, 1.0], 'unit': 'mm'}
    """
    if isinstance(data, dict):
        return {key: each_number(item, change) for key, item in data.items()}
    if isinstance(data, list):
        return [each_number(item, change) for item in data]
    return change(data) if is_number(data) and not isinstance(data, bool) else data
