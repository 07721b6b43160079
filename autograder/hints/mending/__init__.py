"""Small changes to a student's own code, one of which may make it right. Each says where, and seldom what to put there.

To recognise another kind of mistake, write a function from a WrongAnswer to its Alterations, and list it here.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from autograder.hints.mending import by_reference, expressions, layout
from autograder.hints.mending.answer import Alteration, Candidate, WrongAnswer

Kind = Callable[[WrongAnswer], Iterable[Alteration]]

# The likeliest first, because there is time to try only some.
_LIKELY: list[Kind] = [
    by_reference.options,
    expressions.brackets,
    expressions.sizes,
    by_reference.variables,
    by_reference.forgotten_options,
    by_reference.values,
    by_reference.columns,
    by_reference.functions,
    by_reference.attributes,
    layout.indentation,
    layout.loops,
    layout.results,
]
_LESS_LIKELY: list[Kind] = [
    expressions.comparisons,
    expressions.operators,
    expressions.orders,
    expressions.calls,
    expressions.ranges,
    expressions.constants,
    expressions.names,
]
_MOST_CHANGES = 500


def every_candidate(answer: WrongAnswer) -> list[Candidate]:
    """In the order to try them."""
    groups = [
        *_alike(answer, _LIKELY),
        *islice(expressions.swaps(answer), _MOST_CHANGES),
        *_alike(answer, _LESS_LIKELY),
    ]
    return _distinct(answer, groups)


def about_options(answer: WrongAnswer) -> list[Candidate]:
    """Only the options of a call that the reference makes too. They are few, and the likeliest of all."""
    return _distinct(answer, _alike(answer, [by_reference.options]))


def _alike(answer: WrongAnswer, kinds: list[Kind]) -> Iterator[list[Alteration]]:
    """Each change wherever the same text stands, and then in each place alone."""
    alike: dict[tuple[str, str], list[Alteration]] = defaultdict(list)
    for kind in kinds:
        for change in islice(kind(answer), _MOST_CHANGES):
            alike[answer.text(change.node), change.new].append(change)
    for same in alike.values():
        yield same
        yield from ([one] for one in same if len(same) > 1)


def _distinct(answer: WrongAnswer, groups: Iterable[list[Alteration]]) -> list[Candidate]:
    candidates: dict[str, Candidate] = {}
    for candidate in map(answer.changed, islice(groups, _MOST_CHANGES)):
        candidates.setdefault(candidate.code, candidate)
    return [candidate for code, candidate in candidates.items() if code != answer.code]
