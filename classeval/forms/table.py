"""A table, whose values are told by their labels and not by their places."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, permutations
from typing import Any

import numpy as np
import pandas as pd

from classeval.forms.base import Form, other_kind
from classeval.forms.compare import Tolerance, matches, same_rows
from classeval.forms.plain import is_number, label, plain

# A table is reduced to its columns, by name. Each level of its index is a column too, with this before its name.
_INDEX = "index:"
_MOST_PAIRINGS = 120
Columns = dict[str, list[Any]]


@dataclass(frozen=True)
class Table(Form):
    """A DataFrame or a labelled Series. Its keys may be in the index or in columns, and rows in any order unless `ordered`."""

    ordered: bool = False
    description = "a table"

    def misfit(self, value: Any) -> str:
        return "" if isinstance(value, pd.DataFrame | pd.Series | dict) else other_kind(value)

    def reduce(self, value: Any) -> Columns:
        if isinstance(value, dict):
            value = pd.DataFrame(value) if any(np.ndim(one) for one in value.values()) else pd.Series(value)
        frame = value.to_frame("") if isinstance(value, pd.Series) else value
        levels = [
            (f"{_INDEX}{'#' * level if name is None else name}", frame.index.get_level_values(level))
            for level, name in enumerate(frame.index.names)
        ]
        columns = [(name, frame.iloc[:, place]) for place, name in enumerate(_names_of(frame.columns))]
        reduced: Columns = {}
        for name, cells in levels + columns:
            reduced[name + "'" * (name in reduced)] = plain(list(cells))
        return reduced

    def rebuild(self, data: Columns, like: Any) -> Any:
        own = self.reduce(like)
        pairs = next(_pairings(data, own))
        frame = pd.DataFrame({name: data[theirs] for name, theirs in pairs.items()}).replace("nan", np.nan)
        if keys := [name for name in pairs if name.startswith(_INDEX)]:
            frame = frame.set_index(keys).rename_axis(like.index.names)
            frame = frame.reindex(like.index) if set(frame.index) == set(like.index) else frame
        frame = frame[[name for name in own if not name.startswith(_INDEX)]]
        return frame[""].rename(like.name) if isinstance(like, pd.Series) else frame.set_axis(like.columns, axis=1)

    def matches(self, given: Columns, right: Columns, tolerance: Tolerance) -> bool:
        for pairs in _pairings(given, right):
            theirs, ours = _rows(given, list(pairs.values())), _rows(right, list(pairs))
            if matches(theirs, ours, tolerance) or (
                not self.ordered and same_rows(theirs, ours, [tolerance] * len(pairs))
            ):
                return True
        return False

    def difference(self, given: Columns, right: Columns, tolerance: Tolerance) -> str:
        pairs = next(_pairings(given, right), None)
        if pairs is None:
            return _other_columns(given, right)
        keys = [name for name in pairs if _is_key(name, right)]
        theirs, ours = _rows(given, [pairs[key] for key in keys]), _rows(right, keys)
        if missing := next((row for row in ours if row not in theirs), None):
            return f"The row `{', '.join(map(str, missing))}` is missing."
        if (count := len(next(iter(given.values())))) != (wanted := len(next(iter(right.values())))):
            return f"Your table has {count:,} row(s), and should have {wanted:,}."
        if Table().matches(given, right, tolerance):
            return "You have the right rows in another order. Keep the order that the question asks for."
        for name in (name for name in pairs if name not in keys):
            own, tolerances = [pairs[one] for one in [*keys, name]], [tolerance] * len(pairs)
            if not same_rows(_rows(given, own), _rows(right, [*keys, name]), tolerances):
                is_shuffled = same_rows(_rows(given, own[-1:]), _rows(right, [name]), tolerances)
                what = f"The values of `{name}`" if name else "The values"
                return f"{what} are {'right, but beside other labels' if is_shuffled else 'not right'}."
        return ""

    def item(self, data: Columns, name: str) -> Columns:
        (column,) = (one for one in data if label(one) == label(name))
        return {one: cells for one, cells in data.items() if one in (column, _INDEX) or _is_key(one, data)}

    @property
    def of_an_item(self) -> Form:
        return self


def _names_of(columns: pd.Index) -> list[str]:
    """A level that is the same for every column, as `agg` leaves one, is no part of their names."""
    if columns.nlevels == 1:
        return [str(name) for name in columns]
    of_values = [name for name in columns if name[-1] != ""]  # a key that reset_index has put there has only a first
    telling = [level for level in range(columns.nlevels) if len({name[level] for name in of_values}) > 1] or [-1]
    return [" ".join(str(name[level]) for level in telling) if name[-1] != "" else str(name[0]) for name in columns]


def _is_text(cells: list[Any]) -> bool:
    return any(isinstance(cell, str) and cell not in ("nan", "inf", "-inf") for cell in cells)


def _may_be_row_numbers(name: str, table: Columns) -> bool:
    """An index with no name, or what reset_index makes of one."""
    return name in (_INDEX, "index") and all(type(cell) is int for cell in table[name])


def _is_key(name: str, table: Columns) -> bool:
    """Whether a column says which row this is."""
    return _is_text(table[name]) or (name.startswith(_INDEX) and not _are_row_numbers(name, table))


def _are_row_numbers(name: str, table: Columns) -> bool:
    """They say nothing if they only count the rows of a table with several columns, or if the rows have names."""
    others = [cells for other, cells in table.items() if other != name]
    only_counts = sorted(table[name]) == list(range(len(table[name]))) if _may_be_row_numbers(name, table) else False
    return (only_counts and len(others) > 1) or (_may_be_row_numbers(name, table) and any(map(_is_text, others)))


def _bare(name: str) -> str:
    return label(name.removeprefix(_INDEX))


def _pairings(given: Columns, right: Columns) -> Iterator[dict[str, str]]:
    """Each way in which the student's columns could be the right ones, as their name for each of ours.

    A column goes by its name. A key, or a table's only column of values, may be called anything.
    """
    wanted = [name for name in right if not _are_row_numbers(name, right)]
    has_kept_row_numbers = _INDEX in wanted and len(wanted) > 2 and _may_be_row_numbers(_INDEX, right)
    if has_kept_row_numbers and _INDEX in given and _are_row_numbers(_INDEX, given):  # which the student has reset
        yield from _pairings(given, right | {_INDEX: list(range(len(right[_INDEX])))})
    by_name = {_bare(name): name for name in given if _bare(name)}
    pairs = {name: by_name[_bare(name)] for name in wanted if _bare(name) in by_name}
    ours = [name for name in wanted if name not in pairs]
    theirs = [name for name in given if name not in pairs.values()]
    values = [name for name in wanted if not _is_key(name, right)]
    if len(values) > 1 and set(ours) & set(values):
        return
    theirs.sort(key=lambda name: _may_be_row_numbers(name, given))
    for chosen in islice(permutations(theirs, len(ours)), _MOST_PAIRINGS):
        if all(_may_be_row_numbers(name, given) for name in theirs if name not in chosen):
            yield pairs | dict(zip(ours, chosen, strict=True))


def _rows(table: Columns, names: list[str]) -> list[list[Any]]:
    return [list(row) for row in zip(*(map(_as_compared, table[name]) for name in names), strict=True)]


def _as_compared(cell: Any) -> Any:
    if is_number(cell):
        return cell
    text = "nan" if cell is None else label(cell)
    return float(text) if text.lstrip("-").replace(".", "", 1).isdecimal() else text


def _other_columns(given: Columns, right: Columns) -> str:
    theirs, ours = ([name for name in table if not _is_key(name, table) and name != _INDEX] for table in (given, right))
    if len(ours) > 1 and (missing := [name for name in ours if _bare(name) not in map(_bare, given)]):
        return f"The column `{missing[0]}` is missing."
    if len(theirs) > len(ours) and (extra := [name for name in theirs if _bare(name) not in map(_bare, right)]):
        return f"The column `{extra[-1]}` was not asked for."
    return "The rows are not labelled as the question asks."
