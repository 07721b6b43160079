"""Minimise mean log-loss + penalty × Σ|β|, for each penalty in turn or for none.

Each penalty starts from the answer to the one before. Near that answer the log-loss is almost a quadratic, so we solve
the quadratic's LASSO exactly, move toward its solution, and repeat. That is Newton's method, and takes two or three steps.
"""

import numpy as np
from scipy.special import expit

_MOST_STEPS = 200
_MOST_NEWCOMERS = 20  # predictors that one step may bring in, which keeps it small when there are thousands
_DAMPING = 1e-11  # lets a quadratic be solved even if some predictors repeat others
_ROUNDING = 1e-13
_FLAT = 1e-11  # a gradient this small counts as 0


def lasso_path(
    predictors: np.ndarray, is_event: np.ndarray, penalties: np.ndarray, accuracy: float
) -> tuple[np.ndarray, bool]:
    """A row of coefficients for each of the falling penalties, intercept first; and whether all of them settled.

    The predictors are standardised. A fit has settled when its optimality conditions hold to `accuracy` × penalty.
    """
    columns = np.vstack([np.ones(len(is_event)), predictors.T])  # one in each row, so that some are quick to pick out
    coefficients = np.zeros(len(columns))
    coefficients[0] = np.log(is_event.mean() / (1 - is_event.mean()))
    fit, path, settled = _Fit(columns, is_event.astype(float), coefficients), [], True
    for penalty in penalties:
        charges = np.full(len(columns), penalty)
        charges[0] = 0  # the intercept is free
        settled &= fit.settle(charges, tolerance=accuracy * penalty + _ROUNDING)
        path.append(fit.coefficients)
    return np.array(path), settled


def without_penalty(columns: np.ndarray, is_event: np.ndarray) -> np.ndarray:
    """The coefficients of plain logistic regression. Each column has a mean square of 1."""
    nothing = np.zeros(columns.shape[1])
    fit = _Fit(np.ascontiguousarray(columns.T), is_event.astype(float), nothing)
    fit.settle(charges=nothing, tolerance=_FLAT)
    return fit.coefficients


class _Fit:
    """Some coefficients, with the probabilities and the gradient that they give."""

    def __init__(self, columns: np.ndarray, outcome: np.ndarray, coefficients: np.ndarray) -> None:
        self._columns, self._outcome = columns, outcome
        log_odds = coefficients @ columns
        self._move_to(coefficients, log_odds, self._log_loss(log_odds))

    def _move_to(self, coefficients: np.ndarray, log_odds: np.ndarray, loss: float) -> None:
        self.coefficients, self._log_odds, self._loss = coefficients, log_odds, loss
        self._probability = expit(log_odds)
        self._gradient = self._columns @ (self._probability - self._outcome) / len(log_odds)

    def _log_loss(self, log_odds: np.ndarray) -> float:
        log_of_one_plus_odds = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))  # this cannot overflow
        return float(log_of_one_plus_odds.sum() - self._outcome @ log_odds) / len(log_odds)

    def settle(self, charges: np.ndarray, tolerance: float) -> bool:
        """Take Newton steps until the coefficients are optimal. Whether they became so."""
        for _ in range(_MOST_STEPS):
            gaps = _optimality_gaps(self.coefficients, self._gradient, charges)
            if gaps.max() <= tolerance:
                return True
            in_play = (self.coefficients != 0) | (charges == 0)
            worst = np.argsort(-np.where(in_play, 0, gaps))[:_MOST_NEWCOMERS]
            in_play[worst] |= gaps[worst] > 0
            self._step(in_play, charges, tolerance)
        return False

    def _step(self, in_play: np.ndarray, charges: np.ndarray, tolerance: float) -> None:
        weighted = self._columns[in_play]
        weighted *= np.sqrt(self._probability * (1 - self._probability) / len(self._outcome))
        curvature = weighted @ weighted.T + _DAMPING * np.eye(len(weighted))
        start = self.coefficients[in_play]
        step = np.zeros(len(charges))
        step[in_play] = (
            _quadratic_lasso(curvature, self._gradient[in_play], start, charges[in_play], tolerance / 2) - start
        )
        # The quadratic can overshoot, above all where the classes separate. Halve the step until it really helps.
        change, before = step @ self._columns, self._loss + charges @ np.abs(self.coefficients)
        for length in 0.5 ** np.arange(60):
            coefficients, log_odds = self.coefficients + length * step, self._log_odds + length * change
            loss = self._log_loss(log_odds)
            if loss + charges @ np.abs(coefficients) <= before + _ROUNDING:
                self._move_to(coefficients, log_odds, loss)
                return


def _optimality_gaps(coefficients: np.ndarray, gradient: np.ndarray, charges: np.ndarray) -> np.ndarray:
    """At the optimum, a kept predictor's pull on the loss just balances its charge, and a dropped one's falls short."""
    imbalance = np.abs(gradient + charges * np.sign(coefficients))
    excess = np.maximum(np.abs(gradient) - charges, 0)
    return np.where(coefficients != 0, imbalance, excess)


def _quadratic_lasso(
    curvature: np.ndarray, gradient: np.ndarray, start: np.ndarray, charges: np.ndarray, tolerance: float
) -> np.ndarray:
    """The LASSO of a quadratic that has this gradient at `start`. Once the signs are known, it is a linear system."""
    coefficients, signs = start.copy(), np.sign(start)
    slope = gradient
    for _ in range(10 * len(start)):
        kept = np.flatnonzero((signs != 0) | (charges == 0))
        move = np.linalg.solve(curvature[kept][:, kept], -(slope + charges * signs)[kept])
        changes_sign = ((coefficients[kept] + move) * signs[kept] < 0) & (charges[kept] > 0)
        if changes_sign.any():  # go as far as the first to reach 0, and drop it
            lengths = -coefficients[kept][changes_sign] / move[changes_sign]
            coefficients[kept] += lengths.min() * move
            dropped = kept[changes_sign][lengths.argmin()]
            coefficients[dropped] = signs[dropped] = 0
        else:
            coefficients[kept] += move
        slope = gradient + curvature @ (coefficients - start)
        if not changes_sign.any():  # bring in the predictor that pulls hardest, if it pays its charge
            excess = np.where((signs == 0) & (charges > 0), np.abs(slope) - charges, 0)
            if excess.max() <= tolerance:
                break
            signs[excess.argmax()] = -np.sign(slope[excess.argmax()])
    return coefficients
