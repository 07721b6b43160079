"""Fill in the released Homework 5 as simulated students would."""

import copy
import json
import random
import re
from dataclasses import dataclass
from pathlib import Path

from autograder import files
from autograder.demo.right import WITH_PANDAS, WITH_SKLEARN, WRITTEN
from autograder.demo.wrong import MISTAKES, Mistake
from autograder.model.assignment import Json

_FIRST = ["Ada", "Bao", "Chidi", "Dagný", "Emre", "Farah", "Goran", "Hana", "Iñigo", "Jun", "Kofi"]
_LAST = [
    "Quill",
    "Tarn",
    "Marlow",
    "Okafor-Reed",
    "Lindqvist",
    "Sato",
    "Ferreira",
    "Nowak",
    "Haddad",
    "Wren",
    "O'Dell",
    "Vega",
    "Müller",
]
# Some slips are far commoner than others, and some questions are harder.
_COMMON = {"ties ignored", "ties split", "divisor 5", "strict threshold", "predicted total", "best for one-SE"}
_HARD = {"q5a": 2.2, "q5b": 1.6, "q4c": 1.8, "q2a": 1.4, "q1a": 0.5, "q1b": 0.6}


def reference_answers() -> dict[str, str]:
    """The code answers of the source notebook, by question."""
    source = json.loads((files.PACKAGE / "source" / "homework5" / "homework5.ipynb").read_bytes())
    return {
        cell["id"].removesuffix("_answer"): re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", "".join(cell["source"]))
        for cell in source["cells"]
        if cell["id"].endswith("_answer")
    }


def wrong_answer(mistake: Mistake, reference: dict[str, str]) -> str:
    """The answer with the mistake in it."""
    if mistake.old not in reference[mistake.question]:
        raise ValueError(f"The reference answer to {mistake.question} no longer holds {mistake.old!r}.")
    return reference[mistake.question].replace(mistake.old, mistake.new) if mistake.old else mistake.new


def filled_in(released: Json, answers: dict[str, str]) -> Json:
    """A copy of the released notebook with these answers, by question."""
    notebook = copy.deepcopy(released)
    for cell in notebook["cells"]:
        tags = cell["metadata"].get("nbgrader", {})
        if tags.get("solution") and (question := tags["grade_id"].removesuffix("_answer")) in answers:
            cell["source"] = answers[question].strip()
    return notebook


@dataclass(frozen=True)
class Student:
    """A simulated student. `marks` are what a simulated marker gives the written answers."""

    id: str
    name: str
    notebook: Json
    marks: dict[str, int]


def simulate(released: Path, count: int, seed: int = 0) -> list[Student]:
    """Students of varied skill, each mixing the three styles of right answer with mistakes and gaps."""
    blank, reference, chance = json.loads(released.read_bytes()), reference_answers(), random.Random(seed)
    students = []
    for number in range(count):
        error_rate = chance.betavariate(1.3, 3.2)
        answers, marks = {}, {}
        for question in reference:
            mistakes = [mistake for mistake in MISTAKES if mistake.question == question]
            if chance.random() >= error_rate * _HARD.get(question, 1):
                answers[question] = chance.choice([reference, WITH_PANDAS, WITH_SKLEARN])[question]
            elif chance.random() > error_rate / 2:
                (mistake,) = chance.choices(mistakes, [5 if one.slip in _COMMON else 1 for one in mistakes])
                answers[question] = wrong_answer(mistake, reference)
        for question, (strong, weak) in WRITTEN.items():
            if chance.random() > error_rate / 4:
                marks[question], answers[question] = weak if chance.random() < 1.5 * error_rate else strong
        name = f"{_FIRST[number % len(_FIRST)]} {_LAST[number % len(_LAST)]}"
        notebook = filled_in(blank, answers)
        notebook["metadata"]["authors"] = [{"name": f"{name}, simulated student {number}"}]
        students.append(Student(str(101 + number), name, notebook, marks))
    return students
