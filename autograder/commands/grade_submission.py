"""Take one submission through repair, run and judge. Nothing here writes to the course."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field

from autograder.course import Course
from autograder.hints.explain import add_errors
from autograder.hints.secrecy import withhold_values
from autograder.intake.entries import opened
from autograder.log import log
from autograder.model.assignment import Assignment, Superseded, graded_on
from autograder.model.facts import Attempt, Result, Scored
from autograder.model.placed import Placed
from autograder.model.pool import draws_a_variant
from autograder.model.submission import Entry
from autograder.model.verdict import Finding, said_once
from autograder.repair import editions
from autograder.repair.choose import Repaired, repair
from autograder.repair.layout import Rebuilt
from autograder.review.chance import lost_by_chance
from autograder.review.incidents import run_doubts, run_notes, setback_notes
from autograder.review.needs import tests_in_doubt
from autograder.review.order import answered_below_the_check
from autograder.review.stand_ins import lost_on_a_stand_in
from autograder.review.variants import Naming, read_naming, tests_that_vary, variant_that_fits
from autograder.review.versions import add_version_setbacks
from autograder.sandbox.runner import Runner
from autograder.scoring.examiner import Examined, Examiner
from autograder.store import autograded
from autograder.store.attempts import EXCHANGE_FILES
lazy from autograder.hints.diagnose import Diagnoser
lazy from autograder.scoring.marking_file import Question, Repairs, load_marking_file

_TOO_BUSY = "The grading machine was too busy to give every cell its time."
_SEED = "student"  # the same for everyone, so that the same files get the same score
_KEY_HAS_MOVED = (
    "The right values have changed with an upgrade of the grader's software. The instructor can check this answer, or "
    "grade the whole class again with `autograder grade --force`."
)
_NO_SEARCH = "The search for a small correction, which could have earned partial credit, failed."
_UNCOMPARABLE = "This is not right for the numbers that it was graded on, which may not be the ones that you used."


@dataclass
class Graded:
    """A result, and the files that go with it."""

    result: Result
    files: dict[str, bytes] = field(default_factory=dict)  # the repaired copy, for submitted/
    notebooks: dict[str, bytes] = field(default_factory=dict)
    file_notes: list[str] = field(default_factory=list)  # those of the notes that were known before anything ran
    was_crowded: bool = False  # a cell was stopped because it got too little of the machine


class Grader:
    """Grades submissions for one assignment. `grade` may be called from many threads."""

    def __init__(self, course: Course, assignment: Assignment, runner: Runner) -> None:
        self._course, self._assignment, self._runner = course, assignment, runner
        self.moved: Collection[str] = ()  # the questions whose key an upgrade has changed, which wait

    def get_ready(self) -> None:
        """Call before `grade`. It is slow, so a run with nothing to grade does without it."""
        assignment = self._assignment
        self.marking: dict[str, Question] = {}
        if any(master.key for master in assignment.masters):
            self.marking = marking = load_marking_file(self._course.marking_file(assignment.name))
            shares = Repairs() if assignment.credits_repairs else Repairs(0, 0)
        by_variant = assignment.masters_by_variant
        self._examiners = {
            number: Examiner(masters, self.marking, self._runner) for number, masters in by_variant.items()
        }
        self._diagnosers = {
            (number, master.name): Diagnoser(master, marking, self._runner, shares)
            for number, masters in by_variant.items()
            for master in masters
            if master.key
        }

    def grade(self, student: str, attempt: Attempt, entries: list[Entry]) -> Graded:
        """Grade an attempt, whose files are `entries`."""
        repaired = repair(opened(entries), self._assignment, student)
        own_files = {name: content for name, content in repaired.own_files.items() if name not in EXCHANGE_FILES}
        if not attempt.lms:  # in a download, a timestamp would be the student's own word
            own_files |= {str(one.path): one.read() for one in entries if str(one.path) in EXCHANGE_FILES}
        repaired.own_files = own_files
        notes = list(dict.fromkeys(attempt.notes + repaired.file_notes))
        doubts = list(dict.fromkeys(attempt.doubts + repaired.doubts))
        result = Result(self._assignment.edition, "scored" if repaired.notebooks else "unreadable", notes)
        graded = Graded(result, own_files | repaired.originals, file_notes=notes + doubts)
        if repaired.notebooks:
            result.absent = [name for name in repaired.notebooks if f"{name}.ipynb" not in repaired.originals]
            result.is_blank = not any(_is_work(cell) for one in repaired.notebooks.values() for cell in one.cells)
            if attempt.number > 1 and result.is_blank:
                result.notes.append("This attempt holds no answers: it may be the blank notebook.")
            naming = self._naming(repaired)
            graded.file_notes += filter(None, [naming.doubt])
            self._score(graded, repaired, doubts, naming)
        return graded

    def _naming(self, repaired: Repaired) -> Naming:
        """Of the notebooks that were handed in, and draw a variant."""
        drawing = [
            master.name
            for master in self._assignment.masters
            if master.name in repaired.pools and any(draws_a_variant(slot.released) for slot in master.slots)
        ]
        notebooks = [repaired.notebooks[name].cells for name in drawing]
        return read_naming(self._assignment.pool, notebooks, [repaired.pools[name] for name in drawing])

    def _score(self, graded: Graded, repaired: Repaired, doubts: list[str], naming: Naming) -> None:
        result, notebooks = graded.result, list(repaired.notebooks.values())
        examiner = self._examiners[graded_on(naming.number)]
        examined = examiner.examine([rebuilt.cells for rebuilt in notebooks], repaired.own_files, _SEED)
        for one, rebuilt in zip(examined, notebooks, strict=True):
            add_version_setbacks(one.cells, one.outcomes, rebuilt.worked)
        unsettled = [self._add_hints(one, graded_on(naming.number), repaired.own_files) for one in examined]
        result.my_id, result.variant = naming.my_id, naming.number
        result.fits_variant = variant_that_fits(examined, self._assignment, self.marking)
        about_variant = naming.doubts(result.fits_variant)
        for one, rebuilt in zip(examined, notebooks, strict=True):
            add_errors(one, rebuilt)
            doubts += rebuilt.doubts + run_doubts(one.cells, one.outcomes) + [_TOO_BUSY] * one.was_crowded
        held: dict[str, str] = {}  # the reason, by question
        for position, (one, rebuilt) in enumerate(zip(examined, notebooks, strict=True)):
            needed_a_skipped_line = _lost(one, tests_in_doubt(one.cells, one.outcomes))
            setbacks = setback_notes(one.cells, one.outcomes, any_held=bool(needed_a_skipped_line))
            out_of_step = self._out_of_step(one, rebuilt, unsettled[position])
            held |= out_of_step | dict.fromkeys(needed_a_skipped_line, " ".join(setbacks))
            if about_variant:
                held |= dict.fromkeys(self._hold_for_the_variant(one, position), " ".join(about_variant))
            if doubts:
                held |= dict.fromkeys(_lost(one, one.verdicts.keys()), " ".join(dict.fromkeys(doubts + about_variant)))
            told = (
                rebuilt.notes + run_notes(one.cells, one.outcomes) + setbacks + one.notes + list(out_of_step.values())
            )
            result.notes += [f"{one.master.name}: {note}" if len(examined) > 1 else note for note in told]
            result.staff_notes += _graders_faults(one)
        held |= dict.fromkeys(self.moved, _KEY_HAS_MOVED)
        graded.was_crowded = any(one.was_crowded for one in examined)
        result.hit_a_limit = any(outcome.hit_a_limit for one in examined for outcome in one.outcomes)
        passed_on = ["The points in doubt were passed to a person to check."] if held else []
        result.notes = list(dict.fromkeys(result.notes + doubts + about_variant + passed_on))
        for one in examined:
            _record(graded, one, held)

    def _add_hints(self, examined: Examined, variant: int, own_files: dict[str, bytes]) -> dict[str, str]:
        """Explain and repair the wrong answers. Returns why any of them should wait for a person, by nbgrader id."""
        if not examined.master.key:
            return {}
        try:
            return self._diagnosers[variant, examined.master.name].diagnose(examined, own_files)
        except Exception:  # the student's code may be anything at all
            log.exception("The search for repairs in a notebook of %s failed.", self._assignment.name)
            for verdict in examined.verdicts.values():
                withhold_values(verdict)
            return dict.fromkeys(examined.master.key, _NO_SEARCH)

    def _out_of_step(self, examined: Examined, rebuilt: Rebuilt, unsettled: dict[str, str]) -> dict[str, str]:
        """The lost questions that may be right all the same, each with the reason why that cannot be told."""
        earlier = self._assignment.earlier.get(examined.master.name, Superseded())
        reasons = dict.fromkeys(editions.questions_in_doubt(rebuilt.found, examined.master, earlier), editions.REASON)
        reasons = unsettled | reasons | answered_below_the_check(examined.cells)
        reasons |= lost_by_chance(examined) | lost_on_a_stand_in(examined)
        return {question: why for name, why in reasons.items() for question in _lost(examined, [name])}

    def _hold_for_the_variant(self, examined: Examined, notebook: int) -> set[str]:
        """The questions whose lost points, or whose model answer, could be another variant's."""
        keys = [masters[notebook].key for masters in self._assignment.masters_by_variant.values()]
        depending = tests_that_vary(examined, keys)
        for verdict in (examined.verdicts[name] for name in depending):  # a diagnosis on the wrong numbers is false
            verdict.findings = [
                Finding(_UNCOMPARABLE, one.part, name=one.name, own=one.own) for one in verdict.findings
            ]
        return _lost(examined, depending) | _for_a_marker(examined)  # a marker should know of the doubt


