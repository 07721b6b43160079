"""Pictures in markdown cells. Jupyter keeps them beside the text, as attachments; Colab pastes them into it."""

import re
from typing import Any
from urllib.parse import unquote

from autograder import files

Attachments = dict[str, Any]  # by name, then base64 by type

_BITMAPS = ("image/png", "image/jpeg", "image/gif", "image/webp")
PASTED = re.compile(r"data:([\w.+-]+/[\w.+-]+);base64,([A-Za-z0-9+/=]++)")
_TARGET = r"""data:[\w.+/-]+;base64,[A-Za-z0-9+/=]++|attachment:(?:[^()"<>\n]|\([\w ]*\)){1,300}"""
_PICTURE = re.compile(
    rf"""!\[[^\[\]\n]{{0,300}}\]\(<?({_TARGET})>?(?: *"[^"\n]{{0,300}}")?\)"""
    rf"""|<img\b[^<>]{{0,300}}?src=["']({_TARGET})["'][^<>]{{0,300}}>"""
    r"|(data:image/[\w.+-]+;base64,[A-Za-z0-9+/=]++)"
)


def bitmaps_in(bundle: Any) -> dict[str, str]:
    """The bitmap pictures in an output or an attachment, as base64 by type."""
    found = {kind: bundle.get(kind) for kind in _BITMAPS} if isinstance(bundle, dict) else {}
    joined = {kind: "".join(map(str, data)) if isinstance(data, list) else data for kind, data in found.items()}
    return {
        kind: data
        for kind, data in joined.items()
        if isinstance(data, str) and re.fullmatch(r"[A-Za-z0-9+/=\n]+", data)
    }


def data_urls(bundle: Any) -> list[str]:
    """The same pictures, as a page would embed them."""
    return [f"data:{kind};base64,{''.join(data.split())}" for kind, data in bitmaps_in(bundle).items()]


def in_use(source: str, attachments: Attachments) -> Attachments:
    """The attachments that a text shows. Jupyter keeps the others in the file, unseen."""
    text = unquote(source)
    return {
        name: bundle
        for name, bundle in attachments.items()
        if re.search(rf"attachment:{re.escape(unquote(name))}(?![\w.-])", text)
    }


def embedded(source: str, attachments: Attachments) -> str:
    """The text with its attached pictures pasted into it, so that it can stand alone."""
    text, pictures = tidied(source, attachments)
    for name, bundle in pictures.items():
        text = text.replace(f"attachment:{name}", data_urls(bundle)[0])
    return text


def tidied(source: str, attachments: Attachments) -> tuple[str, Attachments]:
    """Every picture that a text shows as an attachment, written one way and named after its content."""
    kept: Attachments = {}

    def attach(found: re.Match[str]) -> str:
        target = (found[1] or found[2] or found[3]).strip()
        if pasted := PASTED.fullmatch(target):
            bundle = bitmaps_in({pasted[1].replace("jpg", "jpeg"): pasted[2]})
        else:
            name = target.removeprefix("attachment:")
            bundle = bitmaps_in(attachments.get(name) or attachments.get(unquote(name)))
        if not bundle:
            return "(a picture that cannot be shown)"
        name = files.digest(data_urls(bundle))[:12]
        kept[name] = bundle
        return f"![picture](attachment:{name})"

    return _PICTURE.sub(attach, source), kept
