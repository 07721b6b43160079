import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

import classeval as ce

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def days():
    return ce.load_data("sydney")


def fit(formula, data):
    return ce.fit_logistic(f"RainTomorrow ~ {formula}", data, event="Yes")


@pytest.mark.parametrize("recode", [lambda y: y == "Yes", lambda y: (y == "Yes").astype(int)])
def test_true_is_the_event(days, recode):
    model = ce.fit_logistic("RainTomorrow ~ Sunshine", days.assign(RainTomorrow=recode(days["RainTomorrow"])))
    assert model.coefficients["Sunshine"] == approx(-0.3487, abs=1e-4)


def test_augment_keeps_a_repeated_index_and_needs_no_outcome(days):
    new = pd.DataFrame({"Sunshine": [0, None, 10]}, index=[7, 7, 3])
    scored = fit("Sunshine", days).augment(new)
    assert scored.index.tolist() == [7, 3]
    assert scored["probability"].tolist() == approx([0.752, 0.085], abs=1e-3)
    assert "probability" not in new


@pytest.mark.parametrize("convert", [pd.DataFrame.convert_dtypes, lambda data: data.astype(object)])
def test_dtypes_do_not_change_the_fit(days, convert):
    formula = "Sunshine + RainToday"
    assert fit(formula, convert(days)).coefficients.to_dict() == approx(fit(formula, days).coefficients.to_dict())


@pytest.mark.parametrize("name", ["scale", "hours of sun", "class", "log", "np", "sun.hours"])
def test_awkward_column_names(days, name):
    model = fit(".", days[["Sunshine", "RainTomorrow"]].rename(columns={"Sunshine": name}))
    assert model.coefficients.tolist() == approx([1.1094, -0.3487], abs=1e-4)


def test_transforms_and_interactions(days):
    model = fit("np.log(Rainfall + 1) + scale(Sunshine + 1) * C(RainToday) + I(Temp3pm ** 2)", days)
    assert model.augment(days)["probability"].tolist() == approx(model.results.fittedvalues.tolist())


def test_constant_and_repeated_columns_are_left_out(days):
    with pytest.warns(ce.ClassevalWarning, match="Left out.*one, twice"):
        model = fit("Sunshine + one + twice", days.assign(one=1, twice=2 * days["Sunshine"]))
    assert model.coefficients.tolist() == approx([1.1094, -0.3487, 0, 0], abs=1e-4)


def test_an_unseen_level_is_not_scored(days):
    with pytest.warns(ce.ClassevalWarning, match="never seen RainToday = 'Hail'"):
        scored = fit("RainToday", days).augment(pd.DataFrame({"RainToday": ["Hail", "Yes"]}))
    assert scored.index.tolist() == [1]


@pytest.mark.parametrize("rare", ["A", "Z"])
def test_a_level_absent_from_a_training_fold(days, rare):
    days = days.assign(kind="M")
    days.loc[days.index % 200 == 0, "kind"] = rare
    with pytest.warns(ce.ClassevalWarning, match="fold 0 held out: Left out"):
        cv = ce.cross_validate("RainTomorrow ~ Sunshine + kind", days, event="Yes", folds=days.index % 10)
    assert cv.summary.loc["auc", "mean"] == approx(0.826, abs=0.005)


@pytest.mark.parametrize("x", [[1, 2, 3, 4, 5, 6], [0, 0, 0, 0, 0, 1]], ids=["complete", "partial"])
def test_separation_is_explained(x):
    with pytest.warns(ce.ClassevalWarning, match="Separation"):
        ce.fit_logistic("y ~ x", pd.DataFrame({"x": x, "y": [0, 0, 0, 1, 1, 1]}))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("RainTomorrow ~ sunshine", "Did you mean 'Sunshine'"),
        ("Rain ~ Sunshine", "no column 'Rain'"),
        ("Sunshine", "must be a formula"),
        ("RainTomorrow ~ Sunshine +", "Cannot use the formula"),
        ("RainTomorrow ~ np.log(Sunshine)", "infinite or undefined"),
        ("RainTomorrow ~ RainTomorrow", "cannot also be a predictor"),
        ("WindDir9am ~ Sunshine", "two classes"),
    ],
)
def test_bad_formulas(days, formula, message):
    with pytest.raises(ce.ClassevalError, match=message):
        ce.fit_logistic(formula, days, event="Yes")


@pytest.mark.parametrize("terms", ["Sunshine", "bs(Temp3pm, df=4, extrapolation='clip')"])
def test_each_fold_is_a_fresh_fit_on_the_other_rows(days, terms):
    fold = days.index % 3
    cv = ce.cross_validate(f"RainTomorrow ~ {terms}", days, event="Yes", folds=fold)
    held_out = fit(terms, days[fold != 1]).augment(days[fold == 1])
    assert cv.per_fold.loc[1, "auc"] == approx(
        ce.roc_auc(held_out["RainTomorrow"], held_out["probability"], event="Yes")
    )


def test_counted_folds_are_seeded_and_stratified():
    spam = ce.load_data("spam")
    first, again, other = (ce.cross_validate("type ~ 1", spam, event="spam", seed=seed).per_fold for seed in (0, 0, 1))
    assert first.equals(again)
    assert other["accuracy"].tolist() == approx([2788 / 4601] * 10, abs=0.002)
    by_seed = [ce.cross_validate("type ~ free", spam, event="spam", seed=seed).per_fold for seed in (0, 1)]
    assert not by_seed[0].equals(by_seed[1])


