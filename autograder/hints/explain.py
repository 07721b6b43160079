"""Say what a student's own code ran into, without passing on anything from a hidden test."""

import ast
import builtins
import re
from functools import cached_property

from autograder import pycode
from autograder.model.placed import Placed
from autograder.model.verdict import NOT_SET, Finding, Verdict
from autograder.repair.layout import Rebuilt
from autograder.review.incidents import describe_setback
from autograder.sandbox.steps import Outcome
from autograder.sandbox.worker.outputs import TEST_FAILED
from autograder.scoring.examiner import Examined


def add_errors(examined: Examined, rebuilt: Rebuilt) -> None:
    """Add the student's own errors to the tests' verdicts, and a verdict for each question that a person marks."""
    verdicts, outcomes = examined.verdicts, examined.outcomes
    explainer = Explainer(rebuilt.cells, outcomes)
    own_errors: list[Finding] = []
    for index, cell in enumerate(rebuilt.cells):
        slot = cell.slot
        if not cell.is_test:
            own_errors += filter(None, [explainer.in_own_cell(index)])
        if slot and slot.role == "test":
            verdict = verdicts[slot.grade_id]
            if verdict.score != slot.points and not verdict.fault:
                is_plain = slot.grade_id not in examined.master.key
                in_test = explainer.in_test(index) if is_plain or outcomes[index].stopped else None
                others = [one for one in verdict.findings if not (own_errors and one.text == NOT_SET)]  # they say why
                others = [in_test, *(one for one in others if one.repair_kinds)] if in_test else others
                verdict.findings = own_errors[-3:] + others
            own_errors = []
        elif slot and slot.is_question:
            unanswered = cell.is_blank and slot.grade_id not in rebuilt.unsure
            verdicts[slot.grade_id] = Verdict(0.0, [Finding("No answer was found.")]) if unanswered else Verdict(None)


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
            return self._skipped_line(index)
        return Finding(f"Your cell raised {self._error(outcome, with_message=True)}{self._own_line(outcome)}")

    def _skipped_line(self, index: int) -> Finding | None:
        """A line of a student's cell that could not run here or, if it only needed another such line, that one."""
        cell, setbacks = self._cells[index], [one for one in self._outcomes[index].setbacks if one.skipped]
        if cell.is_given or not setbacks:
            return None
        causes = [
            describe_setback(earlier, one)
            for earlier, outcome in zip(self._cells[: index + 1], self._outcomes, strict=False)
            for one in outcome.setbacks
            if one.skipped and one.cause != "knock-on" and not earlier.is_test
            if earlier is cell
            or pycode.changes_of(pycode.line_at(earlier.source, one.line)) & pycode.words(cell.source)
        ]
        return Finding(
            " ".join([*causes[-2:], *(describe_setback(cell, one) for one in setbacks[:1] if one.cause == "knock-on")])
        )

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
        if outcome.knew_a_key and with_message and (message := self._safe_message(outcome)):
            return message
        if outcome.knew_a_key or not with_message:
            return str(kind) if hasattr(builtins, kind) else "an error"
        message = error["evalue"].strip().partition("\n")[0]
        message = re.sub(r" \([^()]*, line \d+\)$", "", message)[:200]  # a syntax error names our copy of the cell
        return self._masked(f"{kind[:60]}: {message}" if message else kind[:60])

    def _safe_message(self, outcome: Outcome) -> str:
        """After a stand-in, a message could quote the key. These two can be told from the student's code alone."""
        error = outcome.error or {}
        name = re.fullmatch(r"name '(\w+)' is not defined", error["evalue"])
        if name and error["ename"] == "NameError" and name[1] in pycode.words(self._own_line(outcome)):
            return f"NameError: {name[0]}"
        source = next(cell.source for cell, other in zip(self._cells, self._outcomes, strict=True) if other is outcome)
        fault = pycode.syntax_error_in(source)
        return f"SyntaxError: {fault.msg}" if fault else ""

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
