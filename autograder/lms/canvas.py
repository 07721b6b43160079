"""Canvas: "Download Submissions" and the gradebook's CSV."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.errors import AutograderError
from autograder.lms import sheet
from autograder.lms.sheet import Columns, Posting, Row, Rows, Worksheet, folded
from autograder.model.submission import Entry, Submission

NAME = "Canvas"
UPLOAD = [
    "In Grades, choose Import and upload {worksheet}. It changes only the column “{column}”.",
    "In the assignment, choose “Re-Upload Submissions” and upload {feedback}.",
]

_IDENTITY = (
    "student",
    "lastname",
    "firstname",
    "id",
    "sisuserid",
    "sisloginid",
    "integrationid",
    "rootaccount",
    "section",
)
_STUDENT_ID = re.compile(r"\s*(\d+)([.,]0+)?\s*")  # a spreadsheet may have made it 4021.0
_FILE = r"(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|(?P<typed>text\.html|link\.html))"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>)anon_(?P<id>[A-Za-z0-9]+)_{_FILE}")
_NAMED = re.compile(rf"(?P<name>[^\sA-Z]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*)_{_FILE}")


def owners(entries: list[Entry]) -> list[Submission | None]:
    """Whose each file is, if Canvas named them."""
    named = [_parts_of(entry.path.name) if len(entry.path.parts) <= 2 else None for entry in entries]
    matched = [(entry, found) for entry, found in zip(entries, named, strict=True) if found]
    if 2 * len(matched) < len(entries) or not _is_one_download(matched):
        return [None] * len(entries)
    # Feedback goes back as a copy of one of the student's uploads: their latest notebook, if there is one.
    in_order = sorted((found for _, found in matched), key=lambda one: (_is_notebook(one[0]), int(one["upload"] or 0)))
    pages = {found["id"]: found[0] for found in in_order}
    return [found and _owner(entry, found, pages[found["id"]]) for entry, found in zip(entries, named, strict=True)]


def _parts_of(name: str) -> re.Match[str] | None:
    return _ANONYMOUS.fullmatch(name) or _NAMED.fullmatch(name)


def _is_one_download(matched: list[tuple[Entry, re.Match[str]]]) -> bool:
    """ada_2027_1_hw.ipynb beside ben_2027_1_hw.ipynb has the right shape, but these are not one student's files."""
    folders = {entry.path.parent for entry, _ in matched}
    uploads = [found["upload"] for _, found in matched if found["upload"]]
    people = {(found["id"], found["name"]) for _, found in matched}
    has_one_name_for_each_id = len(people) == len(dict(people))
    return len(folders) == 1 and len(set(uploads)) == len(uploads) and has_one_name_for_each_id


def _is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def feedback_format(page: str) -> str:
    """Canvas gives a re-uploaded file the name of the student's own, so it must open as that kind of file.

    "ipynb", "zip" or "html"; nothing if we cannot write that kind, or the student uploaded no file.
    """
    found, kind = _parts_of(page), page.lower().rpartition(".")[2]
    return kind if found and found["upload"] and kind in ("ipynb", "zip", "html") else ""


def _owner(entry: Entry, found: re.Match[str], page: str) -> Submission:
    file = replace(
        entry,
        path=PurePosixPath((found["file"] or found["typed"]).strip(".") or "file"),
        version=int(found["upload"] or 0),
    )
    notes = ["Canvas marks this submission as late."] if found["late"] else []
    return Submission(found["id"], found["name"], NAME, page, [file], notes)


def read_gradebook(rows: Rows, assignment: str, columns: Columns) -> Worksheet | None:
    """The gradebook; None if these rows are not one."""
    starts = [
        index
        for index, row in enumerate(rows[:20])
        if "id" in (cells := set(map(folded, row))) and cells & {"student", "lastname"}
    ]
    if not starts:
        return None
    table = sheet.squared(rows[starts[0] :])
    header, headings = table[0], list(map(folded, table[0]))
    grade = _grade_column(header, assignment, columns.grade)
    names = [headings.index(name) for name in ("student", "firstname", "lastname") if name in headings]
    people = [
        Row(found[1], " ".join(row[column].strip() for column in names), index, addresses=sheet.addresses_in(row))
        for index, row in enumerate(table)
        if (found := _STUDENT_ID.fullmatch(row[headings.index("id")]))
    ]
    possible = [row[grade] for row in table if "pointspossible" in map(folded, row) and row[grade].strip()]
    advice = [] if possible else ["The gradebook has no “Points Possible” row, so the grades are not scaled."]
    return Worksheet(NAME, table, people, grade, sheet.maximum_in(possible[0]) if possible else None, advice=advice)


def _grade_column(header: list[str], assignment: str, named: str | None) -> int:
    """Never a guess: a wrong one would overwrite another assignment's grades."""
    titles = [re.sub(r"\(\d+\)\s*$", "", heading) for heading in header]
    if named:
        return sheet.named_column(titles if folded(named) in map(folded, titles) else header, named, "--grade-column")
    exact = [column for column, title in enumerate(titles) if folded(title) == folded(assignment)]
    ours = exact or [
        column for column, title in enumerate(titles) if folded(title.partition(":")[0]) == folded(assignment)
    ]
    if len(ours) != 1:
        others = [heading for heading, title in zip(header, titles, strict=True) if heading != title] or header
        raise AutograderError(
            f"The gradebook has no single column titled like {assignment}. Name the one that takes the grades with "
            f"--grade-column. It has: {', '.join(others)}."
        )
    return ours[0]


def upload(gradebook: Worksheet, postings: list[Posting]) -> tuple[Rows, list[str]]:
    """Canvas posts every cell that differs from what it holds today, blanks too. So: our column, and final scores."""
    header, *body = gradebook.rows
    identity = [column for column, heading in enumerate(header) if folded(heading) in _IDENTITY]
    possible = [row for row in body if "pointspossible" in map(folded, row)]
    rows = [[row[column] for column in [*identity, gradebook.grade]] for row in [header, *possible]]
    problems = []
    for posting in sorted(postings, key=lambda posting: posting.person.position):
        if gradebook.grade_of(posting.person).upper() == "EX":  # excused
            continue
        problems += gradebook.news_of(posting)
        if posting.grade is not None:
            row = gradebook.rows[posting.person.position]
            cells = [posting.person.id if folded(header[column]) == "id" else row[column] for column in identity]
            rows.append([*cells, f"{posting.grade:.2f}"])
    return rows, problems
