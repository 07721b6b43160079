"""One self-contained page per student. It is made from the student's own cells and never from a test or a rubric."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt
from markupsafe import Markup

from autograder import files
from autograder.assignment import Assignment, Json, Slot
from autograder.course import Course
from autograder.judge.verdict import Finding
from autograder.publish.pages import pages
from autograder.publish.standings import Standing
from autograder.record import autograded
from autograder.record.clean import as_typed, pictures_in
from autograder.record.gradebook import Mark

_markdown = MarkdownIt("js-default").disable("image")  # this preset escapes HTML and refuses script links


@dataclass(frozen=True)
class _Section:
    number: int
    title: str
    slot: Slot
    mark: Mark
    findings: list[Finding]
    reread: str
    cells: list[Json]
    shares_answer: bool

    @property
    def lost(self) -> bool:
        return not self.mark.pending and self.mark.score < self.slot.points


def write_feedback(path: Path, course: Course, assignment: Assignment, standings: list[Standing]) -> None:
    """A page for everyone who handed something in, named as their LMS wants it."""
    with files.replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for one in standings:
            if one.status != "missing" and one.record.state != "unfinished":
                archive.writestr(one.record.feedback_path or f"{one.record.id}.html", _page(course, assignment, one))


def _page(course: Course, assignment: Assignment, standing: Standing) -> bytes:
    folder = course.folder("autograded", assignment.name, standing.record.id)
    titles = assignment.titles()
    sections: list[_Section] = []
    for master in assignment.masters if standing.marks else []:
        work = autograded.work_by_question(autograded.read_cells(folder / f"{master.name}.ipynb") or [])
        previous = None
        for slot in filter(lambda slot: slot.is_question, master.slots):
            question, cells = master.question_id(slot), work.get(slot.grade_id, [])
            own = [_shown(cell) for cell in cells if cell["cell_type"] != "code" or _is_own(cell)]
            findings, reread = standing.record.findings.get(question, []), assignment.reread.get(slot.grade_id, "")
            sections.append(
                _Section(
                    len(sections) + 1,
                    titles[question],
                    slot,
                    standing.marks[question],
                    findings,
                    reread,
                    own,
                    cells is previous,
                )
            )
            previous = cells
    page = pages.get_template("feedback.html").render(assignment=assignment, standing=standing, sections=sections)
    return page.encode(errors="replace")


def _is_own(cell: Json) -> bool:
    return bool(cell["metadata"].get("nbgrader", {}).get("solution")) or autograded.ADDED in cell["metadata"].get(
        "tags", []
    )


def _shown(cell: Json) -> Json:
    """Printed output is left out: code that has been under a hidden test could print what it saw there."""
    bundles = [*(output.get("data") for output in cell.get("outputs", [])), *cell.get("attachments", {}).values()]
    pictures = [f"data:{kind};base64,{data}" for bundle in bundles for kind, data in pictures_in(bundle).items()]
    if cell["cell_type"] == "code":
        return {"code": cell["source"], "prose": "", "pictures": pictures}
    return {"code": "", "prose": Markup(_markdown.render(as_typed(cell["source"])[:20_000])), "pictures": pictures}
