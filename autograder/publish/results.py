"""Write results/ASSIGNMENT."""

import json
from dataclasses import dataclass
from pathlib import Path

from autograder import files
from autograder.course import Course
from autograder.lms.matching import match
from autograder.lms.sheet import Worksheet
from autograder.model.assignment import Assignment
from autograder.publish import tables
from autograder.publish.feedback import write_feedback
from autograder.publish.report import report_html
from autograder.publish.standings import Standing, read_standings
from autograder.store.records import Record


@dataclass(frozen=True)
class Published:
    """What was written, and what the instructor should be told."""

    folder: Path
    assignment: Assignment
    standings: list[Standing]
    worksheet: Worksheet | None
    problems: list[str]


def publish(course: Course, assignment: Assignment, worksheet: Worksheet | None, strays: list[str] | None) -> Published:
    """`strays` are the files of the latest download that belong to nobody; None keeps the list from before."""
    folder, remembered = course.results(assignment.name), course.state(assignment.name) / "strays.json"
    if strays is not None:
        files.write(remembered, json.dumps(strays))
    problems = [f"{stray}." for stray in json.loads(remembered.read_bytes())] if remembered.is_file() else []
    standings = read_standings(course, assignment)
    if worksheet:
        matching = match(worksheet, [one.record for one in standings])
        for one in standings:
            one.record.name = matching.names.get(one.record.student, one.record.name)
            if any(person.is_draft for person in matching.rows.get(one.record.student, [])):
                one.notes = [*one.notes, "Moodle has this as a draft that was never submitted."]
        text, about_upload = tables.filled(worksheet, matching, standings, assignment)
        files.write(folder / "worksheet.csv", text)
        problems += matching.problems + about_upload + worksheet.advice
        standings += [Standing(Record(person.id, person.name), "missing") for person in matching.missing]
    problems += write_feedback(folder / "feedback.zip", course, assignment, standings)
    files.write(folder / "grades.csv", tables.grades_csv(standings, assignment))
    files.write(folder / "report.html", report_html(standings, assignment, problems))
    return Published(folder, assignment, standings, worksheet, problems)
