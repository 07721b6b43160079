"""Read and write nbgrader's gradebook, one transaction per student."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import and_, select

from autograder.assignment import Assignment
from autograder.course import Course
from autograder.record.records import Record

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
            submission.timestamp = timestamp
            for master in self._assignment.masters:
                notebook = self._row(
                    api.SubmittedNotebook, assignment_id=submission.id, notebook_id=self._notebooks[master.name]
                )
                grades = self._rows(api.Grade, notebook.id, self._graded[master.name])
                comments = self._rows(api.Comment, notebook.id, self._commented[master.name])
                questions = {master.question_id(slot): slot for slot in master.slots if slot.is_question}
                for question, slot in questions.items():
                    grade, comment = grades[slot.grade_id], comments.get(slot.grade_id)
                    same = question in unchanged
                    settled = same and notebook.flagged and grade.needs_manual_grade is False
                    outdated = not same and _set_mark_aside(grade, comment)
                    reminded = comment is not None and (comment.auto_comment or "").startswith(CHANGED)
                    still_waiting = comment is None and same and grade.needs_manual_grade and not notebook.flagged
                    grade.auto_score = record.scores[question]
                    waits = (
                        grade.auto_score is None
                        or (question in held and not settled)
                        or (comment is None and (outdated or still_waiting))
                    )
                    grade.needs_manual_grade = bool(waits and grade.manual_score is None)
                    if comment is not None and not reminded:
                        comment.auto_comment = "No response." if grade.auto_score == 0 else None
                notebook.flagged = bool(notebook.flagged or held & questions.keys())
            db.commit()
        except BaseException:
            db.rollback()
            raise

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
        comments, reminders = defaultdict(list), {}
        for student, cell, manual, auto in query(api.Comment, api.Comment.manual_comment, api.Comment.auto_comment):
            comments[student, goes_with.get(cell, cell)] += [manual] if manual else []
            if auto and auto.startswith(CHANGED):
                reminders[student, cell] = auto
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


def _set_mark_aside(grade: api.Grade, comment: api.Comment | None) -> bool:
    """Clear a mark that was given to an earlier answer, leaving a reminder of it. Whether there was one."""
    if grade.manual_score is None and grade.extra_credit is None and not (comment and comment.manual_comment):
        return False
    if comment is not None:
        mark = "none" if grade.manual_score is None else f"{grade.manual_score + (grade.extra_credit or 0):g}"
        said = f" Earlier comment: {comment.manual_comment}" if comment.manual_comment else ""
        comment.auto_comment, comment.manual_comment = f"{CHANGED}. Earlier mark: {mark}.{said}", None
    grade.manual_score = grade.extra_credit = None
    return True
