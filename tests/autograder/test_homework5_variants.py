"""Homework 5 with each student's own numbers."""

import json
from contextlib import closing

import pytest
from drawn import handout, named, typed, values_of, waiting
from support import grade, write_files

from autograder.commands.release import release
from autograder.course import Course, add_homework
from autograder.demo.right import WITH_PANDAS
from autograder.demo.students import filled_in, listed_slips, reference_answers
from autograder.desk import answer as answer_screen
from autograder.desk.links import Marker
from autograder.desk.queues import Answer
from autograder.desk.state import Desk
from autograder.model.assignment import Assignment
from autograder.model.pool import Pool
from autograder.publish import markup
from autograder.release.masters import draft_master
from autograder.release.reference import ReferenceRun
from autograder.release.variants import Wanted
from autograder.sandbox.limits import Limits
from autograder.sandbox.runner import Runner

REFERENCE = reference_answers()


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Homework 5 in two variants."""
    course = add_homework(tmp_path_factory.mktemp("variants") / "course")
    assignment = release(course, "homework5", Wanted(2, seed=5))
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
