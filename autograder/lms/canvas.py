"""Canvas: "Download Submissions" and the gradebook's CSV."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.intake.entries import Entry
from autograder.intake.submission import Submission
from autograder.lms import sheet
from autograder.lms.sheet import Columns, Person, Rows, Worksheet, plain

NAME = "Canvas"
UPLOAD = [
    "In Grades, choose Import and upload {worksheet}.",
    "In the assignment, choose “Re-Upload Submissions” and upload {feedback}.",
]

_UPLOAD = r"(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|(?P<typed>text\.html|link\.html))"
_ANONYMOUS = re.compile(rf"(?P<prefix>(?P<late>LATE_)?(?P<name>)anon_(?P<id>[A-Za-z0-9]+)_){_UPLOAD}")
_NAMED = re.compile(rf"(?P<prefix>(?P<name>[^\sA-Z]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*)_){_UPLOAD}")


def owners(entries: list[Entry]) -> list[Submission | None]:
    """Whose each file is, if Canvas named them."""
    named = [
        (_ANONYMOUS.fullmatch(entry.path.name) or _NAMED.fullmatch(entry.path.name))
        if len(entry.path.parts) <= 2
        else None
        for entry in entries
    ]
    matched = [(entry, found) for entry, found in zip(entries, named, strict=True) if found]
    uploads = [found["upload"] for _, found in matched if found["upload"]]
    # ada_2027_1_hw.ipynb beside ben_2027_1_hw.ipynb has the right shape, but these are not one student's files.
    is_canvas = (
        2 * len(matched) >= len(entries)
        and len({entry.path.parent for entry, _ in matched}) == 1
        and len(set(uploads)) == len(uploads)
        and len({(found["id"], found["name"]) for _, found in matched}) == len({found["id"] for _, found in matched})
    )
    return [_owner(entry, found) if found and is_canvas else None for entry, found in zip(entries, named, strict=True)]


def _owner(entry: Entry, found: re.Match[str]) -> Submission:
    file = replace(
        entry,
        path=PurePosixPath((found["file"] or found["typed"]).strip(".") or "file"),
        version=int(found["upload"] or 0),
    )
    page = f"{found['prefix']}{found['upload'] or 0}_feedback.html"
    return Submission(
        found["id"], found["name"], NAME, page, [file], ["Canvas marks this submission as late."] * bool(found["late"])
    )


def read_gradebook(rows: Rows, assignment: str, columns: Columns) -> Worksheet | None:
    """The gradebook; None if these rows are not one."""
    starts = [
        index
        for index, row in enumerate(rows[:20])
        if "id" in (cells := set(map(plain, row))) and cells & {"student", "lastname"}
    ]
    if not starts:
        return None
    table = sheet.squared(rows[starts[0] :])
    header, headings = table[0], list(map(plain, table[0]))
    grade = (
        sheet.named_column(header, columns.grade, "--grade-column")
        if columns.grade
        else _grade_column(header, assignment)
    )
    names = [headings.index(name) for name in ("student", "firstname", "lastname") if name in headings]
    people = [
        Person(found[1], " ".join(row[column].strip() for column in names), index)
        for index, row in enumerate(table)
        if (
            found := re.fullmatch(r"\s*(\d+)([.,]0+)?\s*", row[headings.index("id")])
        )  # a spreadsheet may have made it 4021.0
    ]
    possible = [row[grade] for row in table if "pointspossible" in map(plain, row) and row[grade].strip()]
    advice = [] if possible else ["The gradebook has no “Points Possible” row, so the grades are not scaled."]
    return Worksheet(NAME, table, people, grade, sheet.maximum_in(possible[0]) if possible else None, advice=advice)


def _grade_column(header: list[str], assignment: str) -> int:
    titles = {
        column: found[1]
        for column, heading in enumerate(header)
        if (found := re.fullmatch(r"\s*(.*)\(\d+\)\s*", heading))
    }
    ours = [column for column, heading in enumerate(header) if plain(titles.get(column, heading)) == plain(assignment)]
    if len(found_columns := ours or list(titles)) != 1:
        raise sheet.cannot_tell_grade(header)
    return found_columns[0]
