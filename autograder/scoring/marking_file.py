"""The vocabulary of a marking file, `marking/ASSIGNMENT.py`: how a question's points are shared, and its slips."""

import copy
import runpy
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from autograder.errors import AutograderError
from classeval.checks.compare import Slip

_CONTAINERS: dict[str, Callable[[Any], Any]] = {
    "ndarray": np.array, "bool ndarray": np.array, "Series": pd.Series, "DataFrame": pd.DataFrame, "tuple": tuple,
}  # fmt: skip


@dataclass(frozen=True)
class Edit:
    """A slip, as a change to the reference's answer: `new` in place of every `old`."""

    old: str
    new: str
    name: str = ""
    say: str = ""
    credit: float | None = None  # with none, it earns what its repair does
    using: str = ""  # code that the edited answer needs before it
    reread: str = ""

    def __post_init__(self) -> None:
        if not self.old or self.old == self.new:
            raise ValueError("an Edit needs some text of the solution, and other text to put in its place")
        _require_a_share("credit", self.credit or 0)

    @property
    def label(self) -> str:
        """What the instructor's report calls it."""
        return self.name or f"{self.old.strip()} → {self.new.strip() or 'nothing'}"

    def applied_to(self, answer: str) -> str:
        """An answer with this slip in it."""
        if self.old not in answer:
            return answer
        return f"{self.using.strip()}\n\n\n{answer.replace(self.old, self.new)}".lstrip("\n")


@dataclass(frozen=True)
class Method(Edit):
    """Another right way, as a change to the reference's answer. A variant on which it would lose points is not used."""

    credit: float | None = 1.0


@dataclass(frozen=True)
class Repairs:
    """The share of its points that an answer earns when one small change makes it right. A share of 0 turns that off."""

    slip: float = 0.75  # a slip of the hand: a name, bracket, index, indentation or order of arguments
    substance: float = 0.5  # any other change

    def __post_init__(self) -> None:
        _require_a_share("slip", self.slip)
        _require_a_share("substance", self.substance)


def _require_a_share(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise ValueError(f"{name} is a share of the points, from 0 to 1, not {value}")


@dataclass(frozen=True)
class Reference:
    """What the reference solution reported for one part, from which the values of slips are worked out."""

    value: Any
    inputs: list[list[Any]]
    key: dict[str, Any]  # everything that the reference reported, by name
    takes: Sequence[str] = ()  # the type of each argument

    def calls(self, function: Callable[..., Any]) -> list[Any]:
        """What another function, usually a deliberately wrong one, gives on the same inputs."""
        makers = [_CONTAINERS.get(kind, copy.deepcopy) for kind in self.takes]
        return [function(*(make(item) for make, item in zip(makers, row, strict=False))) for row in self.inputs]


@dataclass(frozen=True)
class Part:
    """One comparison of a reported value with the reference's. docs/authoring.md explains each field."""

    name: str
    weight: float = 1
    label: str = ""
    tolerance: float | None = None
    cases: Sequence[int] | None = None
    read: Callable[[Any], Any] | None = None
    slips: Callable[[Reference], Iterable[Slip]] = lambda reference: ()
    recognise: Callable[[Any, Any], Slip | None] = lambda given, right: None
    follow: Callable[[dict[str, Any], dict[str, Any]], Iterable[Any]] = lambda own, key: ()
    hint: str = ""
    item: str = ""
    relative: float = 0

    def __post_init__(self) -> None:
        if not callable(self.slips):
            raise TypeError("a list of Edits belongs to the Question, as in Question([Part(...)], slips=[Edit(...)])")
        if min(self.weight, self.tolerance or 0, self.relative) < 0:
            raise ValueError(f"the weight and the tolerance of {self.name} cannot be negative")

    @property
    def title(self) -> str:
        """What the feedback calls this part."""
        return self.label or (f"{self.name} ({self.item})" if self.item else self.name)


@dataclass(frozen=True)
class Question:
    """The parts of one test cell, its slips, and what to reread. With no parts, each reported name is one."""

    parts: Sequence[Part] = ()
    reread: str = ""
    slips: Sequence[Edit] = ()
    methods: Sequence[Method] = ()
    right_answers: Sequence[str] = ()  # whole answers in other styles, from which repairs borrow too
    repairs: Repairs | None = None  # in place of the assignment's

    def __post_init__(self) -> None:
        for field, kind in {"parts": Part, "slips": Edit, "methods": Method, "right_answers": str}.items():
            items = getattr(self, field)
            if not isinstance(items, list | tuple) or not all(isinstance(item, kind) for item in items):
                raise TypeError(f"a Question's {field} are a list: {field}=[{kind.__name__}(...), ...]")
        if not isinstance(self.reread, str):
            raise TypeError("name the slips: Question([Part(...)], slips=[Edit(...)])")
        if not isinstance(self.repairs, Repairs | None):
            raise TypeError("a Question's repairs are written Repairs(slip=0.75, substance=0.5)")


class Marking(dict[str, Question]):
    """A marking file's questions, by the test cell's nbgrader id, and the shares that it sets for the whole assignment."""

    repairs: Repairs | None = None


def load_marking_file(path: Path) -> Marking:
    """The marking file's QUESTIONS and REPAIRS. The file is optional."""
    if not path.is_file():
        return Marking()
    try:
        defined = runpy.run_path(str(path))
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        where = f"{path}, line {lines[-1]}" if lines else path
        raise AutograderError(f"Cannot read {where}: {type(error).__name__}: {error}") from error
    questions = defined.get("QUESTIONS", {} if "REPAIRS" in defined else None)
    if not isinstance(questions, dict) or not all(isinstance(one, Question) for one in questions.values()):
        raise AutograderError(f"{path} must define QUESTIONS, a dictionary from each check cell's id to a Question.")
    marking = Marking({test: _with_messages(one, defined.get("MESSAGES", {}), path) for test, one in questions.items()})
    marking.repairs = defined.get("REPAIRS")
    if not isinstance(marking.repairs, Repairs | None):
        raise AutograderError(f"In {path}, write REPAIRS = Repairs(slip=0.75, substance=0.5), with your own shares.")
    return marking


def _with_messages(question: Question, messages: dict[str, str], path: Path) -> Question:
    """A slip that has no words of its own takes those that the file's MESSAGES give its name."""
    slips = [replace(edit, say=edit.say or messages.get(edit.name, "")) for edit in question.slips]
    if silent := [edit for edit in slips if not edit.say and edit.credit != 1]:
        raise AutograderError(
            f'In {path}, the Edit of {silent[0].old!r} needs say="...", to tell the student what went wrong.'
        )
    return replace(question, slips=slips)
