"""Mistakes that any value can suffer, so that no marking file has to list them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from autograder.model.assignment import variable_of
from autograder.model.key import Data
from autograder.model.verdict import NOT_RIGHT, Finding
from autograder.scoring.criteria import NO_VALUE, Criterion, attempt
from autograder.scoring.values import Judged, Wrong
from classeval.forms.compare import matches
from classeval.forms.plain import is_number, items_of

_ROUNDED = "You rounded too far. Keep three decimal places, and two figures of a small number, or do not round at all."

Kind = tuple[str, str, Callable[[float], float]]  # a name, a message, and how to undo it
_OF_ANY_NUMBER: list[Kind] = [
    ("sign", "You have the right size and the wrong sign. Check which way round you take it.", np.negative),
    ("squared", "You gave the square of the value. Take a square root.", np.sqrt),
]
_OF_PROPORTIONS: list[Kind] = [
    ("complement", "You gave one minus the value asked for. Check which cases you are counting.", lambda x: 1 - x),
    (
        "odds",
        "You gave odds: some cases against the others. Give a share of all the cases, which lies between 0 and 1.",
        lambda x: 1 - np.divide(1, 1 + x),
    ),
]
_PERCENT: Kind = ("percent", "You gave a percentage. Give a proportion between 0 and 1.", lambda x: x / 100)
_LOG_ODDS: Kind = (
    "log-odds",
    "You gave log-odds. Convert to a probability, which lies between 0 and 1.",
    lambda x: 1 / (1 + np.exp(-x)),
)
_OF_OTHER_NUMBERS: list[Kind] = [
    ("percent", "You gave a hundred times the value. Do not turn it into a percentage.", lambda x: x / 100),
    ("exponentiated", "You gave e to the power of the value, as for an odds ratio. Leave it on its own scale.", np.log),
]


def reword(verdict: Judged, own_values: dict[str, Data]) -> None:
    """Say more where no listed slip explains a value. `own_values` are all that the student reported."""
    for position, wrong in verdict.wrongs.items():
        if wrong.given is not NO_VALUE:
            verdict.findings[position] = _better(verdict.findings[position], wrong, own_values)


def _better(finding: Finding, wrong: Wrong, own_values: dict[str, Data]) -> Finding:
    criterion, vague = wrong.criterion, wrong.unexplained
    neighbour = _neighbour(criterion.name, wrong.given, own_values)
    if wrong.slips and (not neighbour or any(matches(wrong.given, slip.value, 1e-12) for slip in wrong.slips)):
        return finding  # else another variable fits exactly, and the slip only nearly
    kinds = [attempt(lambda right=right: _kind_of(criterion, wrong.given, right), None) for right in wrong.rights]  # type: ignore[misc]
    if not neighbour and (kind := next(filter(None, kinds), None)):
        return Finding(kind[1], criterion.part.title, kind[0], name=vague.name, own=vague.own)
    if vague.text not in (NOT_RIGHT, criterion.part.hint):
        return vague
    difference = attempt(lambda: criterion.form.difference(wrong.given, criterion.right, criterion.tolerance), "")
    return replace(vague, text=neighbour or criterion.part.hint or difference or vague.text)


def _kind_of(criterion: Criterion, given: Data, right: Data) -> Kind | None:
    """Each is undone and then compared, because a change of scale magnifies any rounding. Two that fit are none."""
    theirs, ours = (np.array(_numbers(value), dtype=float) for value in (given, right))
    if theirs.shape != ours.shape or (ours % 1 == 0).all():
        return None
    if (theirs == theirs.round(2)).all() and matches(given, right, 0.0051):
        return "rounded too far", _ROUNDED, float
    kinds = _OF_ANY_NUMBER + (_OF_PROPORTIONS if _are_proportions(ours) else _OF_OTHER_NUMBERS)
    if _are_proportions(ours) and not _are_proportions(theirs):
        kinds += [_PERCENT, _LOG_ODDS] if theirs.size > 1 else [_PERCENT]  # one number would fit log-odds by chance
    fitting = [kind for kind in kinds if criterion.accepts(_each(given, kind[2]), right)]
    return fitting[0] if len(fitting) == 1 else None


def _neighbour(name: str, given: Data, own_values: dict[str, Data]) -> str:
    """Words for a number that another of the student's variables has too. A round number could be that by chance."""
    if not isinstance(given, float) or given == round(given, 3):
        return ""
    numbers = {other: value for other, value in own_values.items() if other != name and isinstance(value, float)}
    if same := [other for other, value in numbers.items() if matches(value, given, 1e-12)]:
        return f"You gave `{variable_of(name)}` the same value as `{same[0]}`. Check which of the two it should be."
    return ""


def _each(data: Data, change: Callable[[float], float]) -> Data:
    """Change every number, and also "inf", which `each_number` takes for text: infinite odds stand for a share of 1."""
    if isinstance(data, dict):
        return {key: _each(item, change) for key, item in data.items()}
    return [_each(item, change) for item in data] if isinstance(data, list) else float(change(float(data)))


def _numbers(data: Data) -> list[Data]:
    """Every number in a value, in order. Text such as "inf" counts as the number that it stands for."""
    if isinstance(data, list | dict):
        return [number for item in items_of(data) for number in _numbers(item)]
    if not is_number(data) and data not in ("inf", "-inf"):
        raise TypeError("not a number")
    return [data]


def _are_proportions(numbers: np.ndarray) -> bool:
    return bool(((numbers >= 0) & (numbers <= 1)).all())
