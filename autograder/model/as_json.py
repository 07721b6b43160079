"""Turn a dataclass into JSON text, and back again with its types checked."""

import json
from collections.abc import Collection
from datetime import datetime
from functools import cache
from typing import Any

from pydantic import TypeAdapter

_adapter: Any = cache(TypeAdapter)


def to_json(value: object, without: Collection[str] = ()) -> str:
    """The text for a dataclass. Unlike pydantic's own, it accepts the broken characters that a notebook can hold."""
    fields = {name: field for name, field in _as_plain(value).items() if name not in without}
    return json.dumps(fields, default=_as_plain, ensure_ascii=False).encode(errors="replace").decode()


def _as_plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return {name: getattr(value, name) for name in value.__dataclass_fields__}


def from_json[Kind](kind: type[Kind], text: str | bytes) -> Kind:
    """The dataclass that `to_json` wrote. Raises ValueError if the text is anything else."""
    value: Kind = _adapter(kind).validate_json(text)
    return value


def from_plain[Kind](kind: type[Kind], data: object) -> Kind:
    """The same, from JSON that has been parsed already."""
    value: Kind = _adapter(kind).validate_python(data)
    return value
