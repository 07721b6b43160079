"""Cut a text into overlapping runs of words or of code, in a form that renaming, recommenting and reordering do not change."""

import builtins
import keyword
import re
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

CODE_RUN, WORD_RUN = 20, 8  # tokens, and words
LONGEST = 20_000  # characters of a cell that are compared
_KEPT_NAMES = {*keyword.kwlist, *dir(builtins)}
_BRACKETS = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
_WORD = re.compile(r"[^\W_]+")
_SET_ASIDE = re.compile(r"""#.*|^[ \t]*(?:import|from) .*|"{3}(?s:.*?)"{3}|'{3}(?s:.*?)'{3}""", re.MULTILINE)
_TOKEN = re.compile(rf"""{_SET_ASIDE.pattern}|"[^"\n]*"|'[^'\n]*'|\.?\w+|\S|\n""", re.MULTILINE)


@dataclass(frozen=True)
class Piece:
    """One cell of a student's, under the heading that it has in the assignment."""

    title: str
    text: str
    is_code: bool


@lru_cache(maxsize=50_000)
def _as_number(token: str, is_code: bool) -> int:
    """0 for a comment, an import or a docstring. Python's own hash of a text differs from one process to the next."""
    if not is_code:
        token = token.casefold()
    elif _SET_ASIDE.fullmatch(token):
        return 0
    elif token.isidentifier() and token not in _KEPT_NAMES:
        token = "a name"
    return 1 + zlib.crc32(token.replace("'", '"').encode(errors="replace"))


@lru_cache(maxsize=2048)
def runs_in(piece: Piece) -> tuple[int, ...]:
    """A number for the run that starts at each token."""
    numbers = [number for line in _lines(piece) for number, _ in line]
    return tuple(map(hash, zip(*(numbers[start:] for start in range(_length(piece))), strict=False)))


def spans_of(piece: Piece, runs: Collection[int]) -> list[tuple[int, int]]:
    """Where in its text a piece has any of these runs."""
    tokens = [token for line in _lines(piece) for _, token in line]
    starts = [position for position, run in enumerate(runs_in(piece)) if run in runs]
    shared = {token.span() for start in starts for token in tokens[start : start + _length(piece)]}
    spans: list[tuple[int, int]] = []
    for start, end in sorted(shared):
        if spans and not re.search(r"[\w\n]", piece.text[spans[-1][1] : start]):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _lines(piece: Piece) -> list[list[tuple[int, re.Match[str]]]]:
    """Each token with its number. Lines of code are sorted, so that it makes no difference how they were ordered."""
    lines: list[list[tuple[int, re.Match[str]]]] = [[]]
    depth = 0  # of brackets, inside which a line goes on
    for token in (_TOKEN if piece.is_code else _WORD).finditer(piece.text[:LONGEST]):
        text = token[0]
        if text == "\n":
            lines += [[]] if depth <= 0 else []
        elif number := _as_number(text, piece.is_code):
            lines[-1].append((number, token))
            depth += _BRACKETS.get(text, 0)
    return sorted(lines, key=lambda line: [number for number, _ in line])


def _length(piece: Piece) -> int:
    return CODE_RUN if piece.is_code else WORD_RUN
