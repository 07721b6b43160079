"""Decide whose each submission is, and keep every new attempt."""

from collections.abc import Sequence
from pathlib import Path

from autograder import files
from autograder.commands.finding import in_gradebook
from autograder.intake.entries import opened
from autograder.intake.owners import Roster, name_owners
from autograder.lms.matching import Matching, match
from autograder.lms.sheet import Worksheet
from autograder.model.assignment import Assignment
from autograder.model.dates import read_worksheet_date
from autograder.model.facts import Attempt, File, Person
from autograder.model.submission import Submission, label, safe_id
from autograder.repair.choose import repair
from autograder.store import attempts, roster
from autograder.store.facts import Store


def take_in(
    store: Store,
    assignment: Assignment,
    source: Path | None,
    submissions: list[Submission],
    strays: list[str],
    worksheet: Worksheet | None,
    *,
    is_fresh: bool,
) -> dict[str, Attempt]:
    """Returns the attempt that each submission is, by id. A fresh worksheet has the dates of these very files."""
    if submissions and not submissions[0].lms:
        names = [assignment.name, *(master.name for master in assignment.masters)]
        submissions, unnamed = name_owners(submissions, _roster(store, worksheet), names)
        strays = strays + unnamed
    hand_ins: Sequence[Submission | Person] = submissions or [one for one in store.people.values() if one.attempts]
    matching = match(worksheet, hand_ins) if worksheet else Matching()  # refuses another assignment's
    in_submitted = [] if source else store.course.student_folders("submitted", store.name)
    ids = [safe_id(student) for student in [*(one.student for one in submissions), *in_submitted]]
    refused = store.course.refused_students(ids)
    attempts.receive_submitted(store, {*store.people, *ids} - refused.keys())
    arrived, origin = {}, source.resolve().name if source else ""
    for submission in submissions:
        if safe_id(submission.student) not in refused:
            rows = matching.rows.get(submission.student) if is_fresh and submission.lms else None
            kept = attempts.keep_files(store, submission.entries)
            _recognise_repacked(store, assignment, submission, kept)
            submitted = read_worksheet_date(rows[0].submitted) if rows else None
            arrived[safe_id(submission.student)] = attempts.receive(store, submission, kept, origin, submitted)
    shown = {safe_id(one.student): one.name for one in submissions}
    strays = strays + [f"{label(one, shown.get(one, ''))} was not graded: {why}" for one, why in refused.items() if why]
    store.shared.strays[files.digest([str(source.resolve()) if source else ""])[:16]] = strays
    return arrived


def _roster(store: Store, worksheet: Worksheet | None) -> Roster:
    listed = roster.class_list(store, worksheet)
    is_from_lms = any(attempt.lms for person in store.people.values() for attempt in person.attempts)
    others = [] if worksheet or is_from_lms else in_gradebook(store.record)
    return Roster(listed + others, is_complete=worksheet is not None, is_from_lms=is_from_lms)


def _recognise_repacked(store: Store, assignment: Assignment, submission: Submission, kept: list[File]) -> None:
    """Work that we have already, in another zip or folder, is no new attempt."""
    person, key = store.people.get(safe_id(submission.student)), attempts.hash_of(kept)
    if not person or not person.attempts or key in person.seen:
        return
    repaired = repair(opened(submission.entries), assignment, submission.student)
    hashes = {path: files.digest([content]) for path, content in (repaired.own_files | repaired.originals).items()}
    number = person.seen.get(attempts.hash_as_filed(hashes))
    if number and repaired.notebooks and set(repaired.doubts) <= set(person.attempts[number - 1].doubts):
        person.seen[key] = number
        store.save(person)
