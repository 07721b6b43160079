"""Code that worked on the student's versions and fails on ours. The quiz's right answers earn 2 + 3 + 4."""

import shutil

import pytest
from support import after, code, edited, grade, write_files

from autograder.demo.students import filled_in, reference_answers

ERROR = {"output_type": "error", "ename": "TypeError", "evalue": "", "traceback": []}
NEWER_OPTION = "total = sum([12], only_in_a_newer_python=True)"

# name: (the changes, the questions that wait)
WAITS = {
    "option": ({"total": NEWER_OPTION}, "t2"),
    "method": ({"total": "total = (12).only_in_a_newer_python()"}, "t2"),
    "syntax": ({"total": "total = 12\nprint(q'{total}')"}, "t2"),
    "earlier-cell": ({"given": after(code("n = (3).renamed()")), "total": "total = 4 * n"}, "t2"),
    "under-test": ({"double": "def double(x):\n    return x.doubled()"}, "t1"),
}
# name: (the changes, the score)
FINAL = {
    "wrong-value": ({"total": "total = 11"}, 6),
    "deleted-variable": ({"total": "total = gone"}, 6),
    "stub": ({"total": "raise NotImplementedError()"}, 6),
    "not-needed": ({"given": after(code("(3).renamed()")), "total": "total = 11"}, 6),
    "only-on-a-hidden-input": ({"double": "def double(x):\n    return {1: 2}[x]"}, 7),
}


def as_saved(notebook, **fields):
    """As if each cell had been run."""
    fields = fields or {"execution_count": 1}
    return notebook | {"cells": [cell | fields if cell["cell_type"] == "code" else cell for cell in notebook["cells"]]}


@pytest.fixture(scope="module")
def graded(released_quiz, solved_quiz, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    notebooks = {name: as_saved(edited(solved_quiz, **changes)) for name, (changes, _) in (WAITS | FINAL).items()}
    failing = edited(solved_quiz, total=NEWER_OPTION)
    notebooks["never-run"] = failing
    notebooks["failed-there-too"] = as_saved(failing, execution_count=1, outputs=[ERROR])
    notebooks["colab"] = as_saved(failing, outputs=[{"output_type": "stream", "name": "stdout", "text": ["12"]}])
    write_files(folder / "in", {f"{name}.ipynb": notebook for name, notebook in notebooks.items()})
    return grade(shutil.copytree(released_quiz, folder / "course"), folder / "in")


@pytest.mark.parametrize("name", WAITS)
def test_the_question_that_needed_it_waits(graded, name):
    row = graded[name]
    assert [test for test in ("t1", "t2", "t3", "why") if not row[test]] == [WAITS[name][1]], row["note"]
    assert row["score"] == "" and "another version" in row["note"] and "“”" not in row["note"]


@pytest.mark.parametrize("name", FINAL)
def test_a_mistake_is_final_whatever_the_notebook_shows(graded, name):
    assert graded[name]["score"] == str(FINAL[name][1]), graded[name]["note"]


def test_it_takes_a_saved_run_without_the_error(graded):
    assert [graded[name]["score"] for name in ("never-run", "failed-there-too", "colab")] == ["6", "6", ""]


def test_in_homework5(homework, blank_homework, tmp_path):
    answers = reference_answers()
    changed = {
        "q2b": answers["q2b"].replace("score >= threshold", "score.at_least(threshold)"),
        "q4c": "cv_auc = pd.Series(fold_aucs).mean(numbers_only=True)\ncv_std_err = pd.Series(fold_aucs).sem()",
        "q5b": "def auc_from_scratch(truth, score):\n    return {4: 0.75}[len(score)]",
    }
    clean = as_saved(filled_in(blank_homework, answers | changed))
    failed = {"output_type": "stream", "name": "stderr", "text": ["✗ 2b. confusion_counts: wrong form."]}
    told = edited(clean, q2b=lambda cell: [cell | {"outputs": [failed]}])
    graded = grade(homework, write_files(tmp_path / "in", {"ada.ipynb": clean, "ben.ipynb": told}))
    assert [question for question in answers if not graded["ada"][question]] == ["q2b", "q4c"]
    assert (graded["ada"]["q5b"], graded["ben"]["q2b"]) == ("0", "2.5")
