"""True or false, a text, and a list of names."""

from dataclasses import dataclass
from typing import Any

from classeval.forms.base import Form, other_kind
from classeval.forms.compare import Tolerance
from classeval.forms.plain import label, plain


@dataclass(frozen=True)
class TrueOrFalse(Form):
    """It can be guessed, so weight it lightly."""

    description = "True or False"

    def misfit(self, value: Any) -> str:
        return "" if isinstance(plain(value), bool) else other_kind(value)


@dataclass(frozen=True)
class Text(Form):
    """A string, in any case."""

    description = "a string"

    def misfit(self, value: Any) -> str:
        return "" if isinstance(value, str) else other_kind(value)

    def matches(self, given: Any, right: Any, tolerance: Tolerance) -> bool:
        return label(given) == label(right)


@dataclass(frozen=True)
class Names(Form):
    """Strings, or the labels of a Series, in any case. They may come in any order unless they are `ordered`."""

    ordered: bool = False
    description = "a list of names"

    def misfit(self, value: Any) -> str:
        names = plain(value)
        are_names = isinstance(names, list | dict) and all(isinstance(name, str) for name in names)
        return "" if are_names else other_kind(value)

    def reduce(self, value: Any) -> Any:
        return list(plain(value)) if self.ordered else sorted(plain(value))

    def rebuild(self, data: Any, like: Any) -> Any:
        return super().rebuild(data, like)

    def matches(self, given: Any, right: Any, tolerance: Tolerance) -> bool:
        theirs, ours = list(map(label, given)), list(map(label, right))
        return theirs == ours if self.ordered else sorted(theirs) == sorted(ours)

    def difference(self, given: Any, right: Any, tolerance: Tolerance) -> str:
        theirs, ours = set(map(label, given)), set(map(label, right))
        if theirs == ours and len(given) == len(right):
            return "You have the right names in another order. Keep the order that the question asks for."
        faults = [f"has {len(theirs - ours)} name(s) that do not belong"] if theirs - ours else []
        faults += [f"lacks {len(ours - theirs)} name(s)"] if ours - theirs else []
        return f"Your list {' and '.join(faults) or 'repeats a name'}. Check the condition that picks them."
