"""Which tests could have needed a statement that this machine kept from running. When unsure, they could."""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass

from autograder import pycode
from autograder.model.placed import Placed
from autograder.sandbox.steps import Outcome

_SETS_ANY_NAME = re.compile(r"import +\*|^\s*%(run|load|pylab|store +-r)\b|\bexec\(", re.MULTILINE)
_DRAWS = re.compile(r"\bsns\.|plot\w*[.(]|\.hist\(")  # on pyplot's current axes, whatever they are called


@dataclass(frozen=True)
class _Statement:
    lines: range
    text: str
    reads: set[str]
    changes: set[str]
    replaces: set[str]  # the changed names whose earlier values no longer matter
    changes_when_called: set[str]


def tests_in_doubt(cells: list[Placed], outcomes: list[Outcome]) -> set[str]:
    """Their nbgrader ids."""
    if not any(outcome.setbacks for outcome in outcomes):
        return set()
    answers = {name for cell in cells if cell.slot for name in cell.slot.names}
    answers |= {name for cell in cells if not cell.is_given for name in pycode.bound_names(cell.source)}
    trail, in_doubt, after_setback = _Trail(), set(), False
    for index, (cell, outcome) in enumerate(zip(cells, outcomes, strict=True)):
        if cell.kind != "code":
            continue
        statements = _statements(pycode.as_run(cell.source), cell.is_test)
        if cell.is_test and cell.slot:
            reads = set().union(*(statement.reads for statement in statements))
            lacks_a_file = (outcome.error or {}).get("ename") == "FileNotFoundError"
            is_opaque = lacks_a_file or not reads & answers  # it does not name the work that it looks at
            if outcome.setbacks or trail.leads_to_doubt(reads) or (after_setback and is_opaque):
                in_doubt.add(cell.slot.grade_id)
        else:
            after_setback = after_setback or bool(outcome.setbacks)
        trail.follow(statements, outcome, index)
    return in_doubt


class _Trail:
    """The names whose values may differ from those on the student's machine, and what each name was made from."""

    def __init__(self) -> None:
        self._doubtful: set[str] = set()
        self._anything = False
        self._made_from: dict[str, set[str]] = defaultdict(set)
        self._side_effects: dict[str, set[str]] = defaultdict(set)  # by function

    def leads_to_doubt(self, names: set[str]) -> bool:
        seen, pending = set(names), list(names)
        while pending:
            new = self._made_from[pending.pop()] - seen
            seen |= new
            pending += new
        return self._anything or bool(seen & self._doubtful)

    def follow(self, statements: list[_Statement], outcome: Outcome, index: int) -> None:
        """Go through one cell."""
        error_line = outcome.frames[0][1] if outcome.error and outcome.frames and outcome.frames[0][0] == index else 0
        setback_lines = {setback.line for setback in outcome.setbacks}
        cut_short = False  # by an error that a doubtful value may have caused
        for statement in statements:
            is_hit = not setback_lines.isdisjoint(statement.lines)
            if error_line in statement.lines:
                cut_short = cut_short or is_hit or self.leads_to_doubt(statement.reads)
            if is_hit or cut_short or statement.reads & self._doubtful:
                self._doubtful |= statement.changes.union(*(self._side_effects[name] for name in statement.reads))
                self._anything = self._anything or (is_hit and bool(_SETS_ANY_NAME.search(statement.text)))
            elif not outcome.error:
                self._doubtful -= statement.replaces
                self._made_from.update({name: set() for name in statement.replaces})
            for name in statement.changes:
                self._made_from[name] |= statement.reads
                self._side_effects[name] |= statement.changes_when_called


def _statements(source: str, is_test: bool) -> list[_Statement]:
    lines, parsed = source.split("\n"), pycode.statements(source)
    if parsed is None or source.startswith("%%"):  # a cell magic runs its cell as one statement
        changes = pycode.bound_names(source).union(*map(pycode.changed_by, parsed or ()))
        return [_Statement(range(len(lines) + 1), source, pycode.words(source), changes, set(), set())]
    return [_statement(node, lines, is_test) for node in parsed]


def _statement(node: ast.stmt, lines: list[str], is_test: bool) -> _Statement:
    numbers = pycode.lines_of(node)
    text = "\n".join(lines[numbers.start - 1 : numbers.stop - 1])
    if timed := re.fullmatch(r"%time +(.+)", text):
        node = next(iter(pycode.statements(timed[1]) or ()), node)
    reads, changes = pycode.read_by(node), pycode.changed_by(node)
    when_called: set[str] = set()
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        own = pycode.locals_of(node)
        reads, when_called = reads - own, set().union(*map(pycode.changed_by, node.body)) - own
    if is_test:  # a judged test names its variables in strings and keywords
        reads |= pycode.words(" ".join(pycode.strings_in(node)))
        reads |= {one.arg for one in ast.walk(node) if isinstance(one, ast.keyword) and one.arg}
    if isinstance(node, ast.Expr) and _DRAWS.search(text):
        changes |= {"plt"}
    replaces = pycode.bound_by(node) - reads if isinstance(node, ast.Assign | ast.FunctionDef) else set()
    return _Statement(numbers, text, reads, changes, changes if pycode.is_import(node) else replaces, when_called)
