"""The homework's visible checks, and the comparison that the lessons and the judge share."""

import linecache
import sys
from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from pytest import approx

import classeval as ce
from classeval.checks.compare import diagnose
from classeval.forms.boxplot import boxes
from classeval.mistakes import auc_slips, rate_slips

LECTURE = ce.ConfusionMatrix(tp=602, fp=324, fn=588, tn=3108)


@pytest.mark.parametrize(
    ("rate", "given", "name"),
    [
        ("sensitivity", 0.650, "predicted total"),
        ("specificity", 0.841, "predicted total"),
        ("false_positive_rate", 0.350, "predicted total"),
        ("sensitivity", 0.906, "other class"),
        ("sensitivity", 0.494, "complement"),
        ("specificity", 0.094, "complement"),
        ("sensitivity", 50.6, "percent"),
        ("no_information_rate", 0.5, "one half"),
        ("no_information_rate", 0.257, "smaller class"),
        ("no_information_rate", 0.800, "predicted class"),
    ],
)
def test_the_lectures_slips(rate, given, name):
    assert diagnose(given, getattr(LECTURE, rate), rate_slips(LECTURE, rate)).slip.name == name


def test_auc_slips():
    values = {slip.name: slip.value for slip in auc_slips([1, 1, 0, 0], [0.9, 0.4, 0.4, 0.1])}
    assert values == {"reversed": 0.125, "ties ignored": 0.75, "ties in full": 1, "hard labels": 0.75, "percent": 87.5}


@pytest.mark.parametrize(
    "given", [[0.25, 1], (0.25, 1.0), np.array([[0.25], [1]]), pd.Series([0.25, 1], index=["a", "b"])]
)
def test_containers_do_not_matter(given):
    assert diagnose(given, [0.2504, 1]).right


@pytest.mark.parametrize("given", [0.251, np.nan, np.inf, None, "0.25", [0.25, 0.25], [], 10**400, object()])
def test_wrong_values_are_wrong(given):
    assert not diagnose(given, 0.25).right


@pytest.mark.parametrize(
    ("answer", "check", "told"),
    [
        ("", "has_form('proportion', 'x')", "✗ x: not attempted"),
        ("x = 39.4", "has_form('proportion', 'x')", "✗ x: wrong form"),
        ("x = '0.4'", "has_form('proportion', 'x')", "✗ x: wrong form"),
        ("x = map(float, [0, 1])", "has_form('2 proportions', 'x')", "✗ x: wrong form"),
        ("x = 2.5", "has_form('count', 'x')", "✗ x: wrong form"),
        ("x = 'free'", "has_form('names', 'x')", "✗ x: wrong form"),
        ("x = 3", "has_form('boxplot', 'x')", "✗ x: wrong form"),
        (
            "x = 0.99",
            "has_form('proportion', 'x')",
            "✓ x is one number between 0 and 1. Whether it is right is checked only",
        ),
        ("def f(x): raise NotImplementedError()", "example('f', [1], gives=2)", "✗ f: not attempted"),
        ("def f(x): return 3", "example('f', [1], gives=2)", "should give 2"),
        ("def f(x): return 1 / 0", "example('f', [1], gives=2)", "raised ZeroDivisionError"),
        (
            "def f(x): return 2",
            "example('f', [1], gives=2, untested='zero')",
            "✓ f works on the small example. Grading also tries zero",
        ),
        (
            "from classeval import roc_auc as f",
            "example('f', [[0, 1], [0, 1]], gives=1, from_scratch=True)",
            "from scratch",
        ),
        ("def f(x):\n import sklearn.metrics.cluster\n return 2", "example('f', [1], gives=2, from_scratch=True)", "✓"),
    ],
)
def test_visible_checks(answer, check, told, capsys):
    exec(f"{answer}\nfrom classeval.checks import visible\nvisible.{check}", {"__name__": "__main__"})
    shown = capsys.readouterr()
    assert told in (shown.out if told.startswith("✓") else shown.err)  # Validate looks at stderr


ROWS = pd.DataFrame({"kind": ["real"] * 5 + ["spam"] * 5, "p": [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.9, 1]})


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "draw",
    [
        lambda: sns.boxplot(ROWS, x="kind", y="p"),
        lambda: sns.boxplot(ROWS, y="kind", x="p", hue="kind", legend=True, fill=False),
        lambda: sns.stripplot(ROWS, x="kind", y="p", ax=sns.boxplot(ROWS, x="kind", y="p", showmeans=True)),
        lambda: sns.boxplot(ROWS, hue="kind", y="p"),
        lambda: sns.catplot(ROWS, x="kind", y="p", kind="box"),
        lambda: ROWS.boxplot("p", by="kind"),
        lambda: ROWS.plot.box(by="kind"),
        lambda: ROWS.plot.box(by="kind", patch_artist=True).iloc[0].axhspan(0.5, 1).figure,
        lambda: ce.plot_probabilities(ROWS["kind"], ROWS["p"], event="spam", kind="box"),
    ],
)
def test_boxes_are_read_whoever_drew_them(draw):
    plt.close("all")
    assert np.array(boxes(draw())["quartiles"]) == approx(np.array([[0.1, 0.3], [0.6, 0.9]]))
    plt.close("all")


