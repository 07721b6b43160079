"""Fresh practice problems with simulated numbers, checked like the lessons' exercises."""

import itertools
import random
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from classeval.checks.compare import diagnose
from classeval.confusion import ConfusionMatrix
from classeval.errors import ClassevalError
from classeval.exercises.builders import auc_question, point_questions, rate_question
from classeval.exercises.feedback import Exercise
from classeval.exercises.questions import Number


@dataclass(frozen=True)
class _Setting:
    judge: str
    cases: str
    event: str
    other: str


_SETTINGS = (
    _Setting("A screening test", "patients", "ill", "healthy"),
    _Setting("A fraud detector", "card payments", "fraud", "genuine"),
    _Setting("A spam filter", "messages", "spam", "wanted"),
    _Setting("A factory camera", "welds", "cracked", "sound"),
    _Setting("A frost warning", "nights", "frosty", "mild"),
    _Setting("A lender's model", "loans", "defaulted", "repaid"),
)


def practice_problem(kind: str = "confusion", *, seed: int | None = None) -> Exercise:
    """A "confusion", "point" or "roc" problem. The same seed gives the same problem; with none, the title shows the one drawn.

    >>> list(practice_problem("roc", seed=1).questions)
    ['x', 'y', 'auc']
    """
    if kind not in ("confusion", "point", "roc"):
        raise ClassevalError(f'kind must be "confusion", "point" or "roc", not {kind!r}.')
    if seed is None:
        seed = random.SystemRandom().randrange(100_000)
    elif not pd.api.types.is_integer(seed):
        raise ClassevalError(f"seed must be a whole number, not {seed!r}.")
    draw = random.Random(f"{kind} {seed}")
    setting, title = draw.choice(_SETTINGS), f"Practice problem {seed}"
    if kind == "confusion":
        return _confusion_problem(title, setting, draw)
    return _roc_problem(title, setting, draw, with_auc=kind == "roc")


def _confusion_problem(title: str, setting: _Setting, draw: random.Random) -> Exercise:
    beats_guessing = draw.random() < 0.85  # most real classifiers do
    while True:
        # Now and then the event is the larger class, so that the no-information rate needs thought.
        events, others = sorted([draw.randint(20, 120), draw.randint(60, 400)], reverse=draw.random() < 0.2)
        tp, tn = (round(size * draw.uniform(0.4, 0.95)) for size in (events, others))
        counts = ConfusionMatrix(tp=tp, fp=others - tn, fn=events - tp, tn=tn)
        rates = ("accuracy", "sensitivity", "specificity", "no_information_rate")
        questions = {rate: rate_question(counts, rate) for rate in rates}
        if (counts.accuracy > counts.no_information_rate) == beats_guessing and _slips_are_distinct(questions):
            break
    labels = [setting.other, setting.event]
    table = counts.to_frame().set_axis([f"predicted {label}" for label in labels])
    table = table.set_axis([f"truly {label}" for label in labels], axis="columns")
    table = table.iloc[::-1, ::-1] if draw.random() < 0.5 else table
    table = table.T if draw.random() < 0.5 else table
    prompt = (
        f"{setting.judge} was tried on {counts.total} simulated {setting.cases}. The event is “{setting.event}”. "
        "Find its accuracy, sensitivity and specificity, and the no-information rate."
    )
    return Exercise(title, questions, "Read the labels, and write TP, FP, FN or TN beside each count.", prompt, table)


def _roc_problem(title: str, setting: _Setting, draw: random.Random, *, with_auc: bool) -> Exercise:
    while True:
        tie = draw.randint(5, 15) / 20
        events = sorted([tie, *(draw.randint(4, 19) / 20 for _ in range(draw.randint(3, 5)))], reverse=True)
        others = sorted([tie, *(draw.randint(1, 15) / 20 for _ in range(draw.randint(4, 6)))], reverse=True)
        if min(events + others) == tie or max(events + others) == tie:
            continue  # the threshold must leave cases on both sides, whichever way the tie is read
        questions = point_questions(events, others, tie) | ({"auc": auc_question(events, others)} if with_auc else {})
        if _slips_are_distinct(questions):
            break
    cases = [(score, setting.event) for score in events] + [(score, setting.other) for score in others]
    draw.shuffle(cases)
    table = pd.DataFrame(
        [[f"{score:.2f}" for score, _ in cases], [label for _, label in cases]],
        index=["score", "truth"],
        columns=range(1, len(cases) + 1),
    )
    prompt = (
        f"{setting.judge} scored {len(cases)} simulated {setting.cases}. The event is “{setting.event}”. "
        f"Find the ROC point (x, y) at the threshold {tie:.2f}{', and the AUC' if with_auc else ''}."
    )
    hint = "Sort each class by score. A score on the threshold is flagged, and a tied pair counts half."
    return Exercise(title, questions, hint, prompt, table)


def _slips_are_distinct(questions: Mapping[str, Number]) -> bool:
    """Whether no slip could pass for the right answer, or be mistaken for another slip."""
    return not any(
        diagnose(one, other, tolerance=2 * question.tolerance).right
        for question in questions.values()
        for one, other in itertools.combinations([question.right, *(slip.value for slip in question.slips)], 2)
    )
