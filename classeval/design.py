"""From a formula and a table to the numbers that a model is fitted on."""

import difflib
import re
import warnings
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from classeval import hooks
from classeval.errors import ClassevalError, warn
from classeval.inputs import as_events, wrong_kind

_NUMPY = {"np": np}
_TERM = r"(?:`[^`]+`|[^\W\d][\w.]*|\.)"  # a column, or all of the others


@dataclass(frozen=True, eq=False)
class Design:
    """The complete rows of a table, as a matrix of predictors and a true/false outcome."""

    formula: str
    event: Hashable | None
    variables: pd.DataFrame  # the predictors' own columns, before any coding
    names: list[str]  # of the matrix's columns
    spec: Any  # formulaic's recipe for coding other rows in the same way; None when the columns need no coding
    matrix: np.ndarray
    is_event: np.ndarray
    complete: np.ndarray  # which rows of the original table these are

    def describe(self) -> str:
        """The formula, the event, and how many rows were used and dropped."""
        used = len(self.is_event)
        event = "" if self.event is None else f", event {self.event!r}"
        return f"{self.formula}{event}: {used:,} rows used, {len(self.complete) - used:,} incomplete rows dropped"

    def split(self, held_out: np.ndarray) -> tuple["Design", np.ndarray]:
        """The training rows' design, and the held-out rows' matrix."""
        spec, matrix = self.spec, self.matrix
        if spec and spec.transform_state:  # scale(), splines and their like must learn from the training rows alone
            with _explained(self.formula):
                learned = spec.update(transform_state={}).get_model_matrix(self.variables[~held_out], context=_NUMPY)
                spec = learned.model_spec
                matrix = np.asarray(spec.get_model_matrix(self.variables, context=_NUMPY), dtype=float)
        training = replace(self, spec=spec, matrix=matrix[~held_out], is_event=self.is_event[~held_out])
        return training, matrix[held_out]

    def code(self, data: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Which rows of another table can be scored, and their matrix."""
        kinds = self.variables.dtypes.to_dict()
        variables = _select(data, list(kinds))
        usable = ~variables.isna().to_numpy(dtype=bool).any(axis=1)
        for name in (name for name, kind in kinds.items() if kind == "category"):
            unseen = usable & ~variables[name].astype(object).isin(self.variables[name].unique().tolist()).to_numpy(
                dtype=bool
            )
            if unseen.any():
                levels = ", ".join(map(repr, variables[name][unseen].unique()[:6]))
                warn(f"{unseen.sum()} row(s) are left out because the model has never seen {name} = {levels}.")
                usable &= ~unseen
        if not usable.any():
            return usable, np.empty((0, len(self.names)))
        variables = _plain(rows_of(variables, usable))
        for (name, before), now in zip(kinds.items(), variables.dtypes, strict=True):
            if now == "category" and before != "category":
                raise ClassevalError(f"{name} held numbers when the model was fitted, but here it holds text.")
        if not self.spec:
            return usable, _finite(_as_they_are(variables), self.names)
        with _explained(self.formula):
            matrix = self.spec.get_model_matrix(variables, context=_NUMPY)
        return usable, _finite(matrix, self.names)


def build_design(formula: str, data: pd.DataFrame, event: Hashable | None) -> Design:
    """Read `outcome ~ predictors`, where `.` means every other column, and drop the incomplete rows."""
    if not isinstance(formula, str) or formula.count("~") != 1:
        raise ClassevalError('The first argument must be a formula, such as "RainTomorrow ~ Sunshine".')
    left, right = formula.split("~")
    outcome = left.strip().strip("`")
    (position,) = _positions(data, [outcome])
    labels = data.iloc[:, position]
    others = [name for name in data.columns.tolist() if name != outcome]
    summed = _summed_columns(right, others)
    terms = _terms(formula, others) if summed is None else None
    named = _columns_named(terms, data.columns) if summed is None else summed
    if outcome in named:
        raise ClassevalError(f"{outcome} is the outcome, so it cannot also be a predictor.")
    variables = _select(data, named)
    complete = ~variables.isna().to_numpy(dtype=bool).any(axis=1) & labels.notna().to_numpy()
    if not complete.any():
        raise ClassevalError("No row is complete: each lacks a value that the formula needs. See data.isna().sum().")
    is_event = as_events(rows_of(labels, complete), event, name=outcome)
    if is_event.all() or not is_event.any():
        raise ClassevalError(
            f"{outcome} is {labels[complete].tolist()[0]!r} in every complete row; a model needs both."
        )
    variables = _plain(rows_of(variables, complete))
    if summed is not None and all(dtype.kind in "fiub" for dtype in variables.dtypes):
        names, spec, matrix = ["Intercept", *named], None, _as_they_are(variables)
    else:
        terms = terms or _terms(formula, others)
        with _explained(formula):
            matrix = terms.get_model_matrix(variables, context=_NUMPY, output="numpy", na_action="ignore")
        names, spec = list(matrix.model_spec.column_names), matrix.model_spec
    return Design(formula, event, variables, names, spec, _finite(matrix, names), is_event, complete)


def _summed_columns(right: str, others: list[str]) -> list[str] | None:
    """The columns of a formula that only adds some and takes some away. That is the usual case, and needs no library."""
    if not re.fullmatch(rf"\s*{_TERM}(\s*[+-]\s*{_TERM})*\s*", right):
        return None
    columns: list[str] = []
    for sign, term in re.findall(rf"([+-]?)\s*({_TERM})", right):
        names = others if term == "." else [term.strip("`")]
        columns = [name for name in columns if name not in names] if sign == "-" else [*columns, *names]
    return list(dict.fromkeys(columns))


def _terms(formula: str, others: list[str]) -> Any:
    left, right = formula.split("~")
    with _explained(formula):
        from formulaic import Formula

        parsed: Any = Formula.from_spec(
            f"`{left.strip().strip('`')}` ~ {right}", context={hooks.COLUMNS_FOR_THE_DOT: others}
        )
    return parsed.rhs


def _as_they_are(variables: pd.DataFrame) -> Any:
    return np.column_stack([np.ones(len(variables)), variables.to_numpy(dtype=float)])


def _columns_named(terms: Any, columns: pd.Index) -> list[str]:
    """formulaic's own list misses the columns inside scale() and misreads names that hold a dot."""
    named = []
    for factor in (factor for term in terms for factor in term.factors):
        if factor.eval_method.value == "lookup":
            named.append(factor.expr)
        else:
            words = re.findall(r"`([^`]+)`|(?<![\w.])(\w+)\b(?![(=])", factor.expr)
            named += [quoted or bare for quoted, bare in words if (quoted or bare) in columns]
    return list(dict.fromkeys(named))


def _select(data: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    return data.take(_positions(data, names), axis=1).reset_index(drop=True)  # by position is far quicker than by name


def _positions(data: pd.DataFrame, names: list[str]) -> list[int]:
    if not isinstance(data, pd.DataFrame):
        raise ClassevalError(f"data must be a pandas DataFrame, not {wrong_kind(data)}")
    places = defaultdict(list)
    for position, column in enumerate(data.columns.tolist()):
        places[column].append(position)
    for name in names:
        if name not in places:
            close = difflib.get_close_matches(name, list(map(str, places)), n=1)
            raise ClassevalError(
                f"The data has no column {name!r}." + (f" Did you mean {close[0]!r}?" if close else "")
            )
        if len(places[name]) > 1:
            raise ClassevalError(f"The data has two columns called {name!r}.")
    return [places[name][0] for name in names]


def rows_of(table: Any, chosen: np.ndarray) -> Any:
    """Usually all of them, which needs no copy."""
    return table if chosen.all() else table[chosen]


def _plain(variables: pd.DataFrame) -> pd.DataFrame:
    """Text as categories, with only the levels that occur, and nullable numbers as floats."""
    changed = {}
    for name, dtype in variables.dtypes.items():
        if not isinstance(dtype, np.dtype) or dtype.kind == "O":
            column = variables[name].infer_objects()
            numeric = pd.api.types.is_numeric_dtype(column)
            changed[name] = (
                column.astype(float) if numeric else column.astype("category").cat.remove_unused_categories()
            )
    return variables.assign(**changed) if changed else variables


def _finite(coded: Any, names: list[str]) -> np.ndarray:
    matrix = np.asarray(coded, dtype=float)
    if not (finite := np.isfinite(matrix).all(axis=0)).all():
        name = names[finite.argmin()]
        raise ClassevalError(f"{name} is infinite or undefined in some rows (the log of 0 is a common cause).")
    return matrix


@contextmanager
def _explained(formula: str) -> Iterator[None]:
    try:
        from formulaic.errors import DataMismatchWarning, FormulaicError
    except ImportError:
        raise ClassevalError(
            f"{formula!r} is more than a sum of columns of numbers, so it needs formulaic. Run: %pip install formulaic"
        ) from None
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("error", DataMismatchWarning)
            yield
    except (FormulaicError, DataMismatchWarning, SyntaxError, TypeError) as error:
        raise ClassevalError(f"Cannot use the formula {formula!r}: {str(error).splitlines()[0]}") from None
