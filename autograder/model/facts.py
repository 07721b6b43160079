"""What a course remembers about one assignment. Everything else, grades included, is worked out from these."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from autograder import files
from autograder.model.pool import Pool
from autograder.model.rubric import Rubric
from autograder.model.submission import label, safe_id
from autograder.model.verdict import Finding

DAY = 86_400  # seconds


def now() -> datetime:
    """The local time, with its offset."""
    return datetime.now().astimezone().replace(microsecond=0)


@dataclass(frozen=True)
class File:
    """One file as it was handed in. Its bytes are kept apart, under their `hash`, unless it was refused."""

    path: str
    hash: str
    refused: str = ""
    version: int = 0


@dataclass(frozen=True)
class Attempt:
    """One distinct set of files from one person. It never changes."""

    number: int
    arrived: datetime
    origin: str  # the name of the download, folder or file
    lms: str  # if the files were named by one
    files: list[File]
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Sighting:
    """One arrival of an attempt's files, with the LMS's dates for them. Each kind of date has a time zone of its own."""

    attempt: int
    when: datetime
    submitted: datetime | None = None  # on the worksheet that came with the download
    zipped: datetime | None = None  # of the files in the download


@dataclass(frozen=True)
class LmsStatus:
    """What a worksheet said about an attempt."""

    seconds_late: float | None  # None if that could not be read
    is_draft: bool = False
    submitted: str = ""  # when, as the LMS wrote it


@dataclass(frozen=True)
class Scored:
    """One question of an automatic result."""

    score: float | None  # None leaves it to a marker
    answer: str  # a hash of the student's work on it
    findings: list[Finding] = field(default_factory=list)
    held: bool = False  # whether a person must confirm the score
    why_held: str = ""  # or why there is none

    @property
    def group(self) -> str:
        """A key that wrong answers share if they have the same values and the same kinds of repair. Else blank."""
        about_values = [one for one in self.findings if one.slip or one.value_hash or one.answer or one.repair_kinds]
        if self.held or self.score is None or not about_values:
            return ""
        return files.digest(
            sorted(f"{one.name} {one.slip or one.value_hash or one.answer} {one.repair_kinds}" for one in about_values)
        )[:16]


@dataclass
class Result:
    """What running one attempt gave, with all that made it. Once it is stored, it never changes."""

    edition: str
    state: Literal["scored", "unreadable", "failed"]
    notes: list[str] = field(default_factory=list)  # for the student and the instructor
    staff_notes: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)  # the notebooks that were not handed in
    questions: dict[str, Scored] = field(default_factory=dict)
    notebooks: dict[str, str] = field(default_factory=dict)  # the hash of each autograded notebook, by name
    files: dict[str, str] = field(default_factory=dict)  # the hash of each file that belongs in submitted/, by path
    my_id: str = ""
    variant: int = 0  # the one that `my_id` picks; 0 if it picks none
    fits_variant: int = 0  # another, whose numbers the answers have
    is_blank: bool = False  # no answer cell was filled in
    versions: dict[str, str] = field(default_factory=dict)  # of Python, the libraries and our own code
    limits: dict[str, float] = field(default_factory=dict)
    hit_a_limit: bool = False

    @property
    def is_provisional(self) -> bool:
        """Whether the grader was at fault, so that the next `grade` tries again."""
        return self.state == "failed" or bool(self.staff_notes)


@dataclass(frozen=True)
class Mark:
    """What a marker gave one answer. A later mark for the same answer takes its place."""

    question: str
    answer: str  # as in `Scored` or, in a mark for a whole group, its `group`
    attempt: int  # 0 if it is not known
    out_of: float  # the question's points at the time
    auto: float | None  # the automatic score at the time
    when: datetime
    score: float | None = None
    extra: float | None = None
    accepts_auto: bool = False
    comments: dict[str, str] = field(default_factory=dict)  # by the cell whose comment box it is
    items: list[str] | None = None  # the rubric items ticked. Then `score` is only what they came to at the time.
    rubric_version: int = 0  # of the rubric that the marker saw
    marker: str = ""  # blank in Formgrader
    id: str = ""
    undoes: str = ""  # the id of a mark that this takes back. It is then no mark itself.


def standing_marks(marks: list[Mark]) -> dict[str, list[Mark]]:
    """Those that have not been taken back, by question, oldest first."""
    undone = {mark.undoes for mark in marks if mark.undoes}
    by_question: dict[str, list[Mark]] = {}
    for mark in marks:
        if not mark.undoes and mark.id not in undone:
            by_question.setdefault(mark.question, []).append(mark)
    return by_question


# The subject of "days_late" is an attempt's number, and that of "excuse" a question. The others have none.
# The amount of "due" is a POSIX time.
AdjustmentKind = Literal["attempt", "extend", "days_late", "excuse", "late_penalty", "due"]


@dataclass(frozen=True)
class Adjustment:
    """One use of `autograder adjust`. It takes the place of an earlier one of the same kind and subject."""

    kind: AdjustmentKind
    subject: str
    amount: float
    when: datetime
    undone: bool = False


def standing(adjustments: list[Adjustment]) -> list[Adjustment]:
    """Those that have been neither undone nor replaced."""
    latest = {(one.kind, one.subject): one for one in adjustments}
    return [one for one in latest.values() if not one.undone]


def in_force(adjustments: list[Adjustment], kind: AdjustmentKind) -> dict[str, float]:
    """The amounts of one kind that stand, by subject."""
    return {one.subject: one.amount for one in standing(adjustments) if one.kind == kind}


@dataclass(frozen=True)
class Change:
    """A published score, and the one before it. None is a blank."""

    publication: int  # counted from 1 for the whole class
    when: datetime
    name: str
    before: float | None
    after: float | None
    why: str  # blank if it is only the start of the history


@dataclass(frozen=True)
class Basis:
    """What a published score rested on, from which the next change is explained."""

    attempt: int
    automatic: dict[str, float | None]
    marked: dict[str, float | None]
    excused: list[str]
    out_of: float
    penalty: float


@dataclass
class Person:
    """A student or a team in one assignment. `student` is the LMS's id or, outside an LMS, the file or folder name."""

    student: str
    name: str = ""  # as the download has it
    lms: str = ""
    feedback_path: str = ""
    full_name: str = ""  # as the worksheet or the gradebook has it
    attempts: list[Attempt] = field(default_factory=list)
    seen: dict[str, int] = field(default_factory=dict)  # the attempt that each set of files is, by its hash
    sightings: list[Sighting] = field(default_factory=list)
    statuses: dict[int, LmsStatus] = field(default_factory=dict)  # by attempt
    unmatched_status: LmsStatus | None = None  # of a later submission, whose files we have not seen as new
    timestamps: dict[int, datetime] = field(default_factory=dict)  # nbgrader's, in UTC, by attempt
    extension: float = 0  # seconds, granted in nbgrader's gradebook
    marks: list[Mark] = field(default_factory=list)
    adjustments: list[Adjustment] = field(default_factory=list)
    history: list[Change] = field(default_factory=list)
    basis: Basis | None = None

    @property
    def id(self) -> str:
        """The id in folders and the gradebook."""
        return safe_id(self.student)

    @property
    def shown_name(self) -> str:
        """The best name that we have."""
        return self.full_name or self.name

    @property
    def label(self) -> str:
        """The student as a person would look for them."""
        return label(self.student, self.shown_name)


