"""Find answers that sit on a knife's edge, where another right method would lose points."""

from typing import Any

from autograder.errors import AutograderError
from autograder.judge.key import NO_VALUE, parts_of, value_for
from autograder.judge.marking_file import Part, Question
from autograder.judge.notebook import reports_in
from autograder.judge.replay import replay_steps, still_applies
from autograder.model.assignment import Master
from autograder.sandbox.runner import Runner
from classeval.checks.compare import plain


def knife_edges(master: Master, marking: dict[str, Question], runner: Runner) -> list[str]:
    """A sentence for each of the marking file's methods that does not give the key. The values must have been kept."""
    methods = [(test, method) for test in master.replays for method in marking.get(test, Question()).methods]
    for test, method in methods:
        if not still_applies(method, master, test):
            raise AutograderError(
                f"The method “{method.label}” of {test} no longer applies: its solution does not have the text {method.old!r}."
            )
    runs = runner.replay([replay_steps(master, test, {}, method) for test, method in methods]) if methods else []
    edges = []
    for (test, method), outcomes in zip(methods, runs, strict=True):
        key, reports = master.key[test]["reports"], reports_in(outcomes[-1].outputs)
        parts = parts_of(marking[test], key)
        if not all(_is_safe(part, value_for(part, reports), value_for(part, key)) for part in parts):
            edges.append(f"The right method “{method.label}” loses points on {test}.")
    return edges


def _is_safe(part: Part, given: Any, right: Any) -> bool:
    """Rounded too, wherever a student may round."""
    if given is NO_VALUE or not part.accepts(plain(given), right):
        return False
    return part.accepts(_rounded(plain(given)), right) or not part.accepts(_rounded(plain(right)), right)


def _rounded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_rounded, value))
    return round(value, 3) if isinstance(value, float) else value
