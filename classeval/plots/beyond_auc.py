"""Two views of what AUC leaves out: precision against recall, and calibration."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from classeval.errors import ClassevalError
from classeval.inputs import Column
from classeval.plots import style
from classeval.plots.classes import split_by_class
from classeval.roc import roc_curve


def plot_precision_recall(
    truth: Column, score: Column, *, event: Hashable | None = None, label: str | None = None, ax: Axes | None = None
) -> Axes:
    """Precision against recall at each distinct score, above a level line at the share of events."""
    classes = split_by_class(truth, score, event)
    curve = roc_curve(classes.is_event, classes.scores)
    recall, precision = curve.sensitivity[1:], curve.tp[1:] / (curve.tp + curve.fp)[1:]
    ax = style.unit_square(ax, "Recall (sensitivity)", "Precision")
    look = style.line_style(sum(line.get_gid() == "precision" for line in ax.lines))
    # Steps, because a straight line between two points would claim precision that no rule reaches.
    marker = "o" if len(recall) <= 15 else ""
    ax.plot(recall, precision, drawstyle="steps-pre", marker=marker, markersize=4, label=label, gid="precision", **look)
    ax.axhline(precision[-1], color=look["color"], linestyle=":", linewidth=1)
    ax.annotate(
        f"share of events: {precision[-1]:.3f}", (0, precision[-1]), (0, -11), textcoords="offset points", size=9
    )
    style.add_legend(ax, loc="upper right")
    return ax


def plot_calibration(
    truth: Column,
    score: Column,
    *,
    event: Hashable | None = None,
    bins: int = 10,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The share of events against the mean probability, in `bins` groups of about equal size. Ties share a group."""
    classes = split_by_class(truth, score, event)
    if not classes.are_probabilities:
        raise ClassevalError("Calibration is about probabilities, but score holds values outside 0 to 1.")
    if not isinstance(bins, int | np.integer) or bins < 1:
        raise ClassevalError(f"bins must be a whole number, 1 or more, not {bins!r}.")
    group = np.searchsorted(np.quantile(classes.scores, np.linspace(0, 1, bins + 1)[1:-1]), classes.scores)
    means = pd.DataFrame({"predicted": classes.scores, "observed": classes.is_event}).groupby(group).mean()
    ax = style.unit_square(ax, "Mean predicted probability", "Observed share of events")
    earlier = sum(line.get_gid() == "calibration" for line in ax.lines)
    look = style.line_style(earlier)
    ax.plot(means["predicted"], means["observed"], marker="o", markersize=4, label=label, gid="calibration", **look)
    if not earlier:
        ax.plot([0, 1], [0, 1], color=style.GREY, linestyle=":", linewidth=1, zorder=1)
    style.add_legend(ax, loc="lower right")
    return ax
