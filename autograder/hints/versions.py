"""A student's code with some changes made, and the repair that it becomes if it is right."""

import difflib
import math
import operator
from collections import Counter
from dataclasses import dataclass, replace
from itertools import takewhile

from autograder.hints.repairs.program import Change, standard


@dataclass(frozen=True)
class Version:
    """The student's code with some changes, and how it has done."""

    code: str
    changes: tuple[Change, ...] = ()
    made_from: str = ""  # the code before the last of them
    promise: float = math.inf  # of its least likely change
    progress: float = 0  # how much further it gets than the code that it was made from
    failing_line: int = 0
    failing_input: int = 0
    result: str = ""  # in JSON, on that input


@dataclass(frozen=True)
class Repair:
    """Changes that make a name right. They earn nothing unless they only `mend` the student's work."""

    changes: tuple[Change, ...]
    mends: bool
    lines: list[str]  # as `difference` gives them


def difference(before: str, after: str) -> list[str]:
    """The lines that go, each after "- ", and those that come, each after "+ ", with a neighbour on each side."""
    lines = list(difflib.unified_diff(before.splitlines(), (standard(after) or "").splitlines(), n=1, lineterm=""))[3:]
    lines = [line for line in lines if line.strip() != "pass"]  # a docstring has become one
    return ["  …" if line.startswith("@@") else f"{line[0]} {line[1:]}" for line in lines]


def last_change_alone(version: Version, code: str) -> Version | None:
    """The `code` as it was handed in, with only a version's last change. None if that rests on the one before."""
    old, new = version.made_from.splitlines(keepends=True), version.code.splitlines(keepends=True)
    start = shared_start(old, new)
    end = shared_start(old[start:][::-1], new[start:][::-1])
    taken, put = "".join(old[start : len(old) - end]), "".join(new[start : len(new) - end])
    if len(version.changes) < 2 or not taken or code.count(taken) != 1:
        return None
    return replace(version, code=code.replace(taken, put), changes=version.changes[-1:])


def shared_start(one: list[str], other: list[str]) -> int:
    """How many items two lists begin with alike."""
    return len(list(takewhile(bool, map(operator.eq, one, other, strict=False))))


def worth_building_on(tried: list[Version], most: int) -> list[Version]:
    """The versions that may have one of two mistakes put right. Of those that fail alike, the likeliest two are enough."""
    ranked = sorted(tried, key=lambda version: -(2 * version.progress + version.promise))
    chosen, alike = [], Counter[object]()
    for version in ranked:
        failure = version.failing_input, version.failing_line, version.result or version.code
        alike[failure] += 1
        if version.progress and alike[failure] <= 2:
            chosen.append(version)
    return [replace(one, code=code) for one in chosen[:most] if (code := standard(one.code))]
