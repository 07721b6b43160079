"""Variants of Homework 5, and of the authoring guide's assignment."""

import itertools
import json
import re
import shutil
from contextlib import closing

import pytest
from commands import autograder, stock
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
    stripped,
    unpacked_for_gradescope,
    write_files,
)

from autograder import grade_class
from autograder.course import Course, add_homework
from autograder.demo.right import WITH_PANDAS
from autograder.demo.students import filled_in, listed_slips, reference_answers
from autograder.desk import answer as answer_screen
from autograder.desk.links import Marker
from autograder.desk.queues import Answer
from autograder.desk.state import Desk
from autograder.errors import AutograderError
from autograder.grade_class import Wanted
from autograder.lms.sheet import as_csv
from autograder.model.assignment import Assignment
from autograder.model.pool import Pool
from autograder.publish import markup
from autograder.release.masters import draft_master
from autograder.release.reference import ReferenceRun
from autograder.sandbox.limits import Limits
from autograder.sandbox.runner import Runner
from autograder.store.folder import load_assignment

REFERENCE = reference_answers()


def address_for(assignment, number, skip=0):
    addresses = (f"s{count}@example.edu" for count in itertools.count())
    return next(itertools.islice((one for one in addresses if assignment.pool.number_for(one) == number), skip, None))


def named(assignment, number, skip=0):
    return {"my_id": f'my_id = "{address_for(assignment, number, skip)}"'}


def values_of(assignment, number):
    (master,) = assignment.masters_for(number)
    return {name: entry["value"] for key in master.key.values() for name, entry in key["reports"].items()}


def typed(assignment, number, **questions):
    values = values_of(assignment, number)
    return {one: "\n".join(f"{name} = {values[name]}" for name in names.split()) for one, names in questions.items()}


def handout(root, name):
    return json.loads((root / "release" / name / f"{name}.ipynb").read_bytes())


def waiting(graded, student):
    (one,) = (one for one in graded.run.published.grades if one.person.student == student)
    return {name.partition("/")[2] for name, question in one.questions.items() if question.pending}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Homework 5 in two variants."""
    course = add_homework(tmp_path_factory.mktemp("variants") / "course")
    assignment = grade_class.release(course, "homework5", Wanted(2, seed=5))
    numbers = {"q3c": "chosen_threshold spam_caught", "q4a": "in_sample_auc", "q4b": "fold_aucs"}
    slip = listed_slips()["q4c"][2].applied_to(REFERENCE["q4c"])
    answers = {
        "one": WITH_PANDAS | named(assignment, 1) | {"q5d": "I would ship A."},
        "two": WITH_PANDAS | named(assignment, 2) | {"q5d": "I would ship A."} | typed(assignment, 2, **numbers),
        "borrowed": REFERENCE | named(assignment, 1, 1) | typed(assignment, 2, **numbers),
        "slipped": REFERENCE | named(assignment, 2, 1) | {"q4c": slip},
        "nameless": REFERENCE
        | typed(assignment, 2, q4b="fold_aucs")
        | {"q2c": "def rates(*_):\n    return 1", "q6c": ""},
    }
    blank = handout(course.root, "homework5")
    inbox = write_files(
        course.root.parent / "in", {f"{who}.ipynb": filled_in(blank, said) for who, said in answers.items()}
    )
    return grade(course.root, inbox)


def test_without_variants_there_is_no_extra_step(blank_homework):
    assert "my_id" not in json.dumps(blank_homework)


def test_the_numbers_and_the_conclusions_vary(graded):
    one, two = (values_of(graded.run.published.assignment, number) for number in (1, 2))
    for name in ["n_spam", "vendor_sensitivity", "spam_caught", "in_sample_auc", "fold_aucs", "test_accuracy"]:
        assert one[name] != two[name]
    assert (one["auc_a"] > one["auc_b"]) != (two["auc_a"] > two["auc_b"])
    assert is_mostly_spam(one) != is_mostly_spam(two)


def is_mostly_spam(values):
    """The accuracy lies nearer to the rate of the vendor's larger class."""
    gaps = [abs(values["vendor_accuracy"] - values[f"vendor_{rate}"]) for rate in ("sensitivity", "specificity")]
    return gaps[0] < gaps[1]


