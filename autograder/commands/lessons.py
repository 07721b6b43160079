"""The steps of `lessons`."""

import tempfile
from pathlib import Path

from autograder import files
from autograder.course import HOMEWORK, add_homework
from autograder.errors import AutograderError
from autograder.model.pool import Pool
from autograder.publish.lessons import Lesson, site, worksheet
from autograder.release.handout import build_handout
from autograder.release.leaks import find_leaks
from autograder.release.masters import draft_master

SITE, WORKSHEET, KEY = "site/index.html", "worksheet.html", "worksheet-key.html"


def write_lessons(folder: Path) -> None:
    """Write the site, the worksheet and its key. Nothing is written if any of them holds a solution to the homework."""
    lessons = list(map(Lesson.read, files.lessons()))
    pages = {f"site/{name}": page for name, page in site(lessons).items()}
    pages |= {WORKSHEET: worksheet(lessons, with_key=False), KEY: worksheet(lessons, with_key=True)}
    if leaks := _leaks_in({name: page.encode() for name, page in pages.items()}):
        raise AutograderError("The lessons were not written:\n" + "\n".join(f"- {leak}" for leak in leaks))
    for name, page in pages.items():
        files.write(folder / name, page)


def _leaks_in(pages: dict[str, bytes]) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        course = add_homework(Path(scratch))
        drafts = [draft_master(course, HOMEWORK, path, Pool()) for path in course.source_notebooks(HOMEWORK)]
        return find_leaks(build_handout(pages, {}), drafts, course.marking_file(HOMEWORK), pages.keys())
