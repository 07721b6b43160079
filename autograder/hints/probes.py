"""Small inputs that are not graded, so that the feedback can show one on which a function fails."""

import json
from collections.abc import Iterable

from autograder.hints.bench import Bench
from autograder.model.as_json import from_plain
from autograder.model.key import NO_REPORT, Data, Probe, Reports
from autograder.sandbox.steps import Step
from autograder.sandbox.worker.messages import Tried
from autograder.sandbox.worker.probing import PROBING
from autograder.sandbox.worker.trials import NeverEnds
from autograder.scoring.criteria import attempt


def step(names: Iterable[str]) -> Step:
    """To follow the question's test, in a run that has started over."""
    return Step("\n".join(f"{PROBING}.report_probes({name!r})" for name in names), is_test=True)


def probes_in(reports: Reports, name: str) -> list[Probe]:
    """What that step reported for one function."""
    return attempt(lambda: from_plain(list[Probe], reports.get(name, NO_REPORT).value), [])


def usable(probes: list[Probe]) -> list[Probe | None]:
    """Those on which the reference gives a proper result, each in its place."""
    improper = ("null", '"nan"', '"<')
    return [None if any(word in json.dumps(one.shown) for word in improper) else one for one in probes]


def example(bench: Bench, function: str, calls: dict[int, Tried], *, with_result: bool) -> str:
    """Words for the smallest probe on which a student's function is wrong, if there is one."""
    graded = len(bench.graded_inputs(function))
    for position, tried in calls.items():
        if position >= graded and not bench.is_right_on(function, position, tried):
            probe = bench.key.probes[function][position - graded]
            assert probe
            did = f"gives {_short(tried.shown)}" if with_result else "gives a wrong result"
            if tried.error:
                did = "does not end" if tried.error == NeverEnds.__name__ else "raises an error"
            return f"For example, `{probe.call}` {did}. It should give {_short(probe.shown)}."
    return ""


def _short(value: Data) -> str:
    if isinstance(value, dict):
        return ("{" + ", ".join(f"{key}: {_short(item)}" for key, item in value.items()) + "}")[:300]
    if isinstance(value, list):
        return f"[{', '.join(map(_short, value[:20]))}{', …' * (len(value) > 20)}]"[:300]
    return f"{value:.4g}" if isinstance(value, float) else repr(value)[:60]
