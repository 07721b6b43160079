"""What a judged test reports, and the key that it is compared with."""

from dataclasses import dataclass, field
from typing import Any, Literal

Data = Any  # a value in JSON's types, as its form has reduced it


@dataclass(frozen=True)
class FormSpec:
    """Which form a value has. Only the reference's is ever used."""

    module: str
    name: str
    options: dict[str, Data] = field(default_factory=dict)
    source: str = ""  # the text of an author's own module


@dataclass(frozen=True)
class Report:
    """One variable, or one function's results, as `classeval.checks.hidden` sends it."""

    state: Literal["value", "missing", "ready made"] = "value"
    value: Data = None
    form: FormSpec | None = None
    is_whole: bool = False  # the value can be made again from this, unlike what is read from a plot
    is_asked: bool = False  # by the visible check
    fault: str = ""  # what that check found wrong with its form
    inputs: list[list[Data]] | None = None  # of a function, for each call
    takes: list[str] = field(default_factory=list)  # the type of each of its arguments
    error: str = ""  # the first that it raised
    line: str = ""  # at which

    @property
    def has_value(self) -> bool:
        """Whether there is anything to compare."""
        return self.state == "value"


Reports = dict[str, Report]  # of one test, by name
NO_REPORT = Report("missing")


@dataclass
class KnownSlip:
    """The value that a listed mistake gives for one part. With no name, it earns its credit and is not told."""

    name: str
    value: Data
    message: str
    credit: float | None = None
    reread: str = ""
    scale: float = 1
    edit: int | None = None  # ties together the parts that one edit spoils
    old: str = ""  # the text of the reference that the edit replaces
    new: str = ""


@dataclass(frozen=True)
class Probe:
    """A function's result on a small input that is not graded."""

    call: str
    shown: Data = None
    value: Data = None
    has_raised: bool = False


@dataclass(frozen=True)
class Spread:
    """Where an estimate falls with other seeds. Both have the shape of its value."""

    centre: Data
    margins: Data


@dataclass
class Key:
    """All that one test is judged by."""

    reports: Reports  # the reference's
    slips: list[list[KnownSlip]] = field(default_factory=list)  # for each part
    imports: str = ""  # the names that the test has to itself, as lines of code
    probes: dict[str, list[Probe | None]] = field(default_factory=dict)  # by function; None for an input that is no use
    spreads: dict[str, Spread] = field(default_factory=dict)  # by the name of each estimate
    rest_on_chance: list[str] = field(default_factory=list)  # other names, whose values one more draw would change


def values_of(reports: list[Reports]) -> dict[str, Data]:
    """The reported values of a whole notebook, by name."""
    return {name: report.value for test in reports for name, report in test.items() if report.has_value}
