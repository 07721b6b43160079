"""Answers to lesson 4: AUC."""

from classeval.checks.compare import Slip
from classeval.exercises.builders import auc_question
from classeval.exercises.cases import MYSTERY_CURVES, THIRTEEN_DAYS, mystery_predictors, outcomes_and_probabilities
from classeval.exercises.coding import Code, Mistake
from classeval.exercises.questions import Choice, Key, Number
from classeval.mistakes import as_percentage, slip


def _count_the_pairs() -> Key:
    return Key(
        questions={"auc": auc_question(*THIRTEEN_DAYS)},
        hint="Take the rainy days one at a time. Count the dry days below each, and add a half for each that it ties.",
    )


def _auc_from_u() -> Key:
    rainy, dry, u = 40, 160, 5120
    days, auc = rainy + dry, u / (rainy * dry)
    mixed_only = "That divides by every pair of days. Only pairs of one rainy and one dry day count."
    slips = [
        slip("reversed", 1 - auc),
        Slip("all pairs", u / (days * (days - 1) / 2), mixed_only),
        Slip("all pairs", u / days**2, mixed_only),
        Slip("days", u / days, "You divided by the number of days. Divide by the number of pairs."),
        as_percentage(auc),
    ]
    meaning = {
        "A": "That is accuracy, which needs a threshold. AUC has none.",
        "B": "That is sensitivity, the height of one point on the curve. AUC is the area under all of them.",
        "C": "AUC is the chance that a random rainy day outscores a random dry day, with a tie counted as half.",
        "D": "That is a claim about the size of the probabilities. AUC sees only their order.",
    }
    return Key(
        questions={
            "auc": Number(auc, f"U / (n₁ n₀) = {u} / ({rainy} × {dry})", slips),
            "meaning": Choice("C", meaning),
        },
        hint="U is the number of pairs in the right order. How many pairs of one rainy and one dry day are there?",
    )


def _match_the_curves() -> Key:
    _, curves = mystery_predictors()
    shapes = {
        "x1": "bends close to the corner without touching it, so the classes overlap a little",
        "x2": "follows the diagonal, so the two classes have much the same distribution",
        "x3": "passes through (0, 1), so some cut separates the classes completely, however narrow the gap",
    }
    options = {
        letter: f"Curve {letter} (AUC {curves[letter].auc:.2f}) {shapes[name]}."
        for letter, name in MYSTERY_CURVES.items()
    }
    letters = {name: letter for letter, name in MYSTERY_CURVES.items()}
    suspicion = {
        "D": "Real weather is not that tidy. Check first that the predictor was not recorded after, or from, the outcome.",
        "E": "First find out why it is perfect. A predictor that leaks the outcome will not exist at forecast time.",
        "F": "An AUC of 1 says that some threshold separates the classes. It need not be 0.5.",
    }
    return Key(
        questions={
            **{name: Choice(letters[name], options) for name in shapes},
            "if_perfect": Choice("D", suspicion),
        },
        hint="Slide an upright line across each pair of boxplots, whiskers and outliers included. Can it separate the classes?",
    )


def _below_one_half() -> Key:
    auc = 0.23
    slips = [
        Slip("unchanged", auc, "You left the AUC as it was. Ask what reversing does to each wrongly ordered pair."),
        Slip("shifted", auc + 0.5, "You shifted the AUC, but the curve is turned about the centre. Think in pairs."),
        as_percentage(1 - auc),
    ]
    cause = {
        "A": "A score with no information gives about 0.5. This one is far from 0.5, so it knows something.",
        "B": "The usual cause: the probability of the other class, or the wrong event. Find the cause before you flip anything.",
        "C": "No threshold enters an AUC, so no threshold can repair it.",
    }
    return Key(
        questions={
            "reversed_auc": Number(1 - auc, f"1 − {auc}", slips),
            "likely_cause": Choice("B", cause),
        },
        hint="An AUC of 0.23 says how many pairs are in the right order. What about the rest?",
    )


def _what_auc_cannot_say() -> Key:
    options = {
        "A": "AUC sees only the order. Dividing every probability by ten would leave it as it is. Ask for a calibration plot.",
        "B": "That is precision, which depends on the threshold and on how rare rain is. Alice Springs shows that it can be low.",
        "C": "That depends on the threshold. At Alice Springs, a high AUC came with accuracy no better than the NIR.",
        "D": "That is all that AUC measures: how well the scores rank rainy days above dry ones.",
    }
    return Key(
        questions={"answer": Choice("D", options)},
        hint="Which claim would survive if every probability were divided by ten?",
    )


def _write_the_brier_score() -> Key:
    worked = """\
def brier_score(rained, probability):
    errors = probability - rained  # True counts as 1, and False as 0
    return (errors**2).mean()"""
    mistakes = [
        Mistake("(errors**2).mean()", "(errors**2).sum()", "You gave the sum. Divide by the number of days."),
        Mistake("(errors**2).mean()", "errors.mean() ** 2", "You squared the mean. Square each day's error first."),
        Mistake("(errors**2).mean()", "abs(errors).mean()", "You took the absolute errors. Square them."),
        Mistake("(errors**2).mean()", "(errors**2).mean() ** 0.5", "You took a square root. The Brier score has none."),
        Mistake("- rained", "- ~rained", "You gave the dry days the outcome 1. Give it to the rainy days."),
    ]
    inputs = outcomes_and_probabilities()
    rained, probability = inputs["Sydney's days"]
    inputs["Sydney's probabilities divided by three"] = rained, probability / 3
    return Key(
        questions={"brier_score": Code("brier_score", worked, mistakes, inputs=inputs)},
        hint="NumPy counts True as 1 and False as 0, so you can subtract one array from the other.",
    )


EXERCISES = {
    "4.1": _count_the_pairs,
    "4.2": _auc_from_u,
    "4.3": _match_the_curves,
    "4.4": _below_one_half,
    "4.5": _what_auc_cannot_say,
    "4.6": _write_the_brier_score,
}
