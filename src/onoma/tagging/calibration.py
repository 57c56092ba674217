"""Platt scaling, so that of the names found with confidence p, a share p are right."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

_EDGE = 1e-6
_PRIOR = 5.0  # pulls towards no change, for a dev text with few names
_ROUNDS = 300


class Calibration(NamedTuple):
    """A line through the log-odds."""

    slope: float = 1.0
    intercept: float = 0.0

    def apply(self, confidences: NDArray[np.float32]) -> NDArray[np.float32]:
        if self == (1, 0):
            return confidences
        odds = np.exp(self.slope * _log_odds(confidences) + self.intercept)
        return np.asarray(odds / (1 + odds), np.float32)

    @classmethod
    def fit(cls, confidences: NDArray[np.float32], is_right: NDArray[np.bool_]) -> Self:
        inputs = np.stack([_log_odds(confidences), np.ones(len(confidences))], axis=1)
        unchanged = np.array([1.0, 0.0])
        # A bound on the curvature takes the place of Newton's, which may overshoot.
        step, line = np.linalg.inv(inputs.T @ inputs / 4 + _PRIOR * np.eye(2)), unchanged.copy()
        for _ in range(_ROUNDS):
            errors = 1 / (1 + np.exp(-inputs @ line)) - is_right
            line -= step @ (inputs.T @ errors + _PRIOR * (line - unchanged))
        return cls(round(max(float(line[0]), 0.1), 3), round(float(line[1]), 3))


def _log_odds(confidences: NDArray[np.float32]) -> NDArray[np.float64]:
    chances = np.clip(confidences.astype(float), _EDGE, 1 - _EDGE)
    return np.asarray(np.log(chances / (1 - chances)))
