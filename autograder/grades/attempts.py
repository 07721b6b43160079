"""Which of a person's attempts counts."""

from collections.abc import Callable
from datetime import timedelta

from autograder.model.facts import Attempt, Person, Result, Sighting, in_force

# An attempt's result for one edition of the assignment, if it has one.
Results = Callable[[Attempt], Result | None]

_MINUTE = timedelta(minutes=1)  # Moodle's worksheet tells nothing finer


def counting_attempt(person: Person, results: Results) -> Attempt | None:
    """The chosen attempt or else the newest, passing over any that is known to be unreadable."""
    newest_first = in_order_handed_in(person)[::-1]
    chosen_first = sorted(newest_first, key=lambda attempt: not is_chosen(person, attempt))
    readable = (one for one in chosen_first if (result := results(one)) is None or result.state != "unreadable")
    return next(readable, newest_first[0] if newest_first else None)


def is_chosen(person: Person, attempt: Attempt) -> bool:
    """Whether the instructor has said that this attempt counts."""
    return in_force(person.adjustments, "attempt").get("") == attempt.number


def in_order_handed_in(person: Person) -> list[Attempt]:
    """Oldest first: by the LMS's dates where they tell, and otherwise as the attempts first reached us."""
    order: list[int] = []
    newest: Sighting | None = None  # of those with a date
    for sighting in person.sightings:
        later = _compare(sighting, newest) if newest else 0
        is_new = sighting.attempt not in order
        is_uploaded_again = later > 0 and newest is not None and newest.attempt != sighting.attempt
        if is_new or is_uploaded_again:
            order = [number for number in order if number != sighting.attempt]
            order.insert(0 if later < 0 else len(order), sighting.attempt)
        is_latest = is_new or later > 0 or newest is None or newest.attempt == sighting.attempt
        if (sighting.submitted or sighting.zipped) and is_latest and later >= 0:
            newest = sighting
    return [person.attempts[number - 1] for number in order]


def _compare(one: Sighting, other: Sighting) -> int:
    """1 if its dates make `one` the later, -1 if the earlier, and 0 if they are the same, missing or in conflict."""
    pairs = [(one.submitted, other.submitted), (one.zipped, other.zipped)]
    gaps = [own - theirs for own, theirs in pairs if own and theirs]
    return any(gap >= _MINUTE for gap in gaps) - any(gap <= -_MINUTE for gap in gaps)
