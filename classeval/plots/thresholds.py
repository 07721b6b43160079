"""Rates and costs against the threshold."""

import math
from collections.abc import Hashable

import numpy as np
from matplotlib.axes import Axes

from classeval.inputs import Column
from classeval.plots import style
from classeval.plots.classes import ScoresByClass, split_by_class
from classeval.roc import RocCurve, roc_curve


def plot_rates(truth: Column, score: Column, *, event: Hashable | None = None, ax: Axes | None = None) -> Axes:
    """Sensitivity, specificity and accuracy at every threshold, beside the no-information rate."""
    classes = split_by_class(truth, score, event)
    curve = roc_curve(classes.is_event, classes.scores)
    total, others = len(classes.scores), curve.fp[-1]
    rates = {
        "Sensitivity": curve.sensitivity,
        "Specificity": curve.specificity,
        "Accuracy": (curve.tp + others - curve.fp) / total,
    }
    ax = style.styled_axes(ax)
    for position, (name, rate) in enumerate(rates.items()):
        _draw_steps(ax, classes, curve, rate, name, position)
    ax.axhline(max(others, total - others) / total, color=style.INK, linestyle=":", label="No-information rate")
    ax.set(ylim=(-0.03, 1.03), ylabel="Rate")
    style.add_legend(ax, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)
    return ax


def plot_cost(
    truth: Column,
    score: Column,
    *,
    event: Hashable | None = None,
    cost_fp: float,
    cost_fn: float,
    ax: Axes | None = None,
) -> Axes:
    """The mean cost per case at every threshold, with the cheapest marked."""
    classes = split_by_class(truth, score, event)
    curve = roc_curve(classes.is_event, classes.scores)
    cheapest = curve.best_threshold(cost_fp=cost_fp, cost_fn=cost_fn)
    cost = (cost_fp * curve.fp + cost_fn * (curve.tp[-1] - curve.tp)) / len(classes.scores)
    ax = style.styled_axes(ax)
    _draw_steps(ax, classes, curve, cost, f"A false positive costs {cost_fp:g}, a false negative {cost_fn:g}", 0)
    name = f"Cheapest: c = {cheapest:.3g}" if math.isfinite(cheapest) else "Cheapest: flag nothing"
    ax.scatter(min(cheapest, _right_end(classes)), cost.min(), color=style.INK, zorder=3, label=name, gid="cheapest")
    ax.set_ylim(bottom=0)
    ax.set_ylabel("Mean cost per case")
    style.add_legend(ax, loc="best")
    return ax


def _right_end(classes: ScoresByClass) -> float:
    """A threshold above every score."""
    low, high = classes.limits
    return high if high > classes.scores.max() else high + (high - low) / 100


def _draw_steps(
    ax: Axes, classes: ScoresByClass, curve: RocCurve, values: np.ndarray, name: str, position: int
) -> None:
    # Under score >= threshold, the value at a score holds from just above the score before it.
    thresholds = np.concatenate([[classes.limits[0]], curve.thresholds[:0:-1], [_right_end(classes)]])
    heights = np.append(values[-1], values[::-1])
    ax.plot(thresholds, heights, drawstyle="steps-pre", label=name, **style.line_style(position))
    ax.set_xlabel("Threshold c")
