"""How Homework 5 is marked. Right values come from the reference solution; none is typed here."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from re import search
from typing import Any

import numpy as np
import pandas as pd

import classeval as ce
from autograder.judge.rubric import Part, Question, Reference
from classeval.checks import figures
from classeval.checks.compare import Slip, matches
from classeval.checks.slips import auc_slips, rate_slips, slip

Values = dict[str, Any]


@cache
def emails() -> pd.DataFrame:
    return ce.load_data("spam")


def is_spam() -> np.ndarray:
    return (emails()["type"] == "spam").to_numpy()


def scores(values: Values) -> np.ndarray:
    return np.array(values["probability"], dtype=float).reshape(len(emails()))


def penalised_model() -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(max_iter=1000)


# Exercise 1

PENALISED = "That is from a penalised fit. scikit-learn shrinks the coefficients unless it is told not to."
OTHER_CLASS = "This models the chance of real mail. Check which class your code treats as the event."


@cache
def misfit_slips(which: int) -> list[Slip]:
    """For the dollar coefficient (0) or the probabilities (1)."""
    words = ["remove", "free", "charExclamation", "charDollar"]
    shrunk = penalised_model().fit(emails()[words], is_spam())
    bare = ce.fit_logistic(f"type ~ 0 + {' + '.join(words)}", emails(), event="spam")
    penalised = shrunk.coef_[0, -1], shrunk.predict_proba(emails()[words])[:, 1]
    no_intercept = bare.coefficients["charDollar"], bare.augment(emails())["probability"]
    return [
        Slip("penalised fit", penalised[which], PENALISED, credit=0.5),
        Slip(
            "no intercept",
            no_intercept[which],
            "This model has no intercept. With arrays, statsmodels does not add one.",
        ),
    ]


def coefficient_slips(reference: Reference) -> list[Slip]:
    return [Slip("other class's probability", -reference.value, OTHER_CLASS), *misfit_slips(0)]


def probability_slips(reference: Reference) -> list[Slip]:
    right = np.array(reference.value)
    return [
        Slip("other class's probability", 1 - right, OTHER_CLASS),
        *misfit_slips(1),
        Slip("classes for probabilities", right >= 0.5, "These are yes/no predictions. Stop one step earlier."),
        slip("percent", 100 * right),
    ]


def other_scale(given: Any, right: Any) -> Slip | None:
    """Odds and log-odds are compared as probabilities, because their large values magnify any rounding."""
    values = np.array(given, dtype=float).ravel()
    for name, as_probability in [("log-odds", 1 / (1 + np.exp(-values))), ("odds", 1 - 1 / (1 + values))]:
        if matches(as_probability.tolist(), right, 0.003):
            return Slip(name, None, f"These are {name}. Convert them to probabilities, which lie between 0 and 1.")
    return None


# Exercise 2

VENDOR = ce.ConfusionMatrix(tp=1090, fp=45, fn=160, tn=705)
RATES = {
    "accuracy": "accuracy",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "nir": "no_information_rate",
}


def vendor_slips(rate: str, _: Reference) -> list[Slip]:
    return rate_slips(VENDOR, rate)


def counts(truth: np.ndarray, score: np.ndarray, threshold: float) -> dict[str, int]:
    return vars(ce.confusion_matrix(truth, score, threshold=threshold))


def count_slips(reference: Reference) -> list[Slip]:
    transposed = [table | {"fp": table["fn"], "fn": table["fp"]} for table in reference.value]
    swapped = [{"tp": t["tn"], "fp": t["fn"], "fn": t["fp"], "tn": t["tp"]} for t in reference.value]
    return [
        slip("strict threshold", reference.calls(lambda truth, score, c: counts(truth, score, c + 1e-9)), credit=0.6),
        Slip(
            "FP and FN swapped",
            transposed,
            "FP and FN have changed places. Which error is real mail in the junk folder?",
        ),
        Slip("real mail as the event", swapped, "Real mail is being counted as the positive class. The event is spam."),
    ]


def across_calls(slips_by_call: list[list[Slip]]) -> list[Slip]:
    """One slip per kind, whose value lists what it gives on each call."""
    return [
        Slip(kind[0].name, [one.value for one in kind], kind[0].message) for kind in zip(*slips_by_call, strict=True)
    ]


def rate_function_slips(rate: str, reference: Reference) -> list[Slip]:
    tables = reference.calls(lambda tp, fp, fn, tn: ce.ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn))
    slips = across_calls([rate_slips(table, rate) for table in tables])
    if rate == "no_information_rate":
        real = np.array([(table.tn + table.fp) / table.total for table in tables])
        fixed = "This always takes the same class. Either class may be the larger one."
        slips += [Slip("fixed class", real, fixed), Slip("fixed class", 1 - real, fixed)]
    return slips


def one_rate(name: str, results: list[dict[str, Any]]) -> list[Any]:
    return [{key.lower(): value for key, value in result.items()}[name] for result in results]


# Exercise 3


def quartiles(score: np.ndarray, groups: np.ndarray) -> list[list[float]]:
    return sorted((np.quantile(score[groups == group], [0.25, 0.75]).tolist() for group in (False, True)), key=sum)


def boxes_as_named(plot: Values) -> Any:
    """The quartiles, real mail first, going by the names on the axis where they plainly say so."""
    says_real = [bool(search(r"(?i)\b(non|not\b|real|ham|legit|false)", name)) for name in plot["names"]]
    return plot["quartiles"][::-1] if says_real == [False, True] else plot["quartiles"]


def own_boxes(own: Values, key: Values) -> Iterator[Any]:
    yield (100 * np.array(key["box_ax"]["quartiles"])).tolist()  # an axis in percent shows the same thing
    boxes = quartiles(scores(own), is_spam())
    yield boxes
    if scores(own)[is_spam()].mean() < scores(own)[~is_spam()].mean():
        yield boxes[::-1]


def box_slips(reference: Reference) -> list[Slip]:
    score = scores(reference.key)
    return [
        Slip(
            "predicted class on the axis",
            quartiles(score, score >= 0.5),
            "The boxes are split by predicted class, not true class.",
        ),
        Slip("class names swapped", reference.value[::-1], "Each box carries the other class's name.", credit=0.5),
    ]


def safe(rate: Callable[[ce.ConfusionMatrix], float], shift: float = 0, slack: float = 0) -> Callable[..., list[float]]:
    """A function that lists the candidates at which `rate` keeps to the limit."""

    def candidates_within(truth: np.ndarray, score: np.ndarray, candidates: np.ndarray, limit: float) -> list[float]:
        tables = {c: ce.confusion_matrix(truth, score, threshold=c + shift) for c in candidates}
        return [c for c, table in tables.items() if rate(table) <= limit + slack] or [np.nan]

    return candidates_within


def false_alarms(table: ce.ConfusionMatrix) -> float:
    return table.false_positive_rate


def threshold_slips(reference: Reference) -> list[Slip]:
    def lowest(function: Callable[..., list[float]]) -> list[float]:
        return [found[0] for found in reference.calls(function)]

    highest = [found[-1] for found in reference.calls(safe(false_alarms))]
    at_limit = "A false positive rate exactly at the limit is being refused. The limit is 'at most'."
    return [
        slip("strict threshold", lowest(safe(false_alarms, shift=1e-9)), credit=0.6),
        Slip("strict limit", lowest(safe(false_alarms, slack=-1e-9)), at_limit, credit=0.6),
        Slip("highest threshold", highest, "That is the highest safe candidate, which catches the least spam."),
        slip("predicted total", lowest(safe(lambda table: table.fp / max(1, table.fp + table.tp)))),
        slip("grand total", lowest(safe(lambda table: table.fp / table.total))),
    ]


def own_threshold(own: Values, key: Values) -> Iterator[float]:
    """The slack is for a student whose `rates` rounds to three decimals, as it may."""
    for values in (key, own):
        for slack in (0, 0.0005):
            yield safe(false_alarms, slack=slack)(is_spam(), scores(values), np.arange(1, 100) / 100, 0.02)[0]


def own_spam_caught(own: Values, key: Values) -> Iterator[float]:
    for values in (key, own):
        yield (scores(values)[is_spam()] >= own["chosen_threshold"]).mean()


def caught_slips(reference: Reference) -> list[Slip]:
    table = ce.confusion_matrix(is_spam(), scores(reference.key), threshold=reference.key["chosen_threshold"])
    return rate_slips(table, "sensitivity")


# Exercise 4


CUSTOMER_WORDS = ["our", "over", "you", "your", "will", "mail", "email", "people", "make", "re"]
CUSTOMER_WORDS += ["charExclamation", "charRoundbracket"]


@cache
def scored_folds(fit_on: str, score_on: str, penalised: bool = False) -> list[pd.DataFrame]:
    """For each fold, the rows `score_on` as scored by the model fitted on the rows `fit_on`."""
    customer = emails().iloc[1::20].assign(fold=lambda rows: np.arange(len(rows)) % 5)
    scored = []
    for k in range(5):
        seen, rows = customer.query(fit_on.format(k)), customer.query(score_on.format(k))
        if penalised:
            model = penalised_model().fit(seen[CUSTOMER_WORDS], seen["type"])
            scored.append(rows.assign(probability=model.predict_proba(rows[CUSTOMER_WORDS])[:, 1]))
        else:
            scored.append(ce.fit_logistic(f"type ~ {' + '.join(CUSTOMER_WORDS)}", seen, event="spam").augment(rows))
    return scored


def auc(rows: pd.DataFrame) -> float:
    return ce.roc_auc(rows["type"], rows["probability"], event="spam")


def in_sample_slips(_: Reference) -> list[Slip]:
    rows = scored_folds("fold >= 0", "fold >= 0")[0]
    penalised = Slip("penalised fit", auc(scored_folds("fold >= 0", "fold >= 0", True)[0]), PENALISED, credit=0.75)
    return [*auc_slips(rows["type"] == "spam", rows["probability"]), penalised]


IN_SAMPLE = "The model has already seen the rows that it is scored on. Refit it without each fold."


def fold_slips(reference: Reference) -> list[Slip]:
    held_out = scored_folds("fold != {}", "fold == {}")
    training = "These are scores on the training folds. Score each model on the fold that it did not see."
    return [
        Slip("training folds scored", [auc(rows) for rows in scored_folds("fold != {}", "fold != {}")], training),
        Slip("in-sample for CV", [auc(rows) for rows in scored_folds("fold >= 0", "fold == {}")], IN_SAMPLE),
        Slip("penalised fit", [auc(rows) for rows in scored_folds("fold != {}", "fold == {}", True)], PENALISED, 0.75),
        Slip("a fold left out", reference.value[:4], "One fold is missing. range() stops before its end.", credit=0.5),
        *across_calls([auc_slips(rows["type"] == "spam", rows["probability"]) for rows in held_out]),
    ]


def cv_slips(reference: Reference) -> list[Slip]:
    pooled = auc(pd.concat(scored_folds("fold != {}", "fold == {}")))
    return [
        Slip("in-sample for CV", reference.key["in_sample_auc"], IN_SAMPLE),
        Slip(
            "folds pooled",
            pooled,
            "That is one AUC for all the held-out predictions pooled. Score each fold, then average.",
        ),
        slip("percent", 100 * reference.value),
    ]


def std_err_slips(reference: Reference) -> list[Slip]:
    return [
        Slip(
            "divisor 5",
            reference.value * 0.8**0.5,
            "That standard deviation divides by 5, as NumPy does by default.",
            0.5,
        ),
        Slip(
            "SD for SE", reference.value * 5**0.5, "That is the spread of the folds, not the uncertainty of their mean."
        ),
    ]


def own_folds(own: Values) -> np.ndarray:
    folds = own["fold_aucs"]
    return np.array(list(folds.values()) if isinstance(folds, dict) else folds, dtype=float).reshape(5)


# Exercise 5

SPECIFICITY_ON_X = "The x values are specificities. A ROC curve has the false positive rate there."
AXES_SWAPPED = "The axes have changed places. The false positive rate comes first, on x."
DISTORTIONS = [
    ("specificity on x", lambda x, y: (1 - x, y), SPECIFICITY_ON_X),
    ("axes swapped", lambda x, y: (y, x), AXES_SWAPPED),
    (
        "other class's probability",
        lambda x, y: (1 - x, 1 - y),
        "Low scores are being flagged. High scores point to spam.",
    ),
]


def point_slips(reference: Reference) -> list[Slip]:
    curves = [np.array(points).T for points in reference.value]
    ends = "An end of the curve is missing. It runs from flagging nothing to flagging everything (score ≥ threshold)."
    return [
        *(Slip(name, [figures.points(move(*xy)) for xy in curves], message) for name, move, message in DISTORTIONS),
        *(
            Slip("end point missing", [points[kept] for points in reference.value], ends, credit=0.5)
            for kept in (slice(1, None), slice(-1), slice(1, -1))
        ),
    ]


def ties_split(given: Any, right: Any) -> Slip | None:
    extra_points = all(
        len(drawn) > len(wanted) and drawn[-1] == wanted[-1] for drawn, wanted in zip(given, right, strict=True)
    )
    message = (
        "Tied scores are getting a point each. No threshold can separate them, so they move the curve in one step."
    )
    return Slip("ties split", None, message) if extra_points else None


def area_slips(reference: Reference) -> list[Slip]:
    folded = [max(area, 1 - area) for area in reference.value]
    return [
        *across_calls(reference.calls(auc_slips)),
        Slip("AUC forced above 0.5", folded, "An AUC below 0.5 is being flipped. Report it as it is.", credit=0.5),
    ]


@cache
def trial_scores() -> list[tuple[np.ndarray, np.ndarray]]:
    seen, unseen = emails()[emails().index % 4 != 0], emails().iloc[::4]
    filters = ["remove + num000 + charDollar + money", "hp + george + edu + meeting + re + you + your"]
    scored = [ce.fit_logistic(f"type ~ {words}", seen, event="spam").augment(unseen) for words in filters]
    return [(is_spam()[::4], rows["probability"].to_numpy()) for rows in scored]


def curve_slips(_: Reference) -> list[Slip]:
    curves = [ce.roc_curve(*pair) for pair in trial_scores()]
    return [
        Slip(
            name, sorted((figures.shape(*move(c.false_positive_rate, c.sensitivity)) for c in curves), key=sum), message
        )
        for name, move, message in DISTORTIONS[:2]
    ]


# Exercise 6

BEST_FOR_ONE_SE = (
    "That goes with the best penalty. The one-standard-error rule gives up a little AUC for a simpler model."
)


@cache
def tuned() -> ce.LassoTuning:
    rows = emails().iloc[::8].reset_index(drop=True)
    grid = [0.2, 0.1, 0.05, 0.03, 0.02, 0.01, 0.005, 0.003, 0.002, 0.001, 0.0005, 0.0002]
    return ce.tune_lasso("type ~ .", rows, event="spam", penalties=grid, folds=rows.index % 5)


def one_se_slips(reference: Reference) -> list[Slip]:
    results = tuned().results
    best = results.loc[results["mean"].idxmax()]
    smallest = results["penalty"][results["mean"] >= best["mean"] - best["std_err"]].min()
    wrong_end = "That is from the wrong end of the path. Does a simpler model have a larger or a smaller penalty?"
    return [
        Slip("best for one-SE", reference.key["best_penalty"], BEST_FOR_ONE_SE),
        Slip("wrong end of the path", smallest, wrong_end),
    ]


def model_slips(reference: Reference) -> list[Slip]:
    reversed_event = "This model predicts real mail. Check event= where you tuned it, in 6a."
    return [
        Slip("best for one-SE", tuned().model(tuned().best_penalty).coefficients, BEST_FOR_ONE_SE),
        Slip("other class's probability", {name: -value for name, value in reference.value.items()}, reversed_event),
    ]


def own_model(own: Values, key: Values) -> list[Any]:
    """A model that follows from tuning which went wrong has already been paid for."""
    tuning_went_wrong = any(own.get(name) != key[name] for name in ("best_penalty", "one_se_penalty"))
    follows = matches(own["one_se_penalty"], own["lean_model.penalty"], 1e-9)
    return [own["lean_model.coefficients"]] if tuning_went_wrong and follows else []


def own_kept(own: Values, _: Values) -> list[Any]:
    return [sorted(name for name, value in own["lean_model.coefficients"].items() if value and name != "Intercept")]


def kept_slips(reference: Reference) -> list[Slip]:
    coefficients = pd.Series(reference.key["lean_model.coefficients"]).drop("Intercept")
    return [
        Slip(
            "rounded away",
            sorted(coefficients.index[coefficients.round(3) != 0]),
            "A tiny coefficient is not zero.",
            0.5,
        ),
        Slip(
            "intercept listed", sorted(["Intercept", *reference.value]), "The intercept is not a predictor.", credit=0.5
        ),
        Slip(
            "positive only", sorted(coefficients.index[coefficients > 0]), "A negative coefficient is not zero either."
        ),
    ]


def tested(values: Values, rows: pd.DataFrame | None = None) -> ce.ConfusionMatrix:
    rows = emails()[emails().index % 8 != 0] if rows is None else rows
    coefficients = pd.Series(values["lean_model.coefficients"], dtype=float)
    log_odds = rows.assign(Intercept=1)[coefficients.index] @ coefficients
    return ce.confusion_matrix(rows["type"], log_odds, event="spam", threshold=0)


def own_accuracy(own: Values, _: Values) -> list[float]:
    return [tested(own).accuracy]


def accuracy_slips(reference: Reference) -> list[Slip]:
    on_training = tested(reference.key, emails().iloc[::8]).accuracy
    return [
        Slip("training rows scored", on_training, "That is the accuracy on the rows that the model was fitted on."),
        *rate_slips(tested(reference.key), "accuracy"),
    ]


def reread(lesson: int, section: str) -> str:
    return f"Lesson {lesson}, “{section}”"


TUNING = "This is not right. Check that you tuned on lasso_train, with lasso_folds and lasso_penalties."
LABELS = "Label the axes, and name what each box or curve is."
QUESTIONS = {
    "q1a": Question(
        [
            Part(
                "n_spam", slips=lambda r: [Slip("other class", len(emails()) - r.value, "That counts the real mail.")]
            ),
            Part("spam_share", slips=lambda r: [slip("other class", 1 - r.value), slip("percent", 100 * r.value)]),
        ],
        reread(1, "The no-information rate"),
    ),
    "q1b": Question(
        [
            # The tolerances admit scikit-learn's default solver, which stops a little early.
            Part("dollar_coefficient", 2, tolerance=0.05, slips=coefficient_slips),
            Part("probability", 5, tolerance=0.003, slips=probability_slips, recognise=other_scale),
        ],
        reread(1, "From probability to prediction"),
    ),
    "q2a": Question(
        [Part(f"vendor_{name}", slips=partial(vendor_slips, rate)) for name, rate in RATES.items()],
        reread(1, "Accuracy, sensitivity and specificity"),
    ),
    "q2b": Question([Part("confusion_counts", slips=count_slips)], reread(1, "The confusion matrix")),
    "q2c": Question(
        [
            Part(
                "rates", label=f"rates: {name}", read=partial(one_rate, name), slips=partial(rate_function_slips, rate)
            )
            for name, rate in RATES.items()
        ],
        reread(1, "Accuracy, sensitivity and specificity"),
    ),
    "q2d": Question(reread=reread(1, "Accuracy, sensitivity and specificity")),
    "q3a": Question(
        [
            Part("box_ax", 4, "the boxes", tolerance=0.015, read=boxes_as_named, slips=box_slips, follow=own_boxes),
            Part("box_ax", 1, "the axis label", read=lambda plot: plot["labelled"], hint="Label the probability axis."),
        ],
        reread(2, "Probabilities by class"),
    ),
    "q3b": Question([Part("lowest_safe_threshold", slips=threshold_slips)], reread(2, "Choosing a threshold")),
    "q3c": Question(
        [
            Part("chosen_threshold", follow=own_threshold),
            Part("spam_caught", slips=caught_slips, follow=own_spam_caught),
        ],
        reread(2, "Choosing a threshold"),
    ),
    "q4a": Question(
        [Part("in_sample_auc", tolerance=0.001, slips=in_sample_slips)], reread(5, "In-sample against new data")
    ),
    "q4b": Question([Part("fold_aucs", tolerance=0.003, slips=fold_slips)], reread(5, "k-fold by hand")),
    "q4c": Question(
        [
            Part("cv_auc", tolerance=0.001, slips=cv_slips, follow=lambda own, _: [own_folds(own).mean()]),
            Part("cv_std_err", slips=std_err_slips, follow=lambda own, _: [own_folds(own).std(ddof=1) / 5**0.5]),
        ],
        reread(5, "k-fold by hand"),
    ),
    "q4d": Question(reread=reread(5, "In-sample against new data")),
    "q5a": Question(
        [
            Part("roc_points", 4, "roc_points without ties", cases=[0, 1], slips=point_slips),
            Part("roc_points", 2, "roc_points with ties", cases=[2, 3], slips=point_slips, recognise=ties_split),
            Part("roc_points", 1, "roc_points with scores outside 0 to 1", cases=[4], slips=point_slips),
        ],
        reread(3, "Building the curve"),
    ),
    "q5b": Question(
        [
            Part("auc_from_scratch", 4, "auc_from_scratch without ties", cases=[0, 1, 4], slips=area_slips),
            Part("auc_from_scratch", 2, "auc_from_scratch with ties", cases=[2, 3], slips=area_slips),
        ],
        reread(4, "AUC as ordered pairs"),
    ),
    "q5c": Question(
        [
            Part("roc_ax", 3, "the curves", tolerance=0.04, read=lambda plot: plot["shapes"], slips=curve_slips),
            Part("roc_ax", 1, "the labels and legend", read=lambda plot: plot["labelled"], hint=LABELS),
            Part("auc_a", slips=lambda _: auc_slips(*trial_scores()[0])),
            Part("auc_b", slips=lambda _: auc_slips(*trial_scores()[1])),
        ],
        reread(3, "Comparing curves"),
    ),
    "q5d": Question(reread=reread(3, "Comparing curves")),
    "q6a": Question(
        [
            Part("best_penalty", tolerance=1e-6, hint=TUNING),
            Part("one_se_penalty", tolerance=1e-6, slips=one_se_slips, hint=TUNING),
        ],
        reread(5, "Best and one-standard-error penalties"),
    ),
    "q6b": Question(
        [
            Part(
                "lean_model.coefficients",
                label="lean_model",
                slips=model_slips,
                follow=own_model,
            ),
            Part("kept_predictors", read=sorted, slips=kept_slips, follow=own_kept),
        ],
        reread(5, "LASSO"),
    ),
    "q6c": Question(
        [
            Part("test_accuracy", 2, slips=accuracy_slips, follow=own_accuracy),
            Part("test_nir", slips=lambda r: rate_slips(tested(r.key), "no_information_rate")),
        ],
        reread(1, "The no-information rate"),
    ),
    "q6d": Question(reread=reread(5, "LASSO")),
}
