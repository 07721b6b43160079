"""Small inputs that are not graded, so that the feedback can show one on which a function fails."""

import json
from collections.abc import Iterable

from autograder.model.as_json import from_plain
from autograder.model.key import NO_REPORT, Data, Probe, Reports
from autograder.sandbox.steps import Step
from autograder.sandbox.worker.probing import PROBING
from autograder.scoring.criteria import Criterion, attempt, form_from


def step(names: Iterable[str], most: int | None = None) -> Step:
    """To follow the question's test, in a run that has started over."""
    return Step("\n".join(f"{PROBING}.report_probes({name!r}, {most})" for name in names), is_test=True)


def probes_in(reports: Reports, name: str) -> list[Probe]:
    """What that step reported for one function."""
    return attempt(lambda: from_plain(list[Probe], reports.get(name, NO_REPORT).value), [])


def usable(probes: list[Probe]) -> list[Probe | None]:
    """Those on which the reference gives a proper result, each in its place."""
    improper = ("null", '"nan"', '"<')
    return [None if any(word in json.dumps(one.shown) for word in improper) else one for one in probes]


def example(criterion: Criterion, right: list[Probe | None], given: list[Probe]) -> str:
    """Words for the smallest input that a student's function gets wrong, if there is one."""
    form = form_from(criterion.key.reports[criterion.name].form)
    for ours, theirs in zip(right, given, strict=False):
        if ours and not attempt(lambda: form.matches(theirs.value, ours.value, criterion.tolerance), False):  # noqa: B023
            did = "raises an error" if theirs.has_raised else f"gives {_short(theirs.shown)}"
            return f"For example, `{ours.call}` {did}. It should give {_short(ours.shown)}."
    return ""


def _short(value: Data) -> str:
    if isinstance(value, dict):
        return ("{" + ", ".join(f"{key}: {_short(item)}" for key, item in value.items()) + "}")[:300]
    if isinstance(value, list):
        return f"[{', '.join(map(_short, value[:20]))}{', …' * (len(value) > 20)}]"[:300]
    return f"{value:.4g}" if isinstance(value, float) else repr(value)[:60]
