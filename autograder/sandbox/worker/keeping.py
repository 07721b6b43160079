"""In a worker that runs only the instructor's code: keep the reference's values, and start again from them."""

import base64
import copy
import importlib
import pickle
import sys
import zlib
from collections.abc import Sequence
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import cloudpickle

from autograder.sandbox.worker.messages import OwnValue
from autograder.sandbox.worker.outputs import message_of

Names = dict[str, Any]
OWN_VALUES = "_own_values"  # what a replayed cell calls them
_LARGEST_VALUE, _MOST_FOR_A_CELL = 50_000_000, 8_000_000  # bytes in memory, and once packed
_FIGURES = ("matplotlib", "seaborn")  # unpickled, one would be drawn among the student's outputs


def keep(variables: Names, names: Sequence[str]) -> dict[str, str]:
    """The values as text. One that is too large, or cannot be pickled, is left out."""
    kept, room = {}, _MOST_FOR_A_CELL
    for name in filter(variables.__contains__, names):
        value = variables[name]
        with suppress(Exception):
            if sys.getsizeof(value) <= _LARGEST_VALUE and not _is_figure(value):
                packed = base64.b64encode(zlib.compress(cloudpickle.dumps(value), 1)).decode()
                if len(packed) <= room:
                    kept[name], room = packed, room - len(packed)
    return kept


def _is_figure(value: Any) -> bool:
    first = next(iter(value.flat), None) if type(value).__name__ == "ndarray" else value  # subplots gives an array
    return type(first).__module__.startswith(_FIGURES)


def unpack(packed: str) -> Any:
    """A value that `keep` packed."""
    return pickle.loads(zlib.decompress(base64.b64decode(packed)))


def quote(variables: Names, expressions: Sequence[str]) -> dict[str, dict[str, str]]:
    """Each expression's value as "text" for a sentence, or else its "error"."""
    quoted = {}
    for expression in expressions:
        try:
            quoted[expression] = {"text": _in_words(eval(expression, variables))}
        except Exception as error:
            quoted[expression] = {"error": f"{type(error).__name__}: {message_of(error)}"}
    return quoted


def _in_words(value: Any) -> str:
    if isinstance(value, Integral) and not isinstance(value, bool):
        return f"{int(value):,}"
    if isinstance(value, Real) and not isinstance(value, bool):
        return f"{round(float(value), 3):,.15g}" if abs(float(value)) >= 0.1 else f"{float(value):.3g}"
    return str(value)


class OwnValues:
    """Puts a student's values, which are plain data, in place of those that the reference has just worked out."""

    def __init__(self, variables: Names, own: dict[str, OwnValue]) -> None:
        self._variables, self._own = variables, own
        self._worked_out: dict[str, tuple[str, Any]] = {}

    def take(self, label: str, name: str) -> None:
        """Go on with the student's value of a variable, or of an attribute such as "model.penalty"."""
        variable, *attributes = name.split(".")
        with suppress(Exception):  # a value of another form cannot be followed
            self._worked_out[label] = variable, self._variables[variable]
            self._variables[variable] = _with_data(self._variables[variable], attributes, self._own[label])

    def give_back(self, labels: list[str]) -> None:
        """The test must see what the reference worked out, and never the student's own value."""
        for label, (variable, value) in reversed(self._worked_out.items()):
            if label in labels:
                self._variables[variable] = value


def _with_data(value: Any, attributes: list[str], own: OwnValue) -> Any:
    if not attributes:
        form = getattr(importlib.import_module(own["module"]), own["name"])(**own["options"])
        return form.rebuild(own["data"], value)
    changed = copy.copy(value)
    inner = _with_data(getattr(value, attributes[0]), attributes[1:], own)
    object.__setattr__(changed, attributes[0], inner)  # it may be frozen
    return changed
