"""All that goes on the screen for one answer."""

import re
from collections import Counter
from dataclasses import asdict, dataclass, field

from markupsafe import Markup

from autograder.attachments import Attachments
from autograder.desk import cells, saving
from autograder.desk.queues import Answer
from autograder.desk.state import Desk
from autograder.intake.notebooks import Cell
from autograder.model.assignment import Json, Master, Slot
from autograder.model.grade import format_points
from autograder.model.rubric import with_values, without_items
from autograder.publish import markup
from autograder.store import autograded

_HEADING = re.compile(r"(?m)^(#{1,6}) +.*\n?")
_MOST_COMMENTS = 200  # that are offered again


@dataclass
class OwnResults:
    """What the student's code gave, earlier in the same exercise."""

    values: list[tuple[str, str, bool]] = field(
        default_factory=list
    )  # name, value, and whether a stand-in went into it
    code: list[cells.ShownCell] = field(default_factory=list)
    is_judged: bool = False  # then the values say more than anything that the cells print
    may_differ: bool = False  # from what the student saw


def screen(desk: Desk, answer: Answer, via: str) -> Json:
    """For the template."""
    slot, one = desk.assignment.questions[answer.question], desk.queues.state(answer)
    grade, notebook = desk.book.grades[answer.student], answer.question.partition("/")[0]
    (master,) = (one for one in desk.assignment.masters_for(grade.likeliest_variant) if one.name == notebook)
    position = master.position_of(slot.grade_id)
    ran, originals = cells.graded_cells(desk, grade, master), cells.handed_in(desk, grade, master)
    work = autograded.work_by_question(ran).get(slot.grade_id, [])
    prompt = cells.prompt_of(master, position)
    pictures = support_pictures(desk, [*prompt, slot])
    like = desk.queues.like(answer, via) if one.pending else []
    rubric = desk.book.rubric(answer.question)
    return {
        "slot": slot,
        "one": one,
        "grade": grade,
        "prompt": [_prompt(part, pictures) for part in prompt],
        "model": _model_answer(master, position, pictures),
        "work": [cells.shown(cell, originals, {}) for cell in work],
        "own": _own_results(master, position, ran, originals) if slot.role != "test" else OwnResults(),
        "variant": master.variant.number if desk.assignment.pool.asks_for_id and slot.role != "test" else 0,
        "values": master.quotes.get(slot.grade_id, {}),
        "rubric": rubric,
        "users": desk.queues.uses_of_items(answer.question),
        "standing": saving.in_words(one, slot.points),
        "like": like,
        "facts": {
            "answers": [saving.seen(desk, each) for each in [answer, *like]],
            "isPending": one.pending,
            "outOf": slot.points,
            "automatic": one.scored.score,
            "rubric": asdict(rubric) | {"starts_full": rubric.starts_full},
            "fullMarks": rubric.for_full_marks if rubric.items and rubric.reaches(slot.points) else None,
            "mark": _as_form(desk, answer),
            "comments": _earlier_comments(desk, answer.question),
        },
    }


def _as_form(desk: Desk, answer: Answer) -> Json:
    one = desk.queues.state(answer)
    items, score = (one.mark.items, one.mark.score) if one.mark else (None, None)
    accept = not one.pending and score is None and one.scored.score is not None
    return {
        "items": items,
        "score": format_points(score) if items is None else "",
        "accept": accept,
        "comment": one.comment,
    }


def _earlier_comments(desk: Desk, question: str) -> list[str]:
    used = Counter(one.comment for one in desk.queues.states(question) if one.mark)
    return [comment for comment, _ in used.most_common(_MOST_COMMENTS) if comment]


def support_pictures(desk: Desk, slots: list[Slot]) -> Attachments:
    """The pictures beside the source notebook that these cells show."""
    text = "".join(slot.solved for slot in slots)
    return markup.pictures_in(text, desk.course.support_files(desk.name)) if "![" in text else {}


def _prompt(slot: Slot, pictures: Attachments) -> Markup:
    """Without a heading at its start, which is the page's own."""
    text = slot.released.lstrip()
    text = _HEADING.sub("", text, count=1) if _HEADING.match(text) else text
    return markup.prose(text, pictures | slot.cell.get("attachments", {}), by_instructor=True)


def _model_answer(master: Master, position: int, pictures: Attachments) -> Markup:
    slot = master.slots[position]
    if slot.role == "test":
        boxes = [one for one in master.slots[:position] if one.is_answer and one.kind == "code"][-1:]
        return markup.code(markup.without_delimiters("\n".join(one.solved for one in [*boxes, slot])))
    text = markup.without_delimiters(slot.model_answer or slot.solution)
    text = with_values(text, master.quotes.get(slot.grade_id, {}))
    if not text:
        return Markup()
    return markup.code(text) if slot.kind == "code" else markup.prose(without_items(text), pictures, by_instructor=True)


def _start_of_exercise(master: Master, position: int) -> int:
    """At the heading above the question's own or, where that is the notebook's title, after the last written answer."""
    headings = [
        (index, len(found[1]))
        for index, slot in enumerate(master.slots[: position + 1])
        if slot.kind == "markdown" and not slot.is_answer
        for found in _HEADING.finditer(slot.released)
    ]
    parents = [index for index, level in headings[1:] if level < headings[-1][1]]
    written = [
        index for index, slot in enumerate(master.slots[:position]) if slot.role == "manual" and slot.kind != "code"
    ]
    return parents[-1] if parents else max(written, default=-1) + 1


def _own_results(master: Master, position: int, ran: list[Json], originals: list[Cell]) -> OwnResults:
    earlier = {slot.grade_id for slot in master.slots[: _start_of_exercise(master, position)]} - {""}
    ids = [cells.grade_id_of(cell) for cell in ran]
    start = max((index + 1 for index, grade_id in enumerate(ids) if grade_id in earlier), default=0)
    end = ids.index(master.slots[position].grade_id) if master.slots[position].grade_id in ids else 0
    results, may_differ = OwnResults(), False
    for cell in reversed(ran[start:end]):  # a test says whether the cells above it ran on stand-ins
        if verdict := cell["metadata"].get("autograder"):
            may_differ = verdict.get("on_stand_ins", False)
            results.may_differ = results.may_differ or (may_differ and bool(verdict.get("values")))
            results.is_judged = results.is_judged or cells.grade_id_of(cell) in master.key
            results.values[:0] = [(name, value, may_differ) for name, value in verdict.get("values", {}).items()]
        elif cell["cell_type"] == "code" and autograded.is_own(cell):
            results.code.insert(0, cells.shown(cell, originals, {}, may_differ=may_differ))
    return results
