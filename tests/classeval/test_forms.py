"""Each form: what is right whatever it looks like, what is still wrong, and what the student is told."""

import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn import linear_model, pipeline, preprocessing
from sklearn.datasets import load_iris

import classeval as ce
from classeval.checks.asking import form_for
from classeval.checks.hidden import reduced
from classeval.forms.compare import USUAL
from classeval.roc_forms import letters_of

pytestmark = pytest.mark.filterwarnings("ignore")

LIBRARIES = {"sns": sns, "sm": sm, "smf": smf} | vars(linear_model) | vars(pipeline) | vars(preprocessing)
IRIS = load_iris()
ROWS = pd.DataFrame(IRIS.data, columns=list("abcd")).assign(
    kind=IRIS.target_names[IRIS.target], code=2 * IRIS.target + 4
)
ROWS["big"] = ROWS["a"] > 5.8
SUMMARY = ROWS.groupby("kind")["c"].agg(["mean", "std"])
MEANS, X = SUMMARY["mean"], ROWS[["a", "b"]]
BY_TWO = ROWS.groupby(["kind", "big"])["c"].mean()
BY_CODE = ROWS.groupby("code")["c"].agg(["mean", "std"])
LOADINGS = pd.Series({"a": 0.52, "b": -0.27, "c": 0.58})
GRID = np.linspace(0, 3, 200)


def drawn(draw):
    plt.close("all")
    ax = plt.subplots()[1]
    draw(ax)
    return ax


def by_kind(column):
    return [group[column] for _, group in ROWS.groupby("kind")]


