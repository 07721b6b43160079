"""Minimise mean log-loss + penalty × Σ|β|, for each penalty in turn or for none.

Each penalty starts from the answer to the one before. Near that answer the log-loss is almost a quadratic, so we solve
the quadratic's LASSO exactly, move toward its solution, and repeat. That is Newton's method, and takes two or three steps.
"""

import numpy as np
from scipy.linalg import lapack

_MOST_STEPS, _MOST_HALVINGS = 200, 60
_MOST_NEWCOMERS = 20  # predictors that one step may bring in, which keeps it small when there are thousands
_DAMPING = 1e-11  # lets a quadratic be solved even if some predictors repeat others
_CLOSE = 100  # times the tolerance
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
    fit, settled = _Fit(columns, is_event.astype(float), coefficients), True
    path: list[np.ndarray] = []
    for penalty in penalties:
        charges = np.full(len(columns), penalty)
        charges[0] = 0  # the intercept is free
        if len(path) >= 2:
            fit.try_out(_carried_on(path[-2], path[-1]), charges)
        settled &= fit.settle(charges, tolerance=accuracy * penalty + _ROUNDING)
        path.append(fit.coefficients)
    return np.array(path), settled


def _carried_on(before: np.ndarray, last: np.ndarray) -> np.ndarray:
    """A guess at the next answer: each coefficient moves as it just did, but stops at 0."""
    guess = 2 * last - before
    return np.where(guess * last > 0, guess, 0)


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
        self.coefficients, self._loss = coefficients, np.inf
        self.try_out(coefficients, charges=np.zeros(len(coefficients)))

    def try_out(self, coefficients: np.ndarray, charges: np.ndarray) -> bool:
        """Move to these coefficients unless they are worse. Whether it did."""
        log_odds = coefficients @ self._columns
        smaller_odds = np.exp(-np.abs(log_odds).clip(max=100))  # of the less likely class, so that nothing can overflow
        log_of_one_plus_odds = np.maximum(log_odds, 0) + np.log(1 + smaller_odds)
        loss = float(log_of_one_plus_odds.sum() - self._outcome @ log_odds) / len(log_odds)
        if not loss + charges @ np.abs(coefficients) <= self._loss + charges @ np.abs(self.coefficients) + _ROUNDING:
            return False
        self.coefficients, self._loss = coefficients, loss
        self._probability = np.where(log_odds > 0, 1, smaller_odds) / (1 + smaller_odds)
        self._gradient = self._columns @ (self._probability - self._outcome) / len(log_odds)
        return True

    def settle(self, charges: np.ndarray, tolerance: float) -> bool:
        """Take Newton steps until the coefficients are optimal. Whether they became so."""
        in_play, last_gap = np.zeros(len(charges), dtype=bool), 0.0
        for _ in range(_MOST_STEPS):
            gaps = _optimality_gaps(self.coefficients, self._gradient, charges)
            if (gap := gaps.max()) <= tolerance:
                return True
            wanted = (self.coefficients != 0) | (charges == 0)
            worst = np.argsort(-np.where(wanted, 0, gaps))[:_MOST_NEWCOMERS]
            wanted[worst] |= gaps[worst] > 0
            # The curvature is most of the work, and the last one will do for a last small step.
            if (wanted & ~in_play).any() or gap > min(_CLOSE * tolerance, last_gap / 4):
                in_play, curvature = wanted, self._curvature(wanted)
            self._step(in_play, curvature, charges, tolerance)
            last_gap = gap
        return False

    def _curvature(self, in_play: np.ndarray) -> np.ndarray:
        weighted = self._columns[in_play]
        weighted *= np.sqrt(self._probability * (1 - self._probability) / len(self._outcome))
        return np.asarray(weighted @ weighted.T + _DAMPING * np.eye(len(weighted)))

    def _step(self, in_play: np.ndarray, curvature: np.ndarray, charges: np.ndarray, tolerance: float) -> None:
        start = self.coefficients[in_play]
        step = np.zeros(len(charges))
        step[in_play] = (
            _quadratic_lasso(curvature, self._gradient[in_play], start, charges[in_play], tolerance / 2) - start
        )
        # The quadratic can overshoot, above all where the classes separate. Halve the step until it really helps.
        for _ in range(_MOST_HALVINGS):
            if self.try_out(self.coefficients + step, charges):
                return
            step /= 2


def _optimality_gaps(coefficients: np.ndarray, gradient: np.ndarray, charges: np.ndarray) -> np.ndarray:
    """At the optimum, a kept predictor's pull on the loss just balances its charge, and a dropped one's falls short."""
    imbalance = np.abs(gradient + charges * np.sign(coefficients))
    excess = np.maximum(np.abs(gradient) - charges, 0)
    return np.where(coefficients != 0, imbalance, excess)


def _quadratic_lasso(
    curvature: np.ndarray, gradient: np.ndarray, start: np.ndarray, charges: np.ndarray, tolerance: float
) -> np.ndarray:
    """The LASSO of a quadratic that has this gradient at `start`. Once the signs are known, it is a linear system."""
    coefficients, slope, is_free = start.copy(), gradient, charges == 0
    pays_its_way = np.abs(gradient) > charges
    signs = np.where(start != 0, np.sign(start), -np.sign(gradient) * pays_its_way)  # a first guess
    for _ in range(10 * len(start)):
        (kept,) = ((signs != 0) | is_free).nonzero()
        move = _solve(curvature.take(kept, 0).take(kept, 1), -(slope + charges * signs)[kept])
        changes_sign = ((coefficients[kept] + move) * signs[kept] < 0) & ~is_free[kept]
        if changes_sign.any():  # go as far as the first to reach 0, and drop it
            lengths = -coefficients[kept][changes_sign] / move[changes_sign]
            coefficients[kept] += lengths.min() * move
            dropped = kept[changes_sign][lengths.argmin()]
            coefficients[dropped] = signs[dropped] = 0
        else:
            coefficients[kept] += move
        slope = gradient + curvature @ (coefficients - start)
        if not changes_sign.any():  # bring in the predictor that pulls hardest, if it pays its charge
            excess = np.where((signs == 0) & ~is_free, np.abs(slope) - charges, 0)
            if excess.max() <= tolerance:
                break
            signs[excess.argmax()] = -np.sign(slope[excess.argmax()])
    return coefficients


def _solve(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """By Cholesky's method, which is quick, unless rounding has spoilt the matrix for it."""
    _, solution, failed = lapack.dposv(matrix, vector)
    return np.asarray(np.linalg.solve(matrix, vector) if failed else solution)
