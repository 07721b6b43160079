"""Grade a class: intake, then repair, run and judge in parallel, then one writer that records, then publish."""

import os
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from autograder.course import Course
from autograder.errors import AutograderError
from autograder.grade_submission import Grader, fresh_record
from autograder.intake import layouts
from autograder.intake.entries import opened
from autograder.lms.matching import label
from autograder.lms.sheet import Columns
from autograder.lms.worksheet import choose_worksheet
from autograder.model.assignment import Assignment
from autograder.model.submission import Entry, Submission, safe_id
from autograder.publish.results import Published, publish
from autograder.release.prepare import current_assignment, prepare
from autograder.repair.survey import require_this_assignment
from autograder.sandbox.limits import Limits
from autograder.sandbox.runner import Confinement, Runner
from autograder.store.filing import Result, commit, fingerprint
from autograder.store.gradebook import Book
from autograder.store.records import Record, load_records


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


def grade_class(course: Course, name: str, source: Path | None, options: Options) -> Run:
    """Grade what is new or changed in `source` (by default, the submitted folder), and publish the whole class."""
    submitted = (course.root / course.directory.submitted_directory).resolve()
    if source and source.resolve() == submitted:
        source = None
    if source and source.resolve().is_relative_to(submitted):
        raise AutograderError(f"{source} is inside the course's submitted folder. To grade that folder, name no path.")
    submissions, strays = layouts.collect(source, course) if source else (layouts.already_submitted(course, name), None)
    private = filter(None, [source, options.worksheet])  # student code is kept from these, as it is from the course
    with Runner(course, name, Limits.of(course.config, options.cell_seconds), options.confinement, private) as runner:
        assignment = current_assignment(course, name, runner)
        if source:
            scored = {one.id for one in load_records(course.state(name)).values() if one.state == "scored"}
            require_this_assignment(source, submissions, assignment, scored)
        # Read now, so that a bad worksheet fails before the long part.
        worksheet = choose_worksheet(course.state(name), name, options.worksheet, options.columns, submissions)
        with closing(Book(course, assignment)) as book:
            if not course.config.Autograde.get("create_student", True):
                submissions, unknown = _enrolled(submissions, book.names())
                strays = (strays or []) + unknown
            batch = _Batch(course, assignment, book, runner, options.force)
            batch.run(submissions, options.jobs or _cores(), options.progress)
    published = publish(course, assignment, worksheet, strays)
    return Run(published, batch.graded, batch.unchanged, batch.failed)


def _enrolled(submissions: list[Submission], ids: Collection[str]) -> tuple[list[Submission], list[str]]:
    """The submissions of students whom the gradebook knows, and a line for each of the others."""
    unknown = [one for one in submissions if safe_id(one.student) not in ids]
    lines = [
        f"{label(one)} was not graded: they are not in the gradebook, and create_student is off" for one in unknown
    ]
    return [one for one in submissions if safe_id(one.student) in ids], lines


def release(course: Course, name: str) -> Assignment:
    """Check and release an assignment. Its own code is confined where it can be, so that what would fail later fails now."""
    with Runner(course, name, Limits.of(course.config), "if possible") as runner:
        return prepare(course, name, runner, strict=True, hand_out=True)


def graded_assignment(course: Course, name: str) -> Assignment:
    """The assignment as it was last graded."""
    assignment = Assignment.load(course.state(name))
    if assignment is None or not (load_records(course.state(name)) or course.student_folders("autograded", name)):
        raise AutograderError(f"{name} has not been graded yet. Start with: autograder grade SUBMISSIONS")
    return assignment


