"""What comes from running the reference: stand-ins, following through, slips and the numbers in the text."""

import json
import shutil
import zipfile

import nbformat
import pytest
from support import check, code, edited, grade, markdown, notebook_of, solution, tagged, write_files

from autograder.commands import release as releasing
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.release import prose


def question(name, answer, test, header=""):
    return [
        tagged(solution(header, answer), f"{name}_answer", solution=True),
        tagged(code(test), name, grade=True, locked=True, points=2),
    ]


CHAIN = notebook_of(
    [
        tagged(code("import classeval as ce\n\nprices = [3, 4, 8]"), "given", locked=True),
        markdown("## Total (`{points}`) of `{python} len(prices)` prices", id="ask"),
        *question("total", "total = sum(prices)", 'ce.check("1", total="number")'),
        tagged(code("taxed = total * 2"), "tax", locked=True),
        *question("tip", "tip = taxed / 10 + 1", 'ce.check("2", tip="number")'),
        *question("half", "return x / 2", 'ce.hidden.report_calls("half", [(4,), (6,)])', "def half(x):"),
        tagged(code('ce.hidden.report_calls("half", [(3,)])'), "odd", grade=True, locked=True, points=2),
        *question("share", "share = half(total) + 100", 'ce.check("4", share="number")'),
    ]
)
RIGHT = {
    "total": "total = 15",
    "tip": "tip = 1 + taxed / 10",
    "half": "def half(x):\n    return x * 0.5",
    "share": "share = 100 + half(total)",
}
SLIPS = """
from autograder.judge.rubric import Edit, Question

QUESTIONS = {"tip": Question(slips=[Edit(" + 1", "", "no extra", say="Add the extra.", credit=0.5), MORE])}
"""
TWINS = 'Edit("+ 1", "+ 2", "two", say="Two."), Edit("/ 10", "/ 7.5", "other rate", say="Rate."), Edit("10", "10.0", say="?")'
# What each student changes, and then earns for total, tip, half, odd and share.
CLASS = {
    "right": ({}, "2 2 2 2 2"),
    "no-total": ({"total": ""}, "0 2 2 2 2"),
    "wrong-total": ({"total": "total = 20"}, "0 2 2 2 2"),
    "retyped": ({"total": "total = 20", "tip": "tip = 5", "share": "share = 110"}, "0 2 2 2 2"),
    "retyped-with-a-slip": ({"total": "total = 20", "tip": "tip = 4"}, "0 2 2 2 2"),
    "own-total-with-a-slip": ({"total": "total = 50", "tip": "tip = 10"}, "0 1 2 2 2"),
    "slip-on-a-stand-in": ({"total": "", "tip": "tip = taxed / 10"}, "0 1 2 2 2"),
    "twin": ({"tip": "tip = 5"}, "2 0 2 2 2"),
    "no-half": ({"half": ""}, "2 2 0 0 2"),
    "half-right": ({"half": "def half(x):\n    return x // 2"}, "2 2 2 0 2"),
    "made-up-for": ({"half": "def half(x):\n    return x", "share": "share = half(total) / 2 + 100"}, "2 2 0 0 2"),
    "made-up-for-through-an-alias": (
        {
            "total": "total = 15\nalias = rates = {}",
            "tip": "tip = 4\nalias['spare'] = 2",
            "half": "def half(x):\n    return x",
            "share": "share = half(total) / rates['spare'] + 100",
        },
        "2 2 0 0 2",
    ),
    "rebinds": ({"total": "total = 15\nce = prices = sum = None"}, "2 2 2 2 2"),
    "nothing": (dict.fromkeys(RIGHT, ""), "0 0 0 0 0"),
}


def release(root, notebook, more_slips=""):
    write_files(root, {"source/quiz/quiz.ipynb": notebook, "marking/quiz.py": SLIPS.replace("MORE", more_slips)})
    releasing.release(Course(root), "quiz")
    return json.loads((root / "release/quiz/quiz.ipynb").read_bytes())


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("chain")
    blank = release(root, CHAIN, TWINS)
    for student, (changes, _) in CLASS.items():
        answers = {f"{name}_answer": answer for name, answer in (RIGHT | changes).items()}
        write_files(root, {f"submitted/{student}/quiz/quiz.ipynb": edited(blank, **answers)})
    return grade(root)


@pytest.mark.parametrize("student", CLASS)
def test_one_mistake_costs_once_and_a_stand_in_earns_nothing(graded, student):
    assert " ".join(graded[student][test] for test in ("total", "tip", "half", "odd", "share")) == CLASS[student][1]


def test_a_slip_is_named_on_the_students_own_values(graded):
    assert "Add the extra." in graded.page("own-total-with-a-slip")


def test_slips_that_cannot_be_told_apart_are_reported_and_never_named(graded):
    remarks = " ".join(graded.run.published.assignment.remarks)
    assert "“two” and “other rate” of tip cannot be told apart" in remarks
    assert "“10 → 10.0” of tip cannot be told from the right answer" in remarks
    assert "Rate." not in graded.page("twin") and "Two." not in graded.page("twin")


