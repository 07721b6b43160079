"""Read Moodle's offline grading worksheet. In a language that we do not know, its columns are told by their order."""

import re
from collections import Counter
from dataclasses import replace

from autograder.errors import AutograderError
from autograder.lms import moodle, sheet
from autograder.lms import moodle_words as words
from autograder.lms.sheet import Columns, Row, Rows, Worksheet, folded
from autograder.model.facts import DAY

_IDENTIFIER = re.compile(r"\s*(?P<word>\D+?)\s*(?P<id>\d+)\s*")  # as in "Participant 101"
_SECONDS = {"year": 365 * DAY, "week": 7 * DAY, "day": DAY, "hour": 3600, "min": 60, "sec": 1}


def read_worksheet(rows: Rows, columns: Columns) -> Worksheet | None:
    """The worksheet, in any language; None if these rows are not one."""
    rows = [row for row in rows if sum(bool(cell.strip()) for cell in row) >= 3]  # not a title or a remark
    if len(rows) < 2:
        return None
    id_column = _id_column(rows)
    participant, ids = _identifiers(rows, id_column)
    if not ids or 0 in ids:  # nobody, or no header
        return None
    first, last = min(ids), max(ids)
    header = rows[first - 1]
    table = sheet.squared([header, *(rows[position] for position in ids)])
    for position, row in enumerate(rows[first:last], first):
        if position not in ids and row != header:
            raise AutograderError(
                f"The worksheet has a row with no Moodle identifier: {', '.join(row[:3])}. Download it again."
            )
    worksheet = _understand(table, list(ids.values()), table[0].index(header[id_column]), columns)
    return replace(worksheet, anonymous=participant)


def _id_column(rows: Rows) -> int:
    """By its heading, or else the first that is filled in."""
    named = [column for row in rows[:10] for column, cell in enumerate(row) if folded(cell) in words.ID]
    return named[0] if named else next(column for column, cell in enumerate(rows[-1]) if cell.strip())


def _identifiers(rows: Rows, column: int) -> tuple[str, dict[int, str]]:
    """This language's word for "Participant", and the id in each row that has it, by position."""
    cells = {position: row[column] for position, row in enumerate(rows) if column < len(row)}
    found = {position: match for position, cell in cells.items() if (match := _IDENTIFIER.fullmatch(cell))}
    counts = Counter(folded(match["word"]) for match in reversed(found.values()))  # a tie goes to the lowest row
    word = max(counts, key=counts.__getitem__, default="")
    return word, {position: match["id"] for position, match in found.items() if folded(match["word"]) == word}


def _understand(table: Rows, ids: list[str], id_column: int, columns: Columns) -> Worksheet:
    header, *body = table
    headings = list(map(folded, header))
    grade = sheet.named_column(header, columns.grade, "--grade-column") if columns.grade else _grade_column(table)
    maximum = _maximum_column(table, grade)
    comment = _comment_column(headings)
    if columns.comment:
        comment = sheet.named_column(header, columns.comment, "--comment-column")
    name = _name_column(headings, id_column)
    has_names = _holds_names(table, name)
    statuses = [column for column, heading in enumerate(headings) if words.STATUS.match(heading)]
    statuses.sort(key=lambda column: headings[column] != "status")  # Moodle's own, before a marking workflow's
    people = [
        Row(
            id=student,
            name=row[name].strip() if has_names else "",
            position=position,
            teams=frozenset(folded(cell) for cell in row[name + 1 : grade]) - {""},
            is_locked=is_locked,
            is_draft=any(words.DRAFT.search(folded(row[column])) for column in statuses),
            seconds_late=_seconds_late(row[statuses[0]]) if statuses else None,
            submitted=dict(zip(headings, row, strict=True)).get("lastmodifiedsubmission", "").strip(" -"),
            team=_team_in(row, headings),
            addresses=sheet.addresses_in(row),
        )
        for position, (student, row, is_locked) in enumerate(zip(ids, body, _locks(table, maximum), strict=True), 1)
    ]
    advice = []
    if comment is None:
        advice.append(
            "The worksheet has no comment column that we recognise. If it has one, name it with --comment-column."
        )
    elif any(person.is_locked is None for person in people):
        advice.append("Some grades seem to be locked, in a language that we do not know, so no comments were written.")
    return Worksheet(moodle.NAME, table, people, grade, sheet.maximum_in(body[0][maximum]), comment, advice)


def _name_column(headings: list[str], id_column: int) -> int:
    """By its heading, or else the one after the identifier."""
    named = [column for column, heading in enumerate(headings) if heading in words.FULL_NAME]
    return named[0] if named else min(id_column + 1, len(headings) - 1)


def _holds_names(table: Rows, column: int) -> bool:
    """Under blind marking there are none, and the status, which many rows share, stands in their place."""
    header, *body = table
    is_repetitive = len(body) > 3 and len({row[column] for row in body}) <= len(body) / 2
    return not (words.STATUS.match(folded(header[column])) or is_repetitive)


def _team_in(row: list[str], headings: list[str]) -> str:
    """Moodle has this column only for an assignment that is done in teams."""
    team = next((folded(cell) for heading, cell in zip(headings, row, strict=True) if heading in words.TEAM), "")
    return "" if words.NO_TEAM.search(team) else team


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
    found = [column for column, heading in enumerate(headings) if words.COMMENT.search(heading)]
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
        if set(answers[column]) <= words.YES | words.NO:
            return [answer in words.NO for answer in answers[column]]
    is_mixed = len(set(answers.get(maximum + 1, []))) == 2
    return [None if is_mixed else False] * len(body)


def _maximum_column(table: Rows, grade: int) -> int:
    """The one with a heading like "Maximum" or, in a language that we do not know, the one after the grade."""
    header, *body = table
    named = [column for column, heading in enumerate(header) if words.MAXIMUM.search(folded(heading))]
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

    known = [
        column
        for column, word in enumerate(headings)
        if word in words.GRADE or words.GRADE_IF_ID_IS.get(word) in headings
    ]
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
