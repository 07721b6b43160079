"""What a marking file imports. Courses name this path; the code is in `scoring.marking_file`."""

from autograder.scoring.marking_file import Edit, Method, Part, Question, Reference, Repairs
from classeval.checks.compare import Slip

__all__ = ["Edit", "Method", "Part", "Question", "Reference", "Repairs", "Slip"]
