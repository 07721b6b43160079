"""How Homework 5 is marked: the weights, the tolerances, the slips and what to reread.

Right values come from the source notebook's solutions. A slip is an edit of one of them: Edit(old, new, name). A name
that the lessons use brings their message; any other needs `say`. Percentages, complements, odds and log-odds are
recognised everywhere, with no entry here. docs/authoring.md has the rest.
"""

from autograder.judge.rubric import Edit, Part, Question
from classeval.checks.figures import boxes_as_named
from classeval.checks.slips import ties_split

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


def penalised_fit(credit: float) -> Edit:
    say = "That is from a penalised fit. scikit-learn shrinks the coefficients unless it is told not to."
    return Edit("ce.fit_logistic(", "fit_penalised(", "penalised fit", say, credit, using=LIKE_SCIKIT_LEARN)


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
    Edit("np.maximum(tp + fn, tn + fp) / total", "1 / 2", "one half"),
    Edit("np.maximum", "np.minimum", "smaller class"),
    Edit("(tp + fn, tn + fp)", "(tp + fp, tn + fn)", "predicted class"),
]
OTHER_CLASS = "This models the chance of real mail. Check which class your code treats as the event."
FIXED_CLASS = "This always takes the same class. Either class may be the larger one."
IN_SAMPLE = "The model has already seen the rows that it is scored on. Refit it without each fold."
SPECIFICITY_ON_X = "The x values are specificities. A ROC curve has the false positive rate there."
AXES_SWAPPED = "The axes have changed places. The false positive rate comes first, on x."
END_MISSING = (
    "An end of the curve is missing. It runs from flagging nothing to flagging everything (score ≥ threshold)."
)
BEST_FOR_ONE_SE = (
    "That goes with the best penalty. The one-standard-error rule gives up a little AUC for a simpler model."
)
TUNING = "This is not right. Check that you tuned on lasso_train, with lasso_folds and lasso_penalties."

# Exercise 1

QUESTIONS["q1a"] = Question(
    slips=[Edit("is_spam.sum()", "(~is_spam).sum()", "other class", say="That counts the real mail.")],
    reread="Lesson 1, “The no-information rate”",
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
            say="This model has no intercept. With arrays, statsmodels does not add one.",
        ),
        Edit(
            '["probability"]',
            '["probability"] >= 0.5',
            "classes for probabilities",
            say="These are yes/no predictions. Stop one step earlier.",
        ),
    ],
    reread="Lesson 1, “From probability to prediction”",
)

# Exercise 2

QUESTIONS["q2a"] = Question(slips=RATE_SLIPS, reread="Lesson 1, “Accuracy, sensitivity and specificity”")
QUESTIONS["q2b"] = Question(
    slips=[
        Edit(">=", ">", "strict threshold", credit=0.6),
        Edit(
            '"fp": junked, "fn": missed',
            '"fp": missed, "fn": junked',
            "FP and FN swapped",
            say="FP and FN have changed places. Which error is real mail in the junk folder?",
        ),
        Edit(
            "flagged = score >= threshold",
            "flagged, truth = score < threshold, ~truth",
            "real mail as the event",
            say="Real mail is being counted as the positive class. The event is spam.",
        ),
    ],
    reread="Lesson 1, “The confusion matrix”",
)
QUESTIONS["q2c"] = Question(
    [Part("rates", item=rate) for rate in ["accuracy", "sensitivity", "specificity", "nir"]],
    slips=[
        *RATE_SLIPS,
        Edit("np.maximum(tp + fn, tn + fp)", "(tn + fp)", "fixed class", say=FIXED_CLASS),
        Edit("np.maximum(tp + fn, tn + fp)", "(tp + fn)", "fixed class", say=FIXED_CLASS),
    ],
    reread="Lesson 1, “Accuracy, sensitivity and specificity”",
)
QUESTIONS["q2d"] = Question(reread="Lesson 1, “Accuracy, sensitivity and specificity”")

# Exercise 3

