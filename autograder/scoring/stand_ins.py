"""Which of the reference's values a student's worker is offered, and when, so that one mistake costs once."""

import ast
import math
import re
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from autograder import pycode
from autograder.model.assignment import Kept, Master, variable_of
from autograder.model.key import NO_REPORT, Reports
from autograder.model.placed import Placed
from autograder.sandbox.steps import Outcome, Step, steps_of
from autograder.sandbox.worker.messages import Offer
from autograder.scoring.criteria import wrong_names
from autograder.scoring.marking_file import Question
from autograder.scoring.notebook import reports_in

_CHANGES_ANY_NAME = re.compile(r"%reset|%xdel|\b(globals|locals|vars|exec)\(|import +\*")


@dataclass
class _Due:
    """The stand-ins that may be needed just before one cell."""

    answers: list[Kept] = field(default_factory=list)  # their questions have been reported
    givens: list[Kept] = field(default_factory=list)  # the student's code may have altered these in the last question
    inputs: list[Kept] = field(default_factory=list)  # or these, which this given cell reads


def steps_with_stand_ins(
    cells: list[Placed], master: Master, marking: dict[str, Question], *, overrule: bool
) -> list[Step]:
    """A missing value always gets its stand-in. With `overrule`, so does a wrong one."""
    tests = {cell.slot.grade_id: index for index, cell in enumerate(cells) if cell.is_test and cell.slot}
    return [
        replace(step, stand_ins=partial(_offers, master, marking, due, tests, overrule))
        for step, due in zip(steps_of(cells, master), _schedule(cells, master), strict=True)
    ]


def _schedule(cells: list[Placed], master: Master) -> list[_Due]:
    positions = {id(slot): position for position, slot in enumerate(master.slots)}
    last_use = _last_uses(cells)
    schedule = [_Due() for _ in cells]
    changed, changed_lately = set[str](), set[str]()
    for index, cell in enumerate(cells):
        if cell.kind != "code":
            continue
        if not cell.is_given:
            anything = {kept.name for kept in master.kept} if _CHANGES_ANY_NAME.search(cell.source) else set()
            changed_lately |= pycode.changes_of(cell.source) | anything
            changed |= changed_lately
            continue
        position = positions[id(cell.slot)]
        values = [kept for kept in master.kept_before(position).values() if kept.pickle]
        if not cell.is_test:
            spoilt = changed & pycode.inputs_of(cell.source)
            schedule[index].inputs = [kept for kept in values if kept.is_given and kept.name in spoilt]
        elif index + 1 < len(cells):
            used = [kept for kept in values if last_use.get(kept.name, -1) > index]
            schedule[index + 1].answers = [kept for kept in used if kept.judged_by and kept.due == position]
            if master.slots[position].grade_id in master.key:
                schedule[index + 1].givens = [kept for kept in used if kept.is_given and kept.name in changed_lately]
                changed_lately = set()
    return schedule


def _last_uses(cells: list[Placed]) -> dict[str, float]:
    """The last cell that mentions each word. A function can be called at any time."""
    code = [(index, cell.source) for index, cell in enumerate(cells) if cell.kind == "code"]
    uses: dict[str, float] = {word: index for index, source in code for word in pycode.words(source)}
    functions = [
        one for _, source in code for one in pycode.statements(source) or () if isinstance(one, ast.FunctionDef)
    ]
    return uses | {name: math.inf for function in functions for name in pycode.needed_by(function)}


def _offers(
    master: Master,
    marking: dict[str, Question],
    due: _Due,
    tests: dict[str, int],
    overrule: bool,
    outcomes: dict[int, Outcome],
) -> list[Offer]:
    offers = [_offer(kept, "if altered" if overrule else "if missing") for kept in due.givens]
    offers += [_offer(kept, "always" if overrule else "if missing") for kept in due.inputs]
    for kept in due.answers:
        reports = {test: reports_in(outcomes[tests[test]].outputs) for test in kept.judged_by}
        offers += _for_an_answer(master, marking, kept, reports, overrule)
    return offers


def _for_an_answer(
    master: Master, marking: dict[str, Question], kept: Kept, reports: dict[str, Reports], overrule: bool
) -> list[Offer]:
    """A variable that no test reports, such as a fitted model, is taken to be as right as the rest of its question."""
    asked = [(test, name) for test in reports for name in master.key[test].reports]
    about_it = [(test, name) for test, name in asked if variable_of(name) == kept.name]
    takes = next((master.key[test].reports[name].takes for test, name in about_it), [])
    wrong = {test: wrong_names(marking.get(test, Question()), master.key[test], reports[test]) for test in reports}
    is_wrong = any(name in wrong[test] for test, name in about_it or asked)
    has_no_value = any(not reports[test].get(name, NO_REPORT).has_value for test, name in about_it)
    if has_no_value or (overrule and is_wrong):  # a stub has none, and nor has a function that hangs
        return [_offer(kept, "always", takes, is_secret=True)]
    return [] if about_it else [_offer(kept, "if missing", is_secret=is_wrong)]


def _offer(
    kept: Kept,
    when: Literal["always", "if missing", "if altered"],
    takes: list[str] | None = None,
    *,
    is_secret: bool = False,
) -> Offer:
    return Offer(name=kept.name, pickle=kept.pickle, when=when, takes=takes or [], is_secret=is_secret)


def overruled(master: Master, outcomes: list[Outcome], reports: dict[str, Reports]) -> set[str]:
    """The student's variables that had a value of their own, and gave way to a stand-in."""
    without_value = {
        variable_of(name)
        for test, key in master.key.items()
        for name in key.reports
        if not reports.get(test, {}).get(name, NO_REPORT).has_value
    }
    return {name for outcome in outcomes for name in outcome.replaced} - without_value


def tests_resting_on(names: set[str], cells: list[Placed], outcomes: list[Outcome]) -> set[str]:
    """The tests, after the first stand-in, whose variables the student's code may have made from these names."""
    code = [cell.source for cell in cells if cell.kind == "code"]
    imported = set().union(*map(pycode.imported_names, code))
    made_from, tests, has_begun = set[str](), set[str](), False
    for cell, outcome in zip(cells, outcomes, strict=True):
        has_begun = has_begun or not names.isdisjoint(outcome.replaced)
        if cell.is_test and cell.slot:
            if has_begun and made_from & pycode.words(cell.source):
                tests.add(cell.slot.grade_id)
        elif cell.kind == "code" and pycode.inputs_of(cell.source) & (names | made_from):
            made_from |= pycode.changes_of(cell.source) - imported
    return tests
