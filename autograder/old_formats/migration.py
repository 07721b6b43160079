"""Move a course from formats 1 and 2 into the record.

Each assignment goes in as one transaction, and its old files are deleted only after that. So a kill costs only time.
"""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nbgrader.api import new_uuid

from autograder import files
from autograder.errors import AutograderError
from autograder.lms.worksheet import parse_worksheet
from autograder.model.assignment import Assignment, Master
from autograder.model.dates import read_worksheet_date
from autograder.model.facts import Person, Sighting
from autograder.old_formats import format_2
from autograder.old_formats.reading import OldFacts, read_worksheet
from autograder.old_formats.sources import update_source
from autograder.pycode import squeezed
from autograder.release import fingerprint
from autograder.sandbox.limits import Limits
from autograder.store import roster, snapshots
from autograder.store.facts import Store
from autograder.store.gradebook import open_book
from autograder.store.record import Record
lazy from autograder.old_formats import format_1
lazy from autograder.release.masters import draft_master

_CHECKED = "source-is-unchanged"
_OLD = [
    _CHECKED,
    "records",
    "records-of-format-1",
    "people",
    "files",
    "results",
    "class.json",
    "strays.json",
    "worksheet.json",
]
_TOO_NEW = '{"format": 3}'  # in assignment.json, it keeps release 0.2.0 from starting the assignment afresh


def migrate(record: Record) -> None:
    """Do nothing unless something in an old format is left."""
    course = record.course
    copies = format_2.copies_in_gradebook(course)
    states = [folder for folder in course.record.parent.iterdir() if folder.is_dir() and _is_old(folder)]
    for name in sorted({*copies, *(state.name for state in states)}):
        store, state = Store(record, name), course.state(name)
        if not store.is_known:
            is_first = (state / "records").is_dir()
            _take(store, format_1.read(store) if is_first else format_2.read(record, name, copies.get(name, {})))
        snapshots.take(course)
        files.write(state / "assignment.json", _TOO_NEW)
        for path in (state / old for old in _OLD):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    if copies:
        format_2.drop_copies(course)


def _is_old(state: Path) -> bool:
    assignment = state / "assignment.json"
    has_old_key = assignment.is_file() and assignment.stat().st_size != len(_TOO_NEW)
    return has_old_key or any((state / old).exists() for old in _OLD)


def _take(store: Store, old: OldFacts) -> None:
    course, name = store.course, store.name
    store.shared = replace(old.shared, adjustments=[], rubrics={}, worksheet=read_worksheet(course.state(name)))
    store.shared.began_without_repairs = bool(old.people)
    for adjustment in old.shared.adjustments:
        store.add(None, adjustment)
    for question, rubric in old.shared.rubrics.items():
        store.add_rubric(question, rubric)
    for person in old.people:
        _take_person(store, person)
    old_name = old.assignment.edition if old.assignment else ""
    checked = course.state(name) / _CHECKED
    if old.assignment and _is_todays_source(store, old.assignment):
        files.write(checked, "")  # after a kill, the source may have been updated already
    store.record.notices += update_source(course, name, lists_were_arrays=True)
    edition = old_name
    if old.assignment and checked.exists():
        edition = fingerprint.edition_of(fingerprint.of_source(course, name), old.assignment.pool)
    versions, limits = {"autograder": "0.2.0 or earlier"}, Limits.of(course.config).numbers()
    for person, attempt, result in old.results:
        result.edition = edition if result.edition == old_name else result.edition
        result.versions, result.limits = versions, limits
        result.hit_a_limit = any("grading carried on without it" in note for note in result.notes)
        store.add_result(store.people[person.id], attempt, result)
    if old.assignment:
        store.add_edition(replace(old.assignment, edition=edition, versions=versions))
    if old.people:
        store.shared.published = edition or "lost"
    with open_book(store.record, name) as book:  # first, since it can be written again but not worked out again
        book.remember_due(old.shared.due if old.shown else None)
        for person_id, shown in old.shown.items():
            book.remember(person_id, shown)
    worksheet = None
    with suppress(AutograderError):  # the next command that needs the worksheet says what is wrong with it
        worksheet = parse_worksheet(store.shared.worksheet, name) if store.shared.worksheet else None
        store.enrolments = roster.class_list(store, worksheet)
    store.enrolments = store.enrolments or roster.class_list(store, None)
    store.save(None)
    store.commit()


def _take_person(store: Store, old: Person) -> None:
    store.save(person := replace(old, attempts=[], sightings=[], adjustments=[], history=[], marks=[]))
    for attempt in old.attempts:
        status = old.statuses.get(attempt.number)
        store.add(person, attempt)
        store.add(
            person, Sighting(attempt.number, attempt.arrived, read_worksheet_date(status.submitted if status else ""))
        )
    for adjustment in old.adjustments:
        store.add(person, adjustment)
    for change in old.history:
        store.add(person, change)
    for mark in old.marks:
        store.add_mark(person, replace(mark, id=mark.id or new_uuid()))


def _is_todays_source(store: Store, old: Assignment) -> bool:
    """The old hash cannot be worked out again. If the source still has the same code and points, it is the same edition."""
    course, name = store.course, store.name
    try:
        todays = [draft_master(course, name, path, old.pool).master for path in course.source_notebooks(name)]
    except AutograderError:
        return False
    solved = any(slot.solution for master in old.masters for slot in master.slots)  # format 1 kept no solutions
    return _graded_parts(todays, solved=solved) == _graded_parts(old.masters, solved=solved)


def _graded_parts(masters: list[Master], *, solved: bool) -> list[tuple[str, str, float, str]]:
    parts = []
    for master in masters:
        for slot in filter(lambda slot: slot.kind == "code" or slot.is_question, master.slots):
            text = slot.solved if solved else slot.cell["source"]
            parts.append((master.name, slot.grade_id, slot.points, squeezed(text) if slot.kind == "code" else ""))
    return parts
