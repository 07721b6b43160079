"""Read the instructor's worksheet, whichever LMS it is from."""

from pathlib import Path

from autograder.errors import AutograderError
from autograder.files import MB
from autograder.lms import canvas, moodle_worksheet, sheet
from autograder.lms.sheet import Columns, Worksheet
from autograder.model.facts import GivenWorksheet

MAX_MB = 50


def parse_worksheet(given: GivenWorksheet, assignment: str, name: object = "The remembered worksheet") -> Worksheet:
    """A worksheet's rows, understood. `name` is what to call it in an error."""
    columns = Columns(given.grade, given.comment)
    for rows in sheet.readings(given.text):
        worksheet = canvas.read_gradebook(rows, assignment, columns) or moodle_worksheet.read_worksheet(rows, columns)
        if worksheet:
            return worksheet
    raise AutograderError(
        f"{name} is neither Moodle's grading worksheet (with identifiers such as “Participant 101”) nor Canvas's gradebook "
        "(with the columns Student and ID)."
    )


def read_text(path: Path) -> str:
    """A worksheet file's text."""
    if not path.is_file():
        raise AutograderError(f"There is no worksheet at {path}.")
    if path.stat().st_size > MAX_MB * MB:
        raise AutograderError(f"{path} is larger than the limit of {MAX_MB} MB for a worksheet.")
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise AutograderError(
            f"{path} is not UTF-8 text. Use the file as it was downloaded, or save it as “CSV UTF-8”."
        ) from None
