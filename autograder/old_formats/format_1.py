"""Format 1 kept each student's latest grading, and left their marks to the gradebook and their files to submitted/."""

import csv
import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from autograder import files
from autograder.errors import AutograderError
from autograder.grades.grade import work_out
from autograder.intake.entries import list_entries, opened
from autograder.lms import canvas
from autograder.lms.worksheet import parse_worksheet
from autograder.model.assignment import Assignment
from autograder.model.facts import Attempt, Change, Mark, Person, Result, Scored, Shared, Sighting, now
from autograder.model.submission import Entry, safe_id
from autograder.model.verdict import Finding
from autograder.old_formats.reading import Damaged, OldFacts, parse, read_assignment, read_worksheet
from autograder.store import importer, roster
from autograder.store.attempts import add_attempt, keep_files
from autograder.store.facts import Store
from autograder.store.gradebook import Rows, open_book

ORIGIN = "a run of release 0.1.0"
_HELD = "The points in doubt were passed to a person to check."  # as format 1 wrote it
_SET_ASIDE = re.compile(
    r"(?m)^(.+?): The answer has changed since it was marked\.(?: Earlier mark: (\S+)\.)?(?: Earlier comment: (.*))?$"
)


@dataclass
class _Record:
    student: str
    name: str
    lms: str
    feedback_path: str
    state: str
    handed_in: str
    filed: str
    source: str
    file_notes: list[str]
    file_doubts: list[str]
    notes: list[str]
    staff_notes: list[str]
    scores: dict[str, float | None]
    findings: dict[str, list[Finding]]


def read(store: Store) -> OldFacts:
    """Everything that release 0.1.0 knew of one assignment."""
    draft, state = Store(store.record, store.name), store.course.state(store.name)  # the draft is never committed
    try:
        records = [parse(_Record, path.read_bytes(), path) for path in sorted((state / "records").glob("[!.]*.json"))]
    except Damaged as damage:
        raise AutograderError(
            f"{damage}. It holds no marks or files. Delete it, then grade the download again to make it anew."
        ) from None
    with open_book(store.record, store.name) as book:
        submissions, old = book.read(), OldFacts(read_assignment(state), Shared(due=book.due))
    published = _published_scores(store, submissions)
    with suppress(FileNotFoundError, ValueError):
        old.shared.strays[ORIGIN] = json.loads((state / "strays.json").read_bytes())
    for record in records:
        old.people.append(person := _person(draft, record))
        if old.assignment and person.attempts:
            _carry_over(draft, old, person, record, submissions.get(person.id))
    _take_lateness(draft)
    old.shared.worksheets = draft.shared.worksheets
    for person, attempt, result in old.results:
        draft.add_result(person, attempt, result)
    for person in filter(lambda person: person.id in published, old.people):
        person.history = [Change(1, now(), person.shown_name, None, published[person.id], "")]
        if old.assignment:  # so that the next change of score can be explained
            grade = work_out(person, draft.results(person, old.assignment), old.shared, old.assignment)
            person.basis = grade.basis(old.assignment.max_score)
    return old


def _published_scores(store: Store, submissions: dict[str, Rows]) -> dict[str, float | None]:
    """By id, from grades.csv, which may be the last place that holds some marks. A spreadsheet may have saved it since."""
    path, scores = store.course.results(store.name) / "grades.csv", dict[str, float | None]()
    lines = path.read_text("utf-8-sig", "replace").splitlines(keepends=True) if path.is_file() else []
    with suppress(csv.Error, ValueError):
        for row in (row for row in csv.DictReader(lines) if row.get("student") and row.get("status")):
            student = safe_id(re.sub(r"^'(?=\s*[-=+@])", "", row["student"]))
            if row.get("auto_score") and student not in submissions:
                raise AutograderError(
                    f"The marks of some students, such as {student}, are gone from the gradebook, and only {path.parent} "
                    "still has them. Restore gradebook.db from a backup. Or move that folder somewhere safe, run "
                    "`autograder grade`, and mark those students again. Nothing was changed."
                )
            scores[student] = float(row["score"]) if row.get("score") else None
    return scores


