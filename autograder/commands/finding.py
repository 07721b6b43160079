"""Find the person whom the instructor means by an id, a name or an address."""

import difflib

from nbgrader import api
from sqlalchemy import select

from autograder.errors import AutograderError
from autograder.lms.matching import words_of
from autograder.lms.sheet import Worksheet
from autograder.model.facts import Person
from autograder.model.people import MOODLE, Enrolment, Member, members_of
from autograder.model.submission import label, safe_id
from autograder.store.facts import Store
from autograder.store.gradebook import connected
from autograder.store.record import Record
from autograder.store.roster import all_enrolments, class_list


def in_gradebook(record: Record) -> list[Enrolment]:
    """nbgrader's own students. An id that we put there for an LMS is not one: it may be somebody else's next week."""
    ours = {safe_id(one.graded_as) for one in all_enrolments(record) if one.lms}
    query = select(api.Student.id, api.Student.first_name, api.Student.last_name, api.Student.email)
    with connected(record.course) as connection:
        return [
            Enrolment("", student, student, " ".join(filter(None, [first, last])), "", [address] if address else [])
            for student, first, last, address in connection.execute(query)
            if student not in ours
        ]


def person_called(wanted: str, store: Store, worksheet: Worksheet | None) -> Person:
    """Whose facts in this assignment are meant. Someone who has handed in nothing is new to the store."""
    if person := store.people.get(safe_id(wanted)):
        return person
    here = class_list(store, worksheet)
    teams = {one.graded_as for one in here if one.graded_as != one.student}
    here += [
        Enrolment(store.name, one.student, one.student, one.name, one.lms)
        for one in store.in_order()
        if one.student in teams
    ]
    elsewhere = [one for one in all_enrolments(store.record) if one.assignment != store.name]
    members = members_of(elsewhere + in_gradebook(store.record) + here)
    found = those_called(wanted, members, store.name)
    found = [member for member in found if any(one.assignment == store.name for one in member.enrolments)] or found
    if len(found) != 1:
        raise nobody_called(wanted, found, members, store.name)
    return _in_this_assignment(found[0], store, has_list=bool(worksheet) or any(one.lms for one in here))


def _in_this_assignment(member: Member, store: Store, *, has_list: bool) -> Person:
    line = next((one for one in member.enrolments if one.assignment == store.name), None)
    if line and line.graded_as not in ("", line.student):
        raise AutograderError(
            f"{member.name} is graded with {store.people[safe_id(line.graded_as)].label}. Adjust that team."
        )
    line = line or next((one for one in member.enrolments if one.lms != MOODLE and (one.lms or not has_list)), None)
    if line and line.graded_as:
        return store.people.get(safe_id(line.student)) or Person(line.student, full_name=line.name)
    if member.address and not has_list:  # the first worksheet will give their id
        return Person(member.address, full_name=member.name)
    raise AutograderError(
        f"It cannot be told who {member.label} is in {store.name}. Use their id there, or first pass that assignment's "
        "worksheet to `autograder export --worksheet FILE`."
    )


def those_called(wanted: str, members: list[Member], assignment: str | None = None) -> list[Member]:
    """Those with this id, in `assignment` if one is named; else those with this address, or else this name."""
    words, address = set(words_of(wanted)), wanted.strip().casefold()
    tests = [
        lambda one: (
            wanted in (one.student, safe_id(one.student))
            and (one.lms != MOODLE or assignment in (None, one.assignment))
        ),
        lambda one: address in map(str.casefold, one.addresses),
        lambda one: words and words == set(words_of(one.name)),
    ]
    for test in tests:
        if found := [member for member in members if any(map(test, member.enrolments))]:
            return found
    return []


def nobody_called(wanted: str, found: list[Member], members: list[Member], assignment: str | None) -> AutograderError:
    """The error for a name that fits nobody, or several. It offers the likeliest."""

    def shown(member: Member) -> str:
        own = [one for one in member.enrolments if one.assignment == assignment]
        return label(own[0].student, member.name) if own else member.label

    labels = list(map(shown, found)) or difflib.get_close_matches(wanted, list(map(shown, members)), 3, 0.4)
    hint = (
        f"Use what is in the brackets of one of these: {', '.join(labels)}." if labels else "Use an id from grades.csv."
    )
    return AutograderError(f"There is no single student called {wanted!r}. {hint}")
