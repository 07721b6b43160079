"""One student's attempts, adjustments and scores, in words. `adjust` and the desk both show them."""

from datetime import UTC, datetime

from autograder.grades.lateness import duration, lateness_of
from autograder.model.assignment import Assignment
from autograder.model.facts import DAY, Adjustment, Attempt, Person
from autograder.model.grade import Grade, format_points
from autograder.store.facts import Store


def tables_about(grade: Grade, assignment: Assignment, store: Store) -> list[tuple[list[str], list[list[str]]]]:
    """The headings and the rows of each."""
    person, attempts = grade.person, []
    for attempt in person.attempts:
        number = f"{attempt.number} (counts)" if attempt is grade.attempt else str(attempt.number)
        attempts.append([number, moment(attempt.arrived), attempt.origin, *_about(person, attempt, assignment, store)])
    made = [(one, "") for one in person.adjustments] + [(one, " (everyone)") for one in store.shared.adjustments]
    made.sort(key=lambda pair: pair[0].when)
    scores = [
        [moment(one.when), format_points(one.after) or "blank", one.why or "First published."] for one in person.history
    ]
    return [
        (["Attempt", "Arrived", "From", "Lateness", "Auto"], attempts),
        (["Adjusted", "What"], [[moment(one.when), describe(one, assignment) + whom] for one, whom in made]),
        (["Published", "Score", "Why"], scores),
    ]


def describe(one: Adjustment, assignment: Assignment) -> str:
    """An adjustment in words."""
    due = datetime.fromtimestamp(one.amount, UTC)
    words = {
        "due": f"the due date is {moment(due)} UTC",
        "attempt": f"attempt {one.amount:g} counts",
        "extend": f"an extension of {duration(one.amount * DAY)}",
        "days_late": f"attempt {one.subject} is {duration(one.amount * DAY)} late",
        "excuse": f"excused from {assignment.titles.get(one.subject, one.subject)}",
        "late_penalty": f"a late penalty of {one.amount:g}% for each started day",
    }[one.kind]
    return f"undone: {words}" if one.undone else words


def _about(person: Person, attempt: Attempt, assignment: Assignment, store: Store) -> list[str]:
    seconds = lateness_of(person, attempt, store.shared).seconds
    lateness = "unknown" if seconds is None else f"{duration(seconds)} late" if seconds else "on time"
    result = store.results(person, assignment)(attempt)
    if result is None or result.state != "scored":
        return [lateness, result.state if result else "not run"]
    return [lateness, format_points(sum(one.score or 0 for one in result.questions.values()))]


def moment(when: datetime) -> str:
    """To the minute."""
    return f"{when:%Y-%m-%d %H:%M}"
