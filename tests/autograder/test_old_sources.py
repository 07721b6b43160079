"""Homework 5's source, marking file and handout as releases 0.1.0 and 0.2.0 had them, without their outputs."""

import zipfile
from pathlib import Path

import pytest
from drawn import handout, waiting
from support import edited, grade, write_files

from autograder.demo.right import WITH_PANDAS, WITH_SKLEARN
from autograder.demo.students import filled_in, reference_answers

BY_HAND = "vendor_accuracy, vendor_sensitivity, vendor_specificity, vendor_nir = 0.8975, 0.872, 0.94, 0.625"
AS_LISTS = "def confusion_counts(t, s, c):\n    n = [(a, b >= c) for a, b in zip(t.copy() + [], s)].count\n"
AS_LISTS += "    return dict(tp=n((1, 1)), fp=n((0, 1)), fn=n((1, 0)), tn=n((0, 0)))"


@pytest.mark.parametrize("version", ["0.1.0", "0.2.0"])
def test_work_on_an_old_handout_is_graded_as_it_was(tmp_path, version):
    with zipfile.ZipFile(Path(__file__).with_name("old_sources.zip")) as archive:
        archive.extractall(tmp_path)
    course = write_files(tmp_path / version, {".autograder/homework5/assignment.json": "{}"})
    blank = handout(course, "homework5")
    typed = {"q2a": BY_HAND, "q3c": WITH_SKLEARN["q3c"].replace("promised_fpr", "0.02")}
    strict = reference_answers()["q2b"].replace(">=", ">")
    work = {
        "pandas": WITH_PANDAS | typed,
        "sklearn": WITH_SKLEARN | typed,
        "slip": WITH_SKLEARN | typed | {"q2b": strict},
    }
    notebooks = {f"{name}.ipynb": filled_in(blank, answers) for name, answers in work.items()}
    on_lists = filled_in(blank, work["sklearn"] | {"q2b": AS_LISTS})  # its check passed, by trying lists as well
    notebooks["lists.ipynb"] = edited(on_lists, q2b=lambda cell: [cell | {"execution_count": 9}])
    graded = grade(course, write_files(tmp_path / "in", notebooks))
    assert [graded[name]["auto_score"] for name in work] == ["84", "84", "82"] and not graded["pandas"]["note"]
    assert "threshold" in graded.page("slip") and waiting(graded, "lists") == {"q2b"}
    assert "written for an earlier release" in " ".join(graded.run.published.problems)
    assert grade(course).run.graded == 0
