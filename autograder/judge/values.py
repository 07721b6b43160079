"""Score a judged test cell by comparing the values that it reported with the key."""

import builtins
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from autograder.judge.brief import brief
from autograder.judge.key import NO_VALUE, WRONG_FORM, Reports, parts_of, value_for
from autograder.judge.kinds import general_slip, over_rounded
from autograder.judge.rubric import Part, Question
from autograder.model.assignment import Json, variable_of
from autograder.model.verdict import Finding, Verdict
from classeval.checks.compare import Slip, explains, plain
from classeval.checks.hidden import UNREADABLE


@dataclass(frozen=True)
class Whole:
    """What judging one test needs of the whole notebook."""

    own_values: Json
    key_values: Json
    own_code: str


def judge_values(reports: Reports, points: float, question: Question, keys: list[Json], whole: Whole) -> Verdict:
    """Share the points among the parts. The first key is the reference's; any others follow the student's own values."""
    parts, verdict, earned = parts_of(question, keys[0]["reports"]), Verdict(0.0), 0.0
    for position, part in enumerate(parts):
        entry = reports.get(part.name)
        if entry is None or "value" not in entry:
            share, finding = 0.0, _why_no_value(part, entry)
        else:
            rights = [right for key in keys if (right := value_for(part, key["reports"])) is not NO_VALUE]
            share, finding = _judge_part(part, entry, rights, _slips(keys, position), whole)
            verdict.mismatched += [part.name] if share < 1 else []
        earned += share * part.weight
        if share < 1 and finding not in verdict.findings:
            verdict.findings.append(finding)
    verdict.score = round(points * earned / sum(part.weight for part in parts), 6)
    return verdict


def _slips(keys: list[Json], position: int) -> list[Slip]:
    """A slip that could not be told apart on the reference's own values keeps its credit, but is never named."""
    named = {slip["name"] for slip in keys[0]["slips"][position]}
    slips = [Slip(**slip) for key in keys for slip in key["slips"][position]]
    return [slip if slip.name in named else replace(slip, name="", message="") for slip in slips]


def _why_no_value(part: Part, entry: Json | None) -> Finding:
    name = variable_of(part.name)
    if entry is None:
        return Finding("The test could not finish.")
    if "ready_made" in entry:
        return Finding("This calls a ready-made metric, and the question is from scratch.", name, "not from scratch")
    return Finding("No answer was found: it was never set, or it is None.", name)


def _judge_part(part: Part, entry: Json, rights: list[Any], slips: list[Slip], whole: Whole) -> tuple[float, Finding]:
    """The share of its points that a part earns, and what to say if that is not all."""
    given = _attempt(lambda: plain(part.pick(entry["value"])), NO_VALUE)
    if _is_among(given, rights, part):
        return 1, Finding("")
    if _is_among(given, _attempt(lambda: list(part.follow(whole.own_values, whole.key_values)), []), part):
        return 1, Finding("")
    tolerance = part.allowed(plain(rights[0]))
    fitting = [slip for slip in slips if explains(slip, given, tolerance, part.relative)]
    if given == 0:  # rounding away a small answer gives this too, so only a slip of exactly 0 explains it
        fitting = [slip for slip in fitting if slip.value == 0]
    if not fitting and given is not NO_VALUE:
        found = [_attempt(lambda: part.recognise(given, rights[0]), None)]
        found += [general_slip(given, plain(right), tolerance) for right in rights]
        found += [over_rounded(given, plain(right)) for right in rights]
        fitting = list(filter(None, found))[:1]
    credit = max((slip.credit for slip in fitting), default=0.0)
    if len({slip.message for slip in fitting}) == 1 and fitting[0].message:  # a wrong diagnosis is worse than none
        return credit, Finding(fitting[0].message, part.title, fitting[0].name)
    return credit, _unexplained(part, entry, given, whole.own_code)


def _is_among(given: Any, rights: list[Any], part: Part) -> bool:
    return any(part.accepts(given, right) for right in rights)


def _unexplained(part: Part, entry: Json, given: Any, own_code: str) -> Finding:
    if "error" in entry:
        return Finding(_error_under_test(entry, own_code), variable_of(part.name))
    if given is NO_VALUE or given == UNREADABLE:
        return Finding("This does not have the form that the question asks for.", variable_of(part.name))
    wrong = "This gives a wrong result on some of the inputs tried." if "inputs" in entry else "This is not right."
    return Finding(part.hint or wrong, part.title, answer="" if isinstance(given, bool) else brief(given))


def _attempt(compute: Callable[[], Any], otherwise: Any) -> Any:
    try:
        with np.errstate(all="ignore"):
            return compute()
    except WRONG_FORM:
        return otherwise


def _error_under_test(entry: Json, own_code: str) -> str:
    """An exception's message could hold the hidden inputs, so give only its kind and a line that the student wrote."""
    kind, line = str(entry["error"]), str(entry.get("line", ""))
    raised = kind if hasattr(builtins, kind) else "an error"
    return f"Your function raised {raised} on one of the inputs tried" + (
        f", at: {line}" if line and line in own_code else "."
    )