QUESTIONS["q3a"] = Question(
    [
        Part("box_ax", weight=4, label="the boxes", tolerance=0.015, read=boxes_as_named),
        Part("box_ax", weight=1, label="the axis label", item="labelled", hint="Label the probability axis."),
    ],
    slips=[
        Edit("probability[", "100 * probability[", credit=1),  # an axis in percent shows the same thing
        Edit(
            "is_spam]",
            "(probability >= 0.5)]",
            "predicted class on the axis",
            say="The boxes are split by predicted class, not true class.",
        ),
        Edit(
            '["real mail", "spam"]',
            '["spam", "real mail"]',
            "class names swapped",
            say="Each box carries the other class's name.",
            credit=0.5,
        ),
    ],
    reread="Lesson 2, “Probabilities by class”",
)
QUESTIONS["q3b"] = Question(
    slips=[
        Edit(">= candidate", "> candidate", "strict threshold", credit=0.6),
        Edit(
            "<= max_fpr",
            "< max_fpr",
            "strict limit",
            say="A false positive rate exactly at the limit is being refused. The limit is 'at most'.",
            credit=0.6,
        ),
        Edit(
            "in candidates",
            "in candidates[::-1]",
            "highest threshold",
            say="That is the highest safe candidate, which catches the least spam.",
        ),
        Edit("/ (~truth).sum()", "/ flagged.sum().clip(1)", "predicted total"),
        Edit("/ (~truth).sum()", "/ truth.size", "grand total"),
    ],
    reread="Lesson 2, “Choosing a threshold”",
)
QUESTIONS["q3c"] = Question(
    slips=[
        Edit("promised_fpr", "promised_fpr + 0.0005", credit=1),  # `rates` may round to three decimals
        Edit("is_flagged[is_spam]", "is_spam[is_flagged]", "predicted total"),
        Edit("is_flagged[is_spam]", "(~is_flagged)[~is_spam]", "other class"),
        Edit("is_flagged[is_spam]", "(is_flagged & is_spam)", "grand total"),
    ],
    reread="Lesson 2, “Choosing a threshold”",
)

# Exercise 4

QUESTIONS["q4a"] = Question(
    [Part("in_sample_auc", tolerance=0.001)],
    slips=[
        Edit('fitted["probability"]', 'fitted["probability"] >= 0.5', "hard labels"),
        Edit('fitted["probability"]', '1 - fitted["probability"]', "reversed"),
        penalised_fit(credit=0.75),
    ],
    reread="Lesson 5, “In-sample against new data”",
)
QUESTIONS["q4b"] = Question(
    [Part("fold_aucs", tolerance=0.003)],
    slips=[
        Edit(
            "== k",
            "!= k",
            "training folds scored",
            say="These are scores on the training folds. Score each model on the fold that it did not see.",
        ),
        Edit('customer[customer["fold"] != k]', "customer", "in-sample for CV", say=IN_SAMPLE),
        Edit(
            "[1, 2, 3, 4, 5]",
            "range(1, 5)",
            "a fold left out",
            say="One fold is missing. range() stops before its end.",
            credit=0.5,
        ),
        Edit('held_out["probability"]', 'held_out["probability"] >= 0.5', "hard labels"),
        Edit('held_out["probability"]', '1 - held_out["probability"]', "reversed"),
        penalised_fit(credit=0.75),
    ],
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
            say="That is one AUC for all the held-out predictions pooled. Score each fold, then average.",
            using=POOLED,
        ),
        Edit(
            "ddof=1",
            "ddof=0",
            "divisor 5",
            say="That standard deviation divides by 5, as NumPy does by default.",
            credit=0.5,
        ),
        Edit(
            " / np.sqrt(5)", "", "SD for SE", say="That is the spread of the folds, not the uncertainty of their mean."
        ),
    ],
    reread="Lesson 5, “k-fold by hand”",
)
QUESTIONS["q4d"] = Question(reread="Lesson 5, “In-sample against new data”")

# Exercise 5. `cases` are positions in the check cell's hidden inputs.

