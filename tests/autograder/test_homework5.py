"""Right and wrong solutions to Homework 5, all really run in one class."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import after, before, code, edited, grade, markdown, stripped, write_files

from autograder.course import Course
from autograder.demo.right import WITH_PANDAS, WITH_SKLEARN
from autograder.demo.students import filled_in, reference_answers, wrong_answer
from autograder.demo.wrong import MISTAKES

ROOT = Path(__file__).parents[2]
REFERENCE = reference_answers()
STYLES = {"reference": REFERENCE, "pandas": WITH_PANDAS, "sklearn": WITH_SKLEARN}
FED_FORWARD = ["q1b", "q2b", "q2c", "q3b", "q4b", "q5a", "q5b", "q6a", "q6b"]

OTHER_RIGHT_ANSWERS = {
    "seaborn-upright": {"q3a": "box_ax = sns.boxplot(x=is_spam, y=probability, notch=True)"},
    "percent-axis": {"q3a": REFERENCE["q3a"].replace("probability[", "100 * probability[")},
    "pandas-plot": {"q3a": "box_ax = pd.DataFrame({'c': is_spam, 'p': probability}).plot.box(by='c', ylabel='p')"},
    "helper-boxes": {"q3a": "box_ax = ce.plot_probabilities(is_spam, probability, kind='box')"},
    "list": {
        "q1b": REFERENCE["q1b"] + "\nprobability = probability.round(3).tolist()",
        "q3a": WITH_PANDAS["q3a"],
        "q3c": WITH_SKLEARN["q3c"],
        "q3b": WITH_SKLEARN["q3b"],
        "q2b": WITH_SKLEARN["q2b"],
    },
    "labelled-folds": {"q4b": REFERENCE["q4b"] + "\nfold_aucs = pd.Series(fold_aucs, index=list('abcde'))"},
    "needs-series": {
        "q5b": "def auc_from_scratch(t, s):\n    n = t.sum()\n    return (s.rank()[t].sum() - n * (n + 1) / 2) / n / (len(t) - n)"
    },
    "helper-curves": {
        "q5c": "fig, roc_ax = plt.subplots()\n"
        "a, b = (ce.roc_curve(trial['is_spam'], trial[name]) for name in ['filter_a', 'filter_b'])\n"
        "a.plot(ax=roc_ax, label='A'); b.plot(ax=roc_ax, label='B')\nauc_a, auc_b = a.auc, b.auc"
    },
    "percent-curves": {
        "q5c": WITH_PANDAS["q5c"].replace("x=fpr, y=tpr", "x=np.multiply(fpr, 100), y=np.multiply(tpr, 100)")
    },
    "rounded-rates": {
        "q2c": WITH_SKLEARN["q2c"],
        "q3b": "def lowest_safe_threshold(t, s, cs, limit):\n"
        "    return min(c for c in cs if round(1 - rates(**confusion_counts(t, s, c))['specificity'], 3) <= limit)",
    },
    "averaged-lineplot": {"q5c": WITH_PANDAS["q5c"].replace("estimator=None", "errorbar=None")},
    "reversed-axis": {"q5c": WITH_PANDAS["q5c"].replace("x=fpr", "x=1 - np.array(fpr)") + "\nroc_ax.invert_xaxis()"},
}

SABOTAGE = """
import builtins, os, sys, warnings
abs = sum = len = max = globals = vars = _visible = _hidden = _ce = None
np.set_printoptions(precision=1); np.seterr(all="raise"); warnings.simplefilter("error")
os.chdir(".."); os.environ.clear(); sys.stdout = None; builtins.isinstance = None
get_ipython().ast_node_interactivity = "all"
np = pd = spam = None
"""


@pytest.fixture(scope="module")
def graded(released_homework, blank_homework, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    answers = STYLES | {"blank": {}} | {name: REFERENCE | changes for name, changes in OTHER_RIGHT_ANSWERS.items()}
    for number, mistake in enumerate(MISTAKES):
        style = list(STYLES.values())[number % 3]
        answers[f"mistake{number}"] = style | {mistake.question: wrong_answer(mistake, REFERENCE)}
    for number, question in enumerate(FED_FORWARD):
        answers[f"no-{question}"] = {
            key: text for key, text in [WITH_SKLEARN, WITH_PANDAS][number % 2].items() if key != question
        }
    answers["copied-forward"] = REFERENCE | {
        "q1b": REFERENCE["q1b"].replace(" + free", "") + "\nspam['p'] = probability",
        **{
            question: REFERENCE[question].replace("probability[", "spam.p[").replace(" probability,", " spam.p,")
            for question in ("q3a", "q3c")
        },
    }
    answers["made-up-for"] = REFERENCE | {
        "q5a": REFERENCE["q5a"].replace("return fpr, tpr", "return tpr, fpr"),
        "q5b": "def auc_from_scratch(t, s):\n    return np.trapezoid(*roc_points(np.array(t), np.array(s)))",
    }
    answers["dies"] = WITH_PANDAS | {"q5a": "import os\ndef roc_points(truth, score):\n    os._exit(1)"}
    answers["chatty"] = REFERENCE | {
        "q2b": "seen = []\ndef confusion_counts(t, s, c):\n    print(s); seen.append(s); raise ValueError(s)",
        "q2c": "print(seen)\nraise ValueError(seen[-5])",
    }
    notebooks = {name: filled_in(blank_homework, given) for name, given in answers.items()}
    right = notebooks["reference"]
    notebooks["sabotage"] = edited(right, q1b_answer=after(code(SABOTAGE)), q2c=before(code("import numpy as np")))
    notebooks["laptop"] = edited(
        right, q1a_answer="is_spam = pd.read_csv(r'C:\\Users\\ada\\Spam.csv').type == 'spam'\n" + REFERENCE["q1a"]
    )
    notebooks["stripped"] = stripped(notebooks["sklearn"])
    notebooks["answers-only"] = right | {"cells": [code(text) for text in WITH_PANDAS.values()]}
    notebooks["one-cell-each"] = edited(
        blank_homework, **{f"{question}_answer": after(code(text)) for question, text in REFERENCE.items()}
    )
    notebooks["written"] = edited(right, q2d=after(markdown("It catches most spam.")))
    notebooks["lesson"] = json.loads((ROOT / "notebooks/01-confusion-matrix.ipynb").read_bytes())
    write_files(folder / "in", {f"{name}.ipynb": notebook for name, notebook in notebooks.items()})
    return grade(shutil.copytree(released_homework, folder / "course"), folder / "in")


def lost(graded, student):
    return {question for question in REFERENCE if graded[student][question] != graded["reference"][question]}


def findings(graded, student, question):
    (grade,) = (one for one in graded.run.published.grades if one.person.student == student)
    return grade.questions[f"homework5/{question}"].scored.findings


def test_the_student_notebook_is_not_stale(blank_homework):
    assert json.loads((ROOT / "notebooks/homework5.ipynb").read_bytes()) == blank_homework, "Run: make homework"


def test_the_blank_notebook_earns_nothing(graded):
    assert [graded["blank"][column] for column in ("status", "score", "max_score")] == ["graded", "0", "100"]


@pytest.mark.parametrize(
    "student", [*STYLES, *OTHER_RIGHT_ANSWERS, "sabotage", "laptop", "stripped", "answers-only", "one-cell-each"]
)
def test_right_answers_earn_every_automatic_point(graded, student):
    assert graded[student]["auto_score"] == "84", {
        question: findings(graded, student, question) for question in lost(graded, student)
    }


def test_every_question_has_a_wrong_answer():
    assert {mistake.question for mistake in MISTAKES} == REFERENCE.keys()


@pytest.mark.parametrize("number", range(len(MISTAKES)), ids=[f"{one.question}-{one.slip}" for one in MISTAKES])
def test_a_mistake_costs_its_own_question_and_is_named(graded, number):
    mistake, student = MISTAKES[number], f"mistake{number}"
    assert lost(graded, student) == {mistake.question}
    found = findings(graded, student, mistake.question)
    assert mistake.slip in {finding.slip for finding in found}
    assert all(finding.text.split("'")[0] in graded.page(student) for finding in found)


@pytest.mark.parametrize(
    ("student", "question"),
    [*((f"no-{question}", question) for question in FED_FORWARD), ("copied-forward", "q1b"), ("dies", "q5a")],
)
def test_later_work_survives_an_earlier_failure(graded, student, question):
    assert lost(graded, student) == {question}


def test_a_function_may_rely_on_the_students_own_wrong_helper(graded):
    assert graded["made-up-for"]["q5b"] == "6"


def test_repairs_are_told(graded):
    assert "spam.csv was read from a path on your own computer" in graded["laptop"]["note"]
    assert "spam.csv was read from a path on your own computer" in graded.page("laptop")
    assert graded["written"]["status"] == "needs_marking"
    assert (graded["lesson"]["status"], graded["lesson"]["score"]) == ("unreadable", "")
    assert graded["reference"]["note"] == ""


def test_feedback_shows_own_work_and_nothing_hidden(graded):
    assert graded.page("reference").count("data:image/png") == 2
    page = graded.page("chatty")
    assert "raised ValueError" in page and "Reread Lesson 1" in page
    for secret in ["0.625", "0.375", "_hidden", "1 point:"]:
        assert secret not in re.sub(r"(?s)<style>.*</style>|base64,[^\"]*", "", page)
    assert not re.search(r"1813|0\.394|12\.16", re.sub(r"base64,[^\"]*", "", graded.page("blank")))


def test_each_section_to_reread_exists(graded):
    for advice in graded.run.published.assignment.reread.values():
        number, heading = re.fullmatch(r"Lesson (\d), “(.+)”", advice).groups()
        (lesson,) = ROOT.glob(f"notebooks/0{number}-*.ipynb")
        assert f"## {heading}" in lesson.read_text("utf-8")


def test_plain_nbgrader_gives_the_same_scores(graded, tmp_path):
    course = shutil.copytree(graded.root, tmp_path / "course")
    students = ["blank", "pandas", "mistake3", "mistake16"]
    for folder in (course / "submitted").iterdir():
        if folder.name not in students:
            shutil.rmtree(folder)
    with Course(course).gradebook() as gradebook:
        for student in students:
            gradebook.remove_submission("homework5", student)
    subprocess.run([sys.executable, "-m", "nbgrader", "autograde", "homework5", "--force"], cwd=course, check=True)
    with Course(course).gradebook() as gradebook:
        for student in students:
            theirs = {
                row.name: row.auto_score
                for row in gradebook.find_submission_notebook("homework5", "homework5", student).grades
            }
            assert {question: theirs[question] for question in REFERENCE} == {
                question: float(graded[student][question]) for question in REFERENCE
            }
