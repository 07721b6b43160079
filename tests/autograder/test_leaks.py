"""Nothing that students receive holds a solution: not the handout, and not anybody's feedback."""

import base64
import gzip
import html
import io
import json
import re
import tarfile
import zipfile

import nbformat
import pytest
from commands import autograder_from_cold, stock
from matplotlib.figure import Figure
from nbconvert import HTMLExporter
from support import QUIZ, after, as_bytes, check, code, edited, grade, markdown, solution, write_files, zipped

from autograder.commands.release import release
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.model.pool import Pool
from autograder.release.handout import build_handout, contents
from autograder.release.leaks import find_leaks
from autograder.release.masters import draft_master, files_for_students
from autograder.settings import add_our_steps

PICTURE = b"\x89PNG the model answer's diagram"
ENCODED = base64.b64encode(PICTURE).decode()
MODEL = "1. Award the point for *any* mention of [regressions](a.html) at all. They creep back when nobody's looking at them."
ILLUSTRATED = edited(
    QUIZ,
    why=lambda cell: [
        cell | {"source": f"{MODEL}\n\n![d](attachment:d.png)", "attachments": {"d.png": {"image/png": ENCODED}}}
    ],
)


def without_markers(notebook):
    return json.loads(re.sub(r"### (BEGIN|END) [A-Z ]+", "", json.dumps(notebook)))


def exported(notebook):
    return HTMLExporter(template_name="basic").from_notebook_node(nbformat.reads(json.dumps(notebook), 4))[0]


def as_pdf(text):
    figure, file = Figure(), io.BytesIO()
    figure.text(0, 0.5, text)
    figure.savefig(file, format="pdf")
    return file.getvalue()


def as_tar(name, content):
    file, entry = io.BytesIO(), tarfile.TarInfo(name)
    entry.size = len(content)
    with tarfile.open(fileobj=file, mode="w:xz") as archive:
        archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()


def only(cell_id):
    return without_markers(ILLUSTRATED) | {"cells": [cell for cell in ILLUSTRATED["cells"] if cell["id"] == cell_id]}


LEAKS = {
    "quiz.html": (lambda: exported(without_markers(QUIZ)), "can be read in quiz.html"),
    "words.html": (lambda: exported(edited(only("why"), why=MODEL)), "solution to why can be read"),
    "old/backup.zip": (lambda: zipped({"in.zip": zipped({"q.ipynb": QUIZ})}), "in old/backup.zip/in.zip/q.ipynb"),
    "quiz.ipynb.bak": (lambda: without_markers(QUIZ), "can be read in quiz.ipynb.bak"),
    "data.bin": (lambda: gzip.compress(as_bytes(QUIZ)), "in data.bin"),
    "all.tar.xz": (lambda: as_tar("q.ipynb", as_bytes(QUIZ)), "in all.tar.xz/q.ipynb"),
    "key.pdf": (lambda: as_pdf("def root(x):\n    return math.sqrt(x)"), "solution to root"),
    "key.docx": (
        lambda: zipped({"word/document.xml": "<w:p><w:t>total = sum</w:t><w:t>(prices)</w:t></w:p>"}),
        "solution to total",
    ),
    "key.txt": (lambda: "total = sum(prices)".encode("utf-16"), "solution to total"),
    "tests.py": (lambda: "assert double(7919) == 15838, 'wanted 15838'", "hidden part of t1"),
    "figure.png": (lambda: PICTURE, "figure.png holds a picture from the solution to why"),
    "page.html": (lambda: f'<img src="data:image/png;base64,{ENCODED}">', "picture from the solution"),
    "closed.7z": (lambda: b"7z\xbc\xaf\x27\x1c", "closed.7z cannot be checked"),
    "cut.zip": (lambda: zipped({"q.ipynb": QUIZ})[:-30], "cut.zip cannot be checked"),
}


def leaks_of(folder, files):
    course = Course(write_files(folder / "source/quiz", files).parents[1])
    drafts = [draft_master(course, "quiz", path, Pool()) for path in course.source_notebooks("quiz")]
    handout = build_handout(files_for_students(course, "quiz", drafts), {})
    return find_leaks(handout, drafts, course.marking_file("quiz"), ())


@pytest.mark.parametrize("name", LEAKS)
def test_a_file_beside_the_source_is_read_as_a_student_would(tmp_path, name):
    make, told = LEAKS[name]
    (leak,) = leaks_of(tmp_path, {"quiz.ipynb": ILLUSTRATED, name: make()})
    assert told in leak


def test_what_the_solution_shows_or_writes_is_a_leak_too(tmp_path):
    writing = solution("", "total = sum(prices); open('total.txt', 'w').write(str(total))")["source"]
    source = edited(QUIZ, total=writing, why="See ![it](my%20answer.png).", ask1="Look: ![it](prompt.png)")
    files = {"quiz.ipynb": source, "total.txt": "12", "my answer.png": PICTURE, "prompt.png": b"\x89PNG public"}
    assert [leak.split(" the solution")[0] for leak in leaks_of(tmp_path, files)] == [
        "my answer.png holds a picture from",
        "total.txt is written by",
    ]


