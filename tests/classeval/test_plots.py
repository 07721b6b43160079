import subprocess
import sys

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from pytest import approx
from sklearn import metrics

import classeval as ce
from classeval.exercises.cases import sunshine_days, ten_days

TINY = ten_days()["rain"], ten_days()["probability"]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def sydney():
    days = sunshine_days()
    return days["RainTomorrow"], days["probability"]


@pytest.fixture(scope="module")
def lasso():
    formula = "RainTomorrow ~ Sunshine + Humidity3pm + Rainfall + MinTemp + MaxTemp + Pressure9am + WindSpeed9am"
    return ce.tune_lasso(formula, ce.load_data("sydney"), event="Yes", penalties=[0.3, 0.1, 0.03, 0.001], folds=4)


def drawn(ax, gid):
    return [artist for artist in ax.get_children() if artist.get_gid() == gid]


def labelled(ax, start):
    (line,) = [line for line in ax.lines if line.get_label().startswith(start)]
    return line


def area(region):
    x, y = region.get_paths()[0].vertices.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def test_importing_classeval_loads_no_heavy_library():
    code = "import sys, classeval; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "classeval" in loaded
    assert not {"matplotlib", "seaborn", "scipy", "sklearn", "statsmodels"} & set(loaded)


def test_every_public_name_can_be_found():
    assert set(ce.__all__) <= set(dir(ce))
    assert [name for name in ce.__all__ if not callable(getattr(ce, name))] == ["forms", "hidden"]  # modules
    assert not hasattr(ce, "plot_nothing")


def test_every_plot_draws_on_the_given_axes_and_leaves_the_settings_alone(lasso):
    functions = [ce.plot_probabilities, ce.plot_rates, ce.plot_pairs, ce.plot_precision_recall, ce.plot_calibration]
    plots = [lambda ax, function=function: function(*TINY, event="Yes", ax=ax) for function in functions]
    plots += [lambda ax: ce.plot_cost(*TINY, event="Yes", cost_fp=1, cost_fn=2, ax=ax), lasso.plot, lasso.plot_path]
    plots += [ce.roc_curve(*TINY, event="Yes").plot, ce.confusion_matrix(*TINY, event="Yes").plot]
    figure, axes = plt.subplots(2, 5)
    before = dict(mpl.rcParams)
    for plot, ax in zip(plots, axes.flat, strict=True):
        assert plot(ax=ax) is ax
        assert ax.has_data() and ax.get_xlabel() and ax.get_ylabel()
    assert plt.get_fignums() == [figure.number]
    assert dict(mpl.rcParams) == before


@pytest.mark.parametrize("threshold", [0, 0.1, 0.5, 1])
def test_the_four_regions_have_the_four_rates_as_areas(sydney, threshold):
    ax = ce.plot_probabilities(*sydney, event="Yes", threshold=threshold)
    table = ce.confusion_matrix(*sydney, event="Yes", threshold=threshold)
    rates = {"TP": "sensitivity", "FN": "false_negative_rate", "TN": "specificity", "FP": "false_positive_rate"}
    for name, rate in rates.items():
        (region,) = drawn(ax, name)
        assert area(region) == approx(getattr(table, rate), abs=0.025)
        assert bool(region.get_hatch()) == name.startswith("F")
        assert f"{name} = {getattr(table, name.lower()):,} ({getattr(table, rate):.1%})" in [
            text.get_text() for text in ax.texts
        ]
    assert list(drawn(ax, "threshold")[0].get_xdata()) == [threshold, threshold]


def test_each_box_spans_its_own_class_quartiles(sydney):
    truth, score = sydney
    ax = ce.plot_probabilities(truth, score, event="Yes", kind="box", threshold=None)
    rows = {label.get_position()[1]: label.get_text() for label in ax.get_yticklabels()}
    assert sorted(rows.values()) == ["No", "Yes"] and not drawn(ax, "threshold")
    for box, median in zip(ax.patches, drawn(ax, "median"), strict=True):
        quartiles = score[truth == rows[round(box.get_center()[1])]].quantile([0.25, 0.5, 0.75]).tolist()
        assert [box.get_x(), median.get_segments()[0][0, 0], box.get_x() + box.get_width()] == approx(quartiles)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["density", "box"])
