"""Keep each distinct set of files that a person hands in, and put the one that counts in nbgrader's submitted folder."""

import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath

from nbgrader.utils import parse_utc, rmtree

from autograder import files
from autograder.intake.entries import list_entries, opened
from autograder.model.facts import Attempt, File, Person, Result, now
from autograder.model.submission import Entry, Submission, safe_id
from autograder.store.folder import Store

TIMESTAMP = "timestamp.txt"
EXCHANGE_FILES = (TIMESTAMP, "submission_secret.txt")  # `nbgrader submit` adds them, and `release_feedback` needs them
SUBMITTED = "the submitted folder"  # as an attempt's origin


def keep_files(store: Store, entries: list[Entry]) -> list[File]:
    """Keep what is within the limits. Zips are kept as they are."""
    handed_in = {(entry.path, entry.version) for entry in entries}
    return [
        File(str(one.path), "" if one.refused else store.keep(one.read()), one.refused, one.version)
        for one in opened(entries)
        if (one.path, one.version) in handed_in
    ]


def hash_of(kept: Iterable[File]) -> str:
    """The same for the same work. A notebook is found by its content, so its name makes no difference."""
    names = [("" if one.hash and one.path.lower().endswith(".ipynb") else one.path, one.hash) for one in kept]
    return files.digest(piece for pair in sorted(names) for piece in pair)


def receive(store: Store, submission: Submission, origin: str) -> Attempt:
    """The attempt that these files are. Files that have been seen before add none."""
    person = store.people.get(safe_id(submission.student)) or Person(submission.student)
    kept = keep_files(store, submission.entries)
    key, changed = hash_of(kept), False
    if key not in person.seen:
        add_attempt(
            store, person, Attempt(len(person.attempts) + 1, now(), origin, submission.lms, kept, submission.notes)
        )
        changed = True
    attempt = person.attempts[person.seen[key] - 1]
    identity = submission.name, submission.lms, submission.feedback_path
    is_latest = not any(later.lms for later in person.attempts[attempt.number :])
    if submission.lms and is_latest and identity != (person.name, person.lms, person.feedback_path):
        person.name, person.lms, person.feedback_path = identity
        changed = True
    if origin == SUBMITTED and person.filed[1] != key:
        person.filed, changed = (attempt.number, key), True
    if changed:
        store.save(person)
    return attempt


def add_attempt(store: Store, person: Person, attempt: Attempt) -> None:
    """Make it the person's newest."""
    person.attempts.append(attempt)
    person.seen[hash_of(attempt.files)] = attempt.number
    for stamp in (file for file in attempt.files if file.path == TIMESTAMP and file.hash and not attempt.lms):
        with suppress(ValueError, OverflowError):  # its lateness is then unknown
            person.timestamps[attempt.number] = parse_utc(store.kept(stamp.hash).decode("utf-8-sig").strip())


def entries_of(store: Store, attempt: Attempt) -> list[Entry]:
    """An attempt's files, as they first arrived. Raises DamagedFile."""
    contents = [store.kept(file.hash) if file.hash else b"" for file in attempt.files]
    return [
        Entry(PurePosixPath(file.path), len(content), partial(bytes, content), file.refused, file.version)
        for file, content in zip(attempt.files, contents, strict=True)
    ]


def file_attempt(store: Store, person: Person, attempt: Attempt, result: Result, folder: Path) -> None:
    """Put an attempt where nbgrader looks for submissions. What is there must already have been received."""
    if person.filed[0] == attempt.number and folder.is_dir():
        return
    draft = store.folder / "incoming"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    for name, kept in result.files.items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).write_bytes(store.kept(kept))
    if folder.exists():
        _take_away(store, person, folder)
    person.filed = attempt.number, hash_of(keep_files(store, list_entries(draft)))
    person.seen.setdefault(person.filed[1], attempt.number)
    store.save(person)
    folder.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(draft, folder)


def _take_away(store: Store, person: Person, folder: Path) -> None:
    """In one move, since half a folder would pass for a new attempt. One that we did not make may hold more than we keep."""
    (earlier := store.folder / "earlier" / person.id).mkdir(parents=True, exist_ok=True)
    aside = tempfile.mkdtemp(prefix=f"{datetime.now():%Y%m%d-%H%M%S}-", dir=earlier)
    shutil.move(folder, aside)
    if person.filed[0] and person.attempts[person.filed[0] - 1].origin != SUBMITTED:
        rmtree(aside)
