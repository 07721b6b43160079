"""Each public function of classeval, beside the usual way to do the same."""

import io
import os
import shutil
import subprocess
import tracemalloc
from collections.abc import Callable
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn import metrics

import classeval as ce
from autograder.files import MB
from benchmarks.measure import best_time, duration, heading, row
from classeval.datasets import DATA_FOLDER


def compare(what: str, size: str, ours: Callable[[], object], peer: Callable[[], object] | None = None) -> None:
    mine, theirs = best_time(ours), peer and best_time(peer)
    row(what, size, duration(mine), duration(theirs) if theirs else "", f"{theirs / mine:.1f}×" if theirs else "")


def run(seed: int) -> None:
    random = np.random.default_rng(seed)
    heading("Function", "Input", "Ours", "Peer", "Ratio")
    for rows in (3_000, 100_000, 1_000_000):
        is_event = random.random(rows) < 0.3
        score = 1 / (1 + np.exp(1 - 1.4 * is_event - random.normal(size=rows)))
        _metrics(is_event, score)
    _models(random)
    _pictures(is_event[:100_000], score[:100_000])
    tracemalloc.start()
    ce.compare_auc(is_event, score, score + random.normal(size=rows))
    ce.roc_curve(is_event, score).auc_interval()
    print(f"\nDeLong's test and interval on {rows:,} rows peak at {tracemalloc.get_traced_memory()[1] / MB:.0f} MB.")
    tracemalloc.stop()


def _metrics(is_event: np.ndarray, score: np.ndarray) -> None:
    text = pd.Series(np.where(is_event, "Yes", "No"))
    for kind, truth, event, predicted in [
        ("boolean", is_event, True, score >= 0.5),
        ("text", text, "Yes", np.where(score >= 0.5, "Yes", "No")),
    ]:
        size = f"{len(score):,} {kind}"
        peers = {
            ce.roc_auc: partial(metrics.roc_auc_score, truth, score),
            ce.roc_curve: partial(metrics.roc_curve, truth, score, pos_label=event, drop_intermediate=False),
            ce.confusion_matrix: partial(metrics.confusion_matrix, truth, predicted),
        }
        for function, peer in peers.items():
            compare(f"`{function.__name__}`", size, partial(function, truth, score, event=event), peer)
    curve, size, rounded = ce.roc_curve(is_event, score), f"{len(score):,}", score.round(1)
    compare("`auc_interval`", size, curve.auc_interval)
    compare("`compare_auc`", size, lambda: ce.compare_auc(is_event, score, rounded))
    compare("`best_threshold`", size, curve.best_threshold)
    compare("`classify`", size, lambda: ce.classify(score))


def _models(random: np.random.Generator) -> None:
    formula = "RainTomorrow ~ Sunshine + Humidity3pm + Pressure3pm + RainToday"
    compare("`load_data`", "spam, again", lambda: ce.load_data("spam"))
    for days in (ce.load_data("sydney"), ce.load_data("stations").sample(100_000, replace=True, random_state=random)):
        days = days.dropna(subset=formula.replace("~", "+").split(" + "))
        coded, folds = days.assign(RainTomorrow=(days["RainTomorrow"] == "Yes").astype(int)), np.arange(len(days)) % 10
        size = f"{len(days):,} days"
        fit = partial(ce.fit_logistic, formula, days, event="Yes")
        compare("`fit_logistic`", size, fit, partial(_statsmodels_fit, formula, coded))
        compare(
            "`augment`", size, partial(fit().augment, days), partial(_statsmodels_fit(formula, coded).predict, coded)
        )
        validate = partial(ce.cross_validate, formula, days, event="Yes", folds=folds)
        compare("`cross_validate`", size, validate, partial(_plain_loop, formula, coded, folds))
    few = ce.load_data("spam").iloc[1::15]
    words, coded = "type ~ our + over + you + your + will + mail", few.assign(type=(few["type"] == "spam").astype(int))
    fit = partial(ce.fit_logistic, words, few, event="spam")
    compare(
        "`fit_logistic` and `augment`",
        f"{len(few)} e-mails",
        lambda: fit().augment(few),
        lambda: _statsmodels_fit(words, coded).predict(coded),
    )
    for table in (few, days):
        compare("`Variant.sample`", f"{len(table):,} rows", partial(ce.Variant(number=1).sample, "rows", table, 0.9))
    spam, penalties = ce.load_data("spam"), np.geomspace(10**-0.5, 10**-3.5, 30)
    folds = np.arange(len(spam)) % 10
    compare("`fit_lasso`", "spam", lambda: ce.fit_lasso("type ~ .", spam, event="spam", penalty=0.002))
    ours = best_time(lambda: ce.tune_lasso("type ~ .", spam, event="spam", penalties=penalties, folds=folds).results, 3)
    theirs = _glmnet(penalties)
    peer = [duration(theirs), f"{theirs / ours:.1f}×"] if theirs else ["skipped: no Rscript with glmnet on PATH", ""]
    row("`tune_lasso`", "spam, 10 × 30", duration(ours), *peer)


