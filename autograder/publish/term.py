"""term.csv: one row for each person of the course, with their published score in each assignment."""

from sqlalchemy import func, select

from autograder.lms import sheet
from autograder.model.as_json import from_json
from autograder.model.facts import Change
from autograder.model.grade import format_points
from autograder.model.people import Member, members_of
from autograder.model.submission import safe_id
from autograder.publish.tables import as_text
from autograder.store import tables
from autograder.store.record import Record
from autograder.store.roster import all_enrolments


def term_csv(record: Record, without: Member | None = None) -> str:
    """The total is blank while any work that was handed in has no final score. Work that is missing adds nothing."""
    scores, excluded = _published_scores(record), record.course.excluded_students
    names = sorted({assignment for assignment, _ in scores})
    left_out = without.enrolments if without else []
    lines = [one for one in all_enrolments(record) if one not in left_out and one.student not in excluded]
    rows = [["student", "name", "email", *map(as_text, names), "total"]]
    for member in members_of(lines):
        own = {
            one.assignment: scores[key]
            for one in member.enrolments
            if (key := (one.assignment, safe_id(one.graded_as))) in scores
        }
        final = [score for score in own.values() if score is not None]
        total = sum(final) if own and len(final) == len(own) else None
        who = map(as_text, [member.student, member.name, member.address])
        rows.append([*who, *(format_points(own.get(name)) for name in names), format_points(total)])
    return sheet.as_csv(rows)


def _published_scores(record: Record) -> dict[tuple[str, str], float | None]:
    """The latest, by assignment and id."""
    table = tables.publications
    latest = select(func.max(table.c.number)).group_by(table.c.assignment, table.c.student)
    with record.reading() as connection:
        rows = connection.execute(select(table).where(table.c.number.in_(latest)))
        return {(row.assignment, row.student): from_json(Change, row.fact).after for row in rows}
