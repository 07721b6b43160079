"""Delete a person so that no byte of theirs stays behind in a database or a kept file."""

import sqlite3
from contextlib import closing
from pathlib import Path

from nbgrader import api
from sqlalchemy import select

from autograder.model.as_json import from_json, to_json
from autograder.model.facts import Attempt, Result
from autograder.model.people import Enrolment
from autograder.store import snapshots, tables
from autograder.store.gradebook import connected, drop_baseline
from autograder.store.record import Record


def assignments_in(record: Record) -> set[str]:
    """Every assignment that the record or the gradebook knows, even one whose source has been removed."""
    with record.reading() as ours, connected(record.course) as theirs:
        return {*ours.scalars(select(tables.details.c.assignment)), *theirs.scalars(select(api.Assignment.name))}


def from_gradebook(record: Record, submissions: list[tuple[str, str]], own_ids: list[str]) -> None:
    """Delete these submissions, each an assignment and an id. A student goes with their last submission."""
    course = record.course
    with course.gradebook() as gradebook:
        for student in gradebook.students:
            theirs = {assignment for assignment, one in submissions if one == student.id}
            if not theirs and student.id not in own_ids:
                continue
            names = {one.name for one in student.submissions}
            for name in names & theirs:
                gradebook.remove_submission(name, student.id)
            if names <= theirs:
                gradebook.remove_student(student.id)
            elif theirs & names:  # the id is somebody else's in another assignment, which will name them again
                student.first_name = student.last_name = student.email = None
        gradebook.db.commit()
    with connected(course) as connection:
        for assignment, student_id in submissions:
            drop_baseline(connection, assignment, student_id)
    if course.db_url.drivername == "sqlite":
        _vacuum(Path(course.db_url.database or ""))


def from_record(record: Record, traces: list[tuple[str, list[str], list[Enrolment]]]) -> None:
    """For each assignment, delete the facts under these ids and these lines of its class list. The snapshots go too."""
    snapshots.discard(record.course)
    with record.writing() as connection:
        for assignment, ids, lines in traces:
            for table in tables.OF_PEOPLE:
                connection.execute(table.delete().where(table.c.assignment == assignment, table.c.student.in_(ids)))
            connection.execute(tables.enrolments.delete().where(tables.enrolments.c.fact.in_(map(to_json, lines))))
        attempts = [from_json(Attempt, fact) for fact in connection.scalars(select(tables.attempts.c.fact))]
        in_use = {file.hash for attempt in attempts for file in attempt.files}
        for fact in connection.scalars(select(tables.results.c.fact)):
            result = from_json(Result, fact)
            in_use.update(result.files.values(), result.notebooks.values())
        for path in record.files.glob("*"):
            if path.name not in in_use:
                path.unlink()
    _vacuum(record.course.record)


def _vacuum(database: Path) -> None:
    """SQLite leaves deleted rows in the file until it is rebuilt."""
    with closing(sqlite3.connect(database, timeout=30)) as connection:
        connection.execute("VACUUM")
