"""Moodle: the names in "Download all submissions" and in the feedback zip, and what goes into an uploaded worksheet."""

import html
import re
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.lms.sheet import Posting, Rows, Worksheet
from autograder.model.people import MOODLE
from autograder.model.submission import Entry, Submission

NAME = MOODLE
UPLOAD = [
    "In the assignment, choose “Upload grading worksheet” and upload {worksheet}. If anything has been uploaded or typed "
    "there since you downloaded the worksheet, download it again first and run: {export}",
    "Then choose “Upload multiple feedback files in a zip” and upload {feedback}. In the other order Moodle skips the grades.",
]

_FOLDER = re.compile(r"(?P<label>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?P<rest>_.*)?")
_OUR_COMMENT = re.compile(r"(?:\s|<br ?/?>){0,9}\[Autograder\].*?\[end\]", re.DOTALL)


def owners(entries: list[Entry]) -> list[Submission | None]:
    """Whose each file is, if Moodle named it."""
    return [_owner(entry) for entry in entries]


def _owner(entry: Entry) -> Submission | None:
    """Moodle gives each student a folder or, if asked not to, puts the same words in front of each file's name."""
    for depth, part in enumerate(entry.path.parts):
        if not (found := _FOLDER.fullmatch(part)):
            continue
        name, rest, inside = found["label"].replace("_", " "), found["rest"] or "", entry.path.parts[depth + 1 :]
        shown = name if inside else name.lstrip(".~ ")  # Moodle skips a feedback file whose name starts with these
        prefix = f"{shown}_{found['id']}_assignsubmission_file" if found["id"] else f"{name}_assignsubmission_file"
        if inside:
            page, path = f"{prefix}{rest[:1]}/feedback.html", PurePosixPath(*inside)
        else:
            page, path = f"{prefix}_feedback.html", PurePosixPath(rest[1:].strip(".") or part)
        student = found["id"] or name or part  # the default team has no id
        return Submission(student, name, NAME, page, [replace(entry, path=path)])
    return None


def page_for(name: str, student: str) -> str:
    """Where Moodle looks for the feedback of a student who was in no download. It reads only the number."""
    shown = re.sub(r"[\W_]+", " ", name).strip() or "Participant"
    return f"{shown}_{student}_assignsubmission_file_feedback.html"


def upload(worksheet: Worksheet, postings: list[Posting]) -> tuple[Rows, list[str]]:
    """The instructor's own table, changed only where we have a grade, or a reason for having none."""
    rows, problems = [list(row) for row in worksheet.rows], []
    for posting in postings:
        person, row, most = posting.person, rows[posting.person.position], worksheet.maximum or 0
        if person.is_locked:  # Moodle would skip the grade, and still take the comment
            problems.append(f"{person.label}'s grade is locked in Moodle, so that row was left as it was.")
            continue
        if posting.grade is not None and not 0 <= round(posting.grade, 2) <= most:
            problems.append(
                f"{person.label} is outside 0 to {most:g}, which Moodle would skip, so the limit was written."
            )
            posting = replace(posting, grade=min(max(posting.grade, 0), most))
        problems += worksheet.news_of(posting)
        if posting.grade is not None:
            row[worksheet.grade] = f"{posting.grade:.2f}"
        elif worksheet.grade_of(person):
            continue
        if worksheet.comment is not None and person.is_locked is not None:
            row[worksheet.comment] = _with_our_comment(row[worksheet.comment], posting.comment)
    return rows, problems


def _with_our_comment(cell: str, comment: str) -> str:
    """Moodle stores a comment as HTML."""
    ours = html.escape(comment, quote=False).replace("\n", "<br>")
    return "\n<br>".join(filter(None, [_OUR_COMMENT.sub("", cell), ours and f"[Autograder] {ours} [end]"]))
