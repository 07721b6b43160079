"""What a marking file imports. Courses name this path; the code is in `marking_file`."""

from autograder.judge.marking_file import Edit, Method, Part, Question, Reference
from classeval.checks.compare import Slip

__all__ = ["Edit", "Method", "Part", "Question", "Reference", "Slip"]
