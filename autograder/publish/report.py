"""The class report: what to reteach, and who needs attention."""

import statistics
from urllib.parse import quote

from markupsafe import Markup

from autograder.model.assignment import Assignment
from autograder.model.grade import Grade, format_points
from autograder.publish.feedback import page_of
from autograder.publish.pages import pages
from autograder.publish.questions import question_stats
from autograder.publish.variants import compare_variants
from autograder.similar.pairs import Pair

_STRUGGLING = 0.5
_HEADINGS = (
    "Check before the grade is final",
    "Unreadable: ask for the notebook again",
    "Nothing handed in",
    "Struggling: under half of the points",
    "Repaired, late or adjusted: nothing to do",
)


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
        elif how_low := _how_low(one, assignment):
            struggling.append((one, f"{how_low} {notes}"))
        elif notes:
            repaired.append((one, notes))
    return {heading: students for heading, students in groups.items() if students}


def _how_low(grade: Grade, assignment: Assignment) -> str:
    """Words for a score under half: the final one or, until there is one, the automatic points."""
    if grade.score is None:
        earned, possible, which = grade.auto_score or 0, _automatic_points(grade, assignment), " automatic points"
    else:
        earned, possible, which = grade.score, assignment.max_score, ""
    return (
        f"{format_points(round(earned, 2))} of {format_points(possible)}{which}."
        if earned < _STRUGGLING * possible
        else ""
    )


def _automatic_points(grade: Grade, assignment: Assignment) -> float:
    """What the tests are worth, without any that this student is excused from."""
    counted = [assignment.questions[question] for question, one in grade.questions.items() if not one.excused]
    return sum(slot.points for slot in counted if slot.role == "test")


def _needs_more_than_marking(grade: Grade, tests: set[str]) -> bool:
    waiting = {question for question, one in grade.questions.items() if one.pending}
    return grade.status == "needs_marking" and bool(grade.staff_notes or not waiting or waiting & tests)


def report_html(grades: list[Grade], assignment: Assignment, problems: list[str], pairs: list[Pair]) -> str:
    """The page. Until every submission is marked, the distribution is of the automatic points."""
    scored = [one for one in grades if one.questions]
    is_final = all(one.score is not None for one in scored)
    out_of = sum(slot.points for slot in assignment.questions.values() if is_final or slot.role == "test")
    scores = [
        (one.score or 0) if is_final else (one.auto_score or 0) * out_of / (_automatic_points(one, assignment) or 1)
        for one in scored
    ]
    tenths: list[list[Grade]] = [[] for _ in range(10)]
    for one, score in zip(scored, scores, strict=True):
        tenths[max(0, min(9, int(10 * score / (out_of or 1) + 1e-9)))].append(one)
    questions = question_stats(grades, assignment)
    half_marked = [one for one in questions if len(one.marked) >= len(one.waiting)]
    hard = [one for one in half_marked if one.mean_share is not None and one.mean_share < 1]
    groups = [(question, group) for question in questions for group in question.groups]
    links = {one.person.id: _link(one) for one in grades}
    variants, p_value = compare_variants(scored, scores)
    return pages.get_template("report.html").render(
        assignment=assignment,
        grades=grades,
        link=lambda one: links[one.person.id],
        attention=needs_attention(grades, assignment),
        problems=problems,
        is_final=is_final,
        out_of=out_of,
        median=statistics.median(scores) if scores else None,
        tenths=tenths,
        questions=questions,
        variants=variants,
        p_value=p_value,
        pairs=[(links[pair.a], links[pair.b], pair.why) for pair in pairs],
        reteach=sorted(hard, key=lambda one: one.mean_share or 0)[:3],
        groups=sorted(groups, key=lambda pair: -len(pair[1].members)),
    )


def _link(grade: Grade) -> Markup:
    """A student's name, leading to their work if there is any."""
    if not grade.result:
        return Markup("{}").format(grade.person.label)
    return Markup('<a href="{}">{}</a>').format(quote(page_of(grade.person)), grade.person.label)
