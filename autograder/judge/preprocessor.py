"""The names that a course's nbgrader_config.py holds."""

from autograder.plugin import HideTests, Judge

__all__ = ["HideTests", "Judge"]
