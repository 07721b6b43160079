"""For a grader, which forks many workers from one process: do once what is slow only the first time."""

import io

import pandas as pd

from classeval.datasets import TABLES, load_data
from classeval.lasso import tune_lasso
from classeval.logistic import fit_logistic


def warm_up() -> None:
    """Read the tables, and fit each kind of model to made-up numbers."""
    for table in TABLES:
        load_data(table)
    rows = pd.read_csv(io.StringIO("x,y\n" + "1,a\n2,b\n3,a\n4,b\n" * 5))
    fit_logistic("y ~ x", rows, event="b").augment(rows)
    tune_lasso("y ~ .", rows, event="b", folds=rows.index // 10, penalties=[0.01])
