"""Score a judged test cell by comparing the values that it reported with the key."""

import builtins
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from autograder.judge import kinds
from autograder.judge.brief import brief, values_in_brief
from autograder.judge.key import NO_VALUE, WRONG_FORM, Reports, parts_of, value_for
from autograder.judge.marking_file import Part, Question
from autograder.model.assignment import Json, variable_of
from autograder.model.verdict import NOT_RIGHT, NOT_SET, WRONG_RESULT, Finding, Verdict
from classeval.checks.compare import Slip, explains, plain
from classeval.checks.hidden import UNREADABLE


@dataclass(frozen=True)
class Whole:
    """What judging one test needs of the whole notebook."""

    own_values: Json
    key_values: Json
    own_code: str


@dataclass
class _Wrong:
    """A part whose value is not right."""

    position: int
    part: Part
    given: Any
    rights: list[Any]  # the reference's, and then any that follow from the student's own earlier values


def judge_values(reports: Reports, points: float, question: Question, keys: list[Json], whole: Whole) -> Verdict:
    """Share the points among the parts. The first key is the reference's; any others follow the student's own values."""
    parts, verdict = parts_of(question, keys[0]["reports"]), Verdict(0.0)
    results: dict[int, tuple[float, Finding]] = {}  # the share earned and the reason, for each part that is not right
    wrongs = []
    for position, part in enumerate(parts):
        if "value" not in reports.get(part.name, {}):
            results[position] = 0.0, _why_no_value(part, reports.get(part.name))
        elif wrong := _compare(position, part, reports, keys, whole):
            wrongs.append(wrong)
    own_values = values_in_brief(reports) if wrongs else {}
    for wrong, slips in zip(wrongs, _fitting_slips(wrongs, keys), strict=True):
        credit, finding = _explain(wrong, slips, reports[wrong.part.name], whole)
        results[wrong.position] = (
            credit,
            replace(finding, name=wrong.part.name, own=own_values.get(wrong.part.name, "")),
        )
        verdict.mismatched += [wrong.part.name] if credit < 1 else []
    lost = sum(parts[position].weight * (1 - credit) for position, (credit, _) in results.items())
    verdict.score = round(points * (1 - lost / sum(part.weight for part in parts)), 6) + 0
    verdict.findings = [finding for _, (credit, finding) in sorted(results.items()) if credit < 1]
    return verdict


def _why_no_value(part: Part, entry: Json | None) -> Finding:
    name = variable_of(part.name)
    if entry is None:
        return Finding("The test could not finish.")
    if "ready_made" in entry:
        text = "You call a ready-made metric. Work it out from scratch."
        return Finding(text, name, "not from scratch", name=part.name)
    return Finding(NOT_SET, name, name=part.name, is_vague=True)


def _compare(position: int, part: Part, reports: Reports, keys: list[Json], whole: Whole) -> _Wrong | None:
    given = _attempt(lambda: plain(part.pick(reports[part.name]["value"])), NO_VALUE)
    rights = [plain(right) for key in keys if (right := value_for(part, key["reports"])) is not NO_VALUE]
    if any(part.accepts(given, right) for right in rights):
        return None
    also_right = _attempt(lambda: list(part.follow(whole.own_values, whole.key_values)), [])
    return None if any(part.accepts(given, right) for right in also_right) else _Wrong(position, part, given, rights)


