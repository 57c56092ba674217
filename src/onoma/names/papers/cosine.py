"""COSSIM: the cosine between a name and one TF.IDF vector for each type."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from onoma.formats.model_file import Contents
from onoma.names.papers.training_set import TrainingSet
from onoma.names.papers.vectors import SPARSE_ARRAYS, inverse_frequencies, sparse_arrays, sparse_matrix, weigh


class Cosine:
    ARRAYS = SPARSE_ARRAYS

    def __init__(self, contents: Contents, term_count: int, class_count: int) -> None:
        self._signatures = sparse_matrix(contents, term_count, class_count)

    def scores(self, vectors: csr_array) -> NDArray[np.float32]:
        return np.asarray((vectors @ self._signatures).toarray())

    def probabilities(self, vectors: csr_array) -> NDArray[np.float32]:
        """Each type's share of the cosines. Where nothing matches all are 0, which is no guess."""
        cosines = self.scores(vectors)
        return np.asarray(cosines / cosines.sum(axis=1, keepdims=True).clip(np.finfo(np.float32).tiny))

    @staticmethod
    def fit(data: TrainingSet) -> Contents:
        """All the names of a type are one document, so a term's rarity is counted in types."""
        count = len(data.labels)
        members = (np.ones(count, np.float32), (data.labels, np.arange(count)))
        documents = csr_array(members, shape=(data.class_count, count)) @ data.counts
        idf = inverse_frequencies(documents)
        return Contents({}, {"idf": idf, **sparse_arrays(weigh(documents, idf).T.tocsr())})
