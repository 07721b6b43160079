"""Two right solutions to Homework 5, written differently from the reference and from each other."""

WITH_PANDAS = {
    "q1a": """
n_spam = spam["type"].value_counts()["spam"]
spam_share = spam["type"].value_counts(normalize=True)["spam"]
""",
    "q1b": """
import statsmodels.formula.api as smf

spam["y"] = is_spam.astype(int)
fit = smf.logit("y ~ remove + free + charExclamation + charDollar", data=spam).fit()
dollar_coefficient = fit.params["charDollar"]
probability = fit.predict(spam)
""",
    "q2a": """
cells = pd.concat([vendor_table.stack(), vendor_table.T.stack()])
TP, FN = cells["Truly spam"].sort_index()
FP, TN = cells["Truly real mail"].sort_index()
vendor_accuracy = (TP + TN) / (TP + FN + FP + TN)
vendor_sensitivity = TP / (TP + FN)
vendor_specificity = 1 - FP / (FP + TN)
vendor_nir = max(TP + FN, FP + TN) / (TP + FN + FP + TN)
""",
    "q2b": """
def confusion_counts(truth, score, threshold):
    pairs = pd.DataFrame({"truth": truth, "flag": score >= threshold}).value_counts()
    cells = {"tp": (True, True), "fp": (False, True), "fn": (True, False), "tn": (False, False)}
    return {name: pairs.get(cell, 0) for name, cell in cells.items()}
""",
    "q2c": """
def rates(tp, fp, fn, tn):
    n = tp + fp + fn + tn
    values = [1 - (fp + fn) / n, tp / (tp + fn), tn / (tn + fp), max(tp + fn, tn + fp) / n]
    return pd.Series(values, index=["accuracy", "sensitivity", "specificity", "nir"])
""",
    "q3a": """
fig, box_ax = plt.subplots()
sns.boxplot(data=spam.assign(p=probability), x="p", y="type", hue="type", ax=box_ax)
box_ax.set_xlabel("Probability of spam")
""",
    "q3b": """
def lowest_safe_threshold(truth, score, candidates, max_fpr):
    real = np.sort(np.asarray(score)[~np.asarray(truth)])
    fpr = (len(real) - np.searchsorted(real, candidates)) / len(real)
    return candidates[fpr <= max_fpr].min()
""",
    "q3c": """
chosen_threshold = lowest_safe_threshold(is_spam, probability, candidate_thresholds, promised_fpr)
spam_caught = rates(**confusion_counts(is_spam, probability, chosen_threshold))["sensitivity"]
""",
    "q4a": """
import statsmodels.formula.api as smf

coded = customer.assign(type=(customer["type"] == "spam").astype(int))
in_sample_auc = ce.roc_auc(coded["type"], smf.logit(customer_formula, coded).fit(disp=0).predict())
""",
    "q4b": """
fold_aucs = ce.cross_validate(customer_formula, customer, event="spam", folds=customer["fold"]).per_fold["auc"]
""",
    "q4c": """
cv_auc = pd.Series(fold_aucs).mean()
cv_std_err = pd.Series(fold_aucs).sem()
""",
    "q5a": """
def roc_points(truth, score):
    by_score = pd.DataFrame({"spam": truth, "real": ~truth}).groupby(np.asarray(score)).sum()
    shares = by_score.sort_index(ascending=False).cumsum() / by_score.sum()
    return np.append(0, shares["real"]), np.append(0, shares["spam"])
""",
    "q5b": """
def auc_from_scratch(truth, score):
    fpr, tpr = roc_points(truth, score)
    return np.trapezoid(tpr, fpr)
""",
    "q5c": """
fig, roc_ax = plt.subplots()
for name in ["filter_a", "filter_b"]:
    fpr, tpr = roc_points(trial["is_spam"], trial[name])
    sns.lineplot(x=fpr, y=tpr, estimator=None, label=name, ax=roc_ax)
roc_ax.plot([0, 1], [0, 1], "k:")
roc_ax.set(xlabel="1 - specificity", ylabel="sensitivity")
auc_a = auc_from_scratch(trial["is_spam"], trial["filter_a"])
auc_b = auc_from_scratch(trial["is_spam"], trial["filter_b"])
""",
    "q6a": """
lasso = ce.tune_lasso("type ~ .", lasso_train, event="spam", penalties=lasso_penalties, folds=lasso_folds)
table = lasso.results.set_index("penalty")
best_penalty = table["mean"].idxmax()
one_se_penalty = table.index[table["mean"] >= table["mean"].max() - table["std_err"][best_penalty]].max()
""",
    "q6b": """
lean_model = lasso.model(one_se_penalty)
kept_predictors = lean_model.coefficients.iloc[1:].loc[lambda values: values != 0].index
""",
    "q6c": """
scored = lean_model.augment(lasso_test)
test_accuracy = ((scored["probability"] >= 0.5) == (scored["type"] == "spam")).mean()
test_nir = lasso_test["type"].value_counts(normalize=True).max()
""",
}

