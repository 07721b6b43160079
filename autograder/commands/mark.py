"""Marks and rubrics as the desk gives them. They need no lock on the course, so marking goes on while `grade` runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from nbgrader.api import new_uuid

from autograder.commands.grades import grade_of
from autograder.model.assignment import Assignment
from autograder.model.facts import Mark, now
from autograder.model.grade import Grade
from autograder.model.rubric import Rubric, rubric_in_source
from autograder.store import importer, view
from autograder.store.facts import Store
from autograder.store.gradebook import open_book


class MarkBook:
    """The class as it was graded when this was opened, with every mark since. `grades` leave out a late plug-in."""

    def __init__(self, store: Store, assignment: Assignment) -> None:
        self.store, self.assignment = store, assignment
        self.grades: dict[str, Grade] = {}
        self._regrade(list(store.people))
        with self.changing(None) as shown:
            self.is_mirrored = all(person in shown for person, one in self.grades.items() if one.questions)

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
        mark = Mark(
            question, scored.answer, attempt.number, self.assignment.questions[question].points, scored.score, now()
        )
        return replace(mark, rubric_version=self.rubric(question).version, marker=marker, id=new_uuid())

    def add(self, person: str, mark: Mark) -> None:
        """Call inside `changing`. The first mark by rubric stores the rubric, so that its items stay what was meant."""
        if mark.items is not None:
            rubric = self.rubric(mark.question)
            mark = replace(mark, score=rubric.score(mark.items, mark.out_of))
            if mark.question not in self.store.shared.rubrics:
                self.store.add_rubric(mark.question, rubric)
        self.store.add_mark(self.store.people[person], mark)

    @contextmanager
    def changing(self, people: list[str] | None) -> Iterator[set[str]]:
        """Catch up on these people or on everyone, then commit what the block adds. Yields those who are in the gradebook."""
        store = self.store
        with open_book(store.record, store.name, people) as book:  # its lock puts the markers' saves in one order
            shown, changed = {}, self._commit()
            for person, actual in book.read().items():
                if person in store.people and (baseline := book.baseline(person, actual)):
                    shown[person] = importer.take_marks(store, self.assignment, store.people[person], baseline, actual)
            changed |= self._commit()
            try:
                yield set(shown)
                changed |= self._commit()
            finally:
                store.discard()
            for person in changed & shown.keys():
                view.show_marks(book, self.assignment, self.grades[person], shown[person])

    def _commit(self) -> set[str]:
        """Store what is new, and read what others have stored. Returns those whose grades that may have changed."""
        self.store.commit()
        changed = self.store.catch_up()
        self._regrade(changed)
        return changed

    def _regrade(self, people: list[str] | set[str]) -> None:
        self.grades |= {one: grade_of(self.store, self.assignment, self.store.people[one], None) for one in people}
