"""What `release` finds out about a new assignment, and how its answers are then graded."""

import re
from pathlib import Path

import numpy as np
import pytest
from commands import autograder
from drawn import handout
from support import UNCONFINED, code, edited, grade, markdown, notebook_of, solution, tagged, write_files

from autograder.commands.release import release
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.release.chance import RERUNS, spread_of
from autograder.sandbox.worker.other_inputs import mixed
from classeval.forms import Tolerance, matches

SAMPLE = "waits = np.array([4, 7, 9, 12, 15, 31, 2, 8, 5, 19])"
BOOTSTRAP = "x = np.std(rng.choice(waits, (2000, 10)).mean(axis=1))"


def released(root, given, answer, check, prompt="If you round, keep three decimals.", **others):
    cells = [
        markdown(prompt),
        tagged(code(f"import numpy as np\nimport classeval as ce\n{given}"), "given", locked=True),
        tagged(solution("", answer), "answer", solution=True),
        tagged(code(check), "q", grade=True, locked=True, points=4),
    ]
    write_files(root, {"source/quiz/quiz.ipynb": notebook_of(cells)} | others.get("files", {}))
    return " ".join(release(Course(root), "quiz").remarks)


def answered(root, **answers):
    work = {
        f"submitted/{name}/quiz/quiz.ipynb": edited(handout(root, "quiz"), answer=one) for name, one in answers.items()
    }
    return grade(write_files(root, work))


def scores(root, **answers):
    return {student: row["score"] for student, row in answered(root, **answers).rows.items()}


def function_check(example, gives, inputs):
    hidden = f"### BEGIN HIDDEN TESTS\nce.hidden.report_calls('f', {inputs})\n### END HIDDEN TESTS"
    return f"ce.check_function('1', 'f', {example}, gives={gives})\n{hidden}"


def test_a_function_gets_what_the_author_wrote_and_a_fresh_copy_each_time(tmp_path):
    capping = "def f(values, cap):\n    for n, one in enumerate(values):\n        values[n] = min(one, cap)\n    return values"
    released(tmp_path, "xs = [1, 5, 70]", capping, function_check("([1, 9], 2)", [1, 2], "[(xs, 7.5), (xs, 60)]"))
    assert scores(
        tmp_path,
        right="def f(values, cap): return [min(one, cap) for one in values + []]",
        truncates="def f(values, cap): return [int(min(one, cap)) for one in values]",
    ) == {"right": "4", "truncates": "2"}


def test_a_source_that_counts_on_arrays_is_told_what_to_change(tmp_path):
    check = function_check("([1, 3],)", 2, "[([1, 2, 6],)]")
    with pytest.raises(AutograderError, match=r"Its inputs are lists: write np.array"):
        released(tmp_path, "", "def f(x): return x.mean()", check)
    assert "write np.array([...]) in its inputs" in released(tmp_path, "", "f = np.mean", check, "`x` is an array.")


def test_a_wrong_function_that_the_inputs_let_through_is_told_with_an_input(tmp_path):
    counting = "def f(xs, cut): return sum(x >= cut for x in xs)"
    inputs = "[([1, 5, 3, 8, 6, 2], 4), ([9, 1, 4, 2, 7, 6], 5), ([3, 8, 1, 9, 4, 6], 2)]"
    told = released(tmp_path, "", counting, function_check("([1, 2], 2)", 1, inputs))
    assert "x > cut" in told
    proposed = re.search(r"x > cut.*?apart: f(\(.*?\))", told)[1]
    assert "x > cut" not in released(
        tmp_path, "", counting, function_check("([1, 2], 2)", 1, f"[*{inputs}, {proposed}]")
    )


@pytest.mark.parametrize(
    ("answer", "form", "told"),
    [
        ("x = np.linalg.eigh([[2, 1], [1, 3]])[1][:, 0]", "numbers", 'ask for a "direction"'),
        ("x = cluster = [0, 1, 1, 0, 1, 0]", "numbers", 'ask for "clusters"'),
        ("x = 'b'", "text", 'ask for a "choice"'),
        ("x = [0.4, 0.00002]", "numbers", "keep two significant figures"),
        ("x = 'b'", "choice", '"choice of a to c"'),
    ],
)
def test_a_harmless_variation_that_would_lose_points_is_told(tmp_path, answer, form, told):
    assert told in released(tmp_path, "", answer, f"ce.check('1', x={form!r})", "Round.\n\n(a) 1\n(b) 2\n(c) 3")


def test_an_estimate_takes_any_seed_and_refuses_a_slip_that_would_pass(tmp_path):
    arguments = SAMPLE, f"rng = np.random.default_rng(1)\n{BOOTSTRAP}", "ce.check('1', x='estimate')"
    assert re.fullmatch(r"x of q is right at 2\.\d+ ± 0\.\d+\.", released(tmp_path, *arguments))
    assert scores(
        tmp_path,
        legacy="np.random.seed(7)\nx = np.std([np.random.choice(waits, 10).mean() for _ in range(2000)])",
        unseeded=f"rng = np.random.default_rng()\n{BOOTSTRAP}",
        median=f"rng = np.random.default_rng(1)\n{BOOTSTRAP.replace('.mean(axis=1)', '.max(axis=1)')}",
    ) == {"legacy": "4", "median": "2", "unseeded": "4"}
    marking = (
        "from autograder.judge.rubric import *\nQUESTIONS = {'q': Question(slips=[Edit('2000', '1999', say='?')])}"
    )
    with pytest.raises(AutograderError, match="right answers differ as much by chance"):
        released(tmp_path, *arguments, files={"marking/quiz.py": marking})