@pytest.mark.parametrize("score", [[0.3, 0.3, 0.3], [0, 1, 1], [-40, 7, 900], [5, 5, 5]])
def test_awkward_scores_and_labels_are_drawn_in_full(kind, score):
    ax = ce.plot_probabilities([r"$\x$", "$_$", "$_$"], score, event="$_$", kind=kind, threshold=np.inf)
    ax.figure.canvas.draw()
    assert ax.get_xlim()[0] < min(score) <= max(score) < ax.get_xlim()[1]


def test_confusion_cells_sit_under_the_right_labels():
    ax = ce.ConfusionMatrix(tp=602, fp=324, fn=588, tn=3108).plot(labels=["No", "Yes"])
    truths, predictions = ([label.get_text() for label in axis.get_ticklabels()] for axis in (ax.xaxis, ax.yaxis))
    cells = {
        (truths[text.get_position()[0]], predictions[text.get_position()[1]]): text.get_text().splitlines()[0]
        for text in ax.texts
    }
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Truth", "Prediction")
    assert cells == {
        ("No", "No"): "TN = 3,108",
        ("Yes", "No"): "FN = 588",
        ("No", "Yes"): "FP = 324",
        ("Yes", "Yes"): "TP = 602",
    }


def test_two_curves_share_one_diagonal_and_differ_in_more_than_colour(sydney):
    ax = ce.roc_curve(*sydney, event="Yes").plot(label="Sydney")
    ce.roc_curve(*TINY, event="Yes").plot(label="Ten days", ax=ax)
    first, second = drawn(ax, "roc")
    for line, cases in [(first, sydney), (second, TINY)]:
        x, y, _ = metrics.roc_curve(*cases, pos_label="Yes", drop_intermediate=False)
        assert line.get_xydata() == approx(np.column_stack([x, y]))
    assert first.get_linestyle() != second.get_linestyle() and first.get_color() != second.get_color()
    assert [line.get_xydata().tolist() for line in drawn(ax, "diagonal")] == [[[0, 0], [1, 1]]]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["Sydney", "Ten days"]


def test_marks_follow_the_rule_and_the_shading_is_the_auc():
    ax = ce.roc_curve(*TINY, event="Yes").plot(
        mark={"on a score": 0.5, "between": 0.55, "all": 0, "none": 1}, shade=True
    )
    points = np.vstack([mark.get_offsets() for mark in drawn(ax, "mark")])
    assert points.tolist() == [[2 / 6, 3 / 4], [2 / 6, 2 / 4], [1, 1], [0, 0]]
    assert [text.get_text() for text in ax.texts] == ["on a score", "between", "all", "none"]
    assert area(drawn(ax, "area")[0]) == approx(19.5 / 24)


def test_the_filled_share_of_the_pairs_is_the_auc(sydney):
    cells = ce.plot_pairs(*TINY, event="Yes").images[0].get_array()
    assert cells.tolist() == [[1] * 6, [1] * 6, [0, 0, 1, 1, 1, 1], [0, 0, 0.5, 1, 1, 1]]
    assert ce.plot_pairs(*sydney, event="Yes").images[0].get_array().mean() == approx(ce.roc_auc(*sydney, event="Yes"))


@pytest.mark.parametrize("threshold", [0, 0.12, 0.3, 0.31, 0.5, 0.9, 0.95, 1])
def test_steps_show_the_value_at_any_threshold(threshold):
    def height(line):
        assert line.get_drawstyle() == "steps-pre"
        return line.get_ydata()[np.searchsorted(line.get_xdata(), threshold)]

    table = ce.confusion_matrix(*TINY, event="Yes", threshold=threshold)
    ax = ce.plot_rates(*TINY, event="Yes")
    for rate in ("sensitivity", "specificity", "accuracy"):
        assert height(labelled(ax, rate.title())) == approx(getattr(table, rate))
    assert labelled(ax, "No-information").get_ydata()[0] == 0.6
    ax = ce.plot_cost(*TINY, event="Yes", cost_fp=1, cost_fn=4)
    assert height(ax.lines[0]) == approx((table.fp + 4 * table.fn) / 10)
    assert drawn(ax, "cheapest")[0].get_offsets().tolist() == [[0.3, 0.3]]


