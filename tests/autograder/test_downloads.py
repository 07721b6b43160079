"""Downloads that are damaged, misplaced, or not this assignment's."""

import io
import zipfile

import pytest
from support import as_bytes, code, edited, grade, markdown, notebook_of, write_files, zipped

from autograder.errors import AutograderError

OTHER = notebook_of([markdown("# Regression homework"), code("slope = 2")])


def moodle(*work):
    return zipped({f"S{number}_{number}_assignsubmission_file/a.ipynb": one for number, one in enumerate(work, 1)})


def damaged(name, notebook, method):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr(name, as_bytes(notebook))
    content = file.getvalue()
    return content[:100] + b"\xff" * 50 + content[150:]


def test_a_damaged_zip_costs_only_its_own_student(quiz, solved_quiz, tmp_path):
    methods = {"lzma": zipfile.ZIP_LZMA, "bzip2": zipfile.ZIP_BZIP2, "deflate": zipfile.ZIP_DEFLATED}
    work = {f"{name}.zip": damaged("quiz.ipynb", solved_quiz, method) for name, method in methods.items()}
    graded = grade(quiz, write_files(tmp_path / "in", work | {"ada.ipynb": solved_quiz}))
    assert graded["ada"]["score"] == "9"
    assert all(
        graded[name]["status"] == "unreadable" and "cannot be opened" in graded[name]["note"] for name in methods
    )
    write_files(tmp_path, {"class.zip": damaged("no extension", solved_quiz, zipfile.ZIP_LZMA)})
    with pytest.raises(AutograderError, match="No submissions were found"):
        grade(quiz, tmp_path / "class.zip")


def test_another_assignments_download_changes_nothing(quiz, solved_quiz, tmp_path):
    sheet = "Identifier,Full name,Grade,Maximum grade,Grade can be changed\nParticipant 1,S1,,10,Yes\n"
    wrong = {
        "other.zip": moodle(*[OTHER] * 8, solved_quiz),
        "essays/1.pdf": "%PDF",
        "essays/2.pdf": "%PDF",
    }
    write_files(tmp_path, wrong | {"ours.zip": moodle(solved_quiz, OTHER, OTHER), "w.csv": sheet})
    assert [row["status"] for row in grade(quiz, tmp_path / "ours.zip").rows.values()] == [
        "graded",
        *["unreadable"] * 2,
    ]

    def stored():
        return {path: path.read_bytes() for path in quiz.rglob("*") if path.is_file()}

    before = stored()
    for source in ("other.zip", "essays"):
        with pytest.raises(AutograderError, match="seems to be for another assignment"):
            grade(quiz, tmp_path / source, worksheet=tmp_path / "w.csv")
        assert stored() == before


def test_a_folder_that_holds_the_download(quiz, solved_quiz, tmp_path):
    wrong = edited(solved_quiz, total="")
    folder = write_files(tmp_path / "in", {"dl.zip": moodle(solved_quiz, wrong), "grades.csv": "a,b"})
    assert {student: row["score"] for student, row in grade(quiz, folder).rows.items()} == {"1": "9", "2": "6"}
    with pytest.raises(AutograderError, match=r"beside other work \(dl \(1\)\.zip, dl\.zip\)"):
        grade(quiz, write_files(folder, {"dl (1).zip": moodle(wrong, wrong)}))
    with pytest.raises(AutograderError, match="If that is the class, grade the zip itself"):
        grade(quiz, write_files(tmp_path / "plain", {"dl.zip": zipped({"ada.ipynb": solved_quiz, "ben.ipynb": wrong})}))
