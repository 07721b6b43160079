"""The manual's examples run, and its links and options exist."""

import re
from pathlib import Path

import pytest
import typer

from autograder.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page):
    text = page.read_text("utf-8")
    assert [link for link in re.findall(r"\]\(([^)#:]+)\)", text) if not (page.parent / link).exists()] == []
    commands = typer.main.get_command(app).commands
    for name, rest in re.findall(r"(?m)(?:^|`)autograder ([a-z]+)([^`\n]*)", text):
        assert set(re.findall(r"--[\w-]+", rest)) <= {option for one in commands[name].params for option in one.opts}
    if page.name not in ("authoring.md", "forms.md"):  # theirs are notebooks' cells, with which other tests grade
        exec("import classeval as ce\n" + "\n".join(re.findall(r"(?s)```python\n(.*?)```", text)), {})
