"""Make a notebook safe to show in Formgrader, which renders markdown and outputs as HTML with scripts enabled."""

import re

import nh3

from autograder.attachments import bitmaps_in, tidied
from autograder.model.assignment import Json

# An invisible character. After "<" it keeps a tag from being a tag, in prose, code spans and maths alike.
_JOINER = "\u2060"
_ACTIVE = re.compile(
    r"<(?=[A-Za-z/!?])"  # a tag
    r"|!(?=\[)"  # a picture
    r"|\](?=[(:])(?![(:] ?(?:https?://|attachment:))"  # a link to anything but a web page
    r"|\\(?=href|style|class|cssId|unicode|require)"  # MathJax's ways to reach the page
)
_ATTACHED = re.compile(r"!\[[\w .,()-]*\]\(attachment:([\w.-]+)\)")


def clean_markdown(source: str, attachments: Json) -> tuple[str, Json]:
    """The text with its HTML, script links and outside images turned into plain text, and the pictures that it keeps."""
    source, pictures = tidied(source, attachments)
    allowed = {found.start() for found in _ATTACHED.finditer(source) if found[1] in pictures}
    return _ACTIVE.sub(lambda found: found[0] + _JOINER * (found.start() not in allowed), source), pictures


def as_typed(source: str) -> str:
    """Undo `clean_markdown`, for a page that escapes text itself."""
    return source.replace(_JOINER, "")


def clean_outputs(outputs: list[Json]) -> list[Json]:
    """Only text, pictures, and HTML that cannot run or load anything."""
    cleaned = [
        output | {"data": _clean_data(output["data"]), "metadata": {}} if "data" in output else output
        for output in outputs
    ]
    return [output for output in cleaned if output.get("data", True)]


def _clean_data(data: Json) -> Json:
    kept = bitmaps_in(data)
    if isinstance(text := data.get("text/markdown", data.get("text/plain")), str):
        kept["text/plain"] = text
    if isinstance(html := data.get("text/html"), str):
        kept["text/html"] = nh3.clean(
            html.encode(errors="replace").decode(), tags=nh3.ALLOWED_TAGS - {"img", "area", "map"}
        )
    return kept
