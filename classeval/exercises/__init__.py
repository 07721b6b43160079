"""Exercises that check themselves. The questions are in the notebooks; `lesson1` to `lesson5` hold the answers."""

from classeval.errors import ClassevalError
from classeval.exercises import lesson1, lesson2, lesson3, lesson4, lesson5
from classeval.exercises.captions import CAPTIONS
from classeval.exercises.cases import MYSTERY_POINTS, complete_days, mystery_predictors, ten_days
from classeval.exercises.feedback import Exercise, Feedback

__all__ = [
    "CAPTIONS",
    "EXERCISES",
    "MYSTERY_POINTS",
    "Exercise",
    "Feedback",
    "complete_days",
    "exercise",
    "mystery_predictors",
    "ten_days",
]

EXERCISES = lesson1.EXERCISES | lesson2.EXERCISES | lesson3.EXERCISES | lesson4.EXERCISES | lesson5.EXERCISES


def exercise(number: str) -> Exercise:
    """A lesson's exercise, by its number.

    >>> exercise("1.3").check(accuracy=0.81, sensitivity=60)
    Exercise 1.3: 1 of 3 right.
    ✓ accuracy: right. (TP + TN) / all cases = (36 + 126) / 200 = 0.81
    ✗ sensitivity: not yet. You gave a percentage. Give a proportion between 0 and 1.
    ○ specificity: not attempted. Put a number in place of the dots.
    """
    if str(number) not in EXERCISES:
        raise ClassevalError(f"There is no exercise {number!r}. Choose from {', '.join(EXERCISES)}.")
    key = EXERCISES[str(number)]()
    return Exercise(f"Exercise {number}", key.questions, key.hint)
