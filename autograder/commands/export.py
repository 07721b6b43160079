"""The steps of `export`, with which `grade` and `adjust` end too: read the worksheet, and publish."""

from dataclasses import replace
from pathlib import Path

from autograder.commands.finding import in_gradebook
from autograder.commands.grades import synchronise
from autograder.commands.opening import last_edition, open_store, require_graded, working_on
from autograder.course import Course
from autograder.lms.matching import match
from autograder.lms.sheet import Columns, Worksheet
from autograder.lms.worksheet import parse_worksheet, read_text
from autograder.model.assignment import Assignment
from autograder.model.facts import GivenWorksheet
from autograder.publish.results import Published, publish
from autograder.store import roster
from autograder.store.facts import Store


def export(course: Course, name: str, path: Path | None, columns: Columns) -> Published:
    """Publish again, running nothing. `path` is a new worksheet."""
    with working_on(course) as record:
        store = open_store(record, name)
        assignment = last_edition(store)
        require_graded(store, assignment)
        worksheet = choose_worksheet(store, path, columns)
        if worksheet and path:
            match(worksheet, [one for one in store.people.values() if one.attempts])  # refuses another assignment's
            roster.take_statuses(store, worksheet, {})
        return publish_class(store, assignment, worksheet)


def choose_worksheet(store: Store, path: Path | None = None, columns: Columns | None = None) -> Worksheet | None:
    """The worksheet at `path` or, with no path, the last one. It is remembered when the class is next saved."""
    last, columns = store.shared.worksheet, columns or Columns()
    if path:
        store.shared.worksheet = GivenWorksheet(read_text(path), columns.grade, columns.comment)
    elif last:
        store.shared.worksheet = GivenWorksheet(last.text, columns.grade or last.grade, columns.comment or last.comment)
    given = store.shared.worksheet
    return parse_worksheet(given, store.name, path or "The remembered worksheet") if given else None


def publish_class(store: Store, assignment: Assignment, worksheet: Worksheet | None) -> Published:
    """Bring the class list and the gradebook up to date, and write the results."""
    roster.enrol(store, worksheet)
    grades = synchronise(store, assignment)
    if not worksheet:  # then nbgrader has the names and addresses
        addresses = {one.student: one.addresses for one in in_gradebook(store.record)}
        lines = roster.class_list(store, None)
        store.enrolments = [replace(one, addresses=addresses.get(one.student) or one.addresses) for one in lines]
    return publish(store, assignment, grades, worksheet)
