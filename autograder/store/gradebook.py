"""Read and write nbgrader's gradebook, one transaction per student."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import and_, select

from autograder.course import Course
from autograder.model.assignment import Assignment, Master
from autograder.store.records import Record

_INERT = str.maketrans('<>"', "‹›”")  # Formgrader writes names into its pages as they are
CHANGED = "The answer has changed since it was marked"


@dataclass(frozen=True)
class Mark:
    """One question's row in the gradebook."""

    auto: float | None
    manual: float | None
    extra: float | None
    pending: bool
    comment: str
    reminder: str  # the mark that an earlier version of the answer had

    @property
    def score(self) -> float:
        """The points, as nbgrader counts them."""
        base = self.auto if self.manual is None else self.manual
        return 0.0 if base is None else base + (self.extra or 0)


class Book:
    """One assignment's part of the gradebook."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self._course, self._assignment = course, assignment
        self._gradebook = course.gradebook()
        self._db = self._gradebook.db
        row = self._gradebook.find_assignment(assignment.name)
        self._id = row.id
        self._notebooks = {notebook.name: notebook.id for notebook in row.notebooks}
        self._graded = {
            nb.name: {cell.name: cell.id for cell in nb.grade_cells + nb.task_cells} for nb in row.notebooks
        }
        self._commented = {
            nb.name: {cell.name: cell.id for cell in nb.solution_cells + nb.task_cells} for nb in row.notebooks
        }

    def close(self) -> None:
        """Let go of the database."""
        self._gradebook.close()

    def write(self, record: Record, timestamp: datetime | None, held: set[str], unchanged: set[str]) -> None:
        """Store a student's automatic scores. Marks on `unchanged` answers stay; `held` questions wait for a person."""
        db = self._db
        try:
            student = db.get(api.Student, record.id) or api.Student(id=record.id)
            if record.lms:
                first, _, last = record.name.translate(_INERT).rpartition(" ")
                student.first_name, student.last_name = first or None, last or None
            db.add(student)
            submission = self._row(api.SubmittedAssignment, assignment_id=self._id, student_id=record.id)
            submission.timestamp = timestamp or submission.timestamp
            for master in self._assignment.masters:
                notebook_id = self._notebooks[master.name]
                notebook = self._row(api.SubmittedNotebook, assignment_id=submission.id, notebook_id=notebook_id)
                self._write_notebook(notebook, master, record, held, unchanged)
            db.commit()
        except BaseException:
            db.rollback()
            raise

    def _write_notebook(
        self, notebook: api.SubmittedNotebook, master: Master, record: Record, held: set[str], unchanged: set[str]
    ) -> None:
        grades = self._rows(api.Grade, notebook.id, self._graded[master.name])
        comments = self._rows(api.Comment, notebook.id, self._commented[master.name])
        was_flagged, comment = notebook.flagged, None
        for slot in master.slots:
            if slot.role == "answer":  # a test has no comment box of its own, and uses its answer's
                comment = comments[slot.grade_id]
            if not slot.is_question:
                continue
            question, grade = master.question_id(slot), grades[slot.grade_id]
            same, had_score = question in unchanged, grade.auto_score is not None
            was_overridden = not same and _set_mark_aside(slot.grade_id, grade, comments.get(slot.grade_id, comment))
            confirmed = same and was_flagged and had_score and not grade.needs_manual_grade
            still_waiting = same and had_score and grade.needs_manual_grade and not was_flagged
            grade.auto_score = record.scores[question]
            in_doubt = (question in held and not confirmed) or (
                slot.role == "test" and (was_overridden or still_waiting)
            )
            grade.needs_manual_grade = grade.manual_score is None and bool(grade.auto_score is None or in_doubt)
            if slot.role == "manual" and CHANGED not in (comments[slot.grade_id].auto_comment or ""):
                comments[slot.grade_id].auto_comment = "No response." if grade.auto_score == 0 else None
            notebook.flagged = bool(notebook.flagged or question in held)

    def _row(self, table: type, **identity: str) -> api.Base:
        row = self._db.scalars(select(table).filter_by(**identity)).first()
        if row is None:
            self._db.add(row := table(id=api.new_uuid(), **identity))
        return row

    def _rows(self, table: type[api.Base], notebook_id: str, cells: dict[str, str]) -> dict[str, api.Base]:
        query = select(table).where(table.notebook_id == notebook_id, table.cell_id.in_(cells.values()))
        existing = {row.cell_id: row for row in self._db.scalars(query)}
        rows = {
            name: existing.get(cell) or table(cell_id=cell, notebook_id=notebook_id) for name, cell in cells.items()
        }
        self._db.add_all(rows.values())
        return rows

    def marks(self) -> dict[str, dict[str, Mark]]:
        """Every student's marks, by gradebook id and question id. A comment on a code answer goes with its test."""
        notebooks = {key: name for name, key in self._notebooks.items()}
        owner = (api.SubmittedAssignment.student_id, api.SubmittedNotebook.notebook_id, api.BaseCell.name)

        def query(table: type[api.Base], *columns: object) -> list[tuple]:
            joined = select(*owner, *columns).select_from(table).join(api.BaseCell, api.BaseCell.id == table.cell_id)
            joined = joined.join(api.SubmittedNotebook, api.SubmittedNotebook.id == table.notebook_id)
            ours = and_(
                api.SubmittedAssignment.id == api.SubmittedNotebook.assignment_id,
                api.SubmittedAssignment.assignment_id == self._id,
            )
            rows = self._db.execute(joined.join(api.SubmittedAssignment, ours))
            return [(student, f"{notebooks[notebook]}/{cell}", *rest) for student, notebook, cell, *rest in rows]

        goes_with = self._questions_by_answer()
        comments, reminders = defaultdict[tuple[str, str], list[str]](list), {}
        for student, cell, manual, auto in query(api.Comment, api.Comment.manual_comment, api.Comment.auto_comment):
            comments[student, goes_with.get(cell, cell)] += [manual] if manual else []
            for line in (auto or "").splitlines():
                if CHANGED in line:
                    reminders[student, f"{cell.partition('/')[0]}/{line.partition(':')[0]}"] = line
        marks: dict[str, dict[str, Mark]] = defaultdict(dict)
        columns = api.Grade.auto_score, api.Grade.manual_score, api.Grade.extra_credit, api.Grade.needs_manual_grade
        for student, question, auto, manual, extra, pending in query(api.Grade, *columns):
            comment, reminder = "\n".join(comments[student, question]), reminders.get((student, question), "")
            marks[student][question] = Mark(
                auto, manual, extra, pending or (auto is None and manual is None), comment, reminder
            )
        return dict(marks)

    def _questions_by_answer(self) -> dict[str, str]:
        goes_with = {}
        for master in self._assignment.masters:
            following = ""
            for slot in reversed(master.slots):
                following = master.question_id(slot) if slot.is_question else following
                goes_with[master.question_id(slot)] = following
        return goes_with

    def names(self) -> dict[str, str]:
        """The names that the gradebook knows, by id."""
        rows = self._db.execute(select(api.Student.id, api.Student.first_name, api.Student.last_name))
        return {student: " ".join(filter(None, names)) for student, *names in rows}

    def late_penalties(self) -> dict[str, float]:
        """Apply the course's late-submission plugin to today's marks, due date and extensions. The penalties by id."""
        step = AssignLatePenalties(config=self._course.config, log=logging.Logger("quiet", logging.ERROR))
        step.init_plugin()
        penalties: dict[str, float] = defaultdict(float)
        stamped = (
            select(api.SubmittedAssignment)
            .filter_by(assignment_id=self._id)
            .where(api.SubmittedAssignment.timestamp.is_not(None))
        )
        for submission in self._db.scalars(stamped).all():
            late = submission.total_seconds_late if submission.assignment.duedate else 0
            for notebook in submission.notebooks:
                penalty = (
                    step.plugin_inst.late_submission_penalty(submission.student_id, notebook.score, late)
                    if late
                    else None
                )
                notebook.late_submission_penalty = None if penalty is None else min(max(0, penalty), notebook.score)
                penalties[submission.student_id] += notebook.late_submission_penalty or 0
        self._db.commit()
        return dict(penalties)


def _set_mark_aside(grade_id: str, grade: api.Grade, comment: api.Comment | None) -> bool:
    """Clear what a marker gave to an earlier answer, leaving a reminder of it. Whether there was a mark."""
    had_mark = grade.manual_score is not None or grade.extra_credit is not None
    if comment is not None and (had_mark or comment.manual_comment):
        mark = f" Earlier mark: {grade.score:g}." if had_mark else ""
        said = f" Earlier comment: {' '.join(comment.manual_comment.split())}" if comment.manual_comment else ""
        others = [
            line
            for line in (comment.auto_comment or "").splitlines()
            if CHANGED in line and not line.startswith(f"{grade_id}:")
        ]
        comment.auto_comment, comment.manual_comment = "\n".join([*others, f"{grade_id}: {CHANGED}.{mark}{said}"]), None
    grade.manual_score = grade.extra_credit = None
    return had_mark
