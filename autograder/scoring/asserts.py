"""Score an ordinary nbgrader test cell from its outputs.

The rules are nbgrader's, with three repairs: only what the test itself writes to stderr fails it (the worker leaves an
error for that), a NumPy number counts as that number, and a final False fails.
"""

import re

from autograder.model.assignment import Json
from autograder.model.verdict import Finding, Verdict


def judge_asserts(outputs: list[Json], points: float) -> Verdict:
    """No points after an error; a final number is partial credit; anything else is full marks."""
    if any(output["output_type"] == "error" for output in outputs):
        return Verdict(0.0)
    results = [output["data"].get("text/plain", "") for output in outputs if output["output_type"] == "execute_result"]
    shown = re.sub(r"^(?:np\.\w+|array)\(([^,]*)\)$", r"\1", str(results[0])) if results else ""
    if shown in ("False", "np.False_"):
        return Verdict(0.0, [Finding("The test's final check was false.")])
    try:
        number = float(shown)
    except ValueError:
        return Verdict(points)
    if number > points + 1e-9:
        return Verdict(0.0, fault=f"the test gave {number:g} points, more than the {points:g} that it is worth")
    if 0 <= number < points:
        return Verdict(number, [Finding("Some of the checks in this test did not pass.")])
    return Verdict(points)
