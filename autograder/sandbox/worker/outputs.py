"""What a worker collects from one cell."""

import base64
import re
import runpy
import traceback
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_CLASSEVAL = getattr(find_spec("classeval"), "origin", "")
# Importing it would load pandas, which an ordinary assignment does without.
REPORT_TYPE: str = runpy.run_path(str(Path(_CLASSEVAL).with_name("checks") / "mime.py"))["REPORT_TYPE"]
TEST_FAILED = "TestFailed"  # the name of the error that stands for a failure which a test only printed
_KEPT_TYPES = ("text/plain", "text/html", "text/markdown", "image/png", "image/jpeg")
_CUT = "\n[The rest of this output was cut.]\n"


def cell_file(index: int, source: str) -> str:
    """The file name that a cell's code is compiled under. Magics compile more than one text for a cell."""
    return f"<cell {index} #{hash(source) % 10**6}>"


def cell_of(file: str) -> int | None:
    """The cell that such a file name belongs to."""
    return int(found[1]) if (found := re.match(r"<cell (\d+) ", file)) else None


def in_cells(frames: Iterable[traceback.FrameSummary]) -> list[traceback.FrameSummary]:
    """The frames that are in the notebook's own code."""
    return [frame for frame in frames if cell_of(frame.filename) is not None]


def message_of(error: BaseException) -> str:
    """An exception's text. The exception is the student's, and may fail to give one."""
    try:
        return str(error)[:1000]
    except Exception:
        return ""


class Outputs:
    """One cell's outputs, within a budget. Errors, reports and the final value are always kept."""

    def __init__(self, index: int = 0, text_bytes: int = 0, rich_bytes: int = 0) -> None:
        self.index, self.text_left, self.rich_left = index, text_bytes, rich_bytes
        self.items: list[dict[str, Any]] = []
        self.frames: list[tuple[int, int]] = []  # the last error's (cell, line) pairs, outermost first
        self.setbacks: set[tuple[int, str, bool]] = set()  # (line, cause, whether its statement was skipped)

    @property
    def has_error(self) -> bool:
        """Whether any error has been shown."""
        return any(item["output_type"] == "error" for item in self.items)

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
        kept = {REPORT_TYPE: data[REPORT_TYPE]} if REPORT_TYPE in data else {}
        for kind in filter(data.__contains__, _KEPT_TYPES):
            content = base64.b64encode(data[kind]).decode() if isinstance(data[kind], bytes) else str(data[kind])
            content = content[:10_000] if kind == "text/plain" else content
            if len(content) + 100 <= self.rich_left or (kind, output_type) == ("text/plain", "execute_result"):
                kept[kind] = content
                self.rich_left -= len(content) + 100
        if kept:
            self.items.append({"output_type": output_type, "data": kept, "metadata": {}})

    def add_error(self, error: BaseException) -> None:
        """Add an exception."""
        self.add_failure(type(error).__name__, message_of(error), traceback.extract_tb(error.__traceback__))

    def add_failure(self, name: str, message: str, frames: Iterable[traceback.FrameSummary]) -> None:
        """Add an error, with the notebook's own lines as its traceback."""
        if sum(item["output_type"] == "error" for item in self.items) >= 10:
            return
        own = in_cells(frames)
        own = own[:1] + own[1:][-10:]
        self.frames = [(cell_of(frame.filename) or 0, frame.lineno or 0) for frame in own]
        lines = [f"{frame.filename}, line {frame.lineno}:  {frame.line}"[:300] for frame in own]
        self.items.append(
            {"output_type": "error", "ename": name, "evalue": message, "traceback": [*lines, f"{name}: {message}"]}
        )

    def add_setback(self, frames: Iterable[traceback.FrameSummary], cause: str, *, skipped: bool) -> None:
        """Record that this machine got in the way of the statement at the top of `frames`."""
        own = in_cells(frames)
        self.setbacks.add(((own[0].lineno or 0) if own else 0, cause, skipped))
