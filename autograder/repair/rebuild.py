"""Rebuild a submission on the master: the master's cells in the master's order, with the student's work among them."""

import ast
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from autograder import pycode
from autograder.assignment import Master, Slot
from autograder.intake.notebooks import Cell
from autograder.repair.align import Alignment, as_code, squeezed

_SENTENCE = 15  # words; loose text of this length could be an answer


@dataclass
class Placed:
    """A cell of the rebuilt notebook. One that the student added has no slot."""

    kind: str
    source: str
    slot: Slot | None = None
    attachments: dict[str, Any] = field(default_factory=dict)
    copy_of: Slot | None = None

    @property
    def is_test(self) -> bool:
        """Whether this is one of the master's test cells."""
        return self.slot is not None and self.slot.role == "test"

    @property
    def is_blank(self) -> bool:
        """Whether this is an answer cell with nothing of the student's in it."""
        return (
            self.slot is not None
            and self.slot.is_answer
            and squeezed(self.source) in ("", squeezed(self.slot.released))
        )


@dataclass
class Rebuilt:
    """The notebook to run, with what was repaired. `unsure` are the blank manual answers that may be elsewhere."""

    cells: list[Placed]
    notes: list[str] = field(default_factory=list)
    unsure: set[str] = field(default_factory=set)
    answered: int = 0


def blank(master: Master) -> Rebuilt:
    """The master with no work in it."""
    return Rebuilt([_from_master(slot) for slot in master.slots])


def rebuild(cells: list[Cell], master: Master, alignment: Alignment) -> Rebuilt:
    """Put a student's cells onto the master."""
    return _Rebuilder(cells, master, alignment).rebuilt()


def _from_master(slot: Slot) -> Placed:
    return Placed(slot.kind, slot.cell["source"], slot, slot.cell.get("attachments", {}))


