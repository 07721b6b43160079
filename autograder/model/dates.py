"""Read the dates that instructors, nbgrader and Moodle write."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

lazy from dateutil import parser

_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d[ T]\d\d:\d\d[\d:.]*) *(?:([+-][\d:]+|Z)|([A-Za-z][\w/+-]*))?")


def read_moment(text: str) -> datetime | None:
    """A date and time such as "2027-01-02 23:59", with an optional offset or time zone; None for any other text."""
    if not (found := _MOMENT.fullmatch(text.strip())):
        return None
    time, offset, zone = found.groups("")
    try:
        moment = datetime.fromisoformat(time + offset)
        return moment.replace(tzinfo=ZoneInfo(zone)) if zone else moment
    except ValueError, OSError, ZoneInfoNotFoundError:
        return None


def read_worksheet_date(text: str) -> datetime | None:
    """A date in English words or in ISO form; None for any other, since 01/02 could be either of two days."""
    if not re.search(r"[A-Za-z]{3}.*\b\d{4}\b|\d{4}-\d\d-\d\d", text):
        return None
    try:
        return parser.parse(text, ignoretz=True)
    except ValueError, OverflowError:
        return None
