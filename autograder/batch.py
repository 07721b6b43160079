"""Run every attempt that counts and has no result, several at a time."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from autograder.errors import AutograderError
from autograder.grade_submission import Graded, Grader
from autograder.judge.grade import counting_attempt
from autograder.model.assignment import Assignment
from autograder.model.facts import Attempt, Person, Result
from autograder.options import Options
from autograder.sandbox.runner import Runner
from autograder.store import attempts
from autograder.store.folder import Store
from autograder.store.mirror import lost_files
from autograder.store.stored import DamagedFile

Job = tuple[Person, Attempt]


class Batch:
    """Runs attempts in parallel. Only the main thread writes."""

    def __init__(self, grader: Grader, assignment: Assignment, store: Store, runner: Runner, options: Options) -> None:
        self._grader, self._assignment, self._store = grader, assignment, store
        self._runner, self._options = runner, options
        self._done: set[tuple[str, int]] = set()
        self.graded = self.unchanged = self.failed = 0

    def run(self, asked_for: Iterable[str]) -> None:
        """An attempt that proves unreadable hands over to the one before it, so this may take several rounds."""
        asked_for, people = set(asked_for), self._store.in_order()
        pool = ThreadPoolExecutor(jobs := self._options.jobs or os.process_cpu_count() or 1)
        try:
            while waiting := [job for person in people if (job := self._job(person, person.id in asked_for))]:
                if not self._done:
                    self._runner.warm_up()
                    self._grader.get_ready()  # while the fork server is still loading its libraries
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
