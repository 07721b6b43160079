"""From what an author writes in a check to a form, and to the way in which a function is called."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from classeval import forms
from classeval.checks.notebook import READY_MADE, look_up
from classeval.forms.base import Form, Instance
from classeval.roc_forms import RocPlot

Wanted = str | type | Form
FromScratch = bool | Sequence[str]


@dataclass(frozen=True)
class WayToCall:
    """The form of a function's result, and the modules that it must not leave the work to."""

    form: Form | None = None
    watch: Sequence[str] = ()


def form_for(wanted: Wanted) -> Form:
    """From a form itself, a class or a short name. Two kinds of name are known only here."""
    if isinstance(wanted, type):
        return wanted() if issubclass(wanted, Form) else Instance(wanted)
    if isinstance(wanted, Form):
        return wanted
    if curves := re.fullmatch(r"(\d+) curves?", wanted):
        return RocPlot(count=int(curves[1]))
    if per_row := re.fullmatch(r"(number|proportion) per row of (\w+)", wanted):
        rows = look_up(per_row[2])
        size = f"{len(rows)} " if isinstance(rows, pd.DataFrame | pd.Series | list) else ""
        return forms.named(f"{size}{per_row[1]}s")
    return forms.named(wanted)


def form_of(value: Any) -> Form:
    """For a value whose form the author has not named. A table keeps its labels."""
    return forms.named("table") if isinstance(value, pd.DataFrame) and value.shape[1] > 1 else Form()


def modules_to_watch(from_scratch: FromScratch) -> Sequence[str]:
    """Those that the author has named or, for True, the ready-made metrics."""
    if isinstance(from_scratch, bool):
        return READY_MADE if from_scratch else ()
    return [from_scratch] if isinstance(from_scratch, str) else from_scratch
