"""r_values.json holds results from R's glm, yardstick, pROC and glmnet. Complete row i is in fold i mod 10."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import classeval as ce

R = json.loads(Path(__file__).with_name("r_values.json").read_text())


def table(case):
    return ce.load_data(case["data"].removesuffix(".csv"))


@pytest.fixture(params=R["logistic"], ids=lambda case: case["formula"])
def fitted(request):
    case = request.param
    model = ce.fit_logistic(case["formula"], table(case), event=case["event"])
    rows = model.augment(table(case))
    return case, model, rows, rows[case["formula"].split()[0]]


@pytest.mark.filterwarnings("error")
def test_coefficients(fitted):
    case, model, rows, _ = fitted
    assert model.coefficients.index[0] == "Intercept"
    assert model.coefficients.tolist() == approx(list(case["coefficients"].values()), abs=1e-6)
    assert model.results.params.tolist() == approx(model.coefficients.tolist(), abs=1e-8)  # two solvers
    assert len(rows) == case["in_sample"]["n"]


def test_counts_and_rates(fitted):
    case, _, rows, truth = fitted
    for expected in case["in_sample"]["at"]:
        matrix = ce.confusion_matrix(truth, rows["probability"], event=case["event"], threshold=expected["threshold"])
        for name in expected.keys() - {"threshold"}:
            if expected[name] is None:
                with pytest.warns(ce.ClassevalWarning):
                    assert np.isnan(getattr(matrix, name))
            else:
                assert getattr(matrix, name) == approx(expected[name], rel=1e-6), name


def test_curve(fitted):
    case, _, rows, truth = fitted
    expected = case["in_sample"]
    curve = ce.roc_curve(truth, rows["probability"], event=case["event"])
    assert curve.auc == approx(expected["auc"], abs=1e-6)
    assert curve.auc_interval() == approx(expected["auc_delong_ci95"], abs=1e-6)
    assert len(curve.to_frame()) == expected["distinct_scores"] + 1
    best = ce.confusion_matrix(truth, rows["probability"], event=case["event"], threshold=curve.best_threshold())
    assert {"sensitivity": best.sensitivity, "specificity": best.specificity} == approx(expected["youden"])


def test_cross_validation(fitted):
    case, _, rows, _ = fitted
    summary = ce.cross_validate(case["formula"], rows, event=case["event"], folds=np.arange(len(rows)) % 10).summary
    assert summary["mean"].to_dict() == approx(case["cv_mean"], abs=1e-6)
    assert summary["std_err"].to_dict() == approx(case["cv_std_err"], abs=1e-6)


@pytest.mark.parametrize("case", R["delong_paired"], ids=str)
def test_paired_test(case):
    days = table(case).dropna(subset=[*case["predictors"], "RainTomorrow"])
    models = [ce.fit_logistic(f"RainTomorrow ~ {name}", days, event="Yes") for name in case["predictors"]]
    test = ce.compare_auc(days["RainTomorrow"], *(model.augment(days)["probability"] for model in models), event="Yes")
    assert [test.auc_a, test.auc_b, test.z, test.p_value] == approx(
        [*case["auc"], case["z"], case["p_value"]], rel=1e-6
    )


@pytest.mark.filterwarnings("error")
def test_lasso():
    (case,) = R["lasso"]
    lasso = ce.tune_lasso(
        "type ~ .", table(case), event="spam", penalties=case["penalties"], folds=np.arange(4601) % 10
    )
    assert lasso.results["mean"].tolist() == approx(case["cv_auc_mean"], abs=1e-4)
    assert lasso.results["std_err"].tolist() == approx(case["cv_auc_std_err"], abs=1e-4)
    assert lasso.results["nonzero"].tolist() == case["nonzero"]
    assert (lasso.best_penalty, lasso.one_se_penalty) == (case["best_penalty"], case["one_se_penalty"])
    coefficients = lasso.model(lasso.one_se_penalty).coefficients
    # glmnet stops iterating about 1e-6 short of the optimum.
    assert coefficients.tolist() == approx(list(case["coefficients_at_one_se"].values()), abs=2e-6)
