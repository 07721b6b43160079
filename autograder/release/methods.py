"""Find answers that sit on a knife's edge, where another right method would lose points."""

from autograder.errors import AutograderError
from autograder.model.assignment import Master
from autograder.model.key import Data
from autograder.release.variations import rounded
from autograder.sandbox.runner import Runner
from autograder.scoring.criteria import Criterion, criteria_of
from autograder.scoring.marking_file import Question
from autograder.scoring.notebook import reports_in
from autograder.scoring.replay import replay_steps, still_applies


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
        reports = reports_in(outcomes[-1].outputs)
        if not all(_is_safe(one, one.value_in(reports)) for one in criteria_of(marking[test], master.key[test])):
            edges.append(f"The right method “{method.label}” loses points on {test}.")
    return edges


def _is_safe(criterion: Criterion, given: Data) -> bool:
    """Rounded too, wherever a student may round."""
    may_round = criterion.accepts(rounded(criterion.right))
    return criterion.accepts(given) and (criterion.accepts(rounded(given)) or not may_round)
