"""Run many versions of one answer, each from the same variables. What they give is compared outside this process."""

import ast
import copy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from numbers import Number
from types import CodeType, ModuleType
from typing import Any

import psutil

from autograder.sandbox.worker import chance, other_inputs
from autograder.sandbox.worker.keeping import Names
from autograder.sandbox.worker.messages import Trial, Tried
from autograder.sandbox.worker.outputs import REPORT_TYPE, Outputs
from autograder.sandbox.worker.testing import OwnImports

_FILE = "<trial>"
_TOOL = 3  # one of sys.monitoring's free places
_COUNTED = sys.monitoring.events.JUMP | sys.monitoring.events.PY_START
_MOST_LISTS = 20_000  # in one value
_ROOM_FOR_A_CALL = 64_000_000  # bytes; a list that doubles on every turn of a loop fills it at once


class NeverEnds(Exception):
    """The code has used up its steps."""


class StepCounter:
    """Counts the loop turns and calls in an answer's own code, so that an endless loop is stopped with no clock."""

    left = 0

    def watch(self, code: CodeType) -> CodeType:
        """Count in this code, and in the functions that it defines."""
        if sys.monitoring.get_tool(_TOOL) is None:
            sys.monitoring.use_tool_id(_TOOL, "steps")
            sys.monitoring.register_callback(_TOOL, sys.monitoring.events.JUMP, self._step)
            sys.monitoring.register_callback(_TOOL, sys.monitoring.events.PY_START, self._step)
        sys.monitoring.set_local_events(_TOOL, code, _COUNTED)
        for inner in code.co_consts:
            if isinstance(inner, CodeType):
                self.watch(inner)
        return code

    def _step(self, *_: object) -> None:
        self.left -= 1
        if self.left < 0:
            raise NeverEnds


counter = StepCounter()


class Trials:
    """For one question. Every version starts from the variables that the shell has now."""

    def __init__(self, shell: Any) -> None:
        self._shell, self._variables = shell, shell.user_ns
        self._after: dict[tuple[str, ...], Names] = {(): dict(self._variables)}  # by the statements that have run
        self._compiled = cache(lambda text: counter.watch(compile(text, _FILE, "exec")))
        self._inputs = cache(_inputs_of)

    def run(self, trial: Trial) -> list[Tried]:
        """What came of each version."""
        from classeval.checks.notebook import undisturbed

        with undisturbed(), _with_little_memory() if trial["function"] else nullcontext():
            inputs = trial["inputs"] if trial["function"] else [0]
            return [self._try(statements, position, trial) for statements in trial["versions"] for position in inputs]

    def _try(self, statements: list[str], position: int, trial: Trial) -> Tried:
        tried = Tried()
        self._shell.outputs, counter.left = Outputs(), trial["steps"]
        self._answer(statements, trial["shared"], tried)
        if trial["function"]:
            self._call(trial, position, statements, tried)
        elif _can_be_written_out([value for name, value in self._variables.items() if _is_data(name, value)]):
            self._test(trial, tried)
        if _has_a_figure():
            sys.modules["matplotlib.pyplot"].close("all")
        tried.steps = trial["steps"] - counter.left
        return tried

    def _answer(self, statements: list[str], shared: list[str], tried: Tried) -> None:
        """The `shared` statements begin many versions, so the variables after each are kept, and they run only once."""
        start = max(count for count in range(len(statements) + 1) if tuple(statements[:count]) in self._after)
        self._variables.clear()
        self._variables.update(_copy_of(self._after[tuple(statements[:start])]))
        for count, statement in enumerate(statements[start:], start + 1):
            try:
                exec(self._compiled(statement), self._variables)
            except (Exception, SystemExit) as error:
                above = sum(one.count("\n") + 1 for one in statements[: count - 1])
                tried.error, tried.line = type(error).__name__, above + _line_of(error)
                return
            if statements[:count] == shared[:count] and not _has_a_figure():
                self._after[tuple(statements[:count])] = _copy_of(self._variables)

    def _call(self, trial: Trial, position: int, statements: list[str], tried: Tried) -> None:
        from classeval.checks import hidden
        from classeval.forms.base import Form

        name, tried.value = trial["function"], hidden.UNREADABLE
        try:
            result = self._variables[name](*copy.deepcopy(self._inputs(name)[position]))
            result = list(result) if isinstance(result, Iterator) else result
        except (Exception, SystemExit) as error:
            tried.error, tried.line = type(error).__name__, _line_in(statements, error)
            return
        if _can_be_written_out(result):
            tried.value = hidden.reduced(hidden.ways_to_call[name].form or Form(), result)
            tried.shown = hidden.reduced(Form(), result) if len(trial["versions"]) == 1 else None

    def _test(self, trial: Trial, tried: Tried) -> None:
        code, imported = _compiled_test(trial["test"], trial["imports"])
        tried.kinds = {name: _kind_of(value) for name, value in self._variables.items() if not name.startswith("_")}
        self._variables.update(imported)
        self._shell.outputs = outputs = Outputs()
        with suppress(Exception), chance.drawing_from(trial["seed"]) if trial["seed"] else nullcontext():
            exec(code, self._variables)
            tried.value = [item for item in outputs.items if REPORT_TYPE in item.get("data", {})]


