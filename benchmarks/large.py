"""A large graded class, made quickly: a small one's automatic results, each with answers of other text."""

import json
import random
import re
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from autograder.course import HOMEWORK, Course
from autograder.grade_class import open_graded
from autograder.model.facts import Person
from autograder.store import autograded
from benchmarks.copies import SOLUTIONS
from benchmarks.measure import run_command


def enlarge(course: Path, students: int, seed: int) -> None:
    """Add students to a graded course until it has so many, and publish them."""
    assignment, store = open_graded(Course(course), HOMEWORK)
    chance, originals = random.Random(seed), store.in_order()
    for number, original in zip(range(len(originals), students), cycle(originals), strict=False):
        attempt = original.attempts[-1]
        result = store.results(original, assignment)(attempt)
        assert result
        notebook = json.loads(store.notebook_path(original, attempt, HOMEWORK).read_bytes())
        for cell in notebook["cells"]:
            question = cell["metadata"].get("nbgrader", {}).get("grade_id", "").removesuffix("_answer")
            if question in SOLUTIONS[0] and autograded.is_own(cell):
                cell["source"] = _unlike_any_other(chance.choice(SOLUTIONS)[question], chance)
        hashes = autograded.answer_hashes(HOMEWORK, notebook["cells"])
        questions = {name: replace(one, answer=hashes[name]) for name, one in result.questions.items()}
        person = Person(str(101 + number), f"Student {number}", original.lms, attempts=original.attempts)
        store.save(person)
        copied = replace(result, questions=questions, notebooks={})
        store.save_result(person, attempt, copied, {HOMEWORK: json.dumps(notebook).encode()})
    run_command("autograder", "export", cwd=course)


def _unlike_any_other(text: str, chance: random.Random) -> str:
    """With a tenth of its words changed, so that the large class has as much that is rare as a real one."""
    return re.sub(r"\w+", lambda word: str(chance.randrange(10**6)) if chance.random() < 0.1 else word[0], text)
