"""What a marker's page may ask to have saved, and the checks on it."""

import re
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import BaseModel, Field

from autograder.desk.links import Marker
from autograder.desk.queues import Answer
from autograder.desk.state import Desk
from autograder.model.assignment import Json
from autograder.model.facts import Mark
from autograder.model.grade import QuestionGrade, format_points
from autograder.model.rubric import Item, Rubric, rubric_in_source
from autograder.publish.history import moment

Id = Annotated[str, Field(pattern=r"^[\w-]{1,64}$")]
Words = Annotated[str, Field(max_length=500)]
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)")


class Refused(Exception):
    """Nothing was saved. The message is for the marker."""


@dataclass
class Stale(Exception):
    """Nothing was saved, because the marker had not seen the latest mark."""

    theirs: str
    revision: int | None  # None if the answer itself has changed, so that the mark cannot be put on it


class Seen(BaseModel):
    """An answer, as a page last saw it."""

    question: str
    student: str  # their key
    state: str  # a summary of the work, its points and its automatic score
    revision: int


class Marking(BaseModel):
    """One mark, for the first answer and for any of the others that nobody has marked meanwhile.

    Its `id` lets a page send it again when no reply came.
    """

    id: Id
    answers: list[Seen] = Field(min_length=1, max_length=20_000)
    items: list[Id] | None = Field(None, max_length=50)
    score: Words = ""
    accept: bool = False
    comment: str = Field("", max_length=10_000)
    undoes: Id | None = None


class ItemAsTyped(BaseModel):
    """A row of the rubric's editor."""

    id: Id
    points: Words
    text: Words
    told: Words


class Rewriting(BaseModel):
    """A whole rubric, to take the place of one version of it."""

    question: str
    version: int
    items: list[ItemAsTyped] = Field(max_length=50)


def seen(desk: Desk, answer: Answer) -> Json:
    """What a page sends back with a mark."""
    scored, out_of = desk.queues.state(answer).scored, desk.assignment.questions[answer.question].points
    return Seen(
        question=answer.question,
        student=desk.queues.keys[answer.student],
        state=f"{scored.answer} {out_of} {scored.score}",
        revision=desk.book.revision(answer.student, answer.question),
    ).model_dump()


def in_words(one: QuestionGrade, out_of: float) -> str:
    """A question's score, and who gave it."""
    score = "Not marked" if one.pending else f"{format_points(one.score)} of {format_points(out_of)}"
    if not one.mark:
        return score if one.pending else f"{score}, automatic"
    extra = f" ({format_points(one.mark.extra)} extra)" if one.mark.extra else ""
    who = f"by {one.mark.marker}" if one.mark.marker else "in Formgrader"
    did = "; comment saved" if one.pending else ", given" if one.is_typed else ", accepted"
    return f"{score}{extra}{did} {who}, {moment(one.mark.when)}"


def save(desk: Desk, marker: Marker, marking: Marking) -> list[Json]:
    """The answers that now have this mark."""
    answers = {Answer(one.question, desk.queues.students.get(one.student, "")): one for one in marking.answers}
    first, saved = next(iter(answers)), []
    if not desk.has(first):
        raise Refused("This answer is not graded with today's assignment. Run `autograder grade`, and save again.")
    answers = {answer: as_seen for answer, as_seen in answers.items() if desk.has(answer)}
    stale = None
    with desk.book.changing(sorted({answer.student for answer in answers})) as change:
        for answer, as_seen in answers.items():
            mark_id, current = f"{marking.id}/{answer.question}", seen(desk, answer)
            if any(mark.id == mark_id for mark in desk.book.store.people[answer.student].marks):
                saved.append(as_seen)
            elif as_seen.model_dump() == current:
                change.add(answer.student, replace(_mark(desk, marker, answer, marking), id=mark_id))
                saved.append(as_seen)
            elif answer == first:
                stale = _stale(desk, answer, current["revision"] if current["state"] == as_seen.state else None)
                break
    if stale:  # not raised above, which would forget what has just been read
        raise stale
    return [one.model_dump() | {"revision": one.revision + 1} for one in saved]


