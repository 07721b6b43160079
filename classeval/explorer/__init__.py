"""One slider that moves a threshold through the scores, the confusion matrix, the rates and the ROC curve together."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from IPython.display import display
from matplotlib.figure import Figure

from classeval.confusion import confusion_matrix
from classeval.explorer.scene import build_scene
from classeval.inputs import Column, as_number
from classeval.plots.classes import ScoresByClass, split_by_class
from classeval.plots.probabilities import draw_probabilities
from classeval.plots.style import picture
from classeval.roc import roc_curve

_HERE = Path(__file__).parent
_WIDGET = "application/vnd.jupyter.widget-view+json"


class ThresholdExplorer(anywidget.AnyWidget):
    """`scene` holds every number that the browser will show, so moving the slider never calls Python."""

    _esm = (_HERE / "explorer.js").read_text(encoding="utf-8")
    _css = (_HERE / "explorer.css").read_text(encoding="utf-8")
    scene = traitlets.Dict().tag(sync=True)

    def __init__(self, classes: ScoresByClass, threshold: float) -> None:
        super().__init__(scene=build_scene(classes, threshold))
        self._classes = classes

    def __repr__(self) -> str:
        return "Threshold explorer: run this cell in JupyterLab to get the slider."

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        still, metadata = self._still()
        return {**still, _WIDGET: {"version_major": 2, "version_minor": 1, "model_id": self.model_id}}, metadata

    def _ipython_display_(self) -> None:
        # Two outputs, because JupyterLab does not fall back on a picture when a saved widget's kernel is gone.
        # The style sheet hides the second while the first is alive.
        still, metadata = self._repr_mimebundle_()
        display({_WIDGET: still.pop(_WIDGET), "text/plain": repr(self)}, raw=True)
        display(still, metadata=metadata, raw=True)

    def _still(self) -> tuple[dict[str, str], dict[str, Any]]:
        classes, threshold = self._classes, self.scene["stops"][self.scene["start"]]["threshold"]
        table = confusion_matrix(classes.is_event, classes.scores, threshold=threshold)
        figure = Figure(figsize=(9, 3.7), layout="constrained")
        left, right = figure.subplots(1, 2, width_ratios=[3, 2])
        draw_probabilities(classes, threshold, "density", left)
        roc_curve(classes.is_event, classes.scores).plot(mark=[threshold], ax=right)
        right.set_title(f"Accuracy {table.accuracy:.3f}, NIR {table.no_information_rate:.3f}", fontsize=11)
        return picture(
            figure,
            f"Still picture of the threshold explorer at {threshold:g}: TP {table.tp:,}, FP {table.fp:,}, "
            f"FN {table.fn:,}, TN {table.tn:,}; sensitivity {table.sensitivity:.3f}, specificity {table.specificity:.3f}.",
        )


def explore_threshold(
    truth: Column, score: Column, *, event: Hashable | None = None, threshold: float = 0.5
) -> ThresholdExplorer:
    """The explorer, with its slider at the stop nearest `threshold`. Probabilities get a stop every 0.01."""
    return ThresholdExplorer(split_by_class(truth, score, event), as_number(threshold, "threshold"))
