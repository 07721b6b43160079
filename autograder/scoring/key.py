"""Make one judged test's key: what the reference reported, and the value that each slip gives for each part."""

import json
from dataclasses import asdict, replace
from pathlib import Path

from autograder.model.key import Data, Key, KnownSlip, Report, Reports
from autograder.scoring.criteria import NO_VALUE, Criterion, criteria_of
from autograder.scoring.marking_file import Edit, Question, Reference
from classeval.checks.hidden import UNREADABLE
from classeval.forms.plain import plain


def make_key(question: Question, reports: Reports, key_values: dict[str, Data], support: dict[str, Path]) -> Key:
    """With the slips that the marking file gives as values. `support` has the files beside the source, by name."""
    if not reports:
        raise ValueError("its check cell reports no value")
    key = Key({name: _with_its_module(report, support) for name, report in reports.items()})
    for criterion in criteria_of(question, key):
        part, report = criterion.part, reports.get(criterion.name)
        if not report or not report.has_value or report.error or UNREADABLE in json.dumps(report.value):
            raise ValueError(f"the reference solution gives no value for {part.name} ({_why_not(report)})")
        inputs = report.inputs or []
        inputs = [inputs[case] for case in part.cases] if part.cases else inputs
        reference = Reference(criterion.pick(report.value), inputs, key_values, report.takes)
        key.slips.append(
            [KnownSlip(**asdict(replace(slip, value=plain(slip.value)))) for slip in part.slips(reference)]
        )
    return key


def _with_its_module(report: Report, support: dict[str, Path]) -> Report:
    """The key holds the text of an author's own form, so that it is judged as it was released."""
    if report.form is None or report.form.module.startswith("classeval."):
        return report
    path = support.get(report.form.module.replace(".", "/") + ".py")
    if path is None:
        raise ValueError(f"the form {report.form.name} must be in a .py file beside the notebook")
    return replace(report, form=replace(report.form, source=path.read_text("utf-8-sig")))


def _why_not(report: Report | None) -> str:
    if report is None:
        return "the check cell does not name it"
    if report.error:
        advice = ". Its inputs are lists: write np.array([...]) if it takes arrays" if "list" in report.takes else ""
        return f"it raises {report.error} at: {report.line}{advice}"
    reasons = {"ready made": "it is not from scratch", "missing": "the solution does not set it"}
    return reasons.get(report.state, "it is too large, or not of that form")


def slips_of(criterion: Criterion, edited: list[tuple[Edit, Reports]]) -> list[KnownSlip]:
    """The slips of one part, from what each edited answer reported."""
    values = [(edit, criterion.value_in(reports)) for edit, reports in edited]
    return [
        KnownSlip(edit.label, value, edit.say, edit.credit, edit.reread, edit=number, old=edit.old, new=edit.new)
        for number, (edit, value) in enumerate(values)
        if value is not NO_VALUE
    ]
