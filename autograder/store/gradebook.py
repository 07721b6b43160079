"""One assignment's rows of nbgrader's gradebook, read and written for the whole class in one transaction."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from nbgrader import api
from sqlalchemy import Column, Connection, Engine, MetaData, String, Table, Text, bindparam, select, true

from autograder.course import Course

_INERT = str.maketrans('<>"', "‹›”")  # Formgrader writes names into its pages as they are

# A table of our own, so that what we know of the rows changes in the same transaction as they do.
_OURS = Table(
    "classeval_copy",
    MetaData(),
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),  # blank for the whole class
    Column("facts", Text),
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


@dataclass(frozen=True)
class Copy:
    """Our row for one student: a second copy of their facts, and what we last put in their other rows."""

    facts: str
    shown: str = ""


@contextmanager
def open_book(course: Course, assignment: str) -> Iterator[Book]:
    """The whole class's rows."""
    engine = engine_of(course)
    try:
        with transaction(engine, assignment) as book:
            yield book
    finally:
        engine.dispose()  # closes the file


def engine_of(course: Course) -> Engine:
    """nbgrader's connection to its database, with our table in it."""
    engine = course.engine()
    _OURS.create(engine, checkfirst=True)
    return engine


@contextmanager
def transaction(engine: Engine, assignment: str, only: list[str] | None = None) -> Iterator[Book]:
    """Nobody else can write until the block ends, so no mark given meanwhile is overwritten. `only` are students."""
    with engine.begin() as connection:
        connection.execute(_OURS.delete().where(_OURS.c.assignment == ""))  # changes nothing, and takes the lock
        book = Book(connection, assignment, only)
        yield book
        book.flush()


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
        ours = select(_OURS.c.student, _OURS.c.facts, _OURS.c.shown).filter_by(assignment=assignment)
        ours = ours.where(self._is_wanted(_OURS.c.student))
        self.copies = {student: Copy(facts, shown) for student, facts, shown in self._all(ours)}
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

    def write_copy(self, student: str, copy: Copy) -> None:
        """Set our own row."""
        if self.copies.get(student) == copy:
            return
        row = (_OURS.c.assignment == self._name) & (_OURS.c.student == student)
        change = _OURS.update().where(row) if student in self.copies else _OURS.insert()
        self._connection.execute(change, {"assignment": self._name, "student": student} | vars(copy))
        self.copies[student] = copy

    def write_due(self, due: datetime) -> None:
        """Set the assignment's due date."""
        self._updates[api.Assignment.__table__].append({"key": self._id, "duedate": due})
        self.due = due

    def flush(self) -> None:
        """Send what was gathered, owners first."""
        for table in (_STUDENTS, _SUBMISSIONS, _NOTEBOOKS, _GRADES, _COMMENTS):
            if rows := self._inserts.pop(table, None):
                self._connection.execute(table.insert(), rows)
        for table, rows in self._updates.items():
            self._connection.execute(table.update().where(table.c.id == bindparam("key")), rows)
        self._updates.clear()
