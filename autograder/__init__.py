"""The instructor's side of classeval: release, grade, review and export."""

from autograder import hooks

hooks.skip_the_parser_of_urls()