def test_a_threshold_with_no_candidate_to_spare_is_a_knifes_edge(homework):
    source = homework / "source/homework5/homework5.ipynb"
    source.write_text(source.read_text("utf-8").replace("np.arange(1, 100)", "np.arange(1, 90)"), "utf-8")
    course = Course(homework)
    draft = draft_master(course, "homework5", source, Pool())
    with Runner(course, "homework5", Limits(), "off") as runner:
        reference = ReferenceRun(course, Assignment("homework5", "", [draft.master]), runner)
        assert reference.check() == []
        assert reference.knife_edges() == ["The right method “room above the threshold” loses points on q3c."]


def test_the_one_handout_quotes_no_variants_value(graded):
    text = json.dumps(handout(graded.root, "homework5"))
    assert (
        "at most the promised share of real mail" in text
        and "labelled only 201 e-mails" in text
        and "{python}" not in text
    )


def test_each_is_graded_on_their_own_variant(graded):
    assert [(graded[who]["auto_score"], graded[who]["note"]) for who in ("one", "two")] == [("84", "")] * 2
    assert (graded["slipped"]["score"], graded["slipped"]["note"]) == ("83", "")
    assert "You divided by 5" in graded.page("slipped")


def test_another_variants_numbers_wait_for_a_person(graded):
    assert waiting(graded, "borrowed") == {"q3c", "q4a", "q4b"}
    assert (
        graded["borrowed"]["score"] == ""
        and "variant 1, but some answers have the numbers of another variant, 2" in graded["borrowed"]["note"]
    )
    assert "may not be the ones that you used" in graded.page("borrowed") and "never uses" not in graded.page(
        "borrowed"
    )


def test_with_no_id_only_the_doubtful_points_wait(graded):
    assert waiting(graded, "nameless") == {"q4b"}
    assert [graded["nameless"][question] for question in ("q2c", "q6c", "q5c")] == ["0", "0", "6"]
    assert "my_id does not hold" in graded["nameless"]["note"]


def test_the_desk_quotes_each_students_variant(graded):
    ship = {}
    with closing(Desk(Course(graded.root), "homework5", [Marker("Ann", "a")])) as desk:
        for number, who in enumerate(["one", "two"], 1):
            shown = answer_screen.screen(desk, Answer("homework5/q5d", who), "")
            values = values_of(desk.assignment, number)
            ship[who] = "A" if values["auc_a"] < values["auc_b"] else "B"
            assert f"would ship {ship[who]}." in shown["model"] and f"{values['auc_a']:.3g}" in shown["model"]
            assert f"rate ({ship[who]}) is chosen" in markup.phrase(shown["rubric"].items[2].text, shown["values"])
            assert shown["like"] == []  # the same words are right for one of them only
        assert "example.edu" not in str(answer_screen.screen(desk, Answer("homework5/q1a", "one"), "")["work"])
    assert set(ship.values()) == {"A", "B"}


SOURCE, MARKING = "source/spread/spread.ipynb", "marking/spread.py"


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
    return grade_class.release(Course(root), "spread", Wanted(*options))


def change_source(root, old, new):
    text = (root / SOURCE).read_text()
    assert old in text
    (root / SOURCE).write_text(text.replace(old, new))


@pytest.fixture(scope="module")
def spread_class(released_spread, tmp_path_factory):
    root = shutil.copytree(released_spread, tmp_path_factory.mktemp("class") / "course")
    assignment, blank = load_assignment(Course(root).state("spread")), handout(root, "spread")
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
    assert shared.startswith("Student 3 (3); 7 have the same my_id") and unlisted.startswith(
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
    (root / ".autograder/spread/assignment.json").unlink()
    change_source(root, "np.sqrt(variance)", "variance**0.5")
    assert grade(root).rows["5"]["score"] == "4"
    assert release(root, 6).pool == spread_class.run.published.assignment.pool


def test_a_new_seed_is_a_new_edition_and_one_variant_needs_no_id(spread):
    old, new = load_assignment(Course(spread).state("spread")), release(spread, 1, 2028)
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
        exec(setup, names := {"my_id": address_for(load_assignment(Course(spread).state("spread")), number)})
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
        grade_class.release(Course(quiz), "quiz", Wanted(3))
