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
    credit: float = 0.0
    using: str = ""  # code that the edited answer needs before it
    reread: str = ""

    def __post_init__(self) -> None:
        if not self.old or self.old == self.new:
            raise ValueError("an Edit needs some text of the solution, and other text to put in its place")
        if not 0 <= self.credit <= 1:
            raise ValueError(f"credit is a share of the points, from 0 to 1, not {self.credit}")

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

    credit: float = 1.0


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

    def __post_init__(self) -> None:
        for field, kind in {"parts": Part, "slips": Edit, "methods": Method}.items():
            items = getattr(self, field)
            if not isinstance(items, Sequence) or not all(isinstance(item, kind) for item in items):
                raise TypeError(f"a Question's {field} are a list: {field}=[{kind.__name__}(...), ...]")
        if not isinstance(self.reread, str):
            raise TypeError("name the slips: Question([Part(...)], slips=[Edit(...)])")


def load_marking_file(path: Path) -> dict[str, Question]:
    """The marking file's QUESTIONS, by the test cell's nbgrader id. The file is optional."""
    if not path.is_file():
        return {}
    try:
        defined = runpy.run_path(str(path))
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        where = f"{path}, line {lines[-1]}" if lines else path
        raise AutograderError(f"Cannot read {where}: {type(error).__name__}: {error}") from error
    questions = defined.get("QUESTIONS")
    if not isinstance(questions, dict) or not all(isinstance(one, Question) for one in questions.values()):
        raise AutograderError(f"{path} must define QUESTIONS, a dictionary from each check cell's id to a Question.")
    return {test: _with_messages(one, defined.get("MESSAGES", {}), path) for test, one in questions.items()}


def _with_messages(question: Question, messages: dict[str, str], path: Path) -> Question:
    """A slip that has no words of its own takes those that the file's MESSAGES give its name."""
    slips = [replace(edit, say=edit.say or messages.get(edit.name, "")) for edit in question.slips]
    if silent := [edit for edit in slips if not edit.say and edit.credit < 1]:
        raise AutograderError(
            f'In {path}, the Edit of {silent[0].old!r} needs say="...", to tell the student what went wrong.'
        )
    return replace(question, slips=slips)
