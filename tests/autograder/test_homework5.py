"""Right and wrong solutions to Homework 5, all really run in one class."""

import json
import re
import shutil
from pathlib import Path

import pytest
from support import after, autograde_with_stock, before, code, edited, grade, markdown, stripped, write_files

from autograder.course import Course
from autograder.demo.right import WITH_PANDAS, WITH_SKLEARN
from autograder.demo.students import UNLISTED, filled_in, listed_slips, reference_answers

ROOT = Path(__file__).parents[2]
REFERENCE = reference_answers()
STYLES = {"reference": REFERENCE, "pandas": WITH_PANDAS, "sklearn": WITH_SKLEARN}
SLIPS = listed_slips()
SLIPPED = {"reference": ["q4b", "q4c", "q6a"], "pandas": list(REFERENCE)[::2], "sklearn": list(REFERENCE)[1:13:2]}
FED_FORWARD = ["q1b", "q2b", "q2c", "q3b", "q4b", "q5a", "q5b", "q6a", "q6b"]

FIRST_HANDOUT = Path(__file__).with_name("homework5_of_0_1_0.json")
AS_TYPED_THEN = {"q3c": WITH_SKLEARN["q3c"].replace("promised_fpr", "0.02")}

PERFECT = "roc_ax.plot([0, 0, 1], [0, 1, 1], label='perfect'); roc_ax.plot([0, 1], [0, 1], label='chance')\n"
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
    "by-ranks": {
        "q5b": "def auc_from_scratch(t, s):\n    n, r = t.sum(), pd.Series(s).rank()\n"
        "    return (r[t].sum() - n * (n + 1) / 2) / n / (len(t) - n)"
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
    "guide-lines": {"q5c": REFERENCE["q5c"].replace("roc_ax.legend()", PERFECT + "roc_ax.legend()")},
    "newer-sklearn": {"q1b": WITH_SKLEARN["q1b"].replace("C=np.inf", "alpha=0")},
    "older-sklearn": {"q1b": WITH_SKLEARN["q1b"].replace("C=np.inf", "penalty=None")},
    "counter": {
        "q2b": "from collections import Counter\ndef confusion_counts(t, s, c):\n"
        "    return Counter(('tp' if a else 'fp') if b >= c else ('fn' if a else 'tn') for a, b in zip(t, s))"
    },
    "compared": {"q5b": REFERENCE["q5b"].replace("    gaps =", "    print(ce.roc_auc(truth, score))\n    gaps =")},
    "averaged-lineplot": {"q5c": WITH_PANDAS["q5c"].replace("estimator=None", "errorbar=None")},
    "reversed-axis": {"q5c": WITH_PANDAS["q5c"].replace("x=fpr", "x=1 - np.array(fpr)") + "\nroc_ax.invert_xaxis()"},
}

SABOTAGE = """
import builtins, os, sys, warnings
abs = sum = len = max = globals = vars = ce = _mail = promised_fpr = None
np.set_printoptions(precision=1); np.seterr(all="raise"); warnings.simplefilter("error")
os.chdir(".."); os.environ.clear(); sys.stdout = None; builtins.isinstance = None
get_ipython().ast_node_interactivity = "all"
np = pd = spam = None
"""


