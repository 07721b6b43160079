"""A scatter plot."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from classeval.forms.compare import Tolerance, same_rows
from classeval.forms.plot import Drawn, Plot, data_of, for_range, has_labels


@dataclass(frozen=True)
class Scatter(Plot):
    """Its points, in any order and colours. Lines drawn over them make no difference."""

    shows = "a scatter plot"

    def read(self, ax: Any) -> Drawn:
        from matplotlib.collections import PathCollection

        groups = [np.ma.filled(one.get_offsets(), np.nan) for one in ax.collections if isinstance(one, PathCollection)]
        groups += [data_of(line) for line in ax.lines if line.get_linestyle() == "None"]
        # Points that are drawn twice, as by scatter and then regplot, are there once.
        distinct = {np.sort(points, axis=0).tobytes(): points for points in groups if len(points)}
        points = np.concatenate([np.empty((0, 2)), *distinct.values()])
        points = points[np.isfinite(points).all(axis=1)]
        short = [[float(f"{number:.7g}") for number in point] for point in points.tolist()]
        return {"points": short, "labelled": has_labels(ax.xaxis, ax.yaxis)}

    def lacks(self, drawn: Drawn) -> str:
        return (
            "" if drawn["points"] else "Your plot has no separate points. Draw them with scatter, and do not join them."
        )

    def shows_the_same(self, given: Drawn, right: Drawn, tolerance: Tolerance) -> bool:
        tolerances = [for_range(values, tolerance) for values in np.transpose(right["points"])]
        return same_rows(given["points"], right["points"], tolerances)

    def difference(self, given: Drawn, right: Drawn, tolerance: Tolerance) -> str:
        if len(given["points"]) != len(right["points"]):
            return f"Your plot has {len(given['points']):,} point(s), and should have {len(right['points']):,}."
        if self.shows_the_same({"points": [point[::-1] for point in given["points"]]}, right, tolerance):
            return "You have swapped the axes. Check which variable goes on x."
        return super().difference(given, right, tolerance)
