"""Format 2 kept each fact twice: in JSON files, and in a table of the gradebook. Only the table has the desk's last marks."""

from contextlib import suppress
from pathlib import Path

from sqlalchemy import column, inspect, select, table, text

from autograder import files
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.model.facts import Attempt, Person, Result, Shared
from autograder.old_formats.reading import Damaged, OldFacts, parse, read_assignment
from autograder.store.gradebook import Shown, connected
from autograder.store.record import Record

_COPIES = table("classeval_copy", column("assignment"), column("student"), column("facts"), column("shown"))

Copies = dict[str, tuple[str, str]]  # by id, or blank for the class: the facts, and what the gradebook was showing


def copies_in_gradebook(course: Course) -> dict[str, Copies]:
    """By assignment."""
    copies: dict[str, Copies] = {}
    with connected(course) as connection:
        for row in connection.execute(select(_COPIES)) if inspect(connection).has_table(_COPIES.name) else ():
            copies.setdefault(row.assignment, {})[row.student] = row.facts, row.shown
    return copies


def drop_copies(course: Course) -> None:
    """Call once the record has them all."""
    with connected(course) as connection:
        connection.execute(text(f"DROP TABLE IF EXISTS {_COPIES.name}"))


def read(record: Record, name: str, copies: Copies) -> OldFacts:
    """Everything that release 0.2.0 knew of one assignment. Its files are kept in the record as they are read."""
    state = record.course.state(name)
    shared, copied = _both(Shared, state / "class.json", copies.get("")) or (Shared(), Shared())
    for question, rubric in copied.rubrics.items():
        if question not in shared.rubrics or rubric.version > shared.rubrics[question].version:
            shared.rubrics[question] = rubric
    old = OldFacts(read_assignment(state), shared)
    for path in (state / "files").glob("[!.]*"):
        record.keep(path.read_bytes())
    for person_id in sorted({path.stem for path in (state / "people").glob("[!.]*.json")} | copies.keys() - {""}):
        both = _both(Person, state / "people" / f"{person_id}.json", copies.get(person_id))
        if both is None or both[0].id != person_id:  # a spare copy, as a file-sharing service makes
            continue
        person, known = both[0], {mark.id for mark in both[0].marks}
        person.marks += [mark for mark in both[1].marks if mark.id and mark.id not in known]
        old.people.append(person)
        with suppress(KeyError, Damaged):
            old.shown[person_id] = parse(Shown, copies[person_id][1], "The gradebook")
        for attempt in person.attempts:
            if result := _result(record, state, person, attempt):
                old.results.append((person, attempt, result))
    return old


def _both[Facts](kind: type[Facts], path: Path, copy: tuple[str, str] | None) -> tuple[Facts, Facts] | None:
    """The file's version and the gradebook's. A good one stands in for one that is lost or damaged."""
    good = []
    for source in [path.read_bytes() if path.is_file() else b"", copy[0].encode() if copy else b""]:
        with suppress(Damaged):
            good += [parse(kind, source, path)] if b'"format"' in source else []
    if not good and (path.is_file() or copy):
        raise AutograderError(
            f"{path} is damaged, and the gradebook has no good copy. It holds attempts, adjustments or marks. Restore it "
            "from a backup, or delete it to go on without them. Nothing was changed."
        )
    return (good[0], good[-1]) if good else None


def _result(record: Record, state: Path, person: Person, attempt: Attempt) -> Result | None:
    """None if it is lost or damaged, since `grade` makes it again."""
    folder = state / "results" / person.id / str(attempt.number)
    try:
        result = parse(Result, (folder / "result.json").read_bytes(), folder, {"assignment": "edition", "limits": ""})
        for name, expected in result.notebooks.items():
            if files.digest([content := (folder / f"{name}.ipynb").read_bytes()]) == expected:
                record.keep(content)
    except FileNotFoundError, Damaged:
        return None
    return result