@pytest.mark.parametrize(
    ("form", "fits", "does_not"),
    [
        ("count", 3.0, 3.5),
        ("proportion", np.float32(0.5), 50),
        ("true or false", np.True_, 1),
        ("text", "Yes", 1),
        ("names", {"a", "b"}, [1]),
        ("2 proportions", pd.Series([0, 1]), [0, 1, 1]),
        ("number per row of rows", [5, 6, 7], [5, 6]),
        ("dictionary", {"a": 1}, (1,)),
        (pd.DataFrame, pd.DataFrame(), {}),
    ],
)
def test_a_check_names_its_question_and_knows_each_form(form, fits, does_not, capsys):
    names = {"ce": ce, "form": form, "good": fits, "bad": does_not, "rows": [1, 2, 3]}
    exec("ce.check('9z', good=form, bad=form, absent=form)", names)
    shown = capsys.readouterr()
    assert shown.out.startswith("✓ 9z. good is")
    assert "✗ 9z. bad: wrong form" in shown.err and "✗ 9z. absent: not attempted" in shown.err


PLOT = "fig, x = plt.subplots()\n"
EXAMPLE = "check_function('1', 'x', [1], gives={'a': 1, 'b': 0}"
LIBRARY = "ce.roc_auc([0, 1], [0, 1])"


@pytest.mark.parametrize(
    ("answer", "check", "told"),
    [
        ("n_spams = 3", "check('1', n_spam='count'", "You have set n_spams. Rename it n_spam"),
        ("x = 1 / 0", "check('1', x='count'", "stopped with ZeroDivisionError"),
        ("raise NotImplementedError()\nx = 1", "check('1', x='count'", "still has the line raise"),
        ("x = np.full((3, 2), 0.5)", "check('1', x='3 proportions'", "You gave 2 columns"),
        ("x = np.ones((1, 4))", "check('1', x='number'", "You gave 4 values"),
        ("x = ce.load_data('spam')", "check('1', x='proportions'", "a whole table, with 58 columns"),
        ("x = '0.39'", "check('1', x='proportion'", "the text '0.39'"),
        ("def x(a):\n    print(a)", EXAMPLE, "prints its result, and returns nothing"),
        ("def x(a):\n    pass", EXAMPLE, "not attempted"),
        ("def x(a):\n    raise NotImplementedError()\n    return a", EXAMPLE, "still has the line raise"),
        ("def x(a):\n    return 1, 0", EXAMPLE, "returns a tuple. Return a dictionary"),
        ("def x(a):\n    return Counter('a')", EXAMPLE, "✓"),
        (f"def x(a):\n    y = {LIBRARY}\n    print(y)\n    return Counter('a')", EXAMPLE + ", from_scratch=True", "✓"),
        (
            f"def x(a):\n    y = {LIBRARY}\n    print(y)\n    return dict(a=y)",
            EXAMPLE + ", from_scratch=True",
            "from scratch",
        ),
        (PLOT, "check('1', x='boxplot'", "Your Axes is empty"),
        (
            PLOT + "x.boxplot([[1, 2], [3, 4]]); x.set_ylabel('p')",
            "check('1', x='labelled boxplot'",
            "called '1' and '2'",
        ),
        (
            PLOT + "x.boxplot([[1, 2], [3, 4]], tick_labels='a b'.split())",
            "check('1', x='labelled boxplot'",
            "axis has no label",
        ),
        (PLOT + "x.plot([0, 0.2, 1], [0, 0.7, 1]); x.set_xlabel('x')", "check('1', x='1 curve'", "label on the y axis"),
    ],
)
def test_a_check_names_the_actual_fault(answer, check, told, capsys, monkeypatch):
    names = {"__name__": "__main__", "ce": ce, "np": np, "plt": plt, "Counter": Counter, "In": [answer, "ce.check"]}
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, answer.splitlines(keepends=True), "<cell>"))
    monkeypatch.setattr(sys, "last_value", None, raising=False)
    try:
        exec(compile(answer, "<cell>", "exec"), names)
    except Exception as error:
        sys.last_value = error  # as IPython does
    exec(f"ce.{check})", names)
    plt.close("all")
    assert told in "".join(capsys.readouterr())


def test_the_summary_says_when_it_cannot_read_the_written_answers(capsys, monkeypatch):
    monkeypatch.setattr("classeval.checks.progress._checked", {})
    monkeypatch.setenv("JPY_SESSION_NAME", "moved.ipynb")
    exec("x = 1\nce.check('1a', x='count')\nce.check('1b', y='count')\nce.summary()", {"ce": ce})
    shown = capsys.readouterr().out
    assert "✓ 1a  ready\n○ 1b  open: y" in shown and "leaves out the written answers" in shown
