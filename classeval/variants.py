"""Each student's own numbers.

Everything is drawn from a hash, and not from a library's random stream, so a variant is the same on every machine and in
every version. Each draw has a label, so it is also the same in whatever order the cells are run.
"""

import hashlib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from classeval.errors import ClassevalError

Option = TypeVar("Option")
_DRAWS_WITH_THE_SAME_PICKS = 10
_MOST_TILT = 0.3  # how much likelier the rows of one class may be to stay in a sample


@dataclass(frozen=True)
class Variant:
    """One set of numbers. Number 0 draws nothing: each method then gives back what it was given first."""

    seed: int = 0
    number: int = 0
    draw: int = 0  # how many earlier draws for this number were passed over

    def pick(self, label: str, options: Sequence[Option]) -> Option:
        """One of the options. They are dealt out in rounds, so that even a few variants have them all.

        >>> Variant().pick("city", ["Perth", "Hobart"])
        'Perth'
        >>> sorted(Variant(number=number).pick("city", ["Perth", "Hobart"]) for number in (1, 2))
        ['Hobart', 'Perth']
        """
        if not self.number:
            return options[0]
        deal, place = divmod(self.number - 1, len(options))
        luck = _uniform(f"{self.seed}/{label}/deal {deal}/{self.draw // _DRAWS_WITH_THE_SAME_PICKS}", len(options))
        return options[luck.argsort(kind="stable")[place]]

    def near(self, label: str, values: Any, within: float, *, decimals: int = 0) -> Any:
        """A number, or an array of them, with each moved by up to the share `within` of itself and then rounded.

        >>> Variant(number=1).near("waits", [10, 20, 400], 0.25).tolist()
        [12, 15, 345]
        """
        moved = np.array(values)
        if self.number:
            change = within * (2 * self._luck(label, moved.size).reshape(moved.shape) - 1)
            moved = np.round(moved * (1 + change), decimals).astype(float if decimals > 0 else int)
        return moved if moved.ndim else moved.item()

    def sample(self, label: str, table: pd.DataFrame, share: float, *, tilt: str | None = None) -> pd.DataFrame:
        """That share of the rows, in their order and numbered afresh. The mix of the classes in column `tilt` varies too."""
        if not 0 < share <= 1:
            raise ClassevalError(f"share must be above 0 and at most 1, not {share!r}.")
        if not self.number:
            return table
        luck = self._luck(label, len(table))
        if tilt is not None:
            codes, classes = pd.factorize(table[tilt], use_na_sentinel=False)
            luck *= 1 + _MOST_TILT * self._luck(f"{label}/tilt", len(classes))[codes]
        kept = luck.argsort(kind="stable")[: round(share * len(table))]
        return table.iloc[np.sort(kept)].reset_index(drop=True)

    def _luck(self, label: str, count: int) -> np.ndarray:
        return _uniform(f"{self.seed}/{label}/{self.number}/{self.draw}", count)


def variant(my_id: str = "", *, seed: int = 0, draws: Sequence[int] = ()) -> Variant:
    """A source notebook calls this with nothing. `autograder release` writes in the rest, with a draw for each variant."""
    if len(draws) <= 1:
        return Variant(seed, 1, draws[0]) if draws else Variant()
    if not isinstance(my_id, str) or not same_id(my_id):
        raise ClassevalError(
            'Type your e-mail address into the cell above, as in my_id = "ada@example.edu". Run it, and then this one.'
        )
    print(f"These are the numbers for {same_id(my_id)}.")
    number = number_for(my_id, seed, len(draws))
    return Variant(seed, number, draws[number - 1])


def number_for(my_id: str, seed: int, count: int) -> int:
    """Which of so many variants an id picks, from 1."""
    return 1 + int(count * _uniform(f"{seed}/id/{same_id(my_id)}", 1)[0])


def same_id(my_id: str) -> str:
    """Without case, spaces, or the invisible characters that come with pasting.

    >>> same_id(" Ada@Example.EDU ")
    'ada@example.edu'
    """
    letters = unicodedata.normalize("NFKC", my_id).casefold()
    return "".join(letter for letter in letters if letter.isprintable() and not letter.isspace())


def _uniform(text: str, count: int) -> np.ndarray:
    """So many numbers from 0 up to 1, which depend on nothing but the text."""
    stream = hashlib.shake_256(text.encode()).digest(4 * count)
    return np.frombuffer(stream, dtype=">u4") / 2**32
