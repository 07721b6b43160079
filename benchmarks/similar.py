"""How often look-alikes are found, and how often a pair is listed falsely."""

import random
from pathlib import Path

from autograder.course import HOMEWORK, Course, add_homework
from autograder.model.assignment import Assignment
from autograder.model.pool import Pool
from autograder.release.masters import draft_master
from autograder.similar.pairs import find_pairs
from autograder.similar.runs import Piece
from autograder.similar.survey import known_texts
from benchmarks.copies import SOLUTIONS, WAYS, Answers, as_work
from benchmarks.measure import heading, row

_SIZES = (8, len(SOLUTIONS))
_CLASSES = 32


def known_in_homework(course: Course) -> list[Piece]:
    draft = draft_master(course, HOMEWORK, course.source_notebooks(HOMEWORK)[0], Pool())
    return known_texts(Assignment(HOMEWORK, "", [draft.master]))


def listed(students: list[Answers], known: list[Piece]) -> set[tuple[str, str]]:
    works = {str(number): as_work(answers) for number, answers in enumerate(students)}
    return {(pair.a, pair.b) for pair in find_pairs(works, known)}


def run(scratch: Path, seed: int) -> None:
    """In each class, the second student copies from the first."""
    known, chance = known_in_homework(add_homework(scratch / "similar")), random.Random(seed)
    heading("What was copied", *(f"Found, in a class of {size}" for size in _SIZES))
    falsely = dict.fromkeys(_SIZES, 0)
    for way, copy in WAYS.items():
        found = dict.fromkeys(_SIZES, 0)
        for size in _SIZES * _CLASSES:
            source, copier, *others = chance.sample(SOLUTIONS, size)
            pairs = listed([source, copier | copy(source, chance), *others], known)
            found[size] += ("0", "1") in pairs
            falsely[size] += len(pairs - {("0", "1")})
        row(way, *(f"{count} of {_CLASSES}" for count in found.values()))
    innocent = {size: len(WAYS) * _CLASSES * (size * (size - 1) // 2 - 1) for size in _SIZES}
    row("Nothing: falsely listed", *(f"{falsely[size]} of {innocent[size]:,} pairs" for size in _SIZES))
