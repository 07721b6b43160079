"""How Homework 5 is marked: the weights, the tolerances, the slips and what to reread.

Right values come from the source notebook's solutions. A slip is an edit of one of them: Edit(old, new, name). A name
in MESSAGES brings the lessons' words; any other needs `say`. Percentages, complements, odds and log-odds are
recognised everywhere, with no entry here. docs/authoring.md has the rest.
"""

from autograder.judge.rubric import Edit, Method, Part, Question
from classeval.forms import matches
from classeval.mistakes import MESSAGES, of_curves  # noqa: F401 (the grader reads MESSAGES from here)
from classeval.roc_forms import axes_are_swapped, boxes_are_labelled, boxes_as_named, letters_of

QUESTIONS = {}

# Slips and messages that several questions share

LIKE_SCIKIT_LEARN = """
def fit_penalised(formula, data, event):
    from sklearn.linear_model import LogisticRegression

    model = ce.fit_logistic(formula, data, event=event)
    shrunk = LogisticRegression(max_iter=1000).fit(model.design.matrix[:, 1:], model.design.is_event)
    model.coefficients[:] = [*shrunk.intercept_, *shrunk.coef_[0]]
    return model
"""


# A Method is another right way. No variant is handed out on which one would lose points.
WITH_SCIKIT_LEARN = Method(
    "ce.fit_logistic(",
    "fit_penalised(",
    "scikit-learn's default solver",
    using=LIKE_SCIKIT_LEARN.replace("max_iter=1000", "alpha=0"),
)


def penalised_fit(credit: float) -> Edit:
    say = "You fitted with a penalty. Tell scikit-learn not to shrink the coefficients."
    return Edit("ce.fit_logistic(", "fit_penalised(", "penalised fit", say, credit, using=LIKE_SCIKIT_LEARN)


NIR, BELOW_HALF = "Lesson 1, “The no-information rate”", "Lesson 4, “Below one half”"
RULE, RANKS = "Lesson 1, “From probability to prediction”", "Lesson 4, “AUC from ranks”"
RATES = "Lesson 1, “Accuracy, sensitivity and specificity”"
RATE_SLIPS = [
    Edit("(tp + tn) / total", "tp / total", "one correct cell"),
    Edit("(tp + tn) / total", "tn / total", "one correct cell"),
    Edit("(tp + tn) / total", "(tp / (tp + fn) + tn / (tn + fp)) / 2", "mean of rates"),
    Edit("tp / (tp + fn)", "tp / (tp + fp)", "predicted total"),
    Edit("tp / (tp + fn)", "tn / (tn + fp)", "other class"),
    Edit("tp / (tp + fn)", "tp / total", "grand total"),
    Edit("tn / (tn + fp)", "tn / (tn + fn)", "predicted total"),
    Edit("tn / (tn + fp)", "tp / (tp + fn)", "other class"),
    Edit("tn / (tn + fp)", "tn / total", "grand total"),
    Edit("np.maximum(tp + fn, tn + fp) / total", "1 / 2", "one half", reread=NIR),
    Edit("np.maximum", "np.minimum", "smaller class", reread=NIR),
    Edit("(tp + fn, tn + fp)", "(tp + fp, tn + fn)", "predicted class", reread=NIR),
]
OTHER_CLASS = "You modelled the chance of real mail. Check which class your code treats as the event."
ONE_MINUS_AUC = (
    "You got one minus the AUC. Check which class should score higher, and that a trapezoid takes y before x."
)
FIXED_CLASS = "You always take the same class. Take whichever is the larger."
IN_SAMPLE = "You scored the model on rows that it had seen. Refit it without each fold."
SPECIFICITY_ON_X = "You put the specificity on x. Put the false positive rate there."
AXES_SWAPPED = "You swapped the axes. Put the false positive rate first, on x."
END_MISSING = (
    "You left out an end of the curve. Run it from flagging nothing to flagging everything (score ≥ threshold)."
)
BEST_FOR_ONE_SE = (
    "You took the best penalty. Use the one-standard-error rule, which gives up a little AUC for a simpler model."
)

# Exercise 1

