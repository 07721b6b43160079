"""Which row of the worksheet belongs to which hand-in. A row that could be somebody else's belongs to none."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from autograder.errors import AutograderError
from autograder.lms import canvas
from autograder.lms.sheet import Row, Worksheet, folded
from autograder.model.submission import label


class HandIn(Protocol):
    """Whose work it is, as the download says."""

    student: str
    name: str
    lms: str


@dataclass
class Matching:
    """`rows` and `names` are by the hand-in's `student`. Only a hand-in that is one person's gets a name."""

    rows: dict[str, list[Row]] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    missing: list[Row] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def _label(one: HandIn) -> str:
    return label(one.student, one.name)


def match(worksheet: Worksheet, hand_ins: Sequence[HandIn]) -> Matching:
    """By id or, when the download is by team, by the team's name: a team's id may equal some person's."""
    claims, in_teams = _claims(worksheet, [one for one in hand_ins if one.lms in ("", worksheet.lms)])
    matching = Matching(missing=[person for person in worksheet.people if person not in claims])
    sole = {person: one for person, (one, *others) in claims.items() if not others}
    placed = {one.student for one in sole.values()}
    matching.problems += [
        f"{_label(one)} matches no single row of the worksheet." for one in hand_ins if one.student not in placed
    ]
    strangers = {person: one for person, one in sole.items() if not in_teams and not _agree(one, person, worksheet)}
    if worksheet.lms == canvas.NAME:  # its ids are the same in every assignment, so another name is a group's
        _allow_for_groups(matching, list(strangers.values()))
    else:
        _refuse_strangers(matching, strangers, len(sole))
        sole = {person: one for person, one in sole.items() if person not in strangers}
    for person, one in sole.items():
        matching.rows.setdefault(one.student, []).append(person)
        if person.name and not in_teams and person not in strangers:
            matching.names[one.student] = person.name
    return matching


def _claims(worksheet: Worksheet, hand_ins: list[HandIn]) -> tuple[dict[Row, list[HandIn]], bool]:
    """The hand-ins that could be each row's, and whether the download is by team."""
    by_id, by_team = defaultdict(list), defaultdict(list)
    for person in worksheet.people:
        by_id[person.id].append(person)
        for team in person.teams:
            by_team[team].append(person)

    def members(one: HandIn) -> list[Row]:
        is_person = any(folded(person.name) == folded(one.name) for person in by_id[one.student])
        return [] if is_person or not one.lms else by_team[folded(one.name)]

    in_teams, claims = any(map(members, hand_ins)), defaultdict(list)
    for one in hand_ins:
        for person in members(one) if in_teams else by_id[one.student]:
            claims[person].append(one)
    return claims, in_teams


def _agree(one: HandIn, person: Row, worksheet: Worksheet) -> bool:
    """Whether either name has every word of the other. A file name loses punctuation, and may gain a user name."""
    if folded(one.name) in ("", worksheet.anonymous) or not folded(person.name):
        return True
    in_download, on_sheet = words_of(one.name), words_of(person.name)
    return all(word in "".join(in_download) for word in on_sheet) or set(in_download) <= set(on_sheet)


def has_words(name: str, wanted: str) -> bool:
    """Whether a search finds a name, whatever the order, the case and the accents."""
    return all(word in " ".join(words_of(name)) for word in words_of(wanted))


def words_of(name: str) -> list[str]:
    """Without case, accents or punctuation."""
    unaccented = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    return list(filter(None, map(folded, re.split(r"[\s,]+", unaccented))))


def _refuse_strangers(matching: Matching, strangers: dict[Row, HandIn], matched: int) -> None:
    """Moodle numbers its participants afresh for each assignment."""
    clashes = [f"{_label(one)} is {person.name} on the worksheet" for person, one in strangers.items()]
    if 2 * len(clashes) > matched:
        raise AutograderError(
            f"The worksheet's names disagree with the download's: {'; '.join(clashes[:3])}. "
            "Download this assignment's own worksheet, and pass it with --worksheet."
        )
    matching.problems += [f"{clash}, so that row was left as it was." for clash in clashes]


def _allow_for_groups(matching: Matching, groups: list[HandIn]) -> None:
    """Canvas hands over one member's file for each group, and its gradebook does not say who the others are."""
    if groups and matching.missing:
        matching.problems.append(
            f"Some files are a group's, such as {_label(groups[0])}. Canvas gives its grade to every member, unless the "
            "assignment grades them individually. After the import, check that these students have one: "
            + "; ".join(person.name or person.id for person in matching.missing)
            + "."
        )
        matching.missing = []
