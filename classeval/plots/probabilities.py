"""Predicted probabilities by true class, as densities or boxplots."""

import math
from collections.abc import Hashable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import boxplot_stats
from scipy.ndimage import gaussian_filter1d

from classeval.confusion import confusion_matrix
from classeval.errors import ClassevalError
from classeval.inputs import Column, as_number
from classeval.plots import style
from classeval.plots.classes import ScoresByClass, split_by_class


def plot_probabilities(
    truth: Column,
    score: Column,
    *,
    event: Hashable | None = None,
    threshold: float | None = 0.5,
    kind: str = "density",
    ax: Axes | None = None,
) -> Axes:
    """Each class's scores, events above and non-events below, cut by the threshold into TP, FP, FN and TN.

    `kind` is "density" or "box". The printed counts are exact; a density is smoothed, so its areas are approximate.
    """
    if kind not in ("density", "box"):
        raise ClassevalError(f'kind must be "density" or "box", not {kind!r}.')
    cut = None if threshold is None else as_number(threshold, "threshold")
    return draw_probabilities(split_by_class(truth, score, event), cut, kind, ax)


def draw_probabilities(classes: ScoresByClass, cut: float | None, kind: str, ax: Axes | None) -> Axes:
    """The same picture, from inputs that are already checked."""
    ax = style.styled_axes(ax, grid=False)
    if kind == "density":
        _draw_densities(ax, classes, cut)
    else:
        _draw_boxes(ax, classes)
    low, high = classes.limits
    if cut is not None:
        _draw_threshold(ax, classes, cut)
        low, high = (min(low, cut), max(high, cut)) if math.isfinite(cut) else (low, high)
    ax.set_xlim(low - (high - low) / 50, high + (high - low) / 50)
    ax.set_xlabel(classes.score_name, parse_math=False)
    return ax


def _density(scores: np.ndarray, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """A kernel density that reflects at `low` and `high`, so that no area spills where no score can be."""
    heights, edges = np.histogram(scores.astype(float), bins=400, range=(low, high), density=True)
    spread = min(scores.std(), np.ptp(np.percentile(scores, [25, 75])) / 1.34)
    bandwidth = 0.5 * spread * len(scores) ** -0.2  # narrower than Silverman's rule, to keep the areas near the counts
    smooth = gaussian_filter1d(heights, max(bandwidth / (edges[1] - edges[0]), 4), mode="reflect")
    return edges, np.interp(edges, (edges[1:] + edges[:-1]) / 2, smooth)


def _draw_densities(ax: Axes, classes: ScoresByClass, cut: float | None) -> None:
    low, high = float(classes.scores.min()), float(classes.scores.max())
    if high - low < 1e-9 * max(1, abs(high)):
        low, high = classes.limits
    reach = []
    for scores, sign, colour, pale, names in (
        (classes.events, 1, style.BLUE, style.PALE_BLUE, ("FN", "TP")),
        (classes.others, -1, style.ORANGE, style.PALE_ORANGE, ("TN", "FP")),
    ):
        grid, density = _density(scores, low, high)
        reach.append(sign * density.max())
        ax.plot(grid, sign * density, color=colour, linewidth=1.5)
        if cut is None:
            ax.fill_between(grid, sign * density, facecolor=pale, linewidth=0)
            continue
        inside = min(max(cut, low), high)
        for name, x in zip(
            names, (np.append(grid[grid < inside], inside), np.append(inside, grid[grid > inside])), strict=True
        ):
            fill, hatch = ("white", "////") if name in ("FN", "FP") else (pale, None)
            heights = sign * np.interp(x, grid, density)
            ax.fill_between(x, heights, facecolor=fill, hatch=hatch, edgecolor=colour, linewidth=0, gid=name)
    headroom = (reach[0] - reach[1]) / 6  # for the counts
    ax.axhline(0, color=style.INK, linewidth=0.8)
    ax.set(ylim=(reach[1] - headroom, reach[0] + headroom), ylabel="Density within each true class")
    style.name_rows(ax, [height / 2 for height in reach], [classes.event_name, classes.other_name])
    ax.tick_params(axis="y", length=0)


def _draw_boxes(ax: Axes, classes: ScoresByClass) -> None:
    # Drawn from its parts: sns.boxplot relies on an argument that matplotlib 3.11 deprecates.
    for row, scores, pale in ((1, classes.events, style.PALE_BLUE), (0, classes.others, style.PALE_ORANGE)):
        box = boxplot_stats(scores.astype(float))[0]
        outliers = np.unique(box["fliers"])
        ax.hlines([row, row], [box["whislo"], box["q3"]], [box["q1"], box["whishi"]], color=style.INK, linewidth=1)
        ax.barh(row, box["q3"] - box["q1"], left=box["q1"], height=0.45, color=pale, edgecolor=style.INK)
        ax.vlines(box["med"], row - 0.225, row + 0.225, color=style.INK, linewidth=2.5, gid="median")
        ax.scatter(outliers, np.full(len(outliers), row), s=12, facecolor="none", edgecolor=style.GREY)
    ax.set(ylim=(-0.65, 1.65), ylabel="True class")
    style.name_rows(ax, [1, 0], [classes.event_name, classes.other_name])


def _draw_threshold(ax: Axes, classes: ScoresByClass, cut: float) -> None:
    table = confusion_matrix(classes.is_event, classes.scores, threshold=cut)
    if math.isfinite(cut):
        ax.axvline(cut, color=style.INK, linestyle="--", linewidth=1.5, gid="threshold")
    ax.set_title(f"Predict {classes.event_name} at or above {cut:.3g}", fontsize=11, parse_math=False)
    for name, x, y in (("FN", 0.01, 0.96), ("TP", 0.99, 0.96), ("TN", 0.01, 0.05), ("FP", 0.99, 0.05)):
        count = getattr(table, name.lower())
        share = count / len(classes.events if y > 0.5 else classes.others)
        align = "left" if x < 0.5 else "right"
        text = f"{name} = {count:,} ({share:.1%})"
        ax.text(x, y, text, transform=ax.transAxes, ha=align, va="center", bbox=style.BACKING)
