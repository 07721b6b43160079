"""The questions that are answered with a number or a letter, and what each says about an answer."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from classeval.checks.compare import Slip, diagnose
from classeval.forms.compare import THREE_DECIMALS
from classeval.forms.plain import plain

Status = Literal["right", "not yet", "unreadable", "not attempted"]


@dataclass(frozen=True)
class Reply:
    """How one answer fared, and what to do next."""

    status: Status
    message: str


class Question(Protocol):
    """What an exercise needs of each of its questions."""

    def judge(self, answer: Any) -> Reply:
        """How an answer fares."""

    def solution(self) -> list[str]:
        """The right answer, and then any remarks on wrong ones."""


@dataclass(frozen=True)
class Number:
    """A question whose answer is one number. `working` is the solution up to its last equals sign."""

    right: float
    working: str
    slips: Sequence[Slip] = ()
    tolerance: float = THREE_DECIMALS

    def judge(self, answer: Any) -> Reply:
        """Right, a known slip, some other number, or not a number at all."""
        number = _as_number(answer)
        if number is None:
            return Reply("unreadable", "Give one number, such as 0.25 or 1 / 4, without quotes or a percent sign.")
        diagnosis = diagnose(number, self.right, self.slips, tolerance=self.tolerance)
        if diagnosis.right:
            return Reply("right", self.solution()[0])
        if diagnosis.slip:
            return Reply("not yet", diagnosis.slip.message)
        if self._is_rounded(number):
            return Reply("not yet", "You are close, but rounded too far. Keep three decimals, or type the arithmetic.")
        return Reply("not yet", "Your number matches none of the usual mistakes. Open the hint, and check each step.")

    def _is_rounded(self, number: float) -> bool:
        """To two figures or more, with a final 5 taken either way."""
        decimals = next((places for places in range(3) if number == round(number, places)), 3)
        return abs(number - self.right) <= 0.501 * 10 ** -max(decimals, 1 if abs(number) >= 1 else 2)

    def solution(self) -> list[str]:
        """The working and its result."""
        return [f"{self.working} = {round(self.right, 4):g}"]


def _as_number(answer: Any) -> float | None:
    value = plain(answer)
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return None if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < math.inf else value


@dataclass(frozen=True)
class Choice:
    """A question answered with a letter. Every option has its explanation."""

    right: str
    options: Mapping[str, str]

    def judge(self, answer: Any) -> Reply:
        """The explanation of whichever option was picked."""
        letter = answer.strip(" ().").upper() if isinstance(answer, str) else ""
        if letter not in self.options:
            letters = ", ".join(f'"{option}"' for option in self.options)
            return Reply("unreadable", f"Give one letter, in quotes: {letters}.")
        return Reply("right" if diagnose(letter, self.right).right else "not yet", self.options[letter])

    def solution(self) -> list[str]:
        """The right letter and why, then why not each of the others."""
        others = [f"Not {letter}. {why}" for letter, why in self.options.items() if letter != self.right]
        return [f"{self.right}. {self.options[self.right]}", *others]


@dataclass(frozen=True)
class Key:
    """A lesson exercise's questions, by name, and its hint."""

    questions: Mapping[str, Question]
    hint: str
