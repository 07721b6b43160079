"""Work out grades from the record, and keep nbgrader's gradebook in step with them."""

import logging
from collections.abc import Callable

lazy from nbgrader.plugins import LateSubmissionPlugin
lazy from nbgrader.preprocessors import AssignLatePenalties

from autograder.course import Course
from autograder.errors import AutograderError
from autograder.grades.grade import work_out
from autograder.grades.lateness import lateness_of
from autograder.model.assignment import Assignment
from autograder.model.facts import Person
from autograder.model.grade import Grade
from autograder.store import importer, view
from autograder.store.facts import Store
from autograder.store.gradebook import open_book

# A course's own rule, from nbgrader: given a student's id, a notebook's score and the seconds late, the points to take.
LatePlugin = Callable[[str, float, float], float | None]


def synchronise(store: Store, assignment: Assignment) -> list[Grade]:
    """Import what was typed in the gradebook, work out every grade, and show those there."""
    plugin, shown = late_plugin(store.course), {}
    with open_book(store.record, store.name) as book:
        store.catch_up()
        importer.take_due_date(store, book)
        submissions = book.read()
        for person in store.in_order():
            if not person.lms and (name := book.names.get(person.id)):
                person.full_name = name
                store.save(person)
            if actual := submissions.get(person.id):
                shown[person.id] = importer.take_up(store, assignment, person, book.baseline(person.id, actual), actual)
        store.commit()
        store.catch_up()
        book.write_due(store.shared.deadline)
        grades = [grade_of(store, assignment, person, plugin) for person in store.in_order()]
        for grade in grades:
            if grade.questions:
                view.show_grade(store, book, assignment, grade, shown.get(grade.person.id))
            elif grade.person.id in shown:
                book.remember(grade.person.id, shown[grade.person.id])
    view.fill_folders(store, grades)
    return grades


def grade_of(store: Store, assignment: Assignment, person: Person, plugin: LatePlugin | None) -> Grade:
    """One person's grade. A plug-in needs the points earned, so a late grade is worked out again with its answer."""
    results = store.results(person, assignment)
    grade = work_out(person, results, store.shared, assignment, {} if plugin else None)
    if plugin and grade.attempt and grade.earned:
        lateness = lateness_of(person, grade.attempt, store.shared, {})
        if lateness.overdue and lateness.by_plugin is not None:
            asked = {name: plugin(person.id, score, lateness.overdue) for name, score in grade.earned.items()}
            taken = {name: points for name, points in asked.items() if points is not None}
            return work_out(person, results, store.shared, assignment, taken)
    return grade


def late_plugin(course: Course) -> LatePlugin | None:
    """The course's own nbgrader plugin for late penalties, if it has one."""
    if not (course.config.AssignLatePenalties or course.config.LateSubmissionPlugin):
        return None
    step = AssignLatePenalties(config=course.config, log=logging.Logger("quiet", logging.ERROR))
    step.init_plugin()
    is_idle = step.plugin_class is LateSubmissionPlugin and step.plugin_inst.penalty_method == "none"

    def penalty(student: str, score: float, seconds_late: float) -> float | None:
        try:
            taken = step.plugin_inst.late_submission_penalty(student, score, seconds_late)
            return None if taken is None else float(taken)
        except Exception as error:
            raise AutograderError(f"The course's late-submission plugin failed on {student}: {error!r}") from error

    return None if is_idle else penalty
