"""A bar chart."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from classeval.forms.compare import Tolerance, matches
from classeval.forms.plot import Drawn, Plot, for_range, has_labels, names_at, same_under_names


@dataclass(frozen=True)
class Bars(Plot):
    """Each bar's name and length, upright or lying, and in any order unless they are `ordered`."""

    ordered: bool = False
    shows = "a bar chart"

    def read(self, ax: Any) -> Drawn:
        groups, is_upright = bars_in(ax)
        start, width, length = np.concatenate([np.empty((0, 3)), *groups]).T
        shown = np.isfinite(length) & (length != 0)
        centres, lengths = (start + width / 2)[shown], length[shown]
        names, values = (ax.xaxis, ax.yaxis) if is_upright else (ax.yaxis, ax.xaxis)
        bars = list(zip(names_at(names, centres), lengths.tolist(), strict=True))
        as_read = np.argsort(centres if is_upright != names.get_inverted() else -centres)  # from the left, or the top
        return {"bars": [bars[place] for place in as_read], "labelled": has_labels(values)}

    def lacks(self, drawn: Drawn) -> str:
        return "" if drawn["bars"] else "Your plot has no bars."

    def shows_the_same(self, given: Drawn, right: Drawn, tolerance: Tolerance) -> bool:
        theirs, ours = ([length for _, length in one["bars"]] for one in (given, right))
        tolerance = for_range([0, *ours], tolerance)
        is_in_order = not self.ordered or matches(theirs, ours, tolerance)
        return is_in_order and same_under_names(given["bars"], right["bars"], tolerance)

    def difference(self, given: Drawn, right: Drawn, tolerance: Tolerance) -> str:
        if len(given["bars"]) != len(right["bars"]):
            return f"Your plot has {len(given['bars'])} bar(s), and should have {len(right['bars'])}."
        if Bars().shows_the_same(given, right, tolerance):
            return "You have the right bars in another order. Keep the order that the question asks for."
        if Bars().shows_the_same({"bars": [["", length] for _, length in given["bars"]]}, right, tolerance):
            return "The bars are right, and their names are in another order."
        return "The bars have other lengths. Check what you counted or averaged."


def bars_in(ax: Any) -> tuple[list[np.ndarray], bool]:
    """Each set of bars as rows of start, width and length; and whether they stand upright."""
    from matplotlib.container import BarContainer

    sets = [one for one in ax.containers if isinstance(one, BarContainer) and len(one)]
    is_upright = not sets or sets[0].orientation != "horizontal"
    places = [0, 2, 3] if is_upright else [1, 3, 2]
    groups = [
        np.array([[*bar.get_xy(), bar.get_width(), bar.get_height()] for bar in one], dtype=float) for one in sets
    ]
    return [group[:, places] for group in groups], is_upright
