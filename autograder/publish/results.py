"""Write results/ASSIGNMENT from the grades."""

from dataclasses import dataclass, field
from pathlib import Path

from autograder import files
from autograder.lms.matching import Matching, match
from autograder.lms.sheet import Worksheet
from autograder.model.assignment import Assignment
from autograder.model.facts import Change, Person
from autograder.model.grade import Grade
from autograder.model.rubric import rubric_in_source
from autograder.publish import tables
from autograder.publish.feedback import write_feedback
from autograder.publish.report import report_html
from autograder.publish.variants import odd_ids
from autograder.similar.pairs import Pair
from autograder.similar.survey import look_alikes
from autograder.store.folder import Store


@dataclass
class Published:
    """What was written, and what the instructor should be told."""

    folder: Path
    assignment: Assignment
    grades: list[Grade]
    worksheet: Worksheet | None
    problems: list[str]
    pairs: list[Pair]
    changes: list[tuple[Person, Change]] = field(default_factory=list)


def publish(
    folder: Path, assignment: Assignment, store: Store, grades: list[Grade], worksheet: Worksheet | None
) -> Published:
    """Everything but changes.csv, which can only be written once these are out."""
    strays = [f"{stray}." for listed in store.shared.strays.values() for stray in listed]
    problems = assignment.warnings + list(dict.fromkeys(strays)) + _outdated_rubrics(assignment, store)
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
    about_ids = odd_ids(handed_in, matching)
    problems += dict.fromkeys(line for lines in about_ids.values() for line in lines)
    problems += write_feedback(folder, store, assignment, grades)
    files.write(folder / "grades.csv", tables.grades_csv(grades, assignment, about_ids))
    pairs = look_alikes(store, assignment, handed_in, matching)
    files.write(folder / "similar.csv", tables.similar_csv(pairs, store.people))
    files.write(folder / "report.html", report_html(grades, assignment, problems, pairs))
    return Published(folder, assignment, grades, worksheet, problems, pairs)


def _outdated_rubrics(assignment: Assignment, store: Store) -> list[str]:
    return [
        f"The source's rubric for “{assignment.titles[question]}” has changed since marking began, and the desk's still "
        "counts. Make the change there, and save it: autograder review"
        for question, rubric in store.shared.rubrics.items()
        if question in assignment.questions and rubric.source != rubric_in_source(assignment.questions[question]).source
    ]
