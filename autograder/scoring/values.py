"""Score a judged test cell by comparing the values that it reported with the key."""

import builtins
import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace

from autograder import files
from autograder.model.assignment import variable_of
from autograder.model.key import NO_REPORT, Data, Key, KnownSlip, Report, Reports
from autograder.model.verdict import NOT_RIGHT, NOT_SET, WRONG_RESULT, Finding, Verdict
from autograder.scoring.brief import brief, values_in_brief
from autograder.scoring.criteria import NO_VALUE, Criterion, attempt, criteria_of
from autograder.scoring.marking_file import Question
from classeval.forms.compare import Tolerance, matches
from classeval.forms.plain import each_number, plain


@dataclass(frozen=True)
class Whole:
    """What judging one test needs of the whole notebook."""

    own_values: dict[str, Data]
    key_values: dict[str, Data]
    own_code: str


@dataclass
class Wrong:
    """A part whose value is not right."""

    criterion: Criterion
    given: Data
    rights: list[Data]  # the reference's, and then any that follow from the student's own earlier values
    unexplained: Finding  # what to say if no slip is named
    slips: list[KnownSlip] = field(default_factory=list)  # the listed ones that give this value


@dataclass
class Judged(Verdict):
    """The verdict of a judged test, with what the hints need."""

    wrongs: dict[int, Wrong] = field(default_factory=dict)  # by the position of its finding
    open_losses: dict[int, float] = field(
        default_factory=dict
    )  # likewise: lost points on which the author has not ruled


def judge_values(reports: Reports, points: float, question: Question, keys: list[Key], whole: Whole) -> Judged:
    """Share the points among the parts. The first key is the reference's; any others follow the student's own values."""
    criteria, verdict = criteria_of(question, keys[0]), Judged(0.0)
    reported = [
        position for position, one in enumerate(criteria) if one.name in reports and reports[one.name].has_value
    ]
    wrongs = {position: wrong for position in reported if (wrong := _compare(criteria[position], reports, keys, whole))}
    _find_slips(wrongs, keys)
    lost, for_each_weight = 0.0, points / sum(one.part.weight for one in criteria)
    for position, criterion in enumerate(criteria):
        wrong = wrongs.get(position)
        stated = [slip.credit for slip in wrong.slips if slip.credit is not None] if wrong else []
        credit = max(stated, default=0)
        if position in reported and (not wrong or credit == 1):
            continue
        loss = for_each_weight * criterion.part.weight * (1 - credit)
        lost += loss
        if not stated and (wrong or reports.get(criterion.name, NO_REPORT).state != "ready made"):
            verdict.open_losses[len(verdict.findings)] = loss
        if wrong:
            verdict.wrongs[len(verdict.findings)] = wrong
            verdict.mismatched.append(criterion.name)
        verdict.findings.append(
            _finding(wrong) if wrong else _why_no_value(criterion.name, reports.get(criterion.name))
        )
    verdict.score = round(points - lost, 6) + 0
    return verdict


def _why_no_value(reported: str, report: Report | None) -> Finding:
    name = variable_of(reported)
    if report is None:
        return Finding("The test could not finish.", name=reported, is_vague=True)
    if report.state == "ready made":
        return Finding(
            "You call a ready-made function. Work it out from scratch.", name, "not from scratch", name=reported
        )
    return Finding(NOT_SET, name, name=reported, is_vague=True)


def _compare(criterion: Criterion, reports: Reports, keys: list[Key], whole: Whole) -> Wrong | None:
    given, name = criterion.value_in(reports), criterion.name
    followed = [criterion.value_in(key.reports) for key in keys[1:]]
    rights = [criterion.right, *(right for right in followed if right is not NO_VALUE)]
    if any(criterion.accepts(given, right) for right in rights):
        return None
    also_right: list[Data] = attempt(lambda: plain(list(criterion.part.follow(whole.own_values, whole.key_values))), [])
    if any(criterion.accepts(given, right) for right in also_right):
        return None
    unexplained = _unexplained(criterion, given, reports[name], whole.own_code)
    own = values_in_brief({name: reports[name]}).get(name, "")
    return Wrong(criterion, given, rights, replace(unexplained, name=name, own=own, value_hash=_hash_of(given)))