def _statsmodels_fit(formula: str, coded: pd.DataFrame) -> sm.GLM:
    return smf.glm(formula, coded, family=sm.families.Binomial()).fit()


def _plain_loop(formula: str, coded: pd.DataFrame, folds: np.ndarray) -> None:
    for fold in range(10):
        held_out = coded[folds == fold]
        probability = _statsmodels_fit(formula, coded[folds != fold]).predict(held_out)
        metrics.confusion_matrix(held_out["RainTomorrow"], probability >= 0.5)
        metrics.roc_auc_score(held_out["RainTomorrow"], probability)


_IN_R = """
suppressMessages(library(glmnet))
given <- commandArgs(TRUE)
spam <- read.csv(given[1])
x <- as.matrix(spam[names(spam) != "type"])
tune <- function() cv.glmnet(x, spam$type == "spam", family = "binomial", type.measure = "auc",
                             lambda = as.numeric(given[-1]), foldid = (seq_len(nrow(x)) - 1) %% 10 + 1)
cat(min(replicate(3, system.time(tune())[["elapsed"]])))
"""


def _glmnet(penalties: np.ndarray) -> float | None:
    """Seconds inside R for the same folds and penalties, on one thread: the best of three."""
    if not shutil.which("Rscript"):
        return None
    command = ["Rscript", "-", str(DATA_FOLDER / "spam.csv"), *map(str, penalties)]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    timed = subprocess.run(command, input=_IN_R, env=one_thread, capture_output=True, text=True, check=False)
    return float(timed.stdout) if timed.returncode == 0 else None


def _pictures(is_event: np.ndarray, score: np.ndarray) -> None:
    def drawn(plot: Callable[[], plt.Axes]) -> None:
        plot().figure.savefig(io.BytesIO())
        plt.close("all")

    plt.switch_backend("agg")
    for rows in (3_000, len(score)):
        cases = is_event[:rows], score[:rows]
        plots = {
            name: partial(getattr(ce, name), *cases)
            for name in ("plot_probabilities", "plot_rates", "plot_precision_recall", "plot_calibration")
        }
        plots |= {
            "plot_cost": partial(ce.plot_cost, *cases, cost_fp=1, cost_fn=4),
            "RocCurve.plot": ce.roc_curve(*cases).plot,
        }
        for name, plot in plots.items():
            compare(f"`{name}`", f"{rows:,}", partial(drawn, plot))
        compare("`explore_threshold`", f"{rows:,}", partial(ce.explore_threshold, *cases))
    compare("`plot_pairs`", "20", partial(drawn, partial(ce.plot_pairs, is_event[:20], score[:20])))
    compare("`practice_problem`", "", lambda: ce.practice_problem("roc", seed=1))
