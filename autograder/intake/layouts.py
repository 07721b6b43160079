"""Recognise how a download is laid out, and deal its files out to students."""

import re
from contextlib import suppress
from pathlib import Path

from autograder.course import Course
from autograder.errors import AutograderError
from autograder.intake.entries import LEADS_OUTSIDE, Damaged, folders_in, inside_zip, list_entries
from autograder.lms import canvas, moodle
from autograder.model.submission import Entry, Submission

_HANDED_IN = re.compile(r"(?i)(.+?)(\.(ipynb(\.\w+)?|zip|json|pdf|html?|py|docx?|tar|tar\.gz|tgz|rar|7z))+")


def collect(source: Path, course: Course) -> tuple[list[Submission], list[str]]:
    """The submissions in a zip, a folder or one file, and a line for each file that belongs to nobody."""
    entries = list_entries(source, skip=course.root)
    submissions: dict[str, Submission] = {}
    owners = _lms_owners(entries)
    if not owners and (download := _download_among(entries, source)):
        entries, owners = download, _lms_owners(download)
    if not owners:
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


def _lms_owners(entries: list[Entry]) -> list[Submission | None]:
    """Whose each file is; nothing if no LMS named them."""
    return next((owners for lms in (moodle, canvas) if any(owners := lms.owners(entries))), [])


def _download_among(entries: list[Entry], source: Path) -> list[Entry]:
    """The files of an LMS's zip that lies in the folder or zip given."""
    downloads = {str(entry.path): inner for entry in entries if _is_download(inner := inside_zip(entry), entries)}
    others = [str(one.path) for one in entries if str(one.path) not in downloads and _could_be_work(one.path.name)]
    if downloads and len(downloads) + len(others) > 1:
        found = ", ".join([*downloads, *others][:3])
        raise AutograderError(f"{source} holds a whole class's download beside other work ({found}). Name one of them.")
    return next(iter(downloads.values()), [])


def _is_download(inner: list[Entry], outer: list[Entry]) -> bool:
    """Among other hand-ins, a zip with one student's LMS folder in it is just that student's."""
    students = {owner.student for owner in _lms_owners(inner) if owner}
    return len(students) > 1 or (bool(students) and sum(_could_be_work(entry.path.name) for entry in outer) == 1)


def _could_be_work(name: str) -> bool:
    return name.lower().endswith((".ipynb", ".zip"))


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
    with suppress(Damaged, OSError):
        return not entry.refused and bool(re.match(rb'(?s)\W{0,9}\{.*"(cells|worksheets)"', entry.read()[:10_000]))
    return False
