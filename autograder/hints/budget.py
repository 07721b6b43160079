"""How much the search may try on one answer. It counts versions and steps, and never looks at the clock."""

import json
import re

from autograder.hints.bench import statements_of
from autograder.hints.versions import shared_start
from autograder.model.key import Data
from autograder.sandbox.worker.messages import Tried

VERSIONS = 3000  # of a function. A version that has more to run counts as several:
_WITH_PANDAS, _OF_A_VALUE = 6, 30
_WITH_SLOW_CALLS = {r"fit|plot|hist|scatter": 150, r"cross_val|(?s:^(for|while) .*fit)": 200, r"tune|Search|CV": 375}

# A step is one turn of a loop, or one call, in the student's own code.
STEPS_AS_HANDED_IN = 500_000
_STEPS_FOR_ALL_VERSIONS = 1_000_000
_STEPS_TO_FILL_THE_MEMORY = 200_000
_STEPS_FOR_A_CALL, _STEPS_FOR_A_VALUE = 300, 1000  # at the least
_STEPS_IN_A_COUNT = 20  # outside a function, where each may work on a whole table
_TIMES_LONGER = 5  # than the student's own code, or than the text of a function's input


class Budget:
    """`own_steps` are those that the answer took as it was handed in."""

    def __init__(self, own_steps: int) -> None:
        self.left, self._steps_left = VERSIONS, _STEPS_FOR_ALL_VERSIONS
        self._own_steps = 0 if own_steps > STEPS_AS_HANDED_IN else own_steps  # it never ended

    def is_above(self, floor: int) -> bool:
        """Whether there is more than `floor` left to spend."""
        return self.left > floor and self._steps_left > 0

    def spend_on(self, code: str, made_from: str, *, is_function: bool) -> None:
        """Count one version, by the slowest call among the statements that have to run again."""
        statements = statements_of(code)
        to_run = statements if "plot" in code else statements[shared_start(statements, statements_of(made_from)) :]
        slow = [
            cost for calls, cost in _WITH_SLOW_CALLS.items() for one in to_run if re.search(rf"({calls})\w*\(", one)
        ]
        self.left -= max(slow, default=_OF_A_VALUE if not is_function else _WITH_PANDAS if "pd." in code else 1)

    def spend_steps(self, tried: list[Tried], *, is_function: bool) -> None:
        """Count the steps that some versions have taken. One that fills the memory counts as many."""
        steps = sum(one.steps for one in tried)
        self._steps_left -= steps + _STEPS_TO_FILL_THE_MEMORY * sum(one.error == "MemoryError" for one in tried)
        self.left -= 0 if is_function else steps // _STEPS_IN_A_COUNT

    def steps_for(self, inputs: list[list[Data]]) -> int:
        """How many one call of a function may take, on any of these inputs."""
        longest = max((len(json.dumps(arguments)) for arguments in inputs), default=0)
        return _STEPS_FOR_A_CALL + _TIMES_LONGER * max(longest, self._own_steps // max(1, len(inputs)))

    def steps_for_a_test(self, functions: list[list[list[Data]]]) -> int:
        """How many a version may take with its whole test, which calls some functions on their inputs."""
        in_calls = sum(self.steps_for(inputs) * (len(inputs) + 1) for inputs in functions)
        return _STEPS_FOR_A_VALUE + _TIMES_LONGER * self._own_steps + in_calls
