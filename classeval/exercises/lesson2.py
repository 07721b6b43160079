"""Answers to lesson 2: probability plots and the threshold."""

import matplotlib.pyplot as plt
import numpy as np

from classeval.checks.compare import Slip
from classeval.confusion import confusion_matrix
from classeval.exercises.cases import sunshine_days
from classeval.exercises.coding import Code, Mistake
from classeval.exercises.questions import Choice, Key, Number
from classeval.forms import named
from classeval.mistakes import as_percentage, slip


def _read_the_boxes() -> Key:
    def share(right: float, working: str) -> Number:
        median = Slip(
            "median", 0.5, "You cut at the median, which gives half. The box's left edge is the lower quartile."
        )
        other = Slip(
            "other edge", 1 - right, "You took the other edge of the box, or the other side of the cut. Check both."
        )
        whisker = Slip("whisker", round(right), "You cut at the end of the whisker. Cut at the edge of the box itself.")
        return Number(right, working, [other, median, whisker, as_percentage(right)], 0.03)

    return Key(
        questions={
            "sensitivity": share(0.75, "the share of rainy days to the right of their lower quartile"),
            "specificity": share(0.25, "the share of dry days to the left of their lower quartile"),
        },
        hint="A quarter of a class lies to the left of its box. For each class, which side holds the correct predictions?",
    )


def _name_the_regions() -> Key:
    regions = {
        "A": "These days were rainy and fell below the threshold, so the forecast was dry: false negatives.",
        "B": "These days were rainy and reached the threshold, so the forecast was rain: true positives.",
        "C": "These days were dry and fell below the threshold, so the forecast was dry: true negatives.",
        "D": "These days were dry and reached the threshold, so the forecast was rain: false positives.",
    }
    return Key(
        questions={
            "soaked": Choice("A", regions),
            "needless_umbrella": Choice("D", regions),
        },
        hint="Above or below the axis says what happened. Left or right of the cut says what you did.",
    )


def _find_a_threshold() -> Key:
    days = sunshine_days()
    tables = {
        stop / 100: confusion_matrix(days["RainTomorrow"], days["probability"], event="Yes", threshold=stop / 100)
        for stop in range(101)
    }
    highest = max(c for c, table in tables.items() if table.sensitivity >= 0.9)
    specific = min(c for c, table in tables.items() if table.specificity >= 0.9)
    table = tables[highest]
    slips = [
        Slip("one step high", highest + 0.01, "You went one step past the target. Go back a step."),
        Slip("one step low", highest - 0.01, "You meet the target, but a higher threshold does too. Go up a step."),
        slip("other class", specific),
    ]
    specificity_slips = [
        slip("complement", table.false_positive_rate),
        slip("other class", table.sensitivity),
        as_percentage(table.specificity),
    ]
    return Key(
        questions={
            "threshold": Number(highest, f"the last stop with enough sensitivity ({table.sensitivity:.3f})", slips),
            "specificity": Number(table.specificity, f"{table.tn} / {table.tn + table.fp}", specificity_slips),
        },
        hint="Start at 0 and press the right arrow key until sensitivity falls below 0.9. Then go back one step.",
    )


def _lower_the_threshold() -> Key:
    options = {
        "A": "Often, but not always. If no rainy day lies between the two thresholds, sensitivity stays where it was.",
        "B": "Days can only move from a dry forecast to a rain forecast, so TP and FP can only grow or stay put.",
        "C": "Accuracy can go either way: it depends on whether more rainy days or more dry days lie between the two.",
        "D": "The probabilities come from the model. The threshold is applied afterwards, and cannot change them.",
    }
    return Key(
        questions={"answer": Choice("B", options)},
        hint="Try it on the ten days: lower c from 0.7 to 0.6, then from 0.6 to 0.5.",
    )


def _price_the_mistakes() -> Key:
    cost_fp, cost_fn, fp, fn = 3, 17, 40, 10
    swapped = "You swapped the two costs. Ask which mistake is a false positive, when the event is rain."
    total_slips = [
        Slip("costs swapped", cost_fn * fp + cost_fp * fn, swapped),
        Slip("unweighted", fp + fn, "You counted the mistakes. Weigh each by its cost."),
    ]
    threshold_slips = [
        Slip("costs swapped", cost_fn / (cost_fp + cost_fn), swapped),
        Slip("odds", cost_fp / cost_fn, "You gave the break-even odds. Turn odds into a probability."),
        Slip("habit", 0.5, "You gave one half, which is for mistakes that cost the same. Use the two costs."),
        as_percentage(cost_fp / (cost_fp + cost_fn)),
    ]
    return Key(
        questions={
            "total_cost": Number(cost_fp * fp + cost_fn * fn, f"{cost_fp} × {fp} + {cost_fn} × {fn}", total_slips),
            "threshold": Number(cost_fp / (cost_fp + cost_fn), f"{cost_fp} / ({cost_fp} + {cost_fn})", threshold_slips),
        },
        hint="A needless awning is a false positive. The more a miss costs, the lower the threshold should be.",
    )


def _draw_the_umbrella_days() -> Key:
    worked = """\
shares = [(score >= c).mean() for c in thresholds]
fig, share_ax = plt.subplots(figsize=(5, 3))
share_ax.plot(thresholds, shares)
share_ax.set(xlabel="Threshold", ylabel="Share of days with an umbrella")"""
    mistakes = [
        Mistake(">=", "<", "You drew the days with no umbrella. Count the scores that are at least the threshold."),
        Mistake(".mean()", ".sum()", "You drew the number of days. Divide by the number of all days."),
        Mistake("(score >=", "(score[truth == 'Yes'] >=", "You drew the sensitivity. Use all the days, rainy and dry."),
    ]

    def given() -> dict[str, object]:
        days = sunshine_days()
        return {
            "plt": plt,
            "truth": days["RainTomorrow"],
            "score": days["probability"],
            "thresholds": np.arange(11) / 10,
        }

    return Key(
        questions={"share_ax": Code("share_ax", worked, mistakes, named("labelled line"), given)},
        hint="Make a list with one share for each threshold. Then use share_ax.plot, and share_ax.set(xlabel=..., ylabel=...).",
    )


EXERCISES = {
    "2.1": _read_the_boxes,
    "2.2": _name_the_regions,
    "2.3": _find_a_threshold,
    "2.4": _lower_the_threshold,
    "2.5": _price_the_mistakes,
    "2.6": _draw_the_umbrella_days,
}