# The form, the reference's value, and the code of other answers: those that are right, and those that are wrong with
# some words of what is said about them. A plot's code draws on `ax`.
CASES = {
    "table": (
        "table",
        "SUMMARY",
        [
            "SUMMARY.sort_values('std', ascending=False)[['std', 'mean']].round(3)",
            "SUMMARY.reset_index()",
            "SUMMARY.reset_index().iloc[::-1].reset_index()",
            "SUMMARY.rename_axis(None).rename(columns=str.title, index=str.upper)",
            "SUMMARY.reset_index(names='species')",
            "ROWS.groupby('kind').agg({'c': ['mean', 'std']})",
            "ROWS.groupby('kind').agg({'c': ['mean', 'std']}).reset_index()",
        ],
        {
            "SUMMARY.set_axis(np.roll(SUMMARY.index, 1))": "right, but beside other labels",
            "SUMMARY.set_axis(['std', 'mean'], axis=1)": "`mean` are not right",
            "SUMMARY.iloc[:2]": "The row `virginica` is missing",
            "SUMMARY[['mean']]": "`std` is missing",
            "SUMMARY.assign(n=50)": "`n` was not asked for",
            "SUMMARY.reset_index(drop=True)": "is missing",
            "pd.concat([SUMMARY, SUMMARY.iloc[:1]])": "has 4 row(s)",
            "SUMMARY.to_numpy()": "You gave a ndarray",
        },
    ),
    "table with keys in columns": ("table", "SUMMARY.reset_index()", ["SUMMARY", "SUMMARY.iloc[::-1]"], {}),
    "table with numbers for keys": (
        "table",
        "BY_CODE",
        ["BY_CODE.reset_index().iloc[::-1]", "BY_CODE.rename_axis(None)", "BY_CODE.set_axis(['4', '6', '8'])"],
        {"BY_CODE.set_axis([8, 6, 4])": "beside other labels", "BY_CODE.reset_index(drop=True)": "missing"},
    ),
    "table with unnamed numbers for keys": (
        "table",
        "BY_CODE.rename_axis(None)",
        ["BY_CODE.reset_index()"],
        {"BY_CODE.set_axis([8, 6, 4])": "beside other labels"},
    ),
    "some rows": ("table", "X[X.a > 7.5]", ["X[X.a > 7.5].sort_values('b').reset_index(drop=True)"], {"X[:6]": ""}),
    "series": (
        "table",
        "BY_TWO",
        ["BY_TWO.reset_index(name='average')", "BY_TWO.swaplevel().sort_index()", "BY_TWO.to_frame()"],
        {"BY_TWO.droplevel(1)": "not labelled", "BY_TWO * 2": "not right"},
    ),
    "crosstab": (
        "table",
        "pd.crosstab(ROWS.kind, ROWS.big)",
        ["ROWS.groupby(['kind', 'big']).size().unstack(fill_value=0).astype(float).iloc[::-1, ::-1]"],
        {"pd.crosstab(ROWS.kind, ~ROWS.big)": "not right"},
    ),
    "dates": (
        "table",
        "pd.Series([1, 2], pd.to_datetime(['2027-01-01', '2027-01-02']))",
        ["{'2027-01-02': 2, '2027-01-01': 1}"],
        {"pd.Series([1, 2], pd.to_datetime(['2027-01-02', '2027-01-01']))": "beside other labels"},
    ),
    "ordered table": ("ordered table", "SUMMARY", ["SUMMARY.reset_index()"], {"SUMMARY.iloc[::-1]": "another order"}),
    "small alone": ("number", "0.0002", ["0.000204"], {"0": ""}),
    "small in a list": ("numbers", "[0.0002, 0.00001]", ["(0.000204, 0.00001)"], {"[0, 0]": ""}),
    "small in a table": ("table", "pd.DataFrame({'p': [0.0002, 0.00001]})", [], {"pd.DataFrame({'p': [0, 0]})": ""}),
    "coefficients": (
        "numbers",
        "pd.Series({'Intercept': 1, 'a': 2, 'b': 3})",
        ["pd.Series({'b': 3, 'const': 1, 'a': 2})", "[1, 2, 3]", "pd.Series({'const': 1, 'x1': 2, 'x2': 3})"],
        {"pd.Series({'Intercept': 1, 'b': 2, 'a': 3})": "", "[1, 3, 2]": ""},
    ),
    "clusters": (
        "clusters",
        "[0, 0, 1, 2, 1]",
        ["np.array([2, 2, 0, 1, 0])", "pd.Series(list('xxyzy'))"],
        {"[0, 1, 1, 2, 1]": "other groups", "[0, 0, 1, 1, 1]": "2 group(s)", "[0, 1, 2, 3, 4]": "5 group(s)"},
    ),
    "direction": (
        "direction",
        "LOADINGS",
        ["-LOADINGS", "-LOADINGS.to_numpy()", "-LOADINGS.iloc[::-1]"],
        {"LOADINGS.abs()": "not only some", "2 * LOADINGS": ""},
    ),
    "choice": (
        "choice",
        "'b'",
        ["'(b)'", "' B. '", "['b']"],
        {"'a'": "You chose a", "'z'": "There is no option 'z'", "'a, b'": "You chose 2 options", "2": "no option"},
    ),
    "choices": (
        "choices of a to d",
        "['a', 'c']",
        ["['C', 'A']", "'c and a'", "'(a), (c)'", "'AC'", "{'a', 'c'}"],
        {"list('abcd')": "chose 2 option(s) that do not", "['a']": "left out 1", "['a', 'e']": "no option 'e'"},
    ),
    "choice of words": (ce.forms.Choice(["reject", "retain"]), "'reject'", ["'Reject.'"], {"'accept'": "no option"}),
    "regression": (
        ce.forms.model(on=X),
        "smf.ols('c ~ a + b', ROWS).fit()",
        [
            "LinearRegression().fit(X[['b', 'a']], ROWS.c)",
            "LinearRegression().fit(X.to_numpy(), ROWS[['c']])",
            "make_pipeline(StandardScaler(), LinearRegression()).fit(X, ROWS.c)",
            "sm.OLS(ROWS.c, sm.add_constant(X, prepend=False)).fit()",
            "sm.OLS(ROWS.c.to_numpy(), sm.add_constant(X.to_numpy())).fit()",
        ],
        {
            "LinearRegression()": "not fitted",
            "smf.ols('c ~ a + b', ROWS)": "not fitted",
            "sm.OLS(ROWS.c, X).fit()": "predicts other values",
            "Ridge().fit(X, ROWS.c)": "predicts other values",
            "smf.ols('c ~ a', ROWS).fit()": "predicts other values",
            "smf.ols('c ~ a + d', ROWS).fit()": "cannot predict from the columns a, b",
        },
    ),
    "regression on a category": (
        ce.forms.model(on=ROWS[["a", "kind"]]),
        "smf.ols('c ~ a + kind', ROWS).fit()",
        ["LinearRegression().fit(pd.get_dummies(ROWS[['a', 'kind']], drop_first=True), ROWS.c)"],
        {},
    ),
    "classifier": (
        ce.forms.model(on=ROWS[["b", "d"]]),
        "sm.Logit(ROWS.big, sm.add_constant(ROWS[['b', 'd']])).fit(disp=0)",
        ["LogisticRegression(C=np.inf).fit(ROWS[['b', 'd']], ROWS.big)", "ce.fit_logistic('big ~ b + d', ROWS)"],
        {"LogisticRegression().fit(ROWS[['b', 'd']], ROWS.big)": "penalty"},
    ),
    "scatter": (
        "scatter",
        "ax.scatter(ROWS.c, ROWS.d)",
        [
            "sns.scatterplot(ROWS.iloc[::-1], x='c', y='d', hue='kind', ax=ax)",
            "ROWS.plot.scatter('c', 'd', ax=ax)",
            "ax.plot(ROWS.c, ROWS.d, 'o'), ax.plot([1, 7], [0, 2])",
            "ax.scatter(ROWS.c, ROWS.d), sns.regplot(ROWS, x='c', y='d', ci=None, ax=ax)",
            "[ax.scatter(group.c, group.d) for _, group in ROWS.groupby('kind')]",
        ],
        {
            "ax.scatter(ROWS.d, ROWS.c)": "swapped the axes",
            "ax.scatter(ROWS.c, ROWS.b)": "other data",
            "ax.scatter(ROWS.c[:50], ROWS.d[:50])": "has 50 point(s)",
            "ax.plot(ROWS.c, ROWS.d)": "no separate points",
            "ax": "Your Axes is empty",
        },
    ),
    "labelled": (
        "labelled scatter",
        "ROWS.plot.scatter('c', 'd', ax=ax)",
        ["sns.scatterplot(ROWS, x='c', y='d', ax=ax)"],
        {"ax.scatter(ROWS.c, ROWS.d)": "no label"},
    ),
    "curve": (
        "line",
        "ax.plot(GRID, np.exp(-GRID))",
        [
            "sns.lineplot(x=GRID[::-7], y=np.exp(-GRID[::-7]), ax=ax), ax.axhline(0), ax.plot([0, 3], [1, 1])",
            "pd.Series(np.exp(-GRID), GRID).plot(ax=ax, marker='o')",
        ],
        {
            "ax.plot(np.exp(-GRID), GRID)": "swapped the axes",
            "ax.plot(GRID, np.exp(-1.1 * GRID))": "other values",
            "ax.plot(GRID[:99], np.exp(-GRID[:99]))": "which range",
            "ax.plot([0, 3], np.exp([0, -3]))": "other values",
            "ax.plot(GRID, np.exp(-GRID), GRID, GRID**2)": "other values",
        },
    ),
    "straight line": (
        "line",
        "ax.plot(GRID, 2 * GRID + 1)",
        ["ax.plot([-1, 2.5], [-1, 6]), ax.scatter([1], [2])"],
        {"ax.plot(GRID, 2 * GRID)": "other values"},
    ),
    "months": (
        "line",
        "ax.plot(pd.date_range('2027', periods=5, freq='MS'), [1, 4, 2, 8, 5])",
        ["pd.Series([1, 4, 2, 8, 5], pd.date_range('2027', periods=5, freq='MS')).plot(ax=ax)"],
        {},
    ),
    "histogram": (
        "histogram",
        "ax.hist(ROWS.a, bins=40)",
        [
            *(f"ax.hist(ROWS.a, bins={bins})" for bins in (5, 9, 12, 18, 36, 40, 72, "np.arange(4, 8.5, 0.5)")),
            "ax.hist(ROWS.a, density=True, orientation='horizontal', rwidth=0.8)",
            "ax.hist(ROWS.a, bins=[4, 5, 5.5, 6, 8], density=True)",
            "sns.histplot(ROWS, x='a', kde=True, stat='percent', ax=ax)",
            *(f"sns.histplot(ROWS, x='a', hue='kind', multiple='{how}', ax=ax)" for how in ("layer", "stack", "dodge")),
            "ROWS.a.plot.hist(ax=ax)",
            "[ax.hist(values) for values in by_kind('a')]",
        ],
        {
            "ax.hist(ROWS.c)": "other data",
            "ax.hist(ROWS.a + 0.3)": "other data",
            "ax.hist(ROWS.a[50:])": "counts 100 value(s)",
            "ax.hist(ROWS.a[50:], density=True)": "other data",
            "ax.hist(ROWS.a, bins=2)": "3 bins or more",
        },
    ),
    "bars": (
        "bars",
        "ax.bar(MEANS.index, MEANS)",
        [
            "MEANS.sort_values(ascending=False).plot.barh(ax=ax)",
            "sns.barplot(ROWS, x='kind', y='c', hue='kind', legend=True, errorbar='sd', ax=ax)",
            "ax.bar(['Set.', 'Ver.', 'Vir.'], MEANS.round(3))",
        ],
        {
            "ax.bar(MEANS.index[::-1], MEANS)": "names are in another order",
            "ROWS.groupby('kind').c.median().plot.bar(ax=ax)": "other lengths",
            "MEANS[:2].plot.bar(ax=ax)": "has 2 bar(s)",
        },
    ),
    "ordered bars": (
        "ordered bars",
        "MEANS.plot.bar(ax=ax)",
        ["sns.barplot(y=MEANS.index, x=MEANS, ax=ax)"],
        {"MEANS[::-1].plot.bar(ax=ax)": "another order"},
    ),
    "boxplot": (
        "boxplot",
        "sns.boxplot(ROWS, x='kind', y='d', ax=ax)",
        [
            "ax.boxplot(by_kind('d')[::-1], orientation='horizontal')",
            "ROWS.boxplot('d', by='kind', ax=ax)",
            "sns.boxplot(ROWS, y='kind', x='d', hue='kind', notch=True, ax=ax)",
        ],
        {
            "ax.boxplot(by_kind('d'), tick_labels=MEANS.index[::-1])": "names are in another order",
            "ax.boxplot(by_kind('c'))": "other data",
            "ax.boxplot(ROWS.d)": "has 1 box(es)",
        },
    ),
}


