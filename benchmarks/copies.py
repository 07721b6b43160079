"""Independently written solutions to Homework 5, and the ways in which one might be copied."""

import json
import random
import re
from collections.abc import Callable
from pathlib import Path

from autograder import pycode
from autograder.demo.written import QUESTIONS as WRITTEN
from autograder.similar.pairs import Work
from autograder.similar.runs import Piece

Answers = dict[str, str]  # by question
SOLUTIONS: list[Answers] = json.loads(Path(__file__).with_name("solutions.json").read_bytes())["students"]


def as_work(answers: Answers) -> Work:
    return Work([Piece(question, text, question not in WRITTEN) for question, text in answers.items()])


def _renamed(code: str) -> str:
    own = set(re.findall(r"(?m)^\s*(\w+) = |for (\w+) in ", code))
    names = {name: f"my_{name[::-1]}" for pair in own for name in pair if name}
    return re.sub(r"""(?<![."'])\b\w+\b(?!["'])""", lambda word: names.get(word[0], word[0]), code)


def _recommented(code: str) -> str:
    lines = [line for line in re.sub(r"(?m)(^|  )#.*", "", code).split("\n") if line.strip()]
    return "\n".join(f"{line}  # step {number}" for number, line in enumerate(lines))


def _reordered(code: str) -> str:
    """Each two neighbouring assignments change places, unless one needs the other."""
    lines, position = code.split("\n"), 0
    while position + 1 < len(lines):
        first, second = (re.fullmatch(r"( *)(\w+) = (.*[^,(\[{])", line) for line in lines[position : position + 2])
        if first and second and first[1] == second[1] and first[2] not in pycode.words(second[0]):
            lines[position : position + 2] = second[0], first[0]
            position += 1
        position += 1
    return "\n".join(lines)


def _disguised(code: str) -> str:
    return _recommented(_renamed(_reordered(code)))


def _of_the_code(change: Callable[[str], str], share: float = 1) -> Callable[[Answers, random.Random], Answers]:
    def copy(source: Answers, chance: random.Random) -> Answers:
        questions = [question for question in source if question not in WRITTEN]
        return {
            question: change(source[question]) for question in chance.sample(questions, round(share * len(questions)))
        }

    return copy


# Each gives the answers that are copied. The copier keeps their own for the rest.
WAYS: dict[str, Callable[[Answers, random.Random], Answers]] = {
    "Everything, byte for byte": lambda source, _: source,
    "The code, renamed": _of_the_code(_renamed),
    "The code, recommented": _of_the_code(_recommented),
    "The code, reordered": _of_the_code(_reordered),
    "The code, all three": _of_the_code(_disguised),
    "Half of the code, all three": _of_the_code(_disguised, 0.5),
    "A quarter of the code, all three": _of_the_code(_disguised, 0.25),
    "One written answer": lambda source, chance: {(question := chance.choice(WRITTEN)): source[question]},
}
