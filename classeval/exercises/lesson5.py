"""Answers to lesson 5: cross-validation and LASSO."""

import numpy as np

from classeval.checks.compare import Slip
from classeval.exercises.cases import complete_days
from classeval.exercises.coding import Code, Mistake
from classeval.exercises.questions import Choice, Key, Number
from classeval.forms import named
from classeval.mistakes import as_percentage, slip


def _which_figure_to_trust() -> Key:
    options = {
        "A": "The larger model has more coefficients to fit to these very days, so it is nearly always ahead in-sample.",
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
    gave_in_sample = Slip(
        "in-sample", in_sample, "You gave the in-sample figure. Cross-validation scores held-out days."
    )
    slips = [
        Slip(
            "pooled",
            caught.sum() / rainy.sum(),
            "You pooled the folds, which is the other answer. Here, score each fold and average.",
        ),
        Slip(
            "training folds",
            in_training.mean(),
            "You used the days that each model was fitted on. Use the held-out days.",
        ),
        gave_in_sample,
        Slip("sum", 3 * mean, "You gave the sum of the three scores. Divide by the number of folds."),
        slip("complement", 1 - mean),
        as_percentage(mean),
    ]
    pooled = caught.sum() / rainy.sum()
    pooled_slips = [
        Slip("mean", mean, "You gave the mean over the folds. Add up the TP and the FN first, then divide once."),
        gave_in_sample,
        slip("complement", 1 - pooled),
        as_percentage(pooled),
    ]
    working = " + ".join(f"{hit}/{total}" for hit, total in zip(caught, rainy, strict=True))
    return Key(
        questions={
            "sensitivity": Number(mean, f"({working}) / 3", slips),
            "pooled": Number(pooled, f"all TP / (all TP + all FN) = {caught.sum()} / {rainy.sum()}", pooled_slips),
        },
        hint="Use the held-out counts only. For the mean, divide in each fold first. To pool, add up the counts first.",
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
        "A": "Its AUC on new days is nearly as high as the others'. It ranks the days well; the threshold is what fails.",
        "B": "Shrinking pulled every probability towards the prevalence. The order survives, so another c works.",
        "C": "Then those days would have helped to choose the rule, and their verdict on it would be optimistic.",
    }
    return Key(
        questions={"answer": Choice("B", options)},
        hint="You met a high AUC with a useless threshold at Alice Springs. What fixed it? And what is the test set for?",
    )


def _write_the_loop() -> Key:
    worked = """\
fold_costs = []
for turn in range(5):
    fitted = ce.fit_logistic(formulas["small"], train[fold != turn], event="Yes")
    scored = fitted.augment(train[fold == turn])
    table = ce.confusion_matrix(scored["RainTomorrow"], scored["probability"], event="Yes", threshold=0.2)
    fold_costs.append(table.fp + 4 * table.fn)"""
    mistakes = [
        Mistake(
            "train[fold != turn]", "train", "You fitted on all the days, so none was held out. Fit without the fold."
        ),
        Mistake(
            "fold == turn", "fold != turn", "You scored the days that the model was fitted on. Score the held-out fold."
        ),
        Mistake("threshold=0.2", "threshold=0.5", "You used the threshold 0.5. Use 0.2."),
        Mistake(
            "table.fp + 4 * table.fn",
            "4 * table.fp + table.fn",
            "You swapped the two costs. A soaking is a false negative.",
        ),
        Mistake("table.fp + 4 * table.fn", "table.fp + table.fn", "You counted the errors. Weigh each by its cost."),
    ]

    def given() -> dict[str, object]:
        import classeval

        train = complete_days().head(400)
        fold = np.random.default_rng(1).permutation(len(train)) % 5
        return {
            "ce": classeval,
            "train": train,
            "fold": fold,
            "formulas": {"small": "RainTomorrow ~ Sunshine + Humidity3pm"},
        }

    return Key(
        questions={"fold_costs": Code("fold_costs", worked, mistakes, named("5 numbers"), given)},
        hint="Start from the loop under “k-fold by hand”. A confusion matrix has the counts as table.fp and table.fn.",
    )


EXERCISES = {
    "5.1": _which_figure_to_trust,
    "5.2": _average_the_folds,
    "5.3": _choose_the_folds,
    "5.4": _apply_the_one_se_rule,
    "5.5": _rescue_the_simple_model,
    "5.6": _write_the_loop,
}
