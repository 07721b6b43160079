"""Bring a zip up to date, making only the files that have changed."""

import time
import zipfile
import zlib
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from autograder import files


@dataclass(frozen=True)
class Member:
    """A file to be in the zip. `made_from` changes whenever its content would, and is kept as its comment there."""

    name: str
    made_from: str
    make: Callable[[], bytes]


def update_zip(path: Path, members: list[Member]) -> None:
    """Afterwards it holds these files and no others."""
    listing = _listing(path)
    if listing == [(member.name, member.made_from) for member in members]:
        return
    with files.replacing(path) as draft, ExitStack() as stack:
        old = stack.enter_context(zipfile.ZipFile(path)) if listing else None
        earlier = {entry.comment.decode(): entry for entry in old.infolist()} if old else {}
        new = stack.enter_context(zipfile.ZipFile(draft, "w"))
        packer = stack.enter_context(ThreadPoolExecutor(1))  # compresses one file while the next is being made
        packed: Future[None] | None = None
        for member in members:
            content = b""
            if old and member.made_from in earlier:
                with suppress(zipfile.BadZipFile, zlib.error, EOFError):
                    content = old.read(earlier[member.made_from])
            content = content or member.make()
            entry = zipfile.ZipInfo(member.name, time.localtime()[:6])
            entry.comment, entry.external_attr = member.made_from.encode(), 0o644 << 16
            if packed:
                packed.result()
            packed = packer.submit(new.writestr, entry, content, zipfile.ZIP_DEFLATED, 1)
        if packed:
            packed.result()


def _listing(path: Path) -> list[tuple[str, str]] | None:
    try:
        with zipfile.ZipFile(path) as archive:
            return [(entry.filename, entry.comment.decode()) for entry in archive.infolist()]
    except OSError, ValueError, zipfile.BadZipFile:
        return None
