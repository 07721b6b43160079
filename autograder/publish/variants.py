"""What the instructor should know about variants: whose id is odd, and whether some variants were harder than others."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass

lazy from scipy.special import fdtrc, stdtrit

from autograder.lms.matching import Matching
from autograder.model.grade import Grade
from autograder.similar.survey import teams_of
lazy from classeval.variants import same_id

_MOST_NAMED = 10


def odd_ids(grades: list[Grade], matching: Matching) -> dict[str, list[str]]:
    """By student, whether their id is shared outside a team, or is not their address on the worksheet."""
    users: dict[str, list[Grade]] = defaultdict(list)
    for grade in grades:
        if grade.result and grade.result.my_id:
            users[grade.result.my_id].append(grade)
    lines: dict[str, list[str]] = defaultdict(list)
    for my_id, sharing in users.items():
        shown, teams = my_id[:100], [teams_of(one, matching) for one in sharing]
        is_shared = len(sharing) > 1 and not set.intersection(*teams)
        everyone = "; ".join(one.person.label for one in sharing[:_MOST_NAMED])
        if len(sharing) > _MOST_NAMED:
            everyone += " and others"
        for one in sharing:
            found = [f"{everyone} have the same my_id, {shown}."] if is_shared else []
            listed = {address for row in matching.rows.get(one.person.student, []) for address in row.addresses}
            if listed and not _is_among(my_id, listed) and not _is_a_teammates(my_id, one, matching):
                found.append(f"{one.person.label} has the my_id {shown}, and {min(listed)} on the worksheet.")
            lines[one.person.id] += [f"{line} That has changed no score." for line in found]
    return lines


def _is_among(my_id: str, addresses: set[str]) -> bool:
    return my_id in map(same_id, addresses)


def _is_a_teammates(my_id: str, grade: Grade, matching: Matching) -> bool:
    teams = teams_of(grade, matching)
    rows = [row for rows in matching.rows.values() for row in rows] + matching.missing if teams else []
    return _is_among(my_id, {address for row in rows if row.team in teams for address in row.addresses})


@dataclass(frozen=True)
class VariantScores:
    """The mean score of one variant's students, and half the width of its 95% confidence interval."""

    number: int
    students: list[Grade]
    mean: float
    margin: float | None


def compare_variants(grades: list[Grade], scores: list[float]) -> tuple[list[VariantScores], float | None]:
    """A one-way analysis of variance, with its p-value. Anyone whose variant is in doubt is left out."""
    groups: dict[int, list[tuple[Grade, float]]] = defaultdict(list)
    for grade, score in zip(grades, scores, strict=True):
        if grade.result and grade.result.variant and not grade.result.fits_variant:
            groups[grade.result.variant].append((grade, score))
    if not groups:
        return [], None

    means = {number: statistics.fmean(score for _, score in group) for number, group in groups.items()}
    everyone = [(number, score) for number, group in groups.items() for _, score in group]
    overall = statistics.fmean(score for _, score in everyone)
    between, within = len(groups) - 1, len(everyone) - len(groups)  # degrees of freedom
    # A variant has few students, so its interval takes the spread from all the variants together.
    variance = sum((score - means[number]) ** 2 for number, score in everyone) / within if within else 0
    margin_of_one = float(stdtrit(within, 0.975)) * math.sqrt(variance) if variance else None
    compared = [
        VariantScores(
            number, [one for one, _ in group], means[number], margin_of_one and margin_of_one / math.sqrt(len(group))
        )
        for number, group in sorted(groups.items())
    ]
    if not (variance and between):
        return compared, None
    of_the_means = sum((means[number] - overall) ** 2 for number, _ in everyone) / between
    return compared, float(fdtrc(between, within, of_the_means / variance))
