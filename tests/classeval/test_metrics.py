import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics

import classeval as ce

# Few distinct scores, so that ties and scores on the threshold are the usual case.
SCORES = st.sampled_from([0.0, 0.1, 0.25, 0.5, 0.75, 1.0]) | st.floats(0, 1)
CASES = st.lists(st.tuples(st.booleans(), SCORES), min_size=2, max_size=40).filter(
    lambda cases: len({truth for truth, _ in cases}) == 2
)


def test_the_lectures_table():
    table = ce.ConfusionMatrix(tp=602, fp=324, fn=588, tn=3108)
    rates = table.accuracy, table.sensitivity, table.specificity, table.no_information_rate
    assert rates == approx((0.803, 0.506, 0.906, 0.743), abs=5e-4)
    assert (table.false_negative_rate, table.false_positive_rate) == approx((0.494, 0.094), abs=5e-4)
    assert table.to_frame().to_numpy().tolist() == [[3108, 588], [324, 602]]
    assert "TP = 602" in repr(table) and "FN = 588" in table._repr_html_()


@given(CASES)
def test_auc_is_the_share_of_ordered_pairs(cases):
    truth, score = zip(*cases, strict=True)
    pairs = [(a > b) + (a == b) / 2 for event, a in cases if event for other, b in cases if not other]
    assert ce.roc_auc(truth, score) == approx(np.mean(pairs))
    assert ce.roc_curve(truth, score).auc == approx(np.mean(pairs))
    assert ce.roc_auc(truth, -np.array(score)) == approx(1 - np.mean(pairs))
    assert ce.roc_auc(truth, score, event=False) == approx(1 - np.mean(pairs))


@given(CASES, st.randoms())
def test_curve_agrees_with_scikit_learn_in_any_row_order(cases, random):
    fpr, tpr, thresholds = metrics.roc_curve(*zip(*cases, strict=True), drop_intermediate=False)
    random.shuffle(cases)
    frame = ce.roc_curve(*zip(*cases, strict=True)).to_frame()
    assert frame.to_numpy() == approx(np.column_stack([thresholds, tpr, 1 - fpr]))


@given(CASES, SCORES)
def test_counts_agree_with_scikit_learn(cases, threshold):
    truth, score = zip(*cases, strict=True)
    table = ce.confusion_matrix(truth, score, threshold=threshold)
    predicted = [value >= threshold for value in score]
    assert [table.tn, table.fp, table.fn, table.tp] == metrics.confusion_matrix(truth, predicted).ravel().tolist()
    assert ce.classify(score, threshold=threshold).tolist() == predicted


@given(CASES, st.integers(1, 9), st.integers(0, 9))
def test_cheapest_threshold_is_cheapest(cases, cost_fp, cost_fn):
    truth, score = zip(*cases, strict=True)

    def cost(threshold):
        table = ce.confusion_matrix(truth, score, threshold=threshold)
        return cost_fp * table.fp + cost_fn * table.fn

    best = ce.roc_curve(truth, score).best_threshold(cost_fp=cost_fp, cost_fn=cost_fn)
    assert cost(best) == min(map(cost, [*score, math.inf]))


def test_constant_scores():
    curve = ce.roc_curve([0, 1, 1, 0], [0.3] * 4)
    assert (curve.auc, len(curve.to_frame()), curve.auc_interval()) == (0.5, 2, (0.5, 0.5))


def test_a_score_does_not_differ_from_itself():
    test = ce.compare_auc([0, 1, 1, 0], [1, 2, 3, 4], [10, 20, 30, 40])
    assert (test.z, test.p_value) == (0, 1)


@pytest.mark.parametrize(
    ("truth", "event"),
    [
        (["a", "b", "b"], "b"),
        (np.array(["a", "b", "b"]), "b"),
        ([0.0, 1.0, 1.0], None),
        ([2, 1, 1], 1),
        *[(pd.Series(["a", "b", "b"], dtype=dtype), "b") for dtype in (object, "string", "category")],
        *[(pd.Series([0, 1, 1]).astype(dtype), None) for dtype in ("uint8", "Int64", "boolean", bool, "category")],
    ],
)
@pytest.mark.parametrize("dtype", ["float32", "Float64", object])
def test_ordinary_dtypes(truth, event, dtype):
    score = pd.Series([0.1, 0.7, 0.2], dtype=dtype)
    assert ce.confusion_matrix(truth, score, event=event, threshold=0.7) == ce.ConfusionMatrix(tp=1, fp=0, fn=1, tn=1)


@pytest.mark.parametrize("metric", [ce.roc_auc, ce.roc_curve, ce.confusion_matrix])
@pytest.mark.parametrize(
    ("truth", "score", "event", "message"),
    [
        (["No", "Yes"], [0, 1], None, "which class is the event.*'No', 'Yes'"),
        ([1, 2], [0, 1], None, "which class is the event"),
        (["No", "Yes"], [0, 1], "yes", "not a label.*'No', 'Yes'"),
        (["Yes", "Yes"], [0, 1], "yes", "not a label"),
        (["No", "Yes", "Maybe"], [0, 1, 1], "Yes", "two classes"),
        ([0.2, 0.4, 0.9], [0, 1, 1], None, "come first"),
        (["No", math.nan], [0, 1], "Yes", "1 missing"),
        ([0, 1], [0.5, None], None, "1 missing"),
        ([0, 1], [0.5, math.inf], None, "not finite"),
        ([0, 1], ["low", "high"], None, "must hold numbers"),
        ([0, 1], [0.5], None, "truth has 2 and score has 1"),
        ([0, 1], np.eye(2), None, "Pick one column"),
        ([], [], None, "empty"),
        (pd.Series([0, 1]), pd.Series([0, 1], index=[1, 0]), None, "different indexes"),
    ],
)
def test_bad_input_names_the_cause(metric, truth, score, event, message):
    with pytest.raises(ce.ClassevalError, match=message):
        metric(truth, score, event=event)


def test_an_empty_denominator_is_nan_with_a_reason():
    table = ce.confusion_matrix(["No", "No"], [0.1, 0.9], event="Yes")
    with pytest.warns(ce.ClassevalWarning, match="no case is truly an event"):
        assert math.isnan(table.sensitivity)
    assert table.specificity == 0.5


def test_large_numpy_counts_do_not_overflow():
    many = np.int32(2_000_000)
    assert ce.ConfusionMatrix(tp=3 * many, fp=many, fn=many, tn=3 * many).mcc == approx(0.5)
