"""One assignment's rows of nbgrader's gradebook, read and written for the whole class in one transaction."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from nbgrader import api
from sqlalchemy import Column, Connection, Integer, MetaData, String, Table, Text, bindparam, select, true

from autograder.course import Course
from autograder.model.as_json import from_json, to_json
from autograder.store.record import Record

_INERT = str.maketrans('<>"', "‹›”")  # Formgrader writes names into its pages as they are

# The importer's baseline. It is in the gradebook, so that it changes in the same transaction as the rows do.
_BASELINE = Table(
    "classeval_baseline",
    MetaData(),
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),  # blank for the due date
    Column("revision", Integer),  # the record's, when this was written
    Column("shown", Text),
)
_STUDENTS, _SUBMISSIONS, _NOTEBOOKS, _GRADES, _COMMENTS = (
    kind.__table__ for kind in (api.Student, api.SubmittedAssignment, api.SubmittedNotebook, api.Grade, api.Comment)
)

GradeRow = tuple[float | None, float | None, float | None, bool]  # automatic, typed, extra, and whether it waits
CommentRow = tuple[str | None, str | None]  # typed, and ours
_COLUMNS = {
    _GRADES: ("auto_score", "manual_score", "extra_credit", "needs_manual_grade"),
    _COMMENTS: ("manual_comment", "auto_comment"),
}


@dataclass
class Rows:
    """One student's submission. Cells are named as questions are, `NOTEBOOK/ID`."""

    id: str
    timestamp: datetime | None = None
    extension: float = 0  # seconds
    penalties: dict[str, float | None] = field(default_factory=dict)  # by notebook
    grades: dict[str, GradeRow] = field(default_factory=dict)
    comments: dict[str, CommentRow] = field(default_factory=dict)


@dataclass
class Shown:
    """What a marker was looking at, and the rows as we left them. Any difference since is somebody else's doing."""

    attempt: int
    answers: dict[str, str]
    out_of: dict[str, float]
    notebooks: dict[str, str]  # the hash of each in autograded/
    rows: Rows
    marks: int | None = None  # how many the person had in the record


@contextmanager
def connected(course: Course) -> Iterator[Connection]:
    """One transaction of the gradebook. Nobody else can write until it ends, so no mark is overwritten unseen."""
    engine = course.engine()
    try:
        with engine.begin() as connection:
            _BASELINE.create(connection, checkfirst=True)
            connection.execute(_BASELINE.delete().filter_by(assignment=""))  # changes nothing, and takes the lock
            yield connection
    finally:
        engine.dispose()  # closes the file


@contextmanager
def open_book(record: Record, assignment: str, only: list[str] | None = None) -> Iterator[Book]:
    """The rows of the whole class, or `only` of some students, in one transaction."""
    with connected(record.course) as connection:
        book = Book(connection, assignment, only)
        yield book
        book.flush(record.revision)


def drop_baselines_after(record: Record) -> bool:
    """Forget what we showed of facts that the record has lost, so that it is all imported. Whether there was any."""
    with connected(record.course) as connection:
        record.read_revision()
        return bool(connection.execute(_BASELINE.delete().where(_BASELINE.c.revision > record.revision)).rowcount)


def drop_baseline(connection: Connection, assignment: str, student: str) -> None:
    """Forget what we showed in one student's rows."""
    connection.execute(_BASELINE.delete().filter_by(assignment=assignment, student=student))


