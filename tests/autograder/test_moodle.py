"""Moodle's grading worksheet. Every name is invented."""

import csv
import io
import shutil

import pytest
from support import Graded, edited, grade, mark, write_files, zipped

from autograder.commands import export as exporting
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.lms.sheet import Columns, as_csv

ENGLISH = ["Identifier", "Full name", "ID number", "Status", "Grade", "Maximum grade", "Grade can be changed"]
ENGLISH += ["Last modified (submission)", "Last modified (grade)", "Feedback comments"]
PEOPLE = [
    (101, "Ada Quill", "", "Good, but\nsee me."),
    (102, "Ada Quill", "", ""),
    (103, "=Ben", "3.00", ""),
    (104, "Cy", "", ""),
    (105, "Di", "7.00", ""),
]

GRADES = ["19.00", "12.00", "3.00", "", "7.00"]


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
    published = exporting.export(
        Course(course), "quiz", write_files(tmp_path, {"w.csv": text}) / "w.csv", Columns(**columns)
    )
    graded = Graded(course, "quiz")
    graded.problems, graded.sheet = published.problems, [list(row.values()) for row in graded.table("worksheet.csv")]
    return graded


def test_the_worksheet_changes_only_in_grades_and_comments(moodle_course, tmp_path):
    graded = export(moodle_course, tmp_path, "\ufeff" + worksheet())
    original = list(csv.reader(io.StringIO(worksheet())))[1:]
    assert [row[4] for row in graded.sheet] == GRADES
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
    assert graded.problems == [
        "Ed (106) matches no single row of the worksheet.",
        "=Ben (103) has no final score here, and keeps the 3.00 that Moodle has.",
    ]
    assert "details.<br>Why: Use" in graded.sheet[0][9]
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
    assert [row[4] for row in export(moodle_course, tmp_path, text).sheet] == GRADES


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


def test_what_the_instructor_has_typed_is_kept_or_announced(moodle_course, tmp_path):
    people = [
        (101, "Ada Quill", "15.00", ""),
        (102, "Ada Quill", "12,00", ""),
        (104, "Cy", "17.00", "Marked on paper."),
    ]
    graded = export(moodle_course, tmp_path, worksheet(people=people))
    assert (graded.sheet[2][4], graded.sheet[2][9]) == ("17.00", "Marked on paper.")
    assert [problem for problem in graded.problems if "Moodle has" in problem] == [
        "Ada Quill (101): the upload replaces the 15.00 that Moodle has with 19.00.",
        "Cy (104) has no final score here, and keeps the 17.00 that Moodle has.",
    ]


def with_column(text, position, heading, value):
    header, *body = csv.reader(io.StringIO(text))
    return as_csv([[*row[:position], heading if row is header else value, *row[position:]] for row in [header, *body]])


@pytest.mark.parametrize(("heading", "value"), [("Checked", ""), ("Note", ""), ("Bonus", "5"), ("My comments", "")])
def test_a_column_inserted_after_the_grade_is_left_alone(moodle_course, tmp_path, heading, value):
    sheet = export(moodle_course, tmp_path, with_column(worksheet(), 5, heading, value)).sheet
    assert [row[4:6] for row in sheet] == [[given, value] for given in GRADES] and "[Autograder]" in sheet[0][10]
    with pytest.raises(AutograderError, match="--grade-column"):
        export(moodle_course, tmp_path, with_column(worksheet(UNKNOWN), 5, heading, value))


@pytest.mark.parametrize(
    ("header", "yes", "no"), [(ENGLISH, "Yes", "No"), (GERMAN, "Ja", "Nein"), (ENGLISH, "Igen", "Nem")]
)
def test_a_locked_row_gets_no_comment(moodle_course, tmp_path, header, yes, no):
    graded = export(moodle_course, tmp_path, worksheet(header).replace("Yes", no, 1).replace("Yes", yes))
    assert graded.sheet[0][9] == "Good, but\nsee me." and graded.sheet[1][4] == "12.00"
    assert any("locked" in problem for problem in graded.problems)


def test_a_draft_is_noted(moodle_course, tmp_path):
    graded = export(moodle_course, tmp_path, worksheet().replace("Submitted", "Draft (not submitted)", 1))
    assert "a draft" in graded["101"]["note"] and graded["102"]["note"] == ""


def test_a_row_with_another_name_is_not_filled_in(moodle_course, tmp_path):
    graded = export(moodle_course, tmp_path, worksheet(people=[(101, "Ada Tarn", "", ""), *PEOPLE[1:]]))
    assert [row[4] for row in graded.sheet[:2]] == ["", "12.00"] and graded["101"]["name"] == "Ada Quill"
    assert "Ada Quill (101) is Ada Tarn on the worksheet, so that row was left as it was." in graded.problems
    assert export(moodle_course, tmp_path, worksheet(people=[(101, "Quill, Áda", "", "")])).sheet[0][4] == "19.00"
    remembered = (graded.results / "worksheet.csv").read_bytes()
    with pytest.raises(AutograderError, match="names disagree"):
        export(moodle_course, tmp_path, worksheet(people=[(101, "Xi Yu", "", ""), (102, "Zed Ames", "", "")]))
    assert (graded.results / "worksheet.csv").read_bytes() == remembered
