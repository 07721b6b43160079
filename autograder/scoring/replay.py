"""The steps that run the reference's answer to one question again: with a slip in it, on other values, or both."""

from collections.abc import Mapping

from autograder import pycode
from autograder.model.assignment import Earlier, Master, variable_of
from autograder.model.key import Data
from autograder.model.placed import Placed
from autograder.sandbox.steps import Step, steps_of
from autograder.sandbox.worker.keeping import OWN_VALUES
from autograder.sandbox.worker.messages import OwnValue, StartOver
from autograder.scoring.marking_file import Edit


def answers_to(master: Master, test: str) -> dict[int, str]:
    """The reference's code for one question, by position. Its asserts state conditions, and are no part of it."""
    positions = range(master.replays[test].first, master.position_of(test))
    slots = {position: master.slots[position] for position in positions}
    return {
        position: pycode.without_asserts(slot.solved)
        for position, slot in slots.items()
        if slot.is_answer and slot.kind == "code"
    }


def still_applies(edit: Edit, master: Master, test: str) -> bool:
    """Whether the reference's answer has the text that an edit replaces."""
    return any(edit.old in answer for answer in answers_to(master, test).values())


def replay_steps(master: Master, test: str, values: Mapping[Earlier, Data], edit: Edit | None = None) -> list[Step]:
    """Each of `values` takes over from the line that makes it. The last step is the test."""
    replay, end = master.replays[test], master.position_of(test)
    start = 0 if replay.from_top else replay.first
    answers = answers_to(master, test)
    cells = []
    for position, slot in enumerate(master.slots[start:end], start):
        if slot.kind == "code":
            source = pycode.without_asserts(slot.solved)
            source = edit.applied_to(source) if edit and position in answers else source
            made_here = [earlier for earlier in values if earlier.position == position]
            cells.append(Placed("code", _taking_over(source, made_here), slot))
    cells.append(Placed.from_master(master.slots[end]))
    reported = set(map(variable_of, master.key[test].reports))
    needed = reported.union(*(pycode.inputs_of(cell.source) for cell in cells))
    own = {_label(earlier): _with_its_form(master, earlier, data) for earlier, data in values.items()}
    start_over = StartOver(kept=kept_for(master, start, needed), own=own)
    opening = "\n".join(_take(earlier) for earlier in values if earlier.position < start)
    latest = master.kept_before(end)
    under_test = [
        _label(earlier)
        for earlier in values
        if (variable := variable_of(earlier.name)) in reported and latest[variable].position == earlier.position
    ]
    *steps, test_step = steps_of(cells, master)
    return [Step(opening, start_over=start_over), *steps, Step(f"{OWN_VALUES}.give_back({under_test!r})"), test_step]


def kept_for(master: Master, position: int, needed: set[str]) -> dict[str, str]:
    """The reference's values of these names, packed, as they stand just before a cell."""
    return {name: one.pickle for name, one in master.kept_before(position).items() if one.pickle and name in needed}


def _with_its_form(master: Master, earlier: Earlier, data: Data) -> OwnValue:
    form = master.key[earlier.test].reports[earlier.name].form
    assert form
    return OwnValue(data=data, module=form.module, name=form.name, options=form.options)


def _label(earlier: Earlier) -> str:
    return f"{earlier.test}/{earlier.name}"


def _take(earlier: Earlier) -> str:
    return f"{OWN_VALUES}.take({_label(earlier)!r}, {earlier.name!r})"


def _taking_over(source: str, made_here: list[Earlier]) -> str:
    """A cell in which each value is swapped in after the last statement that changes its variable."""
    lines = source.split("\n")
    for earlier in made_here:
        changing = [
            one for one in pycode.statements(source) or () if variable_of(earlier.name) in pycode.changed_by(one)
        ]
        last_line = pycode.lines_of(changing[-1])[-1] if changing else len(lines)
        lines[last_line - 1] += f"\n{_take(earlier)}"
    return "\n".join(lines)
