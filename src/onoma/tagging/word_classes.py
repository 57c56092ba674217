"""Word classes induced from the training text, which stand in for parts of speech."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.columns import class_keys
from onoma.hash_tables import Hashes, code_table
from onoma.tagging.batch import Batch
from onoma.tagging.clustering import k_means

CLASS_COUNT = 48
_FEWEST_SIGHTINGS = 4
_MOST_WORDS = 40_000
_CONTEXT_WORDS = 150
_FEWEST_FOR_ENDING = 3


def induce_classes(batch: Batch, seed: int) -> Hashes:
    """Cluster words by their neighbours. A rare word takes the usual class of its ending and case."""
    words, ids, counts = np.unique(batch.column("word"), return_inverse=True, return_counts=True)
    ranks = np.empty(len(words), np.intp)
    ranks[np.argsort(-counts, kind="stable")] = np.arange(len(words))
    ranked = ranks[ids]
    frequent = int(np.clip((counts >= _FEWEST_SIGHTINGS).sum(), 1, _MOST_WORDS))
    # A neighbour is one of the commonest words, or else its kind of letter case, or the edge of the sentence.
    contexts = np.where(ranked < _CONTEXT_WORDS, ranked, _CONTEXT_WORDS + 1 + batch.cases)
    width = _CONTEXT_WORDS + 8
    sides = []
    for offset, at_edge in ((-1, batch.is_first), (1, batch.is_last)):
        neighbours = np.where(at_edge, _CONTEXT_WORDS, batch.shifted(contexts, offset))
        cells = (ranked * width + neighbours)[ranked < frequent]
        sides.append(np.bincount(cells, minlength=frequent * width).reshape(frequent, width))
    profiles = np.hstack(sides)
    points = np.sqrt(profiles / profiles.sum(axis=1, keepdims=True)).astype(np.float32)
    classes = k_means(points, np.sqrt(profiles.sum(axis=1)), CLASS_COUNT, seed) + 1
    return usual_classes(batch, np.where(ranked < frequent, classes[np.minimum(ranked, frequent - 1)], 0))


def usual_classes(batch: Batch, classes: NDArray[Any]) -> Hashes:
    """A table of the commonest class, other than 0, of each word and of each ending and letter case."""
    known = np.flatnonzero(classes)
    words, usual, _ = commonest(batch.column("word")[known], classes[known])
    keys, codes = [words], [usual]
    examples = known[np.unique(batch.ids[known], return_index=True)[1]]
    for fallback in class_keys(batch.marks)[1:]:
        endings, usual, totals = commonest(fallback[batch.ids[examples]], classes[examples])
        keys.append(endings[totals >= _FEWEST_FOR_ENDING])
        codes.append(usual[totals >= _FEWEST_FOR_ENDING])
    return code_table(np.concatenate(keys), np.concatenate(codes))


def commonest(keys: Hashes, values: NDArray[Any]) -> tuple[Hashes, NDArray[np.int64], NDArray[np.int64]]:
    """Give each distinct key, the value that it has most often, and how often the key occurs."""
    pairs, counts = np.unique(keys.astype(np.uint64) << 32 | values.astype(np.uint64), return_counts=True)
    owners = (pairs >> 32).astype(np.uint32)
    distinct, firsts = np.unique(owners, return_index=True)
    best = np.lexsort((-counts, owners))[firsts]
    totals = np.add.reduceat(counts, firsts) if len(firsts) else counts
    return distinct, (pairs[best] & 0xFFFFFFFF).astype(np.int64), totals
