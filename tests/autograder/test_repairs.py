"""Partial credit by repair, with the budgets that are shipped."""

import json
import os
import shutil
import statistics
import subprocess
import sys
from itertools import zip_longest
from pathlib import Path

import pytest
from drawn import handout
from hypothesis import given, settings
from hypothesis import strategies as st
from support import code, edited, grade, markdown, notebook_of, solution, tagged, write_files

from autograder.commands.release import release
from autograder.course import Course
from autograder.demo.students import filled_in
from autograder.errors import AutograderError
from autograder.hints.repairs import candidates_for
from autograder.hints.repairs.program import Program, standard
from autograder.hints.repairs.task import Task

MARKED = json.loads(Path(__file__).with_name("marked_answers.json").read_bytes())
EXAMPLE = "rate = np.sum(weights) / np.size(weights) * 100 + 2"
MEAN_ABOVE = """def mean_above(values, limit):
    total, count = 0, 0
    for value in values:
        if value > limit:
            total += value
            count += 1
    return total / count"""
INPUTS = "[([4, 9, 2, 7, 5, 11], 5), ([1, 8, 3, 6, 13], 2), ([10, 3, 7, 12, 1, 7, 16], 7)]"
WITH_WHILE = """def mean_above(values, limit):
    kept, place = [], 0
    while place < len(values):
        if values[place] > limit:
            kept.append(values[place])
            place += 1
    return sum(kept) / len(kept)"""
# The student's function and their value of `spread`, with what each earns of 8 points.
FUNCTIONS = {
    "right": (MEAN_ABOVE, 8),
    "indentation": (MEAN_ABOVE.replace("    return", "            return"), 6),
    "global": (MEAN_ABOVE.replace("> limit", "> cut"), 6),
    "substance": (MEAN_ABOVE.replace("> limit", ">= limit"), 4),
    "two": (MEAN_ABOVE.replace("> limit", ">= limit").replace("total / count", "count / total"), 3),
    "never-ends": (WITH_WHILE, 6),
    "no-colon": (MEAN_ABOVE.replace("limit:", "limit"), 6),
    "misnamed": (MEAN_ABOVE.replace("mean_above", "meanabove"), 6),
    "hard-coded": ("def mean_above(values, limit):\n    return 9.0", 0),
    "blank": ("", 0),
    "too-short": ("def mean_above(values, limit):\n    return limit", 0),
}
VALUES = {
    "right": ("spread = np.std(heights, ddof=1) / np.mean(heights)", 8),
    "indentation": ("spread = np.std(weights, ddof=1) / np.mean(weights)", 6),
    "global": ("spread = np.mean(heights) / np.std(heights, ddof=1)", 6),
    "substance": ("spread = np.std(heights) / np.mean(heights)", 4),
    "two": ("spread = np.sqrt(np.var(weights)) / np.mean(weights)", 3),
    "hard-coded": ("spread = 0.1", 0),
    "too-short": ("spread = heights", 0),
    "blank": (EXAMPLE.replace("rate", "spread"), 0),
}


def course_in(root, marking=""):
    given = "import numpy as np\nimport classeval as ce\nheights = np.array([1.5, 1.82, 1.64, 1.9])\n"
    given += "weights = heights**3\ncut = 4"
    hidden = f"### BEGIN HIDDEN TESTS\nce.hidden.report_calls('mean_above', {INPUTS})\n### END HIDDEN TESTS"
    cells = [
        markdown(f"Keep three decimals. For example:\n\n    {EXAMPLE}"),
        tagged(code(given), "given", locked=True),
        tagged(solution("", MEAN_ABOVE), "function", solution=True),
        tagged(
            code(f"ce.check_function('1', 'mean_above', ([2, 9], 5), gives=9)\n{hidden}"),
            "f",
            grade=True,
            locked=True,
            points=8,
        ),
        markdown("Use `heights`."),
        tagged(solution("", VALUES["right"][0]), "value", solution=True),
        tagged(code("ce.check('2', spread='number')"), "v", grade=True, locked=True, points=8),
    ]
    files = {
        "source/quiz/quiz.ipynb": notebook_of(cells),
        "nbgrader_config.py": "c = get_config()\nc.Limits.cell_seconds = 1\n",
    }
    write_files(
        root, files | ({"marking/quiz.py": f"from autograder.judge.rubric import *\n{marking}"} if marking else {})
    )
    release(Course(root), "quiz")
    return root


def graded_in(root, students):
    blank = handout(root, "quiz")
    for name in students:
        work = edited(blank, function=FUNCTIONS[name][0], value=VALUES.get(name, VALUES["right"])[0])
        write_files(root, {f"submitted/{name}/quiz/quiz.ipynb": work})
    return grade(root)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    return graded_in(course_in(tmp_path_factory.mktemp("repairs")), FUNCTIONS)


@pytest.mark.parametrize("student", FUNCTIONS)
def test_a_function_earns_the_share_of_its_repair(graded, student):
    assert float(graded[student]["f"]) == FUNCTIONS[student][1]


@pytest.mark.parametrize("student", VALUES)
def test_a_value_earns_the_share_of_its_repair(graded, student):
    assert float(graded[student]["v"]) == VALUES[student][1]


