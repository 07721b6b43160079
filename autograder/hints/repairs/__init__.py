"""Small changes to a student's own code, one of which may make it right.

To recognise another kind of mistake, write a function from a Program and a Task to its Changes, and list it here.
"""

import ast
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import islice

from autograder.hints.repairs import borrowed, expressions, names, statements
from autograder.hints.repairs.program import Change, Program
from autograder.hints.repairs.task import Task, features_of

_KINDS = [
    names.spellings,
    names.variables,
    statements.indentation,
    expressions.brackets,
    expressions.comparisons,
    expressions.options,
    expressions.orders,
    names.constants,
    names.methods,
    expressions.operators,
    expressions.indexes,
    expressions.extra_steps,
    statements.results,
    statements.missing,
    statements.places,
    statements.spare,
    names.targets,
    expressions.missing_steps,
    expressions.idioms,
    names.definitions,
    names.idle_variables,
    borrowed.borrowed,
]
_MOST_OF_A_KIND = 500
_WITHOUT_BRACKETS = str.maketrans("", "", "()")
LIKELY = 1.0  # a change with this promise has some reason behind it, and is no blind guess


@dataclass(frozen=True)
class Candidate:
    """The code with one more change. The higher its `promise`, the likelier that is the one that was meant."""

    code: str
    change: Change
    promise: float


def candidates_for(program: Program, task: Task, failing_line: int = 0, right: Collection[str] = ()) -> list[Candidate]:
    """Every version with one small change, the likeliest first.

    `failing_line` is where the code raises an error. The lines behind the names that are `right` are the least suspect.
    """
    aliases, lines = task.aliases_in(program), set(program.lines)
    by_line = {line: features_of(line, aliases) for line in lines}
    own = set().union(*by_line.values())
    lacking, failing = task.features - own, program.lines[failing_line - 1 : failing_line]
    cleared = [program.lines_of(statement) for statement in program.leading_to(set(right))]
    cleared += [program.span(option) for option in program.nodes(ast.keyword) if option.arg in expressions.ABOUT_LOOKS]
    best: dict[str, Candidate] = {}
    for kind in _KINDS:
        for change in islice(kind(program, task), _MOST_OF_A_KIND):
            code = program.changed(change)
            new_lines = set(code.split("\n"))
            before = set().union(*(by_line[line] for line in lines - new_lines))
            after = set().union(*(features_of(line, aliases) for line in new_lines - lines))
            gain = _gain(after - before, before - after, lacking, task.features)
            promise = change.hunch + (max(gain, 0) if change.kind in ("order", "bracket") else gain)  # no word changes
            promise += 0.8 * any(line not in new_lines for line in failing)
            promise -= any(start <= change.pieces[0][0] < end for start, end in cleared) if change.pieces else 0
            same = code if change.kind == "bracket" else code.translate(_WITHOUT_BRACKETS)
            first = best.get(same, Candidate(code, change, promise))  # the first kind to make a change names it
            best[same] = replace(first, promise=max(promise, first.promise))
    best.pop(program.code.translate(_WITHOUT_BRACKETS), None)
    return sorted(best.values(), key=lambda candidate: -candidate.promise)


def _gain(added: set[str], removed: set[str], lacking: set[str], right: set[str]) -> float:
    """How much nearer a change brings the code to a right answer. A large change is less likely than a small one."""
    nearer = 0.7 * min(3, len(added & lacking)) + 0.15 * min(3, len(removed - right))
    further = 0.15 * len(added - right) + 0.25 * len(removed & right)
    return nearer - min(0.8, further) - 0.05 * (len(added) + len(removed))
