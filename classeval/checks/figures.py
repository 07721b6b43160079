"""Read what a plot shows, whichever library drew it."""

import re
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

CHECKPOINTS = np.linspace(0.2, 0.8, 7)


def as_axes(plot: Any) -> Any:
    """The Axes of an Axes, a Figure, a seaborn grid or an array of Axes; None for anything else."""
    from matplotlib.axes import Axes

    candidates = np.ravel(np.array(plot if isinstance(plot, pd.Series) else getattr(plot, "axes", plot), dtype=object))
    found = [candidate for candidate in candidates if isinstance(candidate, Axes)]
    return next((ax for ax in found if ax.has_data()), found[0] if found else None)


def boxes(plot: Any) -> dict[str, Any]:
    """Each box's lower and upper quartile, lowest box first; the name under each; and whether both axes say what they are."""
    ax = as_axes(plot)
    in_data = [patch for patch in ax.patches if patch.get_data_transform() == ax.transData]  # not a shaded band
    outlines = [patch.get_patch_transform().transform(patch.get_path().vertices) for patch in in_data]
    outlines += [line.get_xydata() for line in ax.lines if line.get_linestyle() != "None"]
    closed = [points for points in outlines if len(points) >= 5 and (points[0] == points[-1]).all()]
    closed = [points for points in closed if np.ptp(points, axis=0).any()]  # seaborn leaves empty ones for its legend
    if not closed:
        return {"quartiles": [], "names": [], "labelled": False, "named": False}
    spans = np.array([[points.min(axis=0), points.max(axis=0)] for points in closed])  # box, low or high, x or y
    # Along the axis of the classes, a box is symmetric about the whisker that leaves it.
    whiskers = np.array([points for points in outlines if len(points) == 2]).reshape(-1, 2, 2)
    centred = [
        np.isclose(whiskers[:, :, axis, None], spans[:, :, axis].mean(axis=1)).all(axis=1).sum() for axis in (0, 1)
    ]
    unevenness = np.ptp(
        np.ptp(spans, axis=1), axis=0
    )  # failing that, it is the axis on which the boxes are equally wide
    across = int((centred[1], -unevenness[1]) > (centred[0], -unevenness[0]))
    spans = spans[spans[:, :, 1 - across].sum(axis=1).argsort()]
    classes, values = (ax.xaxis, ax.yaxis) if across == 0 else (ax.yaxis, ax.xaxis)
    ticks = dict(zip(classes.get_ticklocs(), classes.get_ticklabels(), strict=False))
    centres = spans[:, :, across].mean(axis=1) if ticks else []
    names = [ticks[min(ticks, key=lambda at: abs(at - centre))].get_text() for centre in centres]
    return {
        "quartiles": spans[:, :, 1 - across].tolist(),
        "names": names,
        "labelled": bool(values.get_label_text().strip()),
        "named": are_names(names) or ax.get_legend() is not None,
    }


def are_names(names: list[str]) -> bool:
    """matplotlib numbers boxes from 1 unless it is given their names. 0 and 1 do name classes."""
    return bool(names) and all(map(str.strip, names)) and sorted(names) != ["1", "2"]


def boxes_are_labelled(drawn: dict[str, Any]) -> bool:
    """Whether `boxes` have both a label on the values and the names of their classes."""
    return bool(drawn["labelled"] and drawn["named"])


def boxes_as_named(drawn: dict[str, Any]) -> list[list[float]]:
    """The quartiles of `boxes`, the non-event's first, going by the names on the axis where they plainly say so."""
    says_no = [bool(re.search(r"(?i)\b(non|not\b|real|ham|legit|false)", name)) for name in drawn["names"]]
    return list(reversed(drawn["quartiles"]) if says_no == [False, True] else drawn["quartiles"])


def curves(plot: Any) -> dict[str, Any]:
    """The shape and the name of each ROC-like line, lowest first, and whether the plot has axis labels and a legend."""
    ax = as_axes(plot)
    legends = [legend for legend in [ax.get_legend(), *ax.figure.legends] if legend]
    keys = [(line, text) for one in legends for line, text in zip(one.legend_handles, one.get_texts(), strict=False)]
    names = {}
    for line in ax.lines:
        x, y = np.asarray(line.get_path().vertices, dtype=float).T  # as drawn: a step plot has corners of its own
        x, y = (values / 100 if values.max(initial=0) > 1.5 else values for values in (x, y))  # an axis in percent
        x = 1 - x if ax.xaxis_inverted() else x  # specificity, running from 1 to 0, is the same picture
        is_guide = np.allclose(x, y) or np.allclose(x * (1 - y), 0)  # chance, or a perfect classifier
        if len(line.get_xydata()) > 2 and not is_guide:
            names[tuple(shape(x, y))] = next((text.get_text() for key, text in keys if _look(key) == _look(line)), "")
    shapes = sorted(names, key=sum)
    named = any(len(legend.get_texts()) >= len(shapes) for legend in legends)
    named = named and len(set(map(bool, names.values()))) == 1  # if only some have a name, another line has taken one
    labelled = bool(shapes and named and ax.get_xlabel().strip() and ax.get_ylabel().strip())
    steps = any(line.get_drawstyle().startswith("steps") for line in ax.lines)
    return {
        "shapes": list(map(list, shapes)),
        "names": list(map(names.get, shapes)),
        "labelled": labelled,
        "steps": steps,
    }


def _look(line: Any) -> tuple[Any, ...]:
    from matplotlib.colors import to_hex
    from matplotlib.lines import Line2D

    return (to_hex(line.get_color()), line.get_linestyle()) if isinstance(line, Line2D) else ()


def letters_of(drawn: dict[str, Any]) -> str:
    """The letters that the legend gives the `curves`, as in "ab"; blank unless it gives each its own."""
    found = [re.search(r"(?<![a-z])[a-z](?![a-z])", name.lower()) for name in drawn["names"]]
    letters = "".join(letter[0] for letter in found if letter)
    return letters if len(set(letters)) == len(found) else ""


def shape(x: np.ndarray, y: np.ndarray) -> list[float]:
    """A curve's height above the diagonal at checkpoints along it, which vertical runs and point order do not upset."""
    along = (x + y) / 2
    order = along.argsort()
    return np.interp(CHECKPOINTS, along[order], (y - x)[order]).round(4).tolist()


def points(pair: Any) -> list[list[float]]:
    """Two sequences, x and y, as their distinct points, whatever their order."""
    return list(np.unique(np.reshape(path(pair), (-1, 2)), axis=0).tolist())


def path(pair: Any) -> list[list[float]]:
    """The same points, as they come. One that only repeats the point before it is left out."""
    x, y = pair.values() if isinstance(pair, dict) else pair
    stacked = np.column_stack([x, y]).astype(float).round(9)
    return [point for point, _ in groupby(stacked.tolist())]
