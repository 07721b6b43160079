"""One judged test's key: what the reference reported, and the value that each slip gives for each part."""

import json
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from autograder.judge.marking_file import Edit, Part, Question, Reference
from autograder.model.assignment import Json
from classeval.checks.compare import Slip, plain
from classeval.checks.hidden import UNREADABLE

Reports = dict[str, Json]  # what one test reported, by name
# How a marking file's function fails when a value does not have the form that it expects.
WRONG_FORM = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError)
NO_VALUE = sentinel("NO_VALUE")


def values_of(reports: list[Reports]) -> Json:
    """The reported values of a whole notebook, by name."""
    return {name: entry["value"] for cell in reports for name, entry in cell.items() if "value" in entry}


def parts_of(question: Question, reports: Reports) -> list[Part]:
    """The marking file's parts, and one for each other variable that the check asks for. With none, one for each report."""
    listed = {part.name for part in question.parts}
    others = [name for name, entry in reports.items() if name not in listed and (entry.get("asked") or not listed)]
    return [*question.parts, *map(Part, others)]


def value_for(part: Part, reports: Reports) -> Any:
    """The piece of some reports that a part compares, or NO_VALUE."""
    try:
        with np.errstate(all="ignore"):
            value = part.pick(reports[part.name]["value"])
    except WRONG_FORM:
        return NO_VALUE
    is_unreadable = UNREADABLE in (value if isinstance(value, list) else [value])
    return NO_VALUE if is_unreadable else value


def wrong_names(parts: list[Part], reports: Reports, key: Reports) -> set[str]:
    """The reported names with some part that is not right."""
    given = [(part, value_for(part, reports)) for part in parts]
    return {
        part.name for part, value in given if value is NO_VALUE or not part.accepts(plain(value), value_for(part, key))
    }


def make_key(question: Question, reports: Reports, key_values: Json) -> Json:
    """The key, with the slips that the marking file gives as values. Those that it gives as edits have yet to run."""
    if not reports:
        raise ValueError("its check cell reports no value")
    slips = []
    for part in parts_of(question, reports):
        entry = reports.get(part.name, {})
        if "value" not in entry or "error" in entry or UNREADABLE in json.dumps(entry["value"]):
            raise ValueError(f"the reference solution gives no value for {part.name} ({_why_not(entry)})")
        inputs = entry.get("inputs", [])
        reference = Reference(
            part.pick(entry["value"]), [inputs[case] for case in part.cases] if part.cases else inputs, key_values
        )
        slips.append([asdict(replace(slip, value=plain(slip.value))) for slip in part.slips(reference)])
    tolerances = {
        name: min(part.allowed(entry.get("value")) for part in _parts_about(name, question))
        for name, entry in reports.items()
    }
    return {"reports": reports, "slips": slips, "tolerances": tolerances}


def _parts_about(name: str, question: Question) -> list[Part]:
    return [part for part in question.parts if part.name == name] or [Part(name)]


def _why_not(entry: Json) -> str:
    if "error" in entry:
        return f"it raises {entry['error']} at: {entry['line']}"
    if "ready_made" in entry:
        return "it is not from scratch"
    if "value" in entry:
        return "it is too large, or not of that form"
    return "the solution does not set it" if entry else "the check cell does not name it"


def slips_of(part: Part, edited: list[tuple[Edit, Reports]]) -> list[Json]:
    """The slips of one part, from what each edited answer reported. `edit` ties together one slip's parts."""
    values = [(edit, value_for(part, reports)) for edit, reports in edited]
    return [
        asdict(Slip(edit.label, plain(value), edit.message, edit.credit, edit.reread)) | {"edit": number}
        for number, (edit, value) in enumerate(values)
        if value is not NO_VALUE
    ]


def unlike_right(slips: list[Json], right: Any, part: Part) -> list[Json]:
    """Without the slips that leave this part as it should be."""
    return [slip for slip in slips if not part.accepts(slip["value"], right)]