def value_of(code):
    if "ax" in code.replace("axis", ""):
        return drawn(lambda ax: eval(code, LIBRARIES | globals() | {"ax": ax}))
    return eval(code, LIBRARIES | globals())


def judged(case, code):
    """Whether it is right, and what is said. The grader's copy of the form is made as the grader makes it."""
    form = form_for(CASES[case][0])
    right = json.loads(json.dumps(reduced(form, value_of(CASES[case][1]))))
    misfit, given = form.misfit(value := value_of(code)), json.loads(json.dumps(reduced(form, value)))
    copy = type(form)(**form.spec()["options"])
    plt.close("all")
    if given == "<wrong form>":
        return False, misfit
    is_right = copy.matches(given, right, USUAL)
    return is_right, misfit or ("" if is_right else copy.difference(given, right, USUAL))


@pytest.mark.parametrize(
    ("case", "code"), [(name, code) for name, case in CASES.items() for code in [case[1], *case[2]]]
)
def test_right_whatever(case, code):
    assert judged(case, code) == (True, "")


@pytest.mark.parametrize(("case", "code"), [(name, code) for name, case in CASES.items() for code in case[3]])
def test_still_wrong(case, code):
    is_right, said = judged(case, code)
    assert not is_right and CASES[case][3][code] in said


@pytest.mark.parametrize("like", [SUMMARY, SUMMARY.reset_index(), BY_TWO, BY_CODE])
def test_a_students_table_is_made_again_in_the_references_shape(like):
    form = ce.forms.named("table")
    own = like.copy()
    if isinstance(own, pd.Series):
        own = 2 * own
    else:
        own["mean"] *= 2
    as_handed_in = own if "kind" in getattr(own, "columns", []) else own.reset_index().iloc[::-1]
    assert form.rebuild(form.reduce(as_handed_in), like).equals(own)


@pytest.mark.parametrize(
    "names",
    [
        ["A", "B"],
        ["filter_a", "filter_b"],
        ["FilterA", "FilterB"],
        ["filtera", "filterb"],
        ["ROC for a filter: A", "B's"],
    ],
)
def test_a_legend_is_read_however_it_names_the_filters(names):
    assert letters_of({"names": names}) == "ab" and letters_of({"names": names[::-1]}) == "ba"


def test_a_relative_tolerance_is_for_each_number():
    right, tolerance = [0.5, 1e-20], ce.forms.Tolerance(relative=0.05)
    assert ce.forms.matches([0.51, 1.04e-20], right, tolerance) and not ce.forms.matches([0.5, 0], right, tolerance)