def test_harmless_files_pass_and_histories_stay_behind(tmp_path, blank_quiz):
    harmless = {
        "data.zip": zipped({"a.csv": "a,b"}),
        "notes.pdf": as_pdf("Read this."),
        "blank.html": exported(blank_quiz),
    }
    histories = {".git/objects/a": QUIZ, ".ipynb_checkpoints/a.json": QUIZ, ".hidden.ipynb": QUIZ}
    assert leaks_of(tmp_path, {"quiz.ipynb": ILLUSTRATED} | harmless | histories) == []


def test_the_finished_handout_is_checked_and_listed(quiz, released_homework):
    assert "holds:\n  quiz.ipynb\n  table.csv\n" in autograder_from_cold("release", cwd=quiz).stdout
    listed = "\n".join(contents(released_homework / "results/homework5/handout.zip"))
    assert re.search(r"(?s)classeval/ \(\d+ files\).*notebooks/homework5.ipynb", listed)
    handout = (quiz / "results/quiz/handout.zip").read_bytes()
    marking = (released_homework / "marking/homework5.py").read_bytes()
    write_files(quiz, {"marking/quiz.py": marking, "source/quiz/slips.txt": marking})
    with pytest.raises(AutograderError, match=r"marking file can be read in slips\.txt"):
        release(Course(quiz), "quiz")
    assert (quiz / "results/quiz/handout.zip").read_bytes() == handout


def test_grading_an_unreleased_course_writes_no_handout_that_leaks(tmp_path, solved_quiz):
    files = {"source/quiz/quiz.ipynb": QUIZ, "source/quiz/q.json": QUIZ, "submitted/ada/quiz/quiz.ipynb": solved_quiz}
    assert grade(write_files(tmp_path, files))["ada"]["score"] == "9"
    assert not (tmp_path / "results/quiz/handout.zip").exists() and not (tmp_path / "release").exists()


def test_a_model_answers_picture_reaches_only_the_marker(quiz, solved_quiz, tmp_path):
    write_files(quiz, {"source/quiz/quiz.ipynb": ILLUSTRATED})
    assignment = release(Course(quiz), "quiz")
    assert ENCODED in assignment.questions["quiz/why"].model_answer
    with zipfile.ZipFile(quiz / "results/quiz/handout.zip") as handout:
        assert ENCODED not in handout.read("quiz.ipynb").decode()
    carrying = edited(
        solved_quiz, why=lambda cell: [cell | {"source": "Mine.", "attachments": {"d.png": {"image/png": ENCODED}}}]
    )
    graded = grade(quiz, write_files(tmp_path / "in", {"blank.ipynb": solved_quiz, "old-handout.ipynb": carrying}))
    assert ENCODED not in "".join(graded.pages().values())


FIRST_RELEASES_SETTING = """c.GenerateFeedback.preprocessors = [
    "nbgrader.preprocessors.GetGrades",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]
"""


@pytest.mark.parametrize(("config", "grader"), [("", "nbgrader"), (FIRST_RELEASES_SETTING, "ours")])
def test_nbgraders_feedback_shows_no_hidden_test(quiz, solved_quiz, config, grader):
    hidden = "def helper(x):\n    return 4242 / x\nprint('trying 7919')\nassert double(7919) == 15838, 'wanted 15838'"
    source = edited(QUIZ, t1=f"assert double(1) == 2\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS")
    wrong = edited(
        solved_quiz, double="def double(x): return 2", t1=after(code("helper(0)"), markdown("### BEGIN MARK SCHEME"))
    )
    write_files(
        quiz, {"nbgrader_config.py": config, "source/quiz/quiz.ipynb": source, "submitted/ada/quiz/quiz.ipynb": wrong}
    )
    add_our_steps(quiz)
    release(Course(quiz), "quiz")
    grade(quiz) if grader == "ours" else stock(quiz, "autograde", "quiz")
    stock(quiz, "generate_feedback", "quiz")
    page = (quiz / "feedback/ada/quiz/quiz.html").read_text("utf-8").partition("<body")[2]
    text = html.unescape(re.sub(r"<[^>]*>", "", page))
    assert "assert double(1) == 2" in text and "did not pass" in text and "ZeroDivisionError" in text
    assert not re.search("7919|15838|4242", text)
    assert "wanted 15838" in (quiz / "autograded/ada/quiz/quiz.ipynb").read_text("utf-8")


def test_a_long_hidden_line_stays_out_of_the_feedback(quiz, solved_quiz, tmp_path):
    hidden = check("assert total > 0", f"assert total == 12 + 0 * len({list(range(7700, 7750))})")
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, t2=hidden["source"])})
    graded = grade(quiz, write_files(tmp_path / "in", {"ada.ipynb": edited(solved_quiz, total="total = 11")}))
    assert "7701" not in graded.page("ada") and "A hidden test did not pass." in graded.page("ada")
