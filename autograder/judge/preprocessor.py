"""The names that a course's nbgrader_config.py holds."""

from autograder.plugin import FillIn, HideTests, Judge

__all__ = ["FillIn", "HideTests", "Judge"]
