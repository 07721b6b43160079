"""Read from the reference's code how its cells feed one another: what to keep, and what each answer builds on."""

import ast
import builtins
import json
import re
from collections import defaultdict

from autograder import pycode
from autograder.model.assignment import Earlier, Kept, Master, Replay, Slot, variable_of


def imports_for(master: Master, test: Slot) -> str:
    """The given imports and the builtins that a test uses, as lines of code. A name that an answer sets is not one."""
    above = [slot for slot in master.slots[: master.position_of(test.grade_id)] if slot.kind == "code"]
    nodes = pycode.nodes_in(test.solved)
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
    taken = own.union(*(pycode.bound_names(slot.solved) for slot in above))
    lines = {name: f"from builtins import {name}" for name in vars(builtins) if not name.startswith("_")}
    for slot in above:
        for statement in filter(pycode.is_import, pycode.statements(slot.solved) or ()):
            for name, line in pycode.one_by_one(statement).items():
                lines[name] = "" if slot.is_answer else line
    return "\n".join(lines.get(name, "") for name in sorted(pycode.inputs_of(test.solved) - taken)).strip()


class Wiring:
    """Of one notebook that has its key."""

    def __init__(self, master: Master) -> None:
        self._master = master
        slots = enumerate(master.slots)
        self._code = {position: slot for position, slot in slots if slot.kind == "code" and not slot.is_for_id}
        self._tests = {position: slot.grade_id for position, slot in self._code.items() if slot.grade_id in master.key}
        self._imported = set().union(*(pycode.imported_names(slot.solved) for slot in self._code.values()))
        self._statements = [
            (position, statement)
            for position, slot in self._code.items()
            for statement in pycode.statements(slot.solved) or ()
            if slot.role != "test"
        ]
        self._data = self._reported_data()

    def replays(self) -> dict[str, Replay]:
        """One for each judged test."""
        return {test: self._replay(position) for position, test in self._tests.items()}

    def kept(self) -> list[Kept]:
        """An entry, still with no value, for each name that each cell changes."""
        entries: dict[tuple[str, int], Kept] = {}
        from_answers: set[str] = set()
        for position, slot in self._code.items():
            is_given = not (slot.is_answer or slot.role == "test" or pycode.inputs_of(slot.solved) & from_answers)
            changes = self._changes(slot.solved)
            from_answers = from_answers - changes if is_given else from_answers | (changes - self._imported)
            entries |= {(name, position): Kept(name, position, "", is_given) for name in sorted(changes)}
        for position, slot in self._code.items():
            for name, made_at in self._looked_at(position) if slot.role == "test" else []:
                entries[name, made_at].due = position
                if self._code[made_at].is_answer and name in self._reported(position):
                    entries[name, made_at].judged_by.append(slot.grade_id)
        for kept in entries.values():
            if self._code[kept.position].is_answer and not kept.judged_by and self._is_read_later(kept):
                tests = [position for position in self._tests if self._first(position) <= kept.position < position]
                kept.judged_by, kept.due = [self._tests[position] for position in tests], max([kept.due, *tests])
        return list(entries.values())

    def is_worth_keeping(self, kept: Kept, used_by_slips: set[str]) -> bool:
        """Students may use any given name or answer, whether or not the reference does."""
        is_public = kept.is_given and not kept.name.startswith("_")
        return is_public or bool(kept.judged_by) or kept.name in used_by_slips or self._is_read_later(kept)

    def _is_read_later(self, kept: Kept) -> bool:
        for position, slot in self._code.items():
            if position > kept.position and kept.name in self._inputs(position):
                return True
            if position > kept.position and kept.name in pycode.bound_names(slot.solved):
                return False
        return False

    def _changes(self, source: str) -> set[str]:
        """Calling a library's function does not count as changing the library."""
        return (pycode.changes_of(source) - self._imported) | pycode.imported_names(source) | pycode.bound_names(source)

    def _reported(self, position: int) -> set[str]:
        return (
            set(map(variable_of, self._master.key[self._tests[position]].reports)) if position in self._tests else set()
        )

    def _inputs(self, position: int) -> set[str]:
        """A plain test may name a variable in any way at all."""
        slot = self._code[position]
        if slot.role == "test" and position not in self._tests:
            return pycode.words(slot.solved)
        return pycode.inputs_of(slot.solved) | self._reported(position)

    def _looked_at(self, test: int) -> list[tuple[str, int]]:
        """The values that a test sees with no work of the student's in between, each with the cell that makes it."""
        needs, found = self._inputs(test), []
        for position in reversed([position for position in self._code if position < test]):
            slot = self._code[position]
            changed, handed_out = self._changes(slot.solved) & needs, slot.cell["source"]
            found += [(name, position) for name in sorted(changed)]
            passes_on = pycode.inputs_of(handed_out) if self._changes(handed_out) & needs else set()
            needs = (needs - changed) | passes_on
        return found

    def _made_at(self, variable: str, test: int) -> int | None:
        """The index of the last statement above a test that changes a variable."""
        changing = [
            index
            for index, (position, statement) in enumerate(self._statements)
            if position < test and variable in pycode.changed_by(statement)
        ]
        return changing[-1] if changing else None

    def _first(self, test: int) -> int:
        """A question's code starts after the test before its answers, or sooner if a variable that it reports does."""
        answers = [position for position, slot in self._code.items() if slot.is_answer and position < test]
        tests = [position for position, slot in self._code.items() if slot.role == "test"]
        after = max((position for position in tests if answers and position < answers[-1]), default=-1)
        made = [self._made_at(variable, test) for variable in self._reported(test)]
        starts = [self._statements[index][0] for index in made if index is not None]
        return min([test, *starts, *(position for position in answers if position > after)])

    def _reported_data(self) -> dict[int, list[Earlier]]:
        """The reported values that are plain data, by the index of the statement that finishes each."""
        data = defaultdict(list)
        for position, test in self._tests.items():
            for name, report in self._master.key[test].reports.items():
                index = self._made_at(variable_of(name), position)
                is_data = report.is_whole and not re.search(r'"<[\w ]+>"', json.dumps(report.value))
                if is_data and index is not None:
                    data[index].append(Earlier(test, name, self._statements[index][0]))
        return data

    def _replay(self, test: int) -> Replay:
        replay = Replay(self._first(test), {})
        for name in self._master.key[self._tests[test]].reports:
            if (index := self._made_at(variable_of(name), test)) is not None:
                replay.builds_on[name] = self._trace(variable_of(name), index, replay)
        return replay

    def _trace(self, variable: str, last: int, replay: Replay) -> list[Earlier]:
        """Go up the code from a variable, collecting the reported values that it is made from."""
        needs, needed_above, found = {variable}, set[str](), []
        for index in range(last, -1, -1):
            position, statement = self._statements[index]
            changed = (pycode.changed_by(statement) - self._imported) & needs
            reported = [one for one in self._data.get(index, []) if variable_of(one.name) in changed and index < last]
            found += reported
            if any(variable_of(one.name) in needed_above for one in reported):
                replay.from_top = True  # it gets here through a cell that would not otherwise run
            if reported and position < replay.first:
                needs -= changed
            elif changed:
                needs = (needs - pycode.replaced_by(statement)) | pycode.needed_by(statement)
                needed_above |= pycode.needed_by(statement) if position < replay.first else set()
        return found
