"""The slips that students make with rates and AUC, as values worked out for the problem at hand."""

from dataclasses import replace

import numpy as np

from classeval.checks.compare import Slip
from classeval.confusion import ConfusionMatrix
from classeval.inputs import Column
from classeval.roc import roc_auc, roc_curve

# Each says what the student did, and then what to do.
MESSAGES = {
    "percent": "You gave a percentage. Give a proportion between 0 and 1.",
    "predicted total": (
        "You divided by a predicted total, or read the table the wrong way round. "
        "Check the labels: this rate starts from the cases that are truly in one class."
    ),
    "true total": "You divided by a true total. Start from the cases that were predicted to be in one class.",
    "other class": "You gave the rate for the other class. Check which class is the event, and which rate is asked for.",
    "complement": "You gave one minus the rate asked for. Check whether it counts the correct predictions or the errors.",
    "grand total": "You divided by all the cases. Divide by the one class that this rate is about.",
    "one correct cell": "You counted only one kind of correct prediction. Count both.",
    "mean of rates": "You averaged sensitivity and specificity, which weighs the classes equally. Weigh the cases equally.",
    "one half": "You gave one half, which a coin would score. Find what the best constant guess scores.",
    "smaller class": "You gave the share of the smaller class. Ask which constant guess is right more often.",
    "predicted class": "You gave the share of the larger predicted class. Leave the predictions aside, and use the truth.",
    "strict threshold": "You left out the scores that are exactly on the threshold. Flag them too: score ≥ threshold.",
    "reversed": "You got one minus the AUC, so something is reversed. Check that higher scores point to the event.",
    "hard labels": "You took the AUC of yes/no predictions. Use the scores themselves, before any threshold.",
    "ties ignored": "You gave tied pairs nothing. Ask what a pair should count for when its two scores are equal.",
    "ties split": "You gave tied scores a point each. No threshold can separate them, so move the curve in one step.",
    "ties in full": "You counted tied pairs as correctly ordered. Count a tie as neither right nor wrong.",
    "out of order": "You have the right points in another order. Go from the highest threshold down to the lowest.",
}


def slip(name: str, value: object, credit: float | None = None) -> Slip:
    """One of the slips above, with the value that it gives here."""
    return Slip(name, value, MESSAGES[name], credit)


def as_percentage(proportion: float) -> Slip:
    """The slip of giving a hundred times a proportion."""
    return Slip("percent", 100 * proportion, MESSAGES["percent"], scale=100)


def rate_slips(table: ConfusionMatrix, rate: str) -> list[Slip]:
    """The slips for one rate of `table`, named as its attribute. The table must have no empty row or column.

    >>> table = ConfusionMatrix(tp=602, fp=324, fn=588, tn=3108)
    >>> {slip.name: round(slip.value, 3) for slip in rate_slips(table, "sensitivity")}
    {'predicted total': 0.65, 'other class': 0.906, 'complement': 0.494, 'grand total': 0.13, 'percent': 50.588}
    """
    right = getattr(table, rate)
    transposed = getattr(replace(table, fp=table.fn, fn=table.fp), rate)
    if rate == "accuracy":
        slips = [
            slip("complement", 1 - right),
            slip("one correct cell", table.tp / table.total),
            slip("one correct cell", table.tn / table.total),
            slip("mean of rates", (table.sensitivity + table.specificity) / 2),
        ]
    elif rate == "no_information_rate":
        slips = [slip("one half", 0.5), slip("smaller class", 1 - right), slip("predicted class", transposed)]
    else:
        swapped = ConfusionMatrix(tp=table.tn, fp=table.fn, fn=table.fp, tn=table.tp)
        slips = [
            slip("true total" if rate in ("precision", "npv") else "predicted total", transposed),
            slip("other class", getattr(swapped, rate)),
            slip("complement", 1 - right),
            slip("grand total", getattr(table, _NUMERATOR[rate]) / table.total),
        ]
        if rate.startswith("false_"):  # for an error rate, the wrong total and the wrong way round differ
            slips.append(slip("predicted total", 1 - (table.precision if rate == "false_positive_rate" else table.npv)))
    return [*slips, as_percentage(right)]


_NUMERATOR = {
    "sensitivity": "tp",
    "specificity": "tn",
    "false_positive_rate": "fp",
    "false_negative_rate": "fn",
    "precision": "tp",
    "npv": "tn",
}


def auc_slips(is_event: Column, score: Column) -> list[Slip]:
    """The slips for the AUC of `score`, given true/false classes."""
    curve = roc_curve(is_event, score)
    tied = float(np.diff(curve.tp) @ np.diff(curve.fp) / (curve.tp[-1] * curve.fp[-1]))
    return [
        slip("reversed", 1 - curve.auc),
        slip("ties ignored", curve.auc - tied / 2),
        slip("ties in full", curve.auc + tied / 2),
        slip("hard labels", roc_auc(is_event, np.asarray(score) >= 0.5)),
        as_percentage(curve.auc),
    ]


def of_curves(given: list[list[list[float]]], right: list[list[list[float]]]) -> Slip | None:
    """Recognise ROC curves with their points out of order, or with a point for every case, whichever tie comes first."""
    pairs = zip(given, right, strict=True)
    rounded = [[{(round(x, 3), round(y, 3)) for x, y in points} for points in pair] for pair in pairs]
    if all(drawn == wanted for drawn, wanted in rounded):
        return slip("out of order", None, credit=0.75)
    if all(drawn > wanted for drawn, wanted in rounded):
        return slip("ties split", None)
    return None
