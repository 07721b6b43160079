"""Keep each distinct set of files that a person hands in, and put the one that counts in nbgrader's submitted folder."""

import shutil
import tempfile
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from functools import partial
from pathlib import PurePosixPath

from nbgrader.utils import rmtree

from autograder import files
from autograder.intake.entries import list_entries, opened
from autograder.model.dates import read_moment
from autograder.model.facts import Attempt, File, Person, Result, Sighting, now
from autograder.model.submission import Entry, Submission, safe_id
from autograder.store.facts import Store

TIMESTAMP = "timestamp.txt"
EXCHANGE_FILES = (TIMESTAMP, "submission_secret.txt")  # `nbgrader submit` adds them, and `release_feedback` needs them
SUBMITTED = "the submitted folder"  # as an attempt's origin


def keep_files(store: Store, entries: list[Entry]) -> list[File]:
    """Keep what is within the limits. Zips are kept as they are."""
    handed_in = {(entry.path, entry.version) for entry in entries}
    return [
        File(str(one.path), "" if one.refused else store.record.keep(one.read()), one.refused, one.version)
        for one in opened(entries)
        if (one.path, one.version) in handed_in
    ]


def hash_of(kept: Iterable[File]) -> str:
    """A hash that tells one attempt from another. A notebook is found by its content, so its name makes no difference."""
    names = [("" if one.hash and one.path.lower().endswith(".ipynb") else one.path, one.hash) for one in kept]
    return files.digest(piece for pair in sorted(names) for piece in pair)


def receive(
    store: Store, submission: Submission, kept: list[File], origin: str, submitted: datetime | None = None
) -> Attempt:
    """The attempt that these files are. Files that have been seen before add only the dates that the LMS gives them."""
    person = store.people.get(safe_id(submission.student)) or Person(submission.student)
    key, before = hash_of(kept), len(person.sightings)
    if key not in person.seen:
        number = len(person.attempts) + 1
        add_attempt(store, person, Attempt(number, now(), origin, submission.lms, kept, submission.notes))
    attempt = person.attempts[person.seen[key] - 1]
    zipped = max(filter(None, (entry.zipped for entry in submission.entries)), default=None) if submission.lms else None
    known = [(one.submitted, one.zipped) for one in person.sightings if one.attempt == attempt.number]
    if not known or ((submitted or zipped) and (submitted, zipped) not in known):
        store.add(person, Sighting(attempt.number, now(), submitted, zipped))
    if submission.lms and not any(later.lms for later in person.attempts[attempt.number :]):
        person.name, person.lms, person.feedback_path = submission.name, submission.lms, submission.feedback_path
    if submission.lms or len(person.sightings) != before:
        store.save(person)
    return attempt


def add_attempt(store: Store, person: Person, attempt: Attempt) -> None:
    """Give a person a new attempt, with the time that nbgrader has stamped it with."""
    person.seen[hash_of(attempt.files)] = attempt.number
    for stamp in (file for file in attempt.files if file.path == TIMESTAMP and file.hash and not attempt.lms):
        if moment := read_moment(store.record.kept(stamp.hash).decode("utf-8-sig", "replace")):
            in_utc = moment.astimezone(UTC) if moment.tzinfo else moment
            person.timestamps[attempt.number] = in_utc.replace(tzinfo=None)
    store.add(person, attempt)


def receive_submitted(store: Store, among: Collection[str]) -> None:
    """Whatever has been put in these students' submitted folders is an attempt too, and must not be overwritten."""
    for student, folder in store.course.student_folders("submitted", store.name).items():
        if safe_id(student) in among:
            kept = keep_files(store, list_entries(folder))
            store.filed[safe_id(student)] = receive(store, Submission(student), kept, SUBMITTED)


def entries_of(store: Store, attempt: Attempt) -> list[Entry]:
    """An attempt's files, as they first arrived. Raises DamagedFile."""
    contents = [store.record.kept(file.hash) if file.hash else b"" for file in attempt.files]
    return [
        Entry(PurePosixPath(file.path), len(content), partial(bytes, content), file.refused, file.version)
        for file, content in zip(attempt.files, contents, strict=True)
    ]


def hash_as_filed(filed: dict[str, str]) -> str:
    """What `hash_of` gives for a submitted folder that has these hashes, by path."""
    return hash_of(File(path, name) for path, name in filed.items())


def file_attempt(store: Store, person: Person, attempt: Attempt, result: Result) -> None:
    """Put an attempt's repaired copy where nbgrader looks for submissions. Raises DamagedFile."""
    folder, there = store.course.folder("submitted", store.name, person.id), store.filed.get(person.id)
    if there and there.number in (attempt.number, person.seen.get(hash_as_filed(result.files))):
        return
    draft = store.course.state(store.name) / "incoming"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    for name, kept in result.files.items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).write_bytes(store.record.kept(kept))
    if folder.exists():  # it goes in one move, since half a folder would pass for a new attempt
        (earlier := draft.with_name("earlier") / person.id).mkdir(parents=True, exist_ok=True)
        aside = tempfile.mkdtemp(prefix=f"{datetime.now():%Y%m%d-%H%M%S}-", dir=earlier)
        shutil.move(folder, aside)
        if there and there.origin != SUBMITTED:  # one that we did not make may hold more than we keep
            rmtree(aside)
    folder.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(draft, folder)
    store.filed[person.id] = attempt
