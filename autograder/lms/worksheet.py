"""Read the instructor's worksheet, whichever LMS it is from, and remember it for later commands."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from autograder import files
from autograder.errors import AutograderError
from autograder.lms import canvas, moodle, sheet
from autograder.lms.matching import HandIn, match
from autograder.lms.sheet import Columns, Worksheet

MAX_MB = 50


def choose_worksheet(
    state: Path, assignment: str, path: Path | None, columns: Columns, hand_ins: Sequence[HandIn]
) -> Worksheet | None:
    """The worksheet at `path` or, with no path, the last one given for this assignment."""
    remembered = state / "worksheet.json"
    if path:
        text = _read(path)
    elif remembered.is_file():
        stored = json.loads(remembered.read_bytes())
        text, columns = stored["text"], Columns(columns.grade or stored["grade"], columns.comment or stored["comment"])
    else:
        return None
    for rows in sheet.readings(text):
        if worksheet := canvas.read_gradebook(rows, assignment, columns) or moodle.read_worksheet(rows, columns):
            match(worksheet, hand_ins)  # refuses another assignment's
            files.write(remembered, json.dumps({"text": text, **asdict(columns)}))
            return worksheet
    raise AutograderError(
        f"{path} is neither Moodle's grading worksheet (with identifiers such as “Participant 101”) nor Canvas's gradebook "
        "(with the columns Student and ID)."
    )


def _read(path: Path) -> str:
    if not path.is_file():
        raise AutograderError(f"There is no worksheet at {path}.")
    if path.stat().st_size > MAX_MB * 2**20:
        raise AutograderError(f"{path} is larger than the limit of {MAX_MB} MB for a worksheet.")
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise AutograderError(
            f"{path} is not UTF-8 text. Use the file as it was downloaded, or save it as “CSV UTF-8”."
        ) from None
