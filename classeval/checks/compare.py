"""Compare an answer with the right value, and with the values that known slips produce."""

import math
from collections.abc import Iterable, Mapping, ValuesView
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

THREE_DECIMALS = 0.00051  # accepts a right value that was rounded to three decimal places
MAX_DEPTH = 8
_NUMBERS = (int, float)


@dataclass(frozen=True)
class Slip:
    """A foreseeable mistake: the value that it gives, and a message that points the way without giving the answer."""

    name: str
    value: Any
    message: str
    credit: float = 0.0  # the share of the points that this slip still earns
    reread: str = ""  # in place of the question's own section
    scale: float = 1  # 100 for a percentage, which is rounded as a percentage


@dataclass(frozen=True)
class Diagnosis:
    """Whether an answer is right and, if not, which slip explains it."""

    right: bool
    slip: Slip | None = None


def diagnose(given: Any, right: Any, slips: Iterable[Slip] = (), *, tolerance: float = THREE_DECIMALS) -> Diagnosis:
    """The right value always wins; after it, the first slip that matches.

    >>> diagnose(50.6, 0.5059, [Slip("percent", 50.6, "That is a percentage.", scale=100)]).slip.name
    'percent'
    """
    given = plain(given)
    if matches(given, plain(right), tolerance):
        return Diagnosis(right=True)
    return Diagnosis(False, next((slip for slip in slips if explains(slip, given, tolerance)), None))


def explains(slip: Slip, given: Any, tolerance: float, relative: float = 0) -> bool:
    """Whether a plain value is the one that a slip gives."""
    return matches(given, plain(slip.value), slip.scale * tolerance, relative)


def matches(given: Any, right: Any, tolerance: float, relative: float = 0) -> bool:
    """Whether two plain values agree, number by number, to within `tolerance` and a `relative` share of the right one."""
    if isinstance(given, _NUMBERS) and isinstance(right, _NUMBERS):
        allowed = tolerance + relative * abs(right) if relative else tolerance
        return right - allowed <= given <= right + allowed
    if isinstance(right, dict):
        named = {key.lower(): value for key, value in given.items()} if isinstance(given, dict) else {}
        absent = 0 if named else None  # a Counter leaves out what it has not met
        return all(matches(named.get(key.lower(), absent), value, tolerance, relative) for key, value in right.items())
    if isinstance(given, dict):  # labels on a sequence or on a single number do no harm
        given = list(given.values())
    if isinstance(right, list):
        return given == right or (
            isinstance(given, list)
            and len(given) == len(right)
            and all(matches(one, other, tolerance, relative) for one, other in zip(given, right, strict=True))
        )
    if isinstance(given, list) and len(given) == 1:
        return matches(given[0], right, tolerance, relative)
    return bool(given == right)


def plain(value: Any, _depth: int = 0) -> Any:
    """The same value in JSON's types, whichever Python, NumPy or pandas container it came in.

    >>> plain({"rate": np.float32(0.5), "counts": pd.Series([1, 2]), "undefined": math.nan})
    {'rate': 0.5, 'counts': [1, 2], 'undefined': 'nan'}
    """
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, pd.Series) and value.index.inferred_type == "string" and value.index.is_unique:
        value = value.to_dict()
    elif isinstance(value, np.generic | np.ndarray | pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        value = value.tolist()
    elif isinstance(value, pd.DataFrame):
        value = value.iloc[:, 0].tolist() if value.shape[1] == 1 else value.to_dict("list")
    if isinstance(value, int | str):
        return value
    if isinstance(value, float | Real | Decimal):
        return float(value) if math.isfinite(value) else str(float(value))
    if _depth < MAX_DEPTH and isinstance(value, Mapping):
        return {str(key): plain(item, _depth + 1) for key, item in value.items()}
    if _depth < MAX_DEPTH and isinstance(value, AbstractSet):
        return sorted((plain(item, _depth + 1) for item in value), key=str)
    if _depth < MAX_DEPTH and isinstance(value, list | tuple | range | ValuesView):
        return [item if type(item) is float and item - item == 0 else plain(item, _depth + 1) for item in value]
    return f"<{type(value).__name__}>"
