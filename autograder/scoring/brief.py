"""A student's reported values, short enough to read at a glance."""

from typing import Any

from autograder.model.key import Reports


def brief(value: Any, most: int = 5, figures: int = 3, depth: int = 0) -> str:
    """At `most` so many of a sequence's items.

    >>> brief([0.12345, {"a": 1}, "text"], most=2)
    '[0.123, [a: 1], …]'
    """
    if isinstance(value, list | dict) and depth < 2:
        labels = [f"{key}: " for key in value] if isinstance(value, dict) else [""] * most
        first = list(value.values())[:most] if isinstance(value, dict) else value[:most]
        items = [label + brief(item, most, figures, depth + 1) for label, item in zip(labels, first, strict=False)]
        return f"[{', '.join(items)}{', …' * (len(value) > most)}]"[: 24 * most]
    return f"{value:.{figures}g}" if isinstance(value, float) else str(value)[:40]


def values_in_brief(reports: Reports) -> dict[str, str]:
    """The variables that a written answer might quote: no plot, function or object. A list of names is shown whole."""
    shown = {}
    for name, report in reports.items():
        value = report.value
        are_names = isinstance(value, list) and all(isinstance(item, str) for item in value)
        if value is not None and (report.is_whole or are_names) and report.inputs is None and "." not in name:
            shown[name] = brief(value, most=60 if are_names else 6, figures=4)
    return shown
