"""An IPython shell that collects a cell's outputs in notebook form, with no kernel and no sockets."""

import ast
import builtins
import dis
import io
import sys
import traceback
from collections.abc import Collection
from types import CodeType
from typing import Any, Self

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList

from autograder.sandbox.worker import habits, keeping, probing, setbacks
from autograder.sandbox.worker.ipython_hooks import HeadlessShell, Transformer
from autograder.sandbox.worker.messages import OwnValue
from autograder.sandbox.worker.outputs import TEST_FAILED, Outputs, cell_of, message_of
from autograder.sandbox.worker.testing import Complaint, EndMarker, OwnImports, as_score
from autograder.sandbox.worker.trials import Trials

_MOCKABLE = ("input", "print", "open", "_")  # builtins that tests replace on purpose


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: Shell, name: str) -> None:
        self.shell, self.name = shell, name

    def write(self, text: str) -> int:
        self.shell.outputs.add_text(self.name, text)
        if self.shell.complaint:
            self.shell.complaint.hear(self.name, text, sys._getframe().f_back)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2  # both lead nowhere

    def close(self) -> None:
        pass


class Shell(HeadlessShell):
    """Runs cells as Jupyter would, except that nothing waits for a person and a setback does not end a cell."""

    complaint: Complaint | None = None  # while a test runs
    trials: Trials | None = None  # of the answer since the last start
    skips_setbacks = False
    scratch = "\0"
    given_files: Collection[str] = ()  # the instructor's, among the files in `scratch`
    _shows_values = True
    _students_cells: set[int]
    _skipped_names: set[str]
    _first_variables: dict[str, Any] | None = None
    display_formatter: Any

    @classmethod
    def create(cls) -> Self:
        shell = super().create()
        shell._students_cells, shell._skipped_names = set(), set()
        vars(builtins)[setbacks.NOTICE] = shell._notice_denial
        return shell

    def transform_cell(self, raw_cell: str) -> str:
        self.transformed = (
            Transformer().transform_cell(raw_cell) if self.complaint else super().transform_cell(raw_cell)
        )
        return self.transformed

    def transform_ast(self, node: ast.Module) -> ast.Module:
        node = super().transform_ast(node)
        if "except" in self.transformed:
            node = ast.fix_missing_locations(setbacks.NoticeDenials().visit(node))
        return node

    def system(self, command: str) -> None:
        """IPython's `!command`."""
        for chunk in self._command_output(self.var_expand(command, depth=1)):
            sys.stdout.write(chunk)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        """IPython's `lines = !command`."""
        text = "".join(self._command_output(self.var_expand(cmd, depth=depth + 1)))
        return SList(text.splitlines()) if split else text

    def _command_output(self, command: str) -> Any:
        for chunk in habits.run_command(command, self.user_ns):
            if setbacks.DENIAL.search(chunk):
                self.outputs.add_setback(traceback.extract_stack(), "denied", skipped=False)
            yield chunk

    def _notice_denial(self) -> None:
        if setbacks.is_denial_being_handled():
            self.outputs.add_setback(traceback.extract_stack(), "denied", skipped=False)

    def notice_error_in_call(self, error: BaseException) -> None:
        """classeval's checks catch what a student's function raises, and pass it on here."""
        if cause := setbacks.cause_of(error):
            self.outputs.add_setback(traceback.extract_stack(), cause, skipped=False)

    async def run_code(self, code_obj: CodeType, result: Any = None, *, async_: bool = False) -> bool:
        """IPython runs each top-level statement through here, and ends the cell at the first that gives True."""
        shown = len(self.outputs.items)
        failed = await super().run_code(code_obj, result, async_=async_)
        error = result.error_in_exec if failed and result and self.skips_setbacks else None
        if error is None:
            return bool(failed)
        is_knock_on = isinstance(error, NameError) and error.name in self._skipped_names
        if not (cause := "knock-on" if is_knock_on else setbacks.cause_of(error)):
            return True
        self._skipped_names |= {one.argval for one in dis.get_instructions(code_obj) if one.opname == "STORE_NAME"}
        self.outputs.items[shown:] = [item for item in self.outputs.items[shown:] if item["output_type"] != "error"]
        self.outputs.add_text("stderr", f"[Skipped a statement: {type(error).__name__}: {message_of(error)}]\n")
        self.outputs.add_setback(traceback.extract_tb(error.__traceback__), cause, skipped=True)
        result.error_in_exec = None
        return False

    def start_over(self, kept: dict[str, str], own: dict[str, OwnValue]) -> None:
        """Forget every variable but these kept ones, to replay part of the reference."""
        self._first_variables = self._first_variables or dict(self.user_ns)
        self.trials = None
        self.user_ns.clear()
        self.user_ns.update(self._first_variables | {name: keeping.unpack(value) for name, value in kept.items()})
        self.user_ns[keeping.OWN_VALUES] = keeping.OwnValues(self.user_ns, own)
        self.user_ns[probing.PROBING] = probing.Probing(self.user_ns)

    def show_values(self, is_wanted: bool) -> None:
        """Whether values are shown as more than plain text. Drawing is most of the work of a cell with a figure."""
        if is_wanted != self._shows_values:
            self._shows_values = is_wanted
            self.display_formatter.active_types = self.display_formatter.format_types if is_wanted else ["text/plain"]

    def execute(
        self, source: str, outputs: Outputs, *, author: str = "", is_test: bool = False, imports: str = ""
    ) -> None:
        """Run one cell, filling `outputs`. `author` is "student" or "instructor", or nothing for the grader's own code."""
        self.outputs, self.skips_setbacks = outputs, bool(author) and not is_test
        self.complaint = Complaint(self._is_students) if is_test else None
        self.compile.index = outputs.index
        if author == "student":
            self._students_cells.add(outputs.index)
        if is_test or not outputs.index or sys.stdout is sys.__stdout__:
            sys.stdout, sys.stderr = _Stream(self, "stdout"), _Stream(self, "stderr")
        originals, depth = vars(builtins).copy(), sys.getrecursionlimit()
        try:
            if self.complaint:
                self._test(source, self.complaint, OwnImports(imports))
            else:
                self.run_cell(source, store_history=True)
        except BaseException as error:
            outputs.add_error(error)
        finally:
            builtins.__dict__.update({name: value for name, value in originals.items() if name not in _MOCKABLE})
            sys.setrecursionlimit(max(depth, sys.getrecursionlimit()))

    def _is_students(self, file: str) -> bool:
        return cell_of(file) in self._students_cells or (file.startswith(self.scratch) and file not in self.given_files)

    def _test(self, source: str, complaint: Complaint, imports: OwnImports) -> None:
        """Whatever keeps a test from passing leaves an error in the outputs."""
        marker, theirs, outputs = EndMarker(), (self.ast_transformers, self.ast_node_interactivity), self.outputs
        self.ast_transformers = [imports, marker] if imports.variables else [marker]
        self.ast_node_interactivity = "last_expr"
        self.user_ns.update(imports.variables | {marker.name: marker.reach})
        try:
            result = InteractiveShell.run_cell(self, source + "\n" if source.strip() else "pass", store_history=True)
        finally:
            self.ast_transformers, self.ast_node_interactivity = theirs
            self.user_ns.pop(marker.name, None)
        if result.error_in_exec:
            self._notice_error_in_test(result.error_in_exec)
        if not (marker.reached and result.success) and not outputs.has_error:
            outputs.add_error(result.error_in_exec or RuntimeError("The test did not run to its end."))
        if complaint.text.strip() and not outputs.has_error:
            outputs.add_failure(TEST_FAILED, complaint.text.strip(), complaint.frames)
        if setbacks.DENIAL.search(complaint.text + complaint.report):
            outputs.add_setback(complaint.frames, "denied", skipped=False)
        score = as_score(marker.value)
        if score is not None and not self.displayhook.semicolon_at_end_of_expression(self.transformed):
            # The score must not depend on how the notebook has chosen to print numbers.
            outputs.items[:] = [item for item in outputs.items if item["output_type"] != "execute_result"]
            outputs.add_data("execute_result", {"text/plain": repr(score)})

    def _notice_error_in_test(self, error: BaseException) -> None:
        """In a test's own lines, a missing file or a failed program is how it finds that the work was not done."""
        cause, frames = setbacks.cause_of(error), traceback.extract_tb(error.__traceback__)
        if cause in ("denied", "import", "disk") or (cause and any(self._is_students(one.filename) for one in frames)):
            self.outputs.add_setback(frames, cause, skipped=False)
