"""All that goes on one student's page."""

from difflib import SequenceMatcher

from autograder.attachments import tidied
from autograder.commands.grades import grade_of, late_plugin
from autograder.desk import cells, saving
from autograder.desk.answer import support_pictures
from autograder.desk.state import Desk
from autograder.intake.notebooks import Cell
from autograder.model.assignment import Json, Master
from autograder.publish.history import tables_about
from autograder.pycode import squeezed
from autograder.store import autograded
from autograder.store.clean import as_typed


def page(desk: Desk, student: str) -> Json:
    """For the template."""
    assignment, store = desk.assignment, desk.book.store
    grade = grade_of(store, assignment, store.people[student], late_plugin(desk.course))
    notebooks, repairs = {}, []
    for master in assignment.masters if grade.questions else []:
        ran, originals = cells.graded_cells(desk, grade, master), cells.handed_in(desk, grade, master)
        ran = ran[_notes_on_top(ran) :]
        pictures = support_pictures(desk, master.slots)
        notebooks[master.name] = [cells.shown(cell, originals, pictures) for cell in ran]
        repairs += _differences(originals, ran, master) if originals and grade.notes else []
    return {
        "grade": grade,
        "scores": {
            name: saving.in_words(one, assignment.questions[name].points) for name, one in grade.questions.items()
        },
        "tables": tables_about(grade, assignment, store),
        "notebooks": notebooks,
        "repairs": repairs,
    }


def _notes_on_top(ran: list[Json]) -> int:
    """How many of the first cells are ours. The page has their notes already."""
    return sum(cell["source"].startswith(autograded.BANNERS) and not autograded.is_own(cell) for cell in ran[:2])


def _differences(originals: list[Cell], ran: list[Json], master: Master) -> list[tuple[list[str], list[str]]]:
    """Each run of cells that was handed in one way and graded another. Hidden tests are no difference."""
    handed_out = {slot.cell["source"]: slot.released for slot in master.slots}
    theirs = [(cell.kind, tidied(cell.source, cell.attachments)[0]) for cell in originals if cell.source.strip()]
    sources = [(cell, handed_out.get(cell["source"], as_typed(cell["source"]))) for cell in ran]
    ours = [(cell["cell_type"], tidied(text, cell.get("attachments", {}))[0]) for cell, text in sources if text.strip()]
    before, after = ([(kind, squeezed(text)) for kind, text in side] for side in (theirs, ours))
    return [
        (_labelled(theirs[start:end]), _labelled(ours[our_start:our_end]))
        for change, start, end, our_start, our_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        if change != "equal"
    ]


def _labelled(side: list[tuple[str, str]]) -> list[str]:
    return [text if kind == "code" else f"({kind}) {text}" for kind, text in side]
