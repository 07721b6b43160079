import json
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from support import QUIZ, after, code, edited, grade, mark, markdown, solution, tagged, write_files

from autograder.commands.release import release
from autograder.course import Course
from autograder.demo.students import reference_answers
from autograder.errors import AutograderError

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({"quiz.ipynb": edited(QUIZ, total=solution("", "total = 1")["source"])}, "full marks on t2: AssertionError"),
        (
            {"quiz.ipynb": edited(QUIZ, ask3="Hint: `return math.sqrt(x)`")},
            "solution to root can be read in quiz.ipynb",
        ),
        ({"notes.py": "total = sum(prices)"}, "solution to total can be read in notes.py"),
        ({"quiz.ipynb": edited(QUIZ, t1="### begin hidden tests\nassert True")}, "would reach students"),
        ({"quiz.ipynb": edited(QUIZ, intro=after(solution("", "x = 1")))}, "non-solution cell"),
        ({"quiz.ipynb": edited(QUIZ, t1=lambda cell: [cell, cell | {"id": "again"}])}, "Duplicate grade id"),
        ({"quiz.ipynb": edited(QUIZ, t1="### BEGIN HIDEN TESTS\nassert True\n### END HIDDEN")}, "would reach students"),
        ({"quiz.ipynb": edited(QUIZ, t1="### BEGN HIDDEN TESTS\nassert True\n### END HIDDEN TESTS")}, "with no BEGIN"),
        ({"quiz.ipynb": "{"}, "cannot use"),
    ],
)
def test_a_faulty_source_is_refused_and_changes_nothing(quiz, files, told):
    released = (quiz / "release/quiz/quiz.ipynb").read_bytes()
    write_files(quiz / "source/quiz", files)
    with pytest.raises(AutograderError, match=told):
        release(Course(quiz), "quiz")
    assert (quiz / "release/quiz/quiz.ipynb").read_bytes() == released


def test_the_release_is_nbgraders(quiz, blank_quiz):
    subprocess.run([sys.executable, "-m", "nbgrader", "generate_assignment", "quiz", "--force"], cwd=quiz, check=True)
    assert json.loads((quiz / "release/quiz/quiz.ipynb").read_bytes())["cells"] == blank_quiz["cells"]


# A question as the first release's guide wrote one.
FIRST_GUIDE_TEST = """
from classeval.checks import visible as _visible

_visible.example("precision", (1, 1, 1, 1), gives=0.5, untested="lopsided tables")
### BEGIN HIDDEN TESTS
from classeval.checks import hidden as _hidden

_hidden.report_calls("precision", [(31, 7, 19, 143), (88, 14, 23, 35)])
### END HIDDEN TESTS
"""
FIRST_GUIDE_MARKING = """
from autograder.judge.rubric import Part, Question
from classeval.checks.compare import Slip


def precision_slips(reference):
    sensitivity = reference.calls(lambda tp, fp, fn, tn: tp / (tp + fn))
    return [Slip("sensitivity", sensitivity, "That is sensitivity. Start from the flagged e-mails.")]


QUESTIONS["q7"] = Question([Part("precision", slips=precision_slips)], reread="Lesson 4")
"""


