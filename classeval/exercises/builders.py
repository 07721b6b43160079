"""Questions that both the lessons and the practice problems ask, worked out for the numbers at hand."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from classeval.checks.compare import Slip
from classeval.confusion import ConfusionMatrix, confusion_matrix
from classeval.exercises.questions import Number
from classeval.mistakes import auc_slips, rate_slips, slip
from classeval.roc import roc_auc


def rate_question(table: ConfusionMatrix, rate: str) -> Number:
    """One rate of a confusion matrix, named as its attribute."""
    events, others = table.tp + table.fn, table.tn + table.fp
    working = {
        "accuracy": f"(TP + TN) / all cases = ({table.tp} + {table.tn}) / {table.total}",
        "sensitivity": f"TP / (TP + FN) = {table.tp} / {events}",
        "specificity": f"TN / (TN + FP) = {table.tn} / {others}",
        "false_positive_rate": f"FP / (TN + FP) = {table.fp} / {others}",
        "no_information_rate": f"larger true class / all cases = {max(events, others)} / {table.total}",
    }
    return Number(getattr(table, rate), working[rate], rate_slips(table, rate))


def point_questions(events: Sequence[float], others: Sequence[float], threshold: float) -> dict[str, Number]:
    """The ROC point, `x` and `y`, at one threshold."""
    is_event, scores = _stacked(events, others)
    table = confusion_matrix(is_event, scores, threshold=threshold)
    strict = confusion_matrix(is_event, scores, threshold=np.nextafter(threshold, np.inf))
    swapped = "You swapped the axes. Put the false alarms across and the catches up."
    specificity = "You gave the specificity. Put one minus it on the horizontal axis."
    x, y = rate_question(table, "false_positive_rate"), rate_question(table, "sensitivity")
    x_slips = [
        slip("strict threshold", strict.false_positive_rate),
        Slip("specificity on x", table.specificity, specificity),
        Slip("axes swapped", y.right, swapped),
        *(one for one in x.slips if one.name != "complement"),
    ]
    y_slips = [slip("strict threshold", strict.sensitivity), Slip("axes swapped", x.right, swapped), *y.slips]
    return {"x": replace(x, slips=x_slips), "y": replace(y, slips=y_slips)}


def auc_question(events: Sequence[float], others: Sequence[float]) -> Number:
    """The AUC of a few scores, by counting pairs."""
    is_event, scores = _stacked(events, others)
    won = [sum((event > other) + (event == other) / 2 for other in others) for event in events]
    working = (
        f"pairs in order / all pairs = ({' + '.join(f'{count:g}' for count in won)}) / ({len(events)} × {len(others)})"
    )
    return Number(roc_auc(is_event, scores), working, auc_slips(is_event, scores))


def _stacked(events: Sequence[float], others: Sequence[float]) -> tuple[list[bool], list[float]]:
    return [True] * len(events) + [False] * len(others), [*events, *others]
