"""In a student's worker: put the reference's values in place of wrong or missing ones, for later questions to use."""

import copy
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from autograder.sandbox.worker.keeping import Names, unpack
from autograder.sandbox.worker.messages import Offer


def put_in_place(variables: Names, offers: list[Offer]) -> list[str]:
    """Take up each offer whose condition holds. The names whose own values were replaced."""
    from classeval.checks.notebook import undisturbed

    replaced = []
    for offer in offers:
        name, when = offer["name"], offer["when"]
        own = variables.get(name)
        is_missing = own is None or own is Ellipsis
        if when == "if missing" and not is_missing:
            continue
        with undisturbed(), suppress(Exception):  # the student's value may be anything at all
            right = unpack(offer["pickle"])
            if own is right or (when == "if altered" and not is_missing and not _is_altered_copy(own, right)):
                continue
            if offer["takes"]:
                variables[name] = _obliging(name, right, offer["takes"])
            else:
                variables[name] = _in_container_of(own, right)
            replaced += [] if is_missing else [name]
    return replaced


@contextmanager
def lent(variables: Names, names: Sequence[str]) -> Iterator[None]:
    """The block works on copies of these variables, and afterwards they are as they were."""
    originals = {name: variables[name] for name in names if name in variables}
    for name, value in originals.items():
        with suppress(Exception):  # a module, for one, cannot be copied
            variables[name] = copy.deepcopy(value)
    try:
        yield
    finally:
        variables.update(originals)


def _is_altered_copy(own: Any, right: Any) -> bool:
    """A given name that the student has reused for something of another form is theirs, and is left alone."""
    import numpy as np
    import pandas as pd

    if isinstance(right, pd.DataFrame):
        return isinstance(own, pd.DataFrame) and own.dtypes.equals(right.dtypes) and not own.equals(right)
    if not isinstance(right, int | float | str | list | np.generic | np.ndarray | pd.Series | pd.Index):
        return False
    theirs, ours = np.asarray(own), np.asarray(right)
    are_numbers = {array.dtype.kind in "biuf" for array in (theirs, ours)}
    return theirs.shape == ours.shape and len(are_numbers) == 1 and not np.array_equal(theirs, ours)


def _in_container_of(own: Any, right: Any) -> Any:
    """The student's later code was written for their own kind of sequence."""
    import numpy as np
    import pandas as pd

    if isinstance(own, tuple) and isinstance(right, tuple) and len(own) == len(right):
        return tuple(map(_in_container_of, own, right, strict=True))
    containers: dict[type, Callable[[Any], Any]] = {list: list, np.ndarray: np.array, pd.Series: pd.Series}
    if type(own) in containers and type(right) in containers:
        return containers[type(own)](right)
    return right


def _obliging(name: str, right: Callable[..., Any], takes: list[str]) -> Callable[..., Any]:
    """The reference's function was written for the test's inputs. The student's later code may pass it any sequence."""
    from classeval.checks.hidden import sample_results

    def _stand_in(*arguments: Any, **options: Any) -> Any:
        call = inspect.signature(right).bind(*arguments, **options)
        for (parameter, value), kind in zip(call.arguments.items(), takes, strict=False):
            call.arguments[parameter] = _as_kind(value, kind)
        try:
            result = right(*call.args, **call.kwargs)
        except Exception:
            try:
                result = right(*arguments, **options)
            except Exception as error:
                raise error.with_traceback(None) from None  # its lines are not the student's
        return _in_container_of(sample_results.get(name), result)

    return _stand_in


def _as_kind(value: Any, kind: str) -> Any:
    import numpy as np
    import pandas as pd

    if kind == "bool ndarray" and np.asarray(value).dtype.kind in "iuf":
        return np.asarray(value).astype(bool)
    makers: dict[str, Callable[[Any], Any]] = {"ndarray": np.asarray, "list": list, "Series": pd.Series}
    make = makers.get(kind.removeprefix("bool "))
    return make(value) if make and isinstance(value, list | tuple | np.ndarray | pd.Series) else value
