"""One assignment's facts on disk. Each file is written whole, so a kill leaves its old version or its new one."""

from functools import partial
from pathlib import Path

from autograder import files
from autograder.judge.grade import Results
from autograder.model.assignment import Assignment
from autograder.model.facts import Attempt, Person, Result, Shared
from autograder.store import stored
from autograder.store.stored import DamagedFile


def load_assignment(state: Path) -> Assignment | None:
    """The assignment as it was last checked. Raises DamagedFile."""
    return stored.read(Assignment, state / "assignment.json", oldest=1)


def save_assignment(state: Path, assignment: Assignment) -> None:
    """Store the masters and the key."""
    stored.write(state / "assignment.json", assignment)


class Store:
    """`people` is by id. Whoever changes a person or the shared facts saves them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.people: dict[str, Person] = {}
        self.excluded: dict[str, Person] = {}  # by the course's configuration
        self.shared = Shared()
        self.mended: list[str] = []  # the damage that was found, and what was done about it
        self.damaged_results: list[str] = []
        self._results: dict[tuple[str, int], Result | None] = {}

    @property
    def shared_path(self) -> Path:
        """The file of the facts about the whole class."""
        return self.folder / "class.json"

    def person_path(self, person_id: str) -> Path:
        """The file of the facts about one person."""
        return self.folder / "people" / f"{person_id}.json"

    def save(self, person: Person) -> None:
        """Store a new or changed person."""
        self.people[person.id] = person
        stored.write(self.person_path(person.id), person)

    def save_shared(self) -> None:
        """Store the facts about the whole class."""
        stored.write(self.shared_path, self.shared)

    def in_order(self) -> list[Person]:
        """Everyone by id, with ids that are numbers in numerical order."""
        return sorted(self.people.values(), key=order_of)

    def keep(self, content: bytes) -> str:
        """Keep a handed-in file under its hash, once however many attempts hold it."""
        name = files.digest([content])
        path = self.folder / "files" / name
        if not path.is_file() or path.stat().st_size != len(content):
            files.write(path, content)
        return name

    def kept(self, name: str) -> bytes:
        """What `keep` was given. Raises DamagedFile."""
        path = self.folder / "files" / name
        try:
            return _verified(path, name)
        except DamagedFile:
            path.unlink(missing_ok=True)  # so that it is kept again when it next arrives
            raise

    def results(self, person: Person, assignment: Assignment) -> Results:
        """A person's results under this version of the assignment. A damaged one is noted, and is as good as none."""
        return partial(self._current_result, person, assignment)

    def _current_result(self, person: Person, assignment: Assignment, attempt: Attempt) -> Result | None:
        key = person.id, attempt.number
        if key not in self._results:
            try:
                self._results[key] = self._read_result(person, assignment, attempt)
            except DamagedFile as damage:
                self.damaged_results.append(str(damage))
                self._results[key] = None
        result = self._results[key]
        return result if result and result.assignment == assignment.digest else None

    def _read_result(self, person: Person, assignment: Assignment, attempt: Attempt) -> Result | None:
        path = self._result_folder(person, attempt) / "result.json"
        result = stored.read(Result, path)
        if result and result.assignment == assignment.digest and result.state == "scored":
            if result.questions.keys() != assignment.questions.keys():
                raise DamagedFile(f"{path} is damaged")
            for name, expected in result.notebooks.items():
                _verified(self.notebook_path(person, attempt, name), expected)
        return result

    def save_result(self, person: Person, attempt: Attempt, result: Result, notebooks: dict[str, bytes]) -> None:
        """The result goes last, so that it never stands beside another run's notebooks."""
        path = self._result_folder(person, attempt) / "result.json"
        path.unlink(missing_ok=True)
        for name, content in notebooks.items():
            files.write(self.notebook_path(person, attempt, name), content)
            result.notebooks[name] = files.digest([content])
        stored.write(path, result)
        self._results[person.id, attempt.number] = result

    def notebook_path(self, person: Person, attempt: Attempt, name: str) -> Path:
        """Our own copy of an autograded notebook. nbgrader's commands can overwrite the one in autograded/."""
        return self._result_folder(person, attempt) / f"{name}.ipynb"

    def _result_folder(self, person: Person, attempt: Attempt) -> Path:
        return self.folder / "results" / person.id / str(attempt.number)


def order_of(person: Person) -> tuple[int, str]:
    """A key that sorts people by id, and ids that are numbers by their value."""
    return len(person.id) * person.id.isdigit(), person.id


def _verified(path: Path, expected: str) -> bytes:
    if not path.is_file():
        raise DamagedFile(f"{path} is missing")
    if files.digest([content := path.read_bytes()]) != expected:
        raise DamagedFile(f"{path} is damaged")
    return content
