"""Rebuild a submission on the master: the master's cells in the master's order, with the student's work among them."""

import ast
from functools import cached_property

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from autograder import pycode
from autograder.intake.notebooks import Cell
from autograder.model.assignment import Master, Slot, Superseded
from autograder.model.placed import Placed
from autograder.pycode import squeezed
from autograder.repair import strays
from autograder.repair.align import Alignment, as_code
from autograder.repair.layout import Layout, Rebuilt


def rebuild(cells: list[Cell], master: Master, alignment: Alignment, earlier: Superseded) -> Rebuilt:
    """Put a student's cells onto the master."""
    return _Rebuilder(cells, master, alignment, earlier).rebuilt()


def is_untouched(cell: Cell, slot: Slot) -> bool:
    """Whether a cell still matches its own checksum. If it differs from the master, it is the master that has changed."""
    points = cell.points or 0
    tags = slot.cell["metadata"]["nbgrader"] | {"points": points}
    return cell.checksum == compute_checksum(
        from_dict({"cell_type": cell.kind, "source": cell.source, "metadata": {"nbgrader": tags}})
    )


def _is_room_to_work(slot: Slot) -> bool:
    """Whether an untagged cell is blank, or holds only comments. Whatever is typed there is the student's own cell."""
    return pycode.statements(slot.released) == () if slot.kind == "code" else not slot.released.strip()