def test_the_page_shows_the_repair_unless_it_is_from_the_solution(graded):
    assert "<ins>+     return total / count</ins>" in graded.page("indentation")
    assert "get 75% of the points" in graded.page("indentation")
    assert "You leave out <code>ddof=</code>" in graded.page("substance")
    assert "does not end" not in graded.page("right") and "your answer passes" not in graded.page("hard-coded")


@pytest.mark.parametrize(
    ("marking", "earned"),
    [
        ("REPAIRS = Repairs(slip=0.5, substance=0)", ["4", "4", "0", "0"]),
        ("REPAIRS = Repairs(0, 0)\nQUESTIONS = {'v': Question(repairs=Repairs(substance=0.25))}", ["0", "6", "0", "2"]),
        (
            "QUESTIONS = {'f': Question(slips=[Edit('> limit', '>= limit', say='Not at it.', credit=0)])}",
            ["6", "6", "0", "4"],
        ),
        ("QUESTIONS = {'f': Question(slips=[Edit('> limit', '>= limit', say='Not at it.')])}", ["6", "6", "4", "4"]),
    ],
)
def test_the_author_sets_the_shares_and_a_stated_credit_wins(tmp_path, marking, earned):
    graded = graded_in(course_in(tmp_path, marking), ["indentation", "substance"])
    assert [graded[student][question] for student in ("indentation", "substance") for question in "fv"] == earned
    assert "too far" in graded.page("indentation")
    assert ("Not at it." in graded.page("substance")) == ("say=" in marking)


def test_a_repair_borrows_from_a_right_answer_that_the_author_lists(tmp_path, monkeypatch):
    listed = "spread = np.sqrt(np.cov(heights)) / np.average(heights)"
    monkeypatch.setitem(VALUES, "substance", (listed.replace("np.cov", "np.ptp"), 4))
    assert (
        graded_in(course_in(tmp_path, f"QUESTIONS = {{'v': Question(right_answers=[{listed!r}])}}"), ["substance"])[
            "substance"
        ]["v"]
        == "4"
    )


@pytest.mark.parametrize(
    "marking", ["REPAIRS = 0.5", "REPAIRS = Repairs(slip=75)", "QUESTIONS = {'f': Question(repairs=0)}"]
)
def test_shares_that_are_mistyped_are_refused(tmp_path, marking):
    with pytest.raises(AutograderError, match=r"Repairs\(slip=0.75|from 0 to 1"):
        course_in(tmp_path, marking)


def test_the_order_of_candidates_is_the_same_in_every_process():
    program = (
        "from autograder.hints.repairs import *; from autograder.hints.repairs.program import *; import sys\n"
        "task = Task((sys.argv[2],), frozenset(['mean_above']), frozenset(['cut', 'Cut', 'values']), frozenset(['np']))\n"
        "print([one.code for one in candidates_for(Program(standard(sys.argv[1])), task)])"
    )
    command = [sys.executable, "-c", program, WITH_WHILE.replace("limit:", "CUT:"), MEAN_ABOVE]
    first, second = (subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12")
    assert first == second and len(first) > 10_000


CODE = [*MARKED["other_answers"].values(), *(case["code"] for case in MARKED["answers"]), WITH_WHILE]
ODD_CODE = [
    "match x:\n    case [a, *b]: y = a\n    case _: y = 0",
    "class A:\n    def f(self, *a, **k): return {**k, 'é': [*a][::2]}\nx = A().f(1)",
    "try:\n    x: int = (y := f'{z!r:>{w}}')\nexcept* E as e:\n    del x\nfinally:\n    pass",
    "@cache\nasync def f(a=1):\n    global g\n    with a as b: yield from (await c for c in b if c)\n    return",
    "for a.b, c[0] in range(): x = -c.d if not a else lambda: ...\nelse: print(**k)\nwhile 1 < x <= 3: x @= 2",
]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(CODE + ODD_CODE * 6), min_size=1, max_size=2), st.sampled_from(CODE + ODD_CODE * 6))
def test_any_code_gets_candidates(pieces, reference):
    code = standard("\n".join(pieces))
    task = Task(
        (reference,), frozenset(["x", "rates"]), frozenset(["spam", "is_spam"]), frozenset(["np"]), "`spam` 0.5"
    )
    candidates = candidates_for(Program(code), task, failing_line=1)
    assert candidates and code not in [one.code for one in candidates]


def test_marks_are_near_those_of_two_markers(released_homework, blank_homework, tmp_path):
    """Each notebook has one wrong answer to most questions."""
    right = {name.removesuffix("_answer"): answer for name, answer in MARKED["other_answers"].items()}
    cases = [case for case in MARKED["answers"] if "my_id" not in case and "written_after" not in case]
    by_question = [[case for case in cases if f"q{case['question']}" == question] for question in right]
    students = [list(filter(None, some)) for some in zip_longest(*by_question)]
    for number, some in enumerate(students):
        wrong = {f"q{case['question']}": case["code"] for case in some}
        write_files(tmp_path / "in", {f"{number}.ipynb": filled_in(blank_homework, right | wrong)})
    graded = grade(shutil.copytree(released_homework, tmp_path / "course"), tmp_path / "in")
    gaps = [
        (float(graded[str(number)][f"q{case['question']}"]) - statistics.mean(case["marks"])) / case["out_of"]
        for number, some in enumerate(students)
        for case in some
    ]
    assert statistics.mean(map(abs, gaps)) < 0.18 and sum(gap > 0.3 for gap in gaps) <= 1
