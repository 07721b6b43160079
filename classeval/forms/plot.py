"""What every plot has in common, whether matplotlib, seaborn or pandas drew it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from classeval.forms.base import Form, other_kind
from classeval.forms.compare import Row, Tolerance, same_rows
from classeval.forms.plain import label, plain

Drawn = dict[str, Any]
_SHARE_OF_THE_RANGE = 0.002


@dataclass(frozen=True)
class Plot(Form):
    """An Axes, or a figure that holds one. If it must be `labelled`, one without labels on its axes is wrong."""

    labelled: bool = False
    shows = "data"

    @property
    def description(self) -> str:
        return f"an Axes with {self.shows}{', and labels' if self.labelled else ''}"

    def read(self, ax: Any) -> Drawn:
        """What is drawn, with "labelled" for whether it has the labels that this kind of plot needs."""
        raise NotImplementedError

    def lacks(self, drawn: Drawn) -> str:
        """Words for a plot that is not of this kind."""
        raise NotImplementedError

    def shows_the_same(self, given: Drawn, right: Drawn, tolerance: Tolerance) -> bool:
        """Whether two plots are of the same data."""
        raise NotImplementedError

    def misfit(self, value: Any) -> str:
        ax = as_axes(value)
        if ax is None:
            return f"{other_kind(value)} Keep the Axes that plt.subplots() gives, and draw on it."
        if not ax.has_data():
            return "Your Axes is empty: the plot went somewhere else. Draw on it, or pass it to the plot as ax=."
        drawn = self.read(ax)
        return self.lacks(drawn) or (
            "An axis has no label. Add one." if self.labelled and not drawn["labelled"] else ""
        )

    def reduce(self, value: Any) -> Drawn:
        return dict(plain(self.read(as_axes(value))))

    def matches(self, given: Drawn, right: Drawn, tolerance: Tolerance) -> bool:
        has_labels = given["labelled"] or not self.labelled
        return bool(has_labels and not self.lacks(given) and self.shows_the_same(given, right, tolerance))

    def difference(self, given: Drawn, right: Drawn, tolerance: Tolerance) -> str:
        return "Your plot shows other data. Check which columns and which rows you drew."


def as_axes(plot: Any) -> Any:
    """The Axes of an Axes, a Figure, a seaborn grid or an array of Axes; None for anything else."""
    from matplotlib.axes import Axes

    plot = getattr(plot, "ax_joint", plot)
    candidates = np.ravel(np.array(plot if isinstance(plot, pd.Series) else getattr(plot, "axes", plot), dtype=object))
    found = [candidate for candidate in candidates if isinstance(candidate, Axes)]
    return next((ax for ax in found if ax.has_data()), found[0] if found else None)


def has_labels(*axes: Any) -> bool:
    """Whether each of these axes says what it shows."""
    return all(axis.get_label_text().strip() for axis in axes)


def names_at(axis: Any, positions: Sequence[float]) -> list[str]:
    """The name on an axis for each box or bar: that of the nearest tick or, far from any, its position."""
    ticks = dict(zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=False))
    nearest = [min(ticks, key=lambda tick: abs(tick - position), default=np.inf) for position in positions]
    return [
        ticks[tick].get_text() if abs(tick - position) <= 0.5 else f"{position:g}"
        for tick, position in zip(nearest, positions, strict=True)
    ]


def data_of(line: Any) -> np.ndarray:
    """A line's finite points. pandas counts dates in periods, and matplotlib in days."""
    from matplotlib.dates import date2num

    points = np.array(line.get_xydata(), dtype=float)
    if period := getattr(line.axes, "freq", None):
        points[:, 0] = date2num(pd.PeriodIndex.from_ordinals(points[:, 0].astype(int), freq=period).to_timestamp())
    return points[np.isfinite(points).all(axis=1)]


def for_range(values: Any, tolerance: Tolerance) -> Tolerance:
    """The tolerance for numbers on one axis: less than the eye could see."""
    return tolerance.or_else(_SHARE_OF_THE_RANGE * float(np.ptp(values)))


def same_under_names(given: Sequence[Row], right: Sequence[Row], tolerance: Tolerance) -> bool:
    """Rows begin with a name. It counts if the student has used the reference's names, since they may choose their own."""
    theirs, ours = ([[label(row[0]), *row[1:]] for row in rows] for rows in (given, right))
    first = 0 if {row[0] for row in theirs} == {row[0] for row in ours} else 1
    return same_rows([row[first:] for row in theirs], [row[first:] for row in ours], [tolerance] * len(ours[0]))
