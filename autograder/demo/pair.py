"""Two simulated students with look-alike work: the second has the first's Exercise 5, with other names and comments."""

import re
from dataclasses import replace

from autograder.demo.students import Student, filled_in

_FIRST = {
    "q5a": """
def roc_points(truth, score):
    # Count each score, then walk down the counts.
    tally = {}
    for label, level in zip(list(truth), list(score)):
        seen = tally.setdefault(float(level), [0, 0])
        seen[int(bool(label))] += 1
    trail = [(0, 0)]
    while len(tally) > 0:
        seen = tally.pop(max(tally.keys()))
        trail.append((trail[-1][0] + seen[0], trail[-1][1] + seen[1]))
    across = [step[0] / float(trail[-1][0]) for step in trail]
    upward = [step[1] / float(trail[-1][1]) for step in trail]
    return tuple(across), tuple(upward)
""",
    "q5b": """
def auc_from_scratch(truth, score):
    across, upward = roc_points(truth, score)
    level, seen = 0.0, 1
    while not seen >= len(across):
        level += 0.5 * (across[seen] - across[seen - 1]) * sum(upward[seen - 1 : seen + 1])
        seen += 1
    return level
""",
    "q5d": "The AUC says how often a spam would win a duel against a real e-mail. The two curves cross like a pair of "
    "scissors, and only the handle end matters to us, so I would ship A whatever the AUC says. *(Simulated answer.)*",
}
_RENAMED = {"tally": "bins", "level": "s", "seen": "k", "trail": "path", "across": "xs", "upward": "ys", "step": "p"}


def as_a_pair(first: Student, second: Student) -> tuple[Student, Student]:
    """The same two students, with those answers in place of their own."""
    copied = {name: re.sub(r"\w+", lambda word: _RENAMED.get(word[0], word[0]), text) for name, text in _FIRST.items()}
    copied["q5a"] = re.sub("#.*", "# group by score", copied["q5a"])
    return (
        replace(first, notebook=filled_in(first.notebook, _FIRST)),
        replace(second, notebook=filled_in(second.notebook, copied)),
    )
