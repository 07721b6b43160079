"""The steps of `adjust`: record what the instructor has decided, and publish again."""

import math
import re
from dataclasses import dataclass, field, replace

from autograder.commands.export import choose_worksheet, publish_class
from autograder.commands.finding import person_called
from autograder.commands.grade import grade_into
from autograder.commands.grades import synchronise
from autograder.commands.opening import last_edition, open_store, require_graded, working_on
from autograder.commands.options import Options
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.grades.attempts import counting_attempt
from autograder.grades.lateness import lateness_of
from autograder.model.assignment import Assignment
from autograder.model.dates import read_moment
from autograder.model.facts import Adjustment, AdjustmentKind, Person, in_force, now, standing
from autograder.model.grade import Grade
from autograder.publish.results import Published
from autograder.store import roster
from autograder.store.facts import Store

_NUMBER = re.compile(r"(?i)(?:(?:exercise|question|problem|part|task|q)\W*)?(\d+(?:\.\d+)*[a-z]?)\b")
_LONGEST_DAYS = 3650


@dataclass(frozen=True)
class Request:
    """What was asked for on the command line."""

    student: str | None = None
    attempt: int | None = None
    extend: float | None = None
    days_late: float | None = None
    excuse: list[str] = field(default_factory=list)
    late_penalty: float | None = None
    undo: bool = False
    due: str | None = None

    @property
    def is_question(self) -> bool:
        """Whether it changes nothing, and only asks."""
        return self == Request(self.student)


@dataclass(frozen=True)
class Adjusted:
    """What changed, with None for the whole class, and the results if there are any yet."""

    assignment: Assignment
    made: list[tuple[Person | None, Adjustment]]
    published: Published | None
    notices: list[str] = field(default_factory=list)  # if there are no results to carry them


def adjust(course: Course, name: str, request: Request, options: Options) -> Adjusted:
    """Nothing is recorded unless the whole request makes sense. Repeating one changes nothing."""
    with working_on(course) as record:
        store = open_store(record, name)
        assignment, worksheet = last_edition(store, may_be_new=True), choose_worksheet(store)
        require_graded(store, assignment)
        person = person_called(request.student, store, worksheet) if request.student else None
        wanted = _wanted(request, person, assignment, store)
        made = [(owner, one) for owner, one in wanted if _changes_something((owner or store.shared).adjustments, one)]
        for owner, one in made:
            store.add(owner, one)
        _require_something_to_grade(assignment, store, person)
        roster.enrol(store, worksheet)
        if not any(one.attempts for one in store.people.values()):
            synchronise(store, assignment)
            return Adjusted(assignment, made, None, record.notices)
        if person and _needs_running(person, assignment, store):
            return Adjusted(assignment, made, grade_into(store, None, options).published)
        return Adjusted(assignment, made, publish_class(store, assignment, worksheet))


def look_up(course: Course, name: str, student: str | None) -> tuple[Assignment, Store, Grade | None]:
    """The facts, and where one student stands today. Nothing is published."""
    with working_on(course) as record:
        store = open_store(record, name)
        assignment = last_edition(store, may_be_new=True)
        person = person_called(student, store, choose_worksheet(store)) if student else None
        grades = {grade.person.id: grade for grade in synchronise(store, assignment)}
        return assignment, store, grades.get(person.id, Grade(person, "missing")) if person else None


def _needs_running(person: Person, assignment: Assignment, store: Store) -> bool:
    results = store.results(person, assignment)
    attempt = counting_attempt(person, results)
    return attempt is not None and results(attempt) is None


def _wanted(
    request: Request, person: Person | None, assignment: Assignment, store: Store
) -> list[tuple[Person | None, Adjustment]]:
    def one(kind: AdjustmentKind, amount: float, subject: str = "") -> Adjustment:
        return Adjustment(kind, subject, amount, now(), request.undo)

    if request == Request(request.student, undo=True):
        return [
            (person, replace(old, when=now(), undone=True)) for old in standing((person or store.shared).adjustments)
        ]
    _check(request, person)
    gone = in_force((person or store.shared).adjustments, "excuse").keys() - assignment.questions.keys()
    wanted = []
    for text in request.excuse:
        to_undo = [name for name in gone if request.undo and text in (name, name.partition("/")[2])]
        wanted += [(person, one("excuse", 1, name)) for name in to_undo or _questions(assignment, text)]
    for _, excusal in wanted if person and request.undo else ():
        if excusal.subject in in_force(store.shared.adjustments, "excuse"):
            raise AutograderError(f"{excusal.subject} is excused for everyone. To undo that, name no student.")
    if request.late_penalty is not None:
        wanted.append((None, one("late_penalty", request.late_penalty)))
    if request.due is not None:
        wanted.append((None, one("due", _due_date(request.due))))
    if request.extend is not None:
        wanted.append((person, one("extend", request.extend)))
    if person and request.attempt is not None:
        result = store.results(person, assignment)(person.attempts[request.attempt - 1])
        if result and result.state == "unreadable" and not request.undo:
            raise AutograderError(f"Attempt {request.attempt} cannot count. {' '.join(result.notes)}")
        wanted.append((person, one("attempt", request.attempt)))
    if request.days_late is not None:
        wanted += [
            (owner, one("days_late", request.days_late, str(number)))
            for owner, number in _attempts_to_date(request, person, assignment, store)
        ]
    return wanted


