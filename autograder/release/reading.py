"""See a file as a curious reader would: inside archives, documents, notebooks and attachments, without the markup."""

import base64
import bz2
import gzip
import html
import io
import json
import logging
import lzma
import re
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

lazy import pypdf

from autograder.attachments import PASTED
from autograder.files import MB

MAX_DEPTH = 8
MAX_UNPACKED_MB = 2_000

_COMPRESSED = {b"\x1f\x8b": gzip.open, b"BZh91AY": bz2.open, b"\xfd7zXZ": lzma.open}
_CLOSED = (b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd")  # 7-Zip, RAR and Zstandard
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF")
_MARKUP = (".html", ".htm", ".xhtml", ".xml", ".svg")
_LINE_END = re.compile(r"</(?:\w+:)?(?:p|div|pre|li|tr|h\d)>|<(?:\w+:)?br\b[^<>]*>")
_TAG = re.compile(r"<[A-Za-z/!?][^<>]*>")


@dataclass(frozen=True)
class Sight:
    """One thing to be seen. `place` is the file's name, after those of any archives that hold it."""

    place: str
    text: str = ""
    picture: bytes = b""
    closed: str = ""  # why it could not be looked into


class Reader:
    """Looks through files, within one budget for all that it unpacks."""

    def __init__(self) -> None:
        self._room = MAX_UNPACKED_MB * MB

    def look(self, place: str, content: bytes, depth: int = 0) -> Iterator[Sight]:
        """All that a file shows. It is known by its content, whatever it is called."""
        try:
            if depth > MAX_DEPTH:
                raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
            for item in self._contents(place, content):
                yield from [item] if isinstance(item, Sight) else self.look(*item, depth + 1)
        except Exception as error:  # each format's library has errors of its own
            yield Sight(place, closed=str(error) or type(error).__name__)

    def _contents(self, place: str, content: bytes) -> Iterator[Sight | tuple[str, bytes]]:
        """What is in plain sight, and the files inside."""
        unpack = next((opener for start, opener in _COMPRESSED.items() if content.startswith(start)), None)
        if content.startswith(_CLOSED):
            raise ValueError("it is not a zip, tar, gzip, bzip2 or xz archive")
        if unpack:
            yield place, self._read(unpack(io.BytesIO(content)))  # type: ignore[operator]
        elif content.startswith(b"PK\x03\x04"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            for member in archive.infolist():
                yield f"{place}/{member.filename}".lstrip("/"), self._read(archive.open(member))
        elif content[257:262] == b"ustar":
            with tarfile.open(fileobj=io.BytesIO(content)) as tar:
                for entry in tar:
                    if entry.isfile() and (file := tar.extractfile(entry)):
                        yield f"{place}/{entry.name}", self._read(file)
        elif content.startswith(b"%PDF"):
            yield from _pdf_contents(place, content)
        elif content.startswith(_PICTURES):
            yield Sight(place, picture=content)
        else:
            yield from _text_contents(place, content)

    def _read(self, file: IO[bytes]) -> bytes:
        content = bytearray()
        while chunk := file.read(MB):
            content += chunk
            self._room -= len(chunk)
            if self._room < 0:
                raise ValueError(f"the handout unpacks to more than {MAX_UNPACKED_MB:,} MB")
        return bytes(content)


def _pdf_contents(place: str, content: bytes) -> Iterator[Sight | tuple[str, bytes]]:
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    document = pypdf.PdfReader(io.BytesIO(content))
    yield Sight(place, text="\n".join(page.extract_text() for page in document.pages))
    for name, versions in document.attachments.items():
        yield from ((f"{place}/{name}", version) for version in versions)


def _text_contents(place: str, content: bytes) -> Iterator[Sight | tuple[str, bytes]]:
    texts = [content.decode("utf-8-sig", errors="replace")]
    with suppress(ValueError):  # a notebook, or any other JSON
        texts = list(_strings(json.loads(content))) if b"{" in content[:100] else texts
    text = "\n".join(texts)
    for _, data in PASTED.findall(text):
        with suppress(ValueError):
            yield place, base64.b64decode(data)
    text = PASTED.sub("", text)
    yield Sight(place, text=text)
    if place.lower().endswith(_MARKUP) or "</" in text:
        yield Sight(place, text=html.unescape(_TAG.sub("", _LINE_END.sub("\n", text))))


def _strings(value: Any, key: str = "") -> Iterator[str]:
    """The text in JSON. A notebook splits its text into lists of lines, and stores a file under its type."""
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        value = "".join(value)
    if isinstance(value, str):
        is_file = re.fullmatch(r"(image|application)/[\w.+-]+", key) and re.fullmatch(r"[A-Za-z0-9+/=\n]+", value)
        yield f"data:{key};base64,{''.join(value.split())}" if is_file else value
    elif isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _strings(item, str(name))
