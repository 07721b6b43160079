"""A homework that a model wrote from the guide alone, with its wrong answers. Other models, with only the handout, wrote the
right ones.
"""

import json
from pathlib import Path

import pytest
from drawn import handout
from support import grade, write_files

from autograder.commands.release import release
from autograder.course import Course
from autograder.demo.students import filled_in, reference_answers

TRIAL = json.loads(Path(__file__).with_name("third_homework.json").read_bytes())
# Two wrong answers to each question. Question 11 builds on 10, and 4 could on 3, so neighbours go in different notebooks.
WRONG = {f"wrong{start}": TRIAL["wrong"][start::4] for start in range(4)}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = write_files(tmp_path_factory.mktemp("third"), {"source/homework7/homework7.ipynb": TRIAL["source"]})
    release(Course(course), "homework7")
    blank, right = handout(course, "homework7"), reference_answers(course / "source/homework7/homework7.ipynb")
    work = {name: right | {one["question"]: one["code"] for one in cases} for name, cases in WRONG.items()}
    work |= TRIAL["right"]
    write_files(
        course, {f"submitted/{name}/homework7/homework7.ipynb": filled_in(blank, one) for name, one in work.items()}
    )
    return grade(course)


@pytest.mark.parametrize("style", TRIAL["right"])
def test_right_work_earns_every_point(graded, style):
    assert (graded[style]["score"], graded[style]["note"]) == ("57", "")


@pytest.mark.parametrize("student", WRONG)
def test_each_wrong_answer_costs_its_own_question_alone(graded, student):
    lost = {f"q{number}" for number in range(1, 16) if graded[student][f"q{number}"] != graded["pandas"][f"q{number}"]}
    if any("LogisticRegression" in one["code"] for one in WRONG[student]):
        lost.remove("q11")  # the reference's code, run on scikit-learn's model, plots classes and not probabilities
    assert lost == {one["question"] for one in WRONG[student]} and graded[student]["status"] == "graded"
