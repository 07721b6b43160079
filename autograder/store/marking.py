"""Marks and rubrics as the desk gives them. Each change is one transaction of the gradebook, and needs no other lock."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from nbgrader.api import new_uuid

from autograder.course import Course
from autograder.judge.grade import work_out
from autograder.judge.lateness import LatePlugin
from autograder.model.assignment import Assignment
from autograder.model.facts import Mark, Person, now
from autograder.model.grade import Grade
from autograder.model.rubric import Rubric, rubric_in_source
from autograder.store import marks
from autograder.store.gradebook import Book, Rows, engine_of, transaction
from autograder.store.opening import open_store


class MarkBook:
    """The class as it was graded when this was opened, with every mark since. `grades` leave out a late plugin."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.course, self.assignment = course, assignment
        self.store = open_store(course, assignment.name)
        self.grades: dict[str, Grade] = {}
        self._engine = engine_of(course)
        with self.changing(None) as change:
            self.is_mirrored = all(person in change.shown for person, one in self.grades.items() if one.questions)

    def close(self) -> None:
        """Let go of the gradebook."""
        self._engine.dispose()

    def rubric(self, question: str) -> Rubric:
        """The stored one or, until marking begins, the source's."""
        return self.store.shared.rubrics.get(question) or rubric_in_source(self.assignment.questions[question])

    def revision(self, person: str, question: str) -> int:
        """It grows whenever anyone marks this person's answer, so it tells a stale save."""
        return sum(mark.question == question for mark in self.store.people[person].marks)

    def blank_mark(self, person: str, question: str, marker: str) -> Mark:
        """For the answer that counts, and with no score yet."""
        attempt, scored = self.grades[person].attempt, self.grades[person].questions[question].scored
        assert attempt
        out_of = self.assignment.questions[question].points
        return Mark(question, scored.answer, attempt.number, out_of, scored.score, now(), marker=marker, id=new_uuid())

    def grade(self, person: Person, plugin: LatePlugin | None = None) -> Grade:
        """From the facts as they stand here."""
        return work_out(person, self.store.results(person, self.assignment), self.store.shared, self.assignment, plugin)

    @contextmanager
    def changing(self, people: list[str] | None) -> Iterator[Transaction]:
        """Catch up on these people, or on everyone. What the block then adds is committed whole, or not at all."""
        chosen = [self.store.people[person] for person in people] if people is not None else self.store.in_order()
        marks_before = [list(person.marks) for person in chosen]
        rubrics_before, grades_before = dict(self.store.shared.rubrics), dict(self.grades)
        try:
            with transaction(self._engine, self.assignment.name, people) as book:
                change = Transaction(self, book, chosen)
                yield change
                change.write()
        except BaseException:
            for person, kept in zip(chosen, marks_before, strict=True):
                person.marks = kept
            self.store.shared.rubrics, self.grades = rubrics_before, grades_before
            raise


class Transaction:
    """One transaction. A command may be at work on the other facts, so the gradebook's copy of those is left as it is."""

    def __init__(self, desk: MarkBook, book: Book, people: list[Person]) -> None:
        self._desk, self._book = desk, book
        self._actual = book.read()
        self._changed: dict[str, set[str]] = {}  # the questions, by person
        self.shown: dict[str, marks.Shown] = {}
        rubrics = dict(desk.store.shared.rubrics)
        self._copied_shared = marks.take_desk_rubrics(desk.store.shared, book)
        for person in people:
            marks.take_desk_marks(person, book)
            if actual := self._actual.get(person.id):
                self._take_typed(person, actual)
        for person in people if rubrics == desk.store.shared.rubrics else desk.store.in_order():
            desk.grades[person.id] = desk.grade(person)

    def _take_typed(self, person: Person, actual: Rows) -> None:
        shown, assignment = marks.remembered(self._book, person, actual), self._desk.assignment
        if shown:
            self.shown[person.id] = shown
        if shown and (shown.rows.grades, shown.rows.comments) != (actual.grades, actual.comments):
            folder = self._desk.course.folder("autograded", assignment.name, person.id)
            marks.take_typed_marks(person, assignment, shown, actual, folder)
            shown.rows.grades |= {name: row for name, row in actual.grades.items() if name in assignment.questions}
            shown.rows.comments |= {
                box: row for box, row in actual.comments.items() if box in assignment.commented_cells
            }
            self._changed.setdefault(person.id, set())

    def add(self, person: str, mark: Mark) -> None:
        """The first mark by rubric stores the rubric, so that its items stay what the marker meant."""
        if mark.items is not None:
            rubric = self._desk.rubric(mark.question)
            mark = replace(mark, score=rubric.score(mark.items, mark.out_of))
            if mark.question not in self._desk.store.shared.rubrics:
                self._store_rubric(mark.question, rubric)
        self._desk.store.people[person].marks.append(mark)
        self._changed.setdefault(person, set()).add(mark.question)

    def _store_rubric(self, question: str, rubric: Rubric) -> None:
        shared = self._desk.store.shared
        shared.rubrics[question] = rubric
        self._book.write_copy("", marks.copy_of(replace(self._copied_shared, rubrics=shared.rubrics)))

    def set_rubric(self, question: str, rubric: Rubric) -> None:
        """Everyone marked by it gets their new score."""
        self._store_rubric(question, replace(rubric, version=self._desk.rubric(question).version + 1))
        for person in self._desk.store.people.values():
            if any(mark.question == question and mark.items is not None for mark in person.marks):
                self._changed.setdefault(person.id, set()).add(question)

    def write(self) -> None:
        """Each changed person's marks, and nbgrader's rows wherever those show the same answer."""
        desk = self._desk
        for person_id, questions in self._changed.items():
            person, shown = desk.store.people[person_id], self.shown.get(person_id)
            grade = desk.grades[person_id] = desk.grade(person)
            if shown:
                actual = self._actual[person_id]
                rows = copy.deepcopy(actual)
                for question in questions & actual.grades.keys() & grade.questions.keys():
                    if shown.answers.get(question) == grade.questions[question].scored.answer:
                        marks.show_question(rows, desk.assignment, question, grade.questions[question])
                        marks.show_question(shown.rows, desk.assignment, question, grade.questions[question])
                rows.comments = {box: row for box, row in rows.comments.items() if box in actual.comments}
                self._book.write(person_id, actual, rows)
            facts = replace(marks.copied_person(self._book, person), marks=person.marks)
            self._book.write_copy(person_id, marks.copy_of(facts, shown))
