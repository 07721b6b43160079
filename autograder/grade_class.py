"""The steps of `release`, `grade` and `export`: take in what is new, run what has no result, and publish."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from autograder import files
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.grade_submission import Graded, Grader
from autograder.intake import layouts
from autograder.judge.grade import counting_attempt
from autograder.lms.matching import match
from autograder.lms.sheet import Columns, Worksheet
from autograder.model.assignment import Assignment
from autograder.model.facts import Attempt, Person, Result
from autograder.model.submission import Submission, label, safe_id
from autograder.publish.changes import changes_csv, note_changes
from autograder.publish.results import Published, publish
from autograder.release.prepare import current_assignment, prepare
from autograder.repair.survey import require_this_assignment
from autograder.sandbox.limits import Limits
from autograder.sandbox.runner import Confinement, Runner
from autograder.store import attempts, migration, roster
from autograder.store.cells import is_registered, register
from autograder.store.folder import Store, load_assignment
from autograder.store.mirror import lost_files, save_copies, synchronise
from autograder.store.opening import open_store, receive_submitted
from autograder.store.stored import DamagedFile


@dataclass(frozen=True)
class Options:
    """How to grade."""

    jobs: int | None = None
    cell_seconds: float | None = None
    force: bool = False
    confinement: Confinement = "required"
    worksheet: Path | None = None
    columns: Columns = field(default_factory=Columns)
    progress: Callable[[int, int], None] = lambda done, total: None


@dataclass(frozen=True)
class Run:
    """What one run did."""

    published: Published
    graded: int
    unchanged: int
    failed: int


def release(course: Course, name: str) -> Assignment:
    """Check and release an assignment. Its own code is confined where it can be, so that what would fail later fails now."""
    with Runner(course, name, Limits.of(course.config), "if possible") as runner:
        return prepare(course, name, runner, strict=True, hand_out=True)


def grade_class(course: Course, name: str, source: Path | None, options: Options) -> Run:
    """Take in `source` (by default, the submitted folder), finish whatever is unfinished, and publish the whole class."""
    source = _unless_submitted(course, source)
    submissions, strays = layouts.collect(source, course) if source else ([], [])
    private = filter(None, [source, options.worksheet])  # student code is kept from these, as it is from the course
    with Runner(course, name, Limits.of(course.config, options.cell_seconds), options.confinement, private) as runner:
        assignment = current_assignment(course, name, runner)
        store = open_store(course, name)
        if source:
            require_this_assignment(source, submissions, assignment)
        given = roster.choose_worksheet(store.folder, options.worksheet, options.columns)
        worksheet = _checked(given, name, options, [*submissions])  # now, so that a bad one fails before the long part
        arrived = _take_in(course, assignment, store, source, submissions, strays)
        if not any(person.attempts for person in store.people.values()) and not source:
            raise AutograderError(
                f"Nothing has been submitted for {name} in {course.root}. "
                "Name a download or a folder: autograder grade SUBMISSIONS"
            )
        _take_worksheet(store, given, worksheet, options, arrived)
        batch = _Batch(Grader(course, assignment, runner), assignment, store, runner, options)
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
        raise AutograderError(f"{name} has not been released yet. Start with: autograder release")
    store = open_store(course, name)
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
    lengths = {person.id: len(person.history) for person in store.people.values()}
    changed = note_changes(grades, assignment)
    for person in changed:
        store.save(person)
    if changed:
        save_copies(course, assignment.name, changed)
    files.write(published.folder / "changes.csv", changes_csv(store.people.values()))
    news = [(person, one) for person in changed for one in person.history[lengths.get(person.id, 0) :]]
    published.changes = [(person, change) for person, change in news if change.why]
    published.problems += store.mended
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


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


Job = tuple[Person, Attempt]


class _Batch:
    """Runs attempts in parallel. Only the main thread writes."""

    def __init__(self, grader: Grader, assignment: Assignment, store: Store, runner: Runner, options: Options) -> None:
        self._grader, self._assignment, self._store = grader, assignment, store
        self._runner, self._options = runner, options
        self._done: set[tuple[str, int]] = set()
        self.graded = self.unchanged = self.failed = 0

    def run(self, asked_for: Iterable[str]) -> None:
        """An attempt that proves unreadable hands over to the one before it, so this may take several rounds."""
        asked_for, people = set(asked_for), self._store.in_order()
        pool = ThreadPoolExecutor(jobs := self._options.jobs or _cores())
        try:
            while waiting := [job for person in people if (job := self._job(person, person.id in asked_for))]:
                if not self._done:
                    self._runner.warm_up()
                    self._grader.load_rubric()  # while the template is still loading its libraries
                    self._runner.start()
                total = len(self._done) + len(waiting)
                self._options.progress(len(self._done), total)
                for job, graded in _as_finished(pool, self._grade, waiting, window=jobs + 1):
                    self._save(*job, graded)
                    self._options.progress(len(self._done), total)
        finally:
            self._runner.close()
            pool.shutdown(cancel_futures=True)
        self.unchanged = len(asked_for - {person_id for person_id, _ in self._done})
        self._store.mended += [f"{damage}. It has been made again." for damage in self._store.damaged_results]

    def _job(self, person: Person, is_asked_for: bool) -> Job | None:
        """Other limits and --force apply to those in this download. A missing result is made for anyone."""
        results = self._store.results(person, self._assignment)
        attempt = counting_attempt(person, results)
        if attempt is None or (person.id, attempt.number) in self._done:
            return None
        result = results(attempt)
        if result and result.limits and not (is_asked_for and self._is_outdated(result)):
            return None
        return person, attempt

    def _is_outdated(self, result: Result) -> bool:
        return self._options.force or result.limits != self._grader.limits

    def _grade(self, job: Job) -> Graded:
        person, attempt = job
        try:
            return self._grader.grade(person.student, attempt, attempts.entries_of(self._store, attempt))
        except DamagedFile as damage:
            why = lost_files(person, attempt.number, damage)
        except Exception as error:
            cause = str(error) if isinstance(error, AutograderError) else f"{type(error).__name__}: {error}"
            why = f"Grader's fault, not the student's: {cause}. Run the same command again."
        return Graded(Result(self._assignment.digest, "", "failed", staff_notes=[why]))

    def _save(self, person: Person, attempt: Attempt, graded: Graded) -> None:
        graded.result.files = {path: self._store.keep(content) for path, content in graded.files.items()}
        self._store.save_result(person, attempt, graded.result, graded.notebooks)
        self._done.add((person.id, attempt.number))
        self.failed += graded.result.state == "failed"
        self.graded += graded.result.state != "failed"


def _as_finished(
    pool: ThreadPoolExecutor, work: Callable[[Job], Graded], jobs: list[Job], window: int
) -> Iterable[tuple[Job, Graded]]:
    """Results as they finish, with only a few submissions in memory at a time."""
    queue = iter(jobs)
    running: dict[Future[Graded], Job] = {}
    while running := running | {pool.submit(work, job): job for job in islice(queue, window - len(running))}:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future.result()
