"""Which variant a submission is graded on, and which of its points are in doubt if that may be the wrong one."""

from collections.abc import Iterator
from dataclasses import dataclass

from autograder.model.assignment import Assignment, Master
from autograder.model.key import Key
from autograder.model.placed import Placed, questions_of
from autograder.model.pool import Pool, id_in
from autograder.scoring.examiner import Examined
lazy from autograder.scoring.criteria import wrong_names
lazy from autograder.scoring.marking_file import Question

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


def variant_that_fits(examined: list[Examined], assignment: Assignment, marking: dict[str, Question]) -> int:
    """Another variant, on which answers that lost points would be right; 0 if there is none.

    One wrong value can be another variant's by chance. It takes a whole question that no slip explains, or two questions.
    """
    best, most = 0, 1
    for number, masters in assignment.masters_by_variant.items():
        fits = [
            fit
            for one, other in zip(examined, masters, strict=True)
            if other.variant != one.master.variant
            for fit in _fits(one, other, marking)
        ]
        evidence = sum(2 if is_convincing else 1 for is_convincing in fits)
        if evidence > most:
            best, most = number, evidence
    return best


def _fits(one: Examined, other: Master, marking: dict[str, Question]) -> Iterator[bool]:
    """For each question with a wrong value that the other key has: whether that is convincing on its own."""
    for test, verdict in one.verdicts.items():
        if not verdict.mismatched or test not in other.key:
            continue
        wrong_there = wrong_names(marking.get(test, Question()), other.key[test], one.reports[test])
        if fitting := set(verdict.mismatched) - wrong_there:
            is_unexplained = any(not finding.slip for finding in verdict.findings if finding.name in fitting)
            yield is_unexplained and (not wrong_there or len(fitting) > 1)


def tests_that_vary(one: Examined, keys: list[dict[str, Key]]) -> set[str]:
    """By nbgrader id, those that were attempted and could depend on the variant. `keys` are each variant's."""
    varying = set()
    for test, positions in questions_of(one.cells):
        has_code = any(one.cells[position].is_own_code for position in positions)
        has_value = any(report.has_value for report in one.reports.get(test, {}).values())
        if (has_code or has_value) and not _is_the_same_for_all(test, keys):
            varying.add(test)
    return varying


def _is_the_same_for_all(test: str, keys: list[dict[str, Key]]) -> bool:
    """That can be told only of a judged test, and only with several keys to compare."""
    return len(keys) > 1 and all(test in key and key[test].reports == keys[0][test].reports for key in keys)
