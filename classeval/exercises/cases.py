"""The small data sets that the lessons and their exercises share."""

import numpy as np
import pandas as pd

from classeval.datasets import load_data
from classeval.logistic import fit_logistic
from classeval.roc import RocCurve, roc_curve

# The probabilities of the rainy and the dry days in exercises 3.1 and 4.1.
THIRTEEN_DAYS = (0.85, 0.6, 0.55, 0.4, 0.2), (0.7, 0.4, 0.35, 0.3, 0.25, 0.1, 0.1, 0.05)

# Here and not in the notebooks, where the code would give the answers away.
MYSTERY_POINTS = {"A": 0.5, "B": 0.1}
MYSTERY_CURVES = {"A": "x3", "B": "x1", "C": "x2"}


def ten_days() -> pd.DataFrame:
    """Ten invented days, few enough to count on your fingers. A rainy day and a dry day tie at 0.3."""
    return pd.DataFrame(
        {
            "probability": [0.2, 0.9, 0.6, 0.1, 0.3, 0.5, 0.7, 0.15, 0.8, 0.3],
            "rain": ["No", "Yes", "No", "No", "Yes", "Yes", "No", "No", "Yes", "No"],
        },
        index=pd.RangeIndex(1, 11, name="day"),
    )


def sunshine_days() -> pd.DataFrame:
    """Sydney's days, with the sunshine model's probability of rain."""
    sydney = load_data("sydney")
    return fit_logistic("RainTomorrow ~ Sunshine", sydney, event="Yes").augment(sydney)


def outcomes_and_probabilities() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Whether it rained, and the probability that it would, for the days on which a student's function is tried."""
    ten, sydney = ten_days(), sunshine_days()
    return {
        "the ten days": ((ten["rain"] == "Yes").to_numpy(), ten["probability"].to_numpy()),
        "Sydney's days": ((sydney["RainTomorrow"] == "Yes").to_numpy(), sydney["probability"].to_numpy()),
    }


def complete_days() -> pd.DataFrame:
    """Sydney's days that have all ten of the measurements that lesson 5 uses, with only those and the outcome."""
    measurements = ["Sunshine", "Rainfall", "MinTemp", "MaxTemp", "Humidity9am", "Humidity3pm"]
    measurements += ["Pressure9am", "Pressure3pm", "WindSpeed9am", "WindSpeed3pm"]
    return load_data("sydney")[["RainTomorrow", *measurements]].dropna().reset_index(drop=True)


def mystery_predictors() -> tuple[pd.DataFrame, dict[str, RocCurve]]:
    """Three simulated predictors of `rain`, and their ROC curves in another order."""
    random = np.random.default_rng(8)
    rain = np.repeat([True, False], 300)
    days = pd.DataFrame(
        {
            "rain": np.where(rain, "Yes", "No"),
            "x1": random.normal(2.33 * rain),  # two unit normals this far apart have AUC 0.95
            "x2": random.normal(4, 1.5, len(rain)),
            "x3": random.uniform(0, 1, len(rain)) + 1.05 * rain,
        }
    )
    return days, {letter: roc_curve(rain, days[name]) for letter, name in MYSTERY_CURVES.items()}
