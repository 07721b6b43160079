"""The one comparison of a reported value with the key. Scoring, stand-ins, following through and hints all use it."""

import importlib
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from types import ModuleType

import numpy as np

from autograder import files
from autograder.model.key import NO_REPORT, Data, FormSpec, Key, Reports
from autograder.scoring.marking_file import Part, Question
from classeval.checks.hidden import UNREADABLE
from classeval.forms.base import EachCall, Form
from classeval.forms.compare import THREE_DECIMALS, Tolerance
from classeval.forms.plain import plain

NO_VALUE = sentinel("NO_VALUE")


def attempt[Value, Other](compute: Callable[[], Value], otherwise: Other) -> Value | Other:
    """For a form's or a marking file's function, which fails in these ways when a student's value has another shape."""
    try:
        with np.errstate(all="ignore"):
            return compute()
    except TypeError, ValueError, LookupError, AttributeError, ArithmeticError:
        return otherwise


@dataclass(frozen=True)
class Criterion:
    """One part of a question, with the key that it is judged by."""

    part: Part
    key: Key

    @property
    def name(self) -> str:
        """The reported name."""
        return self.part.name

    @cached_property
    def _whole_form(self) -> Form:
        report = self.key.reports[self.name]
        return form_from(report.form) if report.inputs is None else EachCall(form_from(report.form))

    @cached_property
    def form(self) -> Form:
        """The form of the piece that this part compares."""
        if self.part.read:
            return Form()
        return self._whole_form.of_an_item if self.part.item else self._whole_form

    @cached_property
    def tolerance(self) -> Tolerance:
        """The part's or, where it gives none, the form's."""
        spread = self.key.spreads.get(self.name)
        return Tolerance(self.part.tolerance, self.part.relative, self.pick(spread.margins) if spread else None)

    @cached_property
    def right(self) -> Data:
        """The reference's value or, for an estimate, its mean over many seeds."""
        spread = self.key.spreads.get(self.name)
        return self.pick(spread.centre) if spread else self.value_in(self.key.reports)

    def pick(self, data: Data) -> Data:
        """The piece of a reported value that this part compares."""
        part = self.part
        data = data if part.cases is None else [data[case] for case in part.cases]
        data = self._whole_form.item(data, part.item) if part.item else data
        return plain(part.read(data)) if part.read else data

    def value_in(self, reports: Reports) -> Data:
        """That piece of some reports, or NO_VALUE."""
        report = reports.get(self.name, NO_REPORT)
        if not report.has_value or report.value == UNREADABLE:
            return NO_VALUE
        value = attempt(lambda: self.pick(report.value), NO_VALUE)
        return NO_VALUE if isinstance(value, list) and UNREADABLE in value else value

    def accepts(self, given: Data, right: Data = NO_VALUE, *, scale: float = 1) -> bool:
        """Whether a value is as good as the right one, or as another. With `scale`, both are so many times as large."""
        right, tolerance = self.right if right is NO_VALUE else right, self.tolerance
        if scale != 1:
            tolerance = replace(tolerance, absolute=scale * (tolerance.absolute or THREE_DECIMALS))
        if given is NO_VALUE or right is NO_VALUE:
            return False
        return attempt(lambda: bool(self.form.matches(given, right, tolerance)), False)

    def is_met_by(self, reports: Reports) -> bool:
        """Whether these reports have the right value."""
        return self.accepts(self.value_in(reports))


def criteria_of(question: Question, key: Key) -> list[Criterion]:
    """The marking file's parts, and one for each other variable that the check asks for. With none, one for each report."""
    listed = {part.name for part in question.parts}
    others = [name for name, report in key.reports.items() if name not in listed and (report.is_asked or not listed)]
    return [Criterion(part, key) for part in [*question.parts, *map(Part, others)]]


def wrong_names(question: Question, key: Key, reports: Reports) -> set[str]:
    """The key's names with some part that is not right. One that earns no points is compared as a whole."""
    criteria = criteria_of(question, key)
    criteria += [Criterion(Part(name), key) for name in key.reports.keys() - {one.name for one in criteria}]
    return {one.name for one in criteria if not one.is_met_by(reports)}


def form_from(spec: FormSpec | None) -> Form:
    """The grader's own copy of a form."""
    if spec is None:
        return Form()
    module = _own_module(spec.source) if spec.source else importlib.import_module(spec.module)
    form: Form = getattr(module, spec.name)(**spec.options)
    return form


@cache
def _own_module(source: str) -> ModuleType:
    name = f"own_form_{files.digest([source])[:16]}"
    module = sys.modules[name] = ModuleType(name)  # a dataclass looks its module up
    exec(source, vars(module))
    return module
