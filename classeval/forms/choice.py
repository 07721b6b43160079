"""One option of a multiple-choice question, or all that apply."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from classeval.forms.base import Form, other_kind
from classeval.forms.compare import Tolerance
from classeval.forms.plain import items_of, label, plain

_BRACKETS = " ()[]{}.:;'\""
_BETWEEN = re.compile(r"[,;/&+]|\band\b")


@dataclass(frozen=True)
class Choices(Form):
    """Some of the `options`, which are letters or words, as a list or in one string. All must be right."""

    options: Sequence[str] = tuple("abcde")
    ordered: bool = False

    @property
    def description(self) -> str:
        return f"a list of some of {self._listed}"

    @property
    def _listed(self) -> str:
        return ", ".join(f'"{option}"' for option in self.options)

    def _picked(self, value: Any) -> list[str]:
        data, options = plain(value), list(map(label, self.options))
        picked = []
        for text in map(label, items_of(data) if isinstance(data, list | dict) else [data]):
            whole = label(text.strip(_BRACKETS))
            pieces = [piece.strip(_BRACKETS) for piece in _BETWEEN.split(text)]
            letters = re.findall(r"[^\W_]", "".join(pieces))
            if whole in options:
                picked.append(whole)
            elif set(letters) <= set(options):  # as in "ac" or "(a) (c)"
                picked += letters
            else:
                picked += filter(None, pieces)
        return list(dict.fromkeys(picked))

    def misfit(self, value: Any) -> str:
        if not isinstance(plain(value), str | int | list):
            return other_kind(value)
        unknown = [one for one in self._picked(value) if one not in map(label, self.options)]
        return f"There is no option {unknown[0]!r:.40}." if unknown else ""

    def reduce(self, value: Any) -> Any:
        return self._picked(value) if self.ordered else sorted(self._picked(value))

    def difference(self, given: Any, right: Any, tolerance: Tolerance) -> str:
        extra, missing = len(set(given) - set(right)), len(set(right) - set(given))
        faults = [f"chose {extra} option(s) that do not apply"] if extra else []
        faults += (
            [f"left out {missing} that do{'' if missing > 1 else 'es'}{'' if extra else ' apply'}"] if missing else []
        )
        return f"You {', and '.join(faults) or 'have the right options in another order'}."


@dataclass(frozen=True)
class Choice(Choices):
    """Exactly one of the `options`."""

    @property
    def description(self) -> str:
        return f"one of {self._listed}"

    def misfit(self, value: Any) -> str:
        count = len(self._picked(value))
        return super().misfit(value) or ("" if count == 1 else f"You chose {count} options.")

    def reduce(self, value: Any) -> Any:
        return ", ".join(self._picked(value))

    def difference(self, given: Any, right: Any, tolerance: Tolerance) -> str:
        return f"You chose {given}, which is not the right option."