def order_of(person: Person) -> tuple[int, str]:
    """A key that sorts people by id, and ids that are numbers by their value."""
    return len(person.id) * person.id.isdigit(), person.id


@dataclass(frozen=True)
class GivenWorksheet:
    """A worksheet's text, and the columns that the instructor named."""

    text: str
    grade: str | None
    comment: str | None


@dataclass
class Shared:
    """What is true of the whole class in one assignment."""

    adjustments: list[Adjustment] = field(default_factory=list)
    rubrics: dict[str, Rubric] = field(default_factory=dict)  # by question
    group_marks: dict[tuple[str, str], Mark] = field(default_factory=dict)  # the last, by question and `Scored.group`
    due: datetime | None = None  # as typed in nbgrader, in UTC
    cell_timeout: tuple[float, float] | None = None  # what --cell-timeout said, and the configuration at that time
    worksheet: GivenWorksheet | None = None  # the last one, which later commands fill in again
    worksheets: list[str] = field(default_factory=list)  # the hashes of those that have been read
    strays: dict[str, list[str]] = field(default_factory=dict)  # what each download held that belongs to nobody
    inherited_pool: Pool = field(default_factory=Pool)  # from the course that this one was started from
    published: str = ""  # the edition in the results folder
    began_without_repairs: bool = False  # release 0.2.0 graded it, so late work is to be marked like the rest

    @property
    def deadline(self) -> datetime | None:
        """The due date in UTC: that of `adjust --due`, else nbgrader's."""
        adjusted = in_force(self.adjustments, "due").get("")
        return self.due if adjusted is None else datetime.fromtimestamp(adjusted, UTC).replace(tzinfo=None)
