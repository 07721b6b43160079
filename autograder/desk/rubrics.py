"""Change a rubric at the desk. The marker sees whose score that moves before anything is saved."""

from dataclasses import replace

from pydantic import BaseModel, Field

from autograder.desk.saving import Id, Refused, Words, typed_number, who_is
from autograder.desk.state import Desk
from autograder.grades.grade import work_out
from autograder.model.assignment import Json
from autograder.model.grade import QuestionGrade, format_points
from autograder.model.rubric import Item, Rubric, rubric_in_source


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
    agreed: list[Json] = []  # the moves that the marker has been shown


def save_rubric(desk: Desk, rewriting: Rewriting) -> list[Json]:
    """Save it for everyone marked by it, or else return the moves of score that the marker has yet to agree to."""
    question = rewriting.question
    if question not in desk.assignment.questions:
        raise Refused("This question is no longer in the assignment.")
    with desk.book.changing(None):
        old = desk.book.rubric(question)
        new = _as_typed(desk, rewriting, old)
        if objection := _objection(desk, rewriting, old, new):
            raise Refused(objection)
        moves = _moves(desk, question, new)
        if moves and moves != rewriting.agreed:
            return moves
        desk.book.store.add_rubric(question, new)
    return []


def _as_typed(desk: Desk, rewriting: Rewriting, old: Rubric) -> Rubric:
    if any(one.points.strip() and not one.text.strip() for one in rewriting.items):
        raise Refused("An item with points needs some words. To remove an item, clear both.")
    slot, version = desk.assignment.questions[rewriting.question], old.version + 1
    since = {item.id: item.since for item in old.items}
    items = []
    for one in filter(lambda one: one.text.strip(), rewriting.items):
        points = typed_number(one.points, -slot.points, slot.points, "An item's points")
        items.append(Item(one.id, points, one.text.strip(), one.told.strip(), since.get(one.id, version)))
    return Rubric(slot.points, items, rubric_in_source(slot).source, version)


def _moves(desk: Desk, question: str, new: Rubric) -> list[Json]:
    store, moves = desk.book.store, []
    shared = replace(store.shared, rubrics=store.shared.rubrics | {question: new})
    for student in desk.queues.numbers:
        person, before = store.people[student], desk.book.grades[student].questions[question]
        if before.mark:
            after = work_out(person, store.results(person, desk.assignment), shared, desk.assignment).questions[
                question
            ]
            if _score(before) != _score(after):
                moves.append(who_is(desk, student) | {"before": _score(before), "after": _score(after)})
    return moves


def _score(one: QuestionGrade) -> str:
    return "to mark again" if one.pending else format_points(one.score)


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
