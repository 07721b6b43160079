"""Scores split by true class, with names for the two classes: what the pictures and the explorer start from."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from classeval.errors import ClassevalError
from classeval.inputs import Column, as_column, events_and_scores


@dataclass(frozen=True, eq=False)
class ScoresByClass:
    """Checked scores in which both classes occur."""

    is_event: np.ndarray
    scores: np.ndarray
    event_name: str
    other_name: str

    @property
    def events(self) -> np.ndarray:
        """The events' scores."""
        return self.scores[self.is_event]

    @property
    def others(self) -> np.ndarray:
        """The non-events' scores."""
        return self.scores[~self.is_event]

    @property
    def are_probabilities(self) -> bool:
        """Whether every score lies between 0 and 1."""
        return bool(self.scores.min() >= 0 and self.scores.max() <= 1)

    @property
    def score_name(self) -> str:
        """An axis label for the scores."""
        return f"Predicted probability of {self.event_name}" if self.are_probabilities else "Score"

    @property
    def limits(self) -> tuple[float, float]:
        """The range that an axis of these scores should cover."""
        if self.are_probabilities:
            return 0.0, 1.0
        low, high = float(self.scores.min()), float(self.scores.max())
        return (low, high) if low < high else (low - 0.5, high + 0.5)


def split_by_class(truth: Column, score: Column, event: Hashable | None) -> ScoresByClass:
    """Check the inputs, and keep the labels that the user gave the classes."""
    is_event, scores = events_and_scores(truth, score, event)
    if is_event.all() or not is_event.any():
        which = "every" if is_event.any() else "no"
        raise ClassevalError(f"This picture compares two classes, but {which} case in truth is the event.")
    labels = as_column(truth, "truth")
    event_label, other_label = labels[int(is_event.argmax())], labels[int(is_event.argmin())]
    if isinstance(event_label, bool | np.bool_):  # "truly False" would be a riddle
        event_label, other_label = "event", "non-event"
    return ScoresByClass(is_event, scores, str(event_label), str(other_label))
