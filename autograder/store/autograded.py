"""The notebook that goes into nbgrader's autograded folder, and the student's work as read back from it."""

import json
from itertools import takewhile
from pathlib import Path

from autograder import files, pycode
from autograder.attachments import tidied
from autograder.model.assignment import Json, Master
from autograder.model.grade import Grade
from autograder.model.placed import Placed
from autograder.model.pool import MY_ID, id_in, pool_in
from autograder.model.verdict import Verdict
from autograder.sandbox.steps import Outcome
from autograder.scoring.notebook import verdict_metadata, verdict_outputs
from autograder.store.clean import as_typed, clean_markdown, clean_outputs
from autograder.store.record import Record

# Cell tags.
ADDED = "added-by-student"
FOR_STAFF = "for-staff"
AFTER_A_STAND_IN = "after-a-stand-in"  # its outputs may hold a right value, so they are for staff alone
BANNERS = ("**Notes from the autograder**", "**For the marker**")


def build(
    master: Master,
    cells: list[Placed],
    outcomes: list[Outcome],
    verdicts: dict[str, Verdict],
    notes: list[str],
    staff_notes: list[str],
) -> Json:
    """The executed notebook, cleaned, with the notes on top and each test's verdict below it."""
    built = _banner(BANNERS[0], notes, []) + _banner(BANNERS[1], staff_notes, [FOR_STAFF])
    for cell, outcome in zip(cells, outcomes, strict=True):
        outputs, metadata = outcome.outputs, cell.slot.cell["metadata"] if cell.slot else {}
        if cell.is_test and cell.slot:
            verdict = verdicts[cell.slot.grade_id]
            shown = [output for output in outputs if output["output_type"] != "execute_result"]
            outputs = (shown if cell.slot.grade_id not in master.key else []) + verdict_outputs(verdict)
            metadata = metadata | verdict_metadata(verdict)
        elif not cell.slot or (cell.slot.role == "open" and cell.kind == "code" and not cell.is_given):
            metadata = {"tags": [ADDED]}
        if outcome.knew_a_key and cell.kind == "code":
            metadata = metadata | {"tags": [*metadata.get("tags", []), AFTER_A_STAND_IN]}
        built.append(_cell(cell, outputs, metadata))
    numbered = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(built)]
    return {"cells": numbered, "metadata": master.metadata, "nbformat": 4, "nbformat_minor": 5}


def _banner(heading: str, notes: list[str], tags: list[str]) -> list[Json]:
    text = f"{heading}\n\n" + "".join(f"- {note}\n" for note in notes)
    return [_cell(Placed("markdown", text), [], {"tags": tags})] if notes else []


def _cell(cell: Placed, outputs: list[Json], metadata: Json) -> Json:
    if cell.kind == "code":
        return {
            "cell_type": "code",
            "source": cell.source,
            "metadata": metadata,
            "execution_count": None,
            "outputs": clean_outputs(outputs),
        }
    if cell.slot and (cell.kind, cell.source) == (cell.slot.kind, cell.slot.cell["source"]):
        return cell.slot.cell  # the instructor's own text
    source, attachments = clean_markdown(cell.source, cell.attachments)
    return {"cell_type": "markdown", "source": source, "metadata": metadata} | (
        {"attachments": attachments} if attachments else {}
    )


def read_cells(path: Path) -> list[Json] | None:
    """The cells of an autograded notebook, whether we or nbgrader wrote it; None if there is none to read."""
    try:
        return [cell | {"source": "".join(cell["source"])} for cell in json.loads(path.read_bytes())["cells"]]
    except FileNotFoundError, ValueError, LookupError, TypeError:
        return None


def cells_of(record: Record, grade: Grade, notebook: str) -> list[Json]:
    """One notebook of a scored attempt, as it ran. This is our own copy, which nbgrader's commands cannot overwrite."""
    assert grade.result
    return read_cells(record.path_of(grade.result.notebooks[notebook])) or []


def is_own(cell: Json) -> bool:
    """Whether a cell holds the student's work."""
    tags = cell["metadata"].get("nbgrader", {})
    is_answer = bool(tags.get("solution")) and tags.get("grade_id") != MY_ID
    return is_answer or ADDED in cell["metadata"].get("tags", [])


def tests_on_stand_ins(cells: list[Json]) -> set[str]:
    """The nbgrader ids of those whose values may not be what the student saw."""
    tests = [cell["metadata"] for cell in cells if cell["metadata"].get("autograder", {}).get("on_stand_ins")]
    return {metadata["nbgrader"]["grade_id"] for metadata in tests}


def work_by_question(cells: list[Json]) -> dict[str, list[Json]]:
    """The student's cells behind each grade, by nbgrader id.

    A manual answer is its own cell, with any text that the student added right above or below it. A test has the answer
    cells since the test before, or shares that test's. A task has the cells that follow it.
    """
    work: dict[str, list[Json]] = {}
    since_test: list[Json] = []
    last_tested: list[Json] = []
    in_task: list[Json] = []
    for position, cell in enumerate(cells):
        tags = cell["metadata"].get("nbgrader", {})
        if tags.get("task"):
            in_task = work[tags.get("grade_id")] = []
        elif tags.get("grade") and tags.get("solution"):
            work[tags.get("grade_id")], in_task = _with_added_text(cells, position), []
            since_test += [cell] if cell["cell_type"] == "code" else []
        elif tags.get("grade"):
            last_tested = work[tags.get("grade_id")] = since_test or last_tested
            since_test, in_task = [], []
        elif not tags.get("locked") and cell["source"].strip() and tags.get("grade_id") != MY_ID:
            if cell["cell_type"] == "code":
                since_test.append(cell)
            if cell["cell_type"] == "code" or ADDED in cell["metadata"].get("tags", []):
                in_task.append(cell)
    return work


def _with_added_text(cells: list[Json], position: int) -> list[Json]:
    def added_text(neighbours: list[Json]) -> list[Json]:
        added = takewhile(lambda cell: ADDED in cell["metadata"].get("tags", []), neighbours)
        return [cell for cell in added if cell["cell_type"] != "code" or pycode.words_said(cell["source"])]

    return [*reversed(added_text(cells[:position][::-1])), cells[position], *added_text(cells[position + 1 :])]


def answer_hashes(notebook: str, cells: list[Json]) -> dict[str, str]:
    """For each question, by its id, a hash that changes when the student's work on it does, or their variant."""
    code = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    pool = pool_in(code)
    variant = [f"variant {pool.number_for(id_in(code))}"] if pool and pool.asks_for_id else []
    hashes = {
        name: files.digest([*variant, *(piece for cell in work for piece in [*_lines(cell), ""])])[:16]
        for name, work in work_by_question(cells).items()
    }
    # A task may be answered anywhere, so any change at all is a change to it.
    tasks = [tags["grade_id"] for cell in cells if (tags := cell["metadata"].get("nbgrader", {})).get("task")]
    hashes |= dict.fromkeys(tasks, files.digest(sorted(set(hashes.values())))[:16])
    return {f"{notebook}/{name}": value for name, value in hashes.items()}


def _lines(cell: Json) -> list[str]:
    text = as_typed(cell["source"])
    if cell["cell_type"] == "code":
        return [line.rstrip() for line in text.splitlines() if line.strip()]
    return tidied(text, cell.get("attachments", {}))[0].split()  # a picture is named after its content