QUESTIONS["q1a"] = Question(
    slips=[Edit("is_spam.sum()", "(~is_spam).sum()", "other class", say="You counted the real mail. Count the spam.")],
    reread=NIR,
)
QUESTIONS["q1b"] = Question(
    # The tolerances admit scikit-learn's default solver, which stops a little early.
    [Part("dollar_coefficient", weight=2, tolerance=0.05), Part("probability", weight=5, tolerance=0.003)],
    slips=[
        Edit('event="spam"', 'event="nonspam"', "other class's probability", say=OTHER_CLASS),
        penalised_fit(credit=0.5),
        Edit(
            "~ ",
            "~ 0 + ",
            "no intercept",
            say="You fitted no intercept. With arrays, statsmodels needs you to add one.",
        ),
        Edit(
            '["probability"]',
            '["probability"] >= 0.5',
            "classes for probabilities",
            say="You gave yes/no predictions. Stop one step earlier.",
        ),
    ],
    methods=[WITH_SCIKIT_LEARN],
    reread=RULE,
)

# Exercise 2

QUESTIONS["q2a"] = Question(
    slips=[
        *RATE_SLIPS,
        Edit(
            "total = ",
            "fp, fn = fn, fp\ntotal = ",
            "table transposed",
            say="You read the table the wrong way round, with the truth and the prediction swapped. Read its labels first.",
            credit=2 / 3,  # it spoils three rates, and should cost what one does
            reread="Lesson 1, “Read the labels”",
        ),
    ],
    reread=RATES,
)
QUESTIONS["q2b"] = Question(
    slips=[
        Edit(">=", ">", "strict threshold", credit=0.6, reread=RULE),
        Edit(
            '"fp": junked, "fn": missed',
            '"fp": missed, "fn": junked',
            "FP and FN swapped",
            say="You swapped FP and FN. Ask which error is real mail in the junk folder.",
        ),
        Edit(
            "flagged = score >= threshold",
            "flagged, truth = score < threshold, ~truth",
            "real mail as the event",
            say="You counted real mail as the positive class. Make spam the event.",
        ),
    ],
    reread="Lesson 1, “The confusion matrix”",
)
QUESTIONS["q2c"] = Question(
    [Part("rates", item=rate) for rate in ["accuracy", "sensitivity", "specificity", "nir"]],
    slips=[
        *RATE_SLIPS,
        Edit("np.maximum(tp + fn, tn + fp)", "(tn + fp)", "fixed class", say=FIXED_CLASS, reread=NIR),
        Edit("np.maximum(tp + fn, tn + fp)", "(tp + fn)", "fixed class", say=FIXED_CLASS, reread=NIR),
    ],
    reread=RATES,
)
QUESTIONS["q2d"] = Question(reread=RATES)

# Exercise 3

QUESTIONS["q3a"] = Question(
    [
        Part("box_ax", weight=4, label="the boxes", tolerance=0.015, read=boxes_as_named),
        Part("box_ax", weight=1, label="the labels", read=boxes_are_labelled),
    ],
    slips=[
        Edit("probability[", "100 * probability[", credit=1),  # an axis in percent shows the same thing
        Edit(
            "is_spam]",
            "(probability >= 0.5)]",
            "predicted class on the axis",
            say="You split the boxes by predicted class. Split them by true class.",
        ),
        Edit(
            '["real mail", "spam"]',
            '["spam", "real mail"]',
            "class names swapped",
            say="You gave each box the other class's name. Swap the names.",
            credit=0.5,
        ),
    ],
    reread="Lesson 2, “Probabilities by class”",
)
QUESTIONS["q3b"] = Question(
    slips=[
        Edit(">= candidate", "> candidate", "strict threshold", credit=0.6, reread=RULE),
        Edit(
            "<= max_fpr",
            "< max_fpr",
            "strict limit",
            say="You refuse a false positive rate that is exactly at the limit. Allow it: the limit is “at most”.",
            credit=0.6,
        ),
        Edit(
            "in candidates",
            "in candidates[::-1]",
            "highest threshold",
            say="You took the highest safe candidate, which catches the least spam. Take the lowest.",
        ),
        Edit("/ (~truth).sum()", "/ flagged.sum().clip(1)", "predicted total", reread=RATES),
        Edit("/ (~truth).sum()", "/ truth.size", "grand total", reread=RATES),
    ],
    reread="Lesson 2, “Choosing a threshold”",
)
QUESTIONS["q3c"] = Question(
    slips=[
        Edit("promised_fpr", "promised_fpr + 0.0005", credit=1),  # `rates` may round to three decimals
        Edit("is_flagged[is_spam]", "is_spam[is_flagged]", "predicted total", reread=RATES),
        Edit("is_flagged[is_spam]", "(~is_flagged)[~is_spam]", "other class", reread=RATES),
        Edit("is_flagged[is_spam]", "(is_flagged & is_spam)", "grand total", reread=RATES),
    ],
    methods=[
        Method("promised_fpr", "promised_fpr - 1e-12", "one minus the specificity"),
        # Another library's probabilities may need a slightly higher threshold, so there must be some to spare.
        Method("candidate_thresholds", "candidate_thresholds[:-4]", "room above the threshold"),
    ],
    reread="Lesson 2, “Choosing a threshold”",
)

