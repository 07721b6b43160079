"""The steps of `grade`: take in what is new, run what has no result, and publish."""

from dataclasses import dataclass
from pathlib import Path

from autograder.commands.batch import Batch
from autograder.commands.editions import ready_to_run
from autograder.commands.export import choose_worksheet, publish_class
from autograder.commands.opening import open_store, working_on
from autograder.commands.options import Options
from autograder.commands.take_in import take_in
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.intake import layouts
from autograder.publish.results import Published
from autograder.repair.survey import require_this_assignment
from autograder.store import roster
from autograder.store.facts import Store


@dataclass(frozen=True)
class Run:
    """What one run did."""

    published: Published
    graded: int
    unchanged: int
    failed: int


def grade(course: Course, name: str, source: Path | None, options: Options) -> Run:
    """Take in `source` (by default, the submitted folder), finish whatever is unfinished, and publish the whole class."""
    with working_on(course) as record:
        return grade_into(open_store(record, name), _unless_submitted(course, source), options)


def grade_into(store: Store, source: Path | None, options: Options) -> Run:
    """The steps of `grade`, for facts that are already open."""
    with options.runner(store, source) as runner:
        submissions, strays = layouts.collect(source, store.course) if source else ([], [])
        assignment = ready_to_run(store, runner)
        if source:
            require_this_assignment(source, submissions, assignment)
        worksheet = choose_worksheet(store, options.worksheet, options.columns)  # a bad one fails before the long part
        is_fresh = options.worksheet is not None  # a remembered one is older than any files that have just come
        arrived = take_in(store, assignment, source, submissions, strays, worksheet, is_fresh=is_fresh)
        if not source and not any(person.attempts for person in store.people.values()):
            raise AutograderError(
                f"Nothing has been submitted for {store.name} in {store.course.root}. "
                "Name a download or a folder: autograder grade SUBMISSIONS"
            )
        if worksheet and is_fresh:
            roster.take_statuses(store, worksheet, arrived)
        roster.enrol(store, worksheet)
        batch = Batch(store, assignment, runner, options)
        batch.run(asked_for=arrived.keys() if source else store.people.keys())
        return Run(publish_class(store, assignment, worksheet), batch.graded, batch.unchanged, batch.failed)


def _unless_submitted(course: Course, source: Path | None) -> Path | None:
    submitted = (course.root / course.directory.submitted_directory).resolve()
    if source and source.resolve() != submitted and source.resolve().is_relative_to(submitted):
        raise AutograderError(f"{source} is inside the course's submitted folder. To grade that folder, name no path.")
    return None if source and source.resolve() == submitted else source