def _person(draft: Store, record: _Record) -> Person:
    page = record.feedback_path
    if record.lms == canvas.NAME:
        page = page.replace("_feedback.html", "_feedback.ipynb")
    draft.save(person := Person(record.student, record.name, record.lms, page))
    latest = draft.course.folder("submitted", draft.name, person.id)
    earlier = sorted((draft.course.state(draft.name) / "earlier" / person.id).glob("*/*"))
    for folder in filter(Path.is_dir, [*earlier, latest]):
        arrived = datetime.fromtimestamp(int(folder.stat().st_mtime)).astimezone()
        kept = keep_files(draft, list_entries(folder))
        attempt = Attempt(len(person.attempts) + 1, arrived, ORIGIN, record.lms, kept)
        if folder == latest and _was_graded(folder, record):
            attempt = replace(attempt, notes=record.file_notes, doubts=record.file_doubts)
        add_attempt(draft, person, attempt)
        draft.add(person, Sighting(attempt.number, arrived))
    return person


def _was_graded(folder: Path, record: _Record) -> bool:
    """Whether the files in submitted/ are still those of the record."""
    entries = list_entries(folder)
    return record.state != "unfinished" and (
        _fingerprint(entries) == record.filed or _fingerprint(opened(entries)) == record.handed_in
    )


def _fingerprint(entries: list[Entry]) -> str:
    content = {str(entry.path): entry.refused.encode() or entry.read() for entry in entries}
    return files.digest(piece for item in sorted(content.items()) for piece in item)


def _carry_over(draft: Store, old: OldFacts, person: Person, record: _Record, rows: Rows | None) -> None:
    """The marks, and the result."""
    assert old.assignment
    attempt, assignment = person.attempts[-1], old.assignment
    submitted, folder = (draft.course.folder(step, draft.name, person.id) for step in ("submitted", "autograded"))
    is_graded = submitted.is_dir() and _was_graded(submitted, record)
    result = Result(record.source, "unreadable", record.notes, record.staff_notes)
    result.files = {file.path: file.hash for file in attempt.files if file.hash}
    if is_graded and record.state == "unreadable":
        old.results.append((person, attempt, result))
    if not rows:
        return
    is_scored = is_graded and record.state == "scored"
    shown = importer.shown_by_others(assignment, folder, rows, attempt.number if is_scored else 0)
    paths = {master.name: folder / f"{master.name}.ipynb" for master in assignment.masters}
    shown.notebooks = {name: draft.record.keep(path.read_bytes()) for name, path in paths.items() if path.is_file()}
    for question, score in record.scores.items() if is_scored else ():
        _, typed, _, waits = rows.grades.get(question, (None, None, None, True))
        in_doubt = _HELD in record.notes and (score or 0) < shown.out_of.get(question, 0)
        held = score is not None and (in_doubt or (waits and typed is None))
        result.questions[question] = Scored(score, shown.answers.get(question, ""), record.findings[question], held)
        shown.rows.grades[question] = score, None, None, held
    person.marks += _set_aside(assignment, rows)
    person.marks += importer.typed_marks(draft, assignment, person, shown, rows)
    person.timestamps |= {attempt.number: rows.timestamp} if rows.timestamp and is_scored else {}
    person.extension, old.shown[person.id] = rows.extension, replace(shown, rows=rows)
    if is_scored and len(shown.notebooks) == len(paths):
        old.results.append((person, attempt, replace(result, state="scored", notebooks=shown.notebooks)))


def _set_aside(assignment: Assignment, rows: Rows) -> list[Mark]:
    """Format 1 kept the mark for an earlier answer only as a sentence in a comment box."""
    marks = []
    for box, (_, reminders) in rows.comments.items():
        for grade_id, score, comment in _SET_ASIDE.findall(reminders or ""):
            if slot := assignment.questions.get(question := f"{box.partition('/')[0]}/{grade_id}"):
                typed, comments = float(score) if score else None, {box: comment} if comment else {}
                marks.append(Mark(question, "earlier", 0, slot.points, None, now(), typed, comments=comments))
    return marks


def _take_lateness(draft: Store) -> None:
    draft.shared.worksheet = read_worksheet(draft.course.state(draft.name))
    with suppress(AutograderError):  # the next command that needs the worksheet says what is wrong with it
        if draft.shared.worksheet:
            roster.take_statuses(draft, parse_worksheet(draft.shared.worksheet, draft.name), {})
    for person in draft.people.values():
        if len(person.attempts) > 1:  # "on time" may have been said of an earlier one
            person.statuses = {number: one for number, one in person.statuses.items() if one.seconds_late}