def test_a_fold_with_one_class():
    spam = ce.load_data("spam")
    with pytest.warns(ce.ClassevalWarning, match="only one class"):
        cv = ce.cross_validate("type ~ free", spam, event="spam", folds=spam.index // 1000)
    assert cv.per_fold["auc"].count() == 1


def test_lasso_takes_categories_gaps_and_constants(days):
    lasso = ce.tune_lasso("RainTomorrow ~ Sunshine + WindDir3pm + one", days.assign(one=1), event="Yes", folds=3)
    assert lasso.results["penalty"].is_monotonic_decreasing
    assert lasso.results["nonzero"].iloc[0] == 0
    model = lasso.model(lasso.one_se_penalty)
    assert model.coefficients["one"] == 0 > model.coefficients["Sunshine"]
    assert model.coefficients.tolist() == approx(lasso.path.loc[lasso.one_se_penalty].tolist(), abs=1e-6)


@pytest.mark.parametrize(("scale", "shift"), [(1e8, 1.7e12), (1e14, 1.7e18), (1e-14, 0), (1e4, 1.7e12)])
def test_a_predictors_units_do_not_change_the_fit(scale, shift):
    days = ce.load_data("sydney").dropna(subset=["Sunshine", "Humidity9am", "RainTomorrow"])
    rescaled = days.assign(Sunshine=days["Sunshine"] * scale + shift)
    formula = "RainTomorrow ~ Sunshine + Humidity9am"
    plain, model = (ce.fit_logistic(formula, rows, event="Yes") for rows in (days, rescaled))
    assert np.allclose(model.augment(rescaled)["probability"], plain.augment(days)["probability"], atol=1e-6)
    assert model.results.params["Sunshine"] * scale == pytest.approx(plain.coefficients["Sunshine"], rel=1e-6)
    for fit in (ce.cross_validate, partial(ce.tune_lasso, penalties=[0.01])):
        theirs, ours = (
            str(fit(formula, rows, event="Yes", folds=np.arange(len(days)) % 3)) for rows in (days, rescaled)
        )
        assert theirs == ours


def test_arrow_columns_are_like_any_others():
    rows = ce.load_data("stations").dropna(subset=["Sunshine", "RainTomorrow"])
    arrow = rows.convert_dtypes(dtype_backend="pyarrow")
    formula = "RainTomorrow ~ Sunshine + Location"
    expected = ce.fit_logistic(formula, rows, event="Yes").augment(rows)["probability"]
    for fitted_on, scored in [(arrow, arrow), (rows, arrow), (arrow, rows)]:
        assert np.allclose(ce.fit_logistic(formula, fitted_on, event="Yes").augment(scored)["probability"], expected)


def test_another_librarys_table_is_named():
    table = type("DataFrame", (), {"__module__": "polars.dataframe.frame", "to_pandas": None})()
    with pytest.raises(ce.ClassevalError, match=r"not a polars DataFrame\. Convert it with \.to_pandas\(\)"):
        ce.fit_logistic("y ~ x", table)


def awkward_designs():
    random = np.random.default_rng(4)
    x, wide = random.normal(size=(80, 5)), random.normal(size=(25, 200))
    noisy = x[:, 0] - x[:, 1] + random.normal(size=80) > 0
    return {
        "repeated columns": (np.column_stack([x, x[:, :2], -x[:, 0], x[:, 0] + x[:, 1]]), noisy),
        "nearly repeated": (np.column_stack([x, x[:, 0] + 1e-7 * x[:, 2]]), noisy),
        "more columns than rows": (wide, wide[:, 0] + random.normal(size=25) > 0),
        "separation": (x, x[:, 0] > 0),
        "one event": (x, np.arange(80) == 7),
        "heavy tails": (random.standard_cauchy(size=(80, 8)) ** 3, noisy),
        "rare dummies": (np.eye(80)[:, :30], noisy),
    }


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("penalty", [0.1, 1e-3, 1e-6])
@pytest.mark.parametrize("name", awkward_designs())
def test_lasso_meets_its_optimality_conditions(name, penalty):
    predictors, event = awkward_designs()[name]
    table = pd.DataFrame(predictors).add_prefix("x").assign(y=event)
    intercept, *slopes = ce.fit_lasso("y ~ .", table, penalty=penalty).coefficients
    residual = event - expit(intercept + predictors @ slopes)
    pull = (predictors - predictors.mean(axis=0)).T @ residual / len(event) / predictors.std(axis=0)
    kept = np.array(slopes) != 0
    assert abs(residual.mean()) < 1e-4 * penalty
    assert pull[kept] == approx(penalty * np.sign(slopes)[kept], rel=1e-4)
    assert np.abs(pull).max() <= penalty * 1.0001


def test_a_sum_of_columns_needs_no_formula_library(days, monkeypatch):
    wanted = ce.fit_logistic("RainTomorrow ~ I(Sunshine) + I(Rainfall)", days, event="Yes").coefficients.tolist()
    for module in ("formulaic", "formulaic.errors"):
        monkeypatch.setitem(sys.modules, module, None)
    few = days[["RainTomorrow", "Sunshine", "MinTemp", "Rainfall"]]
    assert ce.fit_logistic("RainTomorrow ~ . - MinTemp", few, event="Yes").coefficients.tolist() == approx(wanted)
    with pytest.raises(ce.ClassevalError, match="pip install formulaic"):
        ce.fit_logistic("RainTomorrow ~ np.log(Humidity3pm)", days, event="Yes")
