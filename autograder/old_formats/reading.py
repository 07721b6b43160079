"""What formats 1 and 2 have in common: JSON files in .autograder/ASSIGNMENT."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.errors import AutograderError
from autograder.model.as_json import from_json
from autograder.model.assignment import Assignment
from autograder.model.facts import Attempt, GivenWorksheet, Person, Result, Shared
from autograder.store.gradebook import Shown


class Damaged(AutograderError):
    """An old file is not what was written."""


@dataclass
class OldFacts:
    """One assignment, as an earlier release left it. The editions here are still that release's own hashes."""

    assignment: Assignment | None
    shared: Shared
    people: list[Person] = field(default_factory=list)
    results: list[tuple[Person, Attempt, Result]] = field(default_factory=list)
    shown: dict[str, Shown] = field(default_factory=dict)  # by id


def parse[Kind](kind: type[Kind], text: str | bytes, where: object, renamed: dict[str, str] | None = None) -> Kind:
    """An old document as one of today's types. `renamed` gives its top-level fields their new names, or "" to drop one."""
    try:
        fields: Any = json.loads(text)
        return from_json(kind, json.dumps({(renamed or {}).get(name, name): value for name, value in fields.items()}))
    except ValueError, AttributeError, RecursionError:
        raise Damaged(f"{where} is damaged") from None


def read_assignment(state: Path) -> Assignment | None:
    """None if it is lost, since `grade` makes it again from the source."""
    try:
        text = (state / "assignment.json").read_bytes().replace(b'"rubric": ', b'"model_answer": ')  # as in format 1
        fields = json.loads(text)
        for master in [*fields["masters"], *(one for masters in fields.get("variants", []) for one in masters)]:
            master["key"] = {test: _only_values(key) for test, key in master["key"].items()}
        return parse(Assignment, json.dumps(fields), state, {"digest": "edition"})
    except FileNotFoundError, ValueError, LookupError, TypeError, Damaged:
        return None


def _only_values(key: Any) -> Any:
    """A new key is made before anything is graded. The old one only shows whether the right values have moved."""
    return {"reports": {name: {"value": report.get("value")} for name, report in key["reports"].items()}}


def read_worksheet(state: Path) -> GivenWorksheet | None:
    """None if it is lost, since it is only a copy, which the instructor can pass again."""
    try:
        return parse(GivenWorksheet, (state / "worksheet.json").read_bytes(), state)
    except FileNotFoundError, Damaged:
        return None
