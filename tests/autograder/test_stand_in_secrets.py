"""A stand-in is an earlier question's key, so nothing that a student sees may hold it."""

import pytest
from commands import stock
from drawn import handout
from support import code, edited, grade, markdown, notebook_of, solution, tagged, write_files

from autograder.commands.release import release
from autograder.course import Course

KEY = "70.01"  # the variance begins so
PLOT = "import matplotlib.pyplot as plt\nplt.bar([1], [variance])\nplt.show()\nsd = variance ** 0.5"
SECOND_ANSWERS = {
    "copies": "sd = variance",
    "raises": "{}[variance]",
    "names-an-error": "raise NameError(f\"name 'x{variance}' is not defined\")",
    "hides-its-use": "# variance\nsd = globals()['vari' + 'ance']",
    "gives-a-misfit": "sd = str(variance)",
    "prints": "print(variance)\nsd = 1",
    "plots": PLOT,
}
LEAKY_FUNCTION = "def half(values):\n    return variance"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("secrets")
    given = "import numpy as np\nimport classeval as ce\nwaits = np.array([4, 7, 9, 12, 15, 31, 2, 8, 5, 19])"
    calls = "### BEGIN HIDDEN TESTS\nce.hidden.report_calls('half', [([1, 5, 3, 9],), ([8, 2, 6, 7],)])\n### END HIDDEN TESTS"
    questions = [
        ("variance = np.sum((waits - 11.2) ** 2) / 9.65", "ce.check('1', variance='number')"),
        ("sd = variance ** 0.5", "ce.check('2', sd='number')"),
        (
            "def half(values):\n    return sum(values) / 2",
            f"ce.check_function('3', 'half', ([2, 2],), gives=2)\n{calls}",
        ),
        ("longest = waits.max() + 0.25", "ce.check('4', longest='number')"),
    ]
    cells = [markdown("Keep three decimals."), tagged(code(given), "given", locked=True)]
    for number, (answer, check) in enumerate(questions, 1):
        cells += [tagged(solution("", answer), f"a{number}", solution=True)]
        cells += [tagged(code(check), f"q{number}", grade=True, locked=True, points=2)]
    release(Course(write_files(root, {"source/quiz/quiz.ipynb": notebook_of(cells)})), "quiz")
    blank = edited(handout(root, "quiz"), a3=LEAKY_FUNCTION, a4="longest = 17.125")
    work = {name: edited(blank, a2=answer) for name, answer in SECOND_ANSWERS.items()}
    work["wrong-first"] = edited(blank, a1="variance = 3.5", a2="sd = variance")
    work["right-first"] = edited(blank, a1=questions[0][0], a2=PLOT.replace("** 0.5", "/ 2"))
    return grade(write_files(root, {f"submitted/{name}/quiz/quiz.ipynb": one for name, one in work.items()}))


@pytest.mark.parametrize("student", [*SECOND_ANSWERS, "wrong-first"])
def test_the_feedback_holds_no_stand_in(graded, student):
    page = graded.page(student)
    assert KEY not in page and "<img" not in page
    assert "Your value: <code>17.12</code>" in page  # which owes nothing to the stand-in


def test_a_student_who_has_the_key_sees_their_values_and_plots(graded):
    page = graded.page("right-first")
    assert f"gives {KEY}" in page and "Your value: <code>35.01" in page and "<img" in page
    assert graded["plots"]["q2"] == "2" and "Your plot is not shown" in graded.page("plots")


def test_nbgraders_feedback_holds_none_either_and_the_marker_sees_all(graded):
    assert KEY in str(graded.autograded("prints"))
    for student in ("prints", "raises"):
        stock(graded.root, "generate_feedback", "quiz", f"--student={student}")
        assert KEY not in (graded.root / "feedback" / student / "quiz/quiz.html").read_text()