# Exercise 4

QUESTIONS["q4a"] = Question(
    [Part("in_sample_auc", tolerance=0.001)],
    slips=[
        Edit('fitted["probability"]', 'fitted["probability"] >= 0.5', "hard labels", reread=RANKS),
        Edit('fitted["probability"]', '1 - fitted["probability"]', "reversed", reread=BELOW_HALF),
        penalised_fit(credit=0.75),
    ],
    methods=[WITH_SCIKIT_LEARN],
    reread="Lesson 5, “In-sample against new data”",
)
QUESTIONS["q4b"] = Question(
    [Part("fold_aucs", tolerance=0.003)],
    slips=[
        Edit(
            "== k",
            "!= k",
            "training folds scored",
            say="You scored the training folds. Score each model on the fold that it did not see.",
        ),
        Edit('customer[customer["fold"] != k]', "customer", "in-sample for CV", say=IN_SAMPLE),
        Edit(
            "[1, 2, 3, 4, 5]",
            "range(1, 5)",
            "a fold left out",
            say="You left out the last fold. Mind that range() stops before its end.",
            credit=0.5,
        ),
        Edit('held_out["probability"]', 'held_out["probability"] >= 0.5', "hard labels", reread=RANKS),
        Edit('held_out["probability"]', '1 - held_out["probability"]', "reversed", reread=BELOW_HALF),
        penalised_fit(credit=0.75),
    ],
    methods=[WITH_SCIKIT_LEARN],
    reread="Lesson 5, “k-fold by hand”",
)
POOLED = """
pooled = pd.concat(
    ce.fit_logistic(customer_formula, customer.drop(fold.index), event="spam").augment(fold)
    for _, fold in customer.groupby("fold")
)
"""
QUESTIONS["q4c"] = Question(
    [Part("cv_auc", tolerance=0.001), Part("cv_std_err")],
    slips=[
        Edit("np.mean(fold_aucs)", "in_sample_auc", "in-sample for CV", say=IN_SAMPLE),
        Edit(
            "np.mean(fold_aucs)",
            'ce.roc_auc(pooled["type"], pooled["probability"], event="spam")',
            "folds pooled",
            say="You pooled the held-out predictions into one AUC. Score each fold, then average.",
            using=POOLED,
        ),
        Edit(
            "ddof=1",
            "ddof=0",
            "divisor 5",
            say="You divided by 5, as NumPy's standard deviation does by default. Divide by 4.",
            credit=0.5,
        ),
        Edit(
            " / np.sqrt(5)",
            "",
            "SD for SE",
            say="You gave the spread of the folds. Give the uncertainty of their mean.",
        ),
    ],
    reread="Lesson 5, “k-fold by hand”",
)
QUESTIONS["q4d"] = Question(reread="Lesson 5, “How good is the estimate?”")

# Exercise 5. `cases` are positions in the check cell's hidden inputs.

