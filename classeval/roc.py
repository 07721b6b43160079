"""The ROC curve, the area under it, and DeLong's uncertainty for that area."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from classeval.errors import ClassevalError, warn
from classeval.inputs import Column, as_events, as_number, as_scores, events_and_scores, require_aligned
from classeval.views import Viewable

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def roc_auc(truth: Column, score: Column, *, event: Hashable | None = None) -> float:
    """The share of (event, non-event) pairs in which the event scores higher. A tie counts half.

    AUC = (pairs in order + tied pairs / 2) / (events × non-events). With only one class there is no pair, and it is an error.

    >>> roc_auc([1, 1, 0, 0], [0.9, 0.4, 0.4, 0.1])
    0.875
    """
    is_event, scores = events_and_scores(truth, score, event)
    _require_both_classes(is_event)
    events, others = np.sort(scores.compress(is_event)), np.sort(scores.compress(~is_event))
    below = np.searchsorted(others, events, side="left").sum()
    below_or_tied = np.searchsorted(others, events, side="right").sum()
    return float((below + below_or_tied) / 2 / (len(events) * len(others)))


@dataclass(frozen=True, eq=False, repr=False)
class RocCurve(Viewable):
    """True and false positives at each threshold, from "flag nothing" (infinity) down to "flag everything"."""

    thresholds: np.ndarray
    tp: np.ndarray
    fp: np.ndarray

    @property
    def sensitivity(self) -> np.ndarray:
        """The height of each point."""
        return self.tp / self.tp[-1]

    @property
    def false_positive_rate(self) -> np.ndarray:
        """How far to the right each point lies."""
        return self.fp / self.fp[-1]

    @property
    def specificity(self) -> np.ndarray:
        """One minus the false positive rate."""
        return (self.fp[-1] - self.fp) / self.fp[-1]

    @property
    def auc(self) -> float:
        """The area under the curve, as a sum of trapezoids."""
        return float(np.diff(self.fp) @ (self.tp[1:] + self.tp[:-1]) / 2 / (self.tp[-1] * self.fp[-1]))

    def to_frame(self) -> pd.DataFrame:
        """One row per point: threshold, sensitivity, specificity."""
        return pd.DataFrame(
            {"threshold": self.thresholds, "sensitivity": self.sensitivity, "specificity": self.specificity}
        )

    def auc_interval(self, *, level: float = 0.95) -> tuple[float, float]:
        """DeLong's confidence interval for the AUC, kept within 0 and 1."""
        if not 0 < as_number(level, "level") < 1:
            raise ClassevalError(f"level must be between 0 and 1, such as 0.95, not {level!r}.")
        of_events, of_others = self._placements()
        variance = _delong_variance(np.repeat(of_events, np.diff(self.tp)), np.repeat(of_others, np.diff(self.fp)))
        margin = NormalDist().inv_cdf((1 + level) / 2) * math.sqrt(variance)
        return max(0.0, self.auc - margin), min(1.0, self.auc + margin)

    def best_threshold(self, *, cost_fp: float | None = None, cost_fn: float | None = None) -> float:
        """The threshold with the largest sensitivity + specificity (Youden's) or, given costs, the cheapest.

        Of equally good thresholds the highest is returned. Infinity means that flagging nothing is best.

        >>> curve = roc_curve([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1])
        >>> curve.best_threshold(cost_fp=1, cost_fn=5), curve.best_threshold(cost_fp=5, cost_fn=1)
        (0.4, 0.9)
        """
        if cost_fp is None and cost_fn is None:
            cost_fp, cost_fn = self.tp[-1], self.fp[-1]  # Youden weighs the two classes equally
        elif cost_fp is None or cost_fn is None:
            raise ClassevalError("Give both cost_fp= and cost_fn=, or neither.")
        costs = as_number(cost_fp, "cost_fp"), as_number(cost_fn, "cost_fn")
        if min(costs) < 0 or not 0 < max(costs) < math.inf:
            raise ClassevalError("Costs must be finite and not negative, and one must be above 0.")
        total = costs[0] * self.fp + costs[1] * (self.tp[-1] - self.tp)
        return float(self.thresholds[np.isclose(total, total.min(), rtol=1e-14, atol=0).argmax()])

    def plot(
        self,
        *,
        label: str | None = None,
        mark: Iterable[float] | Mapping[str, float] = (),
        shade: bool = False,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw the curve. `mark` is a list of thresholds, or a dict of named ones; `shade` fills the area."""
        from classeval.plots.roc import draw_roc

        area = self.auc if shade else None
        return draw_roc(
            self.false_positive_rate, self.sensitivity, self.thresholds, label=label, mark=mark, area=area, ax=ax
        )

    def _placements(self) -> tuple[np.ndarray, np.ndarray]:
        """At each distinct score: the share of its pairs that an event, or a non-event, has in the right order."""
        specificity, sensitivity = self.specificity, self.sensitivity
        return (specificity[1:] + specificity[:-1]) / 2, (sensitivity[1:] + sensitivity[:-1]) / 2

    def _view(self) -> tuple[str, list[pd.DataFrame]]:
        cases = f"{self.tp[-1]:,} events and {self.fp[-1]:,} non-events"
        return f"ROC curve of {cases}: {len(self.tp):,} points, AUC {self.auc:.3f}", []


def roc_curve(truth: Column, score: Column, *, event: Hashable | None = None) -> RocCurve:
    """The ROC curve: the corner (0, 0), then one point per distinct score, the last of which is (1, 1).

    >>> roc_curve([1, 1, 0, 0], [0.9, 0.4, 0.4, 0.1]).to_frame()
       threshold  sensitivity  specificity
    0        inf          0.0          1.0
    1        0.9          0.5          1.0
    2        0.4          1.0          0.5
    3        0.1          1.0          0.0
    """
    is_event, scores = events_and_scores(truth, score, event)
    _require_both_classes(is_event)
    thresholds, cases_below = _distinct(scores)
    events_at = np.bincount(np.searchsorted(thresholds, np.sort(scores.compress(is_event))), minlength=len(thresholds))

    # Lower the threshold through the distinct scores. Each step flags the cases that have that score.
    tp = events_at[::-1].cumsum()
    fp = len(scores) - cases_below[::-1] - tp
    return RocCurve(thresholds[::-1], tp, fp)


def _distinct(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct scores, rising to an infinity that flags nothing; and how many cases lie below each."""
    rising = np.append(scores, [np.inf])
    rising.sort()
    cases_below = np.flatnonzero(np.append(True, rising[1:] != rising[:-1]))
    return rising[cases_below], cases_below


@dataclass(frozen=True, repr=False)
class AucComparison(Viewable):
    """DeLong's paired test. `z` is positive when the first score has the larger AUC; `p_value` is two-sided."""

    auc_a: float
    auc_b: float
    z: float
    p_value: float

    def _view(self) -> tuple[str, list[pd.DataFrame]]:
        return "Paired DeLong test of two AUCs", [pd.DataFrame({"value": vars(self)})]


def compare_auc(truth: Column, score_a: Column, score_b: Column, *, event: Hashable | None = None) -> AucComparison:
    """Test whether two scores for the same cases have different AUCs.

    >>> test = compare_auc([1, 1, 1, 0, 0, 0], [6, 5, 4, 3, 2, 1], [6, 2, 4, 5, 3, 1])
    >>> round(test.z, 2), round(test.p_value, 2)
    (1.22, 0.22)
    """
    is_event = as_events(truth, event)
    a, b = as_scores(score_a, "score_a"), as_scores(score_b, "score_b")
    require_aligned(truth=truth, score_a=score_a, score_b=score_b)
    (auc_a, placed_a), (auc_b, placed_b) = _auc_and_placements(is_event, a), _auc_and_placements(is_event, b)
    gap = placed_a - placed_b
    std_err = math.sqrt(_delong_variance(gap[is_event], gap[~is_event]))
    if auc_a == auc_b:
        z = 0.0
    elif std_err < 1e-12:
        warn("The test is undefined (NaN) because the gap between the two scores is the same for every case.")
        z = math.nan
    else:
        z = (auc_a - auc_b) / std_err
    return AucComparison(auc_a, auc_b, z, p_value=math.erfc(abs(z) / math.sqrt(2)))


def _auc_and_placements(is_event: np.ndarray, scores: np.ndarray) -> tuple[float, np.ndarray]:
    curve = roc_curve(is_event, scores)
    of_events, of_others = curve._placements()
    point = np.empty(len(scores), dtype=int)
    point[scores.argsort()[::-1]] = np.repeat(np.arange(len(of_events)), np.diff(curve.tp + curve.fp))
    return curve.auc, np.where(is_event, of_events[point], of_others[point])


def _delong_variance(of_events: np.ndarray, of_others: np.ndarray) -> float:
    if min(len(of_events), len(of_others)) < 2:
        raise ClassevalError("The uncertainty of an AUC needs at least two events and two non-events.")
    return float(of_events.var(ddof=1) / len(of_events) + of_others.var(ddof=1) / len(of_others))


def _require_both_classes(is_event: np.ndarray) -> None:
    if is_event.all() or not is_event.any():
        which = "every" if is_event.any() else "no"
        raise ClassevalError(f"ROC and AUC compare events with non-events, but {which} case in truth is the event.")
