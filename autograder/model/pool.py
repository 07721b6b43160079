"""An assignment's pool of variants, and how a notebook's code names the pool and one variant of it."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from autograder import pycode
lazy from classeval.variants import number_for, same_id

MY_ID = "my_id"  # the student's variable, and nbgrader's id for its cell
MOST_VARIANTS = 50
_CALL = re.compile(r"(?m)^([^#\n]*?\b(?:ce|classeval)\.)variant\(([^()]*)\)")
_ARGUMENTS = re.compile(r"seed=(\d{1,20}),draws=\[(\d{1,9}(?:,\d{1,9})*),?\]")


class Draw(NamedTuple):
    """The fields of a `ce.Variant`, which cannot be imported without pandas. By default, the source's own numbers."""

    seed: int = 0
    number: int = 0
    draw: int = 0


@dataclass(frozen=True)
class Pool:
    """For each variant, the draw that passed its trial. With no draws, everyone has the source's own numbers."""

    seed: int = 0
    draws: tuple[int, ...] = ()

    @property
    def asks_for_id(self) -> bool:
        """Whether there is more than one variant to pick from."""
        return len(self.draws) > 1

    def number_for(self, my_id: str) -> int:
        """The variant that an id picks, or 0 if it picks none."""
        if not (self.asks_for_id and my_id):
            return 0

        return number_for(my_id, self.seed, len(self.draws))

    def written_into(self, source: str) -> str:
        """A cell as students get it."""
        arguments = [MY_ID] if self.asks_for_id else []
        arguments += [f"seed={self.seed}", f"draws={list(self.draws)}"] if self.draws else []
        return _CALL.sub(rf"\1variant({', '.join(arguments)})", source)


def draws_a_variant(source: str) -> bool:
    """Whether a cell calls `ce.variant`."""
    return "variant(" in source and bool(_CALL.search(source))


def with_variant_fixed(source: str, variant: Draw) -> str:
    """A cell that gets this variant whatever `my_id` holds, so that a run and its key always agree."""
    return _CALL.sub(rf"\1Variant{tuple(variant)}", source) if draws_a_variant(source) else source


def pool_in(sources: Iterable[str]) -> Pool | None:
    """The pool that was written into these code cells; None if they draw no variant."""
    for source in filter(draws_a_variant, sources):
        found = _ARGUMENTS.search(pycode.squeezed(source))
        return Pool(int(found[1]), tuple(map(int, found[2].split(",")))) if found else Pool()
    return None


def id_in(sources: Iterable[str]) -> str:
    """The text that `my_id` holds when the variant is drawn. Blank if only running the code could tell."""
    my_id = ""
    for source in sources:
        for statement in pycode.statements(source) or () if MY_ID in source else ():
            if MY_ID in pycode.bound_by(statement):
                value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
                my_id = value.value if isinstance(value, ast.Constant) and isinstance(value.value, str) else ""
        if draws_a_variant(source):
            break
    if not my_id:
        return ""

    return same_id(my_id)