def _is_work(cell: Placed) -> bool:
    """Whether the student wrote this cell. An address, which only picks a variant, is no work."""
    if cell.slot and cell.slot.is_answer:
        return not (cell.is_blank or cell.slot.is_for_id)
    return cell.is_own_code and bool(cell.source.strip())


def _graders_faults(examined: Examined) -> list[str]:
    return [
        f"Grader's fault, not the student's: {grade_id} was not graded, because {verdict.fault}."
        for grade_id, verdict in examined.verdicts.items()
        if verdict.fault
    ]


def _record(graded: Graded, examined: Examined, held: dict[str, str]) -> None:
    """Add one notebook, and its questions' scores."""
    result, master, verdicts = graded.result, examined.master, examined.verdicts
    notebook = autograded.build(master, examined.cells, examined.outcomes, verdicts, result.notes, result.staff_notes)
    graded.notebooks[master.name] = json.dumps(notebook).encode()
    answers = autograded.answer_hashes(master.name, notebook["cells"])
    for slot in filter(lambda slot: slot.is_question, master.slots):
        question, verdict = master.question_id(slot), verdicts[slot.grade_id]
        score = None if verdict.fault else verdict.score
        why = f"It was not graded, because {verdict.fault}." if verdict.fault else held.get(question, "")
        result.questions[question] = Scored(
            score, answers[question], said_once(verdict.findings), question in held, why
        )


def _lost(examined: Examined, among: Collection[str]) -> set[str]:
    """The questions, of those with these nbgrader ids, on which the student has lost automatic points."""
    return {
        examined.master.question_id(slot)
        for slot in examined.master.slots
        if slot.is_question and slot.grade_id in among and examined.verdicts[slot.grade_id].falls_short_of(slot.points)
    }


def _for_a_marker(examined: Examined) -> set[str]:
    """The answers that a person marks."""
    slots = [slot for slot in examined.master.slots if slot.is_question and slot.role != "test"]
    return {examined.master.question_id(slot) for slot in slots if examined.verdicts[slot.grade_id].score is None}
