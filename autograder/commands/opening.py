"""What every command does first and last: take the lock, check the record, and leave a snapshot of it."""

from collections.abc import Iterator
from contextlib import contextmanager

from autograder.commands.editions import is_todays_source, ready_to_run, registered
from autograder.course import Course, locked
from autograder.errors import AutograderError
from autograder.grades.attempts import counting_attempt
from autograder.log import logging_to
from autograder.model.assignment import Assignment
from autograder.model.facts import Person
from autograder.model.submission import safe_id
from autograder.old_formats.migration import migrate
from autograder.sandbox.limits import Limits
from autograder.sandbox.runner import Runner
from autograder.store import snapshots
from autograder.store.attempts import receive_submitted
from autograder.store.facts import Store
from autograder.store.gradebook import drop_baselines_after, open_book
from autograder.store.record import Record


@contextmanager
def working_on(course: Course, *, wait: bool = False) -> Iterator[Record]:
    """The course's record, in today's format. With `wait`, another command that has the course is waited for."""
    with locked(course.home, wait=wait), course.kept_private(), logging_to(course.log):
        restored = snapshots.restore_if_needed(course)
        record = Record(course)
        record.notices += restored
        if record.revision and course.lacks_a_gradebook():
            record.notices.append(
                "The gradebook was missing, and has been made again from the record. Any mark that was typed in "
                "Formgrader since the last autograder command is not in it."
            )
        try:
            if drop_baselines_after(record):
                record.notices.append(
                    f"The gradebook is newer than {course.record}, which must have been lost or replaced. Scores and "
                    "comments are taken from the gradebook. Check the rubric ticks and the adjustments made since."
                )
            migrate(record)
            yield record
        except AutograderError as error:  # what was done to the record must be told, whatever then goes wrong
            error.args = ("\n".join([str(error), *record.notices]),)
            raise
        finally:
            snapshots.take(course)


def open_store(record: Record, name: str) -> Store:
    """Everyone that we or nbgrader know to have handed in, but for those whom the configuration leaves out."""
    store, results = Store(record, name), record.course.results(name)
    if not store.shared.published and (results / "grades.csv").exists():
        raise AutograderError(
            f"{results} has grades that the course's record knows nothing of, and may be the last place that holds some "
            "marks. Restore the course from a backup. Or move that folder somewhere safe, run `autograder grade`, and "
            "check the marks against it. Nothing was changed."
        )
    with open_book(record, name, only=[]) as book:
        for student in set(book.submitters()) - store.people.keys():
            store.people[safe_id(student)] = Person(student)
    for student in filter(None, record.course.excluded_students):
        store.excluded[student] = store.people.pop(student, Person(student))
    return store


def last_edition(store: Store, *, may_be_new: bool = False) -> Assignment:
    """The assignment as it was last checked. With `may_be_new`, one that nobody has handed in is brought up to date."""
    assignment, is_new = store.edition(), not any(person.attempts for person in store.people.values())
    if may_be_new and is_new and not (assignment and is_todays_source(store, assignment)):
        with Runner(store.course, store.name, Limits.of(store.course.config), "if possible") as runner:
            assignment = ready_to_run(store, runner)
    if assignment is None or not (store.people or may_be_new):
        raise AutograderError(f"{store.name} has not been graded yet. Start with: autograder grade SUBMISSIONS")
    receive_submitted(store, store.people.keys())
    store.commit()
    return registered(store, assignment)


def require_graded(store: Store, assignment: Assignment) -> None:
    """Refuse to publish scores that the source has outdated, or to blank those that have yet to be made again."""
    counting = [(one, counting_attempt(one, store.results(one, assignment))) for one in store.people.values()]
    unscored = {(one.id, work.number) for one, work in counting if work and not store.results(one, assignment)(work)}
    if store.damage:
        raise AutograderError(f"{store.damage[0]}. Nothing is lost: `autograder grade` makes it again.")
    is_half_regraded = store.shared.published != assignment.edition and unscored & store.attempts_ever_run()
    if is_half_regraded or not is_todays_source(store, assignment):
        raise AutograderError(
            f"The source of {store.name} has changed since the class was graded, so its scores may be out of date. "
            "Run `autograder grade` first, or put the source back. Nothing was changed."
        )
