"""LASSO for classification, tuned by cross-validation.

The fit minimises mean log-loss + penalty × Σ|β| on predictors standardised within the training rows, with a free
intercept: the same scale as R's glmnet. Coefficients are reported on the predictors' original scale.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from classeval.crossval import METRICS, each_fold, measure, summarise, warn_of_gaps
from classeval.design import Design, build_design
from classeval.errors import ClassevalError, warn
from classeval.inputs import Column, as_number, as_scores
from classeval.logistic import LinearClassifier, probabilities
from classeval.views import Viewable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The solver's accuracy: ranking held-out rows needs fewer digits than reporting a coefficient.
_FOR_SCORING, _FOR_READING = 1e-3, 1e-8


@dataclass(frozen=True, eq=False, repr=False)
class LassoModel(LinearClassifier):
    """A logistic model whose weaker coefficients the penalty has set to exactly 0."""

    penalty: float

    def _view(self) -> tuple[str, list[pd.DataFrame]]:
        kept = self.coefficients[self.coefficients != 0]
        size = f"Penalty {self.penalty:.3g} keeps {np.count_nonzero(self.coefficients.iloc[1:])} predictors"
        return f"LASSO {self.design.describe()}. {size}.", [kept.to_frame()]


@dataclass(frozen=True, eq=False, repr=False)
class LassoTuning(Viewable):
    """`scores` has the mean and std_err of the metric over the folds, with a row per penalty, falling."""

    design: Design
    metric: str
    scores: pd.DataFrame

    @cached_property
    def path(self) -> pd.DataFrame:
        """The coefficients at each penalty, fitted on all rows."""
        return pd.DataFrame(
            _path(self.design, self.scores.index.to_numpy(), _FOR_READING), self.scores.index, self.design.names
        )

    @cached_property
    def results(self) -> pd.DataFrame:
        """A row per penalty: penalty, mean, std_err, and nonzero, the number of predictors kept."""
        return self.scores.assign(nonzero=np.count_nonzero(self.path.iloc[:, 1:], axis=1)).reset_index()

    @property
    def best_penalty(self) -> float:
        """The penalty with the highest mean; of equals, the largest."""
        return float(self.scores["mean"].idxmax())

    @property
    def one_se_penalty(self) -> float:
        """The largest penalty whose mean is within one standard error of the best."""
        best = self.scores.loc[self.best_penalty]
        return float(self.scores.index[self.scores["mean"] >= best["mean"] - best["std_err"]].max())

    def model(self, penalty: float) -> LassoModel:
        """The model at one penalty, fitted on all rows."""
        return _model(self.design, penalty)

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the cross-validated metric against the penalty, with both choices marked."""
        from classeval.plots.lasso import draw_tuning

        return draw_tuning(self.scores, self.metric, best=self.best_penalty, one_se=self.one_se_penalty, ax=ax)

    def plot_path(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the standardised coefficients against the penalty."""
        from classeval.plots.lasso import draw_path

        standardised = (self.path * self.design.matrix.std(axis=0)).drop(columns="Intercept")
        return draw_path(standardised, best=self.best_penalty, one_se=self.one_se_penalty, ax=ax)

    def _view(self) -> tuple[str, list[pd.DataFrame]]:
        chosen = self.results.set_index("penalty").loc[[self.best_penalty, self.one_se_penalty]].reset_index()
        heading = f"LASSO tuned by {self.metric} over {len(self.results)} penalties, {self.design.describe()}"
        return heading, [chosen.set_axis(["best", "one standard error"])]


def fit_lasso(formula: str, data: pd.DataFrame, *, event: Hashable | None = None, penalty: float) -> LassoModel:
    """Fit LASSO at one penalty.

    >>> from classeval import load_data
    >>> model = fit_lasso("type ~ .", load_data("spam"), event="spam", penalty=0.15)
    >>> list(model.coefficients[model.coefficients != 0].index)
    ['Intercept', 'remove', 'your', 'num000']
    """
    return _model(build_design(formula, data, event), penalty)


def tune_lasso(
    formula: str,
    data: pd.DataFrame,
    *,
    event: Hashable | None = None,
    penalties: "Column | None" = None,
    folds: "int | Column" = 10,
    seed: int = 0,
    metric: str = "auc",
) -> LassoTuning:
    """Cross-validate LASSO at each penalty.

    By default there are 30 penalties, from the smallest that drops every predictor down to a thousandth of it.
    `metric` is "auc", or "accuracy", "sensitivity" or "specificity" at threshold 0.5.

    >>> from classeval import load_data
    >>> lasso = tune_lasso("type ~ .", load_data("spam"), event="spam", penalties=[0.01, 0.15], folds=3)
    >>> lasso.best_penalty, lasso.results["nonzero"].tolist()
    (0.01, [3, 37])
    """
    if metric not in METRICS:
        raise ClassevalError(f"metric must be one of {', '.join(map(repr, METRICS))}, not {metric!r}.")
    design = build_design(formula, data, event)
    grid = _default_penalties(design) if penalties is None else np.unique(as_scores(penalties, "penalties"))[::-1]
    per_fold = pd.DataFrame(
        [measure(metric, is_event, probabilities(matrix, row), 0.5) for row in _path(training, grid, _FOR_SCORING)]
        for _, training, matrix, is_event in each_fold(design, data, folds, seed)
    )
    if per_fold[0].count() < 2:
        raise ClassevalError(
            f"Fewer than two folds hold the classes that {metric} needs. Mix the classes, or give a count."
        )
    warn_of_gaps(per_fold)
    return LassoTuning(design, metric, summarise(per_fold).set_axis(pd.Index(grid, name="penalty")))


def _model(design: Design, penalty: float) -> LassoModel:
    penalty = as_number(penalty, "penalty")
    coefficients = _path(design, np.array([penalty]), _FOR_READING)[0]
    return LassoModel(design, pd.Series(coefficients, index=design.names, name="coefficient"), penalty)


def _standardise(design: Design) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The columns that vary, standardised; which columns those are; and their means and standard deviations."""
    if design.names[:1] != ["Intercept"]:
        raise ClassevalError("LASSO needs the intercept. Take the 0 or -1 out of the formula.")
    varies = np.ptp(design.matrix, axis=0) > 0
    columns = np.asfortranarray(design.matrix[:, varies])
    mean, spread = columns.mean(axis=0), columns.std(axis=0)
    return (columns - mean) / spread, varies, mean, spread


def _emptying_penalty(standardised: np.ndarray, is_event: np.ndarray) -> float:
    """The smallest penalty at which every coefficient is 0."""
    return float(np.abs(standardised.T @ (is_event - is_event.mean())).max(initial=0) / len(is_event))


def _default_penalties(design: Design) -> np.ndarray:
    largest = _emptying_penalty(_standardise(design)[0], design.is_event)
    if largest == 0:
        raise ClassevalError("No predictor varies with the outcome, so there is nothing for LASSO to choose from.")
    return np.geomspace(largest, largest / 1000, 30)


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _path(design: Design, penalties: np.ndarray, accuracy: float) -> np.ndarray:
    """One row of coefficients per penalty; the penalties must be falling."""
    from classeval.solver import lasso_path

    if not 0 < penalties.min() <= penalties.max() < np.inf:
        raise ClassevalError("A penalty must be above 0, and finite. For a model with no penalty, use fit_logistic.")
    standardised, varies, mean, spread = _standardise(design)
    # On tables of this size more threads gain nothing, and on a shared machine they slow the fit thirtyfold.
    with _thread_pools().limit(limits=1):
        fitted, settled = lasso_path(standardised, design.is_event, penalties, accuracy)
    if not settled:
        warn(f"LASSO did not settle at penalty {penalties.min():.3g}. Treat that fit with care, or use a larger one.")
    path = np.zeros((len(penalties), len(varies)))
    path[:, varies] = fitted[:, 1:] / spread
    path[:, 0] = fitted[:, 0] - path[:, varies] @ mean
    return path