def _hash_of(given: Data) -> str:
    """Two ways to one value may differ in the last figures. Those who have no value share no hash."""
    if given is NO_VALUE:
        return ""
    return files.digest([json.dumps(each_number(given, lambda number: float(f"{number:.5g}")), sort_keys=True)])[:16]


def _find_slips(wrongs: dict[int, Wrong], keys: list[Key]) -> None:
    """An edit that accounts for all that it would spoil goes before others, the widest first."""
    spoils: dict[tuple[int, int], set[int]] = defaultdict(set)  # the parts, by key and edit
    fits: dict[tuple[int, int], set[int]] = defaultdict(set)
    found: dict[int, list[tuple[tuple[int, int], KnownSlip]]] = defaultdict(list)
    for number, key in enumerate(keys if wrongs else []):
        for position, slips in enumerate(key.slips):
            for slip in slips:
                edit = number, -1 - position if slip.edit is None else slip.edit
                spoils[edit].add(position)
                if position in wrongs and _gives(slip, wrongs[position], is_followed=number > 0):
                    fits[edit].add(position)
                    found[position].append((edit, _as_named(slip, keys[0].slips[position])))
    breadth = {edit: len(parts) if parts == spoils[edit] else 0 for edit, parts in fits.items()}
    for position, wrong in wrongs.items():
        widest = max((breadth[edit] for edit, _ in found[position]), default=0)
        wrong.slips = [slip for edit, slip in found[position] if breadth[edit] == widest] or _recognised(wrong)


def _as_named(slip: KnownSlip, on_the_reference: list[KnownSlip]) -> KnownSlip:
    """A slip that could not be told apart on the reference's own values keeps its credit, but is never named."""
    return slip if any(one.name == slip.name for one in on_the_reference) else replace(slip, name="", message="")


def _gives(slip: KnownSlip, wrong: Wrong, *, is_followed: bool) -> bool:
    given, criterion = wrong.given, wrong.criterion
    if given == 0:  # rounding away a small answer gives this too
        return bool(slip.value == 0)
    is_exact = criterion.tolerance.is_default and criterion.tolerance.margins is None
    if is_followed and is_exact and isinstance(given, float) and given != round(given, 6):
        return matches(given, slip.value, Tolerance(relative=1e-6))  # from the same values, so near is only chance
    return criterion.accepts(given, slip.value, scale=slip.scale)


def _recognised(wrong: Wrong) -> list[KnownSlip]:
    if wrong.given is NO_VALUE:
        return []
    slip = attempt(lambda: wrong.criterion.part.recognise(wrong.given, wrong.rights[0]), None)
    return [KnownSlip(**asdict(slip))] if slip else []


def _finding(wrong: Wrong) -> Finding:
    if len({slip.message for slip in wrong.slips}) != 1 or not wrong.slips[0].message:
        return wrong.unexplained  # a wrong diagnosis is worse than none
    slip, title = wrong.slips[0], wrong.criterion.part.title
    return Finding(
        slip.message, title, slip.name, name=wrong.criterion.name, own=wrong.unexplained.own, reread=slip.reread
    )


def _unexplained(criterion: Criterion, given: Data, report: Report, own_code: str) -> Finding:
    part, name, is_function = criterion.part, variable_of(criterion.name), report.inputs is not None
    if report.error:
        return Finding(_error_under_test(report, own_code), name, is_vague=True)
    if report.fault and not part.hint:
        return Finding(report.fault[:400], name, is_vague=True, from_value=report.fault[:400])
    if given is NO_VALUE:
        return Finding("This does not have the form that the question asks for.", name, is_vague=True)
    text = part.hint or (WRONG_RESULT if is_function else NOT_RIGHT)
    return Finding(text, part.title, answer="" if isinstance(given, bool) else brief(given), is_vague=True)


def _error_under_test(report: Report, own_code: str) -> str:
    """An exception's message could hold the hidden inputs, so give only its kind and a line that the student wrote."""
    raised = report.error if hasattr(builtins, report.error) else "an error"
    where = f", at: {report.line}" if report.line and report.line in map(str.strip, own_code.split("\n")) else "."
    return f"Your function raised {raised} on one of the inputs tried{where}"
