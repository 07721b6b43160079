"""The steps of `release`, `grade` and `export`: take in what is new, run what has no result, and publish."""

from dataclasses import dataclass
from pathlib import Path

from autograder import files
from autograder.batch import Batch
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.grade_submission import Grader
from autograder.intake import layouts
from autograder.judge.grade import counting_attempt
from autograder.lms.matching import match
from autograder.lms.sheet import Columns, Worksheet
from autograder.model.assignment import Assignment
from autograder.model.facts import Attempt, Person
from autograder.model.submission import Submission, label, safe_id
from autograder.options import Options
from autograder.publish.changes import changes_csv, note_changes, rescaling
from autograder.publish.results import Published, publish
from autograder.release.current import current_assignment
from autograder.release.variants import Wanted
from autograder.repair.survey import require_this_assignment
from autograder.sandbox.limits import Limits
from autograder.sandbox.runner import Runner
from autograder.store import attempts, migration, roster
from autograder.store.cells import is_registered, register
from autograder.store.folder import Store, load_assignment
from autograder.store.mirror import save_copies, synchronise
from autograder.store.opening import open_store, receive_submitted
from autograder.store.stored import DamagedFile
lazy from autograder.release.prepare import prepare


@dataclass(frozen=True)
class Run:
    """What one run did."""

    published: Published
    graded: int
    unchanged: int
    failed: int


def release(course: Course, name: str, wanted: Wanted | None = None) -> Assignment:
    """Check and release an assignment. Its own code is confined where it can be, so that what would fail later fails now."""
    with Runner(course, name, Limits.of(course.config), "if possible") as runner:
        runner.warm_up()  # its libraries load while ours do

        return prepare(course, name, runner, strict=True, hand_out=True, wanted=wanted)


def grade_class(course: Course, name: str, source: Path | None, options: Options) -> Run:
    """Take in `source` (by default, the submitted folder), finish whatever is unfinished, and publish the whole class."""
    with options.runner(course, name, source) as runner:
        source = _unless_submitted(course, source)
        submissions, strays = layouts.collect(source, course) if source else ([], [])
        assignment = current_assignment(course, name, runner)
        store = open_store(course, name)
        if source:
            require_this_assignment(source, submissions, assignment)
        given = roster.choose_worksheet(store.folder, options.worksheet, options.columns)
        worksheet = _checked(given, name, options, submissions)  # now, so that a bad one fails before the long part
        if source and source.is_file() and worksheet:
            roster.require_known(store, worksheet, submissions)
        arrived = _take_in(course, assignment, store, source, submissions, strays)
        if not any(person.attempts for person in store.people.values()) and not source:
            raise AutograderError(
                f"Nothing has been submitted for {name} in {course.root}. "
                "Name a download or a folder: autograder grade SUBMISSIONS"
            )
        _take_worksheet(store, given, worksheet, options, arrived)
        batch = Batch(Grader(course, assignment, runner), assignment, store, runner, options)
        batch.run(asked_for=arrived.keys() if source else store.people.keys())
        return Run(publish_class(course, assignment, store, worksheet), batch.graded, batch.unchanged, batch.failed)


def export(course: Course, name: str, worksheet: Path | None, columns: Columns) -> Published:
    """Publish again, running nothing."""
    return export_from(course, *open_graded(course, name), Options(worksheet=worksheet, columns=columns))


def export_from(course: Course, assignment: Assignment, store: Store, options: Options) -> Published:
    """The same, for facts that are already open."""
    given = roster.choose_worksheet(store.folder, options.worksheet, options.columns)
    worksheet = _checked(given, assignment.name, options, [one for one in store.people.values() if one.attempts])
    _take_worksheet(store, given, worksheet, options, {})
    return publish_class(course, assignment, store, worksheet)


