"""Everything that the explorer shows, worked out in advance for each stop of its slider."""

import math
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from classeval.confusion import confusion_matrix
from classeval.errors import ClassevalError
from classeval.plots.classes import ScoresByClass
from classeval.roc import roc_curve

_RATES = ("sensitivity", "specificity", "accuracy", "no_information_rate")
_CURVE_RESOLUTION = 400  # finer than the pixels that the curve is drawn on


def build_scene(classes: ScoresByClass, threshold: float) -> dict[str, Any]:
    """Plain JSON, whose size does not grow with the number of scores."""
    thresholds, step, decimals = _slider_stops(classes)
    stops = [_stop(classes, cut, decimals) for cut in thresholds]
    low, high = thresholds[0], thresholds[-1]
    # A bar runs from one stop to the next, so that it is wholly on one side of the cut, as its cases are.
    edges = thresholds + ([high + step] if classes.scores.max() >= high else [])
    return {
        "event": classes.event_name,
        "other": classes.other_name,
        "axis": classes.score_name,
        "step": step,
        "start": int(np.abs(np.array(thresholds) - np.clip(threshold, low, high)).argmin()),
        "stops": stops,
        "ticks": [round(float(tick), 12) for tick in MaxNLocator(5).tick_values(low, high) if low <= tick <= high],
        "edges": edges,
        "event_shares": _shares(classes.events, edges),
        "other_shares": _shares(classes.others, edges),
        "curve": _thinned_curve(classes),
    }


def _slider_stops(classes: ScoresByClass) -> tuple[list[float], float, int]:
    """Round thresholds that cover the scores, the gap between them, and the decimals that they need."""
    if classes.are_probabilities:
        return [stop / 100 for stop in range(101)], 0.01, 2
    low, high = classes.limits
    if high - low < 1e-9 * max(abs(low), abs(high)):
        raise ClassevalError("The scores are too close together for a slider. Subtract their mean first.")
    exponent = math.floor(math.log10((high - low) / 30))
    step, decimals = 10.0**exponent, max(0, -exponent)
    stops = range(math.ceil(low / step) - 1, math.floor(high / step + 1e-6) + 2)
    return [round(stop * step, decimals) for stop in stops], step, decimals


def _stop(classes: ScoresByClass, threshold: float, decimals: int) -> dict[str, Any]:
    table = confusion_matrix(classes.is_event, classes.scores, threshold=threshold)
    rates = {name: getattr(table, name) for name in _RATES}
    return {
        "threshold": threshold,
        "rates": rates,
        "point": [table.false_positive_rate, table.sensitivity],
        "text": {
            "threshold": f"{threshold:.{decimals}f}",
            **{name: f"{count:,}" for name, count in vars(table).items()},
            **{name: f"{rate:.3f}" for name, rate in rates.items()},
        },
    }


def _shares(scores: np.ndarray, edges: list[float]) -> list[float]:
    counts, _ = np.histogram(scores, np.array(edges, dtype=scores.dtype))
    return (counts / len(scores)).tolist()


def _thinned_curve(classes: ScoresByClass) -> list[list[float]]:
    """The ROC curve without the points that would fall on their neighbours' pixels."""
    curve = roc_curve(classes.is_event, classes.scores)
    points = np.column_stack([curve.false_positive_rate, curve.sensitivity])
    moves_on = np.diff(np.floor(points.sum(axis=1) * _CURVE_RESOLUTION)) > 0
    # Both ends of a move are kept, so that the long diagonal of a tie starts where it should.
    return points[np.append(True, moves_on) | np.append(moves_on, True)].round(5).tolist()
