"""Give an answer the points that its repair earns, and say what the repair is."""

import math
from dataclasses import replace

from autograder import pycode
from autograder.hints.repairs.program import SLIPS
from autograder.hints.search import Repair
from autograder.model.verdict import NOT_RIGHT, NOT_SET, WRONG_RESULT, Finding
from autograder.scoring.marking_file import Repairs
from autograder.scoring.values import Judged

_MOST_NEW_WORDS = 2  # from a right answer, in a repair that the student is shown


def share_of(repair: Repair, shares: Repairs) -> float:
    """Two changes multiply."""
    each = [shares.slip if change.kind in SLIPS else shares.substance for change in repair.changes]
    return math.prod(each) if repair.mends else 0


def apply_repairs(verdict: Judged, repairs: dict[str, Repair], shares: Repairs, seen: str) -> None:
    """Raise the score, and reword the findings. `seen` is the text that the student has: their code, and the prompt."""
    regained, told = 0.0, dict[str, Finding]()
    for position, finding in sorted(enumerate(verdict.findings), key=lambda pair: not pair[1].slip):
        if repair := repairs.get(finding.name):
            share = share_of(repair, shares) if position in verdict.open_losses else 0
            regained += share * verdict.open_losses.get(position, 0)
            first = told.setdefault(
                finding.name, _with_repair(finding, repair, share, seen)
            )  # one for all of its parts
            verdict.findings[position] = replace(first, part=finding.part, value_hash=finding.value_hash)
    verdict.score = round((verdict.score or 0) + regained, 6)


def _with_repair(finding: Finding, repair: Repair, share: float, seen: str) -> Finding:
    is_named = finding.slip and len(repair.changes) == 1
    faults = "" if is_named else " ".join(dict.fromkeys(change.fault for change in repair.changes))
    outcome = "With that corrected" if len(repair.changes) == 1 else "With both corrected"
    earned = f", so you get {100 * share:.3g}% of the points for this" if share else ""
    symptom = "" if finding.text in (NOT_RIGHT, NOT_SET, WRONG_RESULT) else finding.text
    new_words = pycode.words(" ".join(repair.lines)) - pycode.words(seen)
    gives_away = not repair.mends or (
        len(new_words) > _MOST_NEW_WORDS and any(change.is_borrowed for change in repair.changes)
    )
    return replace(
        finding,
        text="\n".join(filter(None, [symptom, faults, f"{outcome}, your answer passes the test{earned}."])),
        is_vague=False,
        repair="\n".join(repair.lines),
        repair_kinds=" and ".join(sorted(change.kind for change in repair.changes)),
        shows_repair=not gives_away,
    )
