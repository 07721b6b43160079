"""Our files are JSON with a format number, checked against their types when they are read."""

import json
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from autograder import files
from autograder.errors import AutograderError

FORMAT = 2  # the first release's files have no number, and are format 1

_adapter: Any = cache(TypeAdapter)


class DamagedFile(AutograderError):
    """A stored file is not what was written."""


def as_text(value: object) -> str:
    """A dataclass, as it is stored."""
    text = json.dumps({"format": FORMAT} | _as_json(value), default=_as_json, ensure_ascii=False)
    return text.encode(errors="replace").decode()


def _as_json(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return {name: getattr(value, name) for name in value.__dataclass_fields__}


def from_text[Kind](kind: type[Kind], text: str | bytes, where: object, oldest: int = FORMAT) -> Kind:
    """What `as_text` wrote. `oldest` is the first format in which it had today's shape."""
    try:
        document = json.loads(text)
        version = document.get("format", 1)
        if version > FORMAT:
            raise AutograderError(f"{where} was written by a newer classeval. Upgrade this one to read it.")
        if version < oldest:
            raise ValueError("no such file was written in that format")
        value: Kind = _adapter(kind).validate_python(document)
    except ValueError, TypeError, AttributeError, RecursionError:
        raise DamagedFile(f"{where} is damaged") from None
    return value


def write(path: Path, value: object) -> None:
    """Store a dataclass."""
    files.write(path, as_text(value))


def read[Kind](kind: type[Kind], path: Path, oldest: int = FORMAT) -> Kind | None:
    """What `write` stored there, if anything."""
    return from_text(kind, path.read_bytes(), path, oldest) if path.is_file() else None
