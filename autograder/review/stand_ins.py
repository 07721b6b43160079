"""Code that was written for a student's own wrong model may not run on the reference's, and then cannot be checked."""

from autograder.scoring.examiner import Examined


def lost_on_a_stand_in(examined: Examined) -> dict[str, str]:
    """For each such test, a sentence that says so. By nbgrader id. A number or a table is followed through instead."""
    replaced = {name for outcome in examined.outcomes for name in outcome.replaced}
    objects = [
        name
        for key in examined.master.key.values()
        for name, report in key.reports.items()
        if name in replaced and not report.is_whole and report.inputs is None
    ]
    reason = "A later answer builds on your {}, which is not right, and does not run on the reference's."
    return {test: reason.format(name) for name in objects for test in examined.needs_own_values}
