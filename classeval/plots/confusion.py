"""The confusion matrix as a labelled picture."""

from collections.abc import Mapping, Sequence

import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from classeval.errors import ClassevalError
from classeval.plots import style

_CELLS = (("TN", "true negative"), ("FN", "false negative"), ("FP", "false positive"), ("TP", "true positive"))


def draw_confusion(counts: Mapping[str, int], *, labels: Sequence[str], ax: Axes | None) -> Axes:
    """Rows are the prediction and columns the truth. Each column has its class's colour, and mistakes are hatched."""
    if isinstance(labels, str) or len(labels) != 2:
        raise ClassevalError(
            f'labels must name the non-event and then the event, such as ("No", "Yes"), not {labels!r}.'
        )
    ax = style.styled_axes(ax, (4.6, 3.4), grid=False)
    for position, (name, meaning) in enumerate(_CELLS):
        row, column = divmod(position, 2)
        pale = style.PALE_BLUE if column else style.PALE_ORANGE
        look = {"facecolor": pale} if row == column else {"facecolor": "white", "hatch": "////"}
        ax.add_patch(Rectangle((column - 0.48, row - 0.47), 0.96, 0.94, edgecolor=pale, **look))  # type: ignore[arg-type]
        text = f"{name} = {counts[name.lower()]:,}\n{meaning}"
        ax.text(column, row, text, ha="center", va="center", fontsize=11, linespacing=1.5, bbox=style.BACKING)
    ax.set(xlim=(-0.5, 1.5), ylim=(1.5, -0.5), xlabel="Truth", ylabel="Prediction")
    ax.set_xticks([0, 1], [str(label) for label in labels], parse_math=False)
    style.name_rows(ax, [0, 1], labels)
    sns.despine(ax=ax, left=True, bottom=True)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.xaxis.set_label_position("top")
    return ax
