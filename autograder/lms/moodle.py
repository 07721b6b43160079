"""Moodle: "Download all submissions", the offline grading worksheet, and the feedback zip."""

import html
import re
from collections import Counter
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.errors import AutograderError
from autograder.lms import sheet
from autograder.lms.sheet import Columns, Posting, Row, Rows, Worksheet, folded
from autograder.model.facts import DAY
from autograder.model.submission import Entry, Submission

NAME = "Moodle"
UPLOAD = [
    "In the assignment, choose “Upload grading worksheet” and upload {worksheet}. If anything has been uploaded or typed "
    "there since you downloaded the worksheet, download it again first and run: {export}",
    "Then choose “Upload multiple feedback files in a zip” and upload {feedback}. In the other order Moodle skips the grades.",
]

_FOLDER = re.compile(r"(?P<label>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?P<rest>_.*)?")
_IDENTIFIER = re.compile(r"\s*(\D+?)\s*(\d+)\s*")

_OUR_COMMENT = re.compile(r"(?:\s|<br ?/?>){0,9}\[Autograder\].*?\[end\]", re.DOTALL)

# Words in the languages that we know. In any other, the columns are told by their order.
_ID = {"identifier", "id", "identificador", "identificativo", "identifiant"}
_TEAM = ("group", "team", "gruppe", "groupe", "grupo", "gruppo", "groep")
_NO_TEAM = re.compile("default|notamember|standard|défaut|defecto|padrão|standaard")
_FULL_NAME = {"fullname", "vollständigername", "nombrecompleto", "nomcomplet", "nomecompleto"}
_GRADE = {"grade", "bewertung", "calificación", "valutazione", "cijfer", "ocena", "оценка", "評点", "成绩"}
_GRADE_IF_ID_IS = {"note": "identifiant", "nota": "identificador"}  # elsewhere, a column of the instructor's own notes
_MAXIMUM = re.compile(r"max|máx|mass|bestwert|höchst|maks|макс|最大|最高")
_COMMENT = re.compile(r"feedback|[ck]omm?ent|opmerking|коммент|отзыв|コメント|评语|評語")
_STATUS = re.compile(r"stat|estado|статус|状态|ステータス")
_DRAFT = re.compile(r"draft|entwurf|borrador|brouillon|bozza|rascunho|concept|wersjarobocza|черновик|下書き|草稿")
_SECONDS = {"year": 365 * DAY, "week": 7 * DAY, "day": DAY, "hour": 3600, "min": 60, "sec": 1}
_YES = {"yes", "ja", "sí", "si", "sì", "oui", "sim", "tak", "да", "はい", "是"}
_NO = {"no", "nein", "non", "não", "nee", "nie", "нет", "いいえ", "否"}


def owners(entries: list[Entry]) -> list[Submission | None]:
    """Whose each file is, if Moodle named it."""
    return [_owner(entry) for entry in entries]


def _owner(entry: Entry) -> Submission | None:
    for depth, part in enumerate(entry.path.parts):
        if not (found := _FOLDER.fullmatch(part)):
            continue
        name, rest, inside = found["label"].replace("_", " "), found["rest"] or "", entry.path.parts[depth + 1 :]
        shown = name if inside else name.lstrip(".~ ")  # Moodle skips a feedback file whose name starts with these
        prefix = f"{shown}_{found['id']}_assignsubmission_file" if found["id"] else f"{name}_assignsubmission_file"
        page = f"{prefix}{rest[:1]}/feedback.html" if inside else f"{prefix}_feedback.html"
        path = PurePosixPath(*inside) if inside else PurePosixPath(rest[1:].strip(".") or part)
        return Submission(
            found["id"] or name or part, name, NAME, page, [replace(entry, path=path)]
        )  # the default team has no id
    return None


