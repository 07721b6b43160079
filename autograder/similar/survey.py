"""Look for pairs among the attempts that count, and keep the list until one of those changes."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from autograder import files
from autograder.attachments import PASTED
from autograder.lms import canvas
from autograder.lms.matching import Matching
from autograder.model.as_json import from_json, to_json
from autograder.model.assignment import Assignment
from autograder.model.grade import Grade
from autograder.similar.pairs import Pair, Work, find_pairs
from autograder.similar.runs import Piece
from autograder.store import autograded
from autograder.store.clean import as_typed
from autograder.store.facts import Store

_UNROUNDED = re.compile(r"[1-9]\.\d\d|[1-9]\d\.\d|\.0*[1-9]\d\d")  # three figures; many can reach a rounder number


@dataclass(frozen=True)
class _Kept:
    made_from: str = ""
    pairs: list[Pair] = field(default_factory=list)


def last_pairs(store: Store) -> list[Pair]:
    """As they were last published."""
    return _read(store).pairs


def _read(store: Store) -> _Kept:
    with suppress(FileNotFoundError, ValueError):  # it is made again
        return from_json(_Kept, cache_of(store).read_bytes())
    return _Kept()


def cache_of(store: Store) -> Path:
    """Where the pairs are kept between runs."""
    return store.course.state(store.name) / "similar.json"


def look_alikes(store: Store, assignment: Assignment, grades: list[Grade], matching: Matching) -> list[Pair]:
    """Strongest first, and without teammates."""
    scored = [one for one in grades if one.questions and one.result]
    teams = {one.person.id: teams_of(one, matching) for one in scored}
    facts = [(one.person.id, one.result and one.result.notebooks, sorted(teams[one.person.id])) for one in scored]
    made_from, kept = files.digest([files.own_code(), assignment.edition, repr(facts)]), _read(store)
    if kept.made_from != made_from:
        works = {one.person.id: Work(pieces_of(store, assignment, one), _odd_values(one, assignment)) for one in scored}
        pairs = find_pairs(works, known_texts(assignment))
        kept = _Kept(made_from, [pair for pair in pairs if teams[pair.a].isdisjoint(teams[pair.b])])
        files.write(cache_of(store), to_json(kept))
    return kept.pairs


def teams_of(grade: Grade, matching: Matching) -> set[str]:
    """Moodle's worksheet names a student's team. Canvas puts a group's name on each member's files."""
    person = grade.person
    in_canvas = {f"canvas {person.name}"} if person.lms == canvas.NAME and person.name else set()
    return in_canvas | {row.team for row in matching.rows.get(person.student, []) if row.team}


def pieces_of(store: Store, assignment: Assignment, grade: Grade) -> list[Piece]:
    """A student's own cells. One that they added goes under the heading of the cell above it."""
    pieces = []
    for master in assignment.masters:
        titles = {slot.grade_id: slot.title or slot.grade_id for slot in master.slots if slot.grade_id}
        title = master.name
        for cell in autograded.cells_of(store.record, grade, master.name):
            title = titles.get(cell["metadata"].get("nbgrader", {}).get("grade_id"), title)
            if autograded.is_own(cell):
                pieces.append(Piece(title, PASTED.sub("", as_typed(cell["source"])), cell["cell_type"] == "code"))
    return pieces


def known_texts(assignment: Assignment) -> list[Piece]:
    """The handout, the lessons, and the reference's code with each slip in it: natural ways to be right, or wrong."""
    slots = [slot for master in assignment.masters for slot in master.slots]
    known = [Piece("", slot.released, slot.kind == "code") for slot in slots]
    known += [Piece("", slot.solved, is_code=True) for slot in slots if slot.kind == "code"]
    known += [Piece("", code, is_code=True) for code in assignment.slipped]
    cells = [cell for lesson in files.lessons() for cell in autograded.read_cells(lesson) or []]
    known += [Piece("", cell["source"], cell["cell_type"] == "code") for cell in cells]
    texts = [piece.text for piece in known if not piece.is_code]
    return known + [Piece("", code, is_code=True) for text in texts for code in re.findall(r"(?s)```\w*(.*?)```", text)]


def _odd_values(grade: Grade, assignment: Assignment) -> dict[str, str]:
    odd: dict[str, str] = {}
    for question, one in grade.questions.items():
        values = [f"{found.part}: {found.answer}" for found in one.scored.findings if _UNROUNDED.search(found.answer)]
        odd |= {assignment.titles[question]: values[0]} if values else {}
    return odd
