"""Choosing the features that get weights in training, and laying those weights out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.tally import ENTRY, count_pairs
from onoma.hash_tables import row_table
from onoma.tagging.crf.features import STEP, Features
from onoma.tagging.crf.templates import Columns, Template, TemplateSet

# These two bound the memory of training, whatever the size of the corpus.
MOST_PAIRS = 30_000_000
MOST_WEIGHTS = 30_000_000
_LOAD = 0.7
_PLAIN_FACTOR = 2


class Tally:
    """How often each feature is seen with each outcome. Past MOST_PAIRS, the rarest pairs are forgotten."""

    def __init__(self, templates: Sequence[Template], width: int) -> None:
        self._templates, self._width = TemplateSet(templates), width
        self._table, self._taken = np.zeros(1, ENTRY), 0

    def add(self, columns: Columns, lengths: NDArray[np.int64], outcomes: NDArray[np.int32]) -> None:
        """Outcome -1 is none."""
        expander = self._templates.expander(columns, lengths)
        ones = np.ones(len(outcomes), np.uint32)
        for template in range(len(self._templates)):
            if self._taken + len(outcomes) > _LOAD * len(self._table):
                self._make_room(len(outcomes))
            room = len(self._table) - self._taken
            self._taken += count_pairs(self._table, room, expander.keys(template), outcomes, ones)

    def _make_room(self, wanted: int) -> None:
        pairs = self._take_pairs()
        # A feature that is seen within a name says more than one that is seen outside.
        worth, fewest = pairs["count"] * 2 + (pairs["outcome"] > 0), 0
        while np.count_nonzero(worth >= fewest) > 0.7 * MOST_PAIRS:
            fewest += 1
        pairs = pairs[worth >= fewest] if fewest else pairs
        self._table = np.zeros(int((min(3 * len(pairs), MOST_PAIRS) + wanted) / _LOAD) + 2, ENTRY)
        self._taken = count_pairs(
            self._table, len(self._table), pairs["key"], pairs["outcome"], pairs["count"]
        )

    def _take_pairs(self) -> NDArray[np.void]:
        table, self._table, self._taken = self._table, np.zeros(1, ENTRY), 0
        return np.asarray(table[table["key"] > 0])

    def choose(self, *, fewest: int, full_from: float, always: Sequence[int] = (0,)) -> "FeatureList":
        """A feature gets weights for `always` and the outcomes that it was seen with. This empties the tally.

        It must be seen `fewest` times, or more if only ever with outcome 0. Seen with other outcomes
        `full_from` times, it gets every weight. Both are raised if there would be over MOST_WEIGHTS.
        """
        pairs, width = self._take_pairs(), self._width
        pairs = pairs[np.argsort(pairs["key"])]
        is_first, is_named = _is_first(pairs["key"]), pairs["outcome"] > 0
        keys, owners = pairs["key"][is_first], np.cumsum(is_first, dtype=np.int32) - 1
        totals, in_names, sizes = (
            np.bincount(owners, weights, len(keys)).astype(np.float32)
            for weights in (pairs["count"], pairs["count"] * is_named, is_named)
        )
        while True:
            is_kept = (totals >= fewest) & ((in_names > 0) | (totals >= fewest * _PLAIN_FACTOR))
            is_full = is_kept & (in_names >= full_from)
            if np.where(is_full, width, sizes + len(always))[is_kept].sum(dtype=float) <= MOST_WEIGHTS:
                break
            fewest, full_from = fewest + 1, full_from * 1.5
        named = is_named & (is_kept & ~is_full)[owners] & ~np.isin(pairs["outcome"], always)
        chosen = np.concatenate(
            [
                owners[named].astype(np.int64) * width + pairs["outcome"][named],
                (np.flatnonzero(is_kept & ~is_full)[:, None] * width + always).ravel(),
                (np.flatnonzero(is_full)[:, None] * width + np.arange(width)).ravel(),
            ]
        )
        del pairs, owners, totals, in_names, sizes
        chosen.sort()
        return FeatureList(self._templates, keys[chosen // width], (chosen % width).astype(np.int32), width)


class FeatureList:
    """Features in training: every (feature, outcome) pair that gets a weight, a feature at a time."""

    def __init__(
        self, templates: TemplateSet, keys: NDArray[np.uint64], outcomes: NDArray[np.int32], width: int
    ) -> None:
        self.keys, self.outcomes = keys, outcomes
        is_first = _is_first(keys)
        firsts = np.flatnonzero(is_first)
        self._feature_of_pair = np.cumsum(is_first, dtype=np.int32) - 1
        # Row 0 is for absent features, and each feature's outcomes follow their count.
        self.places = np.arange(len(keys), dtype=np.int32) + self._feature_of_pair + 2
        rows = self.places[firsts] - 1
        laid_out = np.zeros(1 + len(firsts) + len(keys), np.int32)
        laid_out[rows], laid_out[self.places] = np.diff(firsts, append=len(keys)), outcomes
        slots = row_table(keys[firsts], rows, _LOAD)
        self.features = Features(templates, slots, laid_out, np.zeros(len(laid_out), np.float32), width)

    def most_useful(
        self, worth: NDArray[np.float32], most_features: int, most_weights: int
    ) -> NDArray[np.bool_]:
        """Which pairs to keep within these limits. `worth` is laid out as the values are."""
        pair_worth = worth[self.places]
        is_kept_feature = _is_among_largest(np.bincount(self._feature_of_pair, pair_worth), most_features)
        return _is_among_largest(pair_worth * is_kept_feature[self._feature_of_pair], most_weights)

    def keeping(self, kept: NDArray[np.bool_]) -> "FeatureList":
        """These pairs, with their values."""
        features = self.features
        result = FeatureList(features.templates, self.keys[kept], self.outcomes[kept], features.weights.width)
        result.features.values[result.places] = features.values[self.places[kept]]
        return result

    def finished(self, *, with_keys: bool = False) -> Features:
        """With the values rounded as in a file, and without those that are 0."""
        values = self.features.values
        values[:] = np.rint(values / STEP).clip(-32767, 32767) * np.float32(STEP)
        kept = values[self.places] != 0
        # A full row is quicker to add than one with gaps.
        kept |= (np.bincount(self._feature_of_pair, kept) > self.features.weights.width / 2)[
            self._feature_of_pair
        ]
        finished = self.keeping(kept)
        finished.features.keys = np.unique(finished.keys) if with_keys else None
        return finished.features


def _is_first(keys: NDArray[np.uint64]) -> NDArray[np.bool_]:
    return np.concatenate([[True], keys[1:] != keys[:-1]])[: len(keys)]


def _is_among_largest(values: NDArray[Any], count: int) -> NDArray[np.bool_]:
    return np.asarray(values > (np.partition(values, -count)[-count] if count < len(values) else 0))
