"""Answers to lesson 3: ROC curves."""

from classeval.checks.compare import Slip
from classeval.confusion import confusion_matrix
from classeval.exercises.builders import point_questions
from classeval.exercises.cases import MYSTERY_POINTS, THIRTEEN_DAYS, outcomes_and_probabilities, sunshine_days
from classeval.exercises.coding import Code, Mistake
from classeval.exercises.questions import Choice, Key, Number
from classeval.mistakes import MESSAGES


def _place_a_point() -> Key:
    rainy, dry = THIRTEEN_DAYS
    days, distinct = len(rainy + dry), len(set(rainy + dry))
    one_each = "You gave tied days a point each. They cross the threshold together, so count one."
    slips = [
        Slip("end missing", distinct, "You left out one end. Count the point before any day has been flagged."),
        Slip("ties split", days, one_each),
        Slip("ties split", days + 1, one_each),
    ]
    return Key(
        questions={
            **point_questions(rainy, dry, 0.4),
            "points": Number(distinct + 1, f"{distinct} distinct probabilities + the start at (0, 0)", slips),
        },
        hint="In each row, count the days at or above 0.4 and divide by that row's own total. The dry row gives x.",
    )


def _find_the_corners() -> Key:
    corners = {
        "A": "At (0, 0) there are no false alarms and no catches: nothing is flagged.",
        "B": "At (0, 1) there are no false alarms and every rainy day is caught.",
        "C": "At (1, 0) every dry day is flagged and no rainy day is: wrong every time.",
        "D": "At (1, 1) every rainy day is caught, and every dry day is flagged too.",
    }
    return Key(
        questions={
            "always_umbrella": Choice("D", corners),
            "never_umbrella": Choice("A", corners),
            "never_wrong": Choice("B", corners),
        },
        hint="For each person: on what share of dry days do they carry an umbrella (x), and on what share of rainy days (y)?",
    )


def _two_marked_points() -> Key:
    days = sunshine_days()
    tables = {
        letter: confusion_matrix(days["RainTomorrow"], days["probability"], event="Yes", threshold=threshold)
        for letter, threshold in MYSTERY_POINTS.items()
    }

    def cheaper(cost_fn: int) -> Choice:
        costs = {letter: table.fp + cost_fn * table.fn for letter, table in tables.items()}
        options = {
            letter: f"{letter} has {table.fp} needless umbrellas and {table.fn} soakings, which cost this person "
            f"{table.fp} + {cost_fn} × {table.fn} = {costs[letter]:,}."
            for letter, table in tables.items()
        }
        return Choice(min(costs, key=costs.__getitem__), options)

    position = {
        "A": "A is nearer (0, 0): few days are flagged, as happens when the threshold is high.",
        "B": "B is nearer (1, 1): many days are flagged, rainy and dry alike, as happens when the threshold is low.",
    }
    return Key(
        questions={
            "low_threshold": Choice(min(MYSTERY_POINTS, key=MYSTERY_POINTS.__getitem__), position),
            "hates_rain": cheaper(5),
            "minds_both_equally": cheaper(1),
        },
        hint="A lower threshold flags more days. For the costs, turn each point's rates into counts first.",
    )


def _halve_the_probabilities() -> Key:
    options = {
        "A": "A fixed threshold flags fewer days. But the curve is not tied to one threshold; it tries them all.",
        "B": "Halving changes no day's place in the order, so it cannot separate the classes any better.",
        "C": "The days keep their order, so the same points appear. Each now belongs to a threshold half as large.",
    }
    return Key(
        questions={"answer": Choice("C", options)},
        hint="To build the curve, did you use the probabilities' sizes, or only their order?",
    )


def _pick_between_curves() -> Key:
    few_alarms = {
        "A": "Sunshine is higher over most of the plot, but the festival works at its far left. Look there.",
        "B": "At the far left the afternoon curve is the highest: more catches for the same few false alarms.",
        "C": "The morning curve is the lowest of the three curves at the far left.",
    }
    few_misses = {
        "A": "Sunshine reaches that height furthest to the left, so with the fewest false alarms.",
        "B": "The afternoon model leads only at the far left. Follow a level line at 0.9: which curve does it meet first?",
        "C": "The sunshine curve dominates the morning model's, which is therefore never the better choice.",
    }
    return Key(
        questions={
            "festival": Choice("B", few_alarms),
            "roofer": Choice("A", few_misses),
        },
        hint="Cap the false alarms and you want the highest curve there. Fix the sensitivity and you want the leftmost.",
    )


def _write_youdens_threshold() -> Key:
    worked = """\
def youden_threshold(rained, probability, options):
    totals = []
    for c in options:
        sensitivity = (probability[rained] >= c).mean()
        specificity = (probability[~rained] < c).mean()
        totals.append(sensitivity + specificity)
    return options[totals.index(max(totals))]"""
    mistakes = [
        Mistake(
            "options[totals.index(max(totals))]", "max(totals)", "You return the largest sum. Return its threshold."
        ),
        Mistake(
            "options[totals.index(max(totals))]",
            "totals.index(max(totals))",
            "You return a position. Return the threshold there.",
        ),
        Mistake("] < c", "] >= c", "You add the false positive rate. The specificity counts the dry days below c."),
        Mistake("[rained] >= c", "[rained] > c", MESSAGES["strict threshold"]),
        Mistake(
            "sensitivity + specificity",
            "((probability >= c) == rained).mean()",
            "You chose by accuracy. Weigh the two classes equally.",
        ),
    ]
    options = [0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6]
    cases = outcomes_and_probabilities()
    inputs = {
        "the ten days": (*cases["the ten days"], [0.15, 0.3, 0.7]),
        "Sydney's days": (*cases["Sydney's days"], options),
    }
    return Key(
        questions={"youden_threshold": Code("youden_threshold", worked, mistakes, inputs=inputs)},
        hint="Loop over the options. For each, work out the two rates, and remember the best sum so far with its threshold.",
    )


EXERCISES = {
    "3.1": _place_a_point,
    "3.2": _find_the_corners,
    "3.3": _two_marked_points,
    "3.4": _halve_the_probabilities,
    "3.5": _pick_between_curves,
    "3.6": _write_youdens_threshold,
}
