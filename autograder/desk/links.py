"""The secret in each marker's link. It is kept, so that an open page goes on working after a restart."""

import getpass
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from autograder import files
from autograder.errors import AutograderError
from autograder.model.as_json import from_json, to_json

DEFAULT_PORT = 8912
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Marker:
    """Whoever has one link. Only the instructor's may publish, or read the class report."""

    name: str
    secret: str
    is_instructor: bool = False


@dataclass
class Links:
    """Every secret that has been given out, and the port that the links named."""

    port: int = DEFAULT_PORT
    instructor: str = field(default_factory=lambda: secrets.token_urlsafe(18))
    markers: dict[str, str] = field(default_factory=dict)

    def admit(self, names: list[str]) -> list[Marker]:
        """The instructor, and then these markers. Nobody else's link works in this run."""
        names = list(dict.fromkeys(" ".join(name.split()) for name in names))
        if not all(0 < len(name) <= _LONGEST_NAME for name in names):
            raise AutograderError(f"A marker's name must have from 1 to {_LONGEST_NAME} characters.")
        others = [Marker(name, self.markers.setdefault(name, secrets.token_urlsafe(18))) for name in names]
        return [Marker(_own_name(), self.instructor, is_instructor=True), *others]


def _own_name() -> str:
    try:
        return getpass.getuser()
    except OSError, KeyError:
        return "the instructor"


def load_links(state: Path) -> Links:
    """New ones if the file is missing or damaged."""
    try:
        return from_json(Links, (state / "links.json").read_bytes())
    except FileNotFoundError, ValueError:
        return Links()


def save_links(state: Path, links: Links) -> None:
    """They are kept outside the record, so that deleting this file replaces them all."""
    files.write(state / "links.json", to_json(links))
