"""Make inputs for a function from its graded ones. They are the same in every worker, and ask nothing new of it."""

import random
from collections.abc import Sequence
from typing import Any

Arguments = list[Any]
_FOR_EACH_SIZE, _LARGEST = 2, 7
_MIXTURES = 150


def as_text(name: str, arguments: Sequence[Any]) -> str:
    """A call, with each sequence as a list."""
    from classeval.forms.plain import plain

    return f"{name}({', '.join(repr(plain(argument)) for argument in arguments)})"


def cut_down(name: str, graded: Sequence[Sequence[Any]]) -> list[Arguments]:
    """Each is a graded call with fewer rows. The smallest come first."""
    chance = random.Random(name)
    sizes = [size for size in range(2, _LARGEST + 1) for _ in range(_FOR_EACH_SIZE)]
    return _new([_cut(list(arguments), size, chance) for size in sizes for arguments in graded], graded)


def mixed(name: str, graded: Sequence[Sequence[Any]]) -> list[Arguments]:
    """Those, and then others in which some numbers are taken from elsewhere among the arguments, so that they tie."""
    chance, small = random.Random(name), cut_down(name, graded)
    bases = [*small, *map(list, graded)]
    return _new([*small, *(_mix(chance.choice(bases), graded, chance) for _ in range(_MIXTURES))], graded)


def _new(calls: list[Arguments | None], graded: Sequence[Sequence[Any]]) -> list[Arguments]:
    known = {as_text("", arguments) for arguments in graded}
    distinct = {as_text("", arguments): arguments for arguments in calls if arguments is not None}
    return [arguments for text, arguments in distinct.items() if text not in known]


def _length(argument: Any) -> int | None:
    """A short or mixed tuple is one record, and cannot lose a part."""
    is_long_tuple = isinstance(argument, tuple) and len(argument) > 3 and len(set(map(type, argument))) == 1
    is_sequence = is_long_tuple or isinstance(argument, list) or (hasattr(argument, "ndim") and argument.ndim > 0)
    return len(argument) if is_sequence else None


def _cut(arguments: Arguments, size: int, chance: random.Random) -> Arguments | None:
    """Sequences as long as the first are columns of one table, and keep the same rows. With none, counts shrink."""
    length = next(filter(None, map(_length, arguments)), None)
    if length is None:
        return [one // (size + 1) + 1 if type(one) is int and one > 1 else one for one in arguments]
    if length <= size:
        return None
    rows = sorted(range(length), key=lambda _: chance.random())[:size]
    cut = [_rows_of(one, rows) if _length(one) == length else one for one in arguments]
    has_lost_a_group = any(_truths(before) != _truths(after) for before, after in zip(arguments, cut, strict=True))
    return None if has_lost_a_group else cut


def _rows_of(argument: Any, rows: list[int]) -> Any:
    items = _items(argument)
    if len(set(map(type, items))) == 1 and not isinstance(items[0], list) and items == sorted(items):
        rows = sorted(rows) if len(set(items)) == len(items) else rows  # the function may count on that order
    if hasattr(argument, "iloc"):
        return argument.iloc[rows].reset_index(drop=True)
    return type(argument)(argument[row] for row in rows) if type(argument) in (list, tuple) else argument[rows]


def _items(argument: Any) -> list[Any]:
    from classeval.forms.plain import plain

    return (
        items if isinstance(items := plain(argument), list) and not any(isinstance(one, dict) for one in items) else []
    )


def _truths(argument: Any) -> set[bool]:
    return {item for item in _items(argument) if isinstance(item, bool)}


def _mix(arguments: Arguments, graded: Sequence[Sequence[Any]], chance: random.Random) -> Arguments:
    in_sequences = [item for argument in arguments for item in _items(argument)]
    changed = []
    for place, argument in enumerate(arguments):
        if type(argument) in (int, float):
            own = [other[place] for other in graded if len(other) > place and type(other[place]) in (int, float)]
            nearby = [one for one in [*in_sequences, *arguments] if type(one) is type(argument)]
            argument = chance.choice([argument, *own, *(one for one in nearby if min(own) <= one <= max(own))])
        elif chance.random() < 0.3:
            argument = _with_a_tie(argument, chance)
        changed.append(argument)
    return changed


def _with_a_tie(argument: Any, chance: random.Random) -> Any:
    """Measurements in no order, with one in the place of another. Any other argument is left as it is."""
    items = _items(argument)
    if not all(type(item) is float for item in items) or items == sorted(items):
        return argument
    rows = list(range(len(items)))
    rows[chance.randrange(len(rows))] = chance.randrange(len(rows))
    return _rows_of(argument, rows)
