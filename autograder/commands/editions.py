"""Which edition of an assignment a command works with."""

from autograder.model.assignment import Assignment
from autograder.old_formats.sources import update_source
from autograder.release import fingerprint
from autograder.release.variants import handed_out_pool
from autograder.sandbox.runner import Runner
from autograder.store.cells import is_registered, register
from autograder.store.facts import Store
lazy from autograder.release.prepare import prepare
lazy from autograder.scoring.criteria import wrong_names
lazy from autograder.scoring.marking_file import Question


def is_todays_source(store: Store, assignment: Assignment) -> bool:
    """Whether the source is still what this edition was made from."""
    pool = handed_out_pool(store.course, store.name) or assignment.pool
    return assignment.edition == fingerprint.edition_of(fingerprint.of_source(store.course, store.name), pool)


def ready_to_run(store: Store, runner: Runner) -> Assignment:
    """Today's source, with a key that today's software made. It is released if it never has been."""
    course, stored = store.course, store.edition()
    has_usable_key = stored and stored.versions == fingerprint.versions(course) and not any(stored.faults)
    if stored and has_usable_key and is_todays_source(store, stored):
        return registered(store, stored)
    store.record.notices += update_source(course, store.name)
    return prepare(store, runner, strict=False, hand_out=not any(course.folder("release", store.name).glob("*.ipynb")))


def registered(store: Store, assignment: Assignment) -> Assignment:
    """The same assignment, once the gradebook has its cells. A new or restored gradebook lacks them."""
    if not is_registered(store.record, assignment):
        register(store.course, assignment)
    return assignment


def moved_questions(before: Assignment, now: Assignment, marking: dict[str, Question]) -> set[str]:
    """The judged questions whose right values differ, in any variant, between two keys for one edition."""
    return {
        f"{new.name}/{test}"
        for number, masters in now.masters_by_variant.items()
        for old, new in zip(before.masters_for(number), masters, strict=True)
        for test, key in new.key.items()
        if (earlier := old.key.get(test))
        if wrong_names(marking.get(test, Question()), key, earlier.reports) & earlier.reports.keys()
    }
