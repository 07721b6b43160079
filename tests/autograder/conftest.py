"""A course that is part of the way through a term."""

import pytest
from support import download, edited, grade, statuses
from term import ON_TIME


@pytest.fixture
def week(quiz, solved_quiz, tmp_path):
    """101 has 9, 102 has 5, and 103 has handed in nothing. Calling it repeats the week's command."""
    files = download(tmp_path / "download.zip", {101: solved_quiz, 102: edited(solved_quiz, root="")})
    sheet = statuses(tmp_path / "w.csv", {101: ON_TIME, 102: ON_TIME, 103: "No submission"})
    grade(quiz, files, worksheet=sheet)
    return lambda **options: grade(quiz, files, worksheet=sheet, **options)
