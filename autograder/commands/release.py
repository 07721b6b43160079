"""The steps of `release`."""

from autograder import files
from autograder.commands.opening import working_on
from autograder.course import Course
from autograder.model.assignment import Assignment
from autograder.old_formats.sources import update_source
from autograder.release.variants import Wanted
from autograder.sandbox.limits import Limits
from autograder.sandbox.runner import Runner
from autograder.sandbox.steps import steps_of
from autograder.store.facts import Store
lazy from autograder.publish.solutions import solutions_html
lazy from autograder.release.prepare import prepare
lazy from autograder.release.reference import solved_cells


def release(course: Course, name: str, wanted: Wanted | None = None, *, solutions: bool = False) -> Assignment:
    """Check and release an assignment. Its own code is confined where it can be, so that what would fail later fails now."""
    with Runner(course, name, Limits.of(course.config), "if possible") as runner:
        runner.warm_up()  # its libraries load while ours do
        with working_on(course) as record:
            record.notices += update_source(course, name)
            assignment = prepare(Store(record, name), runner, strict=True, hand_out=True, wanted=wanted)
            assignment.remarks[:0] = record.notices
            page = course.results(name) / "solutions.html"
            if solutions or page.exists():  # an earlier page must not outlive its source
                runs = runner.run_own([steps_of(solved_cells(master), master) for master in assignment.masters])
                files.write(page, solutions_html(assignment, runs, course.support_files(name)))
            return assignment
