"""A large graded class, made quickly: a small one's automatic results, each with answers of other text."""

import json
import random
import re
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from autograder.course import HOMEWORK, Course
from autograder.grades.attempts import in_order_handed_in
from autograder.model.facts import Person, Sighting
from autograder.store import autograded
from autograder.store.facts import Store
from autograder.store.record import Record
from benchmarks.copies import SOLUTIONS
from benchmarks.measure import run_command


def enlarge(course: Path, students: int, seed: int) -> None:
    """Add students to a graded course until it has so many, and publish them."""
    store = Store(Record(Course(course)), HOMEWORK)
    assignment = store.edition()
    assert assignment
    chance, originals = random.Random(seed), store.in_order()
    for number, original in zip(range(len(originals), students), cycle(originals), strict=False):
        attempt = in_order_handed_in(original)[-1]
        result = store.results(original, assignment)(attempt)
        assert result
        notebook = json.loads(store.record.kept(result.notebooks[HOMEWORK]))
        for cell in notebook["cells"]:
            question = cell["metadata"].get("nbgrader", {}).get("grade_id", "").removesuffix("_answer")
            if question in SOLUTIONS[0] and autograded.is_own(cell):
                cell["source"] = _unlike_any_other(chance.choice(SOLUTIONS)[question], chance)
        hashes = autograded.answer_hashes(HOMEWORK, notebook["cells"])
        questions = {name: replace(one, answer=hashes[name]) for name, one in result.questions.items()}
        person = Person(str(101 + number), f"Student {number}", original.lms, seen=original.seen)
        for one in original.attempts:
            store.add(person, one)
            store.add(person, Sighting(one.number, one.arrived))
        kept = store.record.keep(json.dumps(notebook).encode())
        store.add_result(person, attempt, replace(result, questions=questions, notebooks={HOMEWORK: kept}))
    store.commit()
    run_command("autograder", "export", cwd=course)


def _unlike_any_other(text: str, chance: random.Random) -> str:
    """With a tenth of its words changed, so that the large class has as much that is rare as a real one."""
    return re.sub(r"\w+", lambda word: str(chance.randrange(10**6)) if chance.random() < 0.1 else word[0], text)
