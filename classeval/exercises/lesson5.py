"""Answers to lesson 5: cross-validation and LASSO."""

import numpy as np

from classeval.checks.compare import Slip
from classeval.exercises.questions import Choice, Key, Number
from classeval.mistakes import as_percentage, slip


def _which_figure_to_trust() -> Key:
    options = {
        "A": "The larger model has more coefficients to bend to these very days, so it nearly always wins in-sample.",
        "B": "Extra predictors can also carry real signal. In-sample figures cannot show that they hurt, either.",
        "C": "Both figures come from the days used for fitting. Only days that neither model has seen can decide.",
    }
    return Key(
        questions={"answer": Choice("C", options)},
        hint="Would the larger model's in-sample AUC have risen if its extra columns were noise?",
    )


def _average_the_folds() -> Key:
    caught, rainy = np.array([9, 12, 20]), np.array([10, 20, 50])
    in_training, in_sample = np.array([0.70, 0.75, 0.80]), 0.725
    mean = float((caught / rainy).mean())
    slips = [
        Slip("pooled", caught.sum() / rainy.sum(), "You pooled the folds. Score each fold on its own, then average."),
        Slip(
            "training folds",
            in_training.mean(),
            "You used the days that each model was fitted on. Use the held-out days.",
        ),
        Slip("in-sample", in_sample, "You gave the in-sample figure. Cross-validation scores held-out days."),
        Slip("sum", 3 * mean, "You gave the sum of the three scores. Divide by the number of folds."),
        slip("complement", 1 - mean),
        as_percentage(mean),
    ]
    working = " + ".join(f"{hit}/{total}" for hit, total in zip(caught, rainy, strict=True))
    return Key(
        questions={"sensitivity": Number(mean, f"({working}) / 3", slips)},
        hint="Work out one sensitivity per fold, from its held-out days only. Some of the numbers given are not needed.",
    )


def _choose_the_folds() -> Key:
    schemes = {
        "A": "Stratifying gives each fold its share of the events, but it still scatters neighbouring rows across folds.",
        "B": "Blocks keep neighbours together, so little leaks from training to test, but a block may hold no event.",
        "C": "Each training set would lack the very class that it is tested on. Nothing could be learned or scored.",
    }
    return Key(
        questions={
            "rare_event": Choice("A", schemes),
            "hourly_readings": Choice("B", schemes),
        },
        hint="One danger is a fold with no event in it. The other is a held-out row whose near twin was in the training set.",
    )


def _apply_the_one_se_rule() -> Key:
    penalty = np.array([0.3, 0.1, 0.03, 0.01, 0.003, 0.001])
    mean = np.array([0.780, 0.838, 0.851, 0.860, 0.853, 0.849])
    std_err = np.array([0.030, 0.025, 0.014, 0.012, 0.013, 0.015])
    best = mean.argmax()
    floor = mean[best] - std_err[best]
    near_best, simplest = penalty[mean >= floor], penalty[mean >= floor].max()
    not_a_penalty = "You gave an AUC. Give the penalty in that column."
    best_slips = [
        Slip("one standard error", simplest, "You gave the other choice. Take the penalty with the highest mean."),
        Slip(
            "lowest",
            penalty[mean.argmin()],
            "You took the lowest AUC. Take the highest: for AUC, unlike an error, higher is better.",
        ),
        Slip("metric", mean[best], not_a_penalty),
    ]
    one_se_slips = [
        Slip(
            "best penalty", penalty[best], "You gave the best penalty. Look for a simpler model that is nearly as good."
        ),
        Slip(
            "wrong end",
            near_best.min(),
            "You took the wrong end of the path. Look among the larger penalties, whose models are simpler.",
        ),
        Slip(
            "own standard error",
            penalty[mean + std_err >= mean[best]].max(),
            "You used each penalty's own standard error. Use the best penalty's, once, to set the floor.",
        ),
        Slip("metric", floor, "You gave the floor. Now find the largest penalty whose mean reaches it."),
    ]
    working = f"the largest penalty with a mean of at least {floor:.3f} (that is, {mean[best]:.3f} − {std_err[best]})"
    return Key(
        questions={
            "best": Number(penalty[best], f"the penalty with the highest mean ({mean[best]:.3f})", best_slips, 1e-6),
            "one_se": Number(simplest, working, one_se_slips, 1e-6),
        },
        hint="Find the highest mean and subtract its standard error. Of the penalties that reach this floor, which is simplest?",
    )


def _rescue_the_simple_model() -> Key:
    options = {
        "A": "Its AUC on new days is nearly as high as the others'. It ranks the days well; the rule is what fails.",
        "B": "Shrinking pulled every probability towards the overall share of rain. The order survives, so another c works.",
        "C": "Then those days would have helped to choose the rule, and their verdict on it would be too kind.",
    }
    return Key(
        questions={"answer": Choice("B", options)},
        hint="You met a high AUC with a sensitivity of 0 at Alice Springs. What fixed it?",
    )


EXERCISES = {
    "5.1": _which_figure_to_trust,
    "5.2": _average_the_folds,
    "5.3": _choose_the_folds,
    "5.4": _apply_the_one_se_rule,
    "5.5": _rescue_the_simple_model,
}
