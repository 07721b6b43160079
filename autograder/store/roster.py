"""What a worksheet says about people and their attempts, and the class list that comes of it."""

from collections import Counter, defaultdict

from sqlalchemy import select

from autograder import files
from autograder.grades.attempts import in_order_handed_in
from autograder.lms import moodle
from autograder.lms.matching import Matching, match
from autograder.lms.sheet import Row, Worksheet
from autograder.model.as_json import from_json
from autograder.model.facts import Attempt, LmsStatus, Person
from autograder.model.people import Enrolment
from autograder.model.submission import safe_id
from autograder.store import tables
from autograder.store.facts import Store
from autograder.store.record import Record


def all_enrolments(record: Record) -> list[Enrolment]:
    """The class lists of every assignment, in the order of the assignments' names."""
    query = select(tables.enrolments.c.fact).order_by(tables.enrolments.c.assignment, tables.enrolments.c.number)
    with record.reading() as connection:
        return [from_json(Enrolment, fact) for fact in connection.scalars(query)]


def class_list(store: Store, worksheet: Worksheet | None) -> list[Enrolment]:
    """Everyone on the worksheet, and anyone else who has facts here. One who has left it keeps their earlier line."""
    people = [*store.in_order(), *store.excluded.values()]
    matching = match(worksheet, [one for one in people if one.attempts]) if worksheet else Matching()
    graded_as = {row: student for student, rows in matching.rows.items() for row in rows}
    uses = Counter(address.casefold() for row in worksheet.people for address in row.addresses) if worksheet else {}
    own_work = {person.student for person in people if person.attempts}
    lines = []
    for row in worksheet.people if worksheet else []:
        assert worksheet
        addresses = [one for one in row.addresses if uses[one.casefold()] == 1]  # a shared one identifies nobody
        work = graded_as.get(row, "" if row.id in own_work else row.id)  # that id may be a team's, or a stranger's
        lines.append(Enrolment(store.name, row.id, work, row.name, worksheet.lms, addresses))
    listed = {one.graded_as for one in lines}
    earlier = defaultdict(list)
    for one in filter(lambda one: one.addresses, store.enrolments):
        earlier[one.graded_as].append(one)
    for person in people:
        if person.student not in listed:
            own_line = Enrolment(store.name, person.student, person.student, person.shown_name, person.lms)
            lines += earlier[person.student] or [own_line]
    return lines


def enrol(store: Store, worksheet: Worksheet | None) -> None:
    """Bring the names and the class list up to date, and commit."""
    _take_names(store, worksheet)
    by_address = {address.casefold(): one for one in class_list(store, worksheet) for address in one.addresses}
    for person in [one for one in store.people.values() if not one.attempts]:
        if (line := by_address.get(person.student.casefold())) and line.graded_as not in ("", person.student):
            listed = store.people.get(safe_id(line.graded_as)) or Person(line.graded_as, full_name=line.name)
            store.hand_over(person, listed)
    store.enrolments = class_list(store, worksheet)
    store.save(None)
    store.commit()


def _take_names(store: Store, worksheet: Worksheet | None) -> None:
    """A file that came from outside the LMS has only an id. The roster gives it a name, and its feedback a way back."""
    people = [person for person in store.people.values() if person.attempts]
    names = match(worksheet, people).names if worksheet else {}
    listed = {row.id for row in worksheet.people} if worksheet else set()
    systems = {worksheet.lms} if worksheet else {person.lms for person in people} - {""}
    for person in people:
        person.full_name = names.get(person.student, person.full_name)
        is_listed = person.student in listed if worksheet else person.student.isdigit()
        if not person.lms and len(systems) == 1 and is_listed:
            (person.lms,) = systems
            if person.lms == moodle.NAME:
                person.feedback_path = moodle.page_for(person.shown_name, person.student)
        store.save(person)


def take_statuses(store: Store, worksheet: Worksheet, in_download: dict[str, Attempt]) -> None:
    """A worksheet speaks of what had been handed in when it was downloaded, so an old one never overrules a newer."""
    assert store.shared.worksheet
    key = files.digest([store.shared.worksheet.text])[:16]
    is_new = key not in store.shared.worksheets
    people = [person for person in store.people.values() if person.attempts]
    rows = match(worksheet, people).rows
    for person in filter(lambda person: person.student in rows, people):
        status = _status(rows[person.student])
        if is_new or not person.statuses or status == person.unmatched_status:
            _take_status(person, status, _attempt_meant(person, status, in_download.get(person.id)))
            store.save(person)
    if is_new:
        store.shared.worksheets.append(key)
        store.save(None)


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
    in_order = in_order_handed_in(person)
    newest = in_order[-1]
    through_lms = [attempt for attempt in in_order if attempt.lms or attempt is in_download]
    if not through_lms:
        return newest
    before = person.statuses.get(through_lms[-1].number)
    is_later = before is not None and (status.seconds_late or 0) > (before.seconds_late or 0)
    return newest if is_later else through_lms[-1]
