"""One slider that moves a threshold through the scores, the confusion matrix, the rates and the ROC curve together."""

import json
from collections.abc import Hashable
from html import escape
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from classeval.confusion import confusion_matrix
from classeval.explorer.scene import build_scene
from classeval.inputs import Column, as_number
from classeval.plots.classes import ScoresByClass, split_by_class
from classeval.plots.probabilities import draw_probabilities
from classeval.plots.style import picture
from classeval.roc import roc_curve

_HERE = Path(__file__).parent
_NO_SLIDER = "This is a still picture. To get the slider, run the notebook from its top to this cell."


class ThresholdExplorer:
    """`scene` holds every number that the browser will show, so the slider needs no kernel, widget or extension."""

    def __init__(self, classes: ScoresByClass, threshold: float) -> None:
        self.scene, self._classes = build_scene(classes, threshold), classes

    def __repr__(self) -> str:
        return f"Threshold explorer. {_NO_SLIDER}"

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Wherever its script may run, that takes the still picture's place."""
        still, metadata = self._still()
        style, script = ((_HERE / f"explorer.{kind}").read_text(encoding="utf-8") for kind in ("css", "js"))
        image = (
            f'<img src="data:image/png;base64,{still["image/png"]}" alt="{escape(still["text/plain"])}" width="840">'
        )
        # In single quotes, so that JSON's many double ones need no escaping in a saved notebook.
        scene = escape(json.dumps(self.scene, separators=(",", ":")), quote=False).replace("'", "&#39;")
        host = f"<div data-ce-scene='{scene}'>{image}<p>{_NO_SLIDER}</p></div>"
        page = f"<style>{style}</style>{host}<script>{{\n{script}}}</script>"
        return still | {"text/html": page, "text/plain": f"{still['text/plain']} {_NO_SLIDER}"}, metadata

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
