"""Recognise how a download is laid out, and deal its files out to students."""

import re
from pathlib import Path

from autograder.course import Course
from autograder.errors import AutograderError
from autograder.intake.entries import LEADS_OUTSIDE, Entry, folders_in, list_entries
from autograder.intake.submission import Submission
from autograder.lms import canvas, moodle

_HANDED_IN = re.compile(r"(?i)(.+?)(\.(ipynb(\.\w+)?|zip|json|pdf|html?|py|docx?|tar|tar\.gz|tgz|rar|7z))+")


def collect(source: Path, course: Course) -> tuple[list[Submission], list[str]]:
    """The submissions in a zip, a folder or one file, and a line for each file that belongs to nobody."""
    entries = list_entries(source, skip=course.root)
    submissions: dict[str, Submission] = {}
    for recognise in (moodle.owners, canvas.owners):
        if any(owners := recognise(entries)):
            break
    else:
        if source.is_file():
            entries = _unwrapped(entries)
        else:  # a student whose folder is empty must not go unmentioned
            submissions = {name: Submission(name) for name in folders_in(source, skip=course.root)}
        owners = list(map(_plain_owner, entries))
    strays = []
    for entry, owner in zip(entries, owners, strict=True):
        if owner is None:
            strays.append(f"{entry.path} {entry.refused or 'matches no student'}")
        elif (known := submissions.setdefault(owner.student, owner)) is not owner:
            known.entries += owner.entries
            known.notes = list(dict.fromkeys(known.notes + owner.notes))
    if not submissions:
        found = f" It holds: {'; '.join(strays[:5])}." if strays else ""
        raise AutograderError(f"No submissions were found in {source}.{found}")
    return list(submissions.values()), strays


def already_submitted(course: Course, assignment: str) -> list[Submission]:
    """The submissions in nbgrader's submitted folder."""
    folders = course.matching("submitted", assignment, "*")
    if not folders:
        raise AutograderError(
            f"Nothing has been submitted for {assignment} in {course.root}. "
            "Name a download or a folder: autograder grade SUBMISSIONS"
        )
    excluded = course.directory.student_id_exclude.split(",")
    return [
        Submission(student, entries=list_entries(folder), is_filed=True)
        for student, folder in folders.items()
        if student not in excluded
    ]


def _unwrapped(entries: list[Entry]) -> list[Entry]:
    """Zipping a folder puts one extra folder around everything."""
    if len({entry.path.parts[0] for entry in entries}) == 1 and all(len(entry.path.parts) > 1 for entry in entries):
        return [entry.within(1) for entry in entries]
    return entries


def _plain_owner(entry: Entry) -> Submission | None:
    """STUDENT/anything, or STUDENT.ipynb."""
    first, *rest = entry.path.parts
    if first == ".." or (entry.refused == LEADS_OUTSIDE and ".." not in rest):
        return None
    if rest:
        return Submission(first, entries=[entry.within(1)])
    if named := _HANDED_IN.fullmatch(first):
        return Submission(named[1], entries=[entry])
    return Submission(entry.path.stem, entries=[entry]) if _starts_like_a_notebook(entry) else None


def _starts_like_a_notebook(entry: Entry) -> bool:
    return not entry.refused and re.match(rb'(?s)\W{0,9}\{.*"(cells|worksheets)"', entry.read()[:10_000]) is not None
