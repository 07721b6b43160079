"""The steps of `forget`: erase one person from every assignment. Until the last step, a killed run can be repeated."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from nbgrader.utils import rmtree

from autograder.commands.export import choose_worksheet
from autograder.commands.finding import in_gradebook, nobody_called, those_called
from autograder.commands.grades import grade_of, late_plugin
from autograder.commands.opening import working_on
from autograder.course import Course
from autograder.lms.matching import words_of
from autograder.lms.sheet import as_csv
from autograder.model.facts import Person
from autograder.model.people import Enrolment, Member, members_of
from autograder.model.submission import safe_id
from autograder.publish.results import publish
from autograder.similar.survey import cache_of
from autograder.store import erasing
from autograder.store.facts import Store
from autograder.store.record import Record
from autograder.store.roster import all_enrolments


@dataclass
class Traces:
    """What one assignment holds of the person. `work` is theirs alone; a team's stays with its other members."""

    store: Store
    lines: list[Enrolment]
    work: list[Person]
    teams: list[Person]
    folders: list[Path] = field(default_factory=list)


def forget(course: Course, wanted: str, assignment: str | None, agrees: Callable[[Member, list[Traces]], bool]) -> bool:
    """Erase whoever has this id, name or address, if the instructor `agrees` to what will go. Returns whether they did."""
    with working_on(course) as record:
        enrolments = all_enrolments(record) + in_gradebook(record)
        members = members_of(enrolments)
        found = those_called(wanted, members, assignment)
        if len(found) != 1:
            raise nobody_called(wanted, found, members, assignment)
        names = sorted({*course.assignments(), *erasing.assignments_in(record)})
        traces = [one for name in names if (one := _traces_of(found[0], Store(record, name)))]
        if not agrees(found[0], traces):
            return False
        _erase(record, found[0], traces)
        return True


def _traces_of(member: Member, store: Store) -> Traces | None:
    lines = [one for one in member.enrolments if one.assignment == store.name]
    others = {one.graded_as for one in store.enrolments if one not in lines}
    ids = {one.graded_as for one in lines} - {""}
    ids |= {
        one.student for one in member.enrolments if not one.lms
    } - others  # nbgrader's ids hold for the whole course
    people = [store.people.get(safe_id(student), Person(student)) for student in sorted(ids)]
    work = [person for person in people if person.student not in others]
    traces = Traces(store, lines, work, [person for person in people if person.student in others])
    for person in work:
        steps = [store.course.folder(step, store.name, person.id) for step in ("submitted", "autograded", "feedback")]
        traces.folders += filter(Path.exists, [*steps, store.course.state(store.name) / "earlier" / person.id])
    return traces if lines or traces.folders or work else None


def _erase(record: Record, member: Member, traces: list[Traces]) -> None:
    own_ids = [one.student for one in member.enrolments if not one.lms]
    erasing.from_gradebook(record, [(one.store.name, person.id) for one in traces for person in one.work], own_ids)
    for log in record.course.log.parent.glob(f"{record.course.log.name}*"):
        log.unlink()
    for one in traces:
        for folder in one.folders:
            rmtree(str(folder))
            if not any(folder.parent.iterdir()):
                folder.parent.rmdir()
        for person in one.work:
            one.store.people.pop(person.id, None)
        _publish_without(one, member)
    erasing.from_record(record, [(one.store.name, [person.id for person in one.work], one.lines) for one in traces])
    for one in traces:
        if (changes := record.course.results(one.store.name) / "changes.csv").exists():
            changes.touch()  # an open desk then reads the class again


def _publish_without(traces: Traces, member: Member) -> None:
    """With the edition that was last published, so that a source which has changed since is no obstacle."""
    store, shared = traces.store, traces.store.shared
    if (worksheet := choose_worksheet(store)) and shared.worksheet:
        theirs = {row.position for row in worksheet.people if row.id in {one.student for one in traces.lines}}
        text = as_csv([row for position, row in enumerate(worksheet.rows) if position not in theirs])
        shared.worksheet = replace(shared.worksheet, text=text) if len(theirs) < len(worksheet.people) else None
    shared.strays = {where: [one for one in found if not _names(one, member)] for where, found in shared.strays.items()}
    store.save(None)
    store.commit()
    cache_of(store).unlink(missing_ok=True)
    shutil.rmtree(store.course.state(store.name) / "incoming", ignore_errors=True)  # what a killed run may have left
    if assignment := store.edition(edition=shared.published):
        excluded = store.course.excluded_students
        store.excluded = {one: store.people.pop(one) for one in excluded if one in store.people}
        plugin = late_plugin(store.course)
        grades = [grade_of(store, assignment, person, plugin) for person in store.in_order()]
        publish(store, assignment, grades, choose_worksheet(store), without=member)


def _names(line: str, member: Member) -> bool:
    """Whether a line about a stray file may name this person."""
    words = set(words_of(line.translate(str.maketrans("_/.()", "     "))))
    known = [text for one in member.enrolments for text in (one.student, one.name) if text]
    return any(set(words_of(text)) <= words for text in known) or bool(member.address and member.address in line)