def _due_date(text: str) -> float:
    """As a POSIX time. With no zone, it is in this machine's."""
    moment = read_moment(text)
    if moment is None or not 2000 <= moment.year < 3000:
        raise AutograderError(
            f'--due cannot read {text!r}. Write a date, a time and a zone, as in "2027-01-02 23:59 -0500" or '
            '"2027-01-02 23:59 America/New_York".'
        )
    return moment.timestamp()


def _check(request: Request, person: Person | None) -> None:
    if person is None and (request.attempt is not None or request.extend is not None):
        raise AutograderError("--attempt and --extend are for one student. Name them: autograder adjust STUDENT ...")
    if person and (request.late_penalty is not None or request.due is not None):
        raise AutograderError(
            "--late-penalty and --due are for the whole class, so name no student. For one, use --extend."
        )
    if person and request.attempt is not None and not 1 <= request.attempt <= len(person.attempts):
        raise AutograderError(
            f"{person.label} has {len(person.attempts)} attempt(s), so there is no attempt {request.attempt}."
        )
    if person and request.days_late is not None and not person.attempts:
        raise AutograderError(f"{person.label} has handed in nothing yet, so nothing is late.")
    amounts = {"--extend": request.extend, "--days-late": request.days_late, "--late-penalty": request.late_penalty}
    for option, amount in amounts.items():
        most = 100 if option == "--late-penalty" else _LONGEST_DAYS
        if amount is not None and (math.isnan(amount) or not 0 <= amount <= most):
            raise AutograderError(f"{option} must be from 0 to {most}, not {amount:g}.")


def _attempts_to_date(
    request: Request, person: Person | None, assignment: Assignment, store: Store
) -> list[tuple[Person, int]]:
    """One student's attempt that counts or, with no student, each one whose lateness nothing else tells."""
    found = []
    for one in [person] if person else store.people.values():
        attempt = counting_attempt(one, store.results(one, assignment))
        if attempt and (person or request.undo or lateness_of(one, attempt, store.shared).seconds is None):
            found.append((one, request.attempt or attempt.number))
    return found


def _questions(assignment: Assignment, text: str) -> list[str]:
    """By nbgrader's id, or by the number in the heading. "2" stands for 2a, 2b and so on."""
    questions, wanted = assignment.questions, text.strip().rstrip(".").lower()
    numbers = {name: start[1].lower() for name, slot in questions.items() if (start := _NUMBER.match(slot.title))}
    by_id = [name for name, slot in questions.items() if wanted in (name.lower(), slot.grade_id.lower())]
    by_number = [name for name, number in numbers.items() if re.fullmatch(rf"{re.escape(wanted)}([a-z]|\..+)?", number)]
    found = by_id or by_number or [name for name, slot in questions.items() if slot.title.lower() == wanted]
    if len({name.partition("/")[0] for name in found}) == 1:
        return found
    choices = found or [numbers.get(name, slot.grade_id) for name, slot in questions.items()]
    raise AutograderError(
        f"There is no single question called {text!r}. Choose from: {', '.join(dict.fromkeys(choices))}."
    )


def _changes_something(adjustments: list[Adjustment], new: Adjustment) -> bool:
    amount = in_force(adjustments, new.kind).get(new.subject)
    return amount is not None if new.undone else amount != new.amount


def _require_something_to_grade(assignment: Assignment, store: Store, person: Person | None) -> None:
    excused = in_force(store.shared.adjustments, "excuse") | in_force(person.adjustments if person else [], "excuse")
    if excused and not any(slot.points for name, slot in assignment.questions.items() if name not in excused):
        raise AutograderError(
            "That would excuse every question, and leave nothing to scale. Excuse the assignment in your LMS."
        )
