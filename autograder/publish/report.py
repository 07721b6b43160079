"""The class report: what to reteach, and who needs attention."""

import statistics
from collections import Counter
from dataclasses import dataclass

from autograder.model.assignment import Assignment
from autograder.model.grade import Grade, points
from autograder.publish.pages import pages

_FEWEST_FOR_CORRELATION = 5
_STRUGGLING = 0.5
_HEADINGS = (
    "Check before the grade is final",
    "Unreadable: ask for the notebook again",
    "Nothing handed in",
    "Struggling: under half of the automatic points",
    "Repaired, late or adjusted: nothing to do",
)


@dataclass(frozen=True)
class QuestionStats:
    """How a class did on one question. Discrimination is its correlation with the automatic points on the others."""

    title: str
    points: float
    reread: str
    marked: int
    mean_share: float | None
    discrimination: float | None
    slips: list[tuple[tuple[str, str], int]]  # ((name, message), students), commonest first
    unexplained: list[tuple[tuple[str, str], int]]  # ((part, answer), students), where two or more agree


def question_stats(grades: list[Grade], assignment: Assignment) -> list[QuestionStats]:
    """One entry per question, counting only final marks."""
    stats, titles = [], assignment.titles
    for question, slot in assignment.questions.items():
        marked = [one for one in grades if one.questions and one.questions[question].counts]
        scores = [one.questions[question].score for one in marked]
        rest = [
            round((one.auto_score or 0) - score * (slot.role == "test"), 6)
            for one, score in zip(marked, scores, strict=True)
        ]
        varies = len(marked) >= _FEWEST_FOR_CORRELATION and len(set(scores)) > 1 and len(set(rest)) > 1
        findings = [one.questions[question].scored.findings for one in marked]
        slips = Counter(
            slip for listed in findings for slip in sorted({(one.slip, one.text) for one in listed if one.slip})
        )
        wrong = Counter((one.part, one.answer) for listed in findings for one in listed if one.answer)
        stats.append(
            QuestionStats(
                titles[question],
                slot.points,
                assignment.reread.get(slot.grade_id, ""),
                len(marked),
                statistics.fmean(scores) / slot.points if scores and slot.points else None,
                statistics.correlation(scores, rest) if varies else None,
                slips.most_common(),
                [(answer, count) for answer, count in wrong.most_common(3) if count > 1],
            )
        )
    return stats


def needs_attention(grades: list[Grade], assignment: Assignment) -> dict[str, list[tuple[Grade, str]]]:
    """Students by what the instructor has to do, most urgent first, each with the reason."""
    tests = {question for question, slot in assignment.questions.items() if slot.role == "test"}
    groups: dict[str, list[tuple[Grade, str]]] = {heading: [] for heading in _HEADINGS}
    to_check, unreadable, missing, struggling, repaired = groups.values()
    for one in grades:
        notes = " ".join(one.notes)
        if one.status == "unreadable":
            unreadable.append((one, notes))
        elif one.status == "missing":
            missing.append((one, ""))
        elif _needs_more_than_marking(one, tests):
            to_check.append((one, notes))
        elif (one.auto_score or 0) < _STRUGGLING * (possible := _automatic_points(one, assignment)):
            struggling.append((one, f"{points(one.auto_score)} of {points(possible)}. {notes}"))
        elif notes:
            repaired.append((one, notes))
    return {heading: students for heading, students in groups.items() if students}


def _automatic_points(grade: Grade, assignment: Assignment) -> float:
    """What the tests are worth, without any that this student is excused from."""
    counted = [assignment.questions[question] for question, one in grade.questions.items() if not one.excused]
    return sum(slot.points for slot in counted if slot.role == "test")


def _needs_more_than_marking(grade: Grade, tests: set[str]) -> bool:
    waiting = {question for question, one in grade.questions.items() if one.pending}
    return grade.status == "needs_marking" and bool(grade.staff_notes or not waiting or waiting & tests)


def report_html(grades: list[Grade], assignment: Assignment, problems: list[str]) -> str:
    """The page. Until every submission is marked, the distribution is of the automatic points."""
    scored = [one for one in grades if one.questions]
    is_final = all(one.score is not None for one in scored)
    out_of = sum(slot.points for slot in assignment.questions.values() if is_final or slot.role == "test")
    scores = [
        (one.score or 0) if is_final else (one.auto_score or 0) * out_of / (_automatic_points(one, assignment) or 1)
        for one in scored
    ]
    tenths = Counter(max(0, min(9, int(10 * score / out_of + 1e-9))) for score in scores if out_of)
    questions = question_stats(grades, assignment)
    hard = [
        one for one in questions if one.mean_share is not None and one.mean_share < 1 and 2 * one.marked >= len(scored)
    ]
    slips = [(count, question, *slip) for question in questions for slip, count in question.slips]
    return pages.get_template("report.html").render(
        assignment=assignment,
        statuses=Counter(one.status for one in grades),
        attention=needs_attention(grades, assignment),
        problems=problems,
        is_final=is_final,
        out_of=out_of,
        scored=len(scored),
        median=statistics.median(scores) if scores else None,
        tenths=[tenths[tenth] for tenth in range(10)],
        questions=questions,
        reteach=sorted(hard, key=lambda one: one.mean_share or 0)[:3],
        slips=sorted(slips, key=lambda slip: -slip[0])[:12],
    )
