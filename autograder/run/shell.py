"""An IPython shell that collects a cell's outputs in notebook form, with no kernel and no sockets."""

import ast
import base64
import builtins
import io
import re
import secrets
import sys
import traceback
from numbers import Real
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.run.habits import run_command

_KEPT_TYPES = ("text/plain", "text/html", "text/markdown", "image/png", "image/jpeg")
_REPORT_TYPE = "application/vnd.classeval.report+json"
_MOCKABLE = ("input", "print", "open", "_")  # builtins that tests replace on purpose
_CUT = "\n[The rest of this output was cut.]\n"


class Outputs:
    """One cell's outputs, within a budget. Errors, reports and the final value are always kept."""

    def __init__(self, index: int = 0, text_bytes: int = 0, rich_bytes: int = 0) -> None:
        self.index, self.text_left, self.rich_left = index, text_bytes, rich_bytes
        self.items: list[dict[str, Any]] = []
        self.frames: list[tuple[int, int]] = []  # the last error's (cell, line) pairs, outermost first

    def add_text(self, stream: str, text: str) -> None:
        """Add printed text."""
        if self.text_left <= 0 or not text:
            return
        kept = text[: self.text_left].encode(errors="replace")[: self.text_left]
        if not self.items or self.items[-1].get("name") != stream:
            self.items.append({"output_type": "stream", "name": stream, "text": ""})
            self.text_left -= 50
        self.text_left -= len(kept)
        self.items[-1]["text"] += kept.decode(errors="ignore") + (_CUT if self.text_left <= 0 else "")

    def add_data(self, output_type: str, data: dict[str, Any]) -> None:
        """Add something displayed."""
        kept = {_REPORT_TYPE: data[_REPORT_TYPE]} if _REPORT_TYPE in data else {}
        for kind in filter(data.__contains__, _KEPT_TYPES):
            content = base64.b64encode(data[kind]).decode() if isinstance(data[kind], bytes) else str(data[kind])
            content = content[:10_000] if kind == "text/plain" else content
            if len(content) + 100 <= self.rich_left or (kind, output_type) == ("text/plain", "execute_result"):
                kept[kind] = content
                self.rich_left -= len(content) + 100
        if kept:
            self.items.append({"output_type": output_type, "data": kept, "metadata": {}})

    def add_error(self, error: BaseException) -> None:
        """Add an exception, with the notebook's own lines as its traceback."""
        if sum(item["output_type"] == "error" for item in self.items) >= 10:
            return
        own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith("<cell ")]
        own = own[:1] + own[1:][-10:]
        self.frames = [(int(re.findall(r"\d+", frame.filename)[0]), frame.lineno or 0) for frame in own]
        name, message = type(error).__name__, _message(error)
        lines = [f"{frame.filename}, line {frame.lineno}:  {frame.line}"[:300] for frame in own]
        self.items.append(
            {"output_type": "error", "ename": name, "evalue": message, "traceback": [*lines, f"{name}: {message}"]}
        )


def _message(error: BaseException) -> str:
    try:
        return str(error)[:1000]
    except Exception:
        return ""


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: "Shell", name: str) -> None:
        self.shell, self.name = shell, name

    def write(self, text: str) -> int:
        self.shell.outputs.add_text(self.name, text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2  # both lead nowhere

    def close(self) -> None:
        pass


class _Publisher(DisplayPublisher):
    shell: Any

    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        self.shell.outputs.add_data("display_data", data)

    def clear_output(self, wait: bool = False) -> None:
        items = self.shell.outputs.items
        items[:] = [item for item in items if item["output_type"] == "error" or _REPORT_TYPE in item.get("data", {})]


class _Hook(DisplayHook):
    shell: Any

    def quiet(self) -> bool:
        return bool(self.semicolon_at_end_of_expression(self.shell.transformed))

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        self.shell.outputs.add_data("execute_result", format_dict)

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Compiler(CachingCompiler):
    index = 0

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return f"<cell {self.index} #{hash(raw_code) % 10**6}>"  # magics compile more than one text per cell


class _EndMarker(ast.NodeTransformer):
    """Makes the end of a test cell call `reach`: the evidence that the test really ran to its end."""

    def __init__(self) -> None:
        self.name = f"_end_{secrets.token_hex(8)}"
        self.planted = self.reached = False
        self.value: Any = None

    def reach(self, value: Any = None) -> Any:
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


class Shell(InteractiveShell):
    """Runs cells as Jupyter would, except that nothing waits for a person."""

    outputs = Outputs()
    transformed = ""
    in_test = False
    system = staticmethod(run_command)

    @classmethod
    def create(cls) -> "Shell":
        """The process's one shell."""
        config = Config({"HistoryManager": {"enabled": False}})
        return cls.instance(
            config=config, display_pub_class=_Publisher, displayhook_class=_Hook, compiler_class=_Compiler
        )

    def init_virtualenv(self) -> None:
        pass

    def ask_exit(self) -> None:
        pass

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> tuple[str, str]:
        return "inline", "inline"

    def debugger(self, force: bool = False) -> None:
        pass

    def showtraceback(self, *_: Any, **__: Any) -> None:
        if error := sys.exception():
            self.outputs.add_error(error)

    showsyntaxerror = showindentationerror = showtraceback

    def _format_exception_for_storage(self, *_: Any, **__: Any) -> dict[str, Any]:
        return {}  # IPython would spend a tenth of a second on a traceback for its history

    def transform_cell(self, raw_cell: str) -> str:
        self.transformed = (
            TransformerManager().transform_cell(raw_cell) if self.in_test else super().transform_cell(raw_cell)
        )
        return self.transformed

    def execute(self, source: str, outputs: Outputs, *, is_test: bool) -> None:
        """Run one cell, filling `outputs`. Whatever keeps a test from finishing leaves an error there."""
        self.outputs, self.in_test = outputs, is_test
        self.compile.index = outputs.index
        if is_test or not outputs.index or sys.stdout is sys.__stdout__:
            sys.stdout, sys.stderr = _Stream(self, "stdout"), _Stream(self, "stderr")
        originals, depth = vars(builtins).copy(), sys.getrecursionlimit()
        try:
            self._test(source) if is_test else self.run_cell(source, store_history=True)
        except BaseException as error:
            outputs.add_error(error)
        finally:
            builtins.__dict__.update({name: value for name, value in originals.items() if name not in _MOCKABLE})
            sys.setrecursionlimit(max(depth, sys.getrecursionlimit()))

    def _test(self, source: str) -> None:
        marker, theirs = _EndMarker(), (self.ast_transformers, self.ast_node_interactivity)
        self.ast_transformers, self.ast_node_interactivity = [marker], "last_expr"
        self.user_ns[marker.name] = marker.reach
        try:
            result = InteractiveShell.run_cell(self, source + "\n" if source.strip() else "pass", store_history=True)
        finally:
            self.ast_transformers, self.ast_node_interactivity = theirs
            self.user_ns.pop(marker.name, None)
        items = self.outputs.items
        if not (marker.reached and result.success) and all(item["output_type"] != "error" for item in items):
            self.outputs.add_error(result.error_in_exec or RuntimeError("The test did not run to its end."))
        if isinstance(marker.value, Real) and not self.displayhook.semicolon_at_end_of_expression(self.transformed):
            # The score must not depend on how the notebook has chosen to print numbers.
            items[:] = [item for item in items if item["output_type"] != "execute_result"]
            number = marker.value if isinstance(marker.value, bool) else float(marker.value)
            self.outputs.add_data("execute_result", {"text/plain": repr(number)})
