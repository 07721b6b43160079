"""Moodle's and Canvas's downloads and worksheets. Every name is invented."""

import csv
import io
import shutil

import pytest
from support import Graded, edited, grade, mark, write_files, zipped

from autograder import pipeline
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.intake.layouts import collect
from autograder.lms.sheet import Columns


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
            "quillada_4021_880013_feedback.html",
            "r_1_2_x.ipynb",
        ),
        (
            "tarn_bén_LATE_4022_880019_r-1.ipynb",
            "4022",
            "tarn_bén",
            "tarn_bén_LATE_4022_880019_feedback.html",
            "r-1.ipynb",
        ),
        ("LATE_anon_x7Kq2_880019_r.ipynb", "x7Kq2", "", "LATE_anon_x7Kq2_880019_feedback.html", "r.ipynb"),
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


ENGLISH = ["Identifier", "Full name", "ID number", "Status", "Grade", "Maximum grade", "Grade can be changed"]
ENGLISH += ["Last modified (submission)", "Last modified (grade)", "Feedback comments"]
PEOPLE = [
    (101, "Ada Quill", "", "Good, but\nsee me."),
    (102, "Ada Quill", "", ""),
    (103, "=Ben", "3.00", ""),
    (104, "Cy", "", ""),
    (105, "Di", "7.00", ""),
]


def worksheet(header=ENGLISH, word="Participant ", maximum="20.00", separator=",", people=PEOPLE):
    text = io.StringIO()
    rows = [
        [f"{word}{id_}", name, f"s{id_}", "Submitted", given, maximum, "Yes", "Monday, 9:00", "-", said]
        for id_, name, given, said in people
    ]
    csv.writer(text, delimiter=separator).writerows([header, *rows])
    return text.getvalue()


@pytest.fixture(scope="module")
def moodle_course(released_quiz, solved_quiz, tmp_path_factory):
    folder = tmp_path_factory.mktemp("moodle")
    answered = edited(solved_quiz, why="Because.")
    work = {
        "Ada Quill_101": answered,
        "Ada Quill_102": edited(solved_quiz, total=""),
        "=Ben_103": answered,
        "Cy_104": "",
        "Ed_106": answered,
    }
    write_files(
        folder,
        {"download.zip": zipped({f"{who}_assignsubmission_file/quiz.ipynb": file for who, file in work.items()})},
    )
    course = shutil.copytree(released_quiz, folder / "course")
    grade(course, folder / "download.zip")
    mark(course, "101", "why", 0.5, "Use <b>tests</b>.")
    return course


def export(course, tmp_path, text, **columns):
    course = shutil.copytree(course, tmp_path / "copy", dirs_exist_ok=True)
    published = pipeline.export(
        Course(course), "quiz", write_files(tmp_path, {"w.csv": text}) / "w.csv", Columns(**columns)
    )
    graded = Graded(course, "quiz")
    graded.problems, graded.sheet = published.problems, [list(row.values()) for row in graded.table("worksheet.csv")]
    return graded


def test_the_worksheet_changes_only_in_grades_and_comments(moodle_course, tmp_path):
    graded = export(moodle_course, tmp_path, "\ufeff" + worksheet())
    original = list(csv.reader(io.StringIO(worksheet())))[1:]
    assert [row[4] for row in graded.sheet] == ["19.00", "12.00", "", "", "7.00"]
    assert [row[:4] + row[5:9] for row in graded.sheet] == [row[:4] + row[5:9] for row in original]
    assert graded.sheet[0][9].startswith("Good, but\nsee me.\n") and "Use &lt;b&gt;tests" in graded.sheet[0][9]
    assert "is empty" in graded.sheet[3][9]
    assert [row["status"] for row in graded.rows.values()] == [
        "graded",
        "graded",
        "needs_marking",
        "unreadable",
        "needs_marking",
        "missing",
    ]
    assert (graded["103"]["name"], graded["105"]["score"]) == ("'=Ben", "")
    assert graded.problems == ["Ed (106) matches no single row of the worksheet."]
    assert "Ada Quill_102_assignsubmission_file/feedback.html" in graded.pages()
    filled = (graded.results / "worksheet.csv").read_bytes()
    assert (export(moodle_course, tmp_path, filled).results / "worksheet.csv").read_bytes() == filled


GERMAN = [
    "ID",
    "Vollständiger Name",
    "ID-Nummer",
    "Status",
    "Bewertung",
    "Bestwertung",
    "Bewertung kann geändert werden",
]
GERMAN += ["Zuletzt geändert (Abgabe)", "Zuletzt geändert (Bewertung)", "Feedback als Kommentar"]
UNKNOWN = [f"列{letter}" for letter in "一二三四五六七八九十"]


