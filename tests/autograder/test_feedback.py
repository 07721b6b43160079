"""Mistakes that no marking file lists are explained, and the page says each thing once."""

import json
import re
import shutil
from itertools import zip_longest
from pathlib import Path

import pytest
from support import grade, write_files

from autograder.demo.students import filled_in, reference_answers
from autograder.sandbox.worker.other_inputs import as_text

REFERENCE = reference_answers()
CASES = json.loads(Path(__file__).with_name("wrong_answers.json").read_bytes())["cases"] + [
    {"question": "q1a", "code": "n_spams = is_spam.sum()\nspam_share = 0.394", "told": "You set `n_spams`"},
    {"question": "q3c", "code": "raise NotImplementedError()\n" + REFERENCE["q3c"], "told": "left in the line `raise"},
    {"question": "q6b", "code": "lean_model = lasso.model(", "told": "SyntaxError: '(' was never closed"},
    {
        "question": "q5b",
        "code": "def auc_from_scratch(t, s):\n    while len(s) < 0: pass\n    return 0.5",
        "told": "For example",
    },
]
# A student gets one case of each question, and right answers where there are no more.
BY_QUESTION = [[case for case in CASES if case["question"] == question] for question in REFERENCE]
STUDENTS = [list(filter(None, cases)) for cases in zip_longest(*BY_QUESTION)]


@pytest.fixture(scope="module")
def graded(released_homework, blank_homework, tmp_path_factory):
    folder = tmp_path_factory.mktemp("feedback")
    for number, cases in enumerate(STUDENTS):
        answers = REFERENCE | {case["question"]: case["code"] for case in cases}
        write_files(folder / "in", {f"{number}.ipynb": filled_in(blank_homework, answers)})
    return grade(shutil.copytree(released_homework, folder / "course"), folder / "in")


def findings(graded, case):
    (number,) = (number for number, cases in enumerate(STUDENTS) if case in cases)
    return graded.run.published.grades[number].questions[f"homework5/{case['question']}"].scored.findings


@pytest.mark.parametrize("case", CASES, ids=[f"{case['question']} {case['told']}" for case in CASES])
def test_the_mistake_is_named(graded, case):
    said = [finding.text for finding in findings(graded, case)]
    assert case["told"] in " ".join(said)
    assert len(said) == len(set(said)) and "<cell" not in " ".join(said)


def test_a_function_is_shown_one_small_input_that_is_not_graded(graded):
    (master,) = graded.run.published.assignment.masters
    for test in ("q2b", "q2c", "q3b", "q5a", "q5b"):
        ((name, probes),) = master.key[test].probes.items()
        as_graded = {as_text(name, arguments) for arguments in master.key[test].reports[name].inputs}
        assert any(probes) and as_graded.isdisjoint(one.call for one in probes if one)
    (in_loop,) = (case for case in CASES if "return d`" in case["told"])
    assert findings(graded, in_loop)[-1].text.endswith(
        "gives {tp: 1, fp: 0, fn: 0, tn: 0}. It should give {tp: 1, fp: 1, fn: 0, tn: 0}."
    )


def test_the_page_leads_with_the_largest_loss_and_shows_own_values(graded):
    page = graded.page("0")
    losses = list(map(float, re.findall(r"</a>: ([\d.]+) lost", page)))
    assert len(set(losses)) > 2 and losses == sorted(losses, reverse=True)
    assert "Your value: <code>4601</code>" in page
