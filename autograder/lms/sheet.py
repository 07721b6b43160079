"""What Moodle's worksheet and Canvas's gradebook have in common: a CSV with a row per person and a grade to fill in."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.errors import AutograderError
from autograder.model.submission import label

Rows = list[list[str]]


@dataclass(frozen=True)
class Columns:
    """Headings that the instructor has named, where they cannot be told."""

    grade: str | None = None
    comment: str | None = None


@dataclass(frozen=True)
class Row:
    """One row of a worksheet. `teams` are the cells that could name a team, in `folded` form."""

    id: str
    name: str
    position: int  # in the table, whose header is 0
    teams: frozenset[str] = frozenset()
    is_locked: bool | None = False  # None if the worksheet's word for that is not one that we know
    is_draft: bool = False
    seconds_late: float | None = None  # None if the row does not say, or says it in words that we do not know
    submitted: str = ""  # when, as the LMS wrote it
    team: str = ""  # from a column that is known to name teams
    addresses: tuple[str, ...] = ()  # for e-mail

    @property
    def label(self) -> str:
        """The student as a person would look for them."""
        return label(self.id, self.name)


@dataclass(frozen=True)
class Posting:
    """What we have for one row: a grade on the worksheet's scale, if it is final, and a comment as plain text."""

    person: Row
    grade: float | None
    comment: str


@dataclass(frozen=True)
class Worksheet:
    """The instructor's own table, header first."""

    lms: str
    rows: Rows
    people: list[Row]
    grade: int
    maximum: float | None
    comment: int | None = None
    advice: list[str] = field(default_factory=list)
    anonymous: str = ""  # in `folded` form, the name that blind marking gives to everyone

    def grade_of(self, person: Row) -> str:
        """The grade that the LMS held when the worksheet was downloaded."""
        return self.rows[person.position][self.grade].strip()

    def news_of(self, posting: Posting) -> list[str]:
        """What to tell the instructor about a grade that the LMS already holds."""
        old, who = self.grade_of(posting.person), posting.person.label
        if not old or (posting.grade is not None and number(old) == round(posting.grade, 2)):
            return []
        if posting.grade is None:
            return [f"{who} has no final score here, and keeps the {old} that {self.lms} has."]
        return [f"{who}: the upload replaces the {old} that {self.lms} has with {posting.grade:.2f}."]


def readings(text: str) -> Iterator[Rows]:
    """The table under each separator that spreadsheets use, without its empty rows."""
    csv.field_size_limit(len(text) + 1_000_000)  # an online-text submission is one cell
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        yield [row for row in rows if any(cell.strip() for cell in row)]


def squared(rows: Rows) -> Rows:
    """Every row as wide as the header, without the empty columns that a spreadsheet adds at either side."""
    header, *body = rows
    named = [column for column, heading in enumerate(header) if heading.strip()]
    for row in body:
        if any(cell.strip() for cell in row[named[-1] + 1 :]):
            raise AutograderError(
                f"The worksheet's row for {row[named[0]]!r} has more cells than the header. Download it again."
            )
    return [[row[column] if column < len(row) else "" for column in range(named[0], named[-1] + 1)] for row in rows]


def folded(text: str) -> str:
    """Letters and digits only, in one case, for comparing headings and names."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def addresses_in(row: list[str]) -> tuple[str, ...]:
    """The cells that are an e-mail address, whatever their column is called."""
    found = [cell.strip() for cell in row if re.fullmatch(r"\s*[^\s@]{1,64}@[^\s@]{3,255}\s*", cell)]
    return tuple({address.casefold(): address for address in found}.values())


def number(cell: str) -> float | None:
    """A number with a dot or a comma as its decimal mark, or None."""
    return float(cell.replace(",", ".")) if re.fullmatch(r"\s*\d+([.,]\d+)?([eE][+-]?\d\d?)?\s*", cell) else None


def maximum_in(cell: str) -> float:
    """The highest grade, refusing a spelling that could be out by a factor of a thousand."""
    if not (value := number(cell)) or re.fullmatch(r"\s*[1-9]\d{0,2}[.,]\d{3}\s*", cell):
        raise AutograderError(
            f"Cannot tell the worksheet's maximum grade from {cell!r}. Write it as a plain number, such as 100."
        )
    return value


def named_column(header: list[str], name: str, option: str) -> int:
    """The column that an option names."""
    found = [column for column, heading in enumerate(header) if folded(heading) == folded(name)]
    if len(found) != 1:
        raise AutograderError(
            f"{option} {name!r} must match exactly one of the worksheet's columns: {', '.join(header)}."
        )
    return found[0]


def cannot_tell_grade(header: list[str]) -> AutograderError:
    """The error that offers the option."""
    return AutograderError(
        "Cannot tell which column of the worksheet takes the grade. Name it with --grade-column. The "
        f"columns: {', '.join(header)}."
    )


def as_csv(rows: Rows) -> str:
    """Comma-separated text."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
