"""Which answers there are to mark, in what order, and who is on each."""

import multiprocessing
import time
from collections import Counter
from functools import partial
from typing import NamedTuple

from autograder import files
from autograder.commands.mark import MarkBook
from autograder.desk import likeness
from autograder.desk.links import Marker
from autograder.model.grade import QuestionGrade

HELD = "held"
_CLAIM_SECONDS = 600  # after this, an answer that a marker has left open is offered to others


class Answer(NamedTuple):
    """One student's work on one question."""

    question: str
    student: str


class Queues:
    """For one reading of the class. In addresses and on the page, a student is a key and a number, and not a name."""

    def __init__(self, book: MarkBook, markers: list[Marker]) -> None:
        self._book, self._markers = book, markers
        keys = {student: files.digest([book.assignment.name, student])[:12] for student in book.grades}
        self.keys = dict(sorted(keys.items(), key=lambda pair: pair[1]))
        self.students = {key: student for student, key in self.keys.items()}
        self._scored = [student for student in self.keys if book.grades[student].questions]
        self.numbers = {student: number for number, student in enumerate(self._scored, 1)}
        self.texts: dict[str, dict[str, str]] = {}  # by question, each student's answer, with like answers together
        self.claims: dict[Marker, tuple[Answer, float]] = {}
        self._pool = multiprocessing.get_context("spawn").Pool(1, likeness.stay_in_the_background)
        for master in book.assignment.masters:
            by_hand = [slot.grade_id for slot in master.slots if slot.role in ("manual", "task")]
            grades = [book.grades[student] for student in self._scored]
            paths = {
                one.person.id: book.store.record.path_of(one.result.notebooks[master.name])
                for one in grades
                if one.result
            }
            self._pool.apply_async(
                likeness.read_and_order, (paths, by_hand), callback=partial(self._take_order, master.name)
            )
        self._pool.close()

    def _take_order(self, notebook: str, texts: dict[str, dict[str, str]]) -> None:
        self.texts |= {f"{notebook}/{grade_id}": answers for grade_id, answers in texts.items()}

    def close(self) -> None:
        """Stop ordering, if that is still going on."""
        self._pool.terminate()

    def state(self, answer: Answer) -> QuestionGrade:
        """Its score, and any mark."""
        return self._book.grades[answer.student].questions[answer.question]

    def of_question(self, question: str, item: str = "") -> list[Answer]:
        """Every answer, or those that have a rubric item. Until like answers are together, identical ones are."""
        answers = [Answer(question, student) for student in self.texts.get(question, self._scored)]
        if question not in self.texts:
            answers.sort(key=lambda answer: self.state(answer).scored.answer)
        if item:
            return [one for one in answers if any(own.id == item and has for own, has in self.state(one).items)]
        return answers

    def states(self, question: str) -> list[QuestionGrade]:
        """Everyone's, in no useful order."""
        return [self._book.grades[student].questions[question] for student in self._scored]

    def uses_of_items(self, question: str) -> Counter[str]:
        """How many answers have each rubric item, by its id."""
        return Counter(item.id for one in self.states(question) for item, is_ticked in one.items if is_ticked)

    def waiting(self, answers: list[Answer]) -> int:
        """How many of these are not yet marked."""
        return sum(self.state(answer).pending for answer in answers)

    def held(self) -> list[Answer]:
        """Those that wait for more than ordinary marking, with each reason's together."""
        answers = [
            Answer(question, student)
            for student in self._scored
            for question, one in self._book.grades[student].questions.items()
            if one.pending and (one.scored.why_held or one.scored.score is not None)
        ]
        return sorted(answers, key=self.reason)

    def reason(self, answer: Answer) -> str:
        """Why a person has to look again."""
        one = self.state(answer)
        return " ".join(filter(None, [one.scored.why_held, one.reminder]))

    def like(self, answer: Answer, via: str) -> list[Answer]:
        """The other waiting answers to this question that have the same text or, among the held, the same reason."""
        shared = self.reason if via == HELD else lambda one: self.state(one).scored.answer
        states, own = zip(self._scored, self.states(answer.question), strict=True), shared(answer)
        waiting = [Answer(answer.question, student) for student, one in states if one.pending]
        return [one for one in waiting if one != answer and shared(one) == own]

    def claim(self, marker: Marker, answer: Answer) -> None:
        """A marker is looking at it."""
        self.claims[marker] = answer, time.monotonic()

    def others_on(self, marker: Marker) -> dict[Answer, str]:
        """The answers that other markers have open, with their names."""
        return {
            answer: other.name
            for other, (answer, since) in self.claims.items()
            if other != marker and time.monotonic() - since < _CLAIM_SECONDS
        }

    def next_for(self, marker: Marker, answers: list[Answer], after: Answer | None) -> Answer | None:
        """The next that waits and is nobody else's. Markers begin far apart, so that each gets like answers in a row."""
        start = answers.index(after) + 1 if after in answers else 0
        if after is None:
            start = len(answers) * self._markers.index(marker) // len(self._markers)
        taken = self.others_on(marker)
        waiting = (one for one in answers[start:] + answers[:start] if self.state(one).pending)
        return next((one for one in waiting if one not in taken), None)
