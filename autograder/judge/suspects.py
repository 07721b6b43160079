"""A plain test that the reference fails may be wrong, or the solution may be stale. A student who passes it settles that."""

from dataclasses import replace

from autograder.model.assignment import Assignment
from autograder.model.facts import Result

_WHY = "Neither the reference solution nor any student passes this test, so it may be the test that is wrong."


def passed_by_nobody(assignment: Assignment, results: list[Result]) -> set[str]:
    """Those of the suspect questions on which none of these results has full marks."""
    suspects = {f"{master.name}/{test}" for master in assignment.masters for test in master.suspect}
    scores = {(question, scored.score) for result in results for question, scored in result.questions.items()}
    return {question for question in suspects if (question, assignment.questions[question].points) not in scores}


def with_held(result: Result, questions: set[str]) -> Result:
    """The same result, with these questions left for a person."""
    held = {name: replace(one, held=True, why_held=_WHY) for name, one in result.questions.items() if name in questions}
    return (
        replace(result, questions=result.questions | held, staff_notes=[*result.staff_notes, _WHY]) if held else result
    )
