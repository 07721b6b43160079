"""Variants of the authoring guide's assignment."""

import json
import re
import shutil

import pytest
from commands import autograder, stock
from drawn import address_for, handout, named, typed, values_of, waiting
from recipes import blocks, cells_of, with_changes
from support import (
    after,
    autograde_with_stock,
    code,
    edited,
    grade,
    needs_confinement,
    notebook_of,
    position,
    run_on_gradescope,
    stored,
    stripped,
    unpacked_for_gradescope,
    write_files,
)

from autograder.commands import release as releasing
from autograder.course import Course
from autograder.demo.students import filled_in
from autograder.errors import AutograderError
from autograder.lms.sheet import as_csv
from autograder.release.variants import Wanted

SOURCE = "source/spread/spread.ipynb"
MARKING = "marking/spread.py"


@pytest.fixture(scope="module")
def released_spread(tmp_path_factory):
    *steps, (_, _, marking) = blocks("A new assignment")
    source = with_changes(notebook_of(cells_of(steps)), "Give each student their own numbers")
    root = write_files(tmp_path_factory.mktemp("spread"), {SOURCE: source, MARKING: marking})
    shown = autograder("release", "--variants", 6, cwd=root)
    assert "It has 6 variant(s)" in shown.stdout, shown.stderr
    return root


@pytest.fixture
def spread(released_spread, tmp_path):
    return shutil.copytree(released_spread, tmp_path / "course")


def release(root, *options):
    return releasing.release(Course(root), "spread", Wanted(*options))


def change_source(root, old, new):
    text = (root / SOURCE).read_text()
    assert old in text
    (root / SOURCE).write_text(text.replace(old, new))


@pytest.fixture(scope="module")
def spread_class(released_spread, tmp_path_factory):
    root = shutil.copytree(released_spread, tmp_path_factory.mktemp("class") / "course")
    assignment, blank = stored(root, "spread").edition(), handout(root, "spread")
    own = {number: named(assignment, number) | typed(assignment, number, q1="variance sd") for number in range(1, 7)}
    work = {str(number): filled_in(blank, answers) for number, answers in own.items()}
    shouted = f"my_id: str = ' {address_for(assignment, 3).upper()}'"
    wrong = filled_in(blank, named(assignment, 6, 1) | {"q1": "variance, sd = 1, 1"})
    work |= {
        "7": stripped(filled_in(blank, own[3] | {"my_id": shouted})),
        "8": edited(
            filled_in(blank, own[4] | {"my_id": 'my_id = ""'}), my_id=after(code(named(assignment, 4, 1)["my_id"]))
        ),
        "9": filled_in(blank, own[5] | {"my_id": named(assignment, 5, 1)["my_id"] + ".lower()"}),
        "10": json.loads(json.dumps(wrong).replace("seed=0", "seed=9")),
        "11": filled_in(blank, named(assignment, 6, 2) | {"q1": "variance, sd = 1, 1"}),
    }
    rows = [
        [f"Participant {n}", f"Student {n}", address_for(assignment, min(n, 5)).title(), "", "6"] for n in range(1, 7)
    ]
    rows += [[f"Participant {n}", f"Student {n}", "", "", "6"] for n in range(7, 12)]
    sheet = as_csv([["Identifier", "Full name", "Email address", "Grade", "Maximum grade"], *rows])
    write_files(root.parent, {f"in/{who}.ipynb": notebook for who, notebook in work.items()} | {"sheet.csv": sheet})
    graded = grade(root, root.parent / "in", worksheet=root.parent / "sheet.csv")
    graded.work = work
    return graded


def test_the_recipe_gives_six_sets_of_numbers(spread_class):
    assignment = spread_class.run.published.assignment
    assert len({values_of(assignment, number)["sd"] for number in range(1, 7)}) == 6
    assert [spread_class[str(number)]["score"] for number in range(1, 9)] == ["4"] * 8


def test_an_id_that_must_be_run_or_another_years_handout_waits(spread_class):
    assert [waiting(spread_class, who) for who in ("9", "10", "11")] == [{"q1"}, {"q1"}, set()]
    assert "from another handout" in spread_class["10"]["note"]


def test_odd_ids_are_reported_and_cost_nothing(spread_class):
    shared, unlisted = (line for line in spread_class.run.published.problems if "my_id" in line)
    assert shared.startswith("Student 3 (3); Student 7 (7) have the same my_id") and unlisted.startswith(
        "Student 6 (6) has the my_id"
    )
    assert "my_id" not in (spread_class.results / "students/6.html").read_text("utf-8")
    assert (spread_class["6"]["note"], spread_class["6"]["score"]) == (unlisted, "4")


