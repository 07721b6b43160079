"""Compare an answer with the right value, and with the values that known slips produce."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from classeval.forms.compare import THREE_DECIMALS, matches
from classeval.forms.plain import plain


@dataclass(frozen=True)
class Slip:
    """A foreseeable mistake: the value that it gives, and a message that points the way without giving the answer."""

    name: str
    value: Any
    message: str
    credit: float | None = None  # the share of the points that it still earns; with none, what its repair does
    reread: str = ""  # in place of the question's own section
    scale: float = 1  # 100 for a percentage, which is rounded as a percentage


@dataclass(frozen=True)
class Diagnosis:
    """Whether an answer is right and, if not, which slip explains it."""

    right: bool
    slip: Slip | None = None


def diagnose(given: Any, right: Any, slips: Iterable[Slip] = (), *, tolerance: float = THREE_DECIMALS) -> Diagnosis:
    """The right value always wins; after it, the first slip that matches.

    >>> diagnose(50.6, 0.5059, [Slip("percent", 50.6, "That is a percentage.", scale=100)]).slip.name
    'percent'
    """
    given = plain(given)
    if matches(given, plain(right), tolerance):
        return Diagnosis(right=True)
    fitting = (slip for slip in slips if matches(given, plain(slip.value), slip.scale * tolerance))
    return Diagnosis(False, next(fitting, None))
