"""The answers of a scored notebook that are worth a search, each with what it needs to run again by itself."""

from collections.abc import Iterator
from dataclasses import dataclass

from autograder import pycode
from autograder.hints.repairs.own_work import as_compared
from autograder.hints.repairs.task import Task, are_akin
from autograder.model.assignment import Kept, Master, variable_of
from autograder.model.placed import Placed, questions_of
from autograder.scoring.examiner import Examined
from autograder.scoring.marking_file import Question
from autograder.scoring.replay import answers_to

LONGEST_ANSWER = 4_000  # characters


@dataclass(frozen=True)
class Case:
    """One question that lost points, and the student's code for it."""

    test: str
    code: str
    before: str  # the student's earlier lines that it needs
    values: list[Kept]  # the reference's, for everything else
    needs_a_key: bool  # whether one of those is a right value that the student lacks


def task_for(master: Master, test: str, question: Question) -> Task:
    """What one judged question offers to a repair."""
    reference, above = "\n".join(answers_to(master, test).values()), master.slots[: master.replays[test].first]
    methods = [method.applied_to(reference) for method in question.methods if not method.using]
    texts = [slot.released for slot in above if slot.kind == "markdown" and not slot.is_answer]
    libraries = frozenset().union(*(pycode.imported_names(slot.solved) for slot in master.slots if slot.kind == "code"))
    public = {name for name, kept in _at_hand(master, test).items() if kept.is_given or name in asked_for(master)}
    return Task(
        right_answers=(reference, *methods, *question.right_answers),
        asked_for=frozenset(map(variable_of, master.key[test].reports)),
        variables=frozenset(name for name in public - libraries if not name.startswith("_")),
        libraries=libraries,
        prompt=texts[-1] if texts else "",
        handout=as_compared("\n".join(slot.released for slot in master.slots)),
        given_code="\n".join(slot.released for slot in above if slot.role == "locked" and slot.kind == "code"),
    )


def asked_for(master: Master) -> set[str]:
    """The variables and functions that any of a notebook's tests reports."""
    return {variable_of(name) for key in master.key.values() for name in key.reports}


def cases_in(examined: Examined, tasks: dict[str, Task], wrong: dict[str, set[str]]) -> Iterator[Case]:
    """A case for each test in `tasks` that has an answer. `wrong` has each judged test's names that are not right."""
    master = examined.master
    # The student's own function may return other containers than the reference's, so it stays if it is right.
    right_functions = {
        name
        for test in wrong
        for name, report in master.key[test].reports.items()
        if report.inputs and name not in wrong[test]
    }
    for test, positions in questions_of(examined.cells):
        code = _answer_in(examined, positions, tasks[test]) if test in tasks else ""
        if not code or len(code) > LONGEST_ANSWER:
            continue
        at_hand, above = _at_hand(master, test), range(positions.start)
        ran = [examined.cells[position] for position in above if not examined.outcomes[position].stopped]
        before = _lines_needed(code, ran, at_hand.keys() - right_functions)
        own, given = f"{before}\n{code}", master.slots[master.position_of(test)].solved
        read = pycode.inputs_of(own) | pycode.inputs_of(given) | set(tasks[test].needed) | tasks[test].asked_for
        from_answers = [
            kept for name, kept in at_hand.items() if not kept.is_given and name in read - tasks[test].libraries
        ]
        named = pycode.words(own) | read  # a formula names its variables in a string
        akin = {name for name in tasks[test].variables if any(are_akin(name, one) for one in read)}
        values = [
            kept
            for name, kept in at_hand.items()
            if name in tasks[test].libraries or (kept.is_given and name in named | akin)
        ]
        yield Case(
            test, code, before, values + from_answers, not all(_is_earned(kept, master, wrong) for kept in from_answers)
        )


def _is_earned(kept: Kept, master: Master, wrong: dict[str, set[str]]) -> bool:
    """Whether the student is right on the tests that judge a value or, if none does, on all above it."""
    tests = kept.judged_by or [
        test for test in wrong if master.replays.get(test) is None or master.replays[test].first <= kept.position
    ]
    return not any(wrong.get(test, True) for test in tests)


def _at_hand(master: Master, test: str) -> dict[str, Kept]:
    """The reference's values that a question starts from, but for any that its own test has yet to look at."""
    kept, position = master.kept_before(master.replays[test].first), master.position_of(test)
    return {name: one for name, one in kept.items() if one.pickle and not (one.judged_by and one.due >= position)}


def _answer_in(examined: Examined, positions: range, task: Task) -> str:
    """A question's cells as one, without any beside the answer that failed."""
    cells = [(examined.cells[at], examined.outcomes[at]) for at in positions if examined.cells[at].is_own_code]
    return "\n".join(
        cell.source
        for cell, outcome in cells
        if not outcome.error or len(cells) == 1 or pycode.bound_names(cell.source) & task.asked_for
    )


def _lines_needed(code: str, earlier: list[Placed], known: set[str]) -> str:
    """The student's imports, helpers and added columns. The reference's values stand in for the `known` names."""
    needs, lines = pycode.inputs_of(code), []
    for cell in reversed([cell for cell in earlier if cell.is_own_code]):
        for statement in reversed(pycode.statements(cell.source) or ()):
            changed = pycode.changed_by(statement) & needs
            is_own = changed.isdisjoint(known) and pycode.bound_by(statement).isdisjoint(known)
            if changed and (is_own or pycode.is_item_assignment(statement)):
                lines.append(pycode.text_of([statement], cell.source))
                needs = (needs - pycode.replaced_by(statement)) | pycode.needed_by(statement)
    return "\n".join(reversed(lines))
