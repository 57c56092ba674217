"""Fitting one temperature and a bias for each type, so that confidences are probabilities."""

import numpy as np
from numpy.typing import NDArray

# How many held-out names it takes to move each part of the way from where training left it.
_SCALE_PRIOR = 2.0
_BIAS_PRIOR = 50.0


def calibrate(
    scores: NDArray[np.float64], labels: NDArray[np.int64], weights: NDArray[np.float64]
) -> tuple[float, NDArray[np.float64]]:
    """Find the scale and the bias that maximise the weighted likelihood of the rows, by Newton's method."""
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
    return float(point[0]), point[1:]
