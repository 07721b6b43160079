"""A boxplot."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from classeval.forms.compare import Tolerance
from classeval.forms.plot import Drawn, Plot, as_axes, for_range, has_labels, names_at, same_under_names

_NOTCHED = 11  # points in the outline of a box with notches, which can reach beyond its quartiles


@dataclass(frozen=True)
class Boxplot(Plot):
    """Any number of boxes, upright or lying and in any order, by their quartiles. `labelled` ones need names too."""

    shows = "a boxplot"

    def read(self, ax: Any) -> Drawn:
        return boxes(ax)

    def lacks(self, drawn: Drawn) -> str:
        if not drawn["quartiles"]:
            return "Your plot has no boxes."
        if self.labelled and not drawn["named"]:
            names = " and ".join(map(repr, drawn["names"])) or "nothing"
            return f"Your boxes are called {names}. Give each the name of its group."
        return ""

    def shows_the_same(self, given: Drawn, right: Drawn, tolerance: Tolerance) -> bool:
        return same_under_names(_named(given), _named(right), for_range(right["quartiles"], tolerance))

    def difference(self, given: Drawn, right: Drawn, tolerance: Tolerance) -> str:
        if (count := len(given["quartiles"])) != len(right["quartiles"]):
            return f"Your plot has {count} box(es), and should have {len(right['quartiles'])}."
        if self.shows_the_same(given | {"names": ["?"] * count}, right, tolerance):
            return "The boxes are right, and their names are in another order."
        return super().difference(given, right, tolerance)


def _named(drawn: Drawn) -> list[list[Any]]:
    """matplotlib's own numbers say nothing of which box is which."""
    names = drawn["names"] if _are_names(drawn["names"]) else [""] * len(drawn["quartiles"])
    return [[name, *quartiles] for name, quartiles in zip(names, drawn["quartiles"], strict=True)]


def _are_names(names: list[str]) -> bool:
    """matplotlib numbers boxes from 1 unless it is given their names."""
    numbered = {str(number) for number in range(1, len(names) + 1)}
    return bool(names) and all(map(str.strip, names)) and set(names) != numbered


def boxes(plot: Any) -> Drawn:
    """Each box's lower and upper quartile, lowest box first; the name under each; and whether both axes say what they are."""
    ax = as_axes(plot)
    in_data = [patch for patch in ax.patches if patch.get_data_transform() == ax.transData]  # not a shaded band
    outlines = [patch.get_patch_transform().transform(patch.get_path().vertices) for patch in in_data]
    outlines += [line.get_xydata() for line in ax.lines if line.get_linestyle() != "None"]
    closed = [points for points in outlines if len(points) >= 5 and (points[0] == points[-1]).all()]
    closed = [points for points in closed if np.ptp(points, axis=0).any()]  # seaborn leaves empty ones for its legend
    closed = [points[[0, 1, 5, 6]] if len(points) >= _NOTCHED else points for points in closed]  # only the corners
    if not closed:
        return {"quartiles": [], "names": [], "labelled": False, "named": False}
    spans = np.array([[points.min(axis=0), points.max(axis=0)] for points in closed])  # box, low or high, x or y
    across = _axis_of_the_groups(spans, np.array([one for one in outlines if len(one) == 2]).reshape(-1, 2, 2))
    spans = spans[spans[:, :, 1 - across].sum(axis=1).argsort()]
    groups, values = (ax.xaxis, ax.yaxis) if across == 0 else (ax.yaxis, ax.xaxis)
    names = names_at(groups, spans[:, :, across].mean(axis=1))
    return {
        "quartiles": spans[:, :, 1 - across].tolist(),
        "names": names,
        "labelled": has_labels(values),
        "named": _are_names(names) or len(names) == 1 or ax.get_legend() is not None,
    }


def _axis_of_the_groups(spans: np.ndarray, whiskers: np.ndarray) -> int:
    """Along it, a box is symmetric about the whisker that leaves it. Failing that, the boxes are equally wide on it."""
    centred = [
        np.isclose(whiskers[:, :, axis, None], spans[:, :, axis].mean(axis=1)).all(axis=1).sum() for axis in (0, 1)
    ]
    unevenness = np.ptp(np.ptp(spans, axis=1), axis=0)
    return int((centred[1], -unevenness[1]) > (centred[0], -unevenness[0]))
