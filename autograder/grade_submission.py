"""Take one submission through repair, run and judge. Nothing here writes to the course."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from nbgrader.utils import parse_utc

from autograder import files
from autograder.course import Course
from autograder.judge.explain import Explainer
from autograder.judge.incidents import run_doubts, run_notes, setback_notes
from autograder.judge.needs import tests_in_doubt
from autograder.judge.notebook import judge_tests, outputs_of_tests
from autograder.model.assignment import Assignment, Master
from autograder.model.submission import Entry, Submission
from autograder.model.verdict import Finding, Verdict
from autograder.repair.choose import repair
from autograder.repair.layout import Rebuilt
from autograder.sandbox.runner import Runner
from autograder.sandbox.session import Outcome
from autograder.sandbox.steps import steps_of
from autograder.store import autograded
from autograder.store.filing import EXCHANGE_FILES, TIMESTAMP, Result, fingerprint
from autograder.store.records import Record

if TYPE_CHECKING:
    from autograder.judge.rubric import Question


class Grader:
    """Grades submissions for one assignment. `grade` may be called from many threads."""

    def __init__(self, course: Course, assignment: Assignment, runner: Runner) -> None:
        self._course, self._assignment, self._runner = course, assignment, runner
        self._rubric: dict[str, Question] = {}
        self.fingerprint = files.digest([assignment.digest, repr(runner.limits.values())])

    def load_rubric(self) -> None:
        """Call before `grade`. It is slow, and a run with nothing to grade does without it."""
        if any(master.key for master in self._assignment.masters):
            from autograder.judge.rubric import load_rubric

            self._rubric = load_rubric(self._course.marking_file(self._assignment.name))

    def grade(self, submission: Submission, entries: list[Entry], record: Record) -> Result:
        """Fill in `record`, which already says whose it is and carries any notes from when the files first arrived."""
        repaired = repair(entries, self._assignment, submission.student)
        for name in EXCHANGE_FILES:
            repaired.own_files.pop(name, None)
        exchange = {str(one.path): one.read() for one in entries if str(one.path) in EXCHANGE_FILES and not one.refused}
        if not submission.lms:  # in a download, a timestamp would be the student's own word
            repaired.own_files |= exchange
        record.file_notes = list(dict.fromkeys(record.file_notes + submission.notes + repaired.file_notes))
        record.file_doubts = list(dict.fromkeys(record.file_doubts + repaired.doubts))
        result = Result(record, repaired.own_files | repaired.originals, {} if submission.lms else exchange)
        record.filed, record.graded_with = fingerprint(repaired.own_files | repaired.originals), self.fingerprint
        record.source = self._assignment.digest
        if not repaired.notebooks:
            record.state, record.notes = "unreadable", record.file_notes
            return result

        masters, notebooks = self._assignment.masters, list(repaired.notebooks.values())
        steps = [steps_of(rebuilt.cells, master) for rebuilt, master in zip(notebooks, masters, strict=True)]
        runs = self._runner.run(steps, repaired.own_files, submission.student)
        notes, doubts, verdicts = list(record.file_notes), list(record.file_doubts), []
        for master, rebuilt, outcomes in zip(masters, notebooks, runs, strict=True):
            prefix = f"{master.name}: " if len(masters) > 1 else ""
            verdicts.append(self._judge(master, rebuilt, outcomes))
            held = _lost(master, verdicts[-1], tests_in_doubt(rebuilt.cells, outcomes))
            result.held |= held
            told = run_notes(rebuilt.cells, outcomes) + setback_notes(rebuilt.cells, outcomes, any_held=bool(held))
            notes += [prefix + note for note in rebuilt.notes + told]
            doubts += rebuilt.doubts + run_doubts(rebuilt.cells, outcomes)
        try:
            result.timestamp = _timestamp(repaired.own_files)
        except (ValueError, OverflowError):
            doubts.append(f"{TIMESTAMP} does not hold a date, so lateness is unknown.")
            result.held |= {next(iter(self._assignment.questions()))}
        self._collect(result, verdicts, bool(doubts))
        record.state = "scored"
        if result.held:
            doubts.append("The points in doubt were passed to a person to check.")
        record.notes = list(dict.fromkeys(notes + doubts))
        for master, rebuilt, outcomes, judged in zip(masters, notebooks, runs, verdicts, strict=True):
            result.notebooks[master.name] = autograded.build(
                master, rebuilt.cells, outcomes, judged, record.notes, record.staff_notes
            )
        return result

    def _collect(self, result: Result, verdicts: list[dict[str, Verdict]], in_doubt: bool) -> None:
        record = result.record
        for master, judged in zip(self._assignment.masters, verdicts, strict=True):
            for slot in filter(lambda slot: slot.is_question, master.slots):
                question, verdict = master.question_id(slot), judged[slot.grade_id]
                record.scores[question] = None if verdict.fault else verdict.score
                record.findings[question] = verdict.findings
                if verdict.fault:
                    record.staff_notes.append(
                        f"Grader's fault, not the student's: {slot.grade_id} was not graded, because {verdict.fault}."
                    )
                    record.graded_with = ""
            if in_doubt:
                result.held |= _lost(master, judged, judged.keys())

    def _judge(self, master: Master, rebuilt: Rebuilt, outcomes: list[Outcome]) -> dict[str, Verdict]:
        cells = rebuilt.cells
        own_code = "\n".join(cell.source for cell in cells if not cell.is_test)
        verdicts = judge_tests(master, self._rubric, outputs_of_tests(cells, outcomes), own_code)
        explainer = Explainer(cells, outcomes)
        own_errors: list[Finding] = []
        for index, cell in enumerate(cells):
            slot = cell.slot
            if not cell.is_test:
                own_errors += filter(None, [explainer.in_own_cell(index)])
            if slot and slot.role == "test":
                verdict = verdicts[slot.grade_id]
                if verdict.score != slot.points and not verdict.fault:
                    in_test = (
                        explainer.in_test(index) if slot.grade_id not in master.key or outcomes[index].stopped else None
                    )
                    verdict.findings = own_errors[-3:] + ([in_test] if in_test else verdict.findings)
                own_errors = []
            elif slot and slot.is_question:
                unanswered = cell.is_blank and slot.grade_id not in rebuilt.unsure
                verdicts[slot.grade_id] = (
                    Verdict(0.0, [Finding("No answer was found.")]) if unanswered else Verdict(None)
                )
        return verdicts


def _lost(master: Master, verdicts: dict[str, Verdict], among: Collection[str]) -> set[str]:
    """The questions, of those with these nbgrader ids, on which the student has lost automatic points."""
    return {
        master.question_id(slot)
        for slot in master.slots
        if slot.is_question and slot.grade_id in among and verdicts[slot.grade_id].falls_short_of(slot.points)
    }


def _timestamp(own_files: dict[str, bytes]) -> datetime | None:
    text = own_files.get(TIMESTAMP, b"").decode("utf-8-sig").strip()
    return parse_utc(text) if text else None


def fresh_record(submission: Submission, earlier: Record | None, handed_in: str) -> Record:
    """A record with no result yet. Files that come from outside an LMS keep the identity that an LMS gave earlier."""
    record = Record(submission.student, submission.name, submission.lms, submission.feedback_path, handed_in=handed_in)
    if earlier and not submission.lms:
        record = replace(
            record, student=earlier.student, name=earlier.name, lms=earlier.lms, feedback_path=earlier.feedback_path
        )
    if earlier and handed_in == earlier.filed != earlier.handed_in:  # our own copy of what was handed in
        record = replace(
            record, handed_in=earlier.handed_in, file_notes=earlier.file_notes, file_doubts=earlier.file_doubts
        )
    return record
