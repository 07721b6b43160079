"""Turn lists, arrays and Series into checked NumPy arrays, or say what is wrong with them."""

from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from classeval.errors import ClassevalError

Column: TypeAlias = "Sequence[Any] | np.ndarray | pd.Series"


def events_and_scores(truth: Column, score: Column, event: Hashable | None) -> tuple[np.ndarray, np.ndarray]:
    """Which cases are events, and each case's score."""
    is_event, scores = as_events(truth, event), as_scores(score)
    require_aligned(truth=truth, score=score)
    return is_event, scores


def require_aligned(**columns: Column) -> None:
    """Refuse columns that cannot describe the same cases in the same order."""
    if len({len(column) for column in columns.values()}) > 1:
        lengths = " and ".join(f"{name} has {len(column)}" for name, column in columns.items())
        raise ClassevalError(
            f"The lengths differ: {lengths} values. Take them from one table, such as model.augment(data)."
        )
    indexes = {name: column.index for name, column in columns.items() if isinstance(column, pd.Series)}
    first, *others = list(indexes.values()) or [None]
    if not all(index.equals(first) for index in others):
        raise ClassevalError(
            f"{' and '.join(indexes)} have different indexes, so their rows may not be the same cases. "
            "Take them from one table, such as model.augment(data)."
        )


def as_events(truth: Column, event: Hashable | None, name: str = "truth") -> np.ndarray:
    """True where the label is the event."""
    labels = as_column(truth, name)
    if not pd.api.types.is_scalar(event):
        raise ClassevalError(f"event must be one label. {name} holds {_listing(labels)}.")
    is_event = np.asarray(labels == (1 if event is None else event), dtype=bool)
    other = labels[int(is_event.argmin())]
    two_classes = (is_event | np.asarray(labels == other, dtype=bool)).all()
    if two_classes and (other in (0, 1) if event is None else is_event.any() or _could_be_absent(event, other)):
        return is_event
    found = _listing(labels)
    if len(pd.unique(labels)) > 2:
        hint = " The true classes come first and the scores second." if isinstance(other, float) else ""
        raise ClassevalError(f"{name} must have two classes, but it holds {found}.{hint}")
    if event is None:
        raise ClassevalError(f"Say which class is the event, with event=. {name} holds {found}.")
    raise ClassevalError(f"event={event!r} is not a label in {name}, which holds {found}.")


def _could_be_absent(event: Hashable, only_label: Any) -> bool:
    """A sample may hold no events at all, but "yes" for "Yes", or 1 for "No", is a slip."""
    if isinstance(event, str) and isinstance(only_label, str):
        return event.strip().casefold() != only_label.strip().casefold()
    return not isinstance(event, str) and not isinstance(only_label, str)


def as_scores(score: Column, name: str = "score") -> np.ndarray:
    """Finite floating-point numbers."""
    values = np.asarray(as_column(score, name))
    if values.dtype.kind != "f":  # float32 stays as it is, so that a score of 0.7 still equals a threshold of 0.7
        try:
            values = values.astype(float)
        except (TypeError, ValueError):
            raise ClassevalError(
                f"{name} must hold numbers, such as predicted probabilities, but it holds {_listing(values)}."
            ) from None
    if not np.isfinite(values).all():
        raise ClassevalError(f"{name} holds values that are not finite. Drop or replace them first.")
    return values


def as_number(value: Any, name: str) -> float:
    """One number that is not NaN."""
    if not isinstance(value, Real) or value != value:
        raise ClassevalError(f"{name} must be one number, not {value!r}.")
    return float(value)


def as_column(column: Column, name: str) -> Any:
    """A one-dimensional NumPy or pandas array with nothing missing."""
    if isinstance(column, pd.Series | pd.Index):
        values = column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
    elif isinstance(column, np.ndarray | pd.api.extensions.ExtensionArray):
        values = column
    elif isinstance(column, list | tuple | range):
        values = np.array(column, dtype=object)
    else:
        raise ClassevalError(f"{name} must be a list, an array or one column of a table, not {wrong_kind(column)}")
    if values.ndim != 1:
        raise ClassevalError(f"{name} must have one value per case, but its shape is {values.shape}. Pick one column.")
    if len(values) == 0:
        raise ClassevalError(f"{name} is empty.")
    if missing := np.count_nonzero(pd.isna(values)):
        raise ClassevalError(
            f"{name} has {missing} missing value(s). Drop those rows from the table first, with .dropna(subset=[...])."
        )
    return values


def wrong_kind(value: Any) -> str:
    """The end of a message about a value of the wrong type. Other libraries have a DataFrame and a Series too."""
    kind = type(value)
    if hasattr(value, "to_pandas"):
        return f"a {kind.__module__.partition('.')[0]} {kind.__name__}. Convert it with .to_pandas()."
    return f"{kind.__name__}."


def _listing(values: Any) -> str:
    found = pd.Series(values).drop_duplicates().tolist()
    return ", ".join(map(repr, found[:6])) + (f" and {len(found) - 6} more" if len(found) > 6 else "")
