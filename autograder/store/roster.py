"""What a worksheet says about people and their attempts, and the worksheet itself for later commands."""

import difflib
from dataclasses import dataclass
from pathlib import Path

from autograder import files
from autograder.errors import AutograderError
from autograder.lms import moodle
from autograder.lms.matching import match
from autograder.lms.sheet import Columns, Row, Worksheet
from autograder.lms.worksheet import parse_worksheet, read_text
from autograder.model.facts import Attempt, LmsStatus, Person
from autograder.model.submission import Submission, safe_id
from autograder.store import stored
from autograder.store.folder import Store


@dataclass(frozen=True)
class GivenWorksheet:
    """A worksheet's text, and the columns that the instructor named."""

    text: str
    grade: str | None
    comment: str | None

    def parsed(self, assignment: str, name: object = "The remembered worksheet") -> Worksheet:
        """Its rows, understood."""
        return parse_worksheet(self.text, assignment, Columns(self.grade, self.comment), name)


def choose_worksheet(state: Path, path: Path | None, columns: Columns) -> GivenWorksheet | None:
    """The worksheet at `path` or, with no path, the last one given for this assignment."""
    if path:
        return GivenWorksheet(read_text(path), columns.grade, columns.comment)
    try:
        last = stored.read(GivenWorksheet, state / "worksheet.json", oldest=1)
    except stored.DamagedFile as damage:
        raise AutograderError(
            f"{damage}. It is only a copy of the last worksheet, so nothing is lost. Pass that again with --worksheet."
        ) from None
    return last and GivenWorksheet(last.text, columns.grade or last.grade, columns.comment or last.comment)


def remember_worksheet(state: Path, given: GivenWorksheet) -> None:
    """Later commands fill it in again."""
    stored.write(state / "worksheet.json", given)


def require_known(store: Store, worksheet: Worksheet, submissions: list[Submission]) -> None:
    """One file with the wrong name would become a new student, and leave the real one as they were."""
    (file, *others), listed = submissions, {row.id: row.label for row in worksheet.people}
    if others or file.lms or file.student in listed or safe_id(file.student) in store.people:
        return
    if any(attempt.lms for person in store.people.values() for attempt in person.attempts):
        close = difflib.get_close_matches(file.student, listed.values(), 1, 0.3)
        raise AutograderError(
            f"{file.student} is nobody's id on the worksheet. Name the file after the student's id"
            + (f", as in the brackets of {close[0]}." if close else ".")
        )


def take_names(store: Store, worksheet: Worksheet | None) -> None:
    """A file that came from outside the LMS has only an id. The roster gives it a name, and its feedback a way back."""
    people = [person for person in store.people.values() if person.attempts]
    names = match(worksheet, people).names if worksheet else {}
    listed = {row.id for row in worksheet.people} if worksheet else set()
    systems = {worksheet.lms} if worksheet else {person.lms for person in people} - {""}
    for person in people:
        before = person.full_name, person.lms, person.feedback_path
        person.full_name = names.get(person.student, person.full_name)
        is_listed = person.student in listed if worksheet else person.student.isdigit()
        if not person.lms and len(systems) == 1 and is_listed:
            (person.lms,) = systems
            if person.lms == moodle.NAME:
                person.feedback_path = moodle.page_for(person.shown_name, person.student)
        if before != (person.full_name, person.lms, person.feedback_path):
            store.save(person)


def take_statuses(store: Store, given: GivenWorksheet, worksheet: Worksheet, in_download: dict[str, Attempt]) -> None:
    """A worksheet speaks of what had been handed in when it was downloaded, so an old one never overrules a newer."""
    key = files.digest([given.text])[:16]
    is_new = key not in store.shared.worksheets
    people = [person for person in store.people.values() if person.attempts]
    rows = match(worksheet, people).rows
    for person in people:
        if not (own := rows.get(person.student)):
            continue
        status, before = _status(own), (dict(person.statuses), person.unmatched_status)
        if is_new or not person.statuses or status == person.unmatched_status:
            _take_status(person, status, _attempt_meant(person, status, in_download.get(person.id)))
        if before != (person.statuses, person.unmatched_status):
            store.save(person)
    if is_new:
        store.shared.worksheets.append(key)
        store.save_shared()


def _take_status(person: Person, status: LmsStatus, attempt: Attempt) -> None:
    """An extension can make an attempt less late. A row that is later, with another date, is about another submission."""
    known = person.statuses.get(attempt.number)
    if known and known.seconds_late is not None and not known.is_draft:
        if status.seconds_late is None:
            return
        if status.seconds_late > known.seconds_late and status.submitted != known.submitted:
            person.unmatched_status = status
            return
    person.statuses[attempt.number], person.unmatched_status = status, None


def _status(rows: list[Row]) -> LmsStatus:
    """A team is as late as its least late member, since any of them may hold the extension."""
    known = [row.seconds_late for row in rows if row.seconds_late is not None]
    return LmsStatus(min(known, default=None), all(row.is_draft for row in rows), rows[0].submitted)


def _attempt_meant(person: Person, status: LmsStatus, in_download: Attempt | None) -> Attempt:
    """The newest that came through the LMS. A file sent another way is meant only if the row has become later."""
    newest = person.attempts[-1]
    through_lms = [attempt for attempt in person.attempts if attempt.lms or attempt is in_download]
    if not through_lms:
        return newest
    before = person.statuses.get(through_lms[-1].number)
    is_later = before is not None and (status.seconds_late or 0) > (before.seconds_late or 0)
    return newest if is_later else through_lms[-1]
