"""IPython with no terminal, kernel or screen. These overrides lean on its insides, so tests/test_hooks.py watches them."""

import re
import sys
from contextlib import nullcontext
from typing import Any, Self

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.sandbox.worker.outputs import REPORT_TYPE, Outputs, cell_file

_MAY_BE_SPECIAL = re.compile(r"(^|=)\s*[%!,;/\\]|\?")  # in one line


class Transformer(TransformerManager):
    """Turns magics into Python. Looking for them token by token is slow, and most cells plainly have none."""

    def do_token_transforms(self, lines: list[str]) -> list[str]:
        return list(super().do_token_transforms(lines)) if any(map(_MAY_BE_SPECIAL.search, lines)) else lines


class _Publisher(DisplayPublisher):
    shell: Any

    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        self.shell.outputs.add_data("display_data", data)

    def clear_output(self, wait: bool = False) -> None:
        items = self.shell.outputs.items
        items[:] = [item for item in items if item["output_type"] == "error" or REPORT_TYPE in item.get("data", {})]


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
        return cell_file(self.index, raw_code)


class HeadlessShell(InteractiveShell):
    """All that it would show goes into `outputs`."""

    outputs = Outputs()
    transformed = ""  # the running cell, with its magics turned into Python

    @classmethod
    def create(cls) -> Self:
        """The process's one shell."""
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(
            config=config, display_pub_class=_Publisher, displayhook_class=_Hook, compiler_class=_Compiler
        )
        shell.input_transformer_manager = Transformer()
        return shell

    def init_virtualenv(self) -> None:
        pass

    def should_run_async(self, raw_cell: str, **options: Any) -> bool:
        """IPython compiles the cell to find out, which most cells do not need."""
        is_possible = "await" in self.transformed or "async" in self.transformed
        return is_possible and bool(super().should_run_async(raw_cell, **options))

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

    def _tee(self, channel: str) -> Any:
        return nullcontext()  # IPython would keep all that is ever printed, however little of it we do

    def _format_exception_for_storage(self, *_: Any, **__: Any) -> dict[str, Any]:
        return {}  # IPython would spend a tenth of a second on a traceback for its history
