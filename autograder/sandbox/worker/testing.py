"""Shield a test cell from the notebook, and watch it: whether it ran to its end, and who wrote to stderr."""

import ast
import logging
import re
import secrets
import traceback
from collections.abc import Callable
from numbers import Real
from types import FrameType
from typing import Any

_WARNINGS = ("warnings", "_py_warnings")
_LONGEST = 1000  # characters


class EndMarker(ast.NodeTransformer):
    """Makes the end of a test cell call `reach`: the evidence that the test really ran to its end."""

    def __init__(self) -> None:
        self.name = f"_end_{secrets.token_hex(8)}"
        self.planted = self.reached = False
        self.value: Any = None

    def reach(self, value: Any = None) -> Any:
        """Keep the cell's final value."""
        self.reached, self.value = True, value
        return value

    def visit_Module(self, module: ast.Module) -> ast.Module:
        if not self.planted:  # a magic may pass its own code through here later
            self.planted = True
            last = module.body.pop() if module.body and isinstance(module.body[-1], ast.Expr) else None
            final = [last.value] if isinstance(last, ast.Expr) else []
            end = ast.Expr(ast.Call(ast.Name(self.name, ast.Load()), final, []))
            module.body.append(ast.copy_location(end, last) if last else end)
        return module


class OwnImports(ast.NodeTransformer):
    """Gives a test its own copies of some imported names, so that it runs whatever the notebook has bound to them."""

    def __init__(self, imports: str) -> None:
        self._imported: dict[str, Any] = {}
        exec(imports, {}, self._imported)
        self.variables = {self._private(name): value for name, value in self._imported.items()}

    @staticmethod
    def _private(name: str) -> str:
        return f"<imported {name}>"  # no line of Python can set a variable of this name

    def visit_Name(self, node: ast.Name) -> ast.Name:
        if node.id in self._imported:
            node.id = self._private(node.id)
        return node


def as_score(value: Any) -> bool | float | None:
    """A test's final value as pass, fail or points; None if it is not about the score."""
    library = type(value).__module__.partition(".")[0]
    if library == "unittest":
        result = getattr(value, "result", value)
        return bool(result.wasSuccessful()) if hasattr(result, "wasSuccessful") else None
    if library == "doctest" and hasattr(value, "failed"):
        return not value.failed
    if library in ("pytest", "_pytest") and isinstance(value, int):  # an exit code
        return value == 0
    if isinstance(value, bool):
        return value
    return float(value) if isinstance(value, Real) else None


class Complaint:
    """The failure that a test reports by writing, as opposed to warnings and what the student's own code writes."""

    def __init__(self, is_students: Callable[[str], bool]) -> None:
        self._is_students = is_students  # of a file name
        self.text = ""
        self.report = ""  # all that unittest's runner wrote
        self.frames: list[traceback.FrameSummary] = []

    def hear(self, stream: str, text: str, caller: FrameType | None) -> None:
        """Take note of one write."""
        from_unittest = caller is not None and _module(caller) == "unittest.runner"
        if len(self.text) >= _LONGEST or not (stream == "stderr" or from_unittest):
            return
        if caller is None or any(self._excuses(frame) for frame, _ in traceback.walk_stack(caller)):
            return
        if from_unittest:  # it writes a passing report to the same place
            self.report = (self.report + text)[-100 * _LONGEST :]
            text = text if re.fullmatch(r"(\x1b\[[\d;]*m)*FAILED(\x1b\[[\d;]*m)*", text) else ""
        if text.strip() and not self.frames:
            self.frames = traceback.extract_stack(caller)
        self.text += text

    def _excuses(self, frame: FrameType) -> bool:
        if _module(frame) == "logging" and frame.f_code.co_name == "emit":
            return bool(getattr(frame.f_locals.get("record"), "levelno", 0) < logging.ERROR)
        return _module(frame) in _WARNINGS or self._is_students(frame.f_code.co_filename)


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))
