"""Whether clustering picks out the same contexts as frequency does.

docs/how-to/list-context-patterns.md gives the reasoning.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from onoma.evaluation.kappa import cohens_kappa
from onoma.tagging.clustering import k_means

# A cluster marks names if its patterns raise the odds of a name this many times.
ODDS_RATIO = 2


class Clustering(NamedTuple):
    """Clusters are numbered from 0, from the highest share of names to the lowest."""

    clusters: NDArray[np.intp]
    marks_names: NDArray[np.bool_]
    """For each cluster."""
    places: NDArray[np.float64]
    """Each pattern on the first two principal components."""


class Agreement(NamedTuple):
    """How many patterns each of the two methods picks."""

    both: int
    only_frequency: int
    only_clustering: int
    neither: int

    @classmethod
    def between(cls, frequent: NDArray[np.bool_], clustered: NDArray[np.bool_]) -> "Agreement":
        cells = (frequent & clustered, frequent & ~clustered, ~frequent & clustered, ~frequent & ~clustered)
        return cls(*(int(cell.sum()) for cell in cells))

    @property
    def confirmed(self) -> float | None:
        """The share of the frequent patterns that clustering picks too."""
        frequent = self.both + self.only_frequency
        return self.both / frequent if frequent else None

    @property
    def kappa(self) -> float | None:
        """Cohen's: 1 for the same choice, and 0 for what chance gives."""
        picks = [(True, True), (True, False), (False, True), (False, False)]
        return cohens_kappa(dict(zip(picks, self, strict=True)))


def cluster_patterns(outcomes: NDArray[np.intp], usual_share: float, count: int, seed: int) -> Clustering:
    """`outcomes` has a row for each pattern: how often it is at no name, then at a name of each type.

    Only a row's shares are clustered, so that how frequent a pattern is has no say in its cluster.
    """
    if not len(outcomes):
        return Clustering(np.zeros(0, np.intp), np.zeros(0, np.bool_), np.zeros((0, 2)))
    totals = outcomes.sum(axis=1)
    points = np.sqrt(outcomes / totals[:, None])  # whose distances are Hellinger's
    with threadpool_limits(1, "blas"):  # whose sums would otherwise depend on the number of cores
        clusters = k_means(points.astype(np.float32), np.ones(len(points)), count, seed)
        centred = points - points.mean(axis=0)
        places = centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, :-3:-1]
    shares = 1 - np.bincount(clusters, outcomes[:, 0]) / np.bincount(clusters, totals)
    order = np.argsort(-shares, kind="stable")
    marks_names = shares * (1 - usual_share) >= ODDS_RATIO * usual_share * (1 - shares)
    return Clustering(np.argsort(order)[clusters], marks_names[order], places)
