"""Weigh what each two students share, by how few others have it too.

The bars below were set on simulated classes: docs/look-alikes.md has the method. A false pair is the worse fault.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import combinations

from autograder.similar.runs import Piece, runs_in

# Evidence is counted in runs. One that two students alone have counts 1, one that three have counts 1/2, and so on.
_MUCH_PROSE = 75
_LEAST_IN_A_WRITTEN_ANSWER, _LEAST_IN_A_CODE_CELL, _LEAST_IN_ALL_THE_CODE = 15, 120, 120
_NEARLY_ALL = 0.8
_MANY_ODD_VALUES = 2  # questions
_MOST_TITLES = 4


def _much_code(students: int) -> float:
    """A small class cannot show which ways of writing are the natural ones, so it takes more there."""
    return 120 + 4000 / (students + 12)


def _most_sharers(students: int) -> int:
    """What more students than this have is not rare."""
    return max(2, min(3, students // 2), min(10, students // 5))


@dataclass
class Work:
    """One student's own cells, and their wrong values that no slip explains, by the question's title."""

    pieces: list[Piece]
    odd_values: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Pair:
    """Two students, by id. At a `strength` of 1 they are only just listed."""

    a: str
    b: str
    strength: float
    why: str
    runs: list[int]  # the rare ones that they share
    odd_values: dict[str, str]


class _Rarity:
    """Who has what, for one kind of evidence."""

    def __init__(self, having: Mapping[str, set]) -> None:
        self.having = having
        self._counts: Counter[Hashable] = Counter()
        for things in having.values():
            self._counts.update(things)
        self._most = _most_sharers(len(having))

    def rare(self, things: Iterable) -> set:
        return {thing for thing in things if self._counts[thing] <= self._most}

    def weight(self, things: Iterable) -> float:
        return sum(1 / max(1, self._counts[thing] - 1) for thing in self.rare(things))

    def by_pair(self) -> dict[tuple[str, str], float]:
        """A rare thing has few owners, so this grows no faster than the class."""
        shared = {thing for thing, count in self._counts.items() if 1 < count <= self._most}
        owners = defaultdict(list)
        for student, things in self.having.items():
            for thing in things & shared:
                owners[thing].append(student)
        weights: dict[tuple[str, str], float] = defaultdict(float)
        for group, count in Counter(map(tuple, owners.values())).items():
            for pair in combinations(group, 2):
                weights[pair] += count / (len(group) - 1)
        return weights


def find_pairs(works: dict[str, Work], known: list[Piece]) -> list[Pair]:
    """Strongest first. What is in the `known` texts is no evidence."""
    comparison = _Comparison(works, {run for piece in known for run in runs_in(piece)})
    pairs = [pair for a, b in comparison.candidates() if (pair := comparison.compare(a, b))]
    return sorted(pairs, key=lambda pair: (-pair.strength, pair.a, pair.b))


class _Comparison:
    def __init__(self, works: dict[str, Work], known: set[int]) -> None:
        self._works, self._known = works, known
        self._code = _Rarity({student: self._runs(work, is_code=True) for student, work in works.items()})
        self._prose = _Rarity({student: self._runs(work, is_code=False) for student, work in works.items()})
        self._values = _Rarity({student: set(work.odd_values.items()) for student, work in works.items()})

    def _runs(self, work: Work, *, is_code: bool) -> set[int]:
        return set().union(*(runs_in(piece) for piece in work.pieces if piece.is_code == is_code)) - self._known

    def candidates(self) -> set[tuple[str, str]]:
        """Those that could reach a bar."""
        least = {self._code: _LEAST_IN_A_CODE_CELL, self._prose: _LEAST_IN_A_WRITTEN_ANSWER, self._values: 1}
        return {pair for kind, bar in least.items() for pair, weight in kind.by_pair().items() if weight >= bar}

    def compare(self, a: str, b: str) -> Pair | None:
        """Either kind of text can be enough, and so can odd values. Those also add to the rest."""
        code, prose, values = (kind.having[a] & kind.having[b] for kind in (self._code, self._prose, self._values))
        pieces = [(piece, set(runs_in(piece)) - self._known) for one in (a, b) for piece in self._works[one].pieces]
        in_code = self._code_strength(a, b, code, [runs for piece, runs in pieces if piece.is_code])
        in_prose = self._prose_strength(prose, [runs for piece, runs in pieces if not piece.is_code])
        in_values = self._values.weight(values) / _MANY_ODD_VALUES
        if max(in_code, in_prose) + in_values < 1:
            return None
        rare, odd_values = self._code.rare(code) | self._prose.rare(prose), dict(sorted(self._values.rare(values)))
        sharing = sorted(pieces, key=lambda one: -len(one[1] & rare))
        sharing = [(piece, runs) for piece, runs in sharing if len(runs & rare) > len(runs) / 4]
        found = {
            "code that few others have": [piece.title for piece, _ in sharing if piece.is_code],
            "sentences": [piece.title for piece, _ in sharing if not piece.is_code],
            "unusual wrong value": list(odd_values),
        }
        why = " ".join(f"The same {what}, in {_listed(titles)}." for what, titles in found.items() if titles)
        why = why or "The same short passages, in many answers."
        return Pair(a, b, round(in_code + in_prose + in_values, 2), why, sorted(rare), odd_values)

    def _code_strength(self, a: str, b: str, shared: set[int], cells: list[set[int]]) -> float:
        """Much code, or nearly all of one long cell, or nearly all that either has written."""
        code, much = self._code, _much_code(len(self._works))
        weight = code.weight(shared)
        is_nearly_all = weight >= _NEARLY_ALL * max(code.weight(code.having[one]) for one in (a, b))
        return max(
            weight / much,
            weight / _LEAST_IN_ALL_THE_CODE if is_nearly_all else 0,
            _in_one_cell(code, shared, cells) / max(_LEAST_IN_A_CODE_CELL, 0.42 * much),
        )

    def _prose_strength(self, shared: set[int], cells: list[set[int]]) -> float:
        """Many sentences, or nearly all of one answer."""
        in_one_answer = _in_one_cell(self._prose, shared, cells) / _LEAST_IN_A_WRITTEN_ANSWER
        return max(self._prose.weight(shared) / _MUCH_PROSE, min(in_one_answer, 1))


def _in_one_cell(rarity: _Rarity, shared: set[int], cells: list[set[int]]) -> float:
    """The weight of the heaviest cell that is nearly all shared, and rare."""
    whole = [runs & shared for runs in cells if len(rarity.rare(runs & shared)) >= _NEARLY_ALL * len(runs)]
    return max(map(rarity.weight, whole), default=0)


def _listed(titles: list[str]) -> str:
    titles = list(dict.fromkeys(titles))
    shown, others = sorted(titles[:_MOST_TITLES]), len(titles) - _MOST_TITLES
    return ", ".join(f"“{title}”" for title in shown) + (f" and {others} more" if others > 0 else "")
