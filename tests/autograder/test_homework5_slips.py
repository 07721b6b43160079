"""Every slip of Homework 5, alone and with each slip of a question that it feeds."""

import shutil
from itertools import product, zip_longest

import pytest
from support import grade, write_files

from autograder.demo.students import filled_in, listed_slips, reference_answers

REFERENCE, SLIPS = reference_answers(), listed_slips()
# What each slip earns, in the marking file's order.
EARNS = {
    "q1a": [2],
    "q1b": [0, 3.5, 0, 2],
    "q2a": [6] * 13,
    "q2b": [3, 0, 0],
    "q2c": [3] * 14,
    "q3a": [1, 3],
    "q3b": [3, 3, 0, 0, 0],
    "q3c": [2, 2, 2],
    "q4a": [0, 0, 1.5],
    "q4b": [0, 0, 3, 0, 0, 4.5],
    "q4c": [2, 2, 3, 2],
    "q5a": [0, 0, 0, 3.5, 3.5, 3.5],
    "q5b": [0, 4, 4, 0, 4],
    "q5c": [3, 3, 5.5, 5.5, 4.5, 4, 4],
    "q6a": [2, 2],
    "q6b": [2, 2, 3, 3, 2],
    "q6c": [1, 1, 1, 1, 2, 2, 2],
}
POINTS = dict(zip(EARNS, [4, 7, 8, 5, 4, 5, 5, 4, 2, 6, 4, 7, 6, 6, 4, 4, 3], strict=True))
# After the first slip of each of these, the second leaves the values right, so it costs nothing and cannot be named.
UNSEEN = {
    "q1b classes for probabilities + q3a predicted class on the axis",
    "q1b classes for probabilities + q3a class names swapped",
    "q1b other class's probability + q3c grand total",
    "q5a specificity on x + q5c specificity on x",
    "q5a axes swapped + q5c axes swapped",
    "q5b reversed + q5c reversed",
    "q5b AUC forced above 0.5 + q5c reversed",
    "q6a best for one-SE + q6b best for one-SE",
    "q6a best for one-SE + q6b rounded away",
    "q6a wrong end of the path + q6b rounded away",
    "q6a wrong end of the path + q6c mean of rates",
}
FEEDS = {
    "q1b": ["q3a", "q3c"],
    "q3b": ["q3c"],
    "q4a": ["q4c"],
    "q4b": ["q4c"],
    "q5a": ["q5c"],
    "q5b": ["q5c"],
    "q6a": ["q6b", "q6c"],
    "q6b": ["q6c"],
}
# These have nothing in common, so one notebook can hold a case from each.
APART = [("q1", "q3"), ("q2",), ("q4",), ("q5",), ("q6",)]


def slips_of(question):
    return [(question, number) for number in range(len(SLIPS[question]))]


ALONE = [(slip,) for question in REFERENCE for slip in slips_of(question)]
PAIRS = [pair for first, fed in FEEDS.items() for later in fed for pair in product(slips_of(first), slips_of(later))]
BY_EXERCISE = [[case for case in ALONE + PAIRS if case[0][0].startswith(exercises)] for exercises in APART]
STUDENTS = {f"s{number}": list(filter(None, cases)) for number, cases in enumerate(zip_longest(*BY_EXERCISE))}
STUDENT_OF = {case: student for student, cases in STUDENTS.items() for case in cases}


def answered(cases):
    """Exercises with no case in them are left blank, to save time."""
    wanted = [exercises for exercises in APART if any(case[0][0].startswith(exercises) for case in cases)]
    return [name for name in REFERENCE if any(map(name.startswith, wanted))]


@pytest.fixture(scope="module")
def scored(released_homework, blank_homework, tmp_path_factory):
    """What each student got for each question."""
    folder = tmp_path_factory.mktemp("slips")
    for student, cases in STUDENTS.items():
        wrong = {name: SLIPS[name][number].applied_to(REFERENCE[name]) for case in cases for name, number in case}
        right = {name: REFERENCE[name] for name in answered(cases)}
        write_files(folder / "in", {f"{student}.ipynb": filled_in(blank_homework, right | wrong)})
    course = shutil.copytree(released_homework, folder / "course")
    with (course / "marking/homework5.py").open("a") as marking:  # test_repairs.py covers what repairs add to this
        marking.write("from autograder.judge.rubric import Repairs\nREPAIRS = Repairs(0, 0)\n")
    graded = grade(course, folder / "in")
    return {
        one.person.student: {name: one.questions[f"homework5/{name}"].scored for name in REFERENCE}
        for one in graded.run.published.grades
    }


def described(case):
    return " + ".join(f"{question} {SLIPS[question][number].label}" for question, number in case)


def is_named(result, question, number):
    edit = SLIPS[question][number]
    return any(finding.slip == edit.label and finding.text.startswith(edit.say) for finding in result.findings)


@pytest.mark.parametrize("case", ALONE, ids=described)
def test_a_slip_earns_its_credit_and_is_named(scored, case):
    ((question, number),) = case
    result = scored[STUDENT_OF[case]][question]
    assert result.score == EARNS[question][number]
    assert is_named(result, question, number)


@pytest.mark.parametrize("case", PAIRS, ids=described)
def test_two_slips_cost_no_more_together_and_both_are_named(scored, case):
    results = [scored[STUDENT_OF[case]][question] for question, _ in case]
    assert sum(result.score for result in results) >= sum(EARNS[question][number] for question, number in case)
    assert is_named(results[0], *case[0])
    if described(case) in UNSEEN:
        assert results[1].score == POINTS[case[1][0]]
    else:
        assert is_named(results[1], *case[1])


def test_no_other_question_loses_a_point(scored):
    for student, cases in STUDENTS.items():
        right = set(answered(cases)) - {question for case in cases for question, _ in case}
        assert {name: scored[student][name].score for name in right} == {name: POINTS[name] for name in right}
