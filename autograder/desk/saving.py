"""The marks that a marker's page may ask to have saved, and the checks on them."""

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


class NewRubric(Refused):
    """The rubric has changed since the page was drawn."""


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
    rubric: int | None = None  # the version in which those were ticked
    score: Words = ""
    accept: bool = False
    comment: str = Field("", max_length=10_000)
    undoes: Id | None = None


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
    score = _score_of(one, out_of).capitalize()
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
    with desk.book.changing(sorted({answer.student for answer in answers})):
        for answer, as_seen in answers.items():
            mark_id, current = f"{marking.id}/{answer.question}", seen(desk, answer)
            if any(mark.id == mark_id for mark in desk.book.store.people[answer.student].marks):
                saved.append(as_seen)
            elif as_seen.model_dump() == current:
                desk.book.add(answer.student, replace(_mark(desk, marker, answer, marking), id=mark_id))
                saved.append(as_seen)
            elif answer == first:
                stale = _stale(desk, answer, current["revision"] if current["state"] == as_seen.state else None)
                break
    if stale:  # not raised above, which would forget what has just been read
        raise stale
    return [one.model_dump() | {"revision": one.revision + 1} for one in saved]


def standing_of(desk: Desk, as_seen: Json) -> Json:
    """Whose answer this is, and its score now, for the line that says what an undo has done."""
    answer = Answer(as_seen["question"], desk.queues.students[as_seen["student"]])
    score = _score_of(desk.queues.state(answer), desk.assignment.questions[answer.question].points)
    return who_is(desk, answer.student) | {"question": desk.assignment.titles[answer.question], "score": score}


def who_is(desk: Desk, student: str) -> Json:
    """A page shows the number or the name, as the marker has chosen."""
    return {"number": desk.queues.numbers[student], "name": desk.book.grades[student].person.label}


def _score_of(one: QuestionGrade, out_of: float) -> str:
    return "not marked" if one.pending else f"{format_points(one.score)} of {format_points(out_of)}"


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
        if marking.rubric != rubric.version:
            raise NewRubric(
                "The rubric has changed, and nothing was saved. Check your ticks and the score, and save again."
            )
        if set(marking.items) - {item.id for item in rubric.items}:
            raise Refused("An item that you ticked is no longer in the rubric. Tick them again.")
        mark = replace(mark, items=marking.items, score=rubric.score(marking.items, mark.out_of))
    elif marking.score.strip():
        mark = replace(mark, score=typed_number(marking.score, 0, mark.out_of, "A score"))
        require_a_reason(mark)
    else:
        raise Refused("There is no score yet. Tick an item, press 0 for none or F for full marks, or type a score.")
    is_same = one.mark is not None and mark.score == (one.scored.score if one.mark.score is None else one.mark.score)
    return replace(mark, extra=one.mark.extra) if one.mark and is_same else mark


def require_a_reason(mark: Mark) -> None:
    """Refuse a typed score that takes points which nothing on the student's page would explain."""
    explained = mark.out_of if mark.auto is None else mark.auto
    if mark.score is not None and mark.score < explained and not mark.comments:
        raise Refused("The student would see this loss with no reason. Write a comment, and save again.")


def typed_number(typed: str, lowest: float, highest: float, what: str) -> float:
    """The number that a marker has typed, with a point or a comma. `what` names it in a refusal."""
    typed = typed.strip().replace("−", "-")
    if not _NUMBER.fullmatch(typed) or not lowest <= (number := float(typed.replace(",", "."))) <= highest:
        raise Refused(
            f"{what} must be a number from {format_points(lowest)} to {format_points(highest)}, and “{typed}” is not."
        )
    return number