class _Rebuilder:
    def __init__(self, cells: list[Cell], master: Master, alignment: Alignment) -> None:
        self.cells, self.slots, self.alignment = cells, master.slots, alignment
        self.found: dict[int, Cell] = {slot: cells[position] for position, slot in alignment.anchors.items()}
        self.after: dict[int, list[Placed]] = defaultdict(list)  # the student's own cells that follow each slot
        self.repairs: dict[str, list[str]] = defaultdict(list)
        self.unsure: set[str] = set()
        self.recovered: set[str] = set()

    def rebuilt(self) -> Rebuilt:
        self._sort_out_extras()
        self.placed = [self._fill(position, slot) for position, slot in enumerate(self.slots)]
        for position, cell in enumerate(self.placed):
            if cell.slot and cell.slot.is_answer:
                self._recover_code(position) if cell.kind == "code" else self._recover_text(position)
        self._doubt_blank_answers()
        ordered = list(self.after[-1])
        for position, cell in enumerate(self.placed):
            ordered += [cell, *self.after[position]]
        answered = sum(
            bool(cell.slot and cell.slot.is_answer and (not cell.is_blank or cell.slot.grade_id in self.recovered))
            for cell in self.placed
        )
        return Rebuilt(ordered, self._notes(), self.unsure, answered)

    def _note(self, repair: str, slot: Slot) -> None:
        self.repairs[repair].append(slot.title)

    def _notes(self) -> list[str]:
        notes = []
        if any(
            slot.grade_id and not self.found[position].grade_id
            for position, slot in enumerate(self.slots)
            if position in self.found
        ):
            notes.append("Cells had lost their nbgrader tags, and were matched to the assignment by their content.")
        for repair, titles in self.repairs.items():
            places = list(dict.fromkeys(filter(None, titles)))
            listed = "; ".join(places[:3]) + (f"; and {len(places) - 3} more" if len(places) > 3 else "")
            notes.append(f"{repair} ({listed})." if listed else f"{repair}.")
        return notes

    def _sort_out_extras(self) -> None:
        """A moved cell goes back to its place. Any other cell stays behind the one that it followed."""
        previous = -1
        for position, cell in enumerate(self.cells):
            if position in self.alignment.anchors:
                previous = self.alignment.anchors[position]
                continue
            original = self.alignment.copies.get(position)
            slot = None if original is None else self.slots[original]
            if slot and original is not None and original not in self.found:
                self.found[original] = cell
                if slot.grade_id or slot.kind == "code":
                    self._note("A cell that had been moved was put back", slot)
            elif slot and not slot.is_answer and (slot.role != "open" or slot.kind != "code"):
                if slot.grade_id:
                    self._note("A second copy of a check or locked cell was left out", slot)
                self.after[previous] += self._additions(cell, slot)
            elif cell.source.strip():
                if slot and slot.is_answer:
                    if squeezed(cell.source) == squeezed(slot.released):  # running a spare stub would undo the answer
                        self._note("A blank copy of an answer cell was left out", slot)
                        continue
                    self._note("An answer cell appears more than once; the copies were read from top to bottom", slot)
                self.after[previous].append(Placed(cell.kind, cell.source, None, cell.attachments, copy_of=slot))

    def _fill(self, position: int, slot: Slot) -> Placed:
        cell = self.found.get(position)
        if cell is None:
            if (
                slot.role == "open"
                and slot.kind == "code"
                and pycode.bound_names(slot.released) & self._bound_by_student()
            ):
                return Placed("code", "", slot)  # the student has replaced it with code of their own
            if slot.grade_id and not slot.is_answer:
                self._note("A deleted check or locked cell was restored", slot)
            return _from_master(slot)
        if slot.role == "open":
            return Placed(cell.kind, cell.source, slot, cell.attachments)
        if slot.is_question and isinstance(cell.points, int | float) and cell.points != slot.points:
            self._note("Edited points were restored", slot)
        if slot.is_answer:
            if cell.kind != slot.kind:
                self._note(f"An answer had been turned into a {cell.kind} cell, and was turned back", slot)
            return Placed(slot.kind, as_code(cell) if slot.kind == "code" else cell.source, slot, cell.attachments)
        if (
            squeezed(cell.source) not in (squeezed(slot.released), squeezed(slot.cell["source"]))
            or cell.kind != slot.kind
        ):
            self._note("An edited check or locked cell was restored", slot)
            self.after[position - (slot.role == "test")] += self._additions(cell, slot)
        return _from_master(slot)

    def _bound_by_student(self) -> set[str]:
        own = [cell.source for position, cell in self.found.items() if self.slots[position].is_answer]
        own += [cell.source for cells in self.after.values() for cell in cells if cell.kind == "code"]
        return set().union(*map(pycode.bound_names, own))

    def _additions(self, cell: Cell, slot: Slot) -> list[Placed]:
        """What a student typed into a cell that is not theirs: new text, new imports, and names defined nowhere else."""
        if slot.kind != "code":
            added = _new_lines(cell.source, slot.released)
            return [Placed("markdown", added)] if added else []
        given = {ast.dump(statement) for statement in pycode.statements(slot.cell["source"]) or ()}
        new = [statement for statement in pycode.statements(cell.source) or () if ast.dump(statement) not in given]
        if not new:
            return []
        answers = [
            other
            for position, other in self.found.items()
            if squeezed(other.source) != squeezed(self.slots[position].released) and self.slots[position].is_answer
        ]
        taken = set().union(
            *(pycode.bound_names(other.source) for other in answers),
            *(pycode.bound_names(other.cell["source"]) for other in self.slots if not other.is_answer),
        )
        kept = [one for one in new if pycode.is_import(one) or ((names := pycode.bound_by(one)) and not names & taken)]
        lines = cell.source.split("\n")
        spans = sorted(
            {
                (min([one.lineno, *(mark.lineno for mark in getattr(one, "decorator_list", []))]), one.end_lineno)
                for one in kept
            }
        )
        return (
            [Placed("code", "\n".join(line for first, last in spans for line in lines[first - 1 : last]))]
            if kept
            else []
        )

    def _gaps_around(self, position: int) -> tuple[range, range]:
        """The gaps between an answer and the answers before and after it."""
        answers = [index for index, slot in enumerate(self.slots) if slot.is_answer]
        before = max(
            (index for index, slot in enumerate(self.slots[:position]) if slot.is_answer or slot.role == "test"),
            default=-1,
        )
        return range(before, position), range(
            position, min((index for index in answers if index > position), default=len(self.slots))
        )

    def _adjacent_gaps(self, position: int) -> range:
        """The gaps that touched this slot in the student's notebook, where cells of the master may be missing."""
        previous = max((index for index in self.alignment.anchors.values() if index < position), default=-1)
        return range(previous, position + 1)

    def _recover_code(self, position: int) -> None:
        """Run a new cell that answers in place of an untouched stub after that stub, and before the test."""
        cell, slot = self.placed[position], self.slots[position]
        if not cell.is_blank:
            return
        before, later = self._gaps_around(position)
        wanted = set(slot.names) | pycode.bound_names(slot.released)
        gaps = sorted({*before, *later, *self._adjacent_gaps(position)})
        moved: list[Placed] = []
        for gap in gaps:
            extras = self.after[gap]
            answering = [
                index
                for index, extra in enumerate(extras)
                if pycode.bound_names(as_code(Cell(extra.kind, extra.source))) & wanted
            ]
            beside = gap in (position - 1, position) and slot.role == "manual"
            taken = [
                index
                for index, extra in enumerate(extras)
                if index in answering
                or (
                    extra.kind == "code"
                    and (beside or index < max(answering, default=0) or (answering and gap <= position))
                )
            ]
            moved += [Placed("code", as_code(Cell(extras[index].kind, extras[index].source))) for index in taken]
            self.after[gap] = [extra for index, extra in enumerate(extras) if index not in taken]
        if moved:
            self.recovered.add(slot.grade_id)
            self._note("An answer in a new cell was used in place of the blank one", slot)
            if slot.role == "manual":  # the marker looks in the answer cell
                cell.source = moved.pop(0).source
            self.after[position][:0] = moved

    def _recover_text(self, position: int) -> None:
        """Bring written text from beside the answer cell into it, where the marker and the feedback will find it."""
        cell, slot = self.placed[position], self.slots[position]
        was_blank, texts = cell.is_blank, []
        prompt = self.placed[position - 1] if position else cell
        if was_blank and prompt.slot and prompt.slot.role == "open" and prompt.kind == "markdown":
            texts += filter(None, [_new_lines(prompt.source, prompt.slot.released)])
        texts += [] if was_blank else [cell.source]
        for gap in self._adjacent_gaps(position):
            taken = [extra for extra in self.after[gap] if _is_prose(extra) and (was_blank or extra.copy_of is slot)]
            texts += [extra.source for extra in taken]
            cell.attachments = cell.attachments | {
                name: file for extra in taken for name, file in extra.attachments.items()
            }
            self.after[gap] = [extra for extra in self.after[gap] if all(extra is not other for other in taken)]
        cell.source = "\n\n".join(dict.fromkeys(texts)) or cell.source
        if was_blank and texts:
            self._note(
                "Text typed beside an answer cell was moved into it"
                if position in self.found
                else "A written answer was found by its place in the notebook",
                slot,
            )

    def _doubt_blank_answers(self) -> None:
        loose = [
            extra
            for extras in self.after.values()
            for extra in extras
            if _is_prose(extra) and len(extra.source.split()) >= _SENTENCE
        ]
        for position, cell in enumerate(self.placed):
            if cell.is_blank and cell.slot and cell.slot.role == "manual":
                # With the cells around it gone too, its text may have been taken for a neighbour's.
                adrift = not {position - 1, position} & self.found.keys() and any(
                    c.kind != "code" for p, c in enumerate(self.cells) if p not in self.alignment.anchors
                )
                if adrift or (loose and cell.kind != "code"):
                    self.unsure.add(cell.slot.grade_id)
                    self._note("An answer cell is blank, but there is text elsewhere, so a marker will look", cell.slot)


def _new_lines(text: str, original: str) -> str:
    known = squeezed(original)
    return "\n".join(line for line in text.splitlines() if squeezed(line) not in known).strip()


def _is_prose(cell: Placed) -> bool:
    """Markdown, or a code cell that holds only comments, a string, or sentences."""
    if cell.kind != "code":
        return True
    parsed = pycode.statements(cell.source)
    if parsed is None:
        return not pycode.bound_names(cell.source)
    return all(isinstance(one, ast.Expr) and isinstance(one.value, ast.Constant) for one in parsed)