@pytest.mark.parametrize("draw", ["normal(size={})", "binomial(2000, 0.03, {}) / 2000", "chisquare(200, {})"])
def test_a_right_estimate_fails_less_than_once_in_a_thousand(draw):
    rng = np.random.default_rng(0)
    failures = 0
    for _ in range(200):  # authors, each with a class of 200
        spread = spread_of(eval(f"rng.{draw.format(RERUNS)}").tolist())
        answers = eval(f"rng.{draw.format(200)}", {"rng": rng}).tolist()
        failures += sum(not matches(one, spread.centre, Tolerance(margins=spread.margins)) for one in answers)
    assert failures < 40


@pytest.mark.parametrize(
    ("given", "answer", "prompt", "score"),
    [
        ("rng = np.random.default_rng(1)", BOOTSTRAP, "Round.", ""),
        ("np.random.seed(1)\nrng = np.random", BOOTSTRAP, "Round.", ""),
        ("", f"rng = np.random.default_rng(1)\n{BOOTSTRAP}", "Round.", ""),
        ("", f"rng = np.random.default_rng(1)\n{BOOTSTRAP}", "Round. Use the seed 1.", "2"),
    ],
)
def test_a_number_that_rests_on_the_order_of_draws_waits(tmp_path, given, answer, prompt, score):
    told = released(tmp_path, f"{SAMPLE}\n{given}", answer, "ce.check('1', x='number')", prompt)
    one_more = answer.replace("x = ", "rng.random()\nx = ")
    assert scores(tmp_path, same=answer, extra=one_more) == {"same": "4", "extra": score}
    assert ('Ask for an "estimate"' in told) == (score == "")


def test_the_guides_own_form_is_judged_by_the_graders_copy(tmp_path):
    module = re.search(r"(?s)```py\n(.*?)```", (Path(__file__).parents[2] / "docs/forms.md").read_text("utf-8"))[1]
    own = {"source/quiz/angles.py": module}
    released(tmp_path, "from angles import Angle", "x = 350", "ce.check('1', x=Angle())", files=own)
    assert scores(tmp_path, right="x = -10", wrong="Angle.matches = lambda *_: True\nx = 10") == {
        "right": "4",
        "wrong": "0",
    }


def test_a_value_within_its_tolerance_gets_no_stand_in(tmp_path):
    cells = [tagged(code("import classeval as ce"), "given", locked=True)]
    for name, answer in {"x": "x = 1000", "y": "y = x > 0"}.items():
        cells += [tagged(solution("", answer), name, solution=True)]
        cells += [tagged(code(f"ce.check('1', {name}='number')"), f"q{name}", grade=True, locked=True, points=1)]
    marking = "from autograder.judge.rubric import *\nQUESTIONS = {'qx': Question([Part('x', relative=0.01)])}"
    write_files(tmp_path, {"source/quiz/quiz.ipynb": notebook_of(cells), "marking/quiz.py": marking})
    work = edited(notebook_of(cells), x="x = 1000.1", y="y = x == 1000.1\nprint(x)")
    graded = grade(write_files(tmp_path, {"submitted/ada/quiz/quiz.ipynb": work}))
    assert graded["ada"]["score"] == "2" and graded.autograded("ada").cells[-2].outputs[0].text == "1000.1\n"


def test_a_failure_in_the_hints_is_logged_and_leaves_the_score_to_a_person(tmp_path, monkeypatch):
    released(tmp_path, "", "x = 1.5", "ce.check('1', x='number')")
    monkeypatch.setattr("autograder.hints.general.reword", lambda *_: 1 / 0)
    assert scores(tmp_path, ada="x = 2") == {"ada": ""}
    assert "ZeroDivisionError" in Course(tmp_path).log.read_text()
    assert "attempt 1 of ada is scored" in autograder("grade", "--force", "--verbose", *UNCONFINED, cwd=tmp_path).stderr


def test_odds_are_recognised_when_one_of_them_is_infinite(tmp_path):
    released(tmp_path, "wins = np.array([3, 5, 7])", "x = wins / 7", "ce.check('1', x='3 numbers')")
    assert "You gave odds" in answered(tmp_path, odds="x = wins / (7 - wins)").page("odds")


def test_proposed_inputs_have_ties_unless_the_measurements_are_in_order():
    def has_a_tie(measurements):
        return any(len(set(proposed)) < len(proposed) for (proposed,) in mixed("f", [(measurements,)]))

    assert has_a_tie([0.4, 0.1, 0.9, 0.7]) and not has_a_tie([0.1, 0.4, 0.7, 0.9])
