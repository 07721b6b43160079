"""Evaluate binary classifiers. The truth comes first, the event is named, and `score >= threshold` predicts it."""

import importlib
from typing import TYPE_CHECKING, Any

from classeval import forms
from classeval.checks import hidden
from classeval.checks.progress import summary
from classeval.checks.visible import check, check_function
from classeval.confusion import ConfusionMatrix, classify, confusion_matrix
from classeval.crossval import CrossValidation, cross_validate
from classeval.datasets import load_data
from classeval.errors import ClassevalError, ClassevalWarning
from classeval.lasso import LassoModel, LassoTuning, fit_lasso, tune_lasso
from classeval.logistic import LogisticModel, fit_logistic
from classeval.roc import AucComparison, RocCurve, compare_auc, roc_auc, roc_curve
from classeval.variants import Variant, variant

if TYPE_CHECKING:
    from classeval.exercises import exercise
    from classeval.exercises.practice import practice_problem
    from classeval.explorer import explore_threshold
    from classeval.plots.beyond_auc import plot_calibration, plot_precision_recall
    from classeval.plots.probabilities import plot_probabilities
    from classeval.plots.roc import plot_pairs
    from classeval.plots.style import show_figure
    from classeval.plots.thresholds import plot_cost, plot_rates

# Imported on first use, so that the statistics load without matplotlib or the widget machinery.
_LAZY = {
    "exercise": "exercises",
    "explore_threshold": "explorer",
    "plot_calibration": "plots.beyond_auc",
    "plot_cost": "plots.thresholds",
    "plot_pairs": "plots.roc",
    "plot_precision_recall": "plots.beyond_auc",
    "plot_probabilities": "plots.probabilities",
    "plot_rates": "plots.thresholds",
    "practice_problem": "exercises.practice",
    "show_figure": "plots.style",
}

__all__ = [
    "AucComparison",
    "ClassevalError",
    "ClassevalWarning",
    "ConfusionMatrix",
    "CrossValidation",
    "LassoModel",
    "LassoTuning",
    "LogisticModel",
    "RocCurve",
    "Variant",
    "check",
    "check_function",
    "classify",
    "compare_auc",
    "confusion_matrix",
    "cross_validate",
    "exercise",
    "explore_threshold",
    "fit_lasso",
    "fit_logistic",
    "forms",
    "hidden",
    "load_data",
    "plot_calibration",
    "plot_cost",
    "plot_pairs",
    "plot_precision_recall",
    "plot_probabilities",
    "plot_rates",
    "practice_problem",
    "roc_auc",
    "roc_curve",
    "show_figure",
    "summary",
    "tune_lasso",
    "variant",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'classeval' has no attribute {name!r}")
    return getattr(importlib.import_module(f"classeval.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY})
