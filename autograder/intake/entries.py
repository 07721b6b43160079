"""List the files of a folder or a zip without unpacking it, refusing any that is unsafe or too large."""

import io
import os
import stat
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath

from autograder.errors import AutograderError
from autograder.files import MB
from autograder.model.submission import Entry

MAX_FILE_MB = 100
MAX_SUBMISSION_MB = 200
MAX_SUBMISSION_FILES = 2_000
MAX_ZIP_DEPTH = 3
MAX_PATH_DEPTH = 30
MAX_ENTRIES = 200_000

LEADS_OUTSIDE = "has a path that leads outside the submission"
_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "node_modules", "site-packages", "venv"}


class Damaged(Exception):
    """A zip, or a file in one, cannot be read."""


def list_entries(source: Path, skip: Path | None = None) -> list[Entry]:
    """The files of a folder (apart from the folder `skip`), the files of a zip, or the one file given."""
    if source.is_dir():
        return list(_walk(source, skip))
    if not source.is_file():
        raise AutograderError(f"There is no file or folder at {source}.")
    if source.suffix.lower() != ".zip":
        return [_on_disk(source.resolve(), PurePosixPath(source.name))]
    try:
        return _zip_entries(source, PurePosixPath())
    except Damaged as error:
        raise AutograderError(f"{source} cannot be read as a zip ({error}). Download it again.") from None


def folders_in(source: Path, skip: Path) -> list[str]:
    """The names of the folders directly inside one."""
    inside = [path for path in sorted(source.iterdir()) if path.is_dir() and not skip.is_relative_to(path.resolve())]
    return [str(_printable(path.name)) for path in inside if not _is_litter(path.name)]


def opened(entries: list[Entry]) -> list[Entry]:
    """One student's files with the contents of their zips added, and everything past the limits refused."""
    found: list[Entry] = []
    pending, room = [(entry, 0) for entry in _notebooks_first(entries)], MAX_SUBMISSION_MB * MB
    for entry, depth in pending:  # it grows as zips are opened
        if len(found) >= MAX_SUBMISSION_FILES:
            too_many = f"is past the limit of {MAX_SUBMISSION_FILES:,} files, as are any after it"
            return [*found, replace(entry, refused=too_many)]
        if not entry.refused and entry.size > room:
            entry = replace(entry, refused=f"takes the submission past its limit of {MAX_SUBMISSION_MB} MB")
        if not entry.refused:
            room -= entry.size
            try:
                entry = replace(entry, read=partial(bytes, entry.read()))
                pending += [(inner, depth + 1) for inner in _notebooks_first(_zipped_in(entry, depth))]
            except (Damaged, OSError) as error:
                entry = replace(entry, refused=f"cannot be opened ({getattr(error, 'strerror', None) or error})")
        found.append(entry)
    return found


def _notebooks_first(entries: list[Entry]) -> list[Entry]:
    """So that a heap of data files cannot crowd them out."""
    return sorted(entries, key=lambda entry: ".ipynb" not in entry.path.name.lower())


def _zipped_in(entry: Entry, depth: int) -> list[Entry]:
    """A zip may have been renamed as a notebook. An Office document is a zip too, and is left shut."""
    if entry.path.suffix.lower() not in (".zip", ".ipynb") or not entry.read().startswith(b"PK\x03\x04"):
        return []
    if depth == MAX_ZIP_DEPTH:
        raise Damaged(f"zips are nested more than {MAX_ZIP_DEPTH} deep")
    return [replace(inner, version=entry.version) for inner in _zip_entries(io.BytesIO(entry.read()), entry.path)]


def _is_litter(name: str) -> bool:
    if name.startswith(". "):  # a dot stands for the first name of a student who has none
        return False
    return (
        name.lower() in _LITTER
        or (name.startswith((".", "~$")) and name != "..")
        or name.endswith(("~", ":Zone.Identifier"))
    )


def _walk(folder: Path, skip: Path | None) -> Iterator[Entry]:
    for parent, folders, names in os.walk(folder):
        here = Path(parent)
        folders[:] = sorted(name for name in folders if not _is_litter(name) and (here / name).resolve() != skip)
        for name in sorted([*names, *(name for name in folders if (here / name).is_symlink())]):
            if not _is_litter(name):
                yield _on_disk(here / name, _printable((here / name).relative_to(folder).as_posix()))


def _on_disk(path: Path, name: PurePosixPath) -> Entry:
    status = path.lstat()
    is_plain = stat.S_ISREG(status.st_mode)
    refused = _refusal(name, status.st_size, is_plain=is_plain)
    return Entry(name, status.st_size, path.read_bytes, refused, on_disk=path if is_plain else None)


def inside_zip(entry: Entry) -> list[Entry]:
    """The files of a zip that was itself found among other files; none if it is not one, or cannot be read."""
    if entry.path.suffix.lower() != ".zip" or (entry.refused and not entry.on_disk):
        return []
    try:
        return _zip_entries(entry.on_disk or io.BytesIO(entry.read()), PurePosixPath())
    except Damaged, OSError:
        return []


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each method of compression has errors of its own
        raise Damaged(str(error) or type(error).__name__) from error


def _zip_entries(file: Path | io.BytesIO, inside: PurePosixPath) -> list[Entry]:
    with _unpacking():
        archive = zipfile.ZipFile(file)
    if len(archive.infolist()) > MAX_ENTRIES:
        raise Damaged(f"it has more than {MAX_ENTRIES:,} files")
    entries = {}
    for info in archive.infolist():
        name = _printable(info.filename.replace("\\", "/"))
        if name.parts and not info.is_dir() and not any(map(_is_litter, name.parts)):
            refused = _refusal(name, info.file_size, is_plain=not stat.S_ISLNK(info.external_attr >> 16))
            path = inside / name.relative_to(name.anchor)
            entries[path] = Entry(path, info.file_size, partial(_unzip, archive, info), refused, zipped=_date(info))
    return list(entries.values())


def _date(info: zipfile.ZipInfo) -> datetime | None:
    try:
        return datetime(*info.date_time)
    except ValueError:  # some programs write zeros
        return None


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with _unpacking(), archive.open(info) as file:
        return file.read(info.file_size + 1)  # a bounded read, in case the stated size is a lie


def _printable(name: str) -> PurePosixPath:
    return PurePosixPath("".join(letter if letter >= " " else "?" for letter in name.encode(errors="replace").decode()))


def _refusal(name: PurePosixPath, size: int, *, is_plain: bool) -> str:
    names_a_drive = name.parts[0][1:] == ":"
    if name.is_absolute() or names_a_drive or ".." in name.parts:
        return LEADS_OUTSIDE
    if len(name.parts) > MAX_PATH_DEPTH or any(len(part.encode()) > 255 for part in name.parts):
        return "has a path that is too long"
    if not is_plain:
        return "is a link or a device, not a file"
    return f"is larger than the limit of {MAX_FILE_MB} MB" if size > MAX_FILE_MB * MB else ""
