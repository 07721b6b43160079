"""Which libraries to load before the code that needs them runs."""

import re
from collections.abc import Iterable
from pathlib import Path

_PLOTTING = ["numpy.random", "matplotlib.pyplot"]
_PARTS = {
    "sklearn": "cluster decomposition ensemble linear_model metrics model_selection neighbors pipeline preprocessing tree",
    "scipy": "optimize stats",
    "statsmodels": "api",
}
# They load outside confinement, so code can only choose among these.
_PRELOADED = {
    "numpy": ["numpy.random"],
    "pandas": ["numpy.random", "pandas"],
    "matplotlib": _PLOTTING,
    "seaborn": [*_PLOTTING, "seaborn"],
    "scipy": ["numpy.random", "scipy.stats"],
    "sklearn": ["numpy.random", "sklearn.base"],
    "statsmodels": ["numpy.random", "statsmodels.formula.api"],
    "classeval": ["numpy.random", "classeval"],
    "load_data": ["classeval.warming"],
} | {f"{library}.{part}": [f"{library}.{part}"] for library, parts in _PARTS.items() for part in parts.split()}


def imported_by(notebooks: Iterable[Path]) -> list[str]:
    """It goes by their raw text, which is quick."""
    text = "".join(path.read_text("utf-8", "replace") for path in notebooks if path.is_file())
    named = re.findall(r"(?:import|from) ([\w.]+)", text)
    return named_in(" ".join(named + ["load_data"] * ("classeval" in named and ".load_data(" in text)))


def named_in(code: str) -> list[str]:
    """The modules of each library whose name stands anywhere in some code."""
    present = [library for library in _PRELOADED if library in code]  # far quicker than the pattern
    named = [library for library in present if re.search(rf"\b{re.escape(library)}\b", code)]
    return list(dict.fromkeys(module for library in named for module in _PRELOADED[library]))
