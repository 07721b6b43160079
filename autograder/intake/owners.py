"""Whose a file is, when no LMS has named it. A guess that could invent a student, or merge two, is not made."""

import difflib
import re
from collections import defaultdict
from dataclasses import dataclass, replace

from autograder.errors import AutograderError
from autograder.lms.matching import words_of
from autograder.model.people import Enrolment
from autograder.model.submission import Submission, label

# What a browser, a file manager or Jupyter adds to the name of a second copy.
_COPY = re.compile(r"(?i)(?: ?\(\d+\)|(?: -)? copy(?: \d+)?|-copy\d+)+$|^copy of ")
_ANY_WORK = r"untitled|homework|hw|assignment|notebook|submission"


@dataclass(frozen=True)
class Roster:
    """Those whom a file could be from."""

    enrolments: list[Enrolment]
    is_complete: bool  # a worksheet lists everyone
    is_from_lms: bool  # so every id is a number


class _Nobody(Exception):
    """The message says why a name is no single student's."""


def name_owners(submissions: list[Submission], roster: Roster, titles: list[str]) -> tuple[list[Submission], list[str]]:
    """The submissions under their students' ids, and a line for each that is nobody's. `titles` name the work itself."""
    directory, named, unnamed = _Directory(roster, titles), dict[str, Submission](), []
    for submission in sorted(submissions, key=lambda one: bool(_COPY.search(one.student))):
        try:
            student = directory.id_for(submission.student, taken=named)
        except _Nobody as why:
            unnamed.append(f"{submission.student} {why}")
        else:
            own = named.setdefault(student, replace(submission, student=student, entries=[]))
            own.entries += submission.entries
    if not named:
        raise AutograderError("".join(f"{line}. " for line in unnamed[:3]) + "Nothing was changed.")
    return list(named.values()), unnamed


class _Directory:
    def __init__(self, roster: Roster, titles: list[str]) -> None:
        self._roster = roster
        self._enrolments = [one for one in roster.enrolments if one.graded_as]
        self._ids = {one.graded_as for one in self._enrolments}
        words = "|".join([*map(re.escape, sorted(titles, key=len, reverse=True)), rf"(?:{_ANY_WORK})[ _-]?\d?"])
        self._title = re.compile(rf"(?i)(?<![^\W_])(?:{words})(?![^\W_])")
        self._by_key: dict[str, set[str]] = defaultdict(set)
        for one in self._enrolments:
            for key in [self._bare(one.student), *map(str.casefold, one.addresses), _as_name(one.name)]:
                self._by_key[key].add(one.graded_as)

    def _bare(self, name: str) -> str:
        """Without the marks of a copy, or words that name the work."""
        return self._title.sub("", _COPY.sub("", name)).strip(" _-.").casefold()

    def id_for(self, name: str, taken: dict[str, Submission]) -> str:
        """The id for a file's or a folder's name. `taken` are those that other files of this batch have. Raises _Nobody."""
        if not (bare := self._bare(name)):
            raise _Nobody("does not say whose work it is. Name it after the student, and grade it again")
        if name in self._ids:
            return name
        found = self._by_key.get(bare) or (self._by_key.get(_as_name(bare)) if _as_name(bare) else None)
        is_closed = self._roster.is_complete or (self._roster.is_from_lms and not bare.isdigit())
        found = found or (self._mentioned_in(bare) if is_closed else set())
        if len(found) == 1:
            return min(found)
        if found or is_closed:
            raise _Nobody(self._advice(name, found))
        if (new := _COPY.sub("", name)) in taken:
            raise _Nobody(f"may be a copy of {new}, or another student's work. Rename it, and grade it again")
        return bare if self._roster.is_from_lms else new

    def _mentioned_in(self, name: str) -> set[str]:
        """Those whose whole name stands among other words, as in "Ada Quill, corrected"."""
        words = set(_as_name(name).split())
        names = [(set(_as_name(one.name).split()), one.graded_as) for one in self._enrolments]
        return {student for own, student in names if len(own) > 1 and own <= words}

    def _advice(self, name: str, found: set[str]) -> str:
        labels = {label(one.student, one.name): one.graded_as for one in self._enrolments}
        close = [shown for shown in labels if labels[shown] in found] or difflib.get_close_matches(name, labels, 1, 0.3)
        example = f", as in the brackets of {' or '.join(close[:3])}" if close else ""
        return f"is no single student's id, name or address. Name it after the student's id{example}"


def _as_name(text: str) -> str:
    """A person's name, whatever the order of its words and whatever joins them."""
    return " ".join(sorted(words_of(re.sub(r"[_.-]", " ", text))))
