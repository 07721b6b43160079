"""One score and comment for a whole group of wrong answers, and for any that join it later."""

from dataclasses import replace

from pydantic import BaseModel, Field

from autograder.desk import cells
from autograder.desk.links import Marker
from autograder.desk.queues import Answer
from autograder.desk.saving import Id, Refused, Words, require_a_reason, typed_number
from autograder.desk.state import Desk
from autograder.model.assignment import Json
from autograder.model.facts import Mark
from autograder.publish.groups import WrongGroup, groups_of
from autograder.store import autograded


class Deciding(BaseModel):
    """A marker's decision for a group. With neither a score nor a comment, it takes the last one back."""

    question: str
    group: Id
    last: str = ""  # the id of the decision that the page showed
    score: Words = ""
    comment: str = Field("", max_length=10_000)


def listed(desk: Desk, question: str) -> list[WrongGroup]:
    """A question's groups, the largest first."""
    return groups_of([desk.book.grades[student] for student in desk.queues.numbers], question)


def decision_on(desk: Desk, question: str, group: WrongGroup) -> Mark | None:
    """The last decision that a marker has made for a group, even if it only takes back the one before."""
    return desk.book.store.shared.group_marks.get((question, group.key))


def page(desk: Desk, question: str, group: WrongGroup) -> Json:
    """For the template: one member's work, and those who have a mark of their own."""
    grade, (notebook, _, test) = group.members[0], question.partition("/")
    (master,) = (one for one in desk.assignment.masters_for(grade.likeliest_variant) if one.name == notebook)
    work = autograded.work_by_question(cells.graded_cells(desk, grade, master)).get(test, [])
    originals, marks = cells.handed_in(desk, grade, master), [one.questions[question].mark for one in group.members]
    return {
        "work": [cells.shown(cell, originals, {}) for cell in work],
        "automatic": grade.questions[question].scored.score,
        "decision": decision_on(desk, question, group),
        "with_own_mark": sum(mark is not None and mark.answer != group.key for mark in marks),
        "answers": [Answer(question, one.person.id) for one in group.members],
    }


def decide(desk: Desk, marker: Marker, asked: Deciding) -> None:
    """Store a decision, unless another marker has made one meanwhile."""
    groups = listed(desk, asked.question) if asked.question in desk.assignment.questions else []
    group = next((one for one in groups if one.key == asked.group), None)
    if group is None:
        raise Refused("These answers have been graded again, and this group is gone. Open the list of groups again.")
    mark = replace(desk.book.blank_mark(group.members[0].person.id, asked.question, marker.name), answer=group.key)
    if comment := asked.comment.strip():
        mark = replace(mark, comments={[asked.question, *desk.assignment.comment_boxes[asked.question]][-1]: comment})
    if asked.score.strip():
        mark = replace(mark, score=typed_number(asked.score, 0, mark.out_of, "A score"))
        require_a_reason(mark)
    with desk.book.changing([one.person.id for one in group.members]):
        last = decision_on(desk, asked.question, group)
        if is_current := asked.last == (last.id if last else ""):
            desk.book.store.add_mark(None, mark)
    if not is_current:
        raise Refused("Another marker has decided on this group meanwhile. Load the page again to see their decision.")
