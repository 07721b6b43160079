"""Moodle: "Download all submissions", the offline grading worksheet, and the feedback zip."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.errors import AutograderError
from autograder.intake.entries import Entry
from autograder.intake.submission import Submission
from autograder.lms import sheet
from autograder.lms.sheet import Columns, Person, Rows, Worksheet, plain

NAME = "Moodle"
UPLOAD = [
    "In the assignment, choose “Upload grading worksheet” and upload {worksheet}. If you have uploaded before, tick "
    "“Allow updating records that have been modified more recently in Moodle”.",
    "Then choose “Upload multiple feedback files in a zip” and upload {feedback}. In the other order Moodle skips the grades.",
]

_FOLDER = re.compile(r"(?P<label>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?P<rest>_.*)?")
_IDENTIFIER = re.compile(r"\s*(\D+?)\s*(\d+)\s*")

# Headings in the languages that we know. In any other, the columns are told by their order.
_ID = {"identifier", "id", "identificador", "identificativo", "identifiant"}
_FULL_NAME = {"fullname", "vollständigername", "nombrecompleto", "nomcomplet", "nomecompleto"}
_GRADE = {
    "grade",
    "bewertung",
    "calificación",
    "note",
    "valutazione",
    "nota",
    "cijfer",
    "ocena",
    "оценка",
    "評点",
    "成绩",
}
_MAXIMUM = re.compile(r"max|máx|mass|bestwert|höchst|maks|макс|最大|最高")
_COMMENT = re.compile(r"feedback|[ck]omm?ent|opmerking|коммент|отзыв|コメント|评语|評語")
_STATUS = re.compile(r"stat|estado|статус|状态|ステータス")


def owners(entries: list[Entry]) -> list[Submission | None]:
    """Whose each file is, if Moodle named it."""
    return [_owner(entry) for entry in entries]


def _owner(entry: Entry) -> Submission | None:
    for depth, part in enumerate(entry.path.parts):
        if not (found := _FOLDER.fullmatch(part)):
            continue
        name, rest, inside = found["label"].replace("_", " "), found["rest"] or "", entry.path.parts[depth + 1 :]
        prefix = f"{name}_{found['id']}_assignsubmission_file" if found["id"] else f"{name}_assignsubmission_file"
        page = f"{prefix}{rest[:1]}/feedback.html" if inside else f"{prefix}_feedback.html"
        path = PurePosixPath(*inside) if inside else PurePosixPath(rest[1:].strip(".") or part)
        return Submission(
            found["id"] or name or part, name, NAME, page, [replace(entry, path=path)]
        )  # the default team has no id
    return None


def read_worksheet(rows: Rows, columns: Columns) -> Worksheet | None:
    """The worksheet, in any language; None if these rows are not one."""
    wide = [row for row in rows if sum(bool(cell.strip()) for cell in row) >= 3]
    if len(wide) < 2:
        return None
    named = [column for row in wide[:10] for column, cell in enumerate(row) if plain(cell) in _ID]
    at = named[0] if named else next(column for column, cell in enumerate(wide[-1]) if cell.strip())
    identifiers = [_IDENTIFIER.fullmatch(row[at]) if at < len(row) else None for row in wide]
    words = Counter(plain(found[1]) for found in reversed(identifiers) if found)
    people = [
        index for index, found in enumerate(identifiers) if found and plain(found[1]) == words.most_common(1)[0][0]
    ]
    if not people or people[0] == 0:
        return None
    ids = [found[2] for index in people if (found := identifiers[index])]
    heading = wide[people[0] - 1][at]
    table = sheet.squared([wide[people[0] - 1], *(wide[index] for index in people)])
    if stray := next(
        (
            row
            for index, row in enumerate(wide[: people[-1]])
            if index > people[0] and index not in set(people) and row != wide[people[0] - 1]
        ),
        None,
    ):
        raise AutograderError(
            f"The worksheet has a row with no Moodle identifier: {', '.join(stray[:3])}. Download it again."
        )
    return _understand(table, ids, table[0].index(heading), columns)


def _understand(table: Rows, ids: list[str], id_column: int, columns: Columns) -> Worksheet:
    header, *body = table
    headings = list(map(plain, header))
    grade = sheet.named_column(header, columns.grade, "--grade-column") if columns.grade else _grade_column(table)
    comments = [column for column, heading in enumerate(headings) if _COMMENT.search(heading)]
    comment = (
        sheet.named_column(header, columns.comment, "--comment-column")
        if columns.comment
        else next(iter(sorted(comments, key=lambda column: column < grade)), None)
    )
    name = next(
        (column for column, heading in enumerate(headings) if heading in _FULL_NAME),
        min(id_column + 1, len(header) - 1),
    )
    blind = _STATUS.match(headings[name]) or (len(body) > 3 and len({row[name] for row in body}) <= len(body) / 2)
    people = [
        Person(
            student,
            "" if blind else row[name].strip(),
            index,
            frozenset(plain(cell) for cell in row[name + 1 : grade]) - {""},
        )
        for index, (student, row) in enumerate(zip(ids, body, strict=True), 1)
    ]
    advice = [
        "The worksheet has no comment column that we recognise. If it has one, name it with --comment-column."
    ] * (comment is None)
    return Worksheet(NAME, table, people, grade, _maximum(table, grade), comment, advice)


def _maximum(table: Rows, grade: int) -> float:
    """From the column after the grade or, if the columns have been moved, the one with a heading like "Maximum"."""
    header, *body = table
    named = [column for column, heading in enumerate(header) if _MAXIMUM.search(plain(heading))]
    for column in [grade + 1, *named]:
        if _is_maximum(body, column):
            return sheet.maximum_in(body[0][column])
    if named and any(sheet.number(row[named[0]]) for row in body):
        found = ", ".join(map(repr, list(dict.fromkeys(row[named[0]] for row in body))[:5]))
        raise AutograderError(
            f"The worksheet's {header[named[0]]!r} must be the same number in every row, but it holds {found}."
        )
    raise AutograderError(
        f"The worksheet has no maximum grade beside {header[grade]!r}. "
        "In Moodle, set the assignment's grade type to points, not a scale."
    )


def _is_maximum(body: Rows, column: int) -> bool:
    values = {sheet.number(row[column]) for row in body} if column < len(body[0]) else set()
    return len(values) == 1 and all(values)


def _grade_column(table: Rows) -> int:
    """By its heading, or as the column of numbers and blanks that the maximum and then words (yes or no) follow."""
    header, *body = table
    known = [column for column, heading in enumerate(header) if plain(heading) in _GRADE]
    by_place = [
        column
        for column in range(1, len(header) - 2)
        if all(not row[column].strip() or sheet.number(row[column]) is not None for row in body)
        and _is_maximum(body, column + 1)
        and all(sheet.number(row[column + 2]) is None for row in body)
    ]
    found = [column for column in known if column in by_place] or by_place or known
    if len(found) != 1:
        raise sheet.cannot_tell_grade(header)
    return found[0]
