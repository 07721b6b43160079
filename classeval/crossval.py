"""k-fold cross-validation: hold out, fit, classify, score, average."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from classeval.confusion import confusion_matrix
from classeval.design import Design, build_design
from classeval.errors import ClassevalError, warn
from classeval.inputs import Column, as_column, as_number, require_aligned
from classeval.logistic import fit_design, probabilities
from classeval.roc import roc_auc
from classeval.views import Viewable

METRICS = ("accuracy", "sensitivity", "specificity", "auc")


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Viewable):
    """`per_fold` has one row per fold and one column per metric."""

    description: str
    per_fold: pd.DataFrame

    @property
    def summary(self) -> pd.DataFrame:
        """Each metric's mean over the folds, and the standard error of that mean."""
        return summarise(self.per_fold)

    def _view(self) -> tuple[str, list[pd.DataFrame]]:
        return f"{len(self.per_fold)}-fold cross-validation of {self.description}", [self.summary]


def cross_validate(
    formula: str,
    data: pd.DataFrame,
    *,
    event: Hashable | None = None,
    folds: "int | Column" = 10,
    threshold: float = 0.5,
    seed: int = 0,
) -> CrossValidation:
    """Score a logistic model on rows that it was not fitted on.

    `folds` is a count (stratified, shuffled by `seed`) or one label per row of `data`.

    >>> from classeval import load_data
    >>> cv = cross_validate("RainTomorrow ~ Sunshine", load_data("sydney"), event="Yes")
    >>> print(cv.summary.loc["auc", "mean"].round(2))
    0.83
    """
    threshold = as_number(threshold, "threshold")
    design = build_design(formula, data, event)
    rows: dict[Any, list[float]] = {}
    troubled: dict[str, list[str]] = {}
    for label, training, matrix, is_event in each_fold(design, data, folds, seed):
        coefficients, problems = fit_design(training)
        scores = probabilities(matrix, coefficients)
        rows[label] = [measure(metric, is_event, scores, threshold) for metric in METRICS]
        for problem in problems:
            troubled.setdefault(problem, []).append(str(label))
    for problem, labels in troubled.items():
        warn(f"With fold {', '.join(labels)} held out: {problem}")
    per_fold = pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name="fold"), columns=METRICS)
    warn_of_gaps(per_fold)
    return CrossValidation(design.describe(), per_fold)


def each_fold(
    design: Design, data: pd.DataFrame, folds: "int | Column", seed: int
) -> Iterator[tuple[Any, Design, np.ndarray, np.ndarray]]:
    """Each fold's label, the other folds' design, and the fold's own predictors and truth."""
    if isinstance(folds, int | np.integer):
        labels = _stratified(design.is_event, int(folds), seed)
    else:
        labels = np.asarray(as_column(folds, "folds"))
        require_aligned(data=data.iloc[:, 0], folds=folds)
        labels = labels[design.complete]
    codes, distinct = pd.factorize(labels, sort=True)
    if len(distinct) < 2:
        raise ClassevalError("folds must hold at least two different labels.")
    for code, label in enumerate(distinct.tolist()):
        training, matrix = design.split(codes == code)
        if training.is_event.all() or not training.is_event.any():
            raise ClassevalError(
                f"Without fold {label!r} only one class is left to fit on. Mix the classes, or give a count."
            )
        yield label, training, matrix, design.is_event[codes == code]


def _stratified(is_event: np.ndarray, count: int, seed: int) -> np.ndarray:
    from sklearn.model_selection import StratifiedKFold

    rarer = min(is_event.sum(), (~is_event).sum())
    if not 2 <= count <= rarer:
        raise ClassevalError(
            f"folds must be at least 2 and at most the size of the rarer class ({rarer}), not {count}."
        )
    labels = np.empty(len(is_event), dtype=int)
    for label, (_, held_out) in enumerate(
        StratifiedKFold(count, shuffle=True, random_state=seed).split(labels, is_event)
    ):
        labels[held_out] = label
    return labels


def measure(metric: str, is_event: np.ndarray, scores: np.ndarray, threshold: float) -> float:
    """One metric on one fold, or NaN when the fold lacks a class that the metric needs."""
    lacks_events, lacks_others = not is_event.any(), is_event.all()
    if (lacks_events and metric in ("sensitivity", "auc")) or (lacks_others and metric in ("specificity", "auc")):
        return math.nan
    if metric == "auc":
        return roc_auc(is_event, scores)
    return float(getattr(confusion_matrix(is_event, scores, threshold=threshold), metric))


def warn_of_gaps(per_fold: pd.DataFrame) -> None:
    """Say so when some folds could not be scored."""
    if gaps := per_fold.isna().any(axis=1).sum():
        warn(f"{gaps} fold(s) hold only one class, so some of their metrics are NaN and are left out of the mean.")


def summarise(per_fold: pd.DataFrame) -> pd.DataFrame:
    """The mean of each column and its standard error."""
    return pd.DataFrame({"mean": per_fold.mean(), "std_err": per_fold.sem()})
