"""Whose published score has moved, from what to what, and why."""

from collections.abc import Iterable

from autograder.lms import sheet
from autograder.model.assignment import Assignment
from autograder.model.facts import Basis, Change, Person, now, order_of
from autograder.model.grade import Grade, format_points
from autograder.publish.tables import as_text
from autograder.store.facts import Store


def note_changes(store: Store, grades: list[Grade], assignment: Assignment) -> list[tuple[Person, Change]]:
    """Add today's scores to the histories. Returns the changes that are news, which the class's first results are not."""
    publication = 1 + max((one.person.history[-1].publication for one in grades if one.person.history), default=0)
    changed = []
    for grade in filter(lambda one: one.attempt, grades):
        person, basis = grade.person, grade.basis(assignment.max_score)
        before = person.history[-1].after if person.history else None
        if not person.history or format_points(before) != format_points(grade.score):
            is_news = person.history or (publication > 1 and grade.score is not None)
            why = _why(person.basis, grade, assignment) if is_news else ""
            store.add(person, change := Change(publication, now(), person.shown_name, before, grade.score, why))
            changed += [(person, change)] if why else []
        if grade.score is not None or not person.basis:  # a score that went blank is still the one to compare with
            person.basis = basis
            store.save(person)
    return changed


def rescaling(grades: list[Grade], assignment: Assignment) -> list[str]:
    """A new maximum moves every grade in the LMS, even where the points stay. Ask before `note_changes`."""
    was = {one.person.basis.out_of for one in grades if one.person.basis and one.score is not None}
    now_out_of = format_points(assignment.max_score)
    return [
        f"The maximum went from {format_points(old)} to {now_out_of}, so every student's share has changed."
        for old in sorted(was - {assignment.max_score})
    ]


def _why(old: Basis | None, grade: Grade, assignment: Assignment) -> str:
    new = grade.basis(assignment.max_score)
    reasons = []
    if grade.attempt and (old is None or old.attempt != grade.attempt.number):
        reasons.append(f"Attempt {grade.attempt.number} counts, from {grade.attempt.origin}.")
    elif old and new:
        if old.out_of != new.out_of:
            reasons.append(f"The maximum went from {format_points(old.out_of)} to {format_points(new.out_of)}.")
        reasons += _moves("Regraded", old.automatic, new.automatic, assignment)
        reasons += _marks(old, new, grade, assignment)
    if old and new:
        titles = assignment.titles
        reasons += [f"Excused: {titles.get(name, name)}." for name in new.excused if name not in old.excused]
        reasons += [f"No longer excused: {titles.get(name, name)}." for name in old.excused if name not in new.excused]
        if format_points(old.penalty) != format_points(new.penalty):
            reasons.append(f"The late penalty went from {format_points(old.penalty)} to {format_points(new.penalty)}.")
    if grade.score is None:
        waiting = "; ".join(assignment.titles[name] for name, one in grade.questions.items() if one.pending)
        why = grade.staff_notes or ([f"Waiting for a marker: {waiting}."] if waiting else grade.student_notes)
        reasons += ["Not final.", *why]
    return " ".join(reasons) or "Nothing is left waiting for a marker."


def _marks(old: Basis, new: Basis, grade: Grade, assignment: Assignment) -> list[str]:
    """What markers have changed. Where a question has no mark, its automatic score stands."""
    moved = [name for name in new.automatic if old.marked.get(name) != new.marked.get(name)]
    before, after = (
        {name: basis.marked.get(name, basis.automatic.get(name)) for name in moved} for basis in (old, new)
    )
    if grade.score is None or all(change.after is None for change in grade.person.history):
        moved = [name for name in moved if None not in (before[name], after[name])]  # first marks are no news
    return _moves("Marked", {name: before[name] for name in moved}, {name: after[name] for name in moved}, assignment)


def _moves(what: str, old: dict[str, float | None], new: dict[str, float | None], assignment: Assignment) -> list[str]:
    titles = assignment.titles
    moves = [
        f"“{titles.get(name, name)}” from {format_points(old.get(name)) or 'none'} to {format_points(new.get(name)) or 'none'}"
        for name in old | new
        if old.get(name) != new.get(name)
    ]
    return [f"{what}: {'; '.join(moves)}."] if moves else []


def changes_csv(people: Iterable[Person]) -> str:
    """Oldest first, so rows are only ever added at the end. The class's first results are no change."""
    changes = [(change, person) for person in people for change in person.history if change.why]
    changes.sort(key=lambda pair: (pair[0].publication, order_of(pair[1])))
    rows = [
        [
            one.when.isoformat(),
            as_text(person.student),
            as_text(one.name),
            format_points(one.before),
            format_points(one.after),
            one.why,
        ]
        for one, person in changes
    ]
    return sheet.as_csv([["when", "student", "name", "before", "after", "why"], *rows])
