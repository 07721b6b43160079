"""What a worker is asked to run, and what came of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from autograder.model.assignment import Master
from autograder.model.placed import Placed
from autograder.model.pool import with_variant_fixed
from autograder.sandbox.worker.messages import Offer, StartOver, Trial, Tried

OUT_OF_TIME = "was not run, because the submission had used up its time"
CROWDED = "was stopped, because it got too little of a busy machine"


@dataclass(frozen=True)
class Step:
    """One cell to run."""

    source: str
    is_test: bool = False
    author: Literal["student", "instructor", ""] = ""  # nobody for the grader's own code, of which nothing is skipped
    seed: int = 0  # if set, the cell draws the same random numbers for everyone
    imports: str = ""  # a test has these names to itself
    is_seen: bool = True  # if nobody will see its outputs, they are plain text and no figure is drawn
    borrows: Sequence[str] = ()  # variables that the cell may change only for itself
    # In a student's run: given the outcomes so far, the stand-ins to offer before this cell.
    stand_ins: Callable[[dict[int, Outcome]], list[Offer]] = lambda outcomes: []
    # In a run whose outcome is no student's score:
    start_over: StartOver | None = None
    luck: int = 0  # if set, every random generator is first given another state
    keep: Sequence[str] = ()  # variables to send back after the cell
    quote: Sequence[str] = ()  # expressions to work out after the cell
    trial: Trial | None = None  # in place of a cell


@dataclass(frozen=True)
class Setback:
    """A failure that came of this not being the student's machine. `cause` is one of `setbacks.CAUSES`."""

    line: int
    cause: str
    skipped: bool  # if not, it was caught, or it happened under a test


@dataclass
class Outcome:
    """What running a cell gave."""

    outputs: list[dict[str, Any]] = field(default_factory=list)
    frames: list[tuple[int, int]] = field(default_factory=list)  # the error's (cell, line) pairs, outermost first
    allowances: list[tuple[str, str]] = field(default_factory=list)
    setbacks: list[Setback] = field(default_factory=list)
    stopped: str = ""  # why the grader stopped it, to follow "The cell ..."
    replaced: list[str] = field(default_factory=list)  # the student's own values that gave way to stand-ins before it
    kept: dict[str, str] = field(default_factory=dict)
    quoted: dict[str, dict[str, str]] = field(default_factory=dict)
    tried: list[Tried] = field(default_factory=list)
    knew_a_key: bool = False  # the worker had been sent a right value that the student lacks, which this could show

    @property
    def hit_a_limit(self) -> bool:
        """Whether higher limits might have let the cell do more."""
        lacked_room = (self.error or {}).get("ename") == "MemoryError" or any(
            one.cause == "disk" for one in self.setbacks
        )
        return bool(self.stopped) or lacked_room

    @property
    def error(self) -> dict[str, Any] | None:
        """The last error that it showed."""
        return next((output for output in reversed(self.outputs) if output["output_type"] == "error"), None)


def steps_of(cells: list[Placed], master: Master) -> list[Step]:
    """One step per cell, so that outcomes line up with cells."""
    seeds = {id(slot): number for number, slot in enumerate(master.slots, 1) if not slot.is_answer}
    return [
        Step(
            with_variant_fixed(cell.source, master.variant),
            cell.is_test,
            author="instructor" if cell.is_given else "student",
            seed=seeds.get(id(cell.slot or cell.copy_of), 0) if master.draws_unseeded else 0,
            imports=key.imports if cell.slot and (key := master.key.get(cell.slot.grade_id)) else "",
        )
        if cell.kind == "code"
        else Step("")
        for cell in cells
    ]
