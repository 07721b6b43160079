"""Follow a mistake through: what the reference's code gives on a student's own earlier values.

That code runs confined, in a worker that has run nothing of any student's. The student's values reach it as plain data.
"""

import json
import re
from functools import lru_cache

from autograder.errors import AutograderError
from autograder.model.assignment import Earlier, Master, variable_of
from autograder.model.key import NO_REPORT, Data, Key, Reports
from autograder.sandbox.runner import Runner
from autograder.scoring.criteria import NO_VALUE, criteria_of
from autograder.scoring.key import slips_of
from autograder.scoring.marking_file import Question
from autograder.scoring.notebook import Follow, reports_in
from autograder.scoring.replay import replay_steps

_INERT = re.compile(r"[\w .,+~*:#-]*")  # with no bracket or quotation mark, a formula or a query can call nothing
_REMEMBERED = 256  # many students share a wrong value


class Follower:
    """For one notebook of the assignment, and any number of students."""

    def __init__(self, master: Master, marking: dict[str, Question], runner: Runner) -> None:
        self._master, self._marking, self._runner = master, marking, runner
        self._key_on = lru_cache(_REMEMBERED)(self._make_key_on)

    def for_student(self, reports: dict[str, Reports], replaced: set[str]) -> Follow:
        """`reports` are by test. `replaced` are the student's variables that gave way to stand-ins."""

        def follow(test: str, mismatched: list[str], with_slips: bool) -> list[Key]:
            replay = self._master.replays.get(test)
            if replay is None:
                return []
            used = list(dict.fromkeys(earlier for name in mismatched for earlier in replay.builds_on.get(name, [])))
            right = [self._master.key[earlier.test].reports[earlier.name].value for earlier in used]
            given = [reports.get(earlier.test, {}).get(earlier.name, NO_REPORT).value for earlier in used]
            # The student's code saw the stand-ins, unless it had copied or retyped a value before that.
            as_given = [
                own if own != ours and _can_be_followed(own, ours) else ours
                for own, ours in zip(given, right, strict=True)
            ]
            as_run = [
                ours if earlier.position < replay.first and variable_of(earlier.name) in replaced else own
                for earlier, own, ours in zip(used, as_given, right, strict=True)
            ]
            choices = [as_run] if as_run == as_given else [as_run, as_given]
            return [self._key_on(test, tuple(used), json.dumps(one), with_slips) for one in choices if one != right]

        return follow

    def _make_key_on(self, test: str, used: tuple[Earlier, ...], as_json: str, with_slips: bool) -> Key:
        master, question = self._master, self._marking.get(test, Question())
        values = dict(zip(used, json.loads(as_json), strict=True))
        if not with_slips:
            (outcomes,) = self._runner.replay([replay_steps(master, test, values)])
            if outcomes[0].stopped:
                raise AutograderError(f"loading the reference's values {outcomes[0].stopped}")
            return Key(reports_in(outcomes[-1].outputs))
        criteria, followed = criteria_of(question, master.key[test]), self._key_on(test, used, as_json, False)
        rights = [criterion.value_in(followed.reports) for criterion in criteria]
        edits = question.slips if any(right is not NO_VALUE for right in rights) else []
        runs = self._runner.replay([replay_steps(master, test, values, edit) for edit in edits])
        edited = [(edit, reports_in(outcomes[-1].outputs)) for edit, outcomes in zip(edits, runs, strict=True)]
        slips = [
            [slip for slip in slips_of(criterion, edited) if not criterion.accepts(slip.value, right)]
            for criterion, right in zip(criteria, rights, strict=True)
        ]
        return Key({}, slips)


def _can_be_followed(own: Data, right: Data) -> bool:
    """Numbers can. So can text that the reference has too, or that could not be taken for code."""
    others = _all_but_numbers(own)
    known = {leaf for leaf in _all_but_numbers(right) if isinstance(leaf, str)} if others else set()
    return all(isinstance(leaf, str) and (leaf in known or _is_inert(leaf)) for leaf in others)


def _is_inert(text: str) -> bool:
    return bool(_INERT.fullmatch(text)) and text not in ("nan", "inf", "-inf")


def _all_but_numbers(value: Data) -> list[Data]:
    """Every text and None in a reported value, labels included."""
    found, pending = [], [value]
    while pending:
        item = pending.pop()
        if isinstance(item, (int, float)):
            continue
        if isinstance(item, list | dict):
            pending += [*item, *item.values()] if isinstance(item, dict) else item
        else:
            found.append(item)
    return found