class _Rebuilder:
    def __init__(self, cells: list[Cell], master: Master, alignment: Alignment, earlier: Superseded) -> None:
        self.cells, self.slots, self.alignment = cells, master.slots, alignment
        self.layout = Layout(master.slots, earlier)
        self.doubts: list[str] = []
        self.found: dict[int, Cell] = {slot: cells[position] for position, slot in alignment.anchors.items()}

    def rebuilt(self) -> Rebuilt:
        layout = self.layout
        self._sort_out_extras()
        layout.cells = [self._fill(position, slot) for position, slot in enumerate(self.slots)]
        answers = [position for position, slot in enumerate(self.slots) if slot.is_answer]
        unanswered = [position for position in answers if not self._find_answer(position)]
        unsure = [self.slots[position] for position in unanswered if self._may_be_elsewhere(position)]
        for slot in unsure:
            layout.note("An answer cell is blank, but there is text elsewhere, so a marker will look", slot)
        untagged = any(self.slots[position].grade_id and not cell.grade_id for position, cell in self.found.items())
        notes = ["Cells had lost their nbgrader tags, and were matched to the assignment by their content."] * untagged
        answered, unsure_ids = len(answers) - len(unanswered), {slot.grade_id for slot in unsure}
        worked = {squeezed(cell.source) for cell in self.cells if cell.worked}
        checks = [
            (self.slots[position], cell) for position, cell in self.found.items() if self.slots[position].role == "test"
        ]
        worked |= {
            squeezed(slot.released) for slot, cell in checks if cell.worked and is_untouched(cell, slot)
        }  # in any edition
        return Rebuilt(layout.in_order(), notes + layout.notes(), self.doubts, unsure_ids, answered, worked, self.found)

    def _sort_out_extras(self) -> None:
        """A moved cell goes back to its place. Any other cell stays behind the one that it followed."""
        layout, previous = self.layout, -1
        for position, cell in enumerate(self.cells):
            if position in self.alignment.anchors:
                previous = self.alignment.anchors[position]
            elif position in self.alignment.copies:
                layout.gap(previous).extend(self._place_copy(cell, self.alignment.copies[position]))
            elif cell.source.strip() and not layout.is_old_prose(cell):
                layout.gap(previous).append(Placed(cell.kind, cell.source, None, cell.attachments))

    def _place_copy(self, cell: Cell, position: int) -> list[Placed]:
        """Deal with a cell that was moved or repeated. What stays where it was found."""
        slot, note = self.slots[position], self.layout.note
        if position not in self.found:
            self.found[position] = cell
            if slot.grade_id or slot.kind == "code":
                note("A cell that had been moved was put back", slot)
            return []
        if slot.is_answer:
            if squeezed(cell.source) in ("", squeezed(slot.released)):  # running a spare stub would undo the answer
                note("A blank copy of an answer cell was left out", slot)
                return []
            note("An answer cell appears more than once; the copies were read from top to bottom", slot)
        elif slot.grade_id:
            note("A second copy of a check or locked cell was left out", slot)
        if slot.is_answer or (slot.role, slot.kind) == ("open", "code"):
            return [Placed(cell.kind, cell.source, None, cell.attachments, copy_of=slot)]
        return self._additions(cell, slot)

    def _fill(self, position: int, slot: Slot) -> Placed:
        cell, note = self.found.get(position), self.layout.note
        if cell is None:
            if (slot.role, slot.kind) == ("open", "code") and self._is_replaced(position):
                return Placed("code", "", slot)
            if not slot.is_answer and (slot.grade_id or slot.kind == "code") and not self._is_of_another_release:
                note("A deleted check or given cell was restored", slot)
            return Placed.from_master(slot)
        if slot.role == "open" and _is_room_to_work(slot) and squeezed(cell.source) != squeezed(slot.released):
            self.layout.gap(position).insert(0, Placed(cell.kind, cell.source, None, cell.attachments))
            return Placed.from_master(slot)
        if slot.role == "open":
            return Placed(cell.kind, cell.source, slot, cell.attachments)
        if is_untouched(cell, slot):
            return Placed.from_master(slot)
        is_this_version = cell.checksum in ("", slot.checksum)  # if not, it is the instructor who changed the points
        if slot.is_question and cell.points not in (None, slot.points) and is_this_version:
            note("Edited points were restored", slot)
        if slot.is_answer:
            if cell.kind != slot.kind:
                note(f"An answer had been turned into a {cell.kind} cell, and was turned back", slot)
            return Placed(slot.kind, as_code(cell) if slot.kind == "code" else cell.source, slot, cell.attachments)
        if (
            squeezed(cell.source) not in (squeezed(slot.released), squeezed(slot.cell["source"]))
            or cell.kind != slot.kind
        ):
            note("An edited check or locked cell was restored", slot)
            self.layout.gap(position - (slot.role == "test")).extend(self._additions(cell, slot))
        return Placed.from_master(slot)

    def _is_replaced(self, position: int) -> bool:
        """Whether an untagged code cell that cannot be found has become a cell of the student's, or held nothing."""
        slot = self.slots[position]
        given = pycode.statements(slot.released) or ()
        if _is_room_to_work(slot) or pycode.bound_names(slot.released) & self._bound_by_student:
            return True
        # What is left alters something that exists, as `answers["q1"] = None` does. Run later, it would undo an answer.
        altered = set().union(*map(pycode.changed_by, given))
        if not altered or pycode.bound_names(slot.released):
            return False
        above = max((found for found in self.alignment.anchors.values() if found < position), default=-1)
        nearby = [one for cell in self.layout.gap(above) for one in pycode.statements(cell.source) or ()]
        return altered <= set().union(*map(pycode.changed_by, nearby))

    @cached_property
    def _is_of_another_release(self) -> bool:
        """If so, a cell that cannot be found may never have been handed out."""
        found = [(cell, self.slots[position]) for position, cell in self.found.items()]
        return any(cell.checksum != slot.checksum and is_untouched(cell, slot) for cell, slot in found if slot.grade_id)

    @cached_property
    def _bound_by_answers(self) -> set[str]:
        answers = [(self.slots[position], cell.source) for position, cell in self.found.items()]
        return set().union(
            *(
                pycode.bound_names(code)
                for slot, code in answers
                if slot.is_answer and squeezed(code) != squeezed(slot.released)
            )
        )

    @cached_property
    def _bound_by_student(self) -> set[str]:
        extras = [cell.source for gap in self.layout.gaps.values() for cell in gap if cell.kind == "code"]
        return self._bound_by_answers.union(*map(pycode.bound_names, extras))

    def _additions(self, cell: Cell, slot: Slot) -> list[Placed]:
        """What a student typed into a cell that is not theirs, as a cell of their own. It may not undo what is given."""
        if slot.kind != "code":
            return [Placed("markdown", added)] if (added := strays.new_lines(cell.source, slot.released)) else []
        given = squeezed(slot.cell["source"])
        protected = pycode.bound_names(slot.cell["source"])
        if slot.role == "test":  # nor may it overrule the answer that is about to be tested
            protected |= self._bound_by_answers & pycode.words(slot.cell["source"])
        kept = []
        for statement in pycode.statements(cell.source) or ():
            text = pycode.text_of([statement], cell.source)
            if squeezed(text) in given or isinstance(statement, ast.Assert | ast.Raise | ast.Delete | ast.Pass):
                continue
            if not (clash := pycode.bound_by(statement) & protected):
                kept.append(statement)
            elif slot.role == "locked" and clash & pycode.read_by(statement):
                self.doubts.append(f"A line that changes {min(clash)} was typed into a locked cell, and was left out.")
        return [Placed("code", pycode.text_of(kept, cell.source))] if kept else []

    def _find_answer(self, position: int) -> bool:
        """Whether an answer cell is answered, once any answer that was typed elsewhere has been brought to it."""
        cell = self.layout.cells[position]
        touching = range(
            max((slot for slot in self.alignment.anchors.values() if slot < position), default=-1), position + 1
        )
        if cell.kind == "code":
            return not cell.is_blank or strays.recover_code(self.layout, position, touching)
        if strays.recover_text(self.layout, position, touching):
            how = (
                "Text typed beside an answer cell was moved into it"
                if position in self.found
                else "A written answer was found by its place in the notebook"
            )
            self.layout.note(how, self.slots[position])
        return not cell.is_blank

    def _may_be_elsewhere(self, position: int) -> bool:
        slot = self.slots[position]
        if slot.role != "manual":
            return False
        # With the cells around it gone too, its answer may have been taken for a neighbour's.
        unplaced = [cell for index, cell in enumerate(self.cells) if index not in self.alignment.anchors]
        adrift = not {position - 1, position} & self.found.keys() and any(cell.kind == slot.kind for cell in unplaced)
        return adrift or (slot.kind != "code" and strays.has_loose_text(self.layout, position))