@cache
def _compiled_test(source: str, imports: str) -> tuple[CodeType, Names]:
    own = OwnImports(imports)
    return compile(own.visit(ast.parse(source)), "<test>", "exec"), own.variables


def _inputs_of(name: str) -> list[Any]:
    """A function's graded inputs, and then the small ones that are not graded."""
    from classeval.checks.hidden import graded_inputs

    return [*graded_inputs[name], *other_inputs.cut_down(name, graded_inputs[name])]


def _is_data(name: str, value: Any) -> bool:
    return not (name.startswith("_") or name in ("In", "Out") or callable(value) or isinstance(value, ModuleType))


def _kind_of(value: Any) -> str:
    """Values of one kind can be mistaken for each other."""
    if isinstance(value, Number | str):
        return "text" if isinstance(value, str) else "number"
    if isinstance(value, list | tuple) or type(value).__name__ in ("ndarray", "Series", "Index", "DataFrame"):
        return "table" if getattr(value, "ndim", 1) > 1 else "sequence"
    return "model" if hasattr(value, "predict") or hasattr(value, "augment") else type(value).__name__


def _copy_of(variables: Names) -> Names:
    """Two names for one value stay so. The shell's own variables, and what cannot be copied, are shared."""
    copies, copied = dict(variables), dict[int, Any]()
    for name, value in variables.items():
        if _is_data(name, value):
            with suppress(Exception):
                copies[name] = copy.deepcopy(value, copied)
    return copies


def _can_be_written_out(value: Any) -> bool:
    """A blind change can make a list that holds itself, which would take hours."""
    pending, count = [[value]], 0
    while pending and count <= _MOST_LISTS:
        inner = [item for item in pending.pop() if isinstance(item, list | tuple | dict)]
        pending += [list(item.values() if isinstance(item, dict) else item) for item in inner]
        count += len(inner)
    return not pending


def _has_a_figure() -> bool:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return bool(pyplot and pyplot.get_fignums())


def _line_of(error: BaseException) -> int:
    """The line at which a top-level statement raised, counted from its start."""
    frames = traceback.walk_tb(error.__traceback__)
    return next((line for frame, line in frames if frame.f_code.co_filename == _FILE), 1)


def _line_in(statements: list[str], error: BaseException) -> int:
    """The line of the whole answer at which one of its functions raised."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        opening, above = f"def {frame.f_code.co_qualname.partition('.')[0]}(", 0
        for statement in statements if frame.f_code.co_filename == _FILE else []:
            if statement.startswith(opening):
                return above + line
            above += statement.count("\n") + 1
    return 0


@contextmanager
def _with_little_memory() -> Iterator[None]:
    if sys.platform != "linux":
        yield
        return
    import resource

    in_use = psutil.Process().memory_info().data
    usual, most = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (min(usual, in_use + _ROOM_FOR_A_CALL), most))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (usual, most))
