"""Which libraries to load before any student's code runs."""

import re
from pathlib import Path

from autograder import pycode

_PLOTTING = ["numpy.random", "matplotlib.pyplot"]
_LEARNING = ["numpy.random", "sklearn.linear_model", "sklearn.metrics", "sklearn.model_selection"]
_PRELOADED = {
    "numpy": ["numpy.random"],
    "pandas": ["numpy.random", "pandas"],
    "scipy": ["numpy.random", "scipy.stats"],
    "matplotlib": _PLOTTING,
    "seaborn": [*_PLOTTING, "seaborn"],
    "sklearn": _LEARNING,
    "statsmodels": ["numpy.random", "statsmodels.api"],
    "classeval": ["numpy.random", "classeval"],
}


def modules_for(notebooks: list[Path]) -> list[str]:
    """It goes by their raw text, which is quick. A module too many costs only time."""
    text = "".join(path.read_text("utf-8", "replace") for path in notebooks)
    named = set(re.findall(r"(?:import|from) (\w+)", text))
    if "classeval" in named:  # its students may use any library that the prompts speak of
        named |= pycode.words(text.lower().replace("scikit-learn", "sklearn"))
    wanted = [module for library, modules in _PRELOADED.items() if library in named for module in modules]
    return list(dict.fromkeys(wanted))
