"""The answers that are particular to this topic: a plot of ROC curves, and boxes for an event and its absence."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from classeval.forms.boxplot import boxes
from classeval.forms.compare import Tolerance, matches
from classeval.forms.plot import Drawn, Plot, as_axes, has_labels
from classeval.forms.points import Points

__all__ = [
    "RocPlot", "axes_are_swapped", "boxes", "boxes_are_labelled", "boxes_as_named", "curves", "letters_of", "points", "shape",
]  # fmt: skip

CHECKPOINTS = np.linspace(0.2, 0.8, 7)
_TRUE_RATE, _FALSE_RATE = (
    r"(?i)sensitiv|true.?pos|\btpr\b|recall|caught",
    r"(?i)specific|false.?pos|\bfpr\b|false.alarm",
)


@dataclass(frozen=True)
class RocPlot(Plot):
    """So many ROC curves, drawn as lines, with both axis labels and a legend. Its short name is "2 curves"."""

    count: int = 1

    @property
    def description(self) -> str:
        return f"an Axes with {self.count} curves drawn as lines, both axis labels and a legend"

    def read(self, ax: Any) -> Drawn:
        return curves(ax)

    def lacks(self, drawn: Drawn) -> str:
        if (count := len(drawn["shapes"])) != self.count:
            return f"Your plot should have {self.count} different curves, and has {count}. Draw each from its own data."
        if drawn["steps"]:
            return "You drew steps, which show a tie as a corner that no threshold reaches. Join the points with straight lines."
        missing = [f"a label on the {name} axis" for name, text in zip("xy", drawn["axes"], strict=True) if not text]
        lacking = " and ".join(missing) or "a legend that names each curve"
        return "" if drawn["labelled"] else f"Your plot lacks {lacking}. Add that."

    def shows_the_same(self, given: Drawn, right: Drawn, tolerance: Tolerance) -> bool:
        return matches(given["shapes"], right["shapes"], tolerance.or_else(0.04)) and not axes_are_swapped(given)


def axes_are_swapped(drawn: Drawn) -> bool:
    """Whether the labels of `curves` plainly put the sensitivity on x, or the false positive rate on y."""
    x, y = drawn["axes"]
    x_says_y = re.search(_TRUE_RATE, x) and not re.search(_FALSE_RATE, x)
    y_says_x = re.search(_FALSE_RATE, y) and not re.search(_TRUE_RATE, y)
    return bool(x_says_y or y_says_x)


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
    labelled = bool(shapes and named and has_labels(ax.xaxis, ax.yaxis))
    steps = any(line.get_drawstyle().startswith("steps") for line in ax.lines)
    return {
        "shapes": list(map(list, shapes)),
        "names": list(map(names.get, shapes)),
        "labelled": labelled,
        "steps": steps,
        "axes": [ax.get_xlabel().strip(), ax.get_ylabel().strip()],
    }


def _look(line: Any) -> tuple[Any, ...]:
    from matplotlib.colors import to_hex
    from matplotlib.lines import Line2D

    return (to_hex(line.get_color()), line.get_linestyle()) if isinstance(line, Line2D) else ()


def letters_of(drawn: dict[str, Any]) -> str:
    """The letters that the legend gives the `curves`, as in "ab"; blank unless it gives each its own."""
    capital, small = r"(?<![A-Z])[A-Z](?![A-Za-z])", r"(?i)(?<![a-z'])[a-z](?![a-z])|(?<=filter|.model)[a-z]\b"
    found = [re.search(capital, name) or re.search(small, name) for name in drawn["names"]]
    letters = "".join(letter[0].lower() for letter in found if letter)
    return letters if len(set(letters)) == len(found) else ""


def shape(x: np.ndarray, y: np.ndarray) -> list[float]:
    """A curve's height above the diagonal at checkpoints along it, which vertical runs and point order do not upset."""
    along = (x + y) / 2
    order = along.argsort()
    return np.interp(CHECKPOINTS, along[order], (y - x)[order]).round(4).tolist()


def points(pair: Any) -> list[list[float]]:
    """Two sequences, x and y, as their distinct points, whatever their order."""
    return list(np.unique(np.reshape(Points().reduce(pair), (-1, 2)), axis=0).tolist())
