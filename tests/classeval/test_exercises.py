import itertools
from fractions import Fraction
from html import escape

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import classeval as ce
from classeval.exercises import EXERCISES, Exercise
from classeval.exercises.questions import Choice, Number

CODING = [number for number in EXERCISES if number.endswith(".6")]
BY_HAND = [number for number in EXERCISES if number not in CODING]


def verdict(number, **answer):
    (name,) = answer
    return ce.exercise(number).check(**answer).verdicts[name]


@pytest.mark.parametrize("number", BY_HAND)
def test_only_the_right_answer_passes_and_each_wrong_one_has_its_own_message(number):
    exercise = ce.exercise(number)
    assert exercise.check(**{name: question.right for name, question in exercise.questions.items()}).right
    for question in exercise.questions.values():
        if isinstance(question, Number):
            wrong = [(slip.value, slip.message) for slip in question.slips]
            assert all(f"= {round(question.right, 4):g}" not in message for _, message in wrong)
            for (one, _), (other, _) in itertools.combinations(wrong, 2):
                assert abs(one - other) > 2 * question.tolerance
        else:
            wrong = [(letter, why) for letter, why in question.options.items() if letter != question.right]
        assert wrong
        for answer, message in wrong:
            assert (question.judge(answer).status, question.judge(answer).message) == ("not yet", message)


@pytest.mark.parametrize("number", BY_HAND)
def test_an_untouched_exercise_folds_away_a_hint_and_a_solution_that_explains_every_option(number):
    exercise = ce.exercise(number)
    feedback = exercise.check(**dict.fromkeys(exercise.questions, ...))
    visible, hint, solution = feedback._repr_html_().split("<details")
    assert not feedback.right and "not attempted" in visible and escape(exercise.hint) in hint
    for question in exercise.questions.values():
        for text in question.options.values() if isinstance(question, Choice) else question.solution():
            assert solution.count(escape(text)) == 1 and escape(text) not in visible + repr(feedback)


@pytest.mark.parametrize(
    ("number", "answer", "words"),
    [
        ("1.1", {"umbrella_days": 5}, "exactly on the threshold"),
        ("1.3", {"sensitivity": 36 / 50}, "predicted total"),
        ("1.3", {"sensitivity": 0.9}, "other class"),
        ("1.3", {"specificity": 90}, "percentage"),
        ("1.5", {"no_information_rate": 0.2}, "smaller class"),
        ("3.1", {"x": 6 / 8}, "specificity"),
        ("4.1", {"auc": 31 / 40}, "tied pairs"),
        ("5.2", {"sensitivity": 41 / 80}, "pooled"),
        ("5.2", {"sensitivity": 0.63}, "three decimals"),
        ("5.2", {"sensitivity": 0.111}, "none of the usual mistakes"),
        ("5.4", {"one_se": 0.001}, "wrong end"),
    ],
)
def test_slips_are_named(number, answer, words):
    assert verdict(number, **answer).status == "not yet" and words in verdict(number, **answer).message


@pytest.mark.parametrize("answer", [0.633, 19 / 30, Fraction(19, 30), np.float32(0.6333), pd.Series([0.633])])
def test_a_right_number_may_come_in_any_form(answer):
    assert verdict("5.2", sensitivity=answer).status == "right"


@pytest.mark.parametrize("answer", ["63%", True, float("nan"), [0.6, 0.7], np.zeros((2, 2)), len, {"a": 1}])
def test_what_is_not_a_number_is_unreadable_rather_than_wrong(answer):
    assert verdict("5.2", sensitivity=answer).status == "unreadable"


def test_letters_are_read_generously():
    assert {verdict("2.4", answer=letter).status for letter in ("B", "b", " b. ", "(B)")} == {"right"}
    assert {verdict("2.4", answer=letter).status for letter in ("Z", "AB", "", 2, ["B"])} == {"unreadable"}


def test_misuse_is_explained():
    with pytest.raises(ce.ClassevalError, match=r"no exercise '9.9'. Choose from 1.1"):
        ce.exercise("9.9")
    with pytest.raises(ce.ClassevalError, match=r"no question called area. Use .check\(auc=...\)"):
        ce.exercise("4.1").check(area=0.5)
    with pytest.raises(ce.ClassevalError, match="by name"):
        ce.exercise("4.1").check(0.5)


def test_text_stays_text_in_html():
    exercise = Exercise("<i>", {"answer": Choice("A", {"A": "<i>", "B": "<i>!"})}, "<i>", "<i>", pd.DataFrame(["<i>"]))
    for page in (exercise._repr_html_(), exercise.check(answer="B")._repr_html_()):
        assert "<i>" not in page and "&lt;i&gt;" in page


@pytest.mark.parametrize(("right", "given"), [(6.246, 6.2), (0.625, 0.63), (0.625, 0.62), (0.904, 0.9)])
def test_a_rounded_answer_is_called_close(right, given):
    assert "close" in Number(right, "").judge(given).message
    assert "close" not in Number(right, "").judge(given + 0.1).message


@pytest.mark.parametrize("number", CODING)
def test_a_coding_exercise_takes_its_solution_and_names_each_usual_mistake(number):
    ((name, question),) = ce.exercise(number).questions.items()
    assert verdict(number, **{name: question.right}).status == "right"
    for mistake in question.mistakes:
        wrong = question.made_by(question.worked.replace(mistake.old, mistake.new))
        assert verdict(number, **{name: wrong}).message == mistake.message
    untouched = ce.exercise(number).check(**{name: (lambda *_: ...) if question.inputs else ...})
    assert "not attempted. Write your code" in repr(untouched) and escape(question.worked) in untouched._repr_html_()


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (
            lambda rained, probability: np.mean([(p - r) ** 2 for r, p in zip(rained, probability, strict=True)]),
            "Compare",
        ),
        (lambda rained, probability: print(0.1), "prints its result"),
        (lambda rained, probability: probability - rained, "Return one number"),
        (lambda rained, probability: rained.size / 0, "On the ten days, your function raised ZeroDivisionError"),
        (lambda rained, probability: 0.25, "On the ten days, your function gives 0.25. It should give 0.1"),
        (0.25, "Pass the function itself"),
    ],
)
def test_a_function_is_told_what_the_homeworks_checks_would_tell(function, words):
    assert words in verdict("4.6", brier_score=function).message


def test_a_plot_needs_its_labels_and_an_empty_one_is_not_attempted():
    plt.close("all")
    assert verdict("2.6", share_ax=plt.subplots()[1]).status == "not attempted"
    _, ax = plt.subplots()
    ax.plot([0, 0.5, 1], [1, 0.9, 0])
    assert "no label" in verdict("2.6", share_ax=ax).message
    ax.set(xlabel="c", ylabel="share")
    assert "other values" in verdict("2.6", share_ax=ax).message
    plt.close("all")
