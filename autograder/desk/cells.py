"""Notebook cells as a marker sees them."""

from dataclasses import dataclass, field
from itertools import takewhile

from markupsafe import Markup

from autograder.attachments import Attachments, data_urls
from autograder.desk.state import Desk
from autograder.intake.notebooks import Cell, Unreadable, read_notebook
from autograder.model.assignment import Json, Master, Slot
from autograder.model.grade import Grade
from autograder.publish import markup
from autograder.store import autograded
from autograder.store.record import DamagedFile


@dataclass
class ShownCell:
    """One cell. `saved` are pictures from the student's own run, where ours has none or may differ."""

    source: Markup
    outputs: list[Markup] = field(default_factory=list)
    pictures: list[str] = field(default_factory=list)
    saved: list[str] = field(default_factory=list)
    grade_id: str = ""
    is_own: bool = False


def grade_id_of(cell: Json) -> str:
    """Blank for a cell that nbgrader does not track."""
    return str(cell["metadata"].get("nbgrader", {}).get("grade_id", ""))


def graded_cells(desk: Desk, grade: Grade, master: Master) -> list[Json]:
    """A student's notebook, as it ran."""
    return autograded.cells_of(desk.book.store.record, grade, master.name)


def handed_in(desk: Desk, grade: Grade, master: Master) -> list[Cell]:
    """The same notebook, as it came."""
    name = grade.result.files.get(f"{master.name}.ipynb") if grade.result else None
    try:
        return read_notebook(desk.book.store.record.kept(name)).cells if name else []
    except DamagedFile, Unreadable:
        return []


def shown(cell: Json, originals: list[Cell], pictures: Attachments, *, may_differ: bool = False) -> ShownCell:
    """`originals` are the cells as handed in, and `pictures` the assignment's own."""
    grade_id, is_own = grade_id_of(cell), autograded.is_own(cell)
    if cell["cell_type"] != "code":
        text = markup.prose(cell["source"], pictures | cell.get("attachments", {}), by_instructor=not is_own)
        return ShownCell(text, grade_id=grade_id, is_own=is_own)
    outputs = cell.get("outputs", [])
    drawn = [url for output in outputs for url in data_urls(output.get("data"))[:1]]
    same = [one for one in originals if one.source == cell["source"] and (may_differ or not drawn)]
    texts = [markup.output(output) for output in outputs if not data_urls(output.get("data"))]
    return ShownCell(markup.code(cell["source"]), texts, drawn, same[0].pictures if same else [], grade_id, is_own)


def prompt_of(master: Master, position: int) -> list[Slot]:
    """A task is its own prompt. Any other question's is the nearest text above it."""
    if master.slots[position].role == "task":
        return [master.slots[position]]
    above = master.slots[:position][::-1]
    nearest = next((index for index, slot in enumerate(above) if _is_prompt(slot)), len(above))
    return list(takewhile(_is_prompt, above[nearest:]))[::-1]


def _is_prompt(slot: Slot) -> bool:
    return slot.kind == "markdown" and slot.role in ("open", "locked")
