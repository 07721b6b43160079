"""LASSO's cross-validated metric and its coefficients, against the penalty."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FormatStrFormatter

from classeval.plots import style

_NAMED_PREDICTORS = 5  # as many as there are dash patterns


def draw_tuning(scores: pd.DataFrame, metric: str, *, best: float, one_se: float, ax: Axes | None) -> Axes:
    """The mean over folds, in a band of one standard error, and the level that the one-standard-error rule uses."""
    penalty, mean, std_err = scores.index.to_numpy(), scores["mean"].to_numpy(), scores["std_err"].to_numpy()
    ax = style.styled_axes(ax, (8.4, 3.8))
    ax.plot(penalty, mean, marker="o", markersize=4, label="Mean ± 1 standard error", **style.line_style(0))
    ax.fill_between(penalty, mean - std_err, mean + std_err, color=style.BLUE, alpha=0.15, linewidth=0)
    floor = (mean - std_err)[mean.argmax()]
    ax.axhline(floor, color=style.ORANGE, linestyle="-.", linewidth=1.2, label="Best mean − 1 standard error")
    ax.set_ylabel(f"Cross-validated {'AUC' if metric == 'auc' else metric}")
    _finish(ax, best, one_se)
    return ax


def draw_path(path: pd.DataFrame, *, best: float, one_se: float, ax: Axes | None) -> Axes:
    """Each coefficient per standard deviation of its predictor. The first few to enter the model are named."""
    entered = path.loc[:, (path != 0).any()]
    entry = (entered != 0).to_numpy().argmax(axis=0)
    size_at_entry = np.abs(entered.to_numpy()[entry, np.arange(len(entry))])
    named = list(entered.columns[np.lexsort((-size_at_entry, entry))][:_NAMED_PREDICTORS])
    ax = style.styled_axes(ax, (8.4, 3.8))
    for position, name in enumerate(named):
        ax.plot(path.index, path[name], label=name, gid=name, zorder=3, **style.line_style(position))
    others = path.columns.difference(named)
    for position, name in enumerate(others):
        label = None if position else f"{len(others)} more"
        ax.plot(path.index, path[name], label=label, gid=name, color="#bbbbbb", linewidth=0.8)
    ax.set_ylabel("Coefficient per standard deviation")
    _finish(ax, best, one_se)
    return ax


def _finish(ax: Axes, best: float, one_se: float) -> None:
    ax.axvline(best, color=style.INK, linestyle="--", linewidth=1.2, label=f"Best: {best:.3g}")
    ax.axvline(one_se, color=style.INK, linestyle=":", linewidth=1.5, label=f"One standard error: {one_se:.3g}")
    ax.set(xscale="log", xlabel="Penalty λ (log scale; simpler models to the right)")
    ax.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    style.add_legend(ax, loc="upper left", bbox_to_anchor=(1, 1))
