"""Score a judged test cell by comparing the values that it reported with the key."""

import builtins
import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from autograder.judge.rubric import Part, Question, Reference
from autograder.model.assignment import Json
from autograder.model.verdict import Finding, Verdict
from classeval.checks.compare import Slip, diagnose, matches, plain
from classeval.checks.hidden import UNREADABLE

# How a rubric's function fails when a student's value does not have the form that it expects.
_WRONG_FORM = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError)
_MISREAD = object()


def values_of(reports: list[dict[str, Json]]) -> Json:
    """The reported values of a whole notebook, by name."""
    return {name: entry["value"] for cell in reports for name, entry in cell.items() if "value" in entry}


def parts_of(question: Question, reports: dict[str, Json]) -> list[Part]:
    """The rubric's parts or, failing that, one for each reported name."""
    return list(question.parts) or [Part(name) for name in reports]


def make_key(question: Question, reports: dict[str, Json], key_values: Json) -> Json:
    """One test's key: the reference's reports, and the value of each slip."""
    slips = []
    for part in parts_of(question, reports):
        entry = reports.get(part.name, {})
        if "value" not in entry or "error" in entry or UNREADABLE in json.dumps(entry["value"]):
            why = entry.get("error") or ("it is not from scratch" if "ready_made" in entry else "it is not reported")
            raise ValueError(f"the reference solution gives no value for {part.name} ({why})")
        inputs = entry.get("inputs", [])
        reference = Reference(
            part.pick(entry["value"]), [inputs[case] for case in part.cases] if part.cases else inputs, key_values
        )
        slips.append([asdict(replace(slip, value=plain(slip.value))) for slip in part.slips(reference)])
    return {"reports": reports, "slips": slips}


def judge_values(
    reports: dict[str, Json], points: float, question: Question, key: Json, own: Json, key_values: Json, own_code: str
) -> Verdict:
    """Share the points among the parts. No report means no points."""
    parts = parts_of(question, key["reports"])
    earned, findings = 0.0, []
    for part, slips in zip(parts, key["slips"], strict=True):
        right = part.pick(key["reports"][part.name]["value"])
        entry = reports.get(part.name, {"unreported": True})
        entries = [entry, *([entry["alternative"]] if isinstance(entry.get("alternative"), dict) else [])]
        known = [Slip(**slip) for slip in slips]
        share, finding = max(
            (_judge_part(part, one, right, known, partial(part.follow, own, key_values), own_code) for one in entries),
            key=lambda result: result[0],
        )
        earned += share * part.weight
        if finding and finding not in findings:
            findings.append(finding)
    return Verdict(round(points * earned / sum(part.weight for part in parts), 6), findings)


def _judge_part(
    part: Part, entry: Json, right: Any, slips: list[Slip], followed: Callable[[], Iterable[Any]], own_code: str
) -> tuple[float, Finding | None]:
    name, label = part.name.partition(".")[0], part.label or part.name
    if "unreported" in entry:
        return 0, Finding("The test could not finish.")
    if "ready_made" in entry:
        return 0, Finding("This calls a ready-made metric, and the question is from scratch.", name, "not from scratch")
    if "value" not in entry:
        return 0, Finding("No answer was found: it was never set, or it is None.", name)
    given = _attempt(lambda: part.pick(entry["value"]), _MISREAD)
    diagnosis = diagnose(given, right, slips, tolerance=part.tolerance)
    if diagnosis.right or any(
        matches(given, plain(value), part.tolerance) for value in _attempt(lambda: list(followed()), [])
    ):
        return 1, None
    if slip := diagnosis.slip or _attempt(lambda: part.recognise(given, right), None):
        return slip.credit, Finding(slip.message, label, slip.name)
    if "error" in entry:
        return 0, Finding(_error_under_test(entry, own_code), name)
    if given is _MISREAD or given == UNREADABLE:
        return 0, Finding("This does not have the form that the question asks for.", name)
    wrong = "This gives a wrong result on some of the inputs tried." if "inputs" in entry else "This is not right."
    return 0, Finding(part.hint or wrong, label, answer="" if isinstance(given, bool) else _brief(given))


def _attempt(compute: Callable[[], Any], otherwise: Any) -> Any:
    try:
        with np.errstate(all="ignore"):
            return compute()
    except _WRONG_FORM:
        return otherwise


def _error_under_test(entry: Json, own_code: str) -> str:
    """An exception's message could hold the hidden inputs, so give only its kind and a line that the student wrote."""
    kind, line = str(entry["error"]), str(entry.get("line", ""))
    raised = kind if hasattr(builtins, kind) else "an error"
    return f"Your function raised {raised} on one of the inputs tried" + (
        f", at: {line}" if line and line in own_code else "."
    )


def _brief(value: Any, depth: int = 0) -> str:
    if isinstance(value, list | dict) and depth < 2:
        items = (
            [f"{key}: {_brief(item, depth + 1)}" for key, item in list(value.items())[:5]]
            if isinstance(value, dict)
            else [_brief(item, depth + 1) for item in value[:5]]
        )
        return f"[{', '.join(items)}{', …' * (len(value) > 5)}]"[:120]
    return f"{value:.3g}" if isinstance(value, float) else str(value)[:40]