def _stale(desk: Desk, answer: Answer, revision: int | None) -> Stale:
    one = desk.queues.state(answer)
    ticked = [item.text for item, is_ticked in one.items if is_ticked]
    score = in_words(one, desk.assignment.questions[answer.question].points)
    return Stale("\n".join(filter(None, [score, *(f"✓ {text}" for text in ticked), one.comment])), revision)


def _mark(desk: Desk, marker: Marker, answer: Answer, marking: Marking) -> Mark:
    one, mark = desk.queues.state(answer), desk.book.blank_mark(answer.student, answer.question, marker.name)
    if marking.undoes:
        return replace(mark, undoes=f"{marking.undoes}/{answer.question}")
    box = [answer.question, *desk.assignment.comment_boxes[answer.question]][-1]
    mark = replace(mark, comments={box: marking.comment.strip()} if marking.comment.strip() else {})
    if marking.accept and one.scored.score is not None:
        return replace(mark, accepts_auto=True)
    if marking.items is not None:
        rubric = desk.book.rubric(answer.question)
        if set(marking.items) - {item.id for item in rubric.items}:
            raise Refused("An item that you ticked is no longer in the rubric. Tick them again.")
        mark = replace(mark, items=marking.items, score=rubric.score(marking.items, mark.out_of))
    elif marking.score.strip():
        mark = replace(mark, score=_number(marking.score, 0, mark.out_of, "A score"))
    else:
        raise Refused("There is no score yet. Tick an item, press 0 for none or F for full marks, or type a score.")
    is_same = one.mark is not None and mark.score == (one.scored.score if one.mark.score is None else one.mark.score)
    return replace(mark, extra=one.mark.extra) if one.mark and is_same else mark


def _number(typed: str, lowest: float, highest: float, what: str) -> float:
    typed = typed.strip().replace("−", "-")
    if not _NUMBER.fullmatch(typed) or not lowest <= (number := float(typed.replace(",", "."))) <= highest:
        raise Refused(
            f"{what} must be a number from {format_points(lowest)} to {format_points(highest)}, and “{typed}” is not."
        )
    return number


def save_rubric(desk: Desk, rewriting: Rewriting) -> None:
    """It applies to everyone already marked by it."""
    question = rewriting.question
    if question not in desk.assignment.questions:
        raise Refused("This question is no longer in the assignment.")
    slot = desk.assignment.questions[question]
    items = [
        Item(
            one.id,
            _number(one.points, -slot.points, slot.points, "An item's points"),
            one.text.strip(),
            one.told.strip(),
        )
        for one in rewriting.items
        if one.text.strip()
    ]
    if any(one.points.strip() and not one.text.strip() for one in rewriting.items):
        raise Refused("An item with points needs some words. To remove an item, clear both.")
    with desk.book.changing(None) as change:
        old, new = desk.book.rubric(question), Rubric(slot.points, items, rubric_in_source(slot).source)
        if not (objection := _objection(desk, rewriting, old, new)):
            change.set_rubric(question, new)
    if objection:  # not raised above, which would forget what has just been read
        raise Refused(objection)


def _objection(desk: Desk, rewriting: Rewriting, old: Rubric, new: Rubric) -> str:
    """No mark that has been given may lose its meaning."""
    if old.version != rewriting.version:
        return "Someone else has changed the rubric meanwhile. Nothing was saved: reload to see theirs."
    uses, kept = desk.queues.uses_of_items(rewriting.question), {item.id for item in new.items}
    for item in old.items:
        if uses[item.id] and item.id not in kept:
            return f"{uses[item.id]} answer(s) have “{item.text}”. Give it 0 points, or untick it there first."
    if any(one.items for one in desk.queues.states(rewriting.question)):
        if old.starts_full != new.starts_full:
            return "Answers have been marked, so this cannot change between counting from 0 and from full marks."
        if old.reaches(new.out_of) and not new.reaches(new.out_of):
            return f"An answer with every item would no longer get {format_points(new.out_of)}. Add the rest to another item."
    return ""