@pytest.mark.parametrize(
    ("changes", "slips", "told"),
    [
        ({}, 'Edit("taxed * 3", "0", "gone", say="?")', ["“gone” of tip no longer applies"]),
        (
            {"ask": "It is `{python} total`, or `{python} nothing`."},
            'Edit("taxed", "unknown", "broken", say="?")',
            ["“broken” of tip does not run: NameError", "show students the answer total", "cannot be worked out"],
        ),
        (
            {"total_answer": solution("", "total = 15\nassert total < 9, 'It is cheap.'")["source"]},
            "",
            ["A condition in total_answer no longer holds: It is cheap."],
        ),
    ],
)
def test_a_source_that_has_drifted_is_refused(tmp_path, changes, slips, told):
    with pytest.raises(AutograderError) as refusal:
        release(tmp_path, edited(CHAIN, **changes), slips)
    assert [words for words in told if words not in str(refusal.value)] == []


def test_stand_ins_written_by_hand_are_taken_out_and_the_source_is_kept(tmp_path):
    hidden = """from classeval.checks import hidden as _hidden
_hidden.report("total")
_stale = 99
_hidden.put_right("total", lambda: _stale)"""
    source = edited(CHAIN, total=check("", hidden)["source"])
    blank = release(tmp_path, source)
    assert "_stale" not in (tmp_path / "source/quiz/quiz.ipynb").read_text("utf-8")
    (kept,) = tmp_path.glob(".autograder/quiz/earlier/*/quiz.ipynb")
    assert json.loads(kept.read_bytes()) == source
    write_files(tmp_path, {"submitted/ada/quiz/quiz.ipynb": edited(blank, tip_answer=RIGHT["tip"])})
    assert grade(tmp_path)["ada"]["score"] == "2"


def test_points_typed_by_hand_are_remarked_on_once_they_are_stale():
    rubric = tagged(markdown("- **1 point:** a\n- **2 points:** b"), "why", grade=True, solution=True, points=4)
    cells = nbformat.from_dict([markdown("# All (4 points)\n## Why (3 points)"), rubric])
    first, second = prose.stale_points(cells)
    assert "under “Why (3 points)” are worth 4" in first
    assert second == "The rubric of why adds up to 3, and it is worth 4."


P_VALUE = notebook_of(
    [
        tagged(code("import classeval as ce\n\nsize = float(open('size.txt').read())"), "given", locked=True),
        *question("q", "t = size / 3\np = size * 1e-8", 'ce.check("1", t="number", p="number")'),
    ]
)
SMALL = """
from autograder.judge.rubric import Edit, Part, Question

QUESTIONS = {"q": Question([Part("p", weight=3)], slips=[Edit("1e-8", "1e-11", say="Use t.", credit=0.5)])}
"""


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    files = {"source/quiz/quiz.ipynb": P_VALUE, "source/quiz/size.txt": "7", "marking/quiz.py": SMALL}
    root = write_files(tmp_path_factory.mktemp("small"), files)
    releasing.release(Course(root), "quiz")
    blank = json.loads((root / "release/quiz/quiz.ipynb").read_bytes())
    answers = {"right": "2.333, 7.1e-8", "one-sided": "7 / 3, 3.5e-8", "slip": "7 / 3, 7e-11", "rounded": "2.33, 0"}
    for student, values in answers.items():
        write_files(root, {f"submitted/{student}/quiz/quiz.ipynb": edited(blank, q_answer=f"t, p = {values}")})
    return grade(root)


def test_a_small_number_needs_two_figures_and_a_variable_with_no_part_still_counts(small):
    scores = {student: row["score"] for student, row in small.rows.items()}
    assert scores == {"right": "2", "one-sided": "0.5", "slip": "1.25", "rounded": "0"}
    assert "p, t:</strong> You rounded too far" in small.page("rounded")
    remarks = " ".join(small.run.published.assignment.remarks)
    assert "p of q is small" in remarks and "never says how to round" in remarks


def test_an_assignment_on_another_topic_comes_without_the_lessons(small):
    with zipfile.ZipFile(small.results / "handout.zip") as handout:
        assert [name for name in handout.namelist() if name.endswith(".ipynb")] == ["notebooks/quiz.ipynb"]


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"size.txt": "8"}, "size.txt has changed since"),
        ({"quiz.ipynb": edited(P_VALUE, given="import classeval as ce\nsize = 8.0")}, "given cell given has changed"),
    ],
)
def test_nobody_is_graded_on_givens_that_were_never_released(small, tmp_path, change, told):
    root = shutil.copytree(small.root, tmp_path / "course")
    write_files(root / "source/quiz", change)
    with pytest.raises(AutograderError, match=told):
        grade(root)