def open_graded(course: Course, name: str, *, may_be_new: bool = False) -> tuple[Assignment, Store]:
    """The assignment as it was last checked, and its facts. Refused if publishing them would lose anything."""
    migration.migrate(course, name)
    try:
        assignment = load_assignment(course.state(name))
    except DamagedFile as damage:
        raise AutograderError(
            f"{damage}. Nothing is lost: `autograder grade` makes it again from the source."
        ) from None
    if assignment is None and may_be_new:
        with Runner(course, name, Limits.of(course.config), "if possible") as runner:
            assignment = current_assignment(course, name, runner)
    store = open_store(course, name)
    if assignment is None and any(person.history for person in store.people.values()):
        raise AutograderError(
            f"The key and the results are missing from {store.folder}. `autograder grade` makes them again."
        )
    if assignment is None or not (store.people or may_be_new):
        raise AutograderError(f"{name} has not been graded yet. Start with: autograder grade SUBMISSIONS")
    if not is_registered(course, assignment):
        register(course, assignment)
    receive_submitted(course, name, store, store.people.keys())
    for person in store.people.values():
        counting_attempt(person, store.results(person, assignment))  # reads the results that publishing will need
    if store.damaged_results:
        raise AutograderError(f"{store.damaged_results[0]}. Nothing is lost: `autograder grade` makes it again.")
    return assignment, store


def publish_class(course: Course, assignment: Assignment, store: Store, worksheet: Worksheet | None) -> Published:
    """Work out every grade, write the results, and then record what has changed."""
    grades = synchronise(course, assignment, store)
    published = publish(course.results(assignment.name), assignment, store, grades, worksheet)
    published.problems += rescaling(grades, assignment) + store.mended
    lengths = {person.id: len(person.history) for person in store.people.values()}
    changed = note_changes(grades, assignment)
    for person in changed:
        store.save(person)
    if changed:
        save_copies(course, assignment.name, changed)
    files.write(published.folder / "changes.csv", changes_csv([*store.people.values(), *store.excluded.values()]))
    news = [(person, one) for person in changed for one in person.history[lengths.get(person.id, 0) :]]
    published.changes = [(person, change) for person, change in news if change.why]
    return published


def _unless_submitted(course: Course, source: Path | None) -> Path | None:
    submitted = (course.root / course.directory.submitted_directory).resolve()
    if source and source.resolve() != submitted and source.resolve().is_relative_to(submitted):
        raise AutograderError(f"{source} is inside the course's submitted folder. To grade that folder, name no path.")
    return None if source and source.resolve() == submitted else source


def _checked(
    given: roster.GivenWorksheet | None, name: str, options: Options, hand_ins: list[Submission] | list[Person]
) -> Worksheet | None:
    if given is None:
        return None
    worksheet = given.parsed(name, options.worksheet or "The remembered worksheet")
    match(worksheet, hand_ins)  # refuses another assignment's
    return worksheet


def _take_worksheet(
    store: Store,
    given: roster.GivenWorksheet | None,
    worksheet: Worksheet | None,
    options: Options,
    arrived: dict[str, Attempt],
) -> None:
    roster.take_names(store, worksheet)
    if given and worksheet:
        if options.worksheet:  # a remembered one is older than any files that have just come
            roster.take_statuses(store, given, worksheet, arrived)
        roster.remember_worksheet(store.folder, given)


def _take_in(
    course: Course,
    assignment: Assignment,
    store: Store,
    source: Path | None,
    submissions: list[Submission],
    strays: list[str],
) -> dict[str, Attempt]:
    """Keep every new attempt. The attempt that each of these submissions is, by student."""
    name = assignment.name
    ids = [safe_id(one.student) for one in submissions] if source else list(course.student_folders("submitted", name))
    refused = course.refused_students(ids)
    receive_submitted(course, name, store, {*store.people, *map(safe_id, ids)} - refused.keys())
    arrived = {}
    for submission in submissions:
        if safe_id(submission.student) not in refused:
            migration.recognise(store, assignment, submission)
            arrived[safe_id(submission.student)] = attempts.receive(
                store, submission, source.resolve().name if source else ""
            )
    names = {safe_id(one.student): one.name for one in submissions}
    strays = strays + [f"{label(one, names.get(one, ''))} was not graded: {why}" for one, why in refused.items() if why]
    where = files.digest([str(source.resolve()) if source else ""])[:16]
    if strays != store.shared.strays.get(where, []):
        store.shared.strays[where] = strays
        store.save_shared()
    return arrived
