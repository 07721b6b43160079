"""Read a notebook's cells from any editor and format version, without trusting its structure."""

import json
from dataclasses import dataclass, field
from typing import Any

from autograder import files
from autograder.attachments import PASTED, data_urls

MAX_CELLS = 2_000
MAX_SOURCE_CHARACTERS = 5_000_000

_OTHER_FORMATS = {
    b"%pdf": "a PDF",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"pk\x03\x04": "an archive or an Office document",
    b"\x1f\x8b": "an archive that is not a zip",
    b"rar!": "an archive that is not a zip",
    b"7z\xbc": "an archive that is not a zip",
}


class Unreadable(Exception):
    """A file is not a notebook. The message follows the file's name."""


@dataclass(frozen=True)
class Cell:
    """What matters in a submitted cell. Its outputs earn nothing, though a marker may look at their `pictures`."""

    kind: str
    source: str
    id: str = ""
    grade_id: str = ""
    checksum: str = ""
    points: float | None = None
    attachments: dict[str, Any] = field(default_factory=dict)
    outputs: list[Any] = field(default_factory=list, compare=False)
    has_run: bool = field(default=False, compare=False)

    @property
    def worked(self) -> bool:
        """Whether the student's own run of it shows neither an error nor a failed check."""
        outputs = [_as(dict, output) for output in self.outputs]
        return self.has_run and not any("ename" in output or "✗" in str(output.get("text")) for output in outputs)

    @property
    def pictures(self) -> list[str]:
        """Those that the student's own run drew."""
        return [url for output in self.outputs for url in data_urls(_as(dict, output).get("data"))[:1]]


@dataclass(frozen=True)
class Notebook:
    """The cells that could be read, and how many could not."""

    cells: list[Cell]
    damaged: int = 0


def read_notebook(content: bytes) -> Notebook:
    """Parse a file's bytes, or raise Unreadable with the cause."""
    start = content[:200].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if not content.strip():
        raise Unreadable("is empty")
    for signature, kind in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise Unreadable(f"is {kind}, not a notebook")
    try:
        document = json.loads(content, strict=False)
    except (ValueError, RecursionError) as error:
        if not start.startswith(b"{"):
            raise Unreadable("is not a notebook") from None
        raise Unreadable(
            "is not saved as UTF-8" if isinstance(error, UnicodeError) else "is cut short or damaged"
        ) from None
    listed = _listed_cells(_as(dict, document))
    if not listed:
        raise Unreadable("has no notebook cells in it")
    if len(listed) > MAX_CELLS:
        raise Unreadable(f"has more than the limit of {MAX_CELLS:,} cells")
    cells = [cell for cell in map(_read_cell, listed) if cell]
    if sum(map(_text_length, cells)) > MAX_SOURCE_CHARACTERS:
        raise Unreadable(f"has more than the limit of {MAX_SOURCE_CHARACTERS:,} characters of code and text")
    work = [cell for cell in cells if cell.source.strip() != files.first_cell()]
    return Notebook(work, damaged=len(listed) - len(cells))


def _listed_cells(document: dict[str, Any]) -> list[Any]:
    if document.get("cells") is not None:
        return list(_as(list, document["cells"]))
    sheets = _as(list, document.get("worksheets"))  # format 3
    return [cell for sheet in sheets for cell in _as(list, _as(dict, sheet).get("cells"))]


def _text_length(cell: Cell) -> int:
    """Colab pastes a photo into the text, where it is no work to read."""
    return len(cell.source if cell.kind == "code" else PASTED.sub("", cell.source))


def _read_cell(raw: Any) -> Cell | None:
    cell = _as(dict, raw)
    source = cell.get("source", cell.get("input"))
    if isinstance(source, list) and all(isinstance(line, str) for line in source):
        source = "".join(source)
    kind = _as(str, cell.get("cell_type")).strip().lower()
    if not isinstance(source, str) or kind not in ("code", "markdown", "raw", "heading"):
        return None
    if kind == "heading":
        kind, source = "markdown", f"{'#' * min(6, _as(int, cell.get('level')))} {source}"
    tags = _as(dict, _as(dict, cell.get("metadata")).get("nbgrader"))
    return Cell(
        kind,
        source.encode(errors="replace").decode().replace("\r\n", "\n"),
        id=_as(str, cell.get("id")),
        grade_id=_as(str, tags.get("grade_id")),
        checksum=_as(str, tags.get("checksum")),
        points=points if isinstance(points := tags.get("points"), int | float) and abs(points) < 1e9 else None,
        attachments=_as(dict, cell.get("attachments")),
        outputs=_as(list, cell.get("outputs")),
        has_run=bool(cell.get("execution_count") or cell.get("outputs")),  # Colab keeps outputs longer than counts
    )


def _as(kind: type, value: Any) -> Any:
    """The value if it is of that type, else that type's empty value."""
    return value if isinstance(value, kind) else kind()
