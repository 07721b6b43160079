"""Fill in the released Homework 5 as simulated students would."""

import copy
import json
import random
import re
from dataclasses import dataclass
from pathlib import Path

from autograder import files, pycode
from autograder.demo import written
from autograder.demo.right import WITH_PANDAS, WITH_SKLEARN
from autograder.model.assignment import Json
from autograder.model.pool import MY_ID
from autograder.scoring.marking_file import Edit, load_marking_file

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
_COMMON = {"ties ignored", "end point missing", "divisor 5", "strict threshold", "predicted total", "best for one-SE"}
_HARD = {"q5a": 2.2, "q5b": 1.6, "q4c": 1.8, "q2a": 1.4, "q1a": 0.5, "q1b": 0.6}
# A class also makes mistakes that the marking file does not list. These are what and what instead, as in an Edit.
UNLISTED = [
    ("q1a", "n_spam / len(spam)", "round(100 * n_spam / len(spam), 1)"),
    ("q1a", "len(spam)", "(~is_spam).sum()"),
    ("q1b", " + free", ""),
    ("q1b", 'first_filter.augment(spam)["probability"]', 'first_filter.results.predict(which="linear")'),
    ("q3c", "promised_fpr", "0.2"),
    ("q5b", "gaps = ", "return ce.roc_auc(truth, score)\n    gaps = "),
    ("q5c", "roc_ax.legend()", ""),
]


def reference_answers(source: Path = files.PACKAGE / "source" / "homework5" / "homework5.ipynb") -> dict[str, str]:
    """The code answers of the source notebook, by question."""
    cells = [cell for cell in json.loads(source.read_bytes())["cells"] if cell["id"].endswith("_answer")]
    answers = {cell["id"].removesuffix("_answer"): "".join(cell["source"]) for cell in cells}
    return {
        question: pycode.without_asserts(re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", answer))
        for question, answer in answers.items()
    }


def listed_slips() -> dict[str, list[Edit]]:
    """The marking file's slips that cost points, by question."""
    marking = load_marking_file(files.PACKAGE / "marking" / "homework5.py")
    return {name: [edit for edit in question.slips if edit.credit != 1] for name, question in marking.items()}


def _wrong_answers(reference: dict[str, str]) -> dict[str, dict[str, int]]:
    """For each question, its wrong answers and how common each is."""
    slips = listed_slips()
    wrong = {
        question: {edit.applied_to(answer): 5 if edit.name in _COMMON else 1 for edit in slips[question]}
        for question, answer in reference.items()
    }
    for question, old, new in UNLISTED:
        wrong[question][reference[question].replace(old, new)] = 1
    return wrong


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
    """A simulated student. `met` are the positions of the rubric items that each written answer meets."""

    id: str
    name: str
    notebook: Json
    met: dict[str, list[int]]


def address_of(student: str) -> str:
    """A simulated student's e-mail address."""
    return f"student{student}@example.edu"


def simulate(released: Path, count: int, seed: int = 0) -> list[Student]:
    """Students of varied skill, each mixing the three styles of right answer with mistakes and gaps."""
    blank, reference, chance = json.loads(released.read_bytes()), reference_answers(), random.Random(seed)
    wrong, students = _wrong_answers(reference), []
    styles = [reference, WITH_PANDAS, WITH_SKLEARN]
    if any(cell["id"] == MY_ID for cell in blank["cells"]):
        styles[-1] = WITH_SKLEARN | {"q2a": WITH_PANDAS["q2a"]}  # its typed numbers are no variant's
    for number in range(count):
        error_rate = chance.betavariate(1.3, 3.2)
        student = str(101 + number)
        answers, met = {MY_ID: f'{MY_ID} = "{address_of(student)}"'}, {}
        for question in reference:
            if chance.random() >= error_rate * _HARD.get(question, 1):
                answers[question] = chance.choice(styles)[question]
            elif chance.random() > error_rate / 2:
                (answers[question],) = chance.choices(list(wrong[question]), list(wrong[question].values()))
        for question in written.QUESTIONS:
            if chance.random() > error_rate / 4:
                answers[question], met[question] = written.written_answer(question, error_rate, chance)
        name = f"{_FIRST[number % len(_FIRST)]} {_LAST[number % len(_LAST)]}"
        notebook = filled_in(blank, answers)
        notebook["metadata"]["authors"] = [{"name": f"{name}, simulated student {number}"}]
        students.append(Student(student, name, notebook, met))
    return students
