"""The vocabulary of a marking file, `marking/ASSIGNMENT.py`: how a question's points are shared, and its slips."""

import runpy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from autograder.errors import AutograderError
from classeval.checks.compare import THREE_DECIMALS, Slip


@dataclass(frozen=True)
class Reference:
    """What the reference solution reported for one part, from which the values of slips are worked out."""

    value: Any
    inputs: list[list[Any]]
    key: dict[str, Any]  # everything that the reference reported, by name

    def calls(self, function: Callable[..., Any]) -> list[Any]:
        """What another function, usually a deliberately wrong one, gives on the same inputs."""
        return [function(*(np.array(item) if isinstance(item, list) else item for item in row)) for row in self.inputs]


@dataclass(frozen=True)
class Part:
    """One comparison of a reported value with the reference's. docs/authoring.md explains each field."""

    name: str
    weight: float = 1
    label: str = ""
    tolerance: float = THREE_DECIMALS
    cases: Sequence[int] | None = None
    read: Callable[[Any], Any] = lambda value: value
    slips: Callable[[Reference], Iterable[Slip]] = lambda reference: ()
    recognise: Callable[[Any, Any], Slip | None] = lambda given, right: None
    follow: Callable[[dict[str, Any], dict[str, Any]], Iterable[Any]] = lambda own, key: ()
    hint: str = ""

    def pick(self, value: Any) -> Any:
        """The piece of a reported value that this part compares."""
        return self.read(value if self.cases is None else [value[case] for case in self.cases])


@dataclass(frozen=True)
class Question:
    """The parts of one test cell, and the lesson section to reread. With no parts, each reported name is one."""

    parts: Sequence[Part] = ()
    reread: str = ""


def load_rubric(path: Path) -> dict[str, Question]:
    """The marking file's QUESTIONS, by the test cell's nbgrader id. The file is optional."""
    if not path.is_file():
        return {}
    try:
        return dict(runpy.run_path(str(path))["QUESTIONS"])
    except Exception as error:
        raise AutograderError(f"{path} does not define QUESTIONS: {type(error).__name__}: {error}") from error
