"""Say what a student's own code ran into, without passing on anything from a hidden test."""

import ast
import builtins
import re
from functools import cached_property

from autograder import pycode
from autograder.model.placed import Placed
from autograder.model.verdict import Finding
from autograder.sandbox.steps import Outcome
from autograder.sandbox.worker.outputs import TEST_FAILED


class Explainer:
    """Explains the errors of one executed notebook. Quoted lines come from the grader's copy, never from the worker."""

    def __init__(self, cells: list[Placed], outcomes: list[Outcome]) -> None:
        self._cells, self._outcomes = cells, outcomes

    def in_own_cell(self, index: int) -> Finding | None:
        """The error in a cell that the student could edit."""
        outcome = self._outcomes[index]
        if outcome.stopped:
            return Finding(f"Your cell {outcome.stopped}.")
        if not (error := outcome.error) or error["ename"] == "NotImplementedError":
            return None
        return Finding(f"Your cell raised {self._error(outcome, with_message=True)}{self._own_line(outcome)}")

    def in_test(self, index: int) -> Finding | None:
        """The error in an ordinary test cell, in full only when a visible line of the test set it off."""
        outcome, slot = self._outcomes[index], self._cells[index].slot
        if outcome.stopped:
            return Finding(f"The test {outcome.stopped}.")
        if not (error := outcome.error) or not slot:
            return None
        if error["ename"] == "NotImplementedError":
            return Finding("No answer was found.")
        line = self._line(*outcome.frames[0]) if outcome.frames and outcome.frames[0][0] == index else ""
        if not line or self._cells[index].is_hidden_line(outcome.frames[0][1]):
            raised = (
                f" Your code raised {self._error(outcome, with_message=False)}{at}"
                if (at := self._own_line(outcome))
                else ""
            )
            return Finding(f"A hidden test did not pass.{raised}")
        if error["ename"] == TEST_FAILED:
            return Finding(f"This line of the test reported a failure: {line}")
        return Finding(
            f"This line of the test failed: {line}\nIt raised {self._error(outcome, with_message=True)}{self._own_line(outcome)}"
        )

    def _error(self, outcome: Outcome, *, with_message: bool) -> str:
        error = outcome.error or {}
        kind = error["ename"].replace("_IncompleteInputError", "SyntaxError")
        if not with_message:
            return str(kind) if hasattr(builtins, kind) else "an error"
        message = error["evalue"].strip().partition("\n")[0]
        message = re.sub(r" \([^()]*, line \d+\)$", "", message)[:200]  # a syntax error names our copy of the cell
        return self._masked(f"{kind[:60]}: {message}" if message else kind[:60])

    def _masked(self, text: str) -> str:
        """Student code can carry hidden values into a later message, so hide what the student could not have seen."""
        seen, hidden = self._vocabulary
        unseen = pycode.words(text) - seen
        secret = {word for word in unseen if word in hidden or (word[0].isdigit() and self._can_carry_values)}
        return re.sub(r"\w+", lambda word: "…" if word[0] in secret else word[0], text)

    @cached_property
    def _can_carry_values(self) -> bool:
        """Whether the student has a class, or a function that alters something outside itself."""
        own = [cell.source for cell in self._cells if cell.kind == "code" and not cell.is_given]
        nodes = pycode.nodes_in(*own)
        functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]
        return any(isinstance(node, ast.ClassDef) for node in nodes) or any(
            set().union(*map(pycode.changed_by, one.body)) - pycode.locals_of(one) for one in functions
        )

    @cached_property
    def _vocabulary(self) -> tuple[set[str], set[str]]:
        seen = pycode.words(
            "\n".join(cell.slot.released if cell.is_test and cell.slot else cell.source for cell in self._cells)
        )
        hidden = pycode.words("\n".join(cell.source for cell in self._cells if cell.is_test))
        return seen | set(dir(builtins)) | {"is", "not", "in", "has", "no", "of", "to", "for", "and", "or", "a"}, hidden

    def _own_line(self, outcome: Outcome) -> str:
        editable = [
            frame for frame in outcome.frames if 0 <= frame[0] < len(self._cells) and not self._cells[frame[0]].is_test
        ]
        return f"\nat: {line}" if editable and (line := self._line(*editable[-1])) else ""

    def _line(self, index: int, number: int) -> str:
        return pycode.line_at(self._cells[index].source, number)[:200]