def test_a_question_in_the_first_guides_style_can_be_added_after_grading(quiz, solved_quiz, tmp_path):
    answer = solution("def precision(tp, fp, fn, tn):", "return tp / (tp + fp)")["source"]
    test, marking = FIRST_GUIDE_TEST, FIRST_GUIDE_MARKING
    inbox = write_files(tmp_path / "in", {"old.ipynb": edited(solved_quiz, why="Because.")})
    grade(quiz, inbox)
    mark(quiz, "old", "why", 1)
    seventh = after(
        markdown("### 7. Precision", id="q7_prompt"),
        tagged(code(answer), "q7_answer", solution=True),
        tagged(code(test), "q7", grade=True, locked=True, points=5),
    )
    write_files(
        quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, why=seventh), "marking/quiz.py": "QUESTIONS = {}\n" + marking}
    )
    release(Course(quiz), "quiz")
    blank = json.loads((quiz / "release/quiz/quiz.ipynb").read_bytes())
    bodies = {"right": "tp / (tp + fp)", "slip": "tp / (tp + fn)"}
    write_files(
        inbox,
        {
            f"{name}.ipynb": edited(blank, q7_answer=f"def precision(tp, fp, fn, tn): return {body}")
            for name, body in bodies.items()
        },
    )
    graded = grade(quiz, inbox)
    assert [graded[student]["score"] for student in ("old", "right", "slip")] == ["", "5", "3.75"]
    assert "from an earlier edition" in graded["old"]["note"] and graded["old"]["why"] == "1"
    assert "That is sensitivity" in graded.page("slip")
    assert "judge.preprocessor.Judge" in (quiz / "nbgrader_config.py").read_text()

    write_files(
        quiz,
        {
            "marking/quiz.py": f"QUESTIONS = {{}}\n{marking}\nQUESTIONS['q7'] = "
            "Question([Part('precision', recognise=lambda *_: oops)])"
        },
    )
    graded = grade(quiz, inbox)
    assert (graded["right"]["score"], graded["slip"]["score"]) == ("5", "")
    assert "Grader's fault" in graded["slip"]["note"]


@pytest.mark.parametrize(
    ("answer", "test", "told"),
    [
        (code("x = 1"), "hidden.report('x')", "blank notebook earns points on q"),
        (tagged(solution("", "x = 1"), "a", solution=True), "hidden.report('y')", "no key for q"),
        (tagged(solution("", "x = 1"), "a", solution=True), "visible.number('x')", "reports no value"),
        (
            tagged(solution("", "x = 7"), "a", solution=True),
            "visible.proportion('x'); hidden.report('x')",
            "wrong form",
        ),
    ],
)
def test_a_faulty_judged_question_is_refused(quiz, answer, test, told):
    test = tagged(code(f"from classeval.checks import hidden, visible\n{test}"), "q", grade=True, locked=True, points=1)
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, why=after(answer | {"id": "a"}, test))})
    with pytest.raises(AutograderError, match=told):
        release(Course(quiz), "quiz")


def test_a_marked_question_cannot_vanish(quiz, solved_quiz, tmp_path):
    inbox = write_files(tmp_path / "in", {"ada.ipynb": solved_quiz})
    grade(quiz, inbox)
    mark(quiz, "ada", "why", 1)
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, why=None)})
    with pytest.raises(AutograderError, match="why has been marked"):
        grade(quiz, inbox)
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, t3=None)})
    assert grade(quiz, inbox)["ada"]["score"] == "6"


def test_the_handout_holds_no_solution(released_homework):
    with zipfile.ZipFile(released_homework / "results/homework5/handout.zip") as handout:
        names = handout.namelist()
        text = "".join(handout.read(name).decode() for name in names if not name.endswith(".csv"))
    assert {name.split("/")[0] for name in names} == {"README.md", "notebooks", "requirements.txt"}
    assert "notebooks/classeval/data/spam.csv" in names
    assert '"output_type"' not in text
    assert sum(name.endswith(".ipynb") for name in names) == 7
    lines = [line.strip() for answer in reference_answers().values() for line in answer.splitlines()]
    secrets = [json.dumps(line)[1:-1] for line in lines if len(line) > 30 and not line.startswith("def ")]
    assert [
        secret
        for secret in [*secrets, 'ce.hidden.report_calls(\\"', "**1 point:**", "0.4484", "12.16"]
        if secret in text
    ] == []


def test_students_need_no_library_that_we_do_not_test_with():
    ours = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    students = (ROOT / "autograder/release/student/requirements.txt").read_text().split()
    assert {Requirement(one).name for one in students} <= {Requirement(one).name for one in ours}


def test_a_source_that_only_spells_like_classeval_keeps_nbgraders_stubs(quiz):
    given = "import math\nprices = [3, 4, 5]\n\ndef is_fair(price):\n    return price.check()  # as in classeval.checks"
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, given=given)})
    release(Course(quiz), "quiz")
    assert "raise NotImplementedError()" in (quiz / "release/quiz/quiz.ipynb").read_text("utf-8")
    with zipfile.ZipFile(quiz / "results/quiz/handout.zip") as handout:
        assert handout.namelist() == ["quiz.ipynb", "table.csv"]
