"""What `adjust` prints."""

from datetime import datetime

from rich.table import Table

from autograder.adjust import Adjusted
from autograder.console.results import say, show, show_changes, show_problems, show_upload
from autograder.course import Course
from autograder.judge.lateness import duration, lateness_of
from autograder.model.assignment import Assignment
from autograder.model.facts import DAY, Adjustment, Attempt, Person, standing
from autograder.model.grade import Grade, points
from autograder.store.folder import Store


def describe(one: Adjustment, assignment: Assignment) -> str:
    """An adjustment in words."""
    words = {
        "attempt": f"attempt {one.amount:g} counts",
        "extend": f"an extension of {duration(one.amount * DAY)}",
        "days_late": f"attempt {one.subject} is {duration(one.amount * DAY)} late",
        "excuse": f"excused from {assignment.titles.get(one.subject, one.subject)}",
        "late_penalty": f"a late penalty of {one.amount:g}% for each started day",
    }[one.kind]
    return f"undone: {words}" if one.undone else words


def show_adjusted(course: Course, adjusted: Adjusted) -> None:
    """After a change."""
    for person, one in adjusted.made:
        say(f"{person.label if person else 'Everyone'}: {describe(one, adjusted.assignment)}.")
    if not adjusted.made:
        say("That is how things already stand.")
    if published := adjusted.published:
        show_changes(published)
        if not published.changes:
            say("No published score changed.")
        show_problems(published)
        show_upload(course, published)


def show_history(assignment: Assignment, store: Store, grade: Grade | None) -> None:
    """One student's attempts, lateness, adjustments and scores or, with no student, every adjustment that stands."""
    for line in store.mended:
        say(line, "yellow")
    if grade:
        _show_person(grade, assignment, store)
    else:
        _show_class(assignment, store)


def _show_class(assignment: Assignment, store: Store) -> None:
    lines = [
        f"{_day(one.when)}  {owner.label if owner else 'Everyone'}: {describe(one, assignment)}."
        for owner in [None, *store.in_order()]
        for one in standing((owner or store.shared).adjustments)
    ]
    say("\n".join(lines) or "There are no adjustments. To see what can be done: autograder adjust --help")


def _show_person(grade: Grade, assignment: Assignment, store: Store) -> None:
    person = grade.person
    score = f", {points(grade.score)} of {points(assignment.max_score)}" if grade.score is not None else ""
    say(f"{person.label}: {grade.status}{score}", "bold")
    for note in grade.notes:
        say(note)
    attempts = []
    for attempt in person.attempts:
        number = f"{attempt.number} (counts)" if attempt is grade.attempt else str(attempt.number)
        attempts.append([number, _day(attempt.arrived), attempt.origin, *_about(person, attempt, assignment, store)])
    _table(["Attempt", "Arrived", "From", "Lateness", "Tests"], attempts)
    made = [(one, "") for one in person.adjustments] + [(one, " (everyone)") for one in store.shared.adjustments]
    made.sort(key=lambda pair: pair[0].when)
    _table(["Adjusted", "What"], [[_day(one.when), describe(one, assignment) + whom] for one, whom in made])
    scores = [[_day(one.when), points(one.after) or "blank", one.why or "First published."] for one in person.history]
    _table(["Published", "Score", "Why"], scores)


def _about(person: Person, attempt: Attempt, assignment: Assignment, store: Store) -> list[str]:
    seconds = lateness_of(person, attempt, store.shared, None).seconds
    lateness = "unknown" if seconds is None else f"{duration(seconds)} late" if seconds else "on time"
    result = store.results(person, assignment)(attempt)
    if result is None or result.state != "scored":
        return [lateness, result.state if result else "not run"]
    return [lateness, points(sum(one.score or 0 for one in result.questions.values()))]


def _table(headings: list[str], rows: list[list[str]]) -> None:
    if rows:
        table = Table(*headings, box=None, header_style="bold", pad_edge=False)
        table.columns[0].no_wrap = True
        for row in rows:
            table.add_row(*row)
        say()
        show(table)


def _day(when: datetime) -> str:
    return f"{when:%Y-%m-%d %H:%M}"
