"""Names as sparse vectors of term counts or TF.IDF, equal to those of scikit-learn's vectorisers.

Those keep each term as a string, which takes gigabytes and would copy the training text into the model.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from onoma.formats.model_file import Contents
from onoma.names.papers.terms import Terms
from onoma.running import Report

SPARSE_ARRAYS = ("weights", "weight_columns", "weight_starts")

Splitter = Callable[[Sequence[str]], Terms]
_BLOCK = 50_000


@dataclass(frozen=True)
class Vectoriser:
    split: Splitter
    vocabulary: NDArray[np.uint64]
    """The hash of each column's term, in rising order."""
    idf: NDArray[np.float32] | None
    """None leaves the counts as they are."""

    @classmethod
    def of(cls, contents: Contents, split: Splitter, *, weighted: bool) -> Self:
        vocabulary = contents.array("vocabulary", np.uint64, None)
        if (vocabulary[1:] <= vocabulary[:-1]).any():
            raise ValueError("its vocabulary is out of order")
        return cls(
            split, vocabulary, contents.array("idf", np.float32, len(vocabulary)) if weighted else None
        )

    def __call__(self, names: Sequence[str]) -> csr_array:
        rows, hashes = self.split(names)
        # Looking up in rising order spares most cache misses.
        distinct, occurrences = np.unique(hashes, return_inverse=True)
        columns = np.searchsorted(self.vocabulary, distinct).clip(max=len(self.vocabulary) - 1)
        known = (self.vocabulary[columns] == distinct)[occurrences]
        counts = _counts(rows[known], columns[occurrences[known]], (len(names), len(self.vocabulary)))
        return counts if self.idf is None else weigh(counts, self.idf)


def count_terms(
    names: Sequence[str], split: Splitter, report: Report
) -> tuple[NDArray[np.uint64], csr_array]:
    """The vocabulary of the names, and a row of counts for each."""
    blocks = []
    for start in range(0, len(names), _BLOCK):
        report("Counting terms", start, len(names))
        block = names[start : start + _BLOCK]
        rows, hashes = split(block)
        distinct, columns = np.unique(hashes, return_inverse=True)
        blocks.append((distinct, _counts(rows, columns, (len(block), len(distinct)))))
    hashes = np.sort(np.concatenate([distinct for distinct, _ in blocks]))
    vocabulary = np.delete(hashes, np.flatnonzero(hashes[1:] == hashes[:-1]))
    widened = [
        with_columns(counts, np.searchsorted(vocabulary, distinct), len(vocabulary))
        for distinct, counts in blocks
    ]
    return vocabulary, vstack(widened, format="csr")


def with_columns(matrix: csr_array, places: NDArray[np.integer], width: int) -> csr_array:
    """The matrix with each column moved to its place. Their order must not change."""
    columns = places.astype(np.int32, copy=False)[matrix.indices]
    return csr_array((matrix.data, columns, matrix.indptr), shape=(matrix.shape[0], width))


def document_frequencies(counts: csr_array) -> NDArray[np.intp]:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def inverse_frequencies(counts: csr_array) -> NDArray[np.float32]:
    smoothed = (1 + counts.shape[0]) / (1 + document_frequencies(counts))
    return np.asarray(np.log(smoothed) + 1, np.float32)


def weigh(counts: csr_array, idf: NDArray[np.float32]) -> csr_array:
    """Turn counts, in place, into sublinear TF.IDF with rows of length 1."""
    values, sizes = counts.data, np.diff(counts.indptr)
    np.log(values, out=values)
    values += 1
    values *= idf[counts.indices]
    lengths = np.sqrt(np.add.reduceat(values**2, counts.indptr[:-1][sizes > 0]))
    values /= np.repeat(lengths, sizes[sizes > 0])
    return counts


def sparse_arrays(matrix: csr_array) -> dict[str, NDArray[np.generic]]:
    return {
        "weights": matrix.data.astype(np.float32, copy=False),
        "weight_columns": matrix.indices.astype(np.int32, copy=False),
        "weight_starts": matrix.indptr.astype(np.int32, copy=False),
    }


def sparse_matrix(contents: Contents, height: int, width: int) -> csr_array:
    """The matrix that `sparse_arrays` stored. SciPy would follow a bad index out of its memory."""
    weights = contents.array("weights", np.float32, len(contents.arrays["weights"]))
    columns = contents.array("weight_columns", np.int32, len(weights))
    starts = contents.array("weight_starts", np.int32, height + 1)
    is_ordered = starts[0] == 0 and starts[-1] == len(weights) and (starts[1:] >= starts[:-1]).all()
    if not (is_ordered and columns.min(initial=0) >= 0 and columns.max(initial=0) < width):
        raise ValueError("its weights are out of place")
    return csr_array((weights, columns, starts), shape=(height, width))


def _counts(rows: NDArray[np.int32], columns: NDArray[np.intp], shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32), (rows, columns.astype(np.int32))), shape=shape)
