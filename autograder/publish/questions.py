"""How a class did on each question."""

import statistics
from collections import defaultdict
from dataclasses import dataclass

from autograder.model.assignment import Assignment
from autograder.model.grade import Grade
from autograder.model.rubric import Item
from autograder.publish.groups import WrongGroup, groups_of

_FEWEST_FOR_CORRELATION = 5


@dataclass(frozen=True)
class QuestionStats:
    """Discrimination is the correlation of a question's score with the automatic points on the others."""

    title: str
    points: float
    reread: str
    marked: list[Grade]
    waiting: list[Grade]
    lost_points: list[Grade]
    mean_share: float | None
    discrimination: float | None
    groups: list[WrongGroup]  # of wrong answers, the largest first
    by_rubric: int  # how many answers were marked with the rubric
    items: list[tuple[Item, list[Grade]]]  # who missed each item or, for a deduction, has it


def question_stats(grades: list[Grade], assignment: Assignment) -> list[QuestionStats]:
    """One entry per question, counting only final marks."""
    return [_about(question, [one for one in grades if one.questions], assignment) for question in assignment.questions]


def _about(question: str, grades: list[Grade], assignment: Assignment) -> QuestionStats:
    slot = assignment.questions[question]
    marked = [one for one in grades if one.questions[question].counts]
    waiting = [one for one in grades if one.questions[question].pending]
    items: dict[Item, list[Grade]] = defaultdict(list)
    for grade in marked:
        one = grade.questions[question]
        for item, is_ticked in one.items:
            items[item] += [grade] if is_ticked != (item.points > 0) else []
    mean = _mean_score(question, marked, len(waiting), by_hand=slot.role != "test")
    return QuestionStats(
        assignment.titles[question],
        slot.points,
        assignment.reread.get(slot.grade_id, ""),
        marked,
        waiting,
        [one for one in marked if one.questions[question].score < slot.points],
        mean / slot.points if mean is not None and slot.points else None,
        _discrimination(question, marked, is_test=slot.role == "test") if mean is not None else None,
        groups_of(grades, question),
        sum(bool(one.questions[question].items) for one in marked),
        list(items.items()),
    )


def _mean_score(question: str, marked: list[Grade], waiting: int, *, by_hand: bool) -> float | None:
    """Blank answers are all in from the start, so the answers that wait are taken to be like those that a person marked."""
    scores = [one.questions[question].score for one in marked]
    if by_hand and waiting:
        read = [one.questions[question].score for one in marked if one.questions[question].scored.score is None]
        scores = scores + [statistics.fmean(read)] * waiting if read else []
    return statistics.fmean(scores) if scores else None


def _discrimination(question: str, marked: list[Grade], *, is_test: bool) -> float | None:
    scores = [one.questions[question].score for one in marked]
    rest = [round((one.auto_score or 0) - score * is_test, 6) for one, score in zip(marked, scores, strict=True)]
    varies = len(marked) >= _FEWEST_FOR_CORRELATION and len(set(scores)) > 1 and len(set(rest)) > 1
    return statistics.correlation(scores, rest) if varies else None
