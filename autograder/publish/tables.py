"""grades.csv, and the instructor's worksheet with the grades filled in."""

import html
import re
from collections import defaultdict
from dataclasses import dataclass

from autograder.assignment import Assignment
from autograder.lms import sheet
from autograder.lms.sheet import Person, Worksheet, plain
from autograder.publish.standings import Standing, points
from autograder.record.records import Record

_COLUMNS = ["student", "name", "status", "auto_score", "manual_score", "score", "max_score", "note"]
_OURS = re.compile(r"\s*\[Autograder\].*?\[end\]", re.DOTALL)


def grades_csv(standings: list[Standing], assignment: Assignment) -> str:
    """A row per student and a column per question. Points that are not final are blank."""
    questions = assignment.questions()
    short = [slot.grade_id for slot in questions.values()]
    ambiguous = len(assignment.masters) > 1 or set(short) & set(_COLUMNS)
    rows = [_COLUMNS + [_as_text(name) for name in (questions if ambiguous else short)]]
    for one in standings:
        totals = [one.auto_score, one.manual_score, one.score, assignment.max_score]
        each = [
            mark.score if (mark := one.marks.get(question)) and not mark.pending else None for question in questions
        ]
        who = [_as_text(one.record.student), _as_text(one.record.name), one.status]
        rows.append([*who, *map(points, totals), _as_text(" ".join(one.notes)), *map(points, each)])
    return sheet.as_csv(rows)


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from reading the cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


@dataclass(frozen=True)
class Matching:
    """Which standing belongs on which row of the worksheet."""

    by_row: dict[int, Standing]
    missing: list[Standing]
    problems: list[str]


def match(worksheet: Worksheet, standings: list[Standing]) -> Matching:
    """By id or, when the download is by team, by the team's name: a team's id may equal some person's."""
    ours = [one for one in standings if one.record.lms in ("", worksheet.lms)]
    by_id, by_team = defaultdict(list), defaultdict(list)
    for person in worksheet.people:
        by_id[person.id].append(person)
        for team in person.teams:
            by_team[team].append(person)

    def members(record: Record) -> list[Person]:
        is_person = any(plain(person.name) == plain(record.name) for person in by_id[record.student])
        return [] if is_person or not record.lms else by_team[plain(record.name)]

    in_teams = any(members(one.record) for one in ours)
    claims = defaultdict(list)
    for one in ours:
        for person in members(one.record) if in_teams else by_id[one.record.student]:
            claims[person].append(one)
    by_row = {person.row: found[0] for person, found in claims.items() if len(found) == 1}
    placed = {id(one) for one in by_row.values()}
    problems = [
        f"{one.record.label} matches no single row of the worksheet." for one in standings if id(one) not in placed
    ]
    for person, (one, *_) in claims.items():
        if not in_teams and person.name:
            words = [plain(word) for word in re.split(r"[\s,]+", person.name)]
            if plain(one.record.name) not in ("", "participant") and not any(
                word in plain(one.record.name) for word in words
            ):
                problems.append(
                    f"{one.record.label} is {person.name} on the worksheet. Check that it is this assignment's."
                )
            one.record.name = person.name
    missing = [
        Standing(Record(person.id, person.name), "missing") for person in worksheet.people if person not in claims
    ]
    return Matching(by_row, missing, problems)


def filled(worksheet: Worksheet, matching: Matching, assignment: Assignment) -> tuple[str, list[str]]:
    """The worksheet as CSV with only grade and comment cells changed, and what the instructor should know about it."""
    rows, problems = [list(row) for row in worksheet.rows], []
    for index, one in matching.by_row.items():
        row, grade = rows[index], one.score
        if row[worksheet.grade].strip().upper() == "EX":  # excused, in Canvas
            continue
        if grade is not None and worksheet.maximum and assignment.max_score:
            grade *= worksheet.maximum / assignment.max_score
            if worksheet.lms == "Moodle" and not 0 <= round(grade, 2) <= worksheet.maximum:
                problems.append(
                    f"{one.record.label} is outside 0 to {points(worksheet.maximum)}, which Moodle would "
                    "skip, so the limit was written."
                )
                grade = min(max(grade, 0), worksheet.maximum)
        row[worksheet.grade] = "" if grade is None else f"{grade:.2f}"
        if worksheet.comment is not None:
            theirs, ours = _OURS.sub("", row[worksheet.comment]), _comment(one, assignment)
            row[worksheet.comment] = "\n".join(filter(None, [theirs, ours and f"[Autograder] {ours} [end]"]))
    return "\ufeff" + sheet.as_csv(rows), problems


def _comment(one: Standing, assignment: Assignment) -> str:
    if one.status == "unreadable":
        return html.escape(f"Your file could not be graded. {' '.join(one.record.notes)}", quote=False)
    if one.score is None:
        return ""
    said = [
        f"{title}: {comment}"
        for question, title in assignment.titles().items()
        if (comment := one.marks[question].comment)
    ]
    summary = f"{points(one.score)} of {points(assignment.max_score)} points. Your feedback file has the details."
    return html.escape("\n".join([summary, *said]), quote=False)  # Moodle may show comments as HTML
