"""Each recipe of docs/authoring.md, followed as written, released and graded."""

import json

import pytest
from commands import stock
from recipes import blocks, cells_of, with_changes
from support import after, edited, grade, notebook_of, position, write_files

import classeval as ce
from autograder.commands.release import release
from autograder.course import Course, add_homework
from autograder.demo.right import WITH_PANDAS, WITH_SKLEARN
from autograder.demo.students import filled_in, listed_slips, reference_answers

SOURCE = "source/homework5/homework5.ipynb"


def homework_with(root, recipe):
    return with_changes(json.loads((add_homework(root).root / SOURCE).read_bytes()), recipe)


def released(root, name):
    release(Course(root), name)
    return json.loads((root / "release" / name / f"{name}.ipynb").read_bytes())


def text_of(notebook):
    return "\n".join("".join(cell["source"]) for cell in notebook["cells"])


def with_slips(root, **names):
    reference, slips = reference_answers(root / SOURCE), listed_slips()
    chosen = {question: next(one for one in slips[question] if one.name == name) for question, name in names.items()}
    return {question: edit.applied_to(reference[question]) for question, edit in chosen.items()}


def class_of(root, blank, name="homework5", **answers):
    inbox = write_files(root.parent / "in", {f"{who}.ipynb": filled_in(blank, said) for who, said in answers.items()})
    return grade(root, inbox, name)


def named(graded, student):
    (one,) = (one for one in graded.run.published.grades if one.person.student == student)
    return {finding.slip for question in one.questions.values() for finding in question.scored.findings} - {""}


def test_change_the_data(tmp_path):
    root, mail = tmp_path / "course", ce.load_data("spam")
    source = homework_with(root, "Change the data")
    write_files(root, {SOURCE: source, "source/homework5/our_mail.csv": mail.iloc[200:].to_csv(index=False)})
    old = {"q1a": "n_spam, spam_share = 1813, 0.394", "q4a": "in_sample_auc = 0.867"}
    slips = with_slips(root, q1b="penalised fit", q4c="divisor 5", q6b="intercept listed")
    graded = class_of(root, released(root, "homework5"), right=WITH_PANDAS, old=old, slips=WITH_PANDAS | slips)
    assert [graded[student]["auto_score"] for student in ("right", "old", "slips")] == ["84", "0", "78.5"]
    assert named(graded, "slips") == {"penalised fit", "divisor 5", "intercept listed"}


@pytest.fixture(scope="module")
def adapted(tmp_path_factory):
    """Another promise and table, 10 points for 4b, no Exercise 6, and the guide's question with its slip."""
    root = tmp_path_factory.mktemp("adapted") / "course"
    source = homework_with(root, "Change a number")
    source["cells"][position(source, "q4b")]["metadata"]["nbgrader"]["points"] = 10
    del source["cells"][position(source, "ex6_given") - 1 : position(source, "q6d") + 1]
    ((_, _, slip),) = blocks("Add a slip")
    marking = (root / "marking/homework5.py").read_text("utf-8") + slip
    source = edited(source, q5d=after(*cells_of(blocks("Add a question"))))
    write_files(root, {SOURCE: source, "marking/homework5.py": marking})
    blank = released(root, "homework5")
    right = WITH_PANDAS | {"q7": "def precision(tp, fp, fn, tn):\n    return 1 - fp / (fp + tp)"}
    old = right | {"q2a": WITH_SKLEARN["q2a"], "q3c": right["q3c"].replace("promised_fpr", "0.02")}
    slips = right | with_slips(root, q2a="mean of rates", q3c="other class", q4b="a fold left out")
    slips["q7"] = "precision = lambda tp, fp, fn, tn: tp / (fn + tp)"
    return text_of(blank), class_of(root, blank, right=right, old=old, slips=slips)


def test_change_the_promise(adapted):
    text, graded = adapted
    assert "at most 5% of real mail" in text and "2%" not in text
    assert [graded[student]["q3c"] for student in ("right", "old", "slips")] == ["4", "3", "3"]
    assert "other class" in named(graded, "slips")


def test_change_the_vendors_table(adapted):
    _, graded = adapted
    assert [graded[student]["q2a"] for student in ("right", "old", "slips")] == ["8", "0", "6"]
    assert "mean of rates" in named(graded, "slips")


def test_change_the_points(adapted):
    text, graded = adapted
    assert "Five folds (10 points)" in text and "on new mail? (20 points)" in text
    assert [graded[student]["q4b"] for student in ("right", "slips")] == ["10", "5"]


def test_drop_an_exercise(adapted):
    text, graded = adapted
    assert "**94 points, about" in text and "for 82 points" in text and "the other 12 points" in text
    assert (graded["right"]["score"], graded["right"]["max_score"]) == ("82", "94")


def test_add_a_question_and_a_slip(adapted):
    _, graded = adapted
    assert [graded[student]["q7"] for student in ("right", "slips")] == ["5", "2"]
    assert "That starts from the spam" in graded.page("slips")


def test_a_new_assignment(tmp_path):
    root = tmp_path / "course"
    *steps, (_, _, marking) = blocks("A new assignment")
    write_files(root, {"source/spread/spread.ipynb": notebook_of(cells_of(steps)), "marking/spread.py": marking})
    blank = released(root, "spread")
    assert "# Spread (6 points)" in text_of(blank) and "of the 6 times" in text_of(blank)
    assert "longest wait" not in text_of(blank) and "skewed" not in text_of(blank)
    answers = {
        "right": "import statistics\nvariance, sd = statistics.variance(waits.tolist()), 9.61",
        "slip": "variance, sd = waits.var(), waits.std()",
        "followed": "variance, sd = 49, 7",
    }
    graded = class_of(root, blank, "spread", **{student: {"q1": answer} for student, answer in answers.items()})
    assert [graded[student]["score"] for student in answers] == ["4", "2.5", "1"]
    assert "You divided by n." in graded.page("slip")
    stock(root, "generate_assignment", "spread", "--force")
    assert text_of(json.loads((root / "release/spread/spread.ipynb").read_bytes())) == text_of(blank)
