"""Work out one person's grade from the facts."""

from dataclasses import replace

from autograder.grades.attempts import Results, counting_attempt, in_order_handed_in, is_chosen
from autograder.grades.lateness import Lateness, duration, lateness_of
from autograder.model.assignment import Assignment
from autograder.model.facts import Attempt, Mark, Person, Scored, Shared, in_force, standing_marks
from autograder.model.grade import Grade, QuestionGrade, format_points
from autograder.model.rubric import Item, Rubric


def work_out(
    person: Person, results: Results, shared: Shared, assignment: Assignment, by_plugin: dict[str, float] | None = None
) -> Grade:
    """The grade, with its status and the reasons for it.

    `by_plugin` is what the course's late plug-in takes from each notebook, or None if the course has none.
    """
    attempt = counting_attempt(person, results)
    if attempt is None:
        return Grade(person, "missing")
    result = results(attempt)
    if result is None or result.state == "failed":
        why = result.staff_notes if result else ["Not yet graded with today's assignment. Run `autograder grade`."]
        return Grade(person, "needs_marking", attempt, staff_notes=why)
    if result.state == "unreadable":
        return Grade(person, "unreadable", attempt, result)

    excused = in_force(shared.adjustments, "excuse") | in_force(person.adjustments, "excuse")
    marks = standing_marks(person.marks)
    questions = {
        name: _question(
            slot.points,
            result.questions[name],
            marks.get(name, []),
            shared.group_marks.get((name, result.questions[name].group)) if shared.group_marks else None,
            shared.rubrics.get(name),
            attempt.number,
            name in excused,
        )
        for name, slot in assignment.questions.items()
    }
    grade = Grade(person, "graded", attempt, result, questions, told=_about_attempts(person, attempt, results))
    grade.told += _about_overrides(grade, assignment)
    _add_up(grade, assignment)
    _charge(grade, lateness_of(person, attempt, shared, by_plugin), assignment)
    for doubt in _doubts(grade, results, excused.keys() - questions.keys()):
        grade.status = "needs_marking"
        grade.staff_notes.append(doubt)
    if later := person.unmatched_status:
        grade.staff_notes.append(
            f"Moodle has a later submission, {duration(later.seconds_late or 0)} late. Its files have not been graded, "
            "or are those of an attempt that was already here."
        )
    if waiting := {name: one for name, one in questions.items() if one.pending}:
        grade.status = "needs_marking"
        titles = assignment.titles
        grade.staff_notes += result.staff_notes
        grade.staff_notes += [f"{titles[name]}: {one.reminder}" for name, one in waiting.items() if one.reminder]
    return grade


def _doubts(grade: Grade, results: Results, excused_but_gone: set[str]) -> list[str]:
    """What only the instructor can settle, with `adjust`."""
    assert grade.attempt and grade.result
    doubts = [
        f"{question} is excused, but is no longer a question. Undo that, and excuse any that has taken its place."
        for question in sorted(excused_but_gone)
    ]
    others = [results(one) for one in grade.person.attempts if one is not grade.attempt]
    if not others or is_chosen(grade.person, grade.attempt):
        return doubts
    if grade.result.is_blank and any(one is None or (one.state != "unreadable" and not one.is_blank) for one in others):
        doubts.append("An earlier attempt may have the answers. Choose the one that counts with `autograder adjust`.")
    elif grade.result.absent:
        doubts.append(
            f"An earlier attempt may have {grade.result.absent[0]}.ipynb. Grade a folder with all of the notebooks, or "
            "choose an attempt with `autograder adjust`."
        )
    return doubts


def _question(
    out_of: float,
    scored: Scored,
    marks: list[Mark],
    for_its_group: Mark | None,
    rubric: Rubric | None,
    attempt: int,
    excused: bool,
) -> QuestionGrade:
    """A mark belongs to its answer, in whichever attempt that answer stands. With none, its group's holds."""
    own = [mark for mark in marks if mark.answer == scored.answer or mark.attempt == attempt]
    earlier = [mark for mark in marks if mark.attempt < attempt]
    mark, reminder, misfits = own[-1] if own else None, "", False
    if not mark and for_its_group and (for_its_group.score is not None or for_its_group.comments):
        mark = for_its_group
    if mark and rubric:
        mark = _by_todays_rubric(mark, rubric, out_of)
    if mark and (why := _misfit(mark, out_of, scored)):
        reminder, misfits = f"{why} Earlier mark: {_as_given(mark)}.", True
        mark = replace(mark, score=None, extra=None, accepts_auto=False, items=None)
    elif mark and rubric and (unseen := _items_added_since(mark, rubric)):
        reminder = f"Item {rubric.items.index(unseen[0]) + 1} was added to the rubric after this was marked."
        mark, misfits = replace(mark, score=None), True
    elif not mark and earlier and (_as_given(old := earlier[-1]) or old.comments):
        misfits = bool(_as_given(old))
        reminder = "The answer has changed since it was marked." + (f" Earlier mark: {_as_given(old)}." * misfits)
        reminder += "".join(f" Earlier comment: {' '.join(text.split())}" for text in old.comments.values())
    is_typed = mark is not None and mark.score is not None
    is_accepted = mark is not None and mark.accepts_auto and mark.auto == scored.score
    needs_a_person = scored.score is None or misfits or (scored.held and not is_accepted)
    is_moot = excused or (misfits and not out_of)  # nothing that a marker typed could count
    ticked = mark.items if mark else None
    items = [(item, item.id in ticked) for item in rubric.items] if rubric and ticked is not None else []
    return QuestionGrade(scored, mark, needs_a_person and not is_typed and not is_moot, reminder, excused, items)


