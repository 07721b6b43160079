"""The lessons as a small web site, and their hand calculations as a worksheet to print. No kernel or network is needed."""

import re
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from autograder.attachments import data_urls
from autograder.model.assignment import Json
from autograder.publish import markup
from autograder.publish.pages import pages
from autograder.store.autograded import read_cells
from classeval.exercises import Exercise, exercise

_GUESS = "**Guess first.**"
_EXERCISE = re.compile(r"### Exercise (\d+\.\d+):")


@dataclass(frozen=True)
class Lesson:
    """One of our own notebooks, with its saved outputs."""

    page: str
    cells: list[Json]

    @classmethod
    def read(cls, path: Path) -> Lesson:
        """From its .ipynb file."""
        return cls(f"{path.stem}.html", read_cells(path) or [])

    @property
    def title(self) -> str:
        """Its first heading."""
        return str(self.cells[0]["source"]).partition("\n")[0].removeprefix("# ")


def site(lessons: list[Lesson]) -> dict[str, str]:
    """Each page, by its file name."""
    written = {"index.html": pages.get_template("lesson.html").render(lessons=lessons, lesson=None)}
    for lesson in lessons:
        shown = [_shown(cell, before, lessons) for before, cell in zip([{}, *lesson.cells], lesson.cells, strict=False)]
        written[lesson.page] = pages.get_template("lesson.html").render(lessons=lessons, lesson=lesson, cells=shown)
    return written


def _shown(cell: Json, before: Json, lessons: list[Lesson]) -> Json:
    """An exercise's check needs a kernel, so only its hint and its solution stay, both folded."""
    source, shown = cell["source"], {"source": Markup(), "outputs": [], "is_folded": False, "exercise": None}
    if cell["cell_type"] != "code":
        return shown | {
            "source": Markup() if cell["id"] == "own-choice" else markup.own_prose(_linked(source, lessons))
        }
    if asked := _exercise_in(before):
        to_complete = source[: source.index("ce.exercise(")].strip()
        return shown | {"source": markup.code(to_complete) if to_complete else Markup(), "exercise": asked}
    outputs = [Markup().join(map(_output, cell["outputs"]))]
    return shown | {"source": markup.code(source), "outputs": outputs, "is_folded": _GUESS in before.get("source", "")}


def _exercise_in(cell: Json) -> Exercise | None:
    found = _EXERCISE.match(cell.get("source", ""))
    return exercise(found[1]) if found else None


def _linked(text: str, lessons: list[Lesson]) -> str:
    """Links to notebooks lead to their pages. One to the homework, which has none, becomes plain words."""
    known = {lesson.page for lesson in lessons}
    return re.sub(
        r"\[([^\]]+)\]\(([\w-]+)\.ipynb\)",
        lambda link: f"[{link[1]}]({link[2]}.html)" if f"{link[2]}.html" in known else link[1],
        text,
    )


def _output(output: Json) -> Markup:
    data = output.get("data", {})
    if "text/html" in data:  # our own, with the explorer's script and the folded solutions
        return Markup('<div class="scrolls">{}</div>').format(Markup("".join(data["text/html"])))
    if pictures := data_urls({kind: "".join(content) for kind, content in data.items()}):
        described = output["metadata"].get("image/png", {})
        return Markup('<img src="{}" alt="{}" width="{}">').format(
            pictures[0], described.get("alt", ""), described.get("width", "")
        )
    return markup.output(output)


def worksheet(lessons: list[Lesson], *, with_key: bool) -> str:
    """The exercises that are tagged "by-hand", with room for the working or with their solutions."""
    problems = [
        (markup.own_prose(cell["source"]), _exercise_in(cell))
        for lesson in lessons
        for cell in lesson.cells
        if "by-hand" in cell["metadata"].get("tags", [])
    ]
    return pages.get_template("worksheet.html").render(problems=problems, with_key=with_key)
