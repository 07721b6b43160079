"""One assignment's facts: read from the record at one moment, and added to in transactions."""

from collections import defaultdict
from functools import partial
from typing import Any

from sqlalchemy import Connection, Table, select

from autograder.grades.attempts import Results
from autograder.model.as_json import from_json, to_json
from autograder.model.assignment import Assignment
from autograder.model.facts import Adjustment, Attempt, Change, Mark, Person, Result, Shared, Sighting, order_of
from autograder.model.people import Enrolment
from autograder.model.rubric import Rubric
from autograder.store import tables
from autograder.store.record import DamagedFile, Record

# Each kind of fact that is only ever added, with its table and the list that holds it in a `Person`.
_LISTS: dict[type, tuple[Table, str]] = {
    Attempt: (tables.attempts, "attempts"),
    Sighting: (tables.sightings, "sightings"),
    Adjustment: (tables.adjustments, "adjustments"),
    Change: (tables.publications, "history"),
}
_IN_OTHER_TABLES = ("attempts", "sightings", "adjustments", "history", "marks", "group_marks", "rubrics")


class Store:
    """`people` is by id. Changes are gathered until `commit`, which makes them one transaction."""

    def __init__(self, record: Record, name: str) -> None:
        self.record, self.course, self.name = record, record.course, name
        self.people: dict[str, Person] = {}
        self.excluded: dict[str, Person] = {}  # by the course's configuration
        self.filed: dict[str, Attempt] = {}  # what each person has in nbgrader's submitted folder
        self.damage: list[str] = []  # to the notebooks of results
        self._new: dict[Table, list[dict[str, Any]]] = defaultdict(list)
        self._last_read = {tables.marks: 0, tables.rubrics: 0}
        self._stored_results: dict[str, dict[tuple[str, int], str]] = {}  # by edition
        self._results: dict[tuple[str, str, int], Result | None] = {}
        with record.reading() as connection:
            self._details = {row.student: row.fact for row in self._rows(connection, tables.details)}
            self.shared = from_json(Shared, self._details.get("", "{}"))
            self.people = {key: from_json(Person, fact) for key, fact in self._details.items() if key}
            for kind, (table, attribute) in _LISTS.items():
                for row in self._rows(connection, table):
                    owner = self.people[row.student] if row.student else self.shared
                    getattr(owner, attribute).append(from_json(kind, row.fact))
            self.enrolments = [from_json(Enrolment, row.fact) for row in self._rows(connection, tables.enrolments)]
            self._read_marking(connection)
        self._stored_enrolments = list(self.enrolments)

    def _rows(self, connection: Connection, table: Table, *conditions: Any) -> list[Any]:
        query = select(table).where(table.c.assignment == self.name, *conditions)
        return list(connection.execute(query.order_by(*table.primary_key)))

    def _read_marking(self, connection: Connection) -> set[str]:
        changed: set[str] = set()
        for table, last in self._last_read.items():
            for row in self._rows(connection, table, table.c.number > last):
                self._last_read[table] = row.number
                if table is tables.rubrics:
                    self.shared.rubrics[row.question] = from_json(Rubric, row.fact)
                    changed |= {person.id for person in self.people.values() if person.marks}
                elif not row.student:
                    mark = from_json(Mark, row.fact)
                    self.shared.group_marks[mark.question, mark.answer] = mark
                    changed |= self.people.keys()
                elif person := self.people.get(row.student):
                    person.marks.append(from_json(Mark, row.fact))
                    changed.add(person.id)
        return changed

    def catch_up(self) -> set[str]:
        """Read the new marks and rubrics, which the desk adds at any time. Returns the ids of those whom they concern."""
        with self.record.reading() as connection:
            return self._read_marking(connection)

    @property
    def is_known(self) -> bool:
        """Whether the record has anything about this assignment."""
        return bool(self._details) or self.edition() is not None

    def in_order(self) -> list[Person]:
        """Everyone by id, with ids that are numbers in numerical order."""
        return sorted(self.people.values(), key=order_of)

    def _queue(self, table: Table, person: Person | None, fact: object, **columns: object) -> None:
        if person and person.id not in self._details:
            self.save(person)
        row = {"assignment": self.name, "student": person.id if person else "", "fact": to_json(fact)}
        self._new[table].append(row | columns)

    def save(self, person: Person | None) -> None:
        """Store a new or changed person or, with None, the settings of the class."""
        key, fact = person.id if person else "", to_json(person or self.shared, without=_IN_OTHER_TABLES)
        if person:
            self.people[key] = person
        if self._details.get(key) != fact:
            self._details[key] = fact
            self._new[tables.details].append({"assignment": self.name, "student": key, "fact": fact})

    def add(self, person: Person | None, fact: Attempt | Sighting | Adjustment | Change) -> None:
        """Add a fact about one person or, with None, about the class."""
        table, attribute = _LISTS[type(fact)]
        getattr(person or self.shared, attribute).append(fact)
        self._queue(table, person, fact)

    def add_mark(self, person: Person | None, mark: Mark) -> None:
        """With no person, it is for a group. It holds after `commit` and `catch_up`, so all see marks in the record's order."""
        self._queue(tables.marks, person, mark)

    def add_rubric(self, question: str, rubric: Rubric) -> None:
        """It takes the place of the question's last rubric, after `commit` and `catch_up`."""
        self._queue(tables.rubrics, None, rubric, question=question)

    def add_result(self, person: Person, attempt: Attempt, result: Result) -> None:
        """It takes the place of the attempt's last result for the same edition."""
        self._queue(tables.results, person, result, attempt=attempt.number, edition=result.edition)
        self._results[result.edition, person.id, attempt.number] = result

    def add_edition(self, assignment: Assignment) -> None:
        """Store a new edition, or a key that has been made again."""
        self._queue(tables.editions, None, assignment, edition=assignment.edition, versions=repr(assignment.versions))

    def hand_over(self, old: Person, new: Person) -> None:
        """Move the adjustments that were made under an address to the id that the class list has since given it."""
        self.save(new)
        self.commit()
        with self.record.writing() as connection:
            theirs = {"assignment": self.name, "student": old.id}
            connection.execute(tables.adjustments.update().filter_by(**theirs).values(student=new.id))
            connection.execute(tables.details.delete().filter_by(**theirs))
        new.adjustments[:0] = self.people.pop(old.id).adjustments

    def commit(self) -> None:
        """Write what has been gathered. If that fails, none of it is tried again."""
        new, self._new = self._new, defaultdict(list)
        has_new_list = self.enrolments != self._stored_enrolments
        if not (new or has_new_list):
            return
        with self.record.writing() as connection:
            if has_new_list:
                connection.execute(tables.enrolments.delete().filter_by(assignment=self.name))
                for one in self.enrolments:
                    new[tables.enrolments].append(
                        {"assignment": self.name, "student": one.student, "fact": to_json(one)}
                    )
            for table, rows in new.items():
                connection.execute(table.insert().prefix_with("OR REPLACE"), rows)
        self._stored_enrolments = list(self.enrolments)

    def discard(self) -> None:
        """Drop the marks and rubrics that have not been committed."""
        self._new.clear()

    def edition(self, *, oldest: bool = False, **wanted: str) -> Assignment | None:
        """The newest stored assignment, or the `oldest`, of those with the wanted `edition` and `versions`."""
        query, number = (
            select(tables.editions.c.fact).filter_by(assignment=self.name, **wanted),
            tables.editions.c.number,
        )
        with self.record.reading() as connection:
            fact = connection.scalar(query.order_by(number if oldest else number.desc()).limit(1))
        return from_json(Assignment, fact) if fact else None

    def attempts_ever_run(self) -> set[tuple[str, int]]:
        """The person's id and the number of each attempt that has a result, for any edition."""
        query = select(tables.results.c.student, tables.results.c.attempt).filter_by(assignment=self.name)
        with self.record.reading() as connection:
            return {(student, attempt) for student, attempt in connection.execute(query)}

    def results(self, person: Person, assignment: Assignment) -> Results:
        """A person's results for this edition. One whose notebook is damaged is noted, and is as good as none."""
        return partial(self._result, assignment.edition, person.id)

    def _result(self, edition: str, person_id: str, attempt: Attempt) -> Result | None:
        if edition not in self._stored_results:
            with self.record.reading() as connection:
                rows = self._rows(connection, tables.results, tables.results.c.edition == edition)
            self._stored_results[edition] = {(row.student, row.attempt): row.fact for row in rows}
        key = edition, person_id, attempt.number
        if key not in self._results:
            fact = self._stored_results[edition].get((person_id, attempt.number))
            self._results[key] = self._if_whole(from_json(Result, fact)) if fact else None
        return self._results[key]

    def _if_whole(self, result: Result) -> Result | None:
        try:
            for name in result.notebooks.values():
                self.record.kept(name)
        except DamagedFile as damage:
            self.damage.append(str(damage))
            return None
        return result