@pytest.mark.parametrize(
    "text",
    [
        worksheet(GERMAN, "Teilnehmer/in", "20,00", ";"),
        worksheet(UNKNOWN, "参加者"),
        worksheet(separator="\t").upper(),
        "sep=;\nHomework 5;;;\n;;;\n" + worksheet(separator=";").replace("\r\n", ";;\r\n;;;\r\n"),
    ],
    ids=["german", "unknown language", "tabs and capitals", "title and empty rows"],
)
def test_worksheets_as_people_save_them(moodle_course, tmp_path, text):
    assert [row[4] for row in export(moodle_course, tmp_path, text).sheet] == ["19.00", "12.00", "", "", "7.00"]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (worksheet(UNKNOWN, maximum="A\nB"), "--grade-column"),
        (worksheet(maximum="A\nB"), "not a scale"),
        (worksheet().replace("20.00", "n/a", 1), "same number in every row, but it holds 'n/a', '20.00'"),
        (worksheet(maximum="1,000"), "maximum grade from '1,000'"),
        (worksheet().replace("Cy", "Cy,Young").replace(",-,\r", ",-,x\r"), "more cells than the header"),
        (worksheet().replace("Participant 103", "103"), "no Moodle identifier"),
        (worksheet(GERMAN).encode("cp1252"), "CSV UTF-8"),
        ("a,b,c\n1,2,3\n", "neither Moodle"),
        ("", "neither Moodle"),
    ],
)
def test_a_worksheet_that_cannot_be_used(moodle_course, tmp_path, text, told):
    with pytest.raises(AutograderError, match=told):
        export(moodle_course, tmp_path, text)


def test_columns_can_be_named(moodle_course, tmp_path):
    graded = export(moodle_course, tmp_path, worksheet(UNKNOWN), grade="列五", comment="列十")
    assert graded.sheet[1][4] == "12.00" and "6 of 10" in graded.sheet[1][9]


def test_a_team_is_not_the_person_with_its_number(quiz, solved_quiz, tmp_path):
    teams = {
        "Team Heron_7": solved_quiz,
        "Owls_8": edited(solved_quiz, total=""),
        "Default group": edited(solved_quiz, root=""),
    }
    people = {7: "Owls", 8: "Team_Heron", 9: "Team_Heron", 10: "Default group", 11: "Larks"}
    sheet = "Identifier,Full name,Status,Group,Grade,Maximum grade,Grade can be changed\n"
    sheet += "".join(f"Participant {id_},P{id_},Submitted,{team},,10.00,Yes\n" for id_, team in people.items())
    write_files(
        tmp_path,
        {
            "w.csv": sheet,
            "d.zip": zipped({f"{team}_assignsubmission_file/quiz.ipynb": work for team, work in teams.items()}),
        },
    )
    graded = grade(quiz, tmp_path / "d.zip", worksheet=tmp_path / "w.csv")
    assert [row["Grade"] for row in graded.table("worksheet.csv")] == ["6.00", "9.00", "9.00", "5.00", ""]


def test_canvas(quiz, solved_quiz, tmp_path):
    work = {
        "quillada_4021_880013_quiz.ipynb": solved_quiz,
        "tarnben_LATE_4022_880019_quiz-1.ipynb": edited(solved_quiz, total="total = 1"),
        "tarnben_LATE_4022_880014_quiz.ipynb": solved_quiz,
        "wrency_4023_880020_quiz.ipynb": solved_quiz,
    }
    sheet = "Student,ID,Section,Lab (1),Quiz (5512),Current Score\n,,,,Manual Posting,\n    Points Possible,,,5,50,(read only)\n"
    sheet += '"Quill, Ada",4021,A,4,,80\n"Tarn, Ben",4022.0,A,3,,60\n"Wren, Cy",4023,A,3,EX,60\n"Vega, Di",4024,A,,,\n'
    write_files(tmp_path, {"submissions.zip": zipped(work), "w.csv": sheet})
    graded = grade(quiz, tmp_path / "submissions.zip", worksheet=tmp_path / "w.csv")
    filled = graded.table("worksheet.csv")[2:]
    assert [(row["Lab (1)"], row["Quiz (5512)"]) for row in filled] == [
        ("4", "45.00"),
        ("3", "30.00"),
        ("3", "EX"),
        ("", ""),
    ]
    assert "late" in graded["4022"]["note"] and "latest upload" in graded["4022"]["note"]
    assert (graded["4021"]["name"], graded["4024"]["status"]) == ("Quill, Ada", "missing")
    assert grade(quiz).run.graded == 0 and Graded(quiz, "quiz").table("worksheet.csv")[2:] == filled
