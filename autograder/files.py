"""Writing files so that a kill at any moment leaves the old version or the new one, and fingerprinting content."""

import hashlib
import importlib.util
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
MB = 2**20


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path, which takes the place of `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)
    try:
        yield draft
        make_writable(path)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write(path: Path, content: str | bytes) -> None:
    """Write a whole file atomically, text as UTF-8."""
    with replacing(path) as draft:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def make_writable(path: Path) -> None:
    """nbgrader leaves its files read-only, and Windows will not replace or remove such a file."""
    _add_mode(path, stat.S_IWUSR)


def let_group_write(path: Path) -> None:
    """Let a file's group change it. What is later made in a folder gets that folder's group."""
    _add_mode(path, stat.S_IRWXG | stat.S_ISGID if path.is_dir() else stat.S_IRGRP | stat.S_IWGRP)


def close_to_others(path: Path, *, group_too: bool) -> None:
    """Take every right from other users. For a folder, that keeps them from all that is in it."""
    bits = stat.S_IRWXO | (stat.S_IRWXG if group_too else 0)
    with suppress(FileNotFoundError, PermissionError):
        if (mode := path.stat().st_mode) & bits:
            path.chmod(mode & ~bits)


def _add_mode(path: Path, bits: int) -> None:
    with suppress(FileNotFoundError, PermissionError):  # only its owner can change a file's mode
        mode = path.lstat().st_mode
        if mode & bits != bits:
            path.chmod(mode | bits)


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


def classeval_folders() -> tuple[Path, Path]:
    """The package and its tables, found without importing pandas."""
    spec = importlib.util.find_spec("classeval")
    package = Path(spec.origin if spec and spec.origin else "").resolve().parent
    return package, package / "data" if (package / "data").is_dir() else package.parent / "data"


def classeval_files() -> dict[str, Path]:
    """The students' package, with its tables beside it."""
    package, data = classeval_folders()
    code = {f"classeval/{name}": path for name, path in files_under(package).items() if not name.startswith("data/")}
    return code | {f"data/{name}": path for name, path in files_under(data).items()}


def lessons() -> list[Path]:
    """The lessons in order, and then their glossary. A wheel carries them inside this package, and a checkout beside it."""
    folder = PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent / "notebooks"
    return [*sorted(folder.glob("[0-9]*.ipynb")), folder / "glossary.ipynb"]


@cache
def first_cell() -> str:
    """The code that the handout puts at the top of each notebook, to find the package."""
    return (PACKAGE / "release" / "first_cell.py").read_text("utf-8").strip()


@cache
def own_code() -> str:
    """A fingerprint of this package's code and templates."""
    return digest(
        path.read_bytes() for path in files_under(PACKAGE).values() if path.suffix in (".py", ".html", ".css")
    )
