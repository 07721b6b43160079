"""Answers to lesson 1: the confusion matrix."""

import math

from classeval.checks.compare import Slip
from classeval.confusion import ConfusionMatrix
from classeval.exercises.builders import rate_question
from classeval.exercises.cases import outcomes_and_probabilities, ten_days
from classeval.exercises.coding import Code, Mistake
from classeval.exercises.questions import Choice, Key, Number
from classeval.mistakes import slip


def _apply_a_rule() -> Key:
    probability = ten_days()["probability"]
    flagged = probability.index[probability >= 0.3]
    slips = [
        slip("strict threshold", (probability > 0.3).sum()),
        Slip("other side", (probability < 0.3).sum(), "You counted the days below the threshold. Count the others."),
        Slip(
            "truth",
            (ten_days()["rain"] == "Yes").sum(),
            "You gave how often it rained. The rule sees only probabilities.",
        ),
    ]
    source = {
        "A": "Fitting gives coefficients, and so probabilities. It is over before any threshold comes up.",
        "B": "0.5 is a habit, sensible when the two mistakes cost the same. Nothing in the model requires it.",
        "C": "The same probabilities serve someone who dreads rain and someone who dreads umbrellas; each sets their own c.",
    }
    return Key(
        questions={
            "umbrella_days": Number(len(flagged), f"the count of days {', '.join(map(str, flagged))}", slips),
            "source_of_c": Choice("C", source),
        },
        hint="Go down the probability column and ask of each day: is this at least 0.3? Ignore the rain column.",
    )


def _match_the_metrics() -> Key:
    meanings = {
        "A": "This starts from the dry days and counts the correct predictions: TN / (TN + FP).",
        "B": "This starts from the days with a rain forecast, not from a true class: TP / (TP + FP), called precision.",
        "C": "This starts from the rainy days and counts the errors: FN / (TP + FN).",
        "D": "This starts from all days and counts both kinds of correct prediction: (TP + TN) / all days.",
        "E": "This starts from the rainy days and counts the correct predictions: TP / (TP + FN).",
        "F": "This starts from the dry days and counts the errors: FP / (TN + FP).",
    }
    matches = {
        "accuracy": "D",
        "sensitivity": "E",
        "specificity": "A",
        "false_positive_rate": "F",
        "false_negative_rate": "C",
    }
    return Key(
        questions={metric: Choice(letter, meanings) for metric, letter in matches.items()},
        hint="The words after “Of” give the denominator. Then ask whether the sentence counts correct predictions or wrong ones.",
    )


def _read_a_turned_table() -> Key:
    table = ConfusionMatrix(tp=36, fp=14, fn=24, tn=126)
    return Key(
        questions={rate: rate_question(table, rate) for rate in ("accuracy", "sensitivity", "specificity")},
        hint="Write TP, FP, FN or TN beside each count first. Here the days when it truly rained make up a row.",
    )


def _rule_in_hours() -> Key:
    def hours(left_side: float) -> float:
        return (left_side - 1.1) / -0.352

    slips = [
        Slip("probability", hours(0.25), "You set the line equal to the probability. The line gives log-odds."),
        Slip("odds", hours(0.25 / 0.75), "You set the line equal to the odds. Take their logarithm first."),
        Slip(
            "base ten",
            hours(math.log10(0.25 / 0.75)),
            "You took the logarithm to base 10. Use the natural one, np.log.",
        ),
        Slip("log probability", hours(math.log(0.25)), "You took the log of the probability. Turn it into odds first."),
        Slip("upside down", hours(math.log(0.75 / 0.25)), "You have the odds upside down. Use p / (1 − p)."),
    ]
    side = {
        "A": "The slope is negative, so less sun means a higher probability of rain.",
        "B": "Look at the sign of the slope. Dividing an inequality by a negative number turns it round.",
    }
    return Key(
        questions={
            "hours": Number(hours(math.log(0.25 / 0.75)), "(log(0.25 / 0.75) − 1.1) / −0.352", slips, tolerance=0.01),
            "side": Choice("A", side),
        },
        hint="Turn 0.25 into odds, then into log-odds. Set 1.1 − 0.352 × hours equal to that, and solve.",
    )


def _beat_the_baseline() -> Key:
    table = ConfusionMatrix(tp=130, fp=22, fn=30, tn=18)
    verdict = {
        "A": "A coin is too easy an opponent. When one class is larger, always guessing it does better than one half.",
        "B": f"Its accuracy is {table.accuracy:.2f}, below the no-information rate. Here the larger class is the event.",
        "C": "Forecasting rain every day would catch every rainy day. Sensitivity alone is easy to make high.",
    }
    return Key(
        questions={
            "no_information_rate": rate_question(table, "no_information_rate"),
            "verdict": Choice("B", verdict),
        },
        hint="Total each true class. Which one forecast, repeated every day, would be right most often?",
    )


def _write_predictive_values() -> Key:
    worked = """\
def predictive_values(rained, flagged):
    ppv = rained[flagged].mean()
    npv = (~rained[~flagged]).mean()
    return {"ppv": ppv, "npv": npv}"""
    mistakes = [
        Mistake(
            "    ppv =",
            "    rained, flagged = flagged, rained\n    ppv =",
            "You gave the sensitivity and the specificity. Start from the forecast, and not from what happened.",
        ),
        Mistake(
            "(~rained[~flagged])", "rained[~flagged]", "Your npv counts the rainy days. Count those that stayed dry."
        ),
        Mistake('"ppv": ppv, "npv": npv', '"ppv": npv, "npv": ppv', "You swapped the two keys."),
    ]
    inputs = {
        f"{place} at c = {threshold}": (rained, probability >= threshold)
        for place, (rained, probability) in outcomes_and_probabilities().items()
        for threshold in (0.5, 0.3)
    }
    return Key(
        questions={"predictive_values": Code("predictive_values", worked, mistakes, inputs=inputs)},
        hint="rained[flagged] keeps only the flagged days. The mean of True and False values is the share that are True.",
    )


EXERCISES = {
    "1.1": _apply_a_rule,
    "1.2": _match_the_metrics,
    "1.3": _read_a_turned_table,
    "1.4": _rule_in_hours,
    "1.5": _beat_the_baseline,
    "1.6": _write_predictive_values,
}
