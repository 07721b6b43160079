"""One colour-blind-safe look, applied to each Axes in turn, and one way to show a figure with its description."""

import base64
import io
from collections.abc import Hashable, Iterable
from html import escape
from typing import Any

import matplotlib.pyplot as plt
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from classeval.errors import ClassevalError

# Okabe and Ito's colours. A hatch, a dash or a word always repeats what a colour says.
BLUE, ORANGE, GREEN, PINK = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
PALE_BLUE, PALE_ORANGE = "#a6cee4", "#f5cfb0"
INK, GREY = "#222222", "#767676"
BACKING = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "boxstyle": "round,pad=0.25"}

_DASHES = ("-", "--", "-.", ":", (0, (6, 1.5, 1, 1.5, 1, 1.5)))
_SHARPNESS = 1.5  # image pixels per screen pixel


def styled_axes(ax: Axes | None, size: tuple[float, float] = (7, 3.8), *, grid: bool = True) -> Axes:
    """`ax`, or the Axes of a new figure, in the course's style."""
    if ax is None:
        ax = plt.figure(figsize=size, layout="constrained").add_subplot()
    elif not isinstance(ax, Axes):
        raise ClassevalError(f"ax must be one matplotlib Axes, such as axes[0], not {type(ax).__name__}.")
    sns.despine(ax=ax)
    ax.set_axisbelow(True)
    ax.grid(visible=True, color="#e8e8e8") if grid else ax.grid(visible=False)
    return ax


def unit_square(ax: Axes | None, xlabel: str, ylabel: str) -> Axes:
    """Square axes for two rates, with a margin so that a line along an edge stays visible."""
    ax = styled_axes(ax, (4.8, 4.6))
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal", xlabel=xlabel, ylabel=ylabel)
    return ax


def line_style(position: int) -> dict[str, Any]:
    """The colour and dashes of the first, second, ... series on one Axes."""
    colours = (BLUE, ORANGE, GREEN, PINK, INK, GREY)
    return {"color": colours[position % len(colours)], "linestyle": _DASHES[position % len(_DASHES)], "linewidth": 2}


def add_legend(ax: Axes, **placement: Any) -> None:
    """A legend of whatever is labelled, with dollar signs left as they are."""
    if ax.get_legend_handles_labels()[0]:
        _as_typed(ax.legend(fontsize=9, edgecolor="none", framealpha=0.9, **placement).get_texts())


def name_rows(ax: Axes, positions: Iterable[float], names: Iterable[Hashable]) -> None:
    """Put the user's class labels on the vertical axis."""
    ax.set_yticks(list(positions), [str(name) for name in names])
    _as_typed(ax.get_yticklabels())


def _as_typed(texts: Iterable[Any]) -> None:
    for text in texts:
        text.set_parse_math(False)


def picture(figure: Figure, description: str) -> tuple[dict[str, str], dict[str, Any]]:
    """A figure as Jupyter's display data and metadata, with `description` as its alt text."""
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=96 * _SHARPNESS, facecolor="white", metadata={"Software": None})
    data = {"image/png": base64.b64encode(png.getvalue()).decode(), "text/plain": description}
    return data, {"image/png": {"alt": description, "width": round(96 * figure.get_figwidth())}}


def show_figure(description: str) -> None:
    """Show the current figure in a notebook, with `description` as both its alt text and its caption."""
    from IPython.display import display

    if not isinstance(description, str) or not description.strip():
        raise ClassevalError("show_figure needs a sentence that says what the figure shows.")
    if not plt.get_fignums():
        raise ClassevalError("There is no figure to show. Draw one first, in the same cell.")
    figure = plt.gcf()
    data, metadata = picture(figure, description)
    plt.close(figure)
    display(data, metadata=metadata, raw=True)
    # JupyterLab drops an output image's alt text, so the same words follow where a screen reader finds them.
    caption = f'<p style="max-width:48em"><em>{escape(description)}</em></p>'
    display({"text/html": caption, "text/plain": description}, raw=True)
