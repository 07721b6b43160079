"""Evaluate binary classifiers. The truth comes first, the event is named, and `score >= threshold` predicts it."""

from classeval.confusion import ConfusionMatrix, classify, confusion_matrix
from classeval.crossval import CrossValidation, cross_validate
from classeval.datasets import load_data
from classeval.errors import ClassevalError, ClassevalWarning
from classeval.lasso import LassoModel, LassoTuning, fit_lasso, tune_lasso
from classeval.logistic import LogisticModel, fit_logistic
from classeval.roc import AucComparison, RocCurve, compare_auc, roc_auc, roc_curve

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
    "classify",
    "compare_auc",
    "confusion_matrix",
    "cross_validate",
    "fit_lasso",
    "fit_logistic",
    "load_data",
    "roc_auc",
    "roc_curve",
    "tune_lasso",
]
