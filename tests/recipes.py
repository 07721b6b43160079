"""Read the recipes of docs/authoring.md, so that tests can follow them as written."""

import json
import re
import textwrap
from pathlib import Path

from support import code, markdown, tagged

GUIDE = (Path(__file__).parents[1] / "docs/authoring.md").read_text("utf-8")
TYPES = {
    "Read-only": {"locked": True},
    "Autograded answer": {"solution": True},
    "Autograder tests": {"grade": True, "locked": True},
    "Manually graded answer": {"grade": True, "solution": True},
}


def blocks(recipe):
    """Each block of a recipe: the words that introduce it, its language and its text."""
    section = re.search(rf"(?sm)^## {recipe}\n(.*?)^## ", GUIDE)[1]
    found = re.findall(r"(?s)(.*?)```(\w+)\n(.*?) *```", section)
    return [(words, language, textwrap.dedent(text).strip()) for words, language, text in found]


def cells_of(steps):
    cells = []
    for words, language, text in steps:
        cell = code(text) if language == "python" else markdown(text)
        if typed := re.search(r"\*\*(.+)\*\*, id `(\w+)`(?:, (\d) points)?", words):
            cell = tagged(cell, typed[2], **TYPES[typed[1]], **({"points": int(typed[3])} if typed[3] else {}))
        cells.append({"id": f"new{len(cells)}"} | cell)
    return cells


def with_changes(notebook, recipe):
    """Each change that a recipe shows, made in the one place where it applies."""
    text = json.dumps(notebook)
    for _, _, change in blocks(recipe):
        old, new = (json.dumps("\n".join(re.findall(rf"(?m)^[{sign}](.*)", change)))[1:-1] for sign in "-+")
        assert text.count(old) == 1
        text = text.replace(old, new)
    return json.loads(text)
