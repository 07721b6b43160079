"""What the desk's pages share: the class, which is read again after each publication, and its addresses."""

from urllib.parse import urlencode

from autograder.commands.mark import MarkBook
from autograder.commands.opening import open_store
from autograder.course import Course
from autograder.desk.links import Marker
from autograder.desk.queues import Answer, Queues
from autograder.errors import AutograderError
from autograder.store.record import Record


class Desk:
    """One assignment, and those who may mark it."""

    book: MarkBook
    queues: Queues

    def __init__(self, course: Course, name: str, markers: list[Marker]) -> None:
        self.course, self.name, self.markers = course, name, markers
        self._record = Record(course)
        self._open()

    def _open(self) -> None:
        published, store = self._last_published(), open_store(self._record, self.name)
        assignment = store.edition()
        if assignment is None:
            raise AutograderError(f"{self.name} has not been graded yet. Start with: autograder grade SUBMISSIONS")
        self.book = MarkBook(store, assignment)
        self.queues = Queues(self.book, self.markers)
        self.assignment, self._published = assignment, published
        self.questions = list(assignment.questions)

    def _last_published(self) -> int:
        """Every command that changes a grade writes this file last."""
        path = self.course.results(self.name) / "changes.csv"
        return path.stat().st_mtime_ns if path.exists() else 0

    def refresh(self) -> None:
        """While `grade` runs, the desk goes on with the class as it was."""
        if self._published != self._last_published():
            queues = self.queues
            self._open()
            self.queues.claims = queues.claims
            queues.close()

    def close(self) -> None:
        """Stop what is going on in the background."""
        self.queues.close()

    def has(self, answer: Answer) -> bool:
        """Whether there is such an answer to mark."""
        return answer.student in self.queues.numbers and answer.question in self.assignment.questions

    def address(self, page: str, answer: Answer | None = None, **query: str) -> str:
        """Relative to a marker's link."""
        if answer:
            query = {"q": answer.question, "s": self.queues.keys[answer.student]} | query
        return f"{page}?{urlencode({name: value for name, value in query.items() if value})}".rstrip("?")
