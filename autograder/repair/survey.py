"""Look over a download before anything is written, and stop if it cannot be what the instructor meant."""

from pathlib import Path

from autograder.errors import AutograderError
from autograder.intake.entries import opened
from autograder.model.assignment import Assignment
from autograder.model.submission import Submission
from autograder.repair.choose import repair

_SAMPLE = 20  # submissions
_FOREIGN_PER_MATCH = 4  # some students always hand in the wrong week's file


def require_this_assignment(source: Path, submissions: list[Submission], assignment: Assignment) -> None:
    """One wrong file is that student's mistake, and costs them no earlier attempt."""
    sample = submissions[:: max(1, len(submissions) // _SAMPLE)]
    matches, foreign = 0, []
    for submission in sample:
        repaired = repair(opened(submission.entries), assignment, submission.student)
        if len(submissions) == 1 and repaired.answered_copies > 1 and _is_one_zip(submission, source):
            raise AutograderError(
                f"{source} holds only {submission.entries[0].path}, with {repaired.answered_copies} filled-in notebooks. "
                "If that is the class, grade the zip itself. If it is one student's, put it in a folder named after them."
            )
        matches += bool(repaired.notebooks)
        foreign += [repaired.file_notes[-1]] if repaired.is_other_work else []
        if _FOREIGN_PER_MATCH * matches >= len(sample):
            return
    if len(foreign) > max(1, _FOREIGN_PER_MATCH * matches):
        raise AutograderError(
            f"{source} seems to be for another assignment, not {assignment.name}. For example: {foreign[0]} "
            "Nothing was changed. Check the download, and --assignment."
        )


def _is_one_zip(submission: Submission, source: Path) -> bool:
    return not (source / submission.student).is_dir() and [str(one.path) for one in submission.entries] == [
        f"{submission.student}.zip"
    ]
