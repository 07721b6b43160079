"""Wrong answers to Homework 5, each made by changing a right one."""

from dataclasses import dataclass

from autograder.demo.right import WITH_SKLEARN


@dataclass(frozen=True)
class Mistake:
    """Replace `old` with `new` in the reference's answer; with no `old`, `new` is the whole answer."""

    question: str
    slip: str  # the name that the judge should give it; blank for a mistake that matches no known slip
    old: str
    new: str


_PROBABILITY = 'first_filter.augment(spam)["probability"]'
_THRESHOLDS = "thresholds = [np.inf, *np.unique(score)[::-1]]"
_PAIRS = "return (gaps > 0).mean() + (gaps == 0).mean() / 2"

MISTAKES = [
    Mistake("q1a", "percent", "is_spam.mean()", "round(100 * is_spam.mean(), 1)"),
    Mistake("q1a", "other class", "is_spam.sum()", "(~is_spam).sum()"),
    Mistake("q1a", "other class", "n_spam =", 'is_spam = spam["type"] == "nonspam"\nn_spam ='),
    Mistake("q1a", "", "is_spam.mean()", "n_spam / (~is_spam).sum()"),
    Mistake("q1b", "other class's probability", 'event="spam"', 'event="nonspam"'),
    Mistake("q1b", "log-odds", _PROBABILITY, "first_filter.results.predict(which='linear')"),
    Mistake("q1b", "odds", _PROBABILITY, "np.exp(first_filter.results.predict(which='linear'))"),
    Mistake("q1b", "classes for probabilities", _PROBABILITY, f"{_PROBABILITY} >= 0.5"),
    Mistake("q1b", "no intercept", "type ~ ", "type ~ 0 + "),
    Mistake("q1b", "", " + free", ""),
    Mistake("q2a", "predicted total", "1090 / (1090 + 160)", "1090 / (1090 + 45)"),
    Mistake("q2a", "predicted total", "705 / (705 + 45)", "705 / (705 + 160)"),
    Mistake("q2a", "other class", "1090 / (1090 + 160)", "705 / 750"),
    Mistake("q2a", "complement", "705 / (705 + 45)", "45 / 750"),
    Mistake("q2a", "one half", "(1090 + 160) / 2000", "0.5"),
    Mistake("q2a", "smaller class", "(1090 + 160) / 2000", "750 / 2000"),
    Mistake("q2a", "predicted class", "(1090 + 160) / 2000", "(1090 + 45) / 2000"),
    Mistake("q2a", "percent", "(1090 + 705) / 2000", "89.8"),
    Mistake("q2b", "strict threshold", ">=", ">"),
    Mistake(
        "q2b", "real mail as the event", "flagged = score >= threshold", "flagged, truth = score < threshold, ~truth"
    ),
    Mistake(
        "q2b", "", "", 'def confusion_counts(truth, score, threshold):\n    return {"tp": 1, "fp": 1, "fn": 1, "tn": 2}'
    ),
    Mistake("q2c", "predicted total", "tp / (tp + fn)", "tp / (tp + fp)"),
    Mistake("q2c", "fixed class", "np.maximum(tp + fn, tn + fp)", "(tn + fp)"),
    Mistake("q3a", "predicted class on the axis", "is_spam]", "(probability >= 0.5)]"),
    Mistake("q3a", "class names swapped", '["real mail", "spam"]', '["spam", "real mail"]'),
    Mistake("q3b", "strict limit", "<= max_fpr", "< max_fpr"),
    Mistake("q3b", "strict threshold", ">= candidate", "> candidate"),
    Mistake("q3b", "highest threshold", "in candidates", "in candidates[::-1]"),
    Mistake("q3c", "complement", ">= chosen_threshold", "< chosen_threshold"),
    Mistake("q3c", "", "0.02)", "0.2)"),
    Mistake("q4a", "hard labels", 'fitted["probability"]', 'fitted["probability"] >= 0.5'),
    Mistake("q4a", "reversed", 'fitted["probability"]', '1 - fitted["probability"]'),
    Mistake("q4b", "training folds scored", '"fold"] == k', '"fold"] != k'),
    Mistake("q4b", "in-sample for CV", 'customer[customer["fold"] != k]', "customer"),
    Mistake("q4b", "a fold left out", "[1, 2, 3, 4, 5]", "range(1, 5)"),
    Mistake("q4b", "penalised fit", "", WITH_SKLEARN["q4b"].replace("C=np.inf", "")),
    Mistake("q4c", "divisor 5", ", ddof=1", ""),
    Mistake("q4c", "SD for SE", " / np.sqrt(5)", ""),
    Mistake(
        "q4c",
        "in-sample for CV",
        "cv_auc = np.mean(fold_aucs)",
        'rows = ce.fit_logistic(customer_formula, customer, event="spam").augment(customer)\n'
        'cv_auc = ce.roc_auc(rows["type"], rows["probability"], event="spam")',
    ),
    Mistake(
        "q4c",
        "folds pooled",
        "cv_auc = np.mean(fold_aucs)",
        "rows = pd.concat(\n"
        '    ce.fit_logistic(customer_formula, customer.drop(fold.index), event="spam").augment(fold)\n'
        '    for _, fold in customer.groupby("fold")\n'
        ")\n"
        'cv_auc = ce.roc_auc(rows["type"], rows["probability"], event="spam")',
    ),
    Mistake("q5a", "specificity on x", "score[~truth] >=", "score[~truth] <"),
    Mistake("q5a", "end point missing", _THRESHOLDS, "thresholds = np.unique(score)[::-1]"),
    Mistake("q5a", "axes swapped", "return fpr, tpr", "return tpr, fpr"),
    Mistake(
        "q5a",
        "ties split",
        "",
        "def roc_points(truth, score):\n"
        "    ordered = np.asarray(truth)[np.argsort(-np.asarray(score))]\n"
        "    return np.append(0, np.cumsum(~ordered) / sum(~ordered)), np.append(0, np.cumsum(ordered) / sum(ordered))",
    ),
    Mistake("q5b", "ties ignored", _PAIRS, "return (gaps > 0).mean()"),
    Mistake("q5b", "ties in full", _PAIRS, "return (gaps >= 0).mean()"),
    Mistake("q5b", "reversed", "gaps > 0", "gaps < 0"),
    Mistake("q5b", "hard labels", "gaps = ", "score = (score >= 0.5) * 1\n    gaps = "),
    Mistake("q5b", "not from scratch", "", "from sklearn.metrics import roc_auc_score as auc_from_scratch"),
    Mistake("q5c", "axes swapped", "trial[column].to_numpy())", "trial[column].to_numpy())[::-1]"),
    Mistake("q5c", "", "roc_ax.legend()", ""),
    Mistake("q6a", "best for one-SE", "= lasso.one_se_penalty", "= lasso.best_penalty"),
    Mistake(
        "q6a",
        "wrong end of the path",
        "one_se_penalty = lasso.one_se_penalty",
        'best = lasso.results.loc[lasso.results["mean"].idxmax()]\n'
        'one_se_penalty = lasso.results["penalty"][lasso.results["mean"] >= best["mean"] - best["std_err"]].min()',
    ),
    Mistake("q6b", "best for one-SE", "model(one_se_penalty)", "model(lasso.best_penalty)"),
    Mistake("q6b", "intercept listed", '.drop("Intercept")', ""),
    Mistake("q6b", "positive only", "!= 0", "> 0"),
    Mistake("q6c", "training rows scored", "lasso_test", "lasso_train"),
    Mistake("q6c", "one half", "final.no_information_rate", "0.5"),
]
