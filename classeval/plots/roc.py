"""The ROC curve, and the grid of pairs whose filled share is the area under it."""

from collections.abc import Hashable, Iterable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from classeval.errors import ClassevalError
from classeval.inputs import Column, as_number
from classeval.plots import style
from classeval.plots.classes import split_by_class

_FEW_POINTS = 15  # up to this many, each point of a curve, or each row of the grid, is drawn and named
_MAX_PAIRS = 4_000_000


def draw_roc(
    x: np.ndarray,
    y: np.ndarray,
    thresholds: np.ndarray,
    *,
    label: str | None,
    mark: "Iterable[float] | Mapping[str, float]",
    area: float | None,
    ax: Axes | None,
) -> Axes:
    """Add one curve to `ax`, in the next colour and dash pattern. Given its `area`, shade that."""
    marks = _named_thresholds(mark)
    ax = style.unit_square(ax, "False positive rate (1 − specificity)", "Sensitivity")
    drawn = [line.get_gid() for line in ax.lines]
    look = style.line_style(drawn.count("roc"))
    ax.plot(x, y, label=label, gid="roc", marker="o" if len(x) <= _FEW_POINTS else "", markersize=4, **look)
    if "diagonal" not in drawn:
        ax.plot([0, 1], [0, 1], color=style.GREY, linestyle=":", linewidth=1, zorder=1, gid="diagonal")
    if area is not None:
        ax.fill_between(x, y, color=look["color"], alpha=0.18, linewidth=0, gid="area", label=f"AUC = {area:.4g}")
    for name, threshold in marks:
        point = np.count_nonzero(thresholds >= threshold) - 1
        ax.scatter(x[point], y[point], s=45, color=style.INK, edgecolor="white", zorder=3, gid="mark")
        right, low = x[point] > 0.8, y[point] < 0.05
        ax.annotate(
            name,
            (x[point], y[point]),
            xytext=(0 if right else 7, 4 if low else -14),
            textcoords="offset points",
            ha="right" if right else "left",
            parse_math=False,
        )
    style.add_legend(ax, loc="lower right")
    return ax


def _named_thresholds(mark: "Iterable[float] | Mapping[str, float]") -> list[tuple[str, float]]:
    if isinstance(mark, Mapping):
        return [(str(name), as_number(threshold, "Each threshold in mark")) for name, threshold in mark.items()]
    thresholds = [as_number(one, "Each threshold in mark") for one in (mark if isinstance(mark, Iterable) else [mark])]
    return [(f"c = {threshold:.3g}", threshold) for threshold in thresholds]


def plot_pairs(truth: Column, score: Column, *, event: Hashable | None = None, ax: Axes | None = None) -> Axes:
    """One cell per (event, non-event) pair: filled when the event scores higher, half as dark for a tie.

    Scores fall from the bottom left, so the edge of the filled cells is the ROC curve.
    """
    classes = split_by_class(truth, score, event)
    events, others = np.sort(classes.events)[::-1], np.sort(classes.others)[::-1]
    if len(events) * len(others) > _MAX_PAIRS:
        raise ClassevalError(
            f"{len(events) * len(others):,} pairs are too many to draw. Take a sample, or use roc.plot(shade=True)."
        )
    credit = (events[:, None] > others) + (events[:, None] == others) / 2
    ax = style.styled_axes(ax, (4.8, 4.6), grid=False)
    shades = ListedColormap(["white", "#d9eaf4", "#80b9d9"])
    ax.imshow(credit, cmap=shades, vmin=0, vmax=1, origin="lower", extent=(0, 1, 0, 1), interpolation="nearest")
    ax.set_xlabel(f"Score of each {classes.other_name} case, highest first", parse_math=False)
    ax.set_ylabel(f"Score of each {classes.event_name} case, highest first", parse_math=False)
    ax.set_title(f"{credit.sum():,.10g} of {credit.size:,} pairs in order: {credit.mean():.4f}", fontsize=11)
    ax.set(xticks=[], yticks=[])
    if max(credit.shape) <= _FEW_POINTS:
        _label_cells(ax, credit, events, others)
    return ax


def _label_cells(ax: Axes, credit: np.ndarray, events: np.ndarray, others: np.ndarray) -> None:
    x, y = (np.arange(len(others)) + 0.5) / len(others), (np.arange(len(events)) + 0.5) / len(events)
    ax.set_xticks(x, [f"{score:.2g}" for score in others])
    ax.set_yticks(y, [f"{score:.2g}" for score in events])
    ax.vlines(np.linspace(0, 1, len(others) + 1), 0, 1, color=style.GREY, linewidth=0.6, clip_on=False)
    ax.hlines(np.linspace(0, 1, len(events) + 1), 0, 1, color=style.GREY, linewidth=0.6, clip_on=False)
    for (row, column), value in np.ndenumerate(credit):
        ax.text(
            float(x[column]),
            float(y[row]),
            {0: "0", 0.5: "½", 1: "1"}[value],
            ha="center",
            va="center",
            fontsize=12,
            bbox=style.BACKING if value == 0.5 else None,
        )