def test_precision_and_recall_agree_with_scikit_learn(sydney):
    precision, recall, _ = metrics.precision_recall_curve(*sydney, pos_label="Yes")
    (line,) = drawn(ce.plot_precision_recall(*sydney, event="Yes"), "precision")
    assert line.get_xydata() == approx(np.column_stack([recall, precision])[-2::-1])


def test_calibration_keeps_ties_in_one_group():
    (line,) = drawn(ce.plot_calibration(*TINY, event="Yes", bins=2), "calibration")
    assert line.get_xydata() == approx(np.array([[1.05 / 5, 1 / 5], [3.5 / 5, 3 / 5]]))
    (line,) = drawn(ce.plot_calibration([1, 0, 0, 0], [0.2] * 4), "calibration")
    assert line.get_xydata().tolist() == [[0.2, 0.25]]


def test_the_lasso_plots_show_the_results_and_both_choices(lasso):
    tuning, path = lasso.plot(), lasso.plot_path()
    assert labelled(tuning, "Mean").get_xydata() == approx(lasso.results[["penalty", "mean"]].to_numpy())
    best = lasso.results.set_index("penalty").loc[lasso.best_penalty]
    assert labelled(tuning, "Best mean").get_ydata()[0] == approx(best["mean"] - best["std_err"])
    assert lasso.best_penalty != lasso.one_se_penalty
    for ax in (tuning, path):
        assert labelled(ax, "Best:").get_xdata()[0] == lasso.best_penalty
        assert labelled(ax, "One standard error").get_xdata()[0] == lasso.one_se_penalty
    spread = lasso.design.variables["Humidity3pm"].std(ddof=0)
    assert drawn(path, "Humidity3pm")[0].get_ydata() == approx(lasso.path["Humidity3pm"].to_numpy() * spread)
    legend = [text.get_text() for text in path.get_legend().get_texts()]
    assert legend[:2] == ["Sunshine", "Humidity3pm"] and "2 more" in legend


def test_a_shown_figure_carries_its_description_as_text(monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda data, **options: shown.append((data, options)))
    ce.plot_rates(*TINY, event="Yes")
    ce.show_figure("Rates when p < c")
    (image, options), (caption, _) = shown
    assert image["image/png"].startswith("iVBOR") and options["metadata"]["image/png"]["alt"] == "Rates when p < c"
    assert "p &lt; c" in caption["text/html"] and not plt.get_fignums()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ce.plot_probabilities(*TINY, event="Yes", kind="violin"), "kind must be"),
        (lambda: ce.plot_probabilities(*TINY, event="Yes", threshold="half"), "threshold must be one number"),
        (lambda: ce.plot_probabilities(*TINY), "Say which class is the event"),
        (lambda: ce.plot_probabilities([1, 1], [0.2, 0.3]), "every case in truth is the event"),
        (lambda: ce.plot_rates(*TINY, event="Yes", ax=plt.subplots(2)[1]), "one matplotlib Axes"),
        (lambda: ce.plot_pairs([0, 1] * 3000, range(6000)), "9,000,000 pairs are too many"),
        (lambda: ce.plot_calibration([0, 1], [3, 4]), "outside 0 to 1"),
        (lambda: ce.plot_calibration(*TINY, event="Yes", bins=0), "bins must be"),
        (lambda: ce.roc_curve(*TINY, event="Yes").plot(mark=["high"]), "in mark must be one number"),
        (lambda: ce.confusion_matrix(*TINY, event="Yes").plot(labels="No"), "labels must name"),
        (lambda: ce.show_figure("Nothing"), "no figure to show"),
        (lambda: ce.show_figure(" "), "needs a sentence"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ce.ClassevalError, match=message):
        call()
