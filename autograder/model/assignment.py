"""An assignment as the grader knows it: the master notebooks, and the key that the reference solution gave."""

import json
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from autograder import files

Json = dict[str, Any]
Role = Literal["open", "locked", "answer", "manual", "test", "task"]


@dataclass
class Slot:
    """One cell of a master notebook.

    An open cell is one that nbgrader does not track. An answer is code for the tests; a manual answer and a task are
    marked by a person.
    """

    role: Role
    cell: Json  # with stubs for solutions, and with the hidden tests
    released: str  # the text that students were given
    checksum: str = ""  # nbgrader's, of the released cell
    names: list[str] = field(default_factory=list)  # what the solution defines for other cells to use
    title: str = ""
    rubric: str = ""  # the instructor's version of a manual answer

    @property
    def kind(self) -> str:
        """code, markdown or raw."""
        return str(self.cell["cell_type"])

    @property
    def grade_id(self) -> str:
        """nbgrader's id for the cell."""
        return "" if self.role == "open" else str(self.cell["metadata"]["nbgrader"]["grade_id"])

    @property
    def points(self) -> float:
        """What the cell is worth."""
        return float(self.cell["metadata"]["nbgrader"]["points"]) if self.is_question else 0.0

    @property
    def is_question(self) -> bool:
        """Whether the gradebook holds a grade for it."""
        return self.role in ("test", "manual", "task")

    @property
    def is_answer(self) -> bool:
        """Whether the student is meant to fill it in."""
        return self.role in ("answer", "manual")


@dataclass
class Master:
    """One notebook of the assignment."""

    name: str
    metadata: Json
    slots: list[Slot]
    key: dict[str, Json] = field(default_factory=dict)  # for each judged test: its reports, and its slips' values
    faults: dict[str, str] = field(default_factory=dict)  # tests that this machine could not run, and why
    draws_unseeded: bool = False  # whether the key rests on random numbers that a given cell draws with no seed

    def question_id(self, slot: Slot) -> str:
        """A question's name across the whole assignment."""
        return f"{self.name}/{slot.grade_id}"


@dataclass
class Assignment:
    """Everything needed to grade, rebuilt from the source whenever `digest` no longer matches it."""

    name: str
    digest: str
    masters: list[Master]
    reread: dict[str, str] = field(default_factory=dict)  # by nbgrader id

    def questions(self) -> dict[str, Slot]:
        """Every graded cell in order, by question id."""
        return {master.question_id(slot): slot for master in self.masters for slot in master.slots if slot.is_question}

    def titles(self) -> dict[str, str]:
        """A distinct name for each question: its heading, with nbgrader's id where a heading covers several."""
        questions = self.questions()
        uses = Counter(slot.title for slot in questions.values())
        return {
            question: slot.title
            if slot.title and uses[slot.title] == 1
            else f"{slot.title} ({slot.grade_id})"
            if slot.title
            else slot.grade_id
            for question, slot in questions.items()
        }

    @property
    def title(self) -> str:
        """The opening heading of a single notebook, else the assignment's name."""
        return (len(self.masters) == 1 and self.masters[0].slots[0].title) or self.name

    @property
    def max_score(self) -> float:
        """The points on offer."""
        return sum(slot.points for slot in self.questions().values())

    def save(self, state: Path) -> None:
        """Store in the assignment's state folder."""
        files.write(state / "assignment.json", json.dumps(asdict(self)))

    @classmethod
    def load(cls, state: Path) -> Self | None:
        """What `save` stored, if anything."""
        if not (state / "assignment.json").is_file():
            return None
        stored = json.loads((state / "assignment.json").read_bytes())
        masters = [Master(**one | {"slots": [Slot(**slot) for slot in one["slots"]]}) for one in stored["masters"]]
        return cls(**stored | {"masters": masters})
