"""Mistakes that any value can suffer, so that no marking file has to list them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from autograder.hints.evidence import is_no_accident, is_telling
from autograder.hints.repairs.own_work import as_compared
from autograder.hints.repairs.program import tokens
from autograder.hints.versions import Repair
from autograder.model.key import Data, KnownSlip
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


def reword(verdict: Judged) -> None:
    """Name a listed mistake or a general kind only where the value cannot fit it by chance. Else say how it differs."""
    for position, wrong in verdict.wrongs.items():
        if wrong.given is not NO_VALUE:
            verdict.findings[position] = _better(verdict.findings[position], wrong)


def guesses(verdict: Judged, code: str) -> list[int]:
    """The positions of the named mistakes whose value another mistake could give too.

    Many give a round number or two. And code that has the very text which a listed mistake spoils may not have made it.
    """
    return [
        position
        for position, wrong in verdict.wrongs.items()
        if verdict.findings[position].slip and not isinstance(wrong.given, str | bool)  # those say what a plot shows
        if not is_telling(wrong.given)
        or (isinstance(wrong.given, float) and any(_has_unspoilt(one, code) for one in wrong.slips))
    ]


def _has_unspoilt(slip: KnownSlip, code: str) -> bool:
    return bool(slip.old) and slip.old not in slip.new and as_compared(slip.old) in as_compared(code)


def is_overruled(wrong: Wrong, repair: Repair) -> bool:
    """Whether a repair touches none of the words that the listed mistake does, and so shows that it was another."""
    gone, come = (" ".join(line[2:] for line in repair.lines if line[0] == sign) for sign in "-+")
    return all(_words_changed(gone, come).isdisjoint(_words_changed(slip.old, slip.new)) for slip in wrong.slips)


def _words_changed(before: str, after: str) -> set[str]:
    old, new = Counter(tokens(before)), Counter(tokens(after))
    return set((old - new) + (new - old)) - {"("}


def _better(finding: Finding, wrong: Wrong) -> Finding:
    criterion, vague = wrong.criterion, wrong.unexplained
    if any(slip.value is None or is_no_accident(wrong.given, slip.value) for slip in wrong.slips):
        return finding
    kinds = [attempt(lambda right=right: _kind_of(criterion, wrong.given, right), None) for right in wrong.rights]  # type: ignore[misc]
    if kind := next(filter(None, kinds), None):
        return Finding(kind[1], criterion.part.title, kind[0], name=vague.name, own=vague.own)
    if vague.text != NOT_RIGHT:
        return vague
    difference = attempt(lambda: criterion.form.difference(wrong.given, criterion.right, criterion.tolerance), "")
    return replace(vague, text=difference or vague.text, from_value=difference)


def _kind_of(criterion: Criterion, given: Data, right: Data) -> Kind | None:
    """Each is undone and then compared, because a change of scale magnifies any rounding. If two kinds fit, neither is named."""
    theirs, ours = (np.array(_numbers(value), dtype=float) for value in (given, right))
    if theirs.shape != ours.shape or (ours % 1 == 0).all():
        return None
    if (theirs == theirs.round(2)).all() and matches(given, right, 0.0051):
        return "rounded too far", _ROUNDED, float
    kinds = _OF_ANY_NUMBER + (_OF_PROPORTIONS if _are_proportions(ours) else _OF_OTHER_NUMBERS)
    if _are_proportions(ours) and not _are_proportions(theirs):
        kinds += [_PERCENT, _LOG_ODDS] if theirs.size > 1 else [_PERCENT]  # one number would fit log-odds by chance
    undone = {kind: _each(given, kind[2]) for kind in kinds if is_telling(right)}
    fitting = [
        kind for kind, value in undone.items() if criterion.accepts(value, right) and _is_close(value, right, given)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _is_close(undone: Data, right: Data, given: Data) -> bool:
    """A number that the student has rounded can only be near. Any other must be the same in every figure."""
    return is_no_accident(undone, right) or (
        isinstance(given, float) and is_telling(given) and given == round(given, 4)
    )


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