def test_the_report_compares_the_variants(spread_class):
    from scipy.stats import f_oneway

    groups = [[4], [4], [4, 4], [4, 4], [4], [4, 1, 1]]
    report = (spread_class.results / "report.html").read_text("utf-8")
    assert f"p = {f_oneway(*groups).pvalue:.2f}" in report
    assert re.findall(r">(\d.\d) <span class=\"soft\">± (\d.\d)", report)[-1] == ("2.0", "2.0")


def test_plain_nbgrader_hands_out_and_grades_the_same(spread_class, tmp_path):
    root = shutil.copytree(spread_class.root, tmp_path / "course")
    students = ["4", "9"]
    stock(root, "generate_assignment", "spread", "--force")
    assert handout(root, "spread")["cells"] == handout(spread_class.root, "spread")["cells"]
    autograde_with_stock(root, "spread", students)
    with Course(root).gradebook() as gradebook:
        scores = [gradebook.find_grade("q1", "spread", "spread", student).auto_score for student in students]
    assert scores == [float(spread_class[student]["auto_score"]) for student in students] == [4, 1]


@needs_confinement
def test_gradescope_grades_the_named_variant(spread, spread_class, tmp_path):
    root = unpacked_for_gradescope(spread, "spread", tmp_path / "autograder")
    assert run_on_gradescope(root, spread_class.work["5"])["tests"][0]["score"] == 4
    results = run_on_gradescope(root, spread_class.work["9"])
    assert "my_id does not hold" in results["output"] and results["extra_data"] == {"status": "needs_marking"}


def test_the_pool_is_remembered_and_cannot_change_after_grading(spread_class, tmp_path):
    root = shutil.copytree(spread_class.root, tmp_path / "course")
    for options in [(7,), (None, 1), (1,)]:
        with pytest.raises(AutograderError, match="has been graded, so its variants cannot change"):
            release(root, *options)
    change_source(root, "np.sqrt(variance)", "variance**0.5")
    assert grade(root).rows["5"]["score"] == "4"
    assert release(root, 6).pool == spread_class.run.published.assignment.pool


def test_a_new_seed_is_a_new_edition_and_one_variant_needs_no_id(spread):
    old, new = stored(spread, "spread").edition(), release(spread, 1, 2028)
    assert values_of(new, 1) not in [values_of(old, number) for number in range(1, 7)]
    assert "seed=2028" in json.dumps(handout(spread, "spread")) and "my_id" not in json.dumps(handout(spread, "spread"))
    assert values_of(release(spread, 1), 1)["variance"] == pytest.approx(92.4)


def test_draws_that_break_a_condition_or_a_right_method_are_skipped(spread):
    change_source(spread, "assert np.mean", "assert waits[0] % 2 == 0 and np.mean")
    method = """
from autograder.judge.rubric import Method
QUESTIONS["q1"] = Question(methods=[Method("np.sqrt(variance)", "np.sqrt(variance) + waits[1] % 2")])"""
    (spread / MARKING).write_text((spread / MARKING).read_text() + method)
    pool = release(spread, 3).pool
    assert sum(pool.draws) > 0
    setup = "".join(handout(spread, "spread")["cells"][position(handout(spread, "spread"), "setup")]["source"])
    for number in (1, 2, 3):
        exec(setup, names := {"my_id": address_for(stored(spread, "spread").edition(), number)})
        assert (names["waits"][:2] % 2).tolist() == [0, 0]


def test_a_source_that_no_draw_suits_is_refused(spread, monkeypatch):
    monkeypatch.setattr("autograder.release.variants._MOST_DRAWS", 2)
    before = handout(spread, "spread")
    change_source(spread, "np.mean(waits) > np.median(waits)", "waits[0] < 0")
    with pytest.raises(
        AutograderError, match="2 times: A condition in q1_answer no longer holds: The waits are skewed"
    ):
        release(spread, 2)
    assert handout(spread, "spread") == before


def test_a_prompt_shows_the_expression_for_a_value_that_varies(spread):
    change_source(
        spread, "{python} len(waits)` times", "{python} len(waits)` times, the first being `{python} waits[0]`,"
    )
    release(spread)
    assert "the 6 times, the first being `waits[0]`," in json.dumps(handout(spread, "spread"))


def test_a_source_that_draws_nothing_is_refused(quiz):
    with pytest.raises(AutograderError, match=r"no read-only cell with `variant = ce.variant\(\)`"):
        releasing.release(Course(quiz), "quiz", Wanted(3))
