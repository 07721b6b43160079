"""Whether a repair mends the student's own work, or would be doing the work for them."""

import ast
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from autograder import pycode
from autograder.hints.repairs.program import Change, Program, standard, tokens
from autograder.hints.repairs.task import Task

Standing = Literal["mends", "is all of it", "replaces"]
_NO_WORK = {"return", "pass", "def", "=", "(", "[", ":"}
MOST_WRITTEN = 8  # tokens, by one change
_SHORTEST_COPY = 25  # characters of a line, below which the handout may have it by chance


def is_typed_in(code: str, name: str) -> bool:
    """Whether a name's value is hard-coded: it comes from no variable or argument, and from no arithmetic."""
    program = Program(code, [name])
    if function := next((one for one in program.nodes(ast.FunctionDef) if one.name == name), None):
        works_on = pycode.read_by(function) - {"print", "NotImplementedError"}
        return not works_on
    reads = set().union(*map(pycode.needed_by, program.statements))
    return not (
        reads - pycode.bound_names(code) - {"round", "float", "NotImplementedError"} or program.nodes(ast.BinOp)
    )


def standing_of(before: str, after: str, changes: Sequence[Change], name: str, task: Task) -> Standing:
    """What stays of the student's work on a name must be twice what is written for them, and no less than what goes."""
    is_borrowed = any(change.is_borrowed for change in changes)
    old, new = _work(before, name, task), _work(after, name, task)
    added = Counter(tokens(after)) - Counter(tokens(before))
    kept, written, dropped = (new - added).total(), len(new & added), (old - new).total()
    written -= sum(change.kind == "option" for change in changes) * (written > 1)  # a name and its value are one thing
    smallest = min(_work(model.code, name, task).total() for model in task.models) if task.models else 0
    if written > MOST_WRITTEN * len(changes) or not kept:
        return "replaces"
    if kept >= max(2, 2 * written, dropped) and not (is_borrowed and 2 * written >= smallest):
        return "mends"
    return "is all of it" if written <= (1 if is_borrowed else 2) and dropped <= 2 else "replaces"


@lru_cache(maxsize=256)
def _work(code: str, name: str, task: Task) -> Counter[str]:
    """The tokens of the statements that lead to a name, without their headings, and without what was handed out."""
    program, words = Program(standard(code) or "", [name]), Counter[str]()
    for statement in program.statements:
        for line in program.lines[statement.lineno - 1 : statement.end_lineno]:
            plain = as_compared(line)
            is_copied = len(plain) >= _SHORTEST_COPY and plain in task.handout
            if not (is_copied or line.lstrip().startswith(("def ", "import ", "from ", "raise ", "print("))):
                words.update(tokens(line))
    return Counter({word: count for word, count in words.items() if word not in _NO_WORK | task.libraries | {name}})


def as_compared(text: str) -> str:
    """Text without the differences that the standard layout makes."""
    return pycode.squeezed(text).replace('"', "'")
