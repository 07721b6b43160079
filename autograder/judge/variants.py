"""Which variant a submission is graded on, and which of its points are in doubt if that may be the wrong one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from autograder.judge.examiner import Examined
from autograder.model.assignment import Assignment, Json, Master
from autograder.model.placed import Placed
from autograder.model.pool import Pool, id_in

if TYPE_CHECKING:
    from autograder.judge.marking_file import Question

_NO_ID = "my_id does not hold an e-mail address in quotation marks, so it cannot be told which numbers you were given."
_TWO_IDS = "The notebooks have different addresses in my_id, so it cannot be told which numbers you were given."
_OTHER_HANDOUT = "This notebook is from another handout, so its numbers may not be those that it is graded on."


@dataclass(frozen=True)
class Naming:
    """What the notebooks say of their variant. `number` is 0 if they name none."""

    my_id: str = ""
    number: int = 0
    doubt: str = ""

    def doubts(self, fitting: int) -> list[str]:
        """Why this may be the wrong variant to grade on. `fitting` is another whose numbers the answers have, or 0."""
        graded = f"Your address gives variant {self.number}" if self.number else "It was run on variant 1"
        other_numbers = f"{graded}, but some answers have the numbers of another variant, {fitting}." if fitting else ""
        return list(filter(None, [self.doubt, other_numbers]))


def read_naming(pool: Pool, notebooks: list[list[Placed]], pools_handed_in: list[Pool | None]) -> Naming:
    """For the rebuilt notebooks that draw a variant, each with the pool that its file had."""
    ids = [id_in(cell.source for cell in cells if cell.kind == "code") for cells in notebooks]
    my_id = next(filter(None, ids), "") if pool.asks_for_id else ""
    number = pool.number_for(my_id)
    if any(handed_in not in (None, pool) for handed_in in pools_handed_in):
        return Naming(my_id, number, _OTHER_HANDOUT)
    if pool.asks_for_id and ids and not my_id:
        return Naming(doubt=_NO_ID)
    if pool.asks_for_id and {pool.number_for(one) for one in ids if one} - {number}:
        return Naming(my_id, number, _TWO_IDS)
    if pool.draws and not pool.asks_for_id and None in pools_handed_in:
        return Naming(doubt=_OTHER_HANDOUT)
    return Naming(my_id, number)


def variant_that_fits(examined: list[Examined], assignment: Assignment, marking: "dict[str, Question]") -> int:
    """Another variant, on which answers that lost points would be right; 0 if there is none.

    One wrong value can be another variant's by chance. It takes a whole question that no slip explains, or two questions.
    """
    best, most = 0, 0
    for number in range(1, len(assignment.pool.draws) + 1):
        fits = [
            fit
            for one, other in zip(examined, assignment.masters_for(number), strict=True)
            if other.variant != one.master.variant
            for fit in _fits(one, other, marking)
        ]
        if (any(fits) or len(fits) > 1) and len(fits) + sum(fits) > most:
            best, most = number, len(fits) + sum(fits)
    return best


def _fits(one: Examined, other: Master, marking: "dict[str, Question]") -> Iterator[bool]:
    """For each question with a wrong value that the other key has: whether that is convincing on its own."""
    from autograder.judge.key import parts_of, wrong_names
    from autograder.judge.marking_file import Question

    for test, verdict in one.verdicts.items():
        if not verdict.mismatched or test not in other.key:
            continue
        key = other.key[test]["reports"]
        wrong_there = wrong_names(parts_of(marking.get(test, Question()), key), one.reports[test], key)
        if fitting := set(verdict.mismatched) - wrong_there:
            is_unexplained = any(not finding.slip for finding in verdict.findings if finding.name in fitting)
            yield is_unexplained and (not wrong_there or len(fitting) > 1)


def questions_in_doubt(one: Examined, keys: list[dict[str, Json]]) -> set[str]:
    """By nbgrader id, those that were attempted and could depend on the variant. `keys` are each variant's."""
    in_doubt, has_code = set(), False
    for cell in one.cells:
        has_code = has_code or cell.is_own_code
        if not (cell.slot and cell.slot.is_question):
            continue
        name = cell.slot.grade_id
        if not cell.is_test:
            in_doubt |= {name} if one.verdicts[name].score is None else set()
            continue
        reports = one.reports.get(name, {})
        is_attempted = has_code or any("value" in entry for entry in reports.values())
        if is_attempted and not _is_the_same_for_all(name, keys):
            in_doubt.add(name)
        has_code = False
    return in_doubt


def _is_the_same_for_all(test: str, keys: list[dict[str, Json]]) -> bool:
    """That can be told only of a judged test, and only with several keys to compare."""
    return len(keys) > 1 and all(test in key and key[test]["reports"] == keys[0][test]["reports"] for key in keys)
