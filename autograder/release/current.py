"""The assignment as it was last checked, unless what it is made from has changed since."""

from autograder.course import Course
from autograder.model.assignment import Assignment
from autograder.release import fingerprint
from autograder.release.variants import handed_out_pool
from autograder.sandbox.runner import Runner
from autograder.store.cells import is_registered
from autograder.store.folder import load_assignment
from autograder.store.migration import migrate
from autograder.store.stored import DamagedFile
lazy from autograder.release.prepare import prepare


def current_assignment(course: Course, name: str, runner: Runner) -> Assignment:
    """The stored assignment, rebuilt if its source has changed, and released if it never has been."""
    migrate(course, name)
    try:
        stored = load_assignment(course.state(name))
    except DamagedFile:  # nothing is lost, since it is made from the source
        stored = None
    if stored and _is_up_to_date(course, stored):
        return stored

    return prepare(course, name, runner, strict=False, hand_out=not any(course.folder("release", name).glob("*.ipynb")))


def _is_up_to_date(course: Course, stored: Assignment) -> bool:
    if any(master.faults for masters in [stored.masters, *stored.variants] for master in masters):
        return False
    pool = handed_out_pool(course, stored.name) or stored.pool
    digest = fingerprint.with_pool(fingerprint.of_ingredients(course, stored.name), pool)
    return stored.digest == digest and is_registered(course, stored)
