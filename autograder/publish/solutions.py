"""solutions.html: the worked solutions, for after the deadline. It shows no hidden test and no rubric."""

from pathlib import Path

from markupsafe import Markup

from autograder.attachments import Attachments, data_urls
from autograder.model.assignment import Assignment, Json, Master, Slot
from autograder.model.rubric import for_students, with_values
from autograder.publish import markup
from autograder.publish.pages import pages
from autograder.sandbox.steps import Outcome
from autograder.scoring.brief import values_in_brief


def solutions_html(assignment: Assignment, runs: list[list[Outcome]], support: dict[str, Path]) -> str:
    """The page. `runs` has the outcome of each cell of the reference, and `support` the files beside the source."""
    cells = [
        _shown(master, slot, outcome, markup.pictures_in(slot.solved, support))
        for master, outcomes in zip(assignment.masters, runs, strict=True)
        for slot, outcome in zip(master.slots, outcomes, strict=True)
        if not slot.is_for_id
    ]
    return pages.get_template("solutions.html").render(assignment=assignment, cells=cells)


def _shown(master: Master, slot: Slot, outcome: Outcome, pictures: Attachments) -> Json:
    shown: Json = {"is_answer": slot.is_answer, "source": Markup(), "texts": [], "pictures": [], "results": {}}
    if slot.role == "test":
        key = master.key.get(slot.grade_id)
        return shown | {"results": values_in_brief(key.reports if key else {})}
    if slot.kind != "code":
        text = slot.released
        if slot.is_answer:
            text = for_students(markup.without_delimiters(slot.model_answer or slot.solved))
        text = with_values(text, master.quotes.get(slot.grade_id, {}))
        return shown | {"source": markup.prose(text, pictures | slot.cell.get("attachments", {}), by_instructor=True)}
    return shown | {
        "source": markup.code(markup.without_delimiters(slot.solved)),
        "texts": [markup.output(one) for one in outcome.outputs if not data_urls(one.get("data"))],
        "pictures": [url for one in outcome.outputs for url in data_urls(one.get("data"))[:1]],
    }
