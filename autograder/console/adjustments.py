"""What `adjust` prints."""

from rich.table import Table

from autograder.commands.adjust import Adjusted
from autograder.console.results import show_changes, show_problems, show_upload
from autograder.console.terminal import say, show
from autograder.course import Course
from autograder.model.assignment import Assignment
from autograder.model.facts import standing
from autograder.model.grade import Grade, format_points
from autograder.publish.history import describe, moment, tables_about
from autograder.store.facts import Store


def show_adjusted(course: Course, adjusted: Adjusted) -> None:
    """After a change."""
    for person, one in adjusted.made:
        say(f"{person.label if person else 'Everyone'}: {describe(one, adjusted.assignment)}.")
    if not adjusted.made:
        say("That is how things already stand.")
    for notice in adjusted.notices:
        say(notice, "yellow")
    if published := adjusted.published:
        show_changes(published)
        if not published.changes:
            say("No published score changed.")
        show_problems(published)
        show_upload(course, published)


def show_history(assignment: Assignment, store: Store, grade: Grade | None) -> None:
    """One student's attempts, lateness, adjustments and scores or, with no student, every adjustment that stands."""
    for line in store.record.notices:
        say(line, "yellow")
    if grade:
        _show_person(grade, assignment, store)
    else:
        _show_class(assignment, store)


def _show_class(assignment: Assignment, store: Store) -> None:
    lines = [
        f"{moment(one.when)}  {owner.label if owner else 'Everyone'}: {describe(one, assignment)}."
        for owner in [None, *store.in_order()]
        for one in standing((owner or store.shared).adjustments)
    ]
    say("\n".join(lines) or "There are no adjustments. To see what can be done: autograder adjust --help")


def _show_person(grade: Grade, assignment: Assignment, store: Store) -> None:
    person = grade.person
    score = (
        f", {format_points(grade.score)} of {format_points(assignment.max_score)}" if grade.score is not None else ""
    )
    say(f"{person.label}: {grade.status}{score}", "bold")
    for note in grade.notes:
        say(note)
    for headings, rows in tables_about(grade, assignment, store):
        _table(headings, rows)


def _table(headings: list[str], rows: list[list[str]]) -> None:
    if rows:
        table = Table(*headings, box=None, header_style="bold", pad_edge=False)
        table.columns[0].no_wrap = True
        for row in rows:
            table.add_row(*row)
        say()
        show(table)