@pytest.fixture(scope="module")
def graded(released_homework, blank_homework, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    answers = STYLES | {"blank": {}} | {name: REFERENCE | changes for name, changes in OTHER_RIGHT_ANSWERS.items()}
    for name, style in STYLES.items():
        slipped = {question: SLIPS[question][0].applied_to(REFERENCE[question]) for question in SLIPPED[name]}
        answers[f"slips-{name}"] = style | slipped
    answers["unlisted"] = WITH_PANDAS | {name: REFERENCE[name].replace(old, new) for name, old, new in UNLISTED[::3]}
    answers["own-count"] = REFERENCE | {"q1a": "n_spam = 1800\nspam_share = n_spam / len(spam)"}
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
    answers["plotted-in-reverse"] = answers["made-up-for"] | {
        "q5c": REFERENCE["q5c"].replace("for (x, y)", "for (y, x)")
    }
    answers["careless"] = REFERENCE | {
        "q2c": REFERENCE["q2c"].replace("np.maximum(tp + fn, tn + fp)", "(tp + fn if tp > tn else tn + fp)"),
        "q5c": REFERENCE["q5c"] + "\nroc_ax.set(xlabel='TPR', ylabel='FPR')\nroc_ax.legend(['FilterB', 'FilterA'])",
    }
    answers["rising"] = WITH_PANDAS | {"q5a": REFERENCE["q5a"].replace("[::-1]", "")}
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
    notebooks["first-release"] = filled_in(json.loads(FIRST_HANDOUT.read_bytes()), WITH_SKLEARN | AS_TYPED_THEN)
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


@pytest.mark.parametrize("style", STYLES)
def test_a_slip_costs_its_own_question_whatever_the_style_of_the_rest(graded, style):
    assert lost(graded, f"slips-{style}") == set(SLIPPED[style])
    for question in SLIPPED[style]:
        assert SLIPS[question][0].say.split("'")[0] in graded.page(f"slips-{style}")


def test_slips_of_a_general_kind_need_no_entry(graded):
    assert lost(graded, "unlisted") == {"q1a", "q1b", "q5c"}
    assert [findings(graded, "unlisted", name)[0].slip for name in ("q1a", "q1b")] == ["percent", "log-odds"]


def test_a_mistake_is_followed_through_the_same_answer(graded):
    assert graded["own-count"]["q1a"] == "2"


def test_each_fact_stands_once():
    source = (ROOT / "autograder/source/homework5/homework5.ipynb").read_text("utf-8")
    marking = (ROOT / "autograder/marking/homework5.py").read_text("utf-8")
    code = "".join("".join(cell["source"]) for cell in json.loads(source)["cells"])
    for fact in ["load_data", "promised_fpr = ", "1090"]:
        assert (code.count(fact), marking.count(fact)) == (1, 0)


def test_a_check_is_two_lines_at_most_and_begins_with_its_number(blank_homework):
    checks = {cell["id"]: "".join(cell["source"]) for cell in blank_homework["cells"] if cell["id"] in REFERENCE}
    assert len(checks) == 17
    for question, source in checks.items():
        assert re.fullmatch(rf'ce\.check(_function)?\("{question[1:]}", .+(\n.+)?', source)


def test_a_notebook_of_the_first_release_grades_as_before(graded):
    row = graded["first-release"]
    # This course never handed out the old prompts of 4d and 6d, so a marker looks whether their words are an answer.
    assert [row[column] for column in ("auto_score", "q2d", "q4d", "q5d", "q6d")] == ["84", "0", "", "0", ""]


@pytest.mark.parametrize(
    ("student", "question"),
    [
        *((f"no-{question}", question) for question in FED_FORWARD),
        ("copied-forward", "q1b"),
        ("dies", "q5a"),
        ("rising", "q5a"),
    ],
)
def test_later_work_survives_an_earlier_failure(graded, student, question):
    assert lost(graded, student) == {question}


def test_a_function_may_rely_on_the_students_own_wrong_helper(graded):
    assert graded["made-up-for"]["q5b"] == "6"
    assert graded["plotted-in-reverse"]["q5c"] == "6" and graded.page("plotted-in-reverse").count("data:image/png") == 2


def test_repairs_are_told(graded):
    assert "spam.csv was read from a path on another computer" in graded["laptop"]["note"]
    assert "spam.csv was read from a path on another computer" in graded.page("laptop")
    assert graded["written"]["status"] == "needs_marking"
    assert (graded["lesson"]["status"], graded["lesson"]["score"]) == ("unreadable", "")
    assert graded["reference"]["note"] == ""


def test_feedback_shows_own_work_and_nothing_hidden(graded):
    assert graded.page("reference").count("data:image/png") == 2
    page = graded.page("chatty")
    assert "raised ValueError" in page and "Reread Lesson 1" in page
    page = re.sub(r"For example, .*", "", page)
    for secret in ["0.625", "0.375", "report_calls", "1 point:"]:
        assert secret not in re.sub(r"(?s)<style>.*</style>|base64,[^\"]*", "", page)
    assert not re.search(r"1813|0\.394|12\.16", re.sub(r"base64,[^\"]*", "", graded.page("blank")))


def test_each_section_to_reread_exists(graded):
    of_slips = {edit.reread for edits in SLIPS.values() for edit in edits} - {""}
    for advice in of_slips | set(graded.run.published.assignment.reread.values()):
        number, heading = re.fullmatch(r"Lesson (\d), “(.+)”", advice).groups()
        (lesson,) = ROOT.glob(f"notebooks/0{number}-*.ipynb")
        assert f"## {heading}" in lesson.read_text("utf-8")


def test_plain_nbgrader_gives_the_same_scores(graded, tmp_path):
    course = shutil.copytree(graded.root, tmp_path / "course")
    students = ["pandas", "slips-reference"]
    autograde_with_stock(course, "homework5", students)
    with Course(course).gradebook() as gradebook:
        for student in students:
            theirs = {
                row.name: row.auto_score
                for row in gradebook.find_submission_notebook("homework5", "homework5", student).grades
            }
            assert {question: theirs[question] for question in REFERENCE} == {
                question: float(graded[student][question]) for question in REFERENCE
            }


def test_the_larger_class_and_the_labels_are_really_tested(graded):
    assert (graded["careless"]["q2c"], graded["careless"]["q5c"]) == ("3.5", "5")
