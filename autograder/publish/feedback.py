"""One self-contained page per student. It is made from the student's own cells and never from a test or a rubric."""

import io
import json
import re
import zipfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from autograder import files
from autograder.attachments import data_urls, tidied
from autograder.lms import canvas
from autograder.model.assignment import Assignment, Json, Slot
from autograder.model.grade import Grade, QuestionGrade
from autograder.publish.archive import Member, update_zip
from autograder.publish.pages import pages
from autograder.store import autograded
from autograder.store.clean import as_typed
from autograder.store.folder import Store

_markdown = MarkdownIt("js-default")  # this preset escapes HTML and refuses script links
_LONGEST_PROSE = 20_000  # characters


def _picture(_renderer: object, tokens: list[Token], index: int, _options: object, pictures: Json) -> str:
    """Only a picture that came with the notebook is shown, so that a page loads nothing."""
    urls = data_urls(pictures.get(str(tokens[index].attrs["src"]).removeprefix("attachment:")))
    return f'<img src="{urls[0]}" alt="Your picture">' if urls else "(a picture that cannot be shown)"


_markdown.add_render_rule("image", _picture)


@dataclass(frozen=True)
class _Section:
    number: int
    title: str
    slot: Slot
    mark: QuestionGrade
    reread: str
    cells: list[Json]
    shares_answer: bool

    @property
    def lost(self) -> bool:
        return self.mark.counts and self.mark.score < self.slot.points


def write_feedback(path: Path, store: Store, assignment: Assignment, grades: list[Grade]) -> list[str]:
    """Feedback for everyone who has a result, as their LMS wants it. A line for anyone whom it cannot reach."""
    wanted, unreachable = [], []
    for grade in filter(lambda one: one.result, grades):
        person = grade.person
        name = person.feedback_path or f"{person.id}.html"
        if kind := canvas.feedback_format(name) if person.lms == canvas.NAME else "html":
            make = partial(_made, kind, store, assignment, grade)
            wanted.append(Member(name, _made_from(grade, assignment, kind), make))
        else:
            unreachable.append(f"{person.label} uploaded no notebook, so Canvas cannot take their feedback.")
    update_zip(path, wanted)
    return unreachable


def _made(kind: str, store: Store, assignment: Assignment, grade: Grade) -> bytes:
    return _FORMATS[kind]({"assignment": assignment, "grade": grade, "sections": _sections(store, assignment, grade)})


def _made_from(grade: Grade, assignment: Assignment, kind: str) -> str:
    """A hash of all that a page shows. The work and the findings are in the autograded notebooks."""
    questions = [(one.score, one.pending, one.excused, one.comment) for one in grade.questions.values()]
    overall = grade.person.label, grade.status, grade.total, grade.penalty, grade.student_notes
    notebooks = grade.result.notebooks if grade.result else {}
    return files.digest([files.own_code(), assignment.digest, kind, repr([overall, questions, notebooks])])


def _as_page(content: Json) -> bytes:
    return pages.get_template("feedback.html").render(content).encode(errors="replace")


def _as_zip(content: Json) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("feedback.html", _as_page(content))
    return packed.getvalue()


def _as_notebook(content: Json) -> bytes:
    parts: Any = pages.get_template("feedback_parts.html").make_module(content)
    blocks = [parts.summary(), *map(parts.question, content["sections"])]
    # As one line with no maths signs, a block stays HTML and none of it is read as markdown.
    sources = [re.sub(r"[\n$\\`]", lambda found: f"&#{ord(found[0])};", f"<div>{block}</div>") for block in blocks]
    cells = [{"cell_type": "markdown", "metadata": {}, "source": source} for source in sources]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}  # without one, JupyterLab asks for it
    return json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}).encode()


_FORMATS = {"html": _as_page, "zip": _as_zip, "ipynb": _as_notebook}


def _sections(store: Store, assignment: Assignment, grade: Grade) -> list[_Section]:
    sections: list[_Section] = []
    for master in assignment.masters if grade.attempt and grade.questions else []:
        assert grade.attempt
        cells = autograded.read_cells(store.notebook_path(grade.person, grade.attempt, master.name))
        work, previous = autograded.work_by_question(cells or []), None
        for slot in filter(lambda slot: slot.is_question, master.slots):
            question, cells = master.question_id(slot), work.get(slot.grade_id, [])
            section = _Section(
                number=len(sections) + 1,
                title=assignment.titles[question],
                slot=slot,
                mark=grade.questions[question],
                reread=assignment.reread.get(slot.grade_id, ""),
                cells=[_shown(cell) for cell in cells if cell["cell_type"] != "code" or _is_own(cell)],
                shares_answer=cells is previous,
            )
            sections.append(section)
            previous = cells
    return sections


def _is_own(cell: Json) -> bool:
    return bool(cell["metadata"].get("nbgrader", {}).get("solution")) or autograded.ADDED in cell["metadata"].get(
        "tags", []
    )


def _shown(cell: Json) -> Json:
    """Printed output is left out: code that has been under a hidden test could print what it saw there."""
    if cell["cell_type"] == "code":
        pictures = [url for output in cell.get("outputs", []) for url in data_urls(output.get("data"))]
        return {"code": cell["source"], "prose": "", "pictures": pictures}
    text, attached = tidied(as_typed(cell["source"]), cell.get("attachments", {}))
    if len(text) > _LONGEST_PROSE:
        text = text[:_LONGEST_PROSE] + " … (Your marker sees the rest.)"
    return {"code": "", "prose": Markup(_markdown.render(text, attached)), "pictures": []}
