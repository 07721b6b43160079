"""One class holds every case of mishaps.py."""

import json
import re
import shutil

import nbformat
import pytest
from mishaps import FINAL, FOR_A_PERSON, UNREADABLE
from support import edited, grade, write_files


@pytest.fixture(scope="module")
def graded(released_quiz, solved_quiz, blank_quiz, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    for name, (make, *_) in (FINAL | FOR_A_PERSON | UNREADABLE).items():
        made = make(solved_quiz, blank_quiz)
        write_files(folder / "in" / name, dict(made) if isinstance(made, list) else {"quiz.ipynb": made})
    write_files(
        folder / "in",
        {
            "=1+1.ipynb": solved_quiz,
            "<b>bold.ipynb": solved_quiz,
            "notes.txt": "",
            "x" * 249 + ".ipynb": solved_quiz,
            "linked/a.txt": "",
        },
    )
    (folder / "in/linked/quiz.ipynb").symlink_to(released_quiz / "source/quiz/quiz.ipynb")
    return grade(shutil.copytree(released_quiz, folder / "course"), folder / "in", cell_seconds=2, jobs=4)


@pytest.mark.parametrize("student", FINAL)
def test_right_work_keeps_its_points(graded, student):
    _, score, words = FINAL[student]
    row = graded[student]
    assert (row["status"], row["score"]) == ("graded", str(score)), row["note"]
    assert words in row["note"] if words else row["note"] == ""
    assert words in graded.page(student)


@pytest.mark.parametrize("student", FOR_A_PERSON)
def test_a_guess_is_left_to_a_person(graded, student):
    row = graded[student]
    assert (row["status"], row["score"]) == ("needs_marking", "")
    assert FOR_A_PERSON[student][1] in row["note"]
    if student.startswith("written") and student != "written-far-away":
        (answer,) = (
            cell
            for cell in graded.autograded(student).cells
            if cell.metadata.get("nbgrader", {}).get("grade_id") == "why"
        )
        assert "Tests catch slips." in answer.source


@pytest.mark.parametrize("student", UNREADABLE)
def test_an_unreadable_file_is_not_a_zero(graded, student):
    row = graded[student]
    assert (row["status"], row["score"], row["auto_score"]) == ("unreadable", "", "")
    assert UNREADABLE[student][1] in row["note"]


def test_a_link_is_not_followed(graded):
    assert graded["linked"]["status"] == "unreadable"
    assert "quiz.ipynb is a link" in graded["linked"]["note"]


def test_a_file_of_nobodys_is_listed(graded):
    assert graded.run.published.problems == ["notes.txt matches no student."]


def test_every_autograded_notebook_is_valid_and_small(graded):
    for path in graded.root.glob("autograded/*/quiz/quiz.ipynb"):
        nbformat.validate(json.loads(path.read_bytes()))
        assert path.stat().st_size < 200_000


def test_students_text_stays_text(graded):
    from nbconvert import HTMLExporter

    assert "'=1+1" in graded.rows
    assert "<b>bold" not in (graded.results / "report.html").read_text() + "".join(graded.pages().values())
    with_script = [graded.autograded(student) for student in ("script", "written-script")]
    rendered = [HTMLExporter(template_name="basic").from_notebook_node(notebook)[0] for notebook in with_script]
    for page in [*rendered, graded.page("written-script"), graded.page("script")]:
        assert not re.search(r"<script|<img|href=.java", page)


def test_feedback_keeps_hidden_tests_hidden(quiz, solved_quiz, tmp_path):
    nosy = "seen = []\ndef double(x):\n    print('got', x); seen.append(x)\n    if x > 1: raise ValueError(x)\n    return 2"
    notebooks = {
        "nosy.ipynb": edited(solved_quiz, double=nosy, total="print(seen)\n{}[seen[-1] + 1]"),
        "hidden.ipynb": edited(solved_quiz, double="def double(x): return 2"),
        "visible.ipynb": edited(solved_quiz, double="def double(x): return oops"),
    }
    graded = grade(quiz, write_files(tmp_path / "in", notebooks))
    assert not re.search("7919|7920|15838|regressions", "".join(graded.pages().values()))
    assert "A hidden test did not pass. Your code raised ValueError\nat: if x &gt; 1" in graded.page("nosy")
    assert "assert double(1) == 2\nIt raised NameError: name 'oops' is not defined" in graded.page("visible")
