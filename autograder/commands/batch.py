"""Run every attempt that counts and has no result, several at a time."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from autograder.commands.editions import moved_questions
from autograder.commands.grade_submission import Graded, Grader
from autograder.commands.options import Options
from autograder.errors import AutograderError
from autograder.grades.attempts import counting_attempt
from autograder.log import log
from autograder.model.assignment import Assignment
from autograder.model.facts import Attempt, Person, Result
from autograder.sandbox.runner import Runner
from autograder.store import attempts
from autograder.store.facts import Store
from autograder.store.record import DamagedFile
from autograder.store.view import lost_files

Job = tuple[Person, Attempt]


class Batch:
    """Runs attempts in parallel. Only the main thread writes."""

    def __init__(self, store: Store, assignment: Assignment, runner: Runner, options: Options) -> None:
        self._store, self._assignment, self._runner, self._options = store, assignment, runner, options
        self._grader, self._limits = Grader(store.course, assignment, runner), runner.limits.numbers()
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
                    self._grader.get_ready()  # while the fork server loads its libraries
                    self._grader.moved = self._moved_questions()
                    self._runner.start()
                total, crowded = len(self._done) + len(waiting), []
                self._options.progress(len(self._done), total)
                for job, graded in _as_finished(pool, self._grade, waiting, window=jobs + 1):
                    if graded.was_crowded:
                        crowded.append(job)
                    else:
                        self._save(*job, graded)
                    self._options.progress(len(self._done), total)
                for job in crowded:  # with the machine to itself
                    self._save(*job, self._grade(job))
        finally:
            self._runner.close()
            pool.shutdown(cancel_futures=True)
        self.unchanged = len(asked_for - {person_id for person_id, _ in self._done})
        self._store.record.notices += [f"{damage}. It has been made again." for damage in self._store.damage]

    def _job(self, person: Person, is_asked_for: bool) -> Job | None:
        """Higher limits and --force apply to those in this download. A missing result is made for anyone."""
        results = self._store.results(person, self._assignment)
        attempt = counting_attempt(person, results)
        if attempt is None or (person.id, attempt.number) in self._done:
            return None
        result = results(attempt)
        if result is None or result.is_provisional:
            return person, attempt
        could_finish = result.hit_a_limit and any(self._limits[name] > old for name, old in result.limits.items())
        return (person, attempt) if is_asked_for and (self._options.force or could_finish) else None

    def _moved_questions(self) -> set[str]:
        """Those whose key an upgrade has changed since the class was graded or, until it is, since the release."""
        store, assignment = self._store, self._assignment
        if self._options.force:
            return set()
        counting = [(one, counting_attempt(one, store.results(one, assignment))) for one in store.people.values()]
        results = [store.results(person, assignment)(attempt) for person, attempt in counting if attempt]
        versions = {repr(result.versions) for result in results if result and result.state == "scored"}
        earlier = [
            store.edition(edition=assignment.edition, versions=one) for one in versions - {repr(assignment.versions)}
        ]
        earlier += [] if versions else [store.edition(edition=assignment.edition, oldest=True)]
        return {
            name
            for old in earlier
            if old and old.versions != assignment.versions
            for name in moved_questions(old, assignment, self._grader.marking)
        }

    def _grade(self, job: Job) -> Graded:
        person, attempt = job
        try:
            return self._grader.grade(person.student, attempt, attempts.entries_of(self._store, attempt))
        except DamagedFile as damage:
            why = lost_files(person, attempt.number, damage)
        except Exception as error:
            log.exception("Grading attempt %s of %s failed.", attempt.number, person.id)
            cause = str(error) if isinstance(error, AutograderError) else f"{type(error).__name__}: {error}"
            why = f"Grader's fault, not the student's: {cause}. Run the same command again."
        return Graded(Result(self._assignment.edition, "failed", staff_notes=[why]))

    def _save(self, person: Person, attempt: Attempt, graded: Graded) -> None:
        store, result = self._store, graded.result
        result.versions, result.limits = self._assignment.versions, self._limits
        result.files = {path: store.record.keep(content) for path, content in graded.files.items()}
        result.notebooks = {name: store.record.keep(content) for name, content in graded.notebooks.items()}
        if result.state != "failed":  # the copy in submitted/ must not pass for a new attempt
            person.seen.setdefault(attempts.hash_as_filed(result.files), attempt.number)
        store.save(person)
        store.add_result(person, attempt, result)
        store.commit()
        log.info("%s: attempt %s of %s is %s.", store.name, attempt.number, person.id, result.state)
        self._done.add((person.id, attempt.number))
        self.failed += result.state == "failed"
        self.graded += result.state != "failed"


def _as_finished(
    pool: ThreadPoolExecutor, work: Callable[[Job], Graded], jobs: list[Job], window: int
) -> Iterable[tuple[Job, Graded]]:
    """Results as they finish, with only a few submissions in memory at a time."""
    queue = iter(jobs)
    running: dict[Future[Graded], Job] = {}
    while running := running | {pool.submit(work, job): job for job in islice(queue, window - len(running))}:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future.result()
