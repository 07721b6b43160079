"""A plot of one or more lines."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from classeval.forms.compare import Tolerance
from classeval.forms.plot import Drawn, Plot, data_of, has_labels

# As shares of the line's range:
_ON_THE_LINE = 0.01  # a point of the coarser line, from the finer
_CUT_CORNER = 0.05  # a point of the finer line, from the coarser; and one's ends from the other's


@dataclass(frozen=True)
class Line(Plot):
    """Each line as a function of x, on any grid. Points, and straight guides beside the lines, make no difference."""

    shows = "a line plot"

    def read(self, ax: Any) -> Drawn:
        lines = []
        for line in ax.lines:
            if line.get_linestyle() != "None" and line.get_transform() == ax.transData:
                x, y = data_of(line).T
                along, place = np.unique(x, return_inverse=True)
                means = np.bincount(place, y) / np.bincount(place) if len(x) else y  # as seaborn draws repeated x
                lines += [[along.tolist(), means.tolist()]] if len(along) > 1 else []
        return {"lines": lines, "labelled": has_labels(ax.xaxis, ax.yaxis)}

    def lacks(self, drawn: Drawn) -> str:
        return "" if drawn["lines"] else "Your plot has no line. Draw it with plot, from its x and y values."

    def shows_the_same(self, given: Drawn, right: Drawn, tolerance: Tolerance) -> bool:
        theirs, ours = ([np.array(line, dtype=float) for line in one["lines"]] for one in (given, right))
        ours = [line for line in ours if not _is_guide(line)] or ours
        same = np.array([[_is_same(one, other, tolerance) for other in ours] for one in theirs])
        is_spare = [fits.any() or _is_guide(one) for one, fits in zip(theirs, same, strict=True)]
        return bool(same.any(axis=0).all() and all(is_spare))

    def difference(self, given: Drawn, right: Drawn, tolerance: Tolerance) -> str:
        turned = [[sorted(y), [x[place] for place in np.argsort(y)]] for x, y in given["lines"]]
        if self.shows_the_same({"lines": turned}, right, tolerance):
            return "You have swapped the axes. Check which variable goes on x."
        if len(given["lines"]) < len(right["lines"]):
            return f"Your plot has {len(given['lines'])} line(s), and should have {len(right['lines'])}."
        return "A line of your plot shows other values. Check what you drew, and over which range."


def _is_guide(line: np.ndarray) -> bool:
    """A level line, or y = x."""
    x, y = line
    return bool(np.ptp(y) == 0 or np.allclose(x, y))


def _is_straight(line: np.ndarray) -> bool:
    x, y = line
    return bool(np.allclose(y, np.interp(x, x[[0, -1]], y[[0, -1]]), rtol=0, atol=1e-6 * np.ptp(y)))


def _is_same(given: np.ndarray, right: np.ndarray, tolerance: Tolerance) -> bool:
    """A straight line is the same line wherever it ends, if the two share most of the reference's range."""
    start, end, width = max(given[0, 0], right[0, 0]), min(given[0, -1], right[0, -1]), np.ptp(right[0])
    if end - start < width * (0.5 if _is_straight(right) else 1 - _CUT_CORNER):
        return False
    near = tolerance.or_else(_ON_THE_LINE * np.ptp(right[1])).around(np.abs(right[1]).max())
    shared = [x[(x >= start) & (x <= end)] for x in (given[0], right[0])]
    coarse, fine = sorted(shared, key=len)
    gaps = [np.abs(np.interp(x, *given) - np.interp(x, *right)).max(initial=0) for x in (coarse, fine)]
    return bool(
        gaps[0] <= near and gaps[1] <= (near if _is_straight(right) else max(near, _CUT_CORNER * np.ptp(right[1])))
    )
