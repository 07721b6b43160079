"""Write points, and values of the reference's, into the text of a source notebook."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from nbformat import NotebookNode
from nbgrader import utils

from autograder import pycode
from autograder.model.assignment import Master
from autograder.model.grade import format_points
from autograder.model.rubric import QUOTE, items_in
from autograder.release import naming

Quotes = dict[tuple[int, str], str]  # by the text's position in the source, and the expression in it
_POINTS = re.compile(r"`\{(total |automatic |written |)points\}`")
_HEADING = re.compile(r"(#{1,6}) +.+")
_STATED = re.compile(r"\((\d+(?:\.\d+)?) (?:points?|pts?|marks?)\b")


@dataclass
class _Section:
    """A heading, and what the questions under it are worth."""

    level: int
    heading: str
    points: float = 0


def has_blanks(cells: list[NotebookNode]) -> bool:
    """Whether there is anything to fill in."""
    return any(_POINTS.search(cell.source) or QUOTE.search(cell.source) for cell in cells if _is_text(cell))


def fill_in(cells: list[NotebookNode], quotes: Quotes) -> None:
    """Change the cells. A quoted value that is not known yet stays as it is."""
    automatic = sum(_worth(cell) for cell in cells if not (utils.is_solution(cell) or utils.is_task(cell)))
    total = sum(map(_worth, cells))
    totals = {"total ": total, "automatic ": automatic, "written ": total - automatic}
    filled: dict[int, list[str]] = {}
    for position, line, section in list(_lines(cells)):
        for kind, worth in (totals | {"": section.points}).items():
            line = line.replace(f"`{{{kind}points}}`", f"{format_points(worth)} point{'' if worth == 1 else 's'}")
        filled.setdefault(position, []).append(line)
    for position, lines in filled.items():
        cells[position].source = _with_quotes("\n".join(lines), position, quotes)


def _with_quotes(text: str, position: int, quotes: Quotes) -> str:
    return QUOTE.sub(lambda found: quotes.get((position, found[1].strip()), found[0]), text)


def stale_points(cells: list[NotebookNode]) -> list[str]:
    """Points that were typed into a heading or a rubric, and are not what the cells are worth."""
    remarks = []
    for _, line, section in list(_lines(cells)):
        stated = _STATED.search(line)
        if stated and line == section.heading and section.points not in (0, float(stated[1])):
            remarks.append(
                f"The cells under “{line.strip('# ')}” are worth {format_points(section.points)}. "
                "Write (`{points}`) in a heading to have it filled in."
            )
    for cell in filter(_is_text, cells):
        items = sum(max(item.points, 0) for item in items_in(cell.source))
        if utils.is_grade(cell) and items and abs(items - _worth(cell)) > 1e-9:
            grade_id = cell.metadata.nbgrader.grade_id
            remarks.append(
                f"The rubric of {grade_id} adds up to {format_points(items)}, and it is worth {format_points(_worth(cell))}."
            )
    return remarks


def _lines(cells: list[NotebookNode]) -> Iterator[tuple[int, str, _Section]]:
    """Every line of text with its position and section. A section's points are complete only at the end."""
    sections = [_Section(0, "")]
    for position, cell in enumerate(cells):
        is_fenced = False
        for line in cell.source.split("\n") if _is_text(cell) else []:
            is_fenced ^= line.lstrip().startswith("```")
            if (heading := _HEADING.match(line)) and not is_fenced and not utils.is_solution(cell):
                sections = [one for one in sections if one.level < len(heading[1])] + [_Section(len(heading[1]), line)]
            yield position, line, sections[-1]
        for section in sections:
            section.points += _worth(cell)


def _is_text(cell: NotebookNode) -> bool:
    return bool(cell.cell_type == "markdown")


def _worth(cell: NotebookNode) -> float:
    return float(cell.metadata.nbgrader.get("points") or 0) if utils.is_grade(cell) or utils.is_task(cell) else 0.0


@dataclass(frozen=True)
class Quote:
    """An expression in the text at `position` of the source, to be worked out after the master's cell at `after`."""

    position: int
    grade_id: str
    is_shown: bool  # to students
    expression: str
    after: int
    gives_away: str = ""  # the answer that it would show to students


def quotes_in(master: Master) -> list[Quote]:
    """Each is worked out where it stands or, if it names something that is set further down, as soon as that is."""
    code = {position: slot for position, slot in enumerate(master.slots) if slot.kind == "code"}
    first_set = {name: position for position, slot in reversed(code.items()) for name in pycode.changes_of(slot.solved)}
    quotes, added = [], 0
    for position, slot in enumerate(master.slots):
        added += naming.CELLS_ADDED if slot.is_for_id else 0
        shown = [expression.strip() for expression in QUOTE.findall(slot.released)]
        for expression in map(str.strip, QUOTE.findall(slot.solved) if slot.kind == "markdown" else []):
            names = pycode.inputs_of(expression)
            after = max([position, *(first_set.get(name, 0) for name in names)])
            answers = names & _set_by_answers(master, after) if expression in shown else set()
            secret = min(answers, default="")
            quotes.append(Quote(position - added, slot.grade_id, expression in shown, expression, after, secret))
    return quotes


def _set_by_answers(master: Master, until: int) -> set[str]:
    names: set[str] = set()
    for slot in master.slots[: until + 1]:
        if slot.kind == "code":
            bound = pycode.bound_names(slot.solved)
            names = names | bound if slot.is_answer else names - bound
    return names


def settle_quotes(masters: list[Master], values: list[Quotes]) -> Quotes:
    """For one notebook in each of its variants: what to write into the one handout.

    Where the value differs, a prompt shows the expression or its comment. A model answer keeps the quote, and each
    master gets its own value.
    """
    shared: Quotes = {}
    for quote in quotes_in(masters[0]):
        where = quote.position, quote.expression
        texts = [of_variant.get(where) for of_variant in values]
        if len(set(texts)) == 1:
            shared |= {where: texts[0]} if texts[0] is not None else {}
            continue
        if quote.is_shown:
            _, has_comment, words = quote.expression.rpartition(" # ")
            shared[where] = words if has_comment else f"`{quote.expression}`"
        for master, text in zip(masters, texts, strict=True):
            master.quotes.setdefault(quote.grade_id, {})[quote.expression] = text or ""
    return shared
