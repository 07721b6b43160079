"""A fitted model, which is judged by its predictions."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from classeval.forms.base import Form, other_kind
from classeval.forms.compare import Tolerance, matches
from classeval.forms.plain import is_number, label, plain

# Solvers stop at slightly different places.
_FOR_PROBABILITIES, _SHARE_OF_THE_RANGE = 0.005, 0.002


@dataclass(frozen=True)
class FittedModel(Form):
    """One from scikit-learn or statsmodels. `on` is a table of its predictors, for which it must predict."""

    on: Any = field(default=None, compare=False)
    description = "a fitted model"

    def misfit(self, value: Any) -> str:
        if hasattr(value, "endog") and hasattr(value, "fit"):
            return "Your model is not fitted. Keep what its .fit() returns."
        if not (hasattr(value, "predict") or hasattr(value, "augment")):
            return other_kind(value)
        try:
            self.reduce(value)
        except Exception as error:
            if type(error).__name__ == "NotFittedError":
                return "Your model is not fitted. Call its .fit()."
            columns = ", ".join(map(str, getattr(self.on, "columns", []))) or "that the question names"
            return (
                f"Your model cannot predict from the columns {columns}. Fit it to a table with those names, and put "
                "any transformation inside its formula or pipeline."
            )
        return ""

    def reduce(self, value: Any) -> Any:
        rows = pd.DataFrame(self.on)
        if hasattr(value, "augment"):
            return value.augment(rows)["probability"].tolist()
        predictions = np.asarray(_by_statsmodels(value, rows) if hasattr(value, "params") else _by_sklearn(value, rows))
        if len(predictions) != len(rows):
            raise ValueError("not one prediction for each row")
        is_binary = predictions.ndim == 2 and predictions.shape[1] <= 2
        return plain(predictions[:, -1] if is_binary else predictions.ravel())

    def matches(self, given: Any, right: Any, tolerance: Tolerance) -> bool:
        if not all(map(is_number, right)):
            return matches(given, right, tolerance)
        are_probabilities = min(right) >= 0 and max(right) <= 1
        most = _FOR_PROBABILITIES if are_probabilities else np.inf
        share = _SHARE_OF_THE_RANGE * (5 if are_probabilities else 1)
        return matches(given, right, tolerance.or_else(min(most, share * (max(right) - min(right)))))

    def difference(self, given: Any, right: Any, tolerance: Tolerance) -> str:
        return "Your model predicts other values. Check its response, its predictors, its intercept and any penalty."


def _by_sklearn(model: Any, rows: pd.DataFrame) -> Any:
    predict = model.predict_proba if hasattr(model, "predict_proba") else model.predict
    if hasattr(model, "feature_names_in_"):
        return predict(_columns(rows, list(model.feature_names_in_)))
    return predict(pd.get_dummies(rows, drop_first=True).to_numpy(float))


def _by_statsmodels(results: Any, rows: pd.DataFrame) -> Any:
    if getattr(results.model, "formula", None):
        return results.predict(rows)
    names = results.model.exog_names
    slopes = [name for name in names if label(name) != "intercept"]
    if slopes == [f"x{number}" for number in range(1, len(slopes) + 1)] and not set(slopes) <= set(rows):
        rows = pd.get_dummies(rows, drop_first=True).set_axis(slopes, axis=1)  # it was fitted to an array
    return results.predict(_columns(rows.assign(**dict.fromkeys(set(names) - set(slopes), 1.0)), names).astype(float))


def _columns(rows: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """These columns of a table, which may be the dummies of its text columns, with or without a prefix."""
    texts = list(rows.select_dtypes(exclude="number"))
    every = pd.concat([rows, pd.get_dummies(rows), *(pd.get_dummies(rows[name]) for name in texts)], axis=1)
    return every.loc[:, ~every.columns.duplicated()][names]
