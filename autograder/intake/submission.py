"""One student's hand-in, before any of it is opened."""

import re
from dataclasses import dataclass, field

from autograder.files import digest
from autograder.intake.entries import Entry

_LONGEST_ID = 128  # bytes, as in nbgrader's gradebook


@dataclass
class Submission:
    """Whose files these are. `student` is the LMS's id or, outside an LMS, the file or folder name."""

    student: str
    name: str = ""
    lms: str = ""
    feedback_path: str = ""  # where the LMS expects this student's page in the feedback zip
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_filed: bool = False  # whether the files are already in the course's submitted folder


def safe_id(student: str) -> str:
    """The id for folders and the gradebook. Formgrader writes ids into its pages and links as they are."""
    safe = re.sub(r'[<>"/\\?#\x00-\x1f]|^\.', lambda found: f"~{ord(found[0]):02X}", student)
    return safe if len(safe.encode()) <= _LONGEST_ID else f"{safe[:25]}~{digest([student])[:16]}"
