"""What the network sees of a pair of names: a row of features for each link between their words."""

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.alignment import align
from onoma.matching.model import FEATURES, OF_A_LINK, OF_A_WORD
from onoma.matching.words import Forms, Names

_KINDS, _SPELT = np.eye(6, dtype=np.float32), 1
_COST_OF_AN_ENDING = 1.0
_PAIRS_AT_A_TIME = 2000  # their features stay in the processor's cache


def link_features(
    queries: Names, entries: Names, pairs: NDArray[np.int32], uses: NDArray[np.float32] | None
) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
    """Give the features of each link, and the first link of each pair. No name may be empty.

    `uses` tells how often the list has each of the entries' words. Without it, each pair stands alone.
    """
    places, measures = align(queries.model.tables, queries.for_kernel, entries.for_kernel, pairs)
    features = np.zeros((len(places), FEATURES), np.float32)
    features[:, :6] = _KINDS[places[:, 1]]
    features[:, 6:12] = measures * np.array([1 / 8, 1, 1 / 3, 1 / 6, 1 / 2, 1 / 2], np.float32)
    words = []
    for side, names in enumerate((queries, entries)):
        name, place = pairs[places[:, 0], side], places[:, 2 + side]
        tokens = names.starts[name] + np.maximum(place, 0)
        words.append(names.word_of[tokens])
        own = features[:, OF_A_LINK + side * OF_A_WORD :][:, :OF_A_WORD]
        own[:, 2:] = names.features.take(np.where(place < 0, -1, words[side]), 0)
        own[:, 0], own[:, 1] = (
            (cores[tokens] == 0) & (place >= 0) for cores in (names.cores_before, names.cores_after)
        )
        features[:, 12 + side] = names.person[name]
        features[:, 14 + side] = (
            np.minimum(names.cores_before[tokens] + names.cores_after[tokens] + names.is_core[words[side]], 8)
            / 4
        )
    features[:, 16] = queries.first_letters[words[0]] >> 7 == entries.first_letters[words[1]] >> 7
    features[:, 17] = (queries.endings[words[0]] == entries.endings[words[1]]) & (places[:, 2:].min(1) >= 0)
    if uses is not None:
        features[:, 18] = np.log(uses[words[1]]) / 5 * (places[:, 3] >= 0)
        features[:, 19] = np.log(min(len(entries), 100_000)) / 10
    # The log probability of the spelling: its odds, less what its letters would have by chance.
    are_foreign = queries.first_letters[words[0]] > ord("z"), entries.first_letters[words[1]] > ord("z")
    lengths = queries.lengths[words[0]], entries.lengths[words[1]]
    written = np.select(
        [are_foreign[0] > are_foreign[1], are_foreign[0] < are_foreign[1]],
        lengths[::-1],
        np.maximum(*lengths),
    )
    features[:, 20] = (measures[:, 0] - np.log(10) * written).clip(-16) / 4 * (places[:, 1] == _SPELT)
    return features, np.searchsorted(places[:, 0], np.arange(len(pairs)))


def pair_logits(
    queries: Forms, entries: Names, pairs: NDArray[np.int32], uses: NDArray[np.float32] | None = None
) -> NDArray[np.float32]:
    """Give the log odds that the two names of each pair are one. An empty name has minus infinity."""
    logits = np.full(len(pairs), -np.inf, np.float32)
    full = np.flatnonzero((queries.sizes[pairs[:, 0]] > 0) & (entries.sizes[pairs[:, 1]] > 0))
    for start in range(0, len(full), _PAIRS_AT_A_TIME):
        some = full[start : start + _PAIRS_AT_A_TIME]
        logits[some] = queries.model.logits(*link_features(queries, entries, pairs[some], uses))
    logits[pairs[:, 0] >= queries.count] -= _COST_OF_AN_ENDING
    return logits
