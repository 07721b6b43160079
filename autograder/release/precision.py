"""Remarks on how closely a notebook's numbers must match, where an author would not expect it."""

import re

from autograder.judge.key import parts_of, value_for
from autograder.judge.marking_file import Question
from autograder.model.assignment import Master
from classeval.checks.compare import THREE_DECIMALS, plain

_ABOUT_ROUNDING = re.compile(r"(?i)\bround|decimal|significant fig")


def precision_remarks(master: Master, marking: dict[str, Question]) -> list[str]:
    """For a notebook that has its key."""
    remarks, has_decimals = [], False
    for test, key in master.key.items():
        for part in parts_of(marking.get(test, Question()), key["reports"]):
            right = plain(value_for(part, key["reports"]))
            numbers = [one for one in (right if isinstance(right, list) else [right]) if isinstance(one, float)]
            has_decimals = has_decimals or (isinstance(right, float) and right != round(right, 2))
            if any(numbers) and max(map(abs, numbers)) <= part.allowed(right):
                remarks.append(
                    f"{part.title} of {test} is so small that 0 earns its points. Unless it should be 0, give it "
                    f'Part("{part.name}", relative=0.05) in the marking file.'
                )
            elif part.tolerance is None and not part.relative and part.allowed(right) != THREE_DECIMALS:
                remarks.append(
                    f"{part.title} of {test} is small ({right:.2g}), so it must be right to two significant figures. "
                    "If it stands for 0, give its Part a tolerance."
                )
    if has_decimals and not any(_ABOUT_ROUNDING.search(slot.released) for slot in master.slots):
        remarks.append(f"{master.name} never says how to round. Add: “If you round, keep three decimal places.”")
    return remarks