class Book:
    """Writes are gathered, and sent together at the end."""

    def __init__(self, connection: Connection, assignment: str, only: list[str] | None) -> None:
        self._connection, self._name, self._only = connection, assignment, only
        found = self._all(select(api.Assignment.id, api.Assignment.duedate).filter_by(name=assignment))
        self._id: str | None = found[0].id if found else None
        self.due: datetime | None = found[0].duedate if found else None
        self._notebooks = dict(self._all(select(api.Notebook.name, api.Notebook.id).filter_by(assignment_id=self._id)))
        self._cells = {
            _GRADES: self._cell_ids(api.GradeCell, api.TaskCell),
            _COMMENTS: self._cell_ids(api.SolutionCell, api.TaskCell),
        }
        students = self._all(
            select(api.Student.id, api.Student.first_name, api.Student.last_name).where(self._is_wanted(api.Student.id))
        )
        self.names = {student: " ".join(filter(None, names)) for student, *names in students}
        ours = select(_BASELINE.c.student, _BASELINE.c.shown).filter_by(assignment=assignment)
        self._baselines = dict(self._all(ours.where(self._is_wanted(_BASELINE.c.student))))
        self.shown_due = datetime.fromisoformat(due) if (due := self._baselines.get("")) else None
        self._new_baselines: dict[str, str] = {}
        self._row_ids: dict[tuple[Table, str, str], str] = {}  # by table, student, and notebook or cell
        self._inserts: dict[Table, list[dict[str, Any]]] = defaultdict(list)
        self._updates: dict[Table, list[dict[str, Any]]] = defaultdict(list)

    def _is_wanted(self, student: Any) -> Any:
        return true() if self._only is None else student.in_([*self._only, ""])

    def _all(self, query: Any) -> list[Any]:
        return list(self._connection.execute(query))

    def _cell_ids(self, *kinds: Any) -> dict[str, str]:
        return {
            f"{notebook}/{name}": cell_id
            for notebook, notebook_id in self._notebooks.items()
            for kind in kinds
            for name, cell_id in self._all(select(kind.name, kind.id).where(kind.notebook_id == notebook_id))
        }

    def saved_cells(self) -> set[tuple[str, str, str | None]]:
        """The notebook, id and checksum of each cell. nbgrader saves these last, when it registers an assignment."""
        cells = select(api.Notebook.name, api.SourceCell.name, api.SourceCell.checksum)
        cells = cells.join_from(api.Notebook, api.SourceCell).where(api.Notebook.assignment_id == self._id)
        return set(map(tuple, self._all(cells)))

    def submitters(self) -> list[str]:
        """The ids of the students who have a submission."""
        return [
            student for (student,) in self._all(select(_SUBMISSIONS.c.student_id).filter_by(assignment_id=self._id))
        ]

    def read(self) -> dict[str, Rows]:
        """Every submission, by student."""
        submissions, notebooks = _SUBMISSIONS.c, _NOTEBOOKS.c
        ours = (submissions.assignment_id == self._id) & self._is_wanted(submissions.student_id)
        query = select(submissions.student_id, submissions.id, submissions.timestamp, submissions.extension).where(ours)
        found = {
            student: Rows(key, stamp, extension.total_seconds() if extension else 0)
            for student, key, stamp, extension in self._all(query)
        }
        joined = _NOTEBOOKS.join(_SUBMISSIONS, notebooks.assignment_id == submissions.id)
        names = {key: name for name, key in self._notebooks.items()}
        query = select(submissions.student_id, notebooks.id, notebooks.notebook_id, notebooks.late_submission_penalty)
        for student, key, notebook, penalty in self._all(query.select_from(joined).where(ours)):
            found[student].penalties[names[notebook]] = penalty
            self._row_ids[_NOTEBOOKS, student, names[notebook]] = key
        for table, columns in _COLUMNS.items():
            names = {key: name for name, key in self._cells[table].items()}
            query = select(submissions.student_id, table.c.id, table.c.cell_id, *(table.c[name] for name in columns))
            query = query.select_from(joined.join(table, table.c.notebook_id == notebooks.id)).where(ours)
            if self._only:  # nbgrader's one index is by cell and notebook, and is used only if both are named
                theirs = [key for (kind, _, _), key in self._row_ids.items() if kind is _NOTEBOOKS]
                query = query.where(table.c.cell_id.in_(names), table.c.notebook_id.in_(theirs))
            for student, key, cell, *values in self._all(query):
                rows: Any = found[student].grades if table is _GRADES else found[student].comments
                rows[names[cell]] = tuple(values)
                self._row_ids[table, student, names[cell]] = key
        return found

    def write(self, student: str, old: Rows | None, new: Rows) -> None:
        """Change the rows that `read` gave, or add them."""
        if student not in self.names:
            self.write_name(student, "")
        stamps = {"timestamp": new.timestamp, "extension": timedelta(seconds=new.extension) if new.extension else None}
        if old is None:
            self._inserts[_SUBMISSIONS].append(
                {"id": new.id, "assignment_id": self._id, "student_id": student} | stamps
            )
        elif (old.timestamp, old.extension) != (new.timestamp, new.extension):
            self._updates[_SUBMISSIONS].append({"key": old.id} | stamps)
        old = old or Rows(new.id)
        for notebook, penalty in new.penalties.items():
            if (notebook, penalty) not in old.penalties.items():
                owners = {"assignment_id": new.id, "notebook_id": self._notebooks[notebook]}
                self._put(_NOTEBOOKS, student, notebook, owners, {"late_submission_penalty": penalty})
        for table, before, after in [(_GRADES, old.grades, new.grades), (_COMMENTS, old.comments, new.comments)]:
            for cell, values in after.items() - before.items():  # type: ignore[attr-defined]
                notebook_row = self._row_ids[_NOTEBOOKS, student, cell.partition("/")[0]]
                owners = {"notebook_id": notebook_row, "cell_id": self._cells[table][cell]}
                self._put(table, student, cell, owners, dict(zip(_COLUMNS[table], values, strict=True)))

    def _put(self, table: Table, student: str, name: str, owners: dict[str, str], values: dict[str, Any]) -> None:
        if key := self._row_ids.get((table, student, name)):
            self._updates[table].append({"key": key} | values)
        else:
            key = self._row_ids[table, student, name] = api.new_uuid()
            self._inserts[table].append({"id": key} | owners | values)

    def write_name(self, student: str, name: str) -> None:
        """Add a student, or rename one. Canvas puts the surname first, with a comma."""
        last, comma, first = name.translate(_INERT).partition(", ")
        if not comma:
            first, _, last = last.rpartition(" ")
        names, shown = {"first_name": first or None, "last_name": last or None}, f"{first} {last}".strip()
        if student not in self.names:
            self._inserts[_STUDENTS].append({"id": student} | names)
        elif self.names[student] != shown:
            self._updates[_STUDENTS].append({"key": student} | names)
        self.names[student] = shown

    def baseline(self, student: str, actual: Rows) -> Shown | None:
        """What we last showed in these very rows."""
        shown = from_json(Shown, self._baselines[student]) if student in self._baselines else None
        return shown if shown and shown.rows.id == actual.id else None

    def remember(self, student: str, shown: Shown) -> None:
        """Set a student's baseline."""
        if (text := to_json(shown)) != self._baselines.get(student):
            self._new_baselines[student] = text

    def write_due(self, due: datetime | None) -> None:
        """Set the assignment's due date."""
        if due != self.due:
            self._updates[api.Assignment.__table__].append({"key": self._id, "duedate": due})
        self.remember_due(due)

    def remember_due(self, due: datetime | None) -> None:
        """Set the due date's baseline."""
        self._new_baselines[""] = due.isoformat() if due else ""

    def flush(self, revision: int) -> None:
        """Send what was gathered, owners first."""
        for table in (_STUDENTS, _SUBMISSIONS, _NOTEBOOKS, _GRADES, _COMMENTS):
            if rows := self._inserts.pop(table, None):
                self._connection.execute(table.insert(), rows)
        for table, rows in self._updates.items():
            self._connection.execute(table.update().where(table.c.id == bindparam("key")), rows)
        keys = [{"assignment": self._name, "student": student} for student in self._new_baselines]
        if keys:
            self._connection.execute(_BASELINE.delete().filter_by(**{name: bindparam(name) for name in keys[0]}), keys)
            rows = [key | {"revision": revision, "shown": self._new_baselines[key["student"]]} for key in keys]
            self._connection.execute(_BASELINE.insert(), rows)