def page_for(name: str, student: str) -> str:
    """Where Moodle looks for the feedback of a student who was in no download. It reads only the number."""
    shown = re.sub(r"[\W_]+", " ", name).strip() or "Participant"
    return f"{shown}_{student}_assignsubmission_file_feedback.html"


def read_worksheet(rows: Rows, columns: Columns) -> Worksheet | None:
    """The worksheet, in any language; None if these rows are not one."""
    wide = [row for row in rows if sum(bool(cell.strip()) for cell in row) >= 3]
    if len(wide) < 2:
        return None
    named = [column for row in wide[:10] for column, cell in enumerate(row) if folded(cell) in _ID]
    at = named[0] if named else next(column for column, cell in enumerate(wide[-1]) if cell.strip())
    identifiers = [_IDENTIFIER.fullmatch(row[at]) if at < len(row) else None for row in wide]
    words = Counter(folded(found[1]) for found in reversed(identifiers) if found)
    people = [
        index for index, found in enumerate(identifiers) if found and folded(found[1]) == words.most_common(1)[0][0]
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
    return replace(_understand(table, ids, table[0].index(heading), columns), anonymous=words.most_common(1)[0][0])


def _understand(table: Rows, ids: list[str], id_column: int, columns: Columns) -> Worksheet:
    header, *body = table
    headings = list(map(folded, header))
    grade = sheet.named_column(header, columns.grade, "--grade-column") if columns.grade else _grade_column(table)
    maximum = _maximum_column(table, grade)
    comment = (
        sheet.named_column(header, columns.comment, "--comment-column")
        if columns.comment
        else _comment_column(headings)
    )
    name = next(
        (column for column, heading in enumerate(headings) if heading in _FULL_NAME),
        min(id_column + 1, len(header) - 1),
    )
    blind = _STATUS.match(headings[name]) or (len(body) > 3 and len({row[name] for row in body}) <= len(body) / 2)
    statuses = [column for column, heading in enumerate(headings) if _STATUS.match(heading)]
    statuses.sort(key=lambda column: headings[column] != "status")
    people = [
        Row(
            student,
            "" if blind else row[name].strip(),
            index,
            frozenset(folded(cell) for cell in row[name + 1 : grade]) - {""},
            is_locked,
            is_draft=any(_DRAFT.search(folded(row[column])) for column in statuses),
            seconds_late=_seconds_late(row[statuses[0]]) if statuses else None,
            submitted=dict(zip(headings, row, strict=True)).get("lastmodifiedsubmission", "").strip(" -"),
            team=_team_in(row, headings),
            addresses=sheet.addresses_in(row),
        )
        for index, (student, row, is_locked) in enumerate(zip(ids, body, _locks(table, maximum), strict=True), 1)
    ]
    advice = []
    if comment is None:
        advice.append(
            "The worksheet has no comment column that we recognise. If it has one, name it with --comment-column."
        )
    elif any(person.is_locked is None for person in people):
        advice.append("Some grades seem to be locked, in a language that we do not know, so no comments were written.")
    return Worksheet(NAME, table, people, grade, sheet.maximum_in(body[0][maximum]), comment, advice)


def _team_in(row: list[str], headings: list[str]) -> str:
    """Moodle has this column only for an assignment that is done in teams."""
    team = next((folded(cell) for heading, cell in zip(headings, row, strict=True) if heading in _TEAM), "")
    return "" if _NO_TEAM.search(team) else team


def _seconds_late(status: str) -> float | None:
    """From English only. The cell can also hold an extension's date, or how overdue a missing submission is."""
    status = " ".join(status.lower().split())
    if late := re.search(rf"((?:\d+ ?(?:{'|'.join(_SECONDS)})[a-z]*,? )+)late\b", status):
        return sum(
            int(count) * _SECONDS[unit] for count, unit in re.findall(rf"(\d+) ?({'|'.join(_SECONDS)})", late[1])
        )
    return 0 if status.startswith("submitted") and not re.search(r"\blate\b", status) else None


def _comment_column(headings: list[str]) -> int | None:
    """Moodle's says "feedback" in most languages, and stands after any that the instructor has inserted."""
    found = [column for column, heading in enumerate(headings) if _COMMENT.search(heading)]
    return max(
        found,
        key=lambda column: (headings[column] == "feedbackcomments", "feedback" in headings[column], column),
        default=None,
    )


def _locks(table: Rows, maximum: int) -> list[bool | None]:
    """For each row, whether its grade cannot be changed. That column follows the maximum, or a workflow state."""
    header, *body = table
    answers = {column: [folded(row[column]) for row in body] for column in range(len(header))}
    named = [column for column, heading in enumerate(header) if folded(heading) == "gradecanbechanged"]
    for column in [*named, *range(maximum + 1, len(header))]:
        if set(answers[column]) <= _YES | _NO:
            return [answer in _NO for answer in answers[column]]
    is_mixed = len(set(answers.get(maximum + 1, []))) == 2
    return [None if is_mixed else False] * len(body)


def _maximum_column(table: Rows, grade: int) -> int:
    """The one with a heading like "Maximum" or, in a language that we do not know, the one after the grade."""
    header, *body = table
    named = [column for column, heading in enumerate(header) if _MAXIMUM.search(folded(heading))]
    named.sort(key=lambda column: ("maximumgrade" not in folded(header[column]), column < grade))
    if _is_maximum(body, column := named[0] if named else grade + 1):
        return column
    if named and any(sheet.number(row[column]) for row in body):
        found = ", ".join(map(repr, list(dict.fromkeys(row[column] for row in body))[:5]))
        raise AutograderError(
            f"The worksheet's {header[column]!r} must be the same number in every row, but it holds {found}."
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
    headings = list(map(folded, header))

    def could_be_grades(column: int) -> bool:
        return all(not row[column].strip() or sheet.number(row[column]) is not None for row in body)

    known = [column for column, word in enumerate(headings) if word in _GRADE or _GRADE_IF_ID_IS.get(word) in headings]
    by_place = [
        column
        for column in range(1, len(header) - 2)
        if could_be_grades(column)
        and not could_be_grades(column - 1)  # if it could, this one may have been inserted after it
        and _is_maximum(body, column + 1)
        and all(sheet.number(row[column + 2]) is None for row in body)
    ]
    if len(found := known or by_place) != 1:
        raise sheet.cannot_tell_grade(header)
    return found[0]


def upload(worksheet: Worksheet, postings: list[Posting]) -> tuple[Rows, list[str]]:
    """The instructor's own table, changed only where we have a grade, or a reason for having none."""
    rows, problems = [list(row) for row in worksheet.rows], []
    for posting in postings:
        person, row, most = posting.person, rows[posting.person.row], worksheet.maximum or 0
        if person.is_locked:  # Moodle would skip the grade, and still take the comment
            problems.append(f"{person.label}'s grade is locked in Moodle, so that row was left as it was.")
            continue
        if posting.grade is not None and not 0 <= round(posting.grade, 2) <= most:
            problems.append(
                f"{person.label} is outside 0 to {most:g}, which Moodle would skip, so the limit was written."
            )
            posting = replace(posting, grade=min(max(posting.grade, 0), most))
        problems += worksheet.news_of(posting)
        if posting.grade is not None:
            row[worksheet.grade] = f"{posting.grade:.2f}"
        elif worksheet.grade_of(person):
            continue
        if worksheet.comment is not None and person.is_locked is not None:
            row[worksheet.comment] = _with_our_comment(row[worksheet.comment], posting.comment)
    return rows, problems


def _with_our_comment(cell: str, comment: str) -> str:
    """Moodle stores a comment as HTML."""
    ours = html.escape(comment, quote=False).replace("\n", "<br>")
    return "\n<br>".join(filter(None, [_OUR_COMMENT.sub("", cell), ours and f"[Autograder] {ours} [end]"]))
