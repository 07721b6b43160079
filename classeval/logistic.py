"""Logistic regression."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from classeval.design import Design, build_design, rows_of
from classeval.errors import ClassevalError, warn
from classeval.views import Viewable

_NEW = 1e-10  # the share of a column's length that must be its own


@dataclass(frozen=True, eq=False, repr=False)
class LinearClassifier(Viewable):
    """A model whose log-odds are a weighted sum of the predictors."""

    design: Design
    coefficients: pd.Series

    def augment(self, data: pd.DataFrame) -> pd.DataFrame:
        """The rows of `data` that the model can score, with their index and a new "probability" column."""
        usable, matrix = self.design.code(data)
        return rows_of(data, usable).assign(probability=probabilities(matrix, self.coefficients.to_numpy()))


@dataclass(frozen=True, eq=False, repr=False)
class LogisticModel(LinearClassifier):
    """A fitted logistic regression."""

    @cached_property
    def results(self) -> Any:
        """statsmodels' result for the same model, with its standard errors and summary."""
        from statsmodels.genmod.families import Binomial
        from statsmodels.genmod.generalized_linear_model import GLM

        useful = _independent_columns(self.design.matrix)
        predictors = pd.DataFrame(self.design.matrix, columns=self.design.names).loc[:, useful]
        outcome = pd.Series(self.design.is_event.astype(int), name="event")  # given booleans, it models the other class
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")  # `fit_logistic` has already warned of any separation
            # The default method drops a predictor whose scale is far from the others'.
            return GLM(outcome, predictors, family=Binomial()).fit(wls_method="qr")

    def _view(self) -> tuple[str, list[pd.DataFrame]]:
        return f"Logistic regression {self.design.describe()}", [self.coefficients.to_frame()]


def fit_logistic(formula: str, data: pd.DataFrame, *, event: Hashable | None = None) -> LogisticModel:
    """Model the probability of `event`. Incomplete rows are dropped; the model shows how many.

    >>> from classeval import load_data
    >>> fit_logistic("RainTomorrow ~ Sunshine", load_data("sydney"), event="Yes")
    Logistic regression RainTomorrow ~ Sunshine, event 'Yes': 2,349 rows used, 12 incomplete rows dropped
    <BLANKLINE>
               coefficient
    Intercept        1.109
    Sunshine        -0.349
    """
    design = build_design(formula, data, event)
    coefficients, problems = fit_design(design)
    for problem in problems:
        warn(problem)
    return LogisticModel(design, pd.Series(coefficients, index=design.names, name="coefficient"))


def fit_design(design: Design) -> tuple[np.ndarray, list[str]]:
    """The coefficients, and anything that the user should know about the fit."""
    from classeval.solver import without_penalty

    names, problems = np.array(design.names), []
    useful = _independent_columns(design.matrix)
    if not useful.any():
        raise ClassevalError("The formula leaves nothing to fit. Add a predictor.")
    if not useful.all():
        problems.append(
            f"Left out, with coefficient 0: {', '.join(names[~useful])}. In the rows used for fitting, each is "
            "constant, is a level that never occurs, or repeats other predictors."
        )
    # Any basis of the columns reaches the same log-odds. An orthogonal one is easy to fit, whatever their scales.
    basis, triangle = np.linalg.qr(design.matrix[:, useful])
    size = np.sqrt(len(basis))
    on_basis = size * without_penalty(size * basis, design.is_event)
    coefficients = np.zeros(len(names))
    coefficients[useful] = np.linalg.solve(triangle, on_basis)
    if _still_growing(basis, design.is_event, on_basis):
        problems.append(
            "Separation: the predictors split some or all events from the non-events perfectly, so the coefficients "
            "grow without limit and probabilities of 0 or 1 are overconfident. Use fewer predictors, more rows or LASSO."
        )
    return coefficients, problems


def probabilities(matrix: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """From log-odds to probability."""
    from scipy.special import expit

    # A BLAS product can round equal rows differently, which would break ties between them.
    log_odds = np.einsum("ij,j->i", np.ascontiguousarray(matrix), coefficients)
    return np.asarray(expit(log_odds.clip(-30, 30)))  # as in R's glm, never exactly 0 or 1


def _independent_columns(matrix: np.ndarray) -> np.ndarray:
    """False for each column that the columns before it already determine."""
    triangle = np.asarray(np.linalg.qr(matrix, mode="r"))  # the same lengths and angles, in far fewer rows
    if len(triangle) == matrix.shape[1] and (abs(triangle.diagonal()) > _NEW * np.linalg.norm(triangle, axis=0)).all():
        return np.ones(len(triangle), dtype=bool)
    basis = np.empty((len(triangle), 0))
    useful = []
    for column in triangle.T:
        new_part = column - basis @ (basis.T @ column)
        new_part -= basis @ (basis.T @ new_part)
        useful.append(np.linalg.norm(new_part) > _NEW * np.linalg.norm(column))
        if useful[-1]:
            basis = np.column_stack([basis, new_part / np.linalg.norm(new_part)])
    return np.array(useful, dtype=bool)


def _still_growing(matrix: np.ndarray, is_event: np.ndarray, coefficients: np.ndarray) -> bool:
    """At a true optimum one more Newton step moves nothing. Under separation it adds about 1 to some log-odds."""
    fitted = probabilities(matrix, coefficients)
    if fitted.min() > 1e-6 and fitted.max() < 1 - 1e-6:
        return False
    weight = np.sqrt(fitted * (1 - fitted))
    step = np.linalg.lstsq(matrix * weight[:, None], (is_event - fitted) / weight)[0]
    return bool(np.abs(matrix @ step).max() > 0.5)
