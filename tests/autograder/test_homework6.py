"""The second assignment, which has no marking file: right in any style, and wrong for any mistake. The students are simulated."""

import json
import re
import zipfile
from pathlib import Path

import pytest
from commands import autograder
from drawn import handout, waiting
from support import grade, write_files

from autograder import files
from autograder.demo.students import filled_in, reference_answers

SOURCE = files.PACKAGE / "source/homework6/homework6.ipynb"
REFERENCE = reference_answers(SOURCE)
OTHER_STYLE = {
    "q1a": "petals = flowers.groupby('species', as_index=False).agg(sd=('petal_length', 'std'), mean=('petal_length', 'mean'))\n"
    "petals = petals.sort_values('sd').round(3)",
    "q1b": "import seaborn as sns\n_, (histogram_ax, box_ax, bar_ax) = plt.subplots(3)\n"
    "sns.histplot(flowers, x='petal_length', hue='species', ax=histogram_ax)\n"
    "sns.boxplot(flowers, y='species', x='petal_width', ax=box_ax)\n"
    "flowers.groupby('species').sepal_width.mean().sort_values().plot.barh(ax=bar_ax)",
    "q1c": "scatter_ax = flowers.plot.scatter('petal_length', 'petal_width')",
    "q2a": "def slope(x, y):\n    return np.cov(x, y)[0, 1] / np.var(x, ddof=1)",
    "q2b": "from sklearn.linear_model import LinearRegression\nX = flowers[['sepal_width', 'petal_length']]\n"
    "width_model = LinearRegression().fit(X, flowers.petal_width)\ncoefficients = dict(zip(X, width_model.coef_))",
    "q2c": "_, line_ax = plt.subplots()\nline_ax.plot([1, 7], width_model.predict([[3, 1], [3, 7]]))",
    "q2d": "meaning = '(C)'",
    "q3a": "import random\ntable = flowers[['petal_length', 'petal_width']].to_numpy()\n"
    "draws = [slope(*table[random.choices(range(150), k=150)].T) for _ in range(2000)]\n"
    "slope_se, slope_interval = round(np.std(draws), 4), tuple(np.quantile(draws, [0.025, 0.975]).round(3))",
    "q3b": "expected = 'C, A'",
    "q4a": "from scipy.cluster.vq import kmeans2\nfrom scipy.stats import zscore\n"
    "loadings = -np.linalg.eigh(flowers[measures].corr())[1][:, -1]\n"
    "scaled = zscore(flowers[measures].to_numpy())\ngroups = kmeans2(scaled, scaled[[100, 0]])[1] + 1",
}
MISTAKES = [
    {
        "q1a": ('"std")', '"std").set_axis(["virginica", "setosa", "versicolor"])'),
        "q1b": ('hist(flowers["petal_length"]', 'hist(flowers["sepal_length"]'),
        "q1c": ('["petal_length"], flowers["petal_width"]', '["petal_width"], flowers["petal_length"]'),
        "q2a": ("centred**2", "x**2"),
        "q2b": ("~ petal_length", "~ 0 + I(0 * petal_length + 2) + petal_length * sepal_width"),
        "q2d": ('"c"', '"a"'),
        "q3a": ("[2.5, 97.5]", "[5, 95]"),
        "q3b": ('"a", "c"', '*"abcd"'),
        "q4a": ("KMeans(2", "KMeans(3"),
    },
    {
        "q1a": ('sd="std"', 'sd="std", n="size"'),
        "q1b": (".mean()", ".median()"),
        "q2a": ("centred = ", "return np.polyfit(x, y, 1)[0]\n    centred = "),
        "q2c": ('"sepal_width": 3', '"sepal_width": 0'),
        "q3a": ("np.std(slopes, ddof=1)", "np.std(slopes, ddof=1) / np.sqrt(2000)"),
        "q4a": ("components_[0]", "components_[1]"),
    },
]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homework6")
    autograder("init", "course", "--assignment", "homework6", cwd=folder)
    released = autograder("release", cwd=folder)
    assert re.search(r"requirements.txt\nslope_se .* ± .*\nslope_interval .*\s+Next", released.stdout), released
    work = {"reference": REFERENCE, "other": OTHER_STYLE}
    for number, mistakes in enumerate(MISTAKES):
        assert all(old in REFERENCE[question] for question, (old, _) in mistakes.items())
        work[f"wrong{number}"] = REFERENCE | {name: REFERENCE[name].replace(*edit) for name, edit in mistakes.items()}
    work["own-model"] = OTHER_STYLE | {
        "q2b": OTHER_STYLE["q2b"].replace("Regression()", "Regression(fit_intercept=False)")
    }
    blank = handout(folder / "course", "homework6")
    write_files(folder / "in", {f"{name}.ipynb": filled_in(blank, answers) for name, answers in work.items()})
    return grade(folder / "course", folder / "in")


def lost(graded, student):
    return {question for question in REFERENCE if graded[student][question] != graded["reference"][question]}


def test_right_work_earns_every_point(graded):
    assert [(graded[student]["score"], graded[student]["note"]) for student in ("reference", "other")] == [
        ("26", "")
    ] * 2


@pytest.mark.parametrize("number", range(len(MISTAKES)))
def test_each_mistake_costs_its_own_question_alone(graded, number):
    assert lost(graded, f"wrong{number}") == MISTAKES[number].keys() and not waiting(graded, f"wrong{number}")


def test_the_feedback_says_how_an_answer_differs(graded):
    said = ["beside other labels", "You have swapped the axes", "2 option(s) that do not apply", "3 group(s)"]
    assert [words for words in said if words not in graded.page("wrong0")] == []


def test_code_for_a_wrong_model_that_fails_on_the_references_waits(graded):
    assert (graded["own-model"]["q2b"], waiting(graded, "own-model")) == ("2", {"q2c"})


def test_its_handout_has_none_of_the_other_topics_tables_or_lessons(graded):
    with zipfile.ZipFile(graded.results / "handout.zip") as archive:
        assert [name for name in archive.namelist() if re.search(r"data/|\.csv|/\d", name)] == []


def test_the_guides_recipes_are_its_code():
    code = "\n".join("".join(cell["source"]) for cell in json.loads(SOURCE.read_bytes())["cells"])
    guide = (Path(__file__).parents[2] / "docs/forms.md").read_text("utf-8")
    lines = [line for block in re.findall(r"(?s)```python\n(.*?)```", guide) for line in block.splitlines()]
    assert len(lines) > 12 and [line for line in lines if line not in code] == []