QUESTIONS["q5a"] = Question(
    [
        Part("roc_points", weight=4, label="roc_points without ties", cases=[0, 1]),
        Part("roc_points", weight=2, label="roc_points with ties", cases=[2, 3], recognise=ties_split),
        Part("roc_points", weight=1, label="roc_points with scores outside 0 to 1", cases=[4]),
    ],
    slips=[
        Edit("return fpr, tpr", "return 1 - fpr, tpr", "specificity on x", say=SPECIFICITY_ON_X),
        Edit("return fpr, tpr", "return tpr, fpr", "axes swapped", say=AXES_SWAPPED),
        Edit(
            ">= threshold",
            "< threshold",
            "other class's probability",
            say="Low scores are being flagged. High scores point to spam.",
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
        Edit("gaps > 0", "gaps < 0", "reversed"),
        Edit(" + (gaps == 0).mean() / 2", "", "ties ignored"),
        Edit(" / 2", "", "ties in full"),
        Edit("gaps = ", "score = (score >= 0.5) * 1\n    gaps = ", "hard labels"),
        Edit(
            "(gaps > 0).mean()",
            "np.maximum((gaps > 0).mean(), (gaps < 0).mean())",
            "AUC forced above 0.5",
            say="An AUC below 0.5 is being flipped. Report it as it is.",
            credit=0.5,
        ),
    ],
    reread="Lesson 4, “AUC as ordered pairs”",
)
AUC_OF_CLASSES = """
def auc_of_classes(truth, score):
    return auc_from_scratch(truth, (score >= 0.5) * 1)
"""
QUESTIONS["q5c"] = Question(
    [
        Part("roc_ax", weight=3, label="the curves", item="shapes", tolerance=0.04),
        Part("roc_ax", label="the labels and legend", item="labelled", hint="Label the axes, and name each curve."),
        Part("auc_a"),
        Part("auc_b"),
    ],
    slips=[
        Edit("plot(x, y", "plot(1 - np.array(x), y", "specificity on x", say=SPECIFICITY_ON_X),
        Edit("plot(x, y", "plot(y, x", "axes swapped", say=AXES_SWAPPED),
        Edit("= auc_from_scratch(", "= auc_of_classes(", "hard labels", using=AUC_OF_CLASSES),
        Edit('auc_from_scratch(trial["is_spam"], ', 'auc_from_scratch(trial["is_spam"], 1 - ', "reversed"),
    ],
    reread="Lesson 3, “Comparing curves”",
)
QUESTIONS["q5d"] = Question(reread="Lesson 3, “Comparing curves”")

# Exercise 6

WITHIN_ONE_SE = """
best = lasso.scores.loc[lasso.best_penalty]
within_one_se = lasso.scores.index[lasso.scores["mean"] >= best["mean"] - best["std_err"]]
"""
QUESTIONS["q6a"] = Question(
    [Part("best_penalty", tolerance=1e-6, hint=TUNING), Part("one_se_penalty", tolerance=1e-6, hint=TUNING)],
    slips=[
        Edit("= lasso.one_se_penalty", "= lasso.best_penalty", "best for one-SE", say=BEST_FOR_ONE_SE),
        Edit(
            "one_se_penalty = lasso.one_se_penalty",
            WITHIN_ONE_SE + "one_se_penalty = within_one_se.min()",
            "wrong end of the path",
            say="That is from the wrong end of the path. Does a simpler model have a larger or a smaller penalty?",
        ),
    ],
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
            say="This model predicts real mail. Check event= where you tuned it, in 6a.",
        ),
        Edit("slopes != 0", "slopes.round(3) != 0", "rounded away", say="A tiny coefficient is not zero.", credit=0.5),
        Edit('.drop("Intercept")', "", "intercept listed", say="The intercept is not a predictor.", credit=0.5),
        Edit("!= 0", "> 0", "positive only", say="A negative coefficient is not zero either."),
    ],
    reread="Lesson 5, “LASSO”",
)
QUESTIONS["q6c"] = Question(
    [Part("test_accuracy", weight=2), Part("test_nir")],
    slips=[
        Edit(
            "lasso_test",
            "lasso_train",
            "training rows scored",
            say="That is from the rows that the model was fitted on.",
        ),
        Edit("final.accuracy", "final.tp / final.total", "one correct cell"),
        Edit("final.accuracy", "final.tn / final.total", "one correct cell"),
        Edit("final.accuracy", "(final.sensitivity + final.specificity) / 2", "mean of rates"),
        Edit("final.no_information_rate", "1 / 2", "one half"),
        Edit("final.no_information_rate", "1 - final.no_information_rate", "smaller class"),
        Edit(
            "final.no_information_rate",
            "np.maximum(final.tp + final.fp, final.tn + final.fn) / final.total",
            "predicted class",
        ),
    ],
    reread="Lesson 1, “The no-information rate”",
)
QUESTIONS["q6d"] = Question(reread="Lesson 5, “LASSO”")
