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
        if len({len(group) for group in groups}) == 1:  # bars that stand side by side share the bin around them
            centres = np.mean([group[:, 0] + group[:, 1] / 2 for group in groups], axis=0)
            if np.allclose(steps := np.diff(centres), steps[0]):
                groups = [
                    np.column_stack([centres - steps[0] / 2, np.full_like(centres, steps[0]), one[:, 2]])
                    for one in groups
                ]
        start, width, height = np.concatenate([np.empty((0, 3)), *groups]).T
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


def _could_be(one: np.ndarray, other: np.ndarray) -> bool:
    """At each edge, the share that is surely below it in one must be possibly below it in the other."""
    edges = one[:, [1]] + 1e-9 * np.abs(one[:, :2]).max()
    surely, possibly = (one[:, 1] <= edges) @ one[:, 2], (other[:, 0] <= edges) @ other[:, 2]
    return bool((surely <= possibly + 1e-6).all())
