"""Judge every test cell of an executed notebook. `autograder grade` and `nbgrader autograde` both come through here."""

from typing import TYPE_CHECKING

from autograder.assignment import Json, Master
from autograder.judge.asserts import judge_asserts
from autograder.judge.verdict import Finding, Verdict

if TYPE_CHECKING:
    from autograder.judge.rubric import Question


def judge_tests(
    master: Master, rubric: "dict[str, Question]", outputs: dict[str, list[Json]], own_code: str
) -> dict[str, Verdict]:
    """A verdict for each test in `outputs`, both by nbgrader id."""
    points = {slot.grade_id: slot.points for slot in master.slots if slot.role == "test" and slot.grade_id in outputs}
    verdicts = {name: judge_asserts(outputs[name], points[name]) for name in points if name not in master.key}
    if master.key:  # only a judged assignment needs pandas in the grader
        from autograder.judge.rubric import Question
        from autograder.judge.values import judge_values, reports_in, values_of

        reports = {name: reports_in(outputs[name]) for name in points if name in master.key}
        own = values_of(list(reports.values()))
        key_values = values_of([key["reports"] for key in master.key.values()])
        for name, reported in reports.items():
            question = rubric.get(name, Question())
            try:
                verdicts[name] = judge_values(
                    reported, points[name], question, master.key[name], own, key_values, own_code
                )
            except Exception as error:
                verdicts[name] = Verdict(0.0, fault=f"its check failed with {type(error).__name__}: {error}")
    for name, verdict in verdicts.items():
        if name in master.faults and verdict.score != points[name]:
            verdict.fault = master.faults[name]
        if verdict.fault:
            verdict.findings = [Finding("This question could not be graded automatically. That is not your fault.")]
    return verdicts


def verdict_outputs(verdict: Verdict) -> list[Json]:
    """Outputs that tell a marker why points were lost, and from which nbgrader reads the same score."""
    reasons = "".join(f"{finding.line}\n" for finding in verdict.findings)
    score = {
        "output_type": "execute_result",
        "execution_count": None,
        "metadata": {},
        "data": {"text/plain": repr(verdict.score)},
    }
    return [*([{"output_type": "stream", "name": "stdout", "text": reasons}] if reasons else []), score]
