"""Whose each file is, in Moodle's and Canvas's downloads. Every name is invented."""

import pytest
from support import write_files, zipped

from autograder.course import Course
from autograder.intake.layouts import collect


def owners(tmp_path, quiz, names):
    write_files(tmp_path, {"download.zip": zipped(dict.fromkeys(names, "{}"))})
    submissions, strays = collect(tmp_path / "download.zip", Course(quiz))
    return {
        one.student: (one.name, one.feedback_path, [str(entry.path) for entry in one.entries]) for one in submissions
    }, strays


@pytest.mark.parametrize(
    ("entry", "student", "name", "page", "file"),
    [
        (
            "Ada Quill_101_assignsubmission_file/a/r_1.ipynb",
            "101",
            "Ada Quill",
            "Ada Quill_101_assignsubmission_file/feedback.html",
            "a/r_1.ipynb",
        ),
        (
            "Ada Quill_101_assignsubmission_file_/r.ipynb",
            "101",
            "Ada Quill",
            "Ada Quill_101_assignsubmission_file_/feedback.html",
            "r.ipynb",
        ),
        (
            "Ada Quill_101_assignsubmission_file_r_2_b.ipynb",
            "101",
            "Ada Quill",
            "Ada Quill_101_assignsubmission_file_feedback.html",
            "r_2_b.ipynb",
        ),
        (
            "all/李 明_102_assignsubmission_file/r.ipynb",
            "102",
            "李 明",
            "李 明_102_assignsubmission_file/feedback.html",
            "r.ipynb",
        ),
        (
            "Participant_101_assignsubmission_file/r.ipynb",
            "101",
            "Participant",
            "Participant_101_assignsubmission_file/feedback.html",
            "r.ipynb",
        ),
        (
            "aq_7_Ada_101_assignsubmission_onlinetext/o.html",
            "101",
            "aq 7 Ada",
            "aq 7 Ada_101_assignsubmission_file/feedback.html",
            "o.html",
        ),
        (
            "Default team_assignsubmission_file/r.ipynb",
            "Default team",
            "Default team",
            "Default team_assignsubmission_file/feedback.html",
            "r.ipynb",
        ),
        (
            "quillada_4021_880013_r_1_2_x.ipynb",
            "4021",
            "quillada",
            "quillada_4021_880013_r_1_2_x.ipynb",
            "r_1_2_x.ipynb",
        ),
        (
            "tarn_bén_LATE_4022_880019_r-1.ipynb",
            "4022",
            "tarn_bén",
            "tarn_bén_LATE_4022_880019_r-1.ipynb",
            "r-1.ipynb",
        ),
        ("LATE_anon_x7Kq2_880019_r.ipynb", "x7Kq2", "", "LATE_anon_x7Kq2_880019_r.ipynb", "r.ipynb"),
        (
            ". Sukarno_7_assignsubmission_file/r.ipynb",
            "7",
            ". Sukarno",
            ". Sukarno_7_assignsubmission_file/feedback.html",
            "r.ipynb",
        ),
        (
            ". Sukarno_7_assignsubmission_file_r.ipynb",
            "7",
            ". Sukarno",
            "Sukarno_7_assignsubmission_file_feedback.html",
            "r.ipynb",
        ),
        ("hand-ins/ada.b.ipynb", "ada.b", "", "", "ada.b.ipynb"),
    ],
)
def test_layouts_are_recognised(tmp_path, quiz, entry, student, name, page, file):
    assert owners(tmp_path, quiz, [entry]) == ({student: (name, page, [file])}, [])


def test_names_that_only_look_like_canvas(tmp_path, quiz):
    found, _ = owners(tmp_path, quiz, ["ada_2027_1_hw.ipynb", "ben_2027_1_hw.ipynb"])
    assert list(found) == ["ada_2027_1_hw", "ben_2027_1_hw"]


def test_strays_are_listed(tmp_path, quiz):
    _, strays = owners(tmp_path, quiz, ["A_1_assignsubmission_file/r.ipynb", "loose.ipynb", "../up.ipynb"])
    assert strays == ["loose.ipynb matches no student", "../up.ipynb has a path that leads outside the submission"]
