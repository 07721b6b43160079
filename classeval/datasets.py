"""The course's tables."""

from functools import cache
from pathlib import Path

import pandas as pd

from classeval.errors import ClassevalError

TABLES = ("sydney", "stations", "spam")

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the tables inside the package; a checkout and the handout keep them beside it.
DATA_FOLDER = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "data"


def load_data(name: str) -> pd.DataFrame:
    """Return a fresh copy of the table "sydney", "stations" or "spam".

    >>> load_data("sydney").shape
    (2361, 21)
    """
    if name not in TABLES:
        raise ClassevalError(f"There is no table called {name!r}. Choose from {', '.join(map(repr, TABLES))}.")
    return _read(name).copy()


@cache
def _read(name: str) -> pd.DataFrame:
    return pd.read_csv(DATA_FOLDER / f"{name}.csv")
