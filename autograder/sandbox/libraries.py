"""Which libraries to load before the code that needs them runs."""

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
    present = [library for library in _PRELOADED if library in code]  # far quicker than the pattern
    named = [library for library in present if re.search(rf"\b{re.escape(library)}\b", code)]
    return list(dict.fromkeys(module for library in named for module in _PRELOADED[library]))
