"""Canvas's gradebook. Every name is invented."""

import io
import zipfile

import nbformat
import pytest
from commands import autograder_from_cold
from support import edited, grade, write_files, zipped

from autograder.errors import AutograderError
from autograder.lms.sheet import Columns

CANVAS = """Student,ID,SIS Login ID,Section,Lab (1),Quiz: basics (5512),Current Score
,,,,,Manual Posting,
    Points Possible,,,,5,50,(read only)
"Quill, Ada",4021,aq,A,4,,80
"Tarn, Ben",4022.0,bt,A,3,20,60
"Wren, Cy",4023,cw,A,3,EX,60
"Vega, Di",4024,dv,A,,,
"Sato, Ed",4025,es,A,,41,
"""


def test_canvas_gets_only_our_column_and_final_scores(quiz, solved_quiz, tmp_path):
    work = {
        "quillada_4021_880012_quiz.pdf": "%PDF",
        "quillada_4021_880013_quiz.ipynb": edited(solved_quiz, double="def double(x):\n\n    return 2 * x  # $1 <b>"),
        "tarnben_LATE_4022_880019_quiz-1.ipynb": edited(solved_quiz, total="total = 1"),
        "tarnben_LATE_4022_880014_quiz.ipynb": solved_quiz,
        "wrency_4023_880020_quiz.zip": zipped({"quiz.ipynb": solved_quiz}),
        "satoed_4025_880021_quiz.pdf": "%PDF",
    }
    write_files(tmp_path, {"submissions.zip": zipped(work), "w.csv": CANVAS})
    graded = grade(quiz, tmp_path / "submissions.zip", worksheet=tmp_path / "w.csv")
    upload = (graded.results / "worksheet.csv").read_text("utf-8-sig")
    assert upload.splitlines() == [
        "Student,ID,SIS Login ID,Section,Quiz: basics (5512)",
        "Points Possible,,,,50",
        '"Quill, Ada",4021,aq,A,45.00',
        '"Tarn, Ben",4022,bt,A,30.00',
    ]
    assert "late" in graded["4022"]["note"] and "latest upload" in graded["4022"]["note"]
    assert (graded["4021"]["name"], graded["4024"]["status"]) == ("Quill, Ada", "missing")
    assert "Sato, Ed (4025) uploaded no notebook" in graded.run.published.problems[-1]
    assert "only the column “Quiz: basics (5512)”" in autograder_from_cold("export", cwd=quiz).stdout
    assert grade(quiz).run.graded == 0 and (graded.results / "worksheet.csv").read_text("utf-8-sig") == upload

    with zipfile.ZipFile(graded.results / "feedback.zip") as feedback:
        assert feedback.namelist() == [list(work)[number] for number in (1, 2, 4)]
        as_notebook, _, as_zip = map(feedback.read, feedback.namelist())
    nbformat.validate(notebook := nbformat.reads(as_notebook.decode(), 4))
    assert "Feedback for Quill, Ada" in notebook.cells[0].source and "&#36;1 &lt;b&gt;" in notebook.cells[1].source
    assert zipfile.ZipFile(io.BytesIO(as_zip)).read("feedback.html").startswith(b"<!")


@pytest.mark.parametrize("title", ["Midterm", "Quiz 2"])
def test_canvas_never_guesses_the_column(quiz, solved_quiz, tmp_path, title):
    sheet = f'Student,ID,Section,{title} (554)\n"Quill, Ada",4021,A,\n'
    write_files(tmp_path, {"s.zip": zipped({"quillada_4021_880013_quiz.ipynb": solved_quiz}), "w.csv": sheet})
    with pytest.raises(AutograderError, match=rf"--grade-column. It has: {title} \(554\)"):
        grade(quiz, tmp_path / "s.zip", worksheet=tmp_path / "w.csv")
    graded = grade(quiz, tmp_path / "s.zip", worksheet=tmp_path / "w.csv", columns=Columns(grade=title))
    assert graded.table("worksheet.csv")[0][f"{title} (554)"] == "9.00"


def test_the_members_of_a_canvas_group_are_not_called_missing(quiz, solved_quiz, tmp_path):
    write_files(tmp_path, {"s.zip": zipped({"teamheron_4021_880013_quiz.ipynb": solved_quiz}), "w.csv": CANVAS})
    graded = grade(quiz, tmp_path / "s.zip", worksheet=tmp_path / "w.csv")
    assert list(graded.rows) == ["4021"] and graded.table("worksheet.csv")[1]["Quiz: basics (5512)"] == "45.00"
    (problem,) = graded.run.published.problems
    assert "a group's" in problem and "Tarn, Ben; Wren, Cy" in problem
