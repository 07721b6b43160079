"""Dated copies of the record. The newest takes the place of a record that is lost, damaged or older than it."""

import shutil
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

from autograder import files
from autograder.course import Course
from autograder.errors import AutograderError

_DAYS_KEPT = 10  # on which something changed
_DAMAGED = -1


def take(course: Course) -> None:
    """Bring today's snapshot up to date, if the record has changed since the last."""
    if _revision(course.record) > max(map(_revision, _dated(course)), default=0):
        with (
            files.replacing(course.snapshots / f"record-{date.today()}.db") as draft,
            closing(sqlite3.connect(course.record)) as record,
        ):
            record.execute("VACUUM INTO ?", [str(draft)])
        for path in sorted(_dated(course), key=_revision)[:-_DAYS_KEPT]:
            path.unlink()


def discard(course: Course) -> None:
    """Delete every copy that has been made of the record."""
    for path in course.snapshots.glob("*record-*.db*"):
        path.unlink()


def restore_if_needed(course: Course) -> list[str]:
    """Returns what the instructor should be told. Facts are only added, so a newer copy holds all that an older does."""
    revisions = {path: _revision(path) for path in _dated(course)}  # first, since a running command may add to both
    own = _revision(course.record, thoroughly=True)
    newer = sorted((path for path in revisions if revisions[path] > own), key=revisions.__getitem__, reverse=True)
    snapshot = next((path for path in newer if _revision(path, thoroughly=True) != _DAMAGED), None)
    if snapshot is None and own == _DAMAGED:
        raise AutograderError(
            f"{course.record} is damaged, and {course.snapshots} has no good copy. Restore either from a backup. "
            "Nothing was changed."
        )
    if snapshot is None:
        return []
    if own == _DAMAGED:
        shutil.copyfile(course.record, course.snapshots / "record-damaged.db")
    problem = "damaged" if own == _DAMAGED else "older than its newest snapshot" if own else "missing"
    course.record.with_name(f"{course.record.name}-journal").unlink(missing_ok=True)  # it would be applied to the copy
    files.write(course.record, snapshot.read_bytes())
    return [f"{course.record} was {problem}, and has been restored from {snapshot}."]


def _dated(course: Course) -> list[Path]:
    return list(course.snapshots.glob("record-????-??-??.db"))


def _revision(path: Path, *, thoroughly: bool = False) -> int:
    """How many changes a copy of the record has seen: 0 if there is none, or _DAMAGED."""
    if not path.is_file():
        return 0
    try:
        with closing(sqlite3.connect(path, timeout=30)) as database:
            if thoroughly and database.execute("PRAGMA quick_check").fetchone() != ("ok",):
                return _DAMAGED
            is_made = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'revision'").fetchone()
            return int(database.execute("SELECT number FROM revision").fetchone()[0]) if is_made else 0
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return _DAMAGED
        raise
