"""What the grader and a worker say to each other, as one line of JSON each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, TypedDict


class Confinement(TypedDict):
    """The arguments of `confine.confine`."""

    readable: list[str]
    listable: list[str]
    version: int
    as_nobody: bool


class Setup(TypedDict):
    """The first request."""

    scratch: str
    folder: str
    seed: int
    data_files: dict[str, str]  # where to find a file that code looks for elsewhere, by name
    given_files: list[str]
    memory_bytes: int
    file_bytes: int
    confinement: Confinement | None


class Offer(TypedDict):
    """A stand-in, and when to take it."""

    name: str
    pickle: str
    when: Literal["always", "if missing", "if altered"]
    takes: list[str]  # for a function: the type of each argument that it was written for
    is_secret: bool  # the student has not got this value right, so nothing that follows it may be shown to them


class OwnValue(TypedDict):
    """A student's value, for the reference's code to go on from."""

    data: Any
    module: str  # of its form
    name: str
    options: dict[str, Any]


class StartOver(TypedDict):
    """The values to have, in place of every variable."""

    kept: dict[str, str]
    own: dict[str, OwnValue]


class Trial(TypedDict):
    """Some versions of an answer. Each is followed by the question's test or, with a `function`, by a call of it."""

    versions: list[list[str]]  # the top-level statements of each
    shared: list[str]  # statements that many versions begin with
    steps: int  # the loop turns and calls that each may take
    function: str
    inputs: list[int]  # the positions of those to call it with
    test: str
    imports: str
    seed: int


@dataclass
class Tried:
    """What came of one version: the function's result, or the outputs in which the test reported."""

    value: Any = None
    shown: Any = None  # the result as it was returned, when one version alone is tried
    error: str = ""
    line: int = 0
    steps: int = 0
    kinds: dict[str, str] = field(default_factory=dict)  # of the variables, after a test


class Request(TypedDict):
    """One cell to run. `steps.Step` describes the fields that it shares."""

    token: str
    index: int
    source: str
    is_test: bool
    author: str
    seed: int
    luck: int
    imports: str
    is_seen: bool
    borrows: Sequence[str]
    stand_ins: list[Offer]
    start_over: StartOver | None
    keep: Sequence[str]
    quote: Sequence[str]
    trial: Trial | None
    text_bytes: int
    rich_bytes: int


class Extras(TypedDict):
    """What a reply has besides the cell's outputs, unless the cell was interrupted."""

    replaced: NotRequired[list[str]]
    kept: NotRequired[dict[str, str]]
    quoted: NotRequired[dict[str, dict[str, str]]]
    tried: NotRequired[list[dict[str, Any]]]


class Reply(Extras):
    """What came of a request. A student's code can forge any of it, so the supervisor converts every field."""

    token: str
    outputs: list[dict[str, Any]]  # as in a notebook
    frames: list[tuple[int, int]]
    setbacks: list[tuple[int, str, bool]]
    allowances: list[tuple[str, str]]