QUESTIONS["q5a"] = Question(
    [
        Part("roc_points", weight=4, label="roc_points without ties", cases=[0, 1], recognise=of_curves),
        Part("roc_points", weight=2, label="roc_points with ties", cases=[2, 3], recognise=of_curves),
        Part("roc_points", weight=1, label="roc_points with scores outside 0 to 1", cases=[4], recognise=of_curves),
    ],
    slips=[
        Edit("return fpr, tpr", "return 1 - fpr, tpr", "specificity on x", say=SPECIFICITY_ON_X),
        Edit("return fpr, tpr", "return tpr, fpr", "axes swapped", say=AXES_SWAPPED),
        Edit(
            ">= threshold",
            "< threshold",
            "other class's probability",
            say="You flag the low scores. Flag the high ones, which point to spam.",
        ),
        Edit("[np.inf, *", "[*", "end point missing", say=END_MISSING, credit=0.5),
        Edit(">= threshold", "> threshold", "end point missing", say=END_MISSING, credit=0.5),
        Edit("return fpr, tpr", "return fpr[1:-1], tpr[1:-1]", "end point missing", say=END_MISSING, credit=0.5),
    ],
    reread="Lesson 3, “Building the curve”",
)
QUESTIONS["q5b"] = Question(
    [
        Part("auc_from_scratch", weight=4, label="auc_from_scratch without ties", cases=[0, 1, 4]),
        Part("auc_from_scratch", weight=2, label="auc_from_scratch with ties", cases=[2, 3]),
    ],
    slips=[
        Edit("gaps > 0", "gaps < 0", "reversed", say=ONE_MINUS_AUC, reread=BELOW_HALF),
        Edit(" + (gaps == 0).mean() / 2", "", "ties ignored"),
        Edit(" / 2", "", "ties in full"),
        Edit("gaps = ", "score = (score >= 0.5) * 1\n    gaps = ", "hard labels", reread=RANKS),
        Edit(
            "(gaps > 0).mean()",
            "np.maximum((gaps > 0).mean(), (gaps < 0).mean())",
            "AUC forced above 0.5",
            say="You flip an AUC below 0.5. Report it as it is.",
            credit=0.5,
        ),
    ],
    reread="Lesson 4, “AUC as ordered pairs”",
)
CURVE_TOLERANCE = 0.04
AUC_OF_CLASSES = """
def auc_of_classes(truth, score):
    return auc_from_scratch(truth, (score >= 0.5) * 1)
"""
NAMES_SWAPPED = "Your legend gives each curve the other filter's name. Swap them."
LABELS_SWAPPED = "Your axis labels are swapped. The false positive rate is on x, and the sensitivity on y."
STEPS = "You drew steps, so a tie shows as a corner that no threshold reaches. Join the points with straight lines."


def has_right_curves(own: dict, key: dict) -> bool:
    return matches(own["roc_ax"]["shapes"], key["roc_ax"]["shapes"], CURVE_TOLERANCE)


def any_order_of_wrong_curves(own: dict, key: dict) -> list[str]:
    """The legend goes by which curve is the higher, so it is judged only when the curves are right."""
    return [] if has_right_curves(own, key) else ["ab", "ba"]


def state_of_labels(drawn: dict) -> str:
    return "missing" if not drawn["labelled"] else "swapped" if axes_are_swapped(drawn) else "there"


def swapped_with_the_curves(own: dict, key: dict) -> list[str]:
    """Labels that fit swapped curves are no second mistake."""
    return [] if has_right_curves(own, key) else ["swapped"]


QUESTIONS["q5c"] = Question(
    [
        Part("roc_ax", weight=3, label="the curves", item="shapes", tolerance=CURVE_TOLERANCE),
        Part("roc_ax", weight=0.5, label="the labels and legend", read=state_of_labels, follow=swapped_with_the_curves),
        Part("roc_ax", weight=0.5, label="the legend", read=letters_of, follow=any_order_of_wrong_curves),
        Part("auc_a"),
        Part("auc_b"),
    ],
    slips=[
        Edit("plot(x, y", "plot(1 - np.array(x), y", "specificity on x", say=SPECIFICITY_ON_X),
        Edit("plot(x, y", "plot(y, x", "axes swapped", say=AXES_SWAPPED),
        Edit("label=label", 'label="a filter"', credit=1),  # such a legend has nothing swapped
        Edit("label=label", 'label=label.translate({65: "B", 66: "A"})', "names swapped", say=NAMES_SWAPPED),
        Edit(
            'xlabel="False positive rate", ylabel',
            'ylabel="False positive rate", xlabel',
            "axis labels swapped",
            say=LABELS_SWAPPED,
        ),
        Edit("plot(x, y", "step(x, y", "steps across a tie", say=STEPS, credit=0.5),
        Edit("= auc_from_scratch(", "= auc_of_classes(", "hard labels", using=AUC_OF_CLASSES, reread=RANKS),
        Edit(
            'auc_from_scratch(trial["is_spam"], ',
            'auc_from_scratch(trial["is_spam"], 1 - ',
            "reversed",
            reread=BELOW_HALF,
        ),
    ],
    reread="Lesson 3, “Comparing curves”",
)
QUESTIONS["q5d"] = Question(reread="Lesson 3, “Comparing curves”")

