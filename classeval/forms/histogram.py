"""A histogram."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from classeval.forms.bars import bars_in
from classeval.forms.compare import Tolerance
from classeval.forms.plot import Drawn, Plot, has_labels

_FEWEST_BINS = 3


@dataclass(frozen=True)
class Histogram(Plot):
    """Counts or densities in any bins. Two agree if one set of data could give both, so finer bins make a sharper test."""

    shows = "a histogram"

    def read(self, ax: Any) -> Drawn:
        groups, is_upright = bars_in(ax)
        groups = [group for group in groups if len(group) > 1]  # seaborn leaves single bars for its legend
        start, width, height = np.concatenate([np.empty((0, 3)), *_in_their_bins(groups)]).T
        are_counts = bool((height % 1 == 0).all())
        weight = height if are_counts else height * width
        return {
            "bins": np.column_stack([start, start + width, weight / (weight.sum() or 1)]).tolist(),
            "count": height.sum() if are_counts else None,
            "labelled": has_labels(ax.xaxis if is_upright else ax.yaxis),
        }

    def lacks(self, drawn: Drawn) -> str:
        if not drawn["bins"]:
            return "Your plot has no bars. Draw the histogram with bars, and not as steps or a curve."
        return "" if len(drawn["bins"]) >= _FEWEST_BINS else f"Your histogram needs {_FEWEST_BINS} bins or more."

    def shows_the_same(self, given: Drawn, right: Drawn, tolerance: Tolerance) -> bool:
        theirs, ours = np.array(given["bins"], dtype=float), np.array(right["bins"], dtype=float)
        if given["count"] and right["count"] and given["count"] != right["count"]:
            return False
        if theirs.shape == ours.shape and np.allclose(theirs[:, :2], ours[:, :2]):
            return bool(np.allclose(theirs[:, 2], ours[:, 2]))
        return _could_be(theirs, ours) and _could_be(ours, theirs)

    def difference(self, given: Drawn, right: Drawn, tolerance: Tolerance) -> str:
        if given["count"] and right["count"] and given["count"] != right["count"]:
            return f"Your histogram counts {given['count']:,.0f} value(s), and should count {right['count']:,.0f}."
        return super().difference(given, right, tolerance)


def _in_their_bins(groups: list[np.ndarray]) -> list[np.ndarray]:
    """Narrow bars, and those that stand side by side, stand for the whole of the bin around them."""
    if len({len(group) for group in groups}) != 1:
        return groups
    centres = np.array([group[:, 0] + group[:, 1] / 2 for group in groups])
    step = centres[0, 1] - centres[0, 0]
    if not np.allclose(np.diff(centres), step) or np.ptp(centres[:, 0]) >= step:  # each group has bins of its own
        return groups
    starts = centres.mean(axis=0) - step / 2
    return [np.column_stack([starts, np.full_like(starts, step), group[:, 2]]) for group in groups]


def _could_be(one: np.ndarray, other: np.ndarray) -> bool:
    """At each edge, the share that is surely below it in one must be possibly below it in the other."""
    edges = one[:, [1]] + 1e-9 * np.abs(one[:, :2]).max()
    surely, possibly = (one[:, 1] <= edges) @ one[:, 2], (other[:, 0] <= edges) @ other[:, 2]
    return bool((surely <= possibly + 1e-6).all())
