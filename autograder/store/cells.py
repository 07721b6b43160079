"""Keep the gradebook's list of an assignment's cells in step with the masters."""

import logging

from nbformat import from_dict
from nbgrader import api
lazy from nbgrader.preprocessors import SaveCells

from autograder.course import Course
from autograder.errors import AutograderError
from autograder.model.assignment import Assignment, Slot
from autograder.store.gradebook import open_book
from autograder.store.record import Record


def is_registered(record: Record, assignment: Assignment) -> bool:
    """Whether the gradebook has this version's cells."""
    with open_book(record, assignment.name) as book:
        saved = book.saved_cells()
    return saved == {
        (master.name, slot.grade_id, slot.cell["metadata"]["nbgrader"].get("checksum"))
        for master in assignment.masters
        for slot in master.slots
        if slot.grade_id
    }


def register(course: Course, assignment: Assignment) -> None:
    """Save the cells in the gradebook. nbgrader refuses a new or removed question once there are submissions; we do not."""
    with course.gradebook() as gradebook:
        row = gradebook.update_or_create_assignment(assignment.name)
        wanted = {master.name: master.slots for master in assignment.masters}
        for notebook in list(row.notebooks):
            _match_cells(gradebook, notebook, wanted.get(notebook.name, []))
            if notebook.name not in wanted:
                gradebook.remove_notebook(notebook.name, assignment.name)
    for master in assignment.masters:
        saved = from_dict({"metadata": master.metadata, "cells": [slot.cell for slot in master.slots]})
        step = SaveCells(config=course.config, log=logging.Logger("quiet", logging.CRITICAL))
        step(saved, {"nbgrader": {"assignment": assignment.name, "notebook": master.name, "db_url": course.db_url}})


def _match_cells(gradebook: api.Gradebook, notebook: api.Notebook, slots: list[Slot]) -> None:
    if not notebook.submissions:
        return
    db, tracked = gradebook.db, [slot for slot in slots if slot.grade_id]
    tables = [
        (
            api.GradeCell,
            notebook.grade_cells,
            [slot for slot in tracked if slot.role in ("test", "manual")],
            [api.Grade],
        ),
        (api.SolutionCell, notebook.solution_cells, [slot for slot in tracked if slot.is_answer], [api.Comment]),
        (
            api.TaskCell,
            notebook.task_cells,
            [slot for slot in tracked if slot.role == "task"],
            [api.Grade, api.Comment],
        ),
        (api.SourceCell, list(notebook.source_cells), tracked, []),
    ]
    for table, existing, wanted, dependants in tables:
        for cell in (cell for cell in existing if cell.name not in {slot.grade_id for slot in wanted}):
            rows = [row for dependant in dependants for row in db.query(dependant).filter_by(cell_id=cell.id)]
            if any(
                getattr(row, "manual_score", None) is not None or getattr(row, "manual_comment", None) for row in rows
            ):
                db.rollback()
                raise AutograderError(
                    f"{cell.name} has been marked, but is no longer in the source. Put it back, with 0 points if need be."
                )
            for row in [*rows, cell]:
                db.delete(row)
        for slot in (slot for slot in wanted if slot.grade_id not in {cell.name for cell in existing}):
            details = {"cell_type": slot.kind} if table is not api.SolutionCell else {}
            details |= {"max_score": slot.points} if api.Grade in dependants else {}  # type: ignore[dict-item]
            db.add(cell := table(id=api.new_uuid(), name=slot.grade_id, notebook_id=notebook.id, **details))
            db.add_all(
                dependant(cell_id=cell.id, notebook_id=one.id)
                for dependant in dependants
                for one in notebook.submissions
            )
    db.commit()
