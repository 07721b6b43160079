"""The items that a marker ticks for one question."""

import re
from dataclasses import dataclass, field

from autograder import files
from autograder.model.assignment import Slot

# "- **1 point:** what earns it. Students see: words for the feedback." An indented line continues it.
_BULLET = r"^ *(?:[-*+]|\d+\.) +"
_WORTH = r"\*\*([-−+]?\d+(?:[.,]\d+)?) (?:points?|pts?|marks?):?\*\*:? *"
_LISTED = re.compile(rf"{_BULLET}{_WORTH}(.*(?:\n(?!{_BULLET}) +\S.*)*)\n?", re.MULTILINE | re.IGNORECASE)
QUOTE = re.compile(r"`\{python\} +([^`]+)`")  # a value of the reference's in a text, as in Quarto
_FOR_STUDENTS = re.compile(r"(?i)\s*students see: *")


@dataclass(frozen=True)
class Item:
    """`text` may give the model answer away, so students are shown only `told`."""

    id: str
    points: float  # a deduction is negative
    text: str
    told: str = ""
    since: int = 0  # the version of the rubric that added it


@dataclass(frozen=True)
class Rubric:
    """It starts as the source's list. From the first mark on it is stored, and changes only at the desk."""

    out_of: float  # the question's points when it was last saved
    items: list[Item] = field(default_factory=list)
    source: str = ""  # a hash of the source's list when it was last saved
    version: int = 0

    @property
    def starts_full(self) -> bool:
        """A rubric of deductions alone counts from full marks."""
        return not self.for_full_marks and any(item.points < 0 for item in self.items)

    def score(self, ticked: list[str], out_of: float) -> float:
        """Never below 0, nor above the question's points."""
        total = out_of * self.starts_full + sum(item.points for item in self.items if item.id in ticked)
        return round(min(max(total, 0), out_of), 6)

    @property
    def for_full_marks(self) -> list[str]:
        """The items that a perfect answer has."""
        return [item.id for item in self.items if item.points > 0]

    def reaches(self, out_of: float) -> bool:
        """Whether ticking items can give these points."""
        return self.score(self.for_full_marks, out_of) == out_of


def rubric_in_source(slot: Slot) -> Rubric:
    """The items listed in a model answer, or in a task's mark scheme."""
    items = items_in(slot.solved) if slot.role in ("manual", "task") else []
    return Rubric(slot.points, items, source=files.digest([_as_hashed(items)])[:16])


def _as_hashed(items: list[Item]) -> str:
    """Records hold the hash of this text, so it must stay as it is when `Item` gains a field."""
    listed = [f"Item(id={one.id!r}, points={one.points!r}, text={one.text!r}, told={one.told!r})" for one in items]
    return f"[{', '.join(listed)}]"


def items_in(text: str) -> list[Item]:
    """In the order of the list."""
    items: list[Item] = []
    for worth, words in _LISTED.findall(text):
        for_markers, *told = _FOR_STUDENTS.split(" ".join(words.split()), maxsplit=1)
        name = files.digest([str(len(items)), for_markers])[:8]
        items.append(Item(name, float(worth.replace("−", "-").replace(",", ".")), for_markers, "".join(told)))
    return items


def without_items(text: str) -> str:
    """The model answer alone."""
    return _LISTED.sub("", text)


def for_students(text: str) -> str:
    """The model answer without its list of items, or the notes to markers that follow that list."""
    return _LISTED.split(text, maxsplit=1)[0].strip() or without_items(text)


def with_values(text: str, values: dict[str, str]) -> str:
    """A text that quotes values which differ by variant, for one variant. Any other quote shows its expression."""
    return QUOTE.sub(lambda found: values.get(found[1].strip(), f"`{found[1].strip()}`"), text)