def _items_added_since(mark: Mark, rubric: Rubric) -> list[Item]:
    """The items with points that the marker could not have ticked. Such an answer keeps its ticks, and waits."""
    return [
        item for item in rubric.items if mark.items is not None and item.points and item.since > mark.rubric_version
    ]


def _by_todays_rubric(mark: Mark, rubric: Rubric, out_of: float) -> Mark:
    """Once the rubric has been re-weighted for a question's new points, its marks fit again."""
    if mark.items is None:
        return mark
    worth = out_of if rubric.out_of == out_of and rubric.reaches(out_of) else mark.out_of
    return replace(mark, score=rubric.score(mark.items, worth), out_of=worth)


def _misfit(mark: Mark, out_of: float, scored: Scored) -> str:
    """Why a mark for this very answer can no longer be used, if it cannot."""
    if mark.score is None:
        return ""
    if mark.score and mark.out_of != out_of:
        return f"The question is now worth {format_points(out_of)}."
    if not 0 <= mark.score <= out_of:
        return f"A mark must be from 0 to {format_points(out_of)}; use extra credit for anything else."
    if scored.score is not None and scored.score > mark.score and scored.score != mark.auto:
        return f"The automatic score is now {format_points(scored.score)}, which is above the typed one."
    return ""


def _as_given(mark: Mark) -> str:
    if mark.score is None and mark.extra is None:
        return ""
    typed = (
        f"{format_points(mark.auto if mark.score is None else mark.score) or 'none'} of {format_points(mark.out_of)}"
    )
    return typed + (f", and {format_points(mark.extra)} extra" if mark.extra else "")


def _about_overrides(grade: Grade, assignment: Assignment) -> list[str]:
    changed = [
        f"“{assignment.titles[name]}” from {format_points(one.scored.score)} to {format_points(one.score)}"
        for name, one in grade.questions.items()
        if one.is_overridden and not one.excused and assignment.questions[name].role == "test"
    ]
    return [f"A marker changed the automatic score: {'; '.join(changed)}."] if changed else []


def _about_attempts(person: Person, attempt: Attempt, results: Results) -> list[str]:
    if len(person.attempts) == 1:
        return []
    which = f"Attempt {attempt.number} of {len(person.attempts)} counts"
    if is_chosen(person, attempt):
        return [f"{which}, as chosen by the instructor."]
    last = in_order_handed_in(person)[-1]
    newest = results(last)
    if newest and newest.state == "unreadable":
        causes = [note for note in newest.notes if note not in last.notes] or newest.notes
        return [" ".join([f"{which}, because the newest cannot be read:", *causes])]
    return [f"{which}." if attempt.number == len(person.attempts) else f"{which}, because it was handed in last."]


def _add_up(grade: Grade, assignment: Assignment) -> None:
    """Fill in the totals. An excused question leaves both sides, and the rest is scaled."""
    slots = assignment.questions
    counted = {name: one for name, one in grade.questions.items() if not one.excused}
    by_hand = [one for name, one in counted.items() if slots[name].role != "test"]
    grade.auto_score = sum(one.score for name, one in counted.items() if slots[name].role == "test")
    grade.manual_score = None if any(one.pending for one in by_hand) else sum(one.score for one in by_hand)
    possible = sum(slots[name].points for name in counted)
    scale = assignment.max_score / possible if possible else 1
    grade.earned = {master.name: 0.0 for master in assignment.masters}
    for name, one in counted.items():
        grade.earned[name.partition("/")[0]] += one.score * scale
    grade.total = sum(grade.earned.values())
    if excused := [name for name in grade.questions if name not in counted]:
        titles = "; ".join(assignment.titles[name] for name in excused)
        grade.told.append(
            f"Excused: {titles}. The other {format_points(possible)} points are scaled to {format_points(assignment.max_score)}."
        )
        if not possible:
            grade.status = "needs_marking"
            grade.staff_notes.append("Every question is excused, so there is nothing to scale.")


def _charge(grade: Grade, lateness: Lateness, assignment: Assignment) -> None:
    grade.penalties = lateness.penalties(grade.earned, assignment.max_score)
    grade.told += lateness.describe(grade.penalty)
    if lateness.is_draft:
        grade.staff_notes.append("Moodle has this as a draft that was never submitted.")
    if lateness.holds_the_grade:
        grade.status = "needs_marking"
        grade.staff_notes.append(
            "A late penalty is set, and how late this is cannot be told. Pass a new English worksheet, or use "
            "`autograder adjust` with --days-late."
        )
