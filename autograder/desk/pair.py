"""Two look-alikes side by side, with what they share marked."""

from collections import defaultdict

from markupsafe import Markup

from autograder.desk.state import Desk
from autograder.similar.pairs import Pair
from autograder.similar.runs import Piece, spans_of
from autograder.similar.survey import last_pairs, pieces_of


def listed(desk: Desk) -> list[Pair]:
    """The published pairs whose work is here to be read."""
    return [pair for pair in last_pairs(desk.book.store) if {pair.a, pair.b} <= desk.queues.numbers.keys()]


def side_by_side(desk: Desk, pair: Pair) -> dict[str, tuple[list[Markup], list[Markup]]]:
    """Each student's cells, under each heading where they share something."""
    sides: dict[str, tuple[list[Markup], list[Markup]]] = defaultdict(lambda: ([], []))
    runs, sharing = set(pair.runs), set(pair.odd_values)
    for side, student in enumerate([pair.a, pair.b]):
        for piece in pieces_of(desk.book.store, desk.assignment, desk.book.grades[student]):
            spans = spans_of(piece, runs)
            sides[piece.title][side].append(_marked(piece, spans))
            sharing |= {piece.title} if spans else set()
    return {title: cells for title, cells in sides.items() if title in sharing}


def _marked(piece: Piece, spans: list[tuple[int, int]]) -> Markup:
    marked, done = Markup(), 0
    for start, end in spans:
        marked += Markup("{}<mark>{}</mark>").format(piece.text[done:start], piece.text[start:end])
        done = end
    shown = Markup("<pre>{}{}</pre>" if piece.is_code else '<p class="typed">{}{}</p>')
    return shown.format(marked, piece.text[done:])
