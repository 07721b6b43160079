"""What every form does. Subclass `Form` for a new kind of answer, and override only what differs."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd

from classeval.forms.compare import Tolerance, matches
from classeval.forms.plain import is_number, items_of, label, plain


@dataclass(frozen=True)
class Form:
    """One kind of answer. This one takes any value, and compares it number by number.

    The grader makes its own copy of a form from its fields, so they must be plain values. A field with `compare=False`
    stays in the notebook, and needs a default. `given` and `right` are always what `reduce` has returned.
    """

    is_random = False  # whether right answers differ by chance

    @property
    def description(self) -> str:
        """What it takes, to follow "It should be"."""
        return "a value"

    def misfit(self, value: Any) -> str:
        """What the student has, if it is not of this form. It knows nothing of the right value."""
        return ""

    def reduce(self, value: Any) -> Any:
        """All that is graded, in JSON's types."""
        return plain(value)

    def rebuild(self, data: Any, like: Any) -> Any:
        """A value from what `reduce` gave, of the same kind as the reference's, so that later questions can build on it."""
        if isinstance(data, dict) and isinstance(like, dict | pd.Series):
            given = {label(key): item for key, item in data.items()}
            if given.keys() >= set(map(label, like.keys())):
                labelled = {key: given[label(key)] for key in like.keys()}  # noqa: SIM118 (a Series gives its values)
                return labelled if isinstance(like, dict) else pd.Series(labelled)
        data = items_of(data) if isinstance(data, dict) else data
        if isinstance(like, pd.DataFrame):
            return pd.DataFrame(np.reshape(data, like.shape), like.index, like.columns)
        if isinstance(like, pd.Series):
            return pd.Series(np.ravel(data), index=like.index if len(data) == len(like) else None)
        if isinstance(like, np.ndarray | pd.Index):
            return np.array(data) if isinstance(like, np.ndarray) else pd.Index(data)
        if isinstance(like, list | tuple | set):
            return type(like)(data)
        single = np.reshape(data, ())
        return single[()] if isinstance(like, np.generic) else single.item()

    def matches(self, given: Any, right: Any, tolerance: Tolerance) -> bool:
        """Whether an answer is as good as the right one."""
        return matches(given, right, tolerance)

    def difference(self, given: Any, right: Any, tolerance: Tolerance) -> str:
        """How a wrong answer differs, without the right value. Blank if there is nothing useful to say."""
        theirs = items_of(given) if isinstance(given, dict) else given
        if not (isinstance(theirs, list) and isinstance(right, list) and theirs and right):
            return ""
        if not all(map(is_number, theirs + right)):
            return ""
        if len(theirs) != len(right):
            return f"You gave {len(theirs):,} value(s), and there should be {len(right):,}."
        if set(theirs) <= {0, 1} < set(right) | {0, 1}:
            return "You gave only 0s and 1s. Give the numbers themselves, before any comparison or rounding."
        if matches(sorted(theirs), sorted(right), tolerance):
            return "You have the right values in another order. Keep the order that the question asks for."
        if len(set(theirs)) == 1:
            return "You gave the same value every time. Check what should change from one to the next."
        return ""

    def item(self, data: Any, name: str) -> Any:
        """One named piece of an answer, for a part of a question that has points of its own."""
        return {label(key): found for key, found in data.items()}[label(name)]

    @property
    def of_an_item(self) -> "Form":
        """The form by which such a piece is compared."""
        return Form()

    @property
    def can_be_rebuilt(self) -> bool:
        """A form that reduces in its own way has to say how to get back."""
        return type(self).reduce is Form.reduce or type(self).rebuild is not Form.rebuild

    def spec(self) -> dict[str, Any]:
        """What the grader needs to make its own copy."""
        options = {one.name: plain(getattr(self, one.name)) for one in fields(self) if one.compare}
        return {"module": type(self).__module__, "name": type(self).__name__, "options": options}


@dataclass(frozen=True)
class Instance(Form):
    """An object of one class. It is graded only by the attributes that a hidden test reports."""

    kind: type = field(default=object, compare=False)

    @property
    def description(self) -> str:
        return f"a {self.kind.__name__}"

    def misfit(self, value: Any) -> str:
        return "" if isinstance(value, self.kind) else other_kind(value)


@dataclass(frozen=True)
class Tidied(Form):
    """Any value, as an author's function `tidy` reads it."""

    tidy: Callable[[Any], Any] = field(default=plain, compare=False)

    def reduce(self, value: Any) -> Any:
        return plain(self.tidy(value))


@dataclass(frozen=True)
class EachCall(Form):
    """The list of what a function gave on each of its inputs."""

    form: Form

    def matches(self, given: Any, right: Any, tolerance: Tolerance) -> bool:
        return len(given) == len(right) and all(
            self.form.matches(one, right[call], tolerance.at(call)) for call, one in enumerate(given)
        )

    def difference(self, given: Any, right: Any, tolerance: Tolerance) -> str:
        return ""

    def item(self, data: Any, name: str) -> Any:
        return [self.form.item(result, name) for result in data]

    @property
    def of_an_item(self) -> Form:
        return EachCall(self.form.of_an_item)


def other_kind(value: Any) -> str:
    """Words for a value that is not even the right kind of thing."""
    kind = type(value).__name__
    return f"You gave {'an' if kind[0].lower() in 'aeiou' else 'a'} {kind}."
