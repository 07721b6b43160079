"""Which libraries to load before the code that needs them runs. A module too many costs only time."""

import re
from collections.abc import Iterable
from pathlib import Path

_PLOTTING = ["numpy.random", "matplotlib.pyplot"]
_LEARNING = ["numpy.random", "sklearn.linear_model", "sklearn.metrics", "sklearn.model_selection"]
# They load outside confinement, so code can only choose among these.
_PRELOADED = {
    "numpy": ["numpy.random"],
    "pandas": ["numpy.random", "pandas"],
    "scipy": ["numpy.random", "scipy.stats"],
    "matplotlib": _PLOTTING,
    "seaborn": [*_PLOTTING, "seaborn"],
    "sklearn": _LEARNING,
    "statsmodels": ["numpy.random", "statsmodels.formula.api"],
    "statsmodels.api": ["statsmodels.api"],
    "classeval": ["numpy.random", "classeval"],
}


def imported_by(notebooks: Iterable[Path]) -> list[str]:
    """It goes by their raw text, which is quick."""
    text = "".join(path.read_text("utf-8", "replace") for path in notebooks if path.is_file())
    return named_in(" ".join(re.findall(r"(?:import|from) ([\w.]+)", text)))


def named_in(code: str) -> list[str]:
    """The modules of each library whose name stands anywhere in some code."""
    wanted = [module for library, modules in _PRELOADED.items() if library in code for module in modules]
    return list(dict.fromkeys(wanted))
