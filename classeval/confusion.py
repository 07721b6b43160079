"""The confusion matrix and the rates that come from it."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from classeval.errors import ClassevalError, warn
from classeval.inputs import Column, as_number, as_scores, events_and_scores
from classeval.views import Viewable

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def classify(score: Column, *, threshold: float = 0.5) -> "np.ndarray | pd.Series":
    """True where `score >= threshold`. A Series keeps its index.

    >>> classify([0.2, 0.5, 0.9], threshold=0.5).tolist()
    [False, True, True]
    """
    predicted = as_scores(score) >= as_number(threshold, "threshold")
    return pd.Series(predicted, index=score.index, name="predicted") if isinstance(score, pd.Series) else predicted


@dataclass(frozen=True, kw_only=True, repr=False)
class ConfusionMatrix(Viewable):
    """The four counts. A rate whose denominator is empty is NaN, with a warning.

    >>> table = ConfusionMatrix(tp=602, fp=324, fn=588, tn=3108)
    >>> round(table.sensitivity, 3), round(table.specificity, 3)
    (0.506, 0.906)
    """

    tp: int
    fp: int
    fn: int
    tn: int

    def __post_init__(self) -> None:
        for name, count in vars(self).items():
            if not isinstance(count, Real) or not float(count).is_integer() or count < 0:
                raise ClassevalError(f"{name} must be a count (a whole number, 0 or more), not {count!r}.")
            object.__setattr__(self, name, math.floor(count))  # Python's integers cannot overflow in mcc

    @property
    def total(self) -> int:
        """The number of cases."""
        return self.tp + self.fp + self.fn + self.tn

    @property
    def accuracy(self) -> float:
        """The share of all cases that are classified correctly: (TP + TN) / all cases.

        Undefined if there are no cases.

        >>> ConfusionMatrix(tp=30, fp=10, fn=20, tn=140).accuracy
        0.85
        """
        return _ratio(self.tp + self.tn, self.total, "Accuracy", "there are no cases")

    @property
    def sensitivity(self) -> float:
        """The share of events that are caught: TP / (TP + FN).

        Undefined if no case is truly an event.

        >>> ConfusionMatrix(tp=30, fp=10, fn=20, tn=140).sensitivity
        0.6
        """
        return _ratio(self.tp, self.tp + self.fn, "Sensitivity", "no case is truly an event")

    @property
    def specificity(self) -> float:
        """The share of non-events that are left alone: TN / (TN + FP).

        Undefined if every case is truly an event.

        >>> round(ConfusionMatrix(tp=30, fp=10, fn=20, tn=140).specificity, 4)
        0.9333
        """
        return _ratio(self.tn, self.tn + self.fp, "Specificity", "every case is truly an event")

    @property
    def false_positive_rate(self) -> float:
        """The share of non-events that raise a false alarm: FP / (TN + FP), or 1 − specificity.

        Undefined if every case is truly an event.

        >>> round(ConfusionMatrix(tp=30, fp=10, fn=20, tn=140).false_positive_rate, 4)
        0.0667
        """
        return _ratio(self.fp, self.tn + self.fp, "The false positive rate", "every case is truly an event")

    @property
    def false_negative_rate(self) -> float:
        """The share of events that are missed: FN / (TP + FN), or 1 − sensitivity.

        Undefined if no case is truly an event.

        >>> ConfusionMatrix(tp=30, fp=10, fn=20, tn=140).false_negative_rate
        0.4
        """
        return _ratio(self.fn, self.tp + self.fn, "The false negative rate", "no case is truly an event")

    @property
    def no_information_rate(self) -> float:
        """The accuracy of always guessing the larger class: max(TP + FN, TN + FP) / all cases.

        Undefined if there are no cases.

        >>> ConfusionMatrix(tp=30, fp=10, fn=20, tn=140).no_information_rate
        0.75
        """
        larger_class = max(self.tp + self.fn, self.tn + self.fp)
        return _ratio(larger_class, self.total, "The no-information rate", "there are no cases")

    @property
    def p_accuracy_above_nir(self) -> float:
        """The one-sided exact p-value for beating that rate: P(X ≥ TP + TN), for X ~ Binomial(all cases, the rate).

        Undefined if there are no cases.

        >>> round(ConfusionMatrix(tp=30, fp=10, fn=20, tn=140).p_accuracy_above_nir, 4)
        0.0004
        """
        from scipy.stats import binom

        return float(binom.sf(self.tp + self.tn - 1, self.total, self.no_information_rate))

    @property
    def precision(self) -> float:
        """The share of predicted events that are events: TP / (TP + FP).

        Undefined if no case is predicted to be an event.

        >>> ConfusionMatrix(tp=30, fp=10, fn=20, tn=140).precision
        0.75
        """
        return _ratio(self.tp, self.tp + self.fp, "Precision", "no case is predicted to be an event")

    @property
    def npv(self) -> float:
        """Negative predictive value, the share of predicted non-events that are non-events: TN / (TN + FN).

        Undefined if every case is predicted to be an event.

        >>> ConfusionMatrix(tp=30, fp=10, fn=20, tn=140).npv
        0.875
        """
        return _ratio(self.tn, self.tn + self.fn, "NPV", "every case is predicted to be an event")

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and sensitivity: 2 TP / (2 TP + FP + FN).

        Undefined if there is no event, true or predicted.

        >>> round(ConfusionMatrix(tp=30, fp=10, fn=20, tn=140).f1, 4)
        0.6667
        """
        return _ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn, "F1", "there is no event, true or predicted")

    @property
    def kappa(self) -> float:
        """Cohen's kappa: (accuracy − chance) / (1 − chance), where chance is the accuracy of the same predictions shuffled.

        Undefined if truth and prediction are all one class.

        >>> round(ConfusionMatrix(tp=30, fp=10, fn=20, tn=140).kappa, 4)
        0.5714
        """
        tp, fp, fn, tn = self.tp, self.fp, self.fn, self.tn
        spread = (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)
        return _ratio(2 * (tp * tn - fp * fn), spread, "Kappa", "truth and prediction are all one class")

    @property
    def mcc(self) -> float:
        """Matthews' correlation: (TP × TN − FP × FN) / √(the product of the two row totals and the two column totals).

        Undefined if the truth or the prediction is all one class.

        >>> round(ConfusionMatrix(tp=30, fp=10, fn=20, tn=140).mcc, 4)
        0.5774
        """
        tp, fp, fn, tn = self.tp, self.fp, self.fn, self.tn
        spread = math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
        return _ratio(tp * tn - fp * fn, spread, "MCC", "the truth or the prediction is all one class")

    def to_frame(self) -> pd.DataFrame:
        """The counts as the lessons lay them out: rows are the prediction, columns the truth."""
        return pd.DataFrame(
            [[self.tn, self.fn], [self.fp, self.tp]],
            index=["predicted non-event", "predicted event"],
            columns=["truly non-event", "truly event"],
        )

    def plot(self, *, labels: Sequence[str] = ("Non-event", "Event"), ax: "Axes | None" = None) -> "Axes":
        """Draw the four counts. `labels` names the non-event and then the event."""
        from classeval.plots.confusion import draw_confusion

        return draw_confusion(asdict(self), labels=labels, ax=ax)

    def _view(self) -> tuple[str, list[pd.DataFrame]]:
        counts = self.to_frame().astype(str).radd(np.array([["TN = ", "FN = "], ["FP = ", "TP = "]], dtype=object))
        names = ["accuracy", "sensitivity", "specificity", "no_information_rate"]
        rates = pd.DataFrame({"value": [getattr(self, name) for name in names]}, index=names)
        return f"Confusion matrix of {self.total:,} cases", [counts, rates]


def confusion_matrix(
    truth: Column, score: Column, *, event: Hashable | None = None, threshold: float = 0.5
) -> ConfusionMatrix:
    """Count the four outcomes of the rule "event when `score >= threshold`".

    >>> table = confusion_matrix(["Yes", "No", "Yes", "No"], [0.9, 0.5, 0.2, 0.1], event="Yes")
    >>> table.tp, table.fp, table.fn, table.tn
    (1, 1, 1, 1)
    """
    is_event, scores = events_and_scores(truth, score, event)
    predicted = scores >= as_number(threshold, "threshold")
    tp = int(np.count_nonzero(predicted & is_event))
    fp = int(np.count_nonzero(predicted)) - tp
    fn = int(np.count_nonzero(is_event)) - tp
    return ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=len(scores) - tp - fp - fn)


def _ratio(numerator: float, denominator: float, name: str, why_empty: str) -> float:
    if denominator == 0:
        warn(f"{name} is undefined (NaN) because {why_empty}.")
        return math.nan
    return numerator / denominator
