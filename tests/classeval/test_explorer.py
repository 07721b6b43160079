import json

import numpy as np
import pytest
from pytest import approx

import classeval as ce
from classeval.exercises import ten_days

TINY = ten_days()["rain"], ten_days()["probability"]


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_every_stop_holds_the_counts_of_its_rule(dtype):
    rained, hundredths = TINY[0] == "Yes", (100 * TINY[1]).round()
    scene = ce.explore_threshold(TINY[0], TINY[1].astype(dtype), event="Yes").scene
    assert [stop["threshold"] for stop in scene["stops"]] == approx(np.linspace(0, 1, 101))
    for position, stop in enumerate(scene["stops"]):
        tp, fp = (int((hundredths[rows] >= position).sum()) for rows in (rained, ~rained))
        assert [int(stop["text"][name]) for name in ("tp", "fp", "fn", "tn")] == [tp, fp, 4 - tp, 6 - fp]
        assert stop["point"] == approx([fp / 6, tp / 4])
        assert list(stop["rates"].values()) == approx([tp / 4, 1 - fp / 6, (tp + 6 - fp) / 10, 0.6])


def test_the_bars_right_of_every_cut_add_up_to_its_rates():
    scene = ce.explore_threshold([0, 1, 1, 0, 1], [0, 0.752, 0.75, 0.29, 1]).scene
    points = {stop["threshold"]: stop["point"] for stop in scene["stops"]}
    for threshold, point in points.items():
        bar = scene["edges"].index(threshold)
        assert [sum(scene["other_shares"][bar:]), sum(scene["event_shares"][bar:])] == approx(point)


def test_many_scores_make_a_small_scene_with_the_same_curve():
    random = np.random.default_rng(0)
    truth = random.random(100_000) < 0.3
    score = random.beta(2 + 2 * truth, 3).clip(0.3)  # the clip makes one long tie
    scene = ce.explore_threshold(truth, score).scene
    assert (scene["event"], scene["other"]) == ("event", "non-event")
    assert len(json.dumps(scene, allow_nan=False)) < 100_000
    curve, (x, y) = ce.roc_curve(truth, score), np.array(scene["curve"]).T
    assert np.trapezoid(y, x) == approx(curve.auc, abs=1e-4)
    assert (x[0], y[0], x[-1], y[-1]) == (0, 0, 1, 1)
    assert x[-2] == approx(curve.false_positive_rate[-2], abs=1e-5)


@pytest.mark.parametrize("score", [[-3.2, 0.4, 7.7], [0, 5000, 90_000], [-0.003, -0.002, -0.001], [5, 5, 5]])
def test_the_slider_covers_scores_that_are_not_probabilities(score):
    scene = ce.explore_threshold([0, 1, 1], score).scene
    assert (scene["stops"][0]["point"], scene["stops"][-1]["point"]) == ([1, 1], [0, 0])
    assert np.diff([stop["threshold"] for stop in scene["stops"]]) == approx(scene["step"])
    assert sum(scene["event_shares"]) == sum(scene["other_shares"]) == 1


@pytest.mark.parametrize(("threshold", "start"), [(0.5, 50), (0.246, 25), (-1, 0), (np.inf, 100)])
def test_it_starts_at_the_nearest_stop(threshold, start):
    assert ce.explore_threshold(*TINY, event="Yes", threshold=threshold).scene["start"] == start


def test_where_no_script_runs_there_is_a_described_still_and_a_line_on_the_slider():
    shown, metadata = ce.explore_threshold(*TINY, event="Yes", threshold=0.3)._repr_mimebundle_()
    assert "TP 4, FP 3, FN 0, TN 3" in metadata["image/png"]["alt"]
    assert shown["image/png"] in shown["text/html"] and "To get the slider" in shown["text/html"]


def test_bad_input_is_explained():
    with pytest.raises(ce.ClassevalError, match="no case in truth is the event"):
        ce.explore_threshold([0, 0], [0.1, 0.2])
    with pytest.raises(ce.ClassevalError, match="threshold must be one number"):
        ce.explore_threshold(*TINY, event="Yes", threshold=None)
    with pytest.raises(ce.ClassevalError, match="too close together"):
        ce.explore_threshold([0, 1], [1e12, 1e12 + 1])