def _fitting_slips(wrongs: list[_Wrong], keys: list[Json]) -> list[list[Slip]]:
    """For each wrong part. An edit that accounts for all that it would spoil goes before others, the widest first."""
    spoils: dict[tuple[int, int], set[int]] = defaultdict(set)  # the parts, by key and edit
    fits: dict[tuple[int, int], set[int]] = defaultdict(set)
    found: dict[int, list[tuple[tuple[int, int], Slip]]] = {wrong.position: [] for wrong in wrongs}
    by_position = {wrong.position: wrong for wrong in wrongs}
    for number, key in enumerate(keys):
        for position, entries in enumerate(key["slips"]):
            for entry in entries:
                edit, slip = (number, entry.get("edit", -1 - position)), _slip(entry, keys[0]["slips"][position])
                spoils[edit].add(position)
                if position in by_position and _gives(slip, by_position[position], is_followed=number > 0):
                    fits[edit].add(position)
                    found[position].append((edit, slip))
    breadth = {edit: len(parts) if parts == spoils[edit] else 0 for edit, parts in fits.items()}
    widest = {position: max((breadth[edit] for edit, _ in slips), default=0) for position, slips in found.items()}
    return [[slip for edit, slip in slips if breadth[edit] == widest[position]] for position, slips in found.items()]


def _slip(entry: Json, on_the_reference: list[Json]) -> Slip:
    """A slip that could not be told apart on the reference's own values keeps its credit, but is never named."""
    slip = Slip(**{field: value for field, value in entry.items() if field != "edit"})
    return slip if any(one["name"] == slip.name for one in on_the_reference) else replace(slip, name="", message="")


def _gives(slip: Slip, wrong: _Wrong, *, is_followed: bool) -> bool:
    if wrong.given == 0:  # rounding away a small answer gives this too
        return bool(slip.value == 0)
    if (
        is_followed
        and wrong.part.tolerance is None
        and isinstance(wrong.given, float)
        and wrong.given != round(wrong.given, 6)
    ):
        return explains(slip, wrong.given, 0, 1e-6)  # it is unrounded and from the same values, so near is only chance
    return explains(slip, wrong.given, wrong.part.allowed(wrong.rights[0]), wrong.part.relative)


def _explain(wrong: _Wrong, fitting: list[Slip], entry: Json, whole: Whole) -> tuple[float, Finding]:
    """The share of its points that a wrong part still earns, and what to say."""
    part, given = wrong.part, wrong.given
    if not fitting and given is not NO_VALUE:
        found = [_attempt(lambda: part.recognise(given, wrong.rights[0]), None)]
        found += [kinds.general_slip(given, right, part.allowed(wrong.rights[0])) for right in wrong.rights]
        fitting = list(filter(None, found))[:1]
    credit = max((slip.credit for slip in fitting), default=0.0)
    could_be = {slip.message for slip in fitting}
    if (neighbour := _neighbour(wrong, whole)) and not any(explains(slip, given, 1e-12) for slip in fitting):
        could_be.add(neighbour)  # it fits exactly, and the slip only nearly
    if fitting and could_be == {fitting[0].message}:  # a wrong diagnosis is worse than none
        return credit, Finding(fitting[0].message, part.title, fitting[0].name, reread=fitting[0].reread)
    return credit, _unexplained(wrong, entry, whole)


def _neighbour(wrong: _Wrong, whole: Whole) -> str:
    """The student's own other variables count, and not the reference's, so that it is a fact about what they did."""
    others = {other: value for other, value in whole.own_values.items() if other != wrong.part.name}
    return kinds.neighbour(variable_of(wrong.part.name), wrong.given, others)


def _unexplained(wrong: _Wrong, entry: Json, whole: Whole) -> Finding:
    part, given, name = wrong.part, wrong.given, variable_of(wrong.part.name)
    if "error" in entry:
        return Finding(_error_under_test(entry, whole.own_code), name, is_vague=True)
    if entry.get("fault") and not part.hint:
        is_enough = "inputs" in entry or not entry.get("whole")  # a number in the wrong form has a cause to find
        return Finding(str(entry["fault"])[:400], name, is_vague=not is_enough)
    if given is NO_VALUE or given == UNREADABLE:
        return Finding("This does not have the form that the question asks for.", name, is_vague=True)
    if "inputs" in entry:
        text = part.hint or WRONG_RESULT
    else:
        text = _neighbour(wrong, whole) or part.hint or kinds.difference(given, wrong.rights[0]) or NOT_RIGHT
    return Finding(text, part.title, answer="" if isinstance(given, bool) else brief(given), is_vague=True)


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
