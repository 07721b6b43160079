"""Find answers that were typed somewhere other than their answer cell."""

import ast
import re

from autograder import pycode
from autograder.attachments import tidied
from autograder.model.placed import Placed
from autograder.pycode import squeezed
from autograder.repair.align import as_code
from autograder.repair.layout import Layout

_SENTENCE = 15  # words; loose text of this length could be an answer
_PHRASE = 4  # words; a shorter line whose number has changed could be a blank that was filled in


def recover_code(layout: Layout, position: int, touching: range) -> bool:
    """Let code from elsewhere answer in place of an untouched stub. Whether any does.

    `touching` are the gaps that were next to this slot in the student's notebook, where master cells may be missing.
    """
    cell, slot = layout.cells[position], layout.slots[position]
    wanted = set(slot.names)
    for_others = {name for other in layout.slots if other is not slot for name in other.names}
    near = _own_stretch(layout, position) | set(touching)
    brought: list[Placed] = []
    for gap in sorted(near | {gap for gap in layout.gaps if gap > position}):
        # Far from its place, a name is only evidence if no other question asks for it.
        answering = _answering(layout.gap(gap), wanted if gap in near else wanted - for_others, for_others - wanted)
        if slot.role == "manual" and gap in (position - 1, position):
            answering = answering or [extra for extra in layout.gap(gap) if extra.kind == "code"]
        brought += [Placed("code", as_code(extra)) for extra in answering]
        # A cell that also serves another question runs in both places.
        layout.gaps[gap] = [
            extra for extra in layout.gap(gap) if extra not in answering or _names(extra) & (for_others - wanted)
        ]
    earlier = [
        one for one in layout.in_order(before=position) if not one.is_blank and (not one.slot or one.slot.is_answer)
    ]
    if brought:
        if slot.role == "manual":  # the marker looks in the answer cell
            cell.source = brought.pop(0).source
        layout.gap(position)[:0] = brought
    elif any(_names(one) & (wanted - for_others) for one in earlier) and pycode.bound_names(slot.released) & wanted:
        cell.source = ""  # running the stub would undo the answer
    else:
        return False
    layout.note("An answer in a new cell was used in place of the blank one", slot)
    return True


def _names(cell: Placed) -> set[str]:
    return pycode.bound_names(as_code(cell))


def _own_stretch(layout: Layout, position: int) -> set[int]:
    """The gaps from the question before this answer to the answer after it."""
    slots = layout.slots
    start = max(
        (index for index in range(position) if slots[index].is_answer or slots[index].role == "test"), default=-1
    )
    return set(
        range(start, next((index for index in range(position + 1, len(slots)) if slots[index].is_answer), len(slots)))
    )


def _answering(extras: list[Placed], wanted: set[str], for_others: set[str]) -> list[Placed]:
    """The cells that define a wanted name, each with the code that leads up to it."""
    answering: list[Placed] = []
    leading: list[Placed] = []
    for extra in extras:
        if _names(extra) & wanted:
            answering, leading = [*answering, *leading, extra], []
        elif _names(extra) & for_others:
            leading = []
        elif extra.kind == "code":
            leading.append(extra)
    return answering + (leading if answering else [])


def recover_text(layout: Layout, position: int, touching: range) -> bool:
    """Bring written text from beside an answer cell into it, where the marker will find it. Whether it was blank."""
    cell, prompt = layout.cells[position], layout.cells[max(0, position - 1)]
    was_blank = cell.is_blank
    texts = [] if was_blank else [cell.source]
    is_open_prose = prompt.slot and prompt.slot.role == "open" and prompt.kind == "markdown"
    if was_blank and prompt.slot and is_open_prose and not layout.is_old_prose(prompt):
        texts += filter(None, [new_lines(prompt.source, prompt.slot.released)])
    for gap in touching:
        taken = [extra for extra in layout.gap(gap) if _is_prose(extra) and (was_blank or extra.copy_of is cell.slot)]
        for extra in taken:
            text, pictures = tidied(_as_text(extra), extra.attachments)  # two cells can give two pictures one name
            texts.append(text)
            cell.attachments = cell.attachments | pictures
        layout.gaps[gap] = [extra for extra in layout.gap(gap) if extra not in taken]
    cell.source = "\n\n".join(dict.fromkeys(texts)) or cell.source
    return was_blank and bool(texts)


def has_loose_text(layout: Layout, position: int) -> bool:
    """Whether the student wrote a sentence that belongs to no answer: a short one beside this answer, or a long one."""
    return any(
        _loose_words(extra) >= (1 if gap in (position - 1, position) else _SENTENCE)
        for gap, extras in layout.gaps.items()
        for extra in extras
    )


def _loose_words(cell: Placed) -> int:
    return len(cell.source.split()) if _is_prose(cell) else pycode.words_said(cell.source)


def new_lines(text: str, original: str) -> str:
    """The lines of `text` that are not in `original`. A sentence with other numbers in it is from another release."""
    known, known_sentences = squeezed(original), set(map(_without_numbers, original.splitlines()))
    lines = [line for line in text.splitlines() if squeezed(line) not in known]
    return "\n".join(
        line for line in lines if len(line.split()) < _PHRASE or _without_numbers(line) not in known_sentences
    ).strip()


def _without_numbers(line: str) -> str:
    return re.sub(r"\d+(\.\d+)?( ?points?)?", "0", line).strip()


def _is_prose(cell: Placed) -> bool:
    """Markdown, or a code cell that holds only comments, sentences, or strings that it shows."""
    if cell.kind != "code":
        return True
    parsed = pycode.statements(cell.source)
    if parsed is None:
        return not pycode.bound_names(cell.source)
    return all(isinstance(one, ast.Expr) and _is_fixed_text(one.value) for one in parsed)


def _is_fixed_text(node: ast.expr) -> bool:
    if isinstance(node, ast.Call) and ast.unparse(node.func) in ("print", "display", "Markdown"):
        return all(map(_is_fixed_text, node.args))
    return isinstance(node, ast.Constant)


def _as_text(cell: Placed) -> str:
    """What a cell of prose says, without the print() around it."""
    parsed = pycode.statements(cell.source) if cell.kind == "code" else None
    strings = [" ".join(pycode.strings_in(statement)) for statement in parsed or ()]
    is_only_strings = strings and all(strings) and "#" not in cell.source
    return "\n".join(strings) if is_only_strings else cell.source
