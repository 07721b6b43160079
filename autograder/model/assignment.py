"""An assignment as the grader knows it: the master notebooks, and the key that the reference solution gave."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from autograder import files, pycode
from autograder.model.key import Key
from autograder.model.pool import MY_ID, Draw, Pool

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
    model_answer: str = ""  # the instructor's version of a manual answer
    solution: str = ""  # the instructor's text, where `cell` holds less than that

    @property
    def solved(self) -> str:
        """The cell as the instructor wrote it."""
        return self.solution or str(self.cell["source"])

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

    @property
    def is_for_id(self) -> bool:
        """Whether it is where the student picks their variant, which answers no question."""
        return self.role == "answer" and self.grade_id == MY_ID

    @property
    def has_comment_box(self) -> bool:
        """Whether the gradebook holds a comment for it."""
        return self.is_answer or self.role == "task"


@dataclass
class Kept:
    """A value of the reference solution's, as the cell at `position` left it. Only workers ever unpickle it."""

    name: str
    position: int
    pickle: str  # empty for a value that cannot travel
    is_given: bool = False  # it rests on no answer
    judged_by: list[str] = field(default_factory=list)  # the tests that tell whether a student needs it as a stand-in
    due: int = 0  # the position of the last test that looks at this value. No student's worker has it before that.


@dataclass(frozen=True)
class Earlier:
    """A reported value that a later one is worked out from. The cell at `position` makes it."""

    test: str
    name: str
    position: int


@dataclass
class Replay:
    """How to run the reference's answer to one question again, with a slip in it or on a student's own values."""

    first: int  # the position of the question's first answer cell
    builds_on: dict[str, list[Earlier]]  # by reported name
    from_top: bool = False  # the kept values are not enough, so the cells above have to run too


@dataclass
class Master:
    """One notebook of the assignment."""

    name: str
    metadata: Json
    slots: list[Slot]
    key: dict[str, Key] = field(default_factory=dict)  # by judged test
    faults: dict[str, str] = field(default_factory=dict)  # tests that the reference does not pass here, and why
    draws_unseeded: bool = False  # whether the key rests on random numbers that a given cell draws with no seed
    kept: list[Kept] = field(default_factory=list)
    replays: dict[str, Replay] = field(default_factory=dict)  # by judged test
    variant: Draw = field(default_factory=Draw)  # the one that all of this is for
    quotes: dict[str, dict[str, str]] = field(default_factory=dict)  # this variant's own values, by id and expression

    def points_for(self, grade_id: str) -> float:
        """What a question is worth."""
        return self.slots[self.position_of(grade_id)].points

    def position_of(self, grade_id: str) -> int:
        """Where a cell stands among the slots."""
        return [slot.grade_id for slot in self.slots].index(grade_id)

    def kept_before(self, position: int) -> dict[str, Kept]:
        """The reference's values as they stand just before a cell, by name."""
        return {kept.name: kept for kept in self.kept if kept.position < position}

    def question_id(self, slot: Slot) -> str:
        """A question's name across the whole assignment."""
        return f"{self.name}/{slot.grade_id}"


@dataclass
class Superseded:
    """How the earlier editions of one notebook differed, so that work which was written for them can be told."""

    texts: dict[str, str] = field(default_factory=dict)  # by the hash of a cell's text: the hash of its question's code
    added: list[str] = field(default_factory=list)  # the nbgrader ids of answer cells that some edition lacked

    def had(self, text: str) -> bool:
        """Whether an earlier edition handed out a cell with this text."""
        return text_hash(text) in self.texts


def text_hash(text: str) -> str:
    """The hash by which a cell's text is remembered. Spacing makes no difference."""
    return files.digest([pycode.squeezed(text)])[:16]


@dataclass
class Assignment:
    """One edition of an assignment, with all that is needed to grade it. A changed source is a new edition."""

    name: str
    edition: str  # a hash of the source
    masters: list[Master]
    reread: dict[str, str] = field(default_factory=dict)  # by nbgrader id
    warnings: list[str] = field(default_factory=list)  # what `release` would refuse, and grading has gone on with
    remarks: list[str] = field(default_factory=list)  # what `release` tells the author, and does not refuse
    slipped: list[str] = field(default_factory=list)  # the reference's answers, with each of their slips
    pool: Pool = field(default_factory=Pool)
    variants: list[list[Master]] = field(default_factory=list)  # from the second on, without the slots that all share
    versions: dict[str, str] = field(default_factory=dict)  # of the software that made the key
    earlier: dict[str, Superseded] = field(default_factory=dict)  # by notebook
    credits_repairs: bool = True  # unless the marking file says otherwise

    def masters_for(self, variant: int) -> list[Master]:
        """The masters with one variant's keys."""
        return self.masters_by_variant[graded_on(variant)]

    @cached_property
    def masters_by_variant(self) -> dict[int, list[Master]]:
        """Every variant's masters, whole."""
        others = {
            number: [replace(one, slots=master.slots) for one, master in zip(keyed, self.masters, strict=True)]
            for number, keyed in enumerate(self.variants, 2)
        }
        return {1: self.masters} | others

    @property
    def code(self) -> list[str]:
        """The text of every code cell, solutions and all."""
        return [slot.solved for master in self.masters for slot in master.slots if slot.kind == "code"]

    @property
    def faults(self) -> list[dict[str, str]]:
        """For each notebook of each variant, the tests that the reference does not pass here, and why."""
        return [master.faults for masters in [self.masters, *self.variants] for master in masters]

    @cached_property
    def questions(self) -> dict[str, Slot]:
        """Every graded cell in order, by question id."""
        return {master.question_id(slot): slot for master in self.masters for slot in master.slots if slot.is_question}

    @cached_property
    def titles(self) -> dict[str, str]:
        """A distinct name for each question: its heading, with nbgrader's id where a heading covers several."""
        questions_under = Counter(slot.title for slot in self.questions.values())
        titles = {}
        for question, slot in self.questions.items():
            if not slot.title:
                titles[question] = slot.grade_id
            elif questions_under[slot.title] > 1:
                titles[question] = f"{slot.title} ({slot.grade_id})"
            else:
                titles[question] = slot.title
        return titles

    @property
    def title(self) -> str:
        """The opening heading of a single notebook, else the assignment's name."""
        return (len(self.masters) == 1 and self.masters[0].slots[0].title) or self.name

    @cached_property
    def max_score(self) -> float:
        """The points on offer."""
        return sum(slot.points for slot in self.questions.values())

    @cached_property
    def commented_cells(self) -> list[str]:
        """The cells that have a comment box in the gradebook, named as questions are."""
        return [one.question_id(slot) for one in self.masters for slot in one.slots if slot.has_comment_box]

    @cached_property
    def comment_boxes(self) -> dict[str, list[str]]:
        """Those cells by question. A test has no box of its own, and uses those of the answers above it."""
        boxes: dict[str, list[str]] = {}
        for master in self.masters:
            above: list[str] = []
            for slot in master.slots:
                above += [master.question_id(slot)] if slot.has_comment_box else []
                if slot.is_question:
                    boxes[master.question_id(slot)], above = above, []
        return boxes


def graded_on(variant: int) -> int:
    """Variants count from 1, and the first stands in for one that is unknown, which is 0."""
    return max(variant, 1)


def variable_of(reported: str) -> str:
    """The "model" of a reported name such as "model.penalty"."""
    return reported.partition(".")[0]
