"""k-means with k-means++ seeding. It is here so that training a tagger needs no scikit-learn."""

import numpy as np
from numpy.typing import NDArray

_ROUNDS = 15


def k_means(
    points: NDArray[np.float32], weights: NDArray[np.float64], count: int, seed: int
) -> NDArray[np.intp]:
    """The cluster of each point, numbered from 0. There are fewer than `count` if few points differ."""
    random = np.random.default_rng(seed)
    norms = np.einsum("ij,ij->i", points, points)
    chosen: list[int] = []
    nearest = np.full(len(points), 1e6)
    while len(chosen) < count and (chances := nearest * weights).sum() > 0:
        chosen.append(random.choice(len(points), p=chances / chances.sum()))
        distances = norms - 2 * points @ points[chosen[-1]] + norms[chosen[-1]]
        nearest = np.minimum(nearest, np.where(distances > 1e-4, distances, 0))
    centres, clusters = points[chosen], np.full(len(points), -1)
    for _ in range(_ROUNDS if chosen else 0):
        previous = clusters
        clusters = (np.einsum("ij,ij->i", centres, centres) - 2 * points @ centres.T).argmin(axis=1)
        if np.array_equal(previous, clusters):
            break
        members = ((clusters == np.unique(clusters)[:, None]) * weights).astype(np.float32)
        centres = members @ points / members.sum(axis=1, keepdims=True)
    return np.unique(clusters, return_inverse=True)[1]