# Exercise 6

WITHIN_ONE_SE = """
best = lasso.scores.loc[lasso.best_penalty]
within_one_se = lasso.scores.index[lasso.scores["mean"] >= best["mean"] - best["std_err"]]
"""
ROUNDED_TABLE = """
lasso.scores[:] = lasso.scores.round(4)
"""
QUESTIONS["q6a"] = Question(
    [Part("best_penalty", tolerance=1e-6), Part("one_se_penalty", tolerance=1e-6)],
    slips=[
        Edit("= lasso.one_se_penalty", "= lasso.best_penalty", "best for one-SE", say=BEST_FOR_ONE_SE),
        Edit(
            "one_se_penalty = lasso.one_se_penalty",
            WITHIN_ONE_SE + "one_se_penalty = within_one_se.min()",
            "wrong end of the path",
            say="You took the wrong end of the path. Ask whether a simpler model has a larger or a smaller penalty.",
        ),
    ],
    methods=[Method("best_penalty = lasso", ROUNDED_TABLE + "best_penalty = lasso", "reading the rounded table")],
    reread="Lesson 5, “Best and one-standard-error penalties”",
)
QUESTIONS["q6b"] = Question(
    [Part("lean_model.coefficients", label="lean_model"), Part("kept_predictors")],
    slips=[
        Edit("model(one_se_penalty)", "model(best_penalty)", "best for one-SE", say=BEST_FOR_ONE_SE),
        Edit(
            "lasso.model(one_se_penalty)",
            'ce.fit_lasso("type ~ .", lasso_train, event="nonspam", penalty=one_se_penalty)',
            "other class's probability",
            say="Your model predicts real mail. Check event= where you tuned it, in 6a.",
        ),
        Edit(
            "slopes != 0",
            "slopes.round(3) != 0",
            "rounded away",
            say="You dropped some tiny coefficients. Keep all that are not exactly zero.",
            credit=0.5,
        ),
        Edit(
            '.drop("Intercept")',
            "",
            "intercept listed",
            say="You listed the intercept. Leave it out: it is no predictor.",
            credit=0.5,
        ),
        Edit(
            "!= 0", "> 0", "positive only", say="You kept only the positive coefficients. Keep the negative ones too."
        ),
    ],
    methods=[Method("slopes != 0", "slopes.abs() > 1e-6", "a small margin around zero")],
    reread="Lesson 5, “LASSO”",
)
QUESTIONS["q6c"] = Question(
    [Part("test_accuracy", weight=2), Part("test_nir")],
    slips=[
        Edit(
            "lasso_test",
            "lasso_train",
            "training rows scored",
            say="You used the rows that the model was fitted on. Use lasso_test.",
            reread="Lesson 5, “In-sample against new data”",
        ),
        Edit("final.accuracy", "final.tp / final.total", "one correct cell", reread=RATES),
        Edit("final.accuracy", "final.tn / final.total", "one correct cell", reread=RATES),
        Edit("final.accuracy", "(final.sensitivity + final.specificity) / 2", "mean of rates", reread=RATES),
        Edit("final.no_information_rate", "1 / 2", "one half", reread=NIR),
        Edit("final.no_information_rate", "1 - final.no_information_rate", "smaller class", reread=NIR),
        Edit(
            "final.no_information_rate",
            "np.maximum(final.tp + final.fp, final.tn + final.fn) / final.total",
            "predicted class",
        ),
    ],
    reread=NIR,
)
QUESTIONS["q6d"] = Question(reread="Lesson 3, “Dataset shift”")
