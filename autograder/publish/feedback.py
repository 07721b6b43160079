"""One self-contained page per student. It is made from the student's own cells and never from a test or a model answer."""

import io
import json
import os
import re
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from autograder import files
from autograder.attachments import data_urls
from autograder.lms import canvas
from autograder.model.assignment import Assignment, Json, Slot
from autograder.model.facts import Person
from autograder.model.grade import Grade, QuestionGrade
from autograder.model.rubric import with_values
from autograder.publish import markup
from autograder.publish.archive import Member, update_zip
from autograder.publish.pages import pages
from autograder.store import autograded
from autograder.store.facts import Store

_PAGES = "students"
_HOW_TO_QUERY = "If you think that a score is wrong, write to your instructor. Say which question it is, and why."


@dataclass(frozen=True)
class _Section:
    number: int
    title: str
    slot: Slot
    mark: QuestionGrade
    reread: str
    cells: list[Json]
    shares_answer: bool
    shows_values: bool  # results that were stored by release 0.2.0 may hold a stand-in
    values: dict[str, str]  # of the student's variant

    @property
    def loss(self) -> float:
        return self.slot.points - self.mark.score

    @property
    def to_reread(self) -> list[str]:
        """Each slip's own section, or else the question's."""
        sections = [finding.reread or self.reread for finding in self.mark.scored.findings if finding.part]
        return list(filter(None, dict.fromkeys(sections or [self.reread])))

    @property
    def lost(self) -> bool:
        return self.mark.counts and self.mark.score < self.slot.points

    @property
    def items(self) -> list[tuple[bool, str, str, float]]:
        """The rubric in the words meant for students. A deduction that does not apply is not mentioned."""
        shown = []
        for number, (item, is_ticked) in enumerate([] if self.mark.pending else self.mark.items, 1):
            words = with_values(item.told, self.values) or f"item {number} of the rubric"
            if item.points > 0:
                shown.append((is_ticked, "Met" if is_ticked else "Missed", words, item.points))
            elif is_ticked:
                shown.append((not item.points, "Deducted" if item.points else "Noted", words, item.points))
        return shown


def write_feedback(folder: Path, store: Store, assignment: Assignment, grades: list[Grade]) -> list[str]:
    """Feedback for everyone who has a result, as their LMS wants it. A line for anyone whom it cannot reach."""
    wanted, unreachable, copies = [], [], set()
    for grade in filter(lambda one: one.result, grades):
        person, made_from = grade.person, _made_from(grade, assignment, _how_to_query(store))
        content = partial(_content, store, assignment, grade)
        copies.add(copy := folder / page_of(person))
        _keep_fresh(copy, made_from, content)
        name = person.feedback_path or f"{person.id}.html"
        if kind := canvas.feedback_format(name) if person.lms == canvas.NAME else "html":
            wanted.append(Member(name, f"{kind} {made_from}", partial(_packed, kind, copy, content)))
        else:
            unreachable.append(f"{person.label} uploaded no notebook, so Canvas cannot take their feedback.")
    update_zip(folder / "feedback.zip", wanted)
    for stale in set((folder / _PAGES).glob("*.html")) - copies:
        stale.unlink()
    return unreachable


def page_of(person: Person) -> str:
    """Where, among the results, the class report finds a student's page."""
    return f"{_PAGES}/{person.id}.html"


def _content(store: Store, assignment: Assignment, grade: Grade) -> Json:
    sections = _sections(store, assignment, grade)
    return {"assignment": assignment, "grade": grade, "sections": sections, "queries": _how_to_query(store)}


def _how_to_query(store: Store) -> str:
    return str(store.course.config.get("Feedback", {}).get("queries", _HOW_TO_QUERY))


def _keep_fresh(path: Path, made_from: str, content: Callable[[], Json]) -> None:
    """A page ends with what it was made from, so that one which is whole and unchanged is not made again."""
    stamp = f"<!-- {made_from} -->".encode()
    with suppress(OSError), path.open("rb") as page:
        page.seek(-len(stamp), os.SEEK_END)
        if page.read() == stamp:
            return
    files.write(path, pages.get_template("feedback.html").render(content()).encode(errors="replace") + stamp)


def _packed(kind: str, page: Path, content: Callable[[], Json]) -> bytes:
    if kind == "ipynb":
        return _as_notebook(content())
    return _as_zip(page.read_bytes()) if kind == "zip" else page.read_bytes()


def _made_from(grade: Grade, assignment: Assignment, queries: str) -> str:
    """A hash of all that a page shows. The work and the findings are in the autograded notebooks."""
    questions = [(one.score, one.pending, one.excused, one.comment, one.items) for one in grade.questions.values()]
    overall = grade.person.label, grade.status, grade.total, grade.penalty, grade.student_notes, queries
    notebooks = grade.result.notebooks if grade.result else {}
    return files.digest([files.own_code(), assignment.edition, repr([overall, questions, notebooks])])


def _as_zip(page: bytes) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("feedback.html", page)
    return packed.getvalue()


def _as_notebook(content: Json) -> bytes:
    parts: Any = pages.get_template("feedback_parts.html").make_module(content)
    blocks = [parts.summary(), *map(parts.question, content["sections"])]
    # As one line with no maths signs, a block stays HTML and none of it is read as markdown.
    sources = [re.sub(r"[\n$\\`]", lambda found: f"&#{ord(found[0])};", f"<div>{block}</div>") for block in blocks]
    cells = [{"cell_type": "markdown", "metadata": {}, "source": source} for source in sources]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}  # without one, JupyterLab asks for it
    return json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}).encode()


def _sections(store: Store, assignment: Assignment, grade: Grade) -> list[_Section]:
    sections: list[_Section] = []
    for master in assignment.masters_for(grade.likeliest_variant) if grade.questions else []:
        cells = autograded.cells_of(store.record, grade, master.name)
        on_stand_ins = autograded.tests_on_stand_ins(cells)
        work, previous = autograded.work_by_question(cells), None
        for slot in filter(lambda slot: slot.is_question, master.slots):
            question, cells = master.question_id(slot), work.get(slot.grade_id, [])
            section = _Section(
                number=len(sections) + 1,
                title=assignment.titles[question],
                slot=slot,
                mark=grade.questions[question],
                reread=assignment.reread.get(slot.grade_id, ""),
                cells=[
                    _shown(cell, slot.grade_id in on_stand_ins)
                    for cell in cells
                    if cell["cell_type"] != "code" or autograded.is_own(cell)
                ],
                shares_answer=cells is previous,
                shows_values=slot.grade_id not in on_stand_ins,
                values=master.quotes.get(slot.grade_id, {}),
            )
            sections.append(section)
            previous = cells
    return sections


def _shown(cell: Json, ran_on_stand_ins: bool) -> Json:
    """Printed output is left out: code that has been under a hidden test could print what it saw there."""
    if cell["cell_type"] == "code":
        pictures = [url for output in cell.get("outputs", []) for url in data_urls(output.get("data"))]
        if ran_on_stand_ins or autograded.AFTER_A_STAND_IN in cell["metadata"].get("tags", []):
            return {"code": cell["source"], "prose": "", "pictures": [], "has_hidden_pictures": bool(pictures)}
        return {"code": cell["source"], "prose": "", "pictures": pictures}
    return {"code": "", "prose": markup.prose(cell["source"], cell.get("attachments")), "pictures": []}
