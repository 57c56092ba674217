"""One linear SVM for each pair of types, which vote as in scikit-learn's OneVsOneClassifier.

That class keeps a weight for every term in every pair: gigabytes, nearly all of them zeros.
"""

import math
import warnings
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack
from scipy.special import softmax

from onoma.errors import InputError
from onoma.formats.model_file import Contents
from onoma.names.papers.training_set import TrainingSet
from onoma.names.papers.vectors import (
    SPARSE_ARRAYS,
    inverse_frequencies,
    sparse_arrays,
    sparse_matrix,
    weigh,
    with_columns,
)

MOST_TYPES = 120
# LIBLINEAR's own default for this solver. scikit-learn's 0.0001 is slower and no more accurate.
TOLERANCE = 0.1
# Turns margins into log odds: about the best value on held-out names, for all three SVMs.
_SHARPNESS = 2.75


class PairwiseSvms:
    ARRAYS = ("intercepts", *SPARSE_ARRAYS)

    def __init__(self, contents: Contents, term_count: int, class_count: int) -> None:
        self._intercepts = contents.array("intercepts", np.float32, math.comb(class_count, 2))
        self._weights = sparse_matrix(contents, term_count, len(self._intercepts))
        self._class_count = class_count

    def scores(self, vectors: csr_array) -> NDArray[np.float32]:
        return _votes(self._margins(vectors))

    def probabilities(self, vectors: csr_array) -> NDArray[np.float32]:
        """Votes give the order. They say little of certainty, which comes from each type's worst margin."""
        margins = self._margins(vectors)
        is_rival = ~np.eye(self._class_count, dtype=bool)
        worst = margins.min(axis=2, where=is_rival, initial=np.inf)
        shares = np.sort(softmax(_SHARPNESS * worst, axis=1), axis=1)[:, ::-1]
        probabilities = np.empty_like(shares)
        np.put_along_axis(probabilities, np.argsort(-_votes(margins), axis=1, kind="stable"), shares, axis=1)
        return probabilities

    def _margins(self, vectors: csr_array) -> NDArray[np.float32]:
        """By name, type and rival type: how far the first is ahead."""
        decisions = (vectors @ self._weights).toarray() + self._intercepts
        margins = np.zeros((len(decisions), self._class_count, self._class_count), np.float32)
        first, second = np.triu_indices(self._class_count, 1)
        margins[:, second, first], margins[:, first, second] = decisions, -decisions
        return margins

    @staticmethod
    def fit(data: TrainingSet) -> Contents:
        if data.class_count > MOST_TYPES:
            raise InputError(
                f"there are {data.class_count} types, and one SVM for each pair allows {MOST_TYPES}: "
                "merge some, or use another method"
            )
        arrays = {"idf": inverse_frequencies(data.counts)} if data.weighted else {}
        vectors = weigh(data.counts, arrays["idf"]) if data.weighted else data.counts
        sizes = np.bincount(data.labels).tolist()
        weights, intercepts, done = [], [], 0
        # One after another: LIBLINEAR has a single random generator, so threads would change the result.
        for first, second in combinations(range(data.class_count), 2):
            data.report("Training", done, (data.class_count - 1) * len(data.labels))
            rows = np.flatnonzero((data.labels == first) | (data.labels == second))
            row, intercept = _separate(vectors[rows], data.labels[rows] == second, data.seed)
            weights.append(row)
            intercepts.append(intercept)
            done += sizes[first] + sizes[second]
        by_term = sparse_arrays(vstack(weights, format="csr").T.tocsr())
        return Contents({}, {**arrays, **by_term, "intercepts": np.array(intercepts, np.float32)})


def _votes(margins: NDArray[np.float32]) -> NDArray[np.float32]:
    """The sum of a type's margins breaks ties, and is squeezed so that it never outweighs a vote."""
    sums = margins.sum(axis=2)
    return np.asarray((margins > 0).sum(axis=2) + sums / (3 * (np.abs(sums) + 1)), np.float32)


def _separate(vectors: csr_array, is_second: NDArray[np.bool_], seed: int) -> tuple[csr_array, float]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    is_used = np.zeros(vectors.shape[1], bool)
    is_used[vectors.indices] = True
    is_used[0] = True  # LinearSVC needs a column, even if no name of the pair has a term
    used = np.flatnonzero(is_used).astype(np.int32)
    svm = LinearSVC(dual=True, tol=TOLERANCE, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm.fit(with_columns(vectors, is_used.cumsum(dtype=np.int32) - 1, len(used)), is_second)
    return with_columns(csr_array(svm.coef_.astype(np.float32)), used, len(is_used)), svm.intercept_[0]
