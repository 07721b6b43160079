"""The kinds of answer that a check can ask for. Each has one module, and `base.Form` says what they all do."""

import re
import string
from dataclasses import replace

from classeval.errors import ClassevalError
from classeval.forms.bars import Bars
from classeval.forms.base import Form
from classeval.forms.boxplot import Boxplot
from classeval.forms.choice import Choice, Choices
from classeval.forms.clusters import Clusters
from classeval.forms.compare import Tolerance, matches
from classeval.forms.dictionary import Dictionary
from classeval.forms.direction import Direction
from classeval.forms.fitted import FittedModel as model
from classeval.forms.histogram import Histogram
from classeval.forms.line import Line
from classeval.forms.numbers import Estimate, Number, Numbers
from classeval.forms.points import Points
from classeval.forms.scatter import Scatter
from classeval.forms.table import Table
from classeval.forms.words import Names, Text, TrueOrFalse

__all__ = ["Choice", "Choices", "Form", "Tolerance", "matches", "model", "named"]

_BY_NAME: dict[str, Form] = {
    "count": Number("count"),
    "number": Number(),
    "proportion": Number("proportion"),
    "numbers": Numbers(),
    "proportions": Numbers("proportion"),
    "estimate": Estimate(),
    "direction": Direction(),
    "clusters": Clusters(),
    "true or false": TrueOrFalse(),
    "text": Text(),
    "names": Names(),
    "choice": Choice(),
    "choices": Choices(),
    "dictionary": Dictionary(),
    "table": Table(),
    "points": Points(),
    "scatter": Scatter(),
    "line": Line(),
    "histogram": Histogram(),
    "bars": Bars(),
    "boxplot": Boxplot(),
}


def named(words: str) -> Form:
    """A form by its short name, which may give a size or an option.

    >>> named("5 proportions").description, named("choice of a to c").description, named("ordered table")
    ('a sequence of 5 numbers between 0 and 1', 'one of "a", "b", "c"', Table(ordered=True))
    """
    first, _, rest = words.partition(" ")
    if words in _BY_NAME:
        return _BY_NAME[words]
    if first in ("ordered", "labelled") and hasattr(form := named(rest), first):
        return replace(form, **{first: True})
    if sized := re.fullmatch(r"(\d+) (number|proportion|estimate)s?", words):
        return Estimate(length=int(sized[1])) if sized[2] == "estimate" else Numbers(sized[2], int(sized[1]))
    if lettered := re.fullmatch(r"(choices?) of a to ([b-z])", words):
        options = tuple(string.ascii_lowercase[: string.ascii_lowercase.index(lettered[2]) + 1])
        return Choice(options) if lettered[1] == "choice" else Choices(options)
    raise ClassevalError(
        f"There is no form called {words!r}. Choose from {', '.join(map(repr, _BY_NAME))}. Some take more words, as in "
        "'5 numbers', 'number per row of TABLE', 'choice of a to d', 'ordered table' and 'labelled scatter'."
    )
