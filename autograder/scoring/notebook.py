"""Judge every test cell of an executed notebook. `autograder grade` and `nbgrader autograde` both come through here."""

from collections.abc import Callable
from contextlib import suppress

from autograder.log import log
from autograder.model.as_json import from_plain
from autograder.model.assignment import Json, Master
from autograder.model.key import Key, Report, Reports, values_of
from autograder.model.placed import Placed
from autograder.model.verdict import Finding, Verdict
from autograder.sandbox.steps import Outcome
from autograder.sandbox.worker.outputs import REPORT_TYPE
from autograder.scoring.asserts import judge_asserts
lazy from autograder.scoring.marking_file import Question
lazy from autograder.scoring.values import Whole, judge_values

FAILS_TOO = "the reference solution fails it too"  # so passing it shows nothing
# Given a test, its mismatched names, and whether slips are wanted too: keys made from the student's earlier values.
Follow = Callable[[str, list[str], bool], list[Key]]


def outputs_of_tests(cells: list[Placed], outcomes: list[Outcome]) -> dict[str, list[Json]]:
    """What each test cell left behind, by nbgrader id."""
    return {
        cell.slot.grade_id: outcome.outputs
        for cell, outcome in zip(cells, outcomes, strict=True)
        if cell.is_test and cell.slot
    }


def reports_in(outputs: list[Json]) -> Reports:
    """What a cell reported, by name. What is no report is passed over, since a student's code can send anything."""
    reports = {}
    for sent in (output.get("data", {}).get(REPORT_TYPE) for output in outputs):
        for name, fields in sent.items() if isinstance(sent, dict) else ():
            with suppress(ValueError):
                reports[name] = from_plain(Report, fields)
    return reports


def judge_tests(
    master: Master,
    marking: dict[str, Question],
    outputs: dict[str, list[Json]],
    own_code: str,
    follow: Follow = lambda test, names, with_slips: [],
) -> dict[str, Verdict]:
    """A verdict for each test in `outputs`, both by nbgrader id."""
    points = {slot.grade_id: slot.points for slot in master.slots if slot.role == "test" and slot.grade_id in outputs}
    verdicts = {name: judge_asserts(outputs[name], points[name]) for name in points if name not in master.key}
    for name in verdicts:
        if reports_in(outputs[name]):
            verdicts[name] = Verdict(0.0, fault="it reports values, and the reference solution gave none to compare")
    if master.key:  # only a judged assignment needs pandas in the grader
        reports = {name: reports_in(outputs[name]) for name in points if name in master.key}
        key_values = values_of([key.reports for key in master.key.values()])
        whole = Whole(values_of(list(reports.values())), key_values, own_code)
        for name, reported in reports.items():
            question = marking.get(name, Question())
            try:
                verdicts[name] = _judge_reports(name, reported, points[name], question, master, whole, follow)
            except Exception as error:
                log.exception("The check of %s failed.", name)
                verdicts[name] = Verdict(0.0, fault=f"its check failed with {type(error).__name__}: {error}")
            if verdicts[name].score and any(output.get("ename") == "AssertionError" for output in outputs[name]):
                verdicts[name] = Verdict(0.0, [Finding("A further check in this test did not pass.")])
    for name, verdict in verdicts.items():
        if name in master.faults and (verdict.score != points[name] or master.faults[name] == FAILS_TOO):
            verdict.fault = master.faults[name]
        if verdict.fault:
            verdict.findings = [Finding("This question could not be graded automatically. That is not your fault.")]
    return verdicts


def _judge_reports(
    test: str, reports: Reports, points: float, question: Question, master: Master, whole: Whole, follow: Follow
) -> Verdict:
    """Against the key; after a mismatch, by following the student's own values; and last, by the slips on those."""
    key = master.key[test]
    verdict = judge_values(reports, points, question, [key], whole)
    if verdict.mismatched and (followed := follow(test, verdict.mismatched, False)):
        verdict = judge_values(reports, points, question, [key, *followed], whole)
        is_unexplained = any(not finding.slip for finding in verdict.findings)
        if question.slips and is_unexplained and (followed_slips := follow(test, verdict.mismatched, True)):
            verdict = judge_values(reports, points, question, [key, *followed, *followed_slips], whole)
    return verdict


def verdict_outputs(verdict: Verdict) -> list[Json]:
    """Outputs that tell a marker why points were lost, and from which nbgrader reads the same score."""
    reasons = verdict.reasons
    score = {
        "output_type": "execute_result",
        "execution_count": None,
        "metadata": {},
        "data": {"text/plain": repr(verdict.score)},
    }
    return [*([{"output_type": "stream", "name": "stdout", "text": reasons}] if reasons else []), score]


def verdict_metadata(verdict: Verdict) -> Json:
    """The same reasons, kept apart from the cell's other outputs, which can show a hidden test; and the values."""
    return {"autograder": {"reasons": verdict.reasons, "values": verdict.values, "on_stand_ins": verdict.on_stand_ins}}
