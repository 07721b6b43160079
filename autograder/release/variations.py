"""Remarks on what a right answer could harmlessly do otherwise, and lose points for."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from autograder.model.assignment import Master
from autograder.model.key import Data
from autograder.scoring.criteria import Criterion, attempt, criteria_of
from autograder.scoring.marking_file import Question
from classeval.forms.choice import Choices
from classeval.forms.plain import each_number, items_of

_ABOUT_ROUNDING = re.compile(r"(?i)\bround|decimal|significant fig")
_OPTION = re.compile(r"(?im)^\W*([a-z])[).]")  # as a line of a prompt begins


def rounded(data: Data) -> Data:
    """To three decimals, as students are allowed to."""
    return each_number(data, lambda number: round(number, 3))


def _other_sign(right: Data) -> Data:
    is_vector = len(right) > 1 and any(isinstance(one, float) for one in items_of(right))
    return each_number(right, lambda number: -number) if is_vector else right


def _other_numbers(right: list[int]) -> Data:
    is_labels = all(type(one) is int for one in right) and len(set(right)) < len(right) / 2
    return [one + 1 for one in right] if is_labels else right


def _in_brackets(right: Data) -> Data:
    letters = [right] if isinstance(right, str) else right
    if not all(re.fullmatch("[a-z]", one, re.IGNORECASE) for one in letters):
        return right
    return f"({right})" if isinstance(right, str) else [f"({one})" for one in right]


@dataclass(frozen=True)
class _Variation:
    """It is tried where the solution's code has a `sign` of it. `vary` may fail, or change nothing, on another kind of value."""

    sign: str
    vary: Callable[[Data], Data]
    what: str
    advice: str


_VARIATIONS = [
    _Variation(r"components_|PCA|\beigh?\b|\bsvd\b", _other_sign, "with the other sign", 'ask for a "direction"'),
    _Variation(r"labels_|KMeans|[Cc]luster", _other_numbers, "with other numbers for its groups", 'ask for "clusters"'),
    _Variation("", _in_brackets, "with its letters in brackets", 'ask for a "choice" or "choices"'),
]


def variation_remarks(master: Master, marking: dict[str, Question]) -> list[str]:
    """For a notebook that has its key."""
    remarks, has_decimals, start = [], False, 0
    told = "\n".join(slot.released for slot in master.slots if slot.kind == "markdown")
    opening = next((slot.released for slot in master.slots if slot.kind == "markdown"), "")
    for test, key in master.key.items():
        end = master.position_of(test)
        code = "\n".join(slot.solved for slot in master.slots[start:end] if slot.is_answer)
        prompt = "\n".join(slot.released for slot in master.slots[start:end] if slot.kind == "markdown")
        for criterion in criteria_of(marking.get(test, Question()), key):
            report = key.reports[criterion.name]
            said = _about_options(criterion, prompt) + _about_lists(criterion, f"{opening}\n{prompt}")
            if (report.is_whole or report.inputs is not None) and "." not in criterion.name:
                said += _about_rounding(criterion, told) + _about_variations(criterion, code)
                has_decimals = has_decimals or each_number(criterion.right, lambda x: round(x, 2)) != criterion.right
            remarks += [f"{criterion.part.title} of {test} {words}" for words in said]
        start = end
    if has_decimals and not _ABOUT_ROUNDING.search(told):
        remarks.append(
            f"{master.name} never says how to round. Add: “If you round, keep three decimal places, and two significant figures.”"
        )
    return list(dict.fromkeys(remarks))


def _about_rounding(criterion: Criterion, told: str) -> list[str]:
    right, zero = criterion.right, each_number(criterion.right, lambda _: 0)
    if zero != right and criterion.accepts(zero):
        return [
            "is so small that 0 earns its points. Unless it should be 0, give its Part relative=0.05 in the marking file."
        ]
    if criterion.tolerance.is_default and not criterion.accepts(rounded(right)) and "significant" not in told:
        return [
            "is small, or has a small value, so rounding it to three decimals loses points. Tell students to keep two "
            "significant figures, or give its Part a tolerance."
        ]
    return []


def _about_variations(criterion: Criterion, code: str) -> list[str]:
    return [
        f"would lose its points {one.what}. If that is as good, {one.advice}."
        for one in _VARIATIONS
        if re.search(one.sign, code)
        if not criterion.accepts(attempt(lambda: one.vary(criterion.right), criterion.right))  # noqa: B023
    ]


def _about_options(criterion: Criterion, prompt: str) -> list[str]:
    form, listed = criterion.form, [letter.lower() for letter in _OPTION.findall(prompt)]
    if not isinstance(form, Choices) or "a" not in form.options or len(listed) < 2 or set(listed) == set(form.options):
        return []
    return [f'has the options a to {max(listed)} in its prompt. Tell its check, as in "choice of a to {max(listed)}".']


def _about_lists(criterion: Criterion, told: str) -> list[str]:
    takes = criterion.key.reports[criterion.name].takes
    if "list" in takes and not any("ndarray" in kind for kind in takes) and re.search(r"(?i)\barrays?\b", told):
        return [
            "is given lists, and the text speaks of arrays. If it takes arrays, write np.array([...]) in its inputs."
        ]
    return []