WITH_SKLEARN = {
    "q1a": """
n_spam = list(spam["type"]).count("spam")
spam_share = round(n_spam / len(spam), 3)
""",
    "q1b": """
from sklearn.linear_model import LogisticRegression

X = spam[["remove", "free", "charExclamation", "charDollar"]]
classifier = LogisticRegression(alpha=0).fit(X, is_spam)
dollar_coefficient = classifier.coef_[0][3]
probability = classifier.predict_proba(X)[:, 1]
""",
    "q2a": """
vendor_accuracy = round(1795 / 2000, 3)
vendor_sensitivity = round(1090 / 1250, 3)
vendor_specificity = round(705 / 750, 3)
vendor_nir = round(1250 / 2000, 3)
""",
    "q2b": """
def confusion_counts(truth, score, threshold):
    counts = dict(tp=0, fp=0, fn=0, tn=0)
    for really_spam, value in zip(truth, score):
        if value >= threshold:
            counts["tp" if really_spam else "fp"] += 1
        else:
            counts["fn" if really_spam else "tn"] += 1
    return counts
""",
    "q2c": """
def rates(tp, fp, fn, tn):
    spams, reals = tp + fn, tn + fp
    values = [(tp + tn) / (spams + reals), tp / spams, tn / reals, max(spams, reals) / (spams + reals)]
    return {name: round(value, 3) for name, value in zip(["accuracy", "sensitivity", "specificity", "nir"], values)}
""",
    "q3a": """
fig, box_ax = plt.subplots()
pd.DataFrame({"spam": is_spam, "p": probability}).boxplot("p", by="spam", ax=box_ax)
plt.ylabel("P(spam)")
plt.show()
""",
    "q3b": """
def lowest_safe_threshold(truth, score, candidates, max_fpr):
    for threshold in candidates:
        counts = confusion_counts(truth, score, threshold)
        if counts["fp"] / (counts["fp"] + counts["tn"]) <= max_fpr:
            return float(threshold)
""",
    "q3c": """
chosen_threshold = lowest_safe_threshold(is_spam, probability, candidate_thresholds, max_fpr=promised_fpr)
spam_caught = round(confusion_counts(is_spam, probability, chosen_threshold)["tp"] / sum(is_spam), 3)
""",
    "q4a": """
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

X, y = customer[customer_predictors], customer["type"] == "spam"
in_sample_auc = round(roc_auc_score(y, LogisticRegression(alpha=0).fit(X, y).predict_proba(X)[:, 1]), 3)
""",
    "q4b": """
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score

X, y = customer[customer_predictors], customer["type"] == "spam"
fold_aucs = cross_val_score(LogisticRegression(alpha=0), X, y, cv=PredefinedSplit(customer["fold"]), scoring="roc_auc")
""",
    "q4c": """
import statistics

cv_auc = round(statistics.mean(fold_aucs), 3)
cv_std_err = round(statistics.stdev(fold_aucs) / 5**0.5, 3)
""",
    "q5a": """
def roc_points(truth, score):
    cases = sorted(zip(score, truth), reverse=True)
    spams = sum(truth)
    fpr, tpr, tp, fp = [0], [0], 0, 0
    for i, (value, really_spam) in enumerate(cases):
        tp, fp = (tp + 1, fp) if really_spam else (tp, fp + 1)
        if i + 1 == len(cases) or cases[i + 1][0] != value:
            fpr.append(fp / (len(cases) - spams))
            tpr.append(tp / spams)
    return fpr, tpr
""",
    "q5b": """
def auc_from_scratch(truth, score):
    spams = [value for value, really_spam in zip(score, truth) if really_spam]
    reals = [value for value, really_spam in zip(score, truth) if not really_spam]
    wins = sum(1 if a > b else 0.5 if a == b else 0 for a in spams for b in reals)
    return wins / (len(spams) * len(reals))
""",
    "q5c": """
from sklearn.metrics import RocCurveDisplay

fig, roc_ax = plt.subplots()
auc_a = RocCurveDisplay.from_predictions(trial["is_spam"], trial["filter_a"], name="A", ax=roc_ax).roc_auc
auc_b = RocCurveDisplay.from_predictions(trial["is_spam"], trial["filter_b"], name="B", ax=roc_ax).roc_auc
""",
    "q6a": """
everything = " + ".join(lasso_train.columns[:-1])
lasso = ce.tune_lasso(f"type ~ {everything}", lasso_train, event="spam", penalties=lasso_penalties, folds=list(lasso_folds))
best_penalty, one_se_penalty = lasso.best_penalty, lasso.one_se_penalty
""",
    "q6b": """
lean_model = lasso.model(one_se_penalty)
kept_predictors = {name for name, value in lean_model.coefficients.items() if value != 0} - {"Intercept"}
""",
    "q6c": """
from sklearn.metrics import accuracy_score

really_spam = list(lasso_test["type"] == "spam")
test_accuracy = round(accuracy_score(really_spam, lean_model.augment(lasso_test)["probability"] >= 0.5), 3)
test_nir = round(really_spam.count(False) / len(really_spam), 3)
""",
}
