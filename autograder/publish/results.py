"""Write results/ASSIGNMENT from the grades."""

from dataclasses import dataclass
from pathlib import Path

from autograder import files
from autograder.lms.matching import Matching, match
from autograder.lms.sheet import Worksheet
from autograder.model.assignment import Assignment
from autograder.model.facts import Change, Person, standing
from autograder.model.grade import Grade
from autograder.model.people import MOODLE, Member
from autograder.model.rubric import rubric_in_source
from autograder.publish import tables
from autograder.publish.changes import changes_csv, note_changes, rescaling
from autograder.publish.feedback import write_feedback
from autograder.publish.report import report_html
from autograder.publish.term import term_csv
from autograder.publish.variants import odd_ids
from autograder.similar.pairs import Pair
from autograder.similar.survey import look_alikes
from autograder.store.facts import Store


@dataclass
class Published:
    """What was written, and what the instructor should be told."""

    folder: Path
    assignment: Assignment
    grades: list[Grade]
    worksheet: Worksheet | None
    problems: list[str]
    pairs: list[Pair]
    changes: list[tuple[Person, Change]]


def publish(
    store: Store,
    assignment: Assignment,
    grades: list[Grade],
    worksheet: Worksheet | None,
    without: Member | None = None,
) -> Published:
    """Record what has changed, and then write every file. `without` is somebody who is being erased."""
    folder, rescaled = store.course.results(store.name), rescaling(grades, assignment)
    changes = note_changes(store, grades, assignment)
    store.shared.published = assignment.edition
    store.save(None)
    store.commit()
    strays = [f"{stray}." for listed in store.shared.strays.values() for stray in listed]
    problems = assignment.warnings + list(dict.fromkeys(strays)) + _outdated_rubrics(assignment, store)
    problems += _unplaced_adjustments(store)
    handed_in = [one for one in grades if one.attempt]
    matching = match(worksheet, [one.person for one in handed_in]) if worksheet else Matching()
    if worksheet:
        text, about_upload = tables.filled(worksheet, matching, handed_in, assignment)
        files.write(folder / "worksheet.csv", text)
        problems += matching.problems + about_upload + worksheet.advice
        # Someone with nothing handed in is known to us if they have an adjustment, or a score from plain nbgrader.
        absent = {one.person.student: one for one in grades if not one.attempt}
        listed = {row.id: Grade(Person(row.id, full_name=row.name), "missing") for row in matching.missing}
        grades = handed_in + [one for student, one in (listed | absent).items() if student not in store.excluded]
    else:
        (folder / "worksheet.csv").unlink(missing_ok=True)
    about_ids = odd_ids(handed_in, matching)
    problems += dict.fromkeys(line for lines in about_ids.values() for line in lines)
    problems += write_feedback(folder, store, assignment, grades)
    files.write(folder / "grades.csv", tables.grades_csv(grades, assignment, about_ids))
    pairs = look_alikes(store, assignment, handed_in, matching)
    files.write(folder / "similar.csv", tables.similar_csv(pairs, store.people))
    files.write(folder / "report.html", report_html(grades, assignment, problems, pairs))
    files.write(folder.parent / "term.csv", term_csv(store.record, without))
    files.write(folder / "changes.csv", changes_csv([*store.people.values(), *store.excluded.values()]))
    return Published(folder, assignment, grades, worksheet, problems + rescaled + store.record.notices, pairs, changes)


def _unplaced_adjustments(store: Store) -> list[str]:
    """Those that were made by address before this assignment had a class list, and that no worksheet has placed since."""
    is_from_moodle = any(person.lms == MOODLE for person in store.people.values())
    return [
        f"The adjustments for {person.label} apply to nobody yet. Pass a worksheet that has that address."
        for person in store.people.values()
        if is_from_moodle and "@" in person.student and not person.attempts and standing(person.adjustments)
    ]


def _outdated_rubrics(assignment: Assignment, store: Store) -> list[str]:
    return [
        f"The source's rubric for “{assignment.titles[question]}” has changed since marking began, and the desk's still "
        "counts. Make the change there, and save it: autograder review"
        for question, rubric in store.shared.rubrics.items()
        if question in assignment.questions and rubric.source != rubric_in_source(assignment.questions[question]).source
    ]
