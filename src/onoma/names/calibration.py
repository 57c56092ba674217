"""Fitting one temperature and a bias for each type, so that confidences are probabilities."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# How many held-out names it takes to move each part of the way from where training left it.
_SCALE_PRIOR = 2.0
_BIAS_PRIOR = 50.0
_SHARPENING_PRIOR = 20.0


class Calibration(NamedTuple):
    """Calibrated scores are `scores * scale + bias`."""

    scale: float
    bias: NDArray[np.float64]


def calibrate(
    scores: NDArray[np.float64],
    labels: NDArray[np.int64],
    names: NDArray[np.uint64],
    weights: NDArray[np.float64],
) -> Calibration:
    """From held-out rows. `names` tells which rows are one name, and `weights` how much each row counts."""
    scale, bias = _likeliest(scores, labels, weights)
    sharpening = _sharpening(scores * scale + bias, labels, names)
    return Calibration(scale * sharpening, bias * sharpening)


def _sharpening(scores: NDArray[np.float64], labels: NDArray[np.int64], names: NDArray[np.uint64]) -> float:
    """The factor that best makes a first answer's confidence the chance that it is among the name's types.

    Likelihood alone leaves it too low, since it pays dearly for wrong labels and for names of several types.
    """
    is_right = np.isin(names, names[scores.argmax(axis=1) == labels])
    gaps = scores - scores.max(axis=1, keepdims=True)

    def loss(factor: float) -> float:
        confidences = 1 / np.exp(gaps * factor).sum(axis=1)
        return float(((confidences - is_right) ** 2).sum() + _SHARPENING_PRIOR * (factor - 1) ** 2)

    return float(min(np.linspace(0.8, 1.3, 26), key=loss))


def _likeliest(
    scores: NDArray[np.float64], labels: NDArray[np.int64], weights: NDArray[np.float64]
) -> Calibration:
    """Maximise the weighted likelihood by Newton's method."""
    count, classes = scores.shape
    start = np.array([1.0, *np.zeros(classes)])
    priors = np.array([_SCALE_PRIOR, *np.full(classes, _BIAS_PRIOR)])
    truth = np.arange(count), labels

    def evaluate(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        shifted = scores * point[0] + point[1:]
        shifted -= shifted.max(axis=1, keepdims=True)
        shifted -= np.log(np.exp(shifted).sum(axis=1, keepdims=True))
        return float(priors @ (point - start) ** 2 / 2 - weights @ shifted[truth]), np.exp(shifted)

    point = start
    loss, probabilities = evaluate(point)
    for _ in range(20):
        weighted = probabilities * weights[:, None]
        centred = scores - (probabilities * scores).sum(axis=1, keepdims=True)
        excess = weighted.sum(axis=0) - np.bincount(labels, weights, classes)
        gradient = np.array([-weights @ centred[truth], *excess]) + priors * (point - start)
        hessian = np.diag(priors + np.array([(weighted * centred**2).sum(), *weighted.sum(axis=0)]))
        hessian[1:, 1:] -= weighted.T @ probabilities
        hessian[0, 1:] = hessian[1:, 0] = (weighted * centred).sum(axis=0)
        step = np.linalg.solve(hessian, gradient)
        while np.abs(step).max() > 1e-4:
            new_loss, new_probabilities = evaluate(point - step)
            if new_loss < loss and point[0] - step[0] > 0.05:  # a scale under 0 would reverse the ranking
                point, loss, probabilities = point - step, new_loss, new_probabilities
                break
            step /= 2
        else:
            break
    return Calibration(float(point[0]), point[1:])