def export(course: Course, name: str, worksheet: Path | None, columns: Columns) -> Published:
    """Publish again from the gradebook, running nothing."""
    assignment = graded_assignment(course, name)
    known = list(load_records(course.state(name)).values())
    return publish(course, assignment, choose_worksheet(course.state(name), name, worksheet, columns, known), None)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Batch:
    def __init__(self, course: Course, assignment: Assignment, book: Book, runner: Runner, force: bool) -> None:
        self._course, self._assignment, self._book, self._runner = course, assignment, book, runner
        self._force = force
        self._grader = Grader(course, assignment, runner)
        self._records = load_records(course.state(assignment.name))
        self._marks = book.marks()
        self.graded = self.unchanged = self.failed = 0

    def run(self, submissions: list[Submission], jobs: int, progress: Callable[[int, int], None]) -> None:
        waiting = []
        for submission in submissions + self._outdated(submissions):
            if self._force or not self._is_current(submission):
                self._runner.warm_up()
                waiting.append(submission)
            else:
                self.unchanged += 1
        if waiting:
            self._grader.load_rubric()  # while the template is still loading its libraries
            self._runner.start()
        # A kill from here on must not leave a grade standing for work that has since been replaced.
        for submission in waiting:
            if earlier := self._records.get(safe_id(submission.student)):
                earlier.unfinished().save(self._course.state(self._assignment.name))
        progress(0, len(waiting))
        pool = ThreadPoolExecutor(jobs)
        try:
            for done, result in enumerate(_as_finished(pool, self._attempt, waiting, window=jobs + 1), 1):
                commit(result, self._course, self._assignment, self._book)
                self.failed += result.record.state == "unfinished"
                self.graded += result.record.state != "unfinished"
                progress(done, len(waiting))
        finally:
            self._runner.close()
            pool.shutdown(cancel_futures=True)

    def _outdated(self, submissions: list[Submission]) -> list[Submission]:
        """Students outside this download whose grades are for an earlier version of the assignment."""
        stale = {
            one.id for one in self._records.values() if one.state == "scored" and one.source != self._assignment.digest
        }
        stale -= {safe_id(submission.student) for submission in submissions}
        if not stale or not self._course.student_folders("submitted", self._assignment.name):
            return []
        return [
            one
            for one in layouts.already_submitted(self._course, self._assignment.name)
            if safe_id(one.student) in stale
        ]

    def _is_current(self, submission: Submission) -> bool:
        record = self._records.get(safe_id(submission.student))
        if not record or record.graded_with != self._grader.fingerprint:
            return False
        same_files = _fingerprint(submission, opened(submission.entries)) in (record.handed_in, record.filed)
        known_as = record.name, record.feedback_path
        same_person = not submission.lms or (submission.name, submission.feedback_path) == known_as
        return same_files and same_person and (record.state == "unreadable" or self._is_intact(record))

    def _is_intact(self, record: Record) -> bool:
        """Whether the gradebook and the autograded folder still hold what we wrote there."""
        folder = self._course.folder("autograded", self._assignment.name, record.id)
        in_place = all((folder / f"{master.name}.ipynb").is_file() for master in self._assignment.masters)
        marks = self._marks.get(record.id, {})
        return in_place and record.scores == {question: mark.auto for question, mark in marks.items()}

    def _attempt(self, submission: Submission) -> Result:
        entries = opened(submission.entries)
        earlier = self._records.get(safe_id(submission.student))
        record = fresh_record(submission, earlier, _fingerprint(submission, entries))
        try:
            result = self._grader.grade(submission, entries, replace(record, scores={}, findings={}, staff_notes=[]))
        except Exception as error:
            cause = str(error) if isinstance(error, AutograderError) else f"{type(error).__name__}: {error}"
            return Result(record.unfinished(f"Grader's fault, not the student's: {cause}. Run the same command again."))
        result.same_files = bool(earlier and (earlier.state, earlier.handed_in) == ("scored", record.handed_in))
        return replace(result, to_file=None) if submission.is_filed else result


def _fingerprint(submission: Submission, entries: list[Entry]) -> str:
    content = {str(entry.path): entry.refused.encode() or entry.read() for entry in entries}
    return fingerprint(content | dict.fromkeys(submission.notes, b""))


def _as_finished(
    pool: ThreadPoolExecutor, work: Callable[[Submission], Result], items: list[Submission], window: int
) -> Iterable[Result]:
    """Results as they finish, with only a few submissions in memory at a time."""
    queue = iter(items)
    running: set[Future[Result]] = set()
    while running := running | {pool.submit(work, item) for item in islice(queue, window - len(running))}:
        finished, running = wait(running, return_when=FIRST_COMPLETED)
        yield from (future.result() for future in finished)
