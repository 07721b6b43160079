"""Writing files so that a kill at any moment leaves the old version or the new one, and fingerprinting content."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path, which takes the place of `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write(path: Path, content: str | bytes) -> None:
    """Write a whole file atomically, text as UTF-8."""
    with replacing(path) as draft:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def digest(pieces: Iterable[str | bytes]) -> str:
    """A fingerprint that changes when any piece does."""
    total = hashlib.sha256()
    for piece in pieces:
        total.update(hashlib.sha256(piece.encode(errors="replace") if isinstance(piece, str) else piece).digest())
    return total.hexdigest()


def files_under(folder: Path) -> dict[str, Path]:
    """The files of one of our own folders by relative path, without caches or hidden files."""
    found = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {name: path for name, path in found.items() if "__pycache__" not in name and "/." not in f"/{name}"}
