"""Small inputs that are not graded, so that the feedback can show one on which a function fails."""

import json
import random
from typing import Any

from autograder.judge.key import Reports
from autograder.judge.marking_file import Part
from autograder.model.assignment import Json
from autograder.sandbox.steps import Step

_FOR_EACH_SIZE, _LARGEST = 2, 7
Inputs = dict[str, list[list[Any]]]  # the arguments of each call, by function


def inputs_for(key: Json) -> Inputs:
    """Each is a graded call cut down, so that it asks nothing new of a function. The smallest come first."""
    inputs = {}
    for name, entry in key["reports"].items():
        graded, chance = entry.get("inputs", []), random.Random(name)
        sizes = [size for size in range(2, _LARGEST + 1) for _ in range(_FOR_EACH_SIZE)]
        calls = [_cut_down(arguments, size, chance) for size in sizes for arguments in graded]
        distinct = {json.dumps(call): call for call in calls if call is not None and call not in graded}
        if distinct:
            inputs[name] = list(distinct.values())
    return inputs


def _cut_down(arguments: list[Any], size: int, chance: random.Random) -> list[Any] | None:
    """Lists as long as the first are columns of one table, and keep the same rows. With no list, counts shrink."""
    length = next((len(argument) for argument in arguments if isinstance(argument, list)), None)
    if length is None:
        return [one // (size + 1) + 1 if type(one) is int and one > 1 else one for one in arguments]
    if length <= size:
        return None
    rows = sorted(range(length), key=lambda _: chance.random())[:size]
    cut = [[one[row] for row in rows] if isinstance(one, list) and len(one) == length else one for one in arguments]
    has_lost_a_class = any(_classes(before) != _classes(after) for before, after in zip(arguments, cut, strict=True))
    return None if has_lost_a_class else cut


def _classes(argument: Any) -> set[bool]:
    return {item for item in argument if isinstance(item, bool)} if isinstance(argument, list) else set()


def step(inputs: Inputs) -> Step:
    """To follow the question's test."""
    calls = [f"_hidden.probe({name!r}, {arguments!r})" for name, arguments in inputs.items()]
    return Step("\n".join(["from classeval.checks import hidden as _hidden", *calls]), is_test=True)


def usable(inputs: Inputs, reports: Reports) -> dict[str, list[Json]]:
    """The inputs on which the reference gives a proper result, with that result."""
    return {
        name: [
            result | {"arguments": arguments}
            for arguments, result in zip(calls, reports.get(name, {}).get("results", []), strict=False)
            if "value" in result and not any(word in json.dumps(result["shown"]) for word in ("null", '"nan"', '"<'))
        ]
        for name, calls in inputs.items()
    }


def example(part: Part, probes: list[Json], entry: Json) -> str:
    """Words for the smallest input that a student's function gets wrong, if there is one."""
    results = entry.get("results")
    for probe, result in zip(probes, results if isinstance(results, list) else [], strict=False):
        if isinstance(result, dict) and not part.accepts(result.get("value"), probe["value"]):
            call = f"{part.name}({', '.join(map(_short, probe['arguments']))})"
            did = f"gives {_short(result['shown'])}" if "shown" in result else "raises an error"
            return f"For example, `{call}` {did}. It should give {_short(probe['shown'])}."
    return ""


def _short(value: Any) -> str:
    if isinstance(value, dict):
        return ("{" + ", ".join(f"{key}: {_short(item)}" for key, item in value.items()) + "}")[:300]
    if isinstance(value, list):
        return f"[{', '.join(map(_short, value[:20]))}{', …' * (len(value) > 20)}]"[:300]
    return f"{value:.4g}" if isinstance(value, float) else repr(value)[:60]
