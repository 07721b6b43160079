"""One student's hand-in, before any of it is opened."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from pathlib import Path, PurePosixPath

from autograder.files import digest

_LONGEST_ID = 128  # bytes, as in nbgrader's gradebook


@dataclass(frozen=True)
class Entry:
    """One file, read only when it is needed."""

    path: PurePosixPath
    size: int
    read: Callable[[], bytes]
    refused: str = ""  # why it will not be read, to follow its name
    version: int = 0  # set by an LMS that numbers uploads: of two copies, the higher is the later
    on_disk: Path | None = None  # unless it is in a zip, or is a link
    zipped: datetime | None = None  # its date in a zip

    def within(self, depth: int) -> Entry:
        """The same file without its first folders."""
        return replace(self, path=PurePosixPath(*self.path.parts[depth:]))


@dataclass
class Submission:
    """Whose files these are. `student` is the LMS's id or, outside an LMS, the file or folder name."""

    student: str
    name: str = ""
    lms: str = ""
    feedback_path: str = ""  # where the LMS expects this student's page in the feedback zip
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@cache  # a large class asks for each id dozens of times
def safe_id(student: str) -> str:
    """The id for folders and the gradebook. Formgrader writes ids into its pages and links as they are."""
    safe = re.sub(r'[<>"/\\?#\x00-\x1f]|^\.', lambda found: f"~{ord(found[0]):02X}", student)
    return safe if len(safe.encode()) <= _LONGEST_ID else f"{safe[:25]}~{digest([student])[:16]}"


def label(student: str, name: str) -> str:
    """A student as a person would look for them."""
    return f"{name} ({student})" if name and name != student else student
