"""Choosing the features that get weights in training, and laying those weights out."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from onoma.probing import halves, place
from onoma.tagging.crf.features import STEP, Features
from onoma.tagging.crf.templates import Columns, Template, TemplateSet

_LOAD = 0.7
_PLAIN_FACTOR = 2


class FeatureList:
    """Features in training: every (feature, outcome) pair that gets a weight, a feature at a time."""

    def __init__(
        self, templates: TemplateSet, keys: NDArray[np.uint64], outcomes: NDArray[np.int32], width: int
    ) -> None:
        self._keys, self._outcomes = keys, outcomes
        is_first = np.concatenate([[True], keys[1:] != keys[:-1]])[: len(keys)]
        firsts = np.flatnonzero(is_first)
        self._owners = np.cumsum(is_first, dtype=np.int32) - 1
        # Row 0 is for absent features, and each feature's outcomes follow their count.
        self._places = np.arange(len(keys), dtype=np.int32) + self._owners + 2
        rows = self._places[firsts] - 1
        laid_out = np.zeros(1 + len(firsts) + len(keys), np.int32)
        laid_out[rows], laid_out[self._places] = np.diff(firsts, append=len(keys)), outcomes
        hashes, fingerprints = halves(keys[firsts])
        slots = place(hashes, np.stack([fingerprints | 1, rows.astype(np.uint32)], axis=1), _LOAD)
        self.features = Features(templates, slots, laid_out, np.zeros(len(laid_out), np.float32), width)

    @classmethod
    def observe(
        cls,
        templates: Sequence[Template],
        columns: Columns,
        lengths: NDArray[np.int64],
        outcomes: NDArray[np.int32],
        width: int,
        *,
        fewest: int,
        full_from: float,
    ) -> Self:
        """A feature gets a weight for each outcome that it was seen with; -1 is none.

        It must be seen `fewest` times, or more if only ever with outcome 0. Seen with other outcomes
        `full_from` times, it gets every weight.
        """
        template_set = TemplateSet(templates)
        expander = template_set.expander(columns, lengths)
        all_keys, all_outcomes = [np.empty(0, np.uint64)], [np.empty(0, np.int32)]
        for template in range(len(templates)):
            keys = expander.keys(template)
            present = (keys > 0) & (outcomes >= 0)
            keys, seen = keys[present], outcomes[present]
            distinct, owners, totals = np.unique(keys, return_inverse=True, return_counts=True)
            in_names = np.bincount(owners[seen > 0], minlength=len(distinct))
            is_kept = (totals >= fewest) & ((in_names > 0) | (totals >= fewest * _PLAIN_FACTOR))
            full, named = np.flatnonzero(is_kept & (in_names >= full_from)), is_kept[owners] & (seen > 0)
            pairs, _ = np.unique(
                np.concatenate(
                    [
                        owners[named] * width + seen[named],
                        np.flatnonzero(is_kept) * width,
                        (full[:, None] * width + np.arange(width)).ravel(),
                    ]
                ),
                return_counts=True,  # which makes NumPy sort, many times faster than its hashing
            )
            all_keys.append(distinct[pairs // width])
            all_outcomes.append((pairs % width).astype(np.int32))
        keys, seen = np.concatenate(all_keys), np.concatenate(all_outcomes)
        if template_set.shares_features:
            merged = np.unique(np.stack([keys, seen.astype(np.uint64)], axis=1), axis=0)
            keys, seen = merged[:, 0], merged[:, 1].astype(np.int32)
        return cls(template_set, keys, seen, width)

    def least_useful(
        self, worth: NDArray[np.float32], most_features: int, most_weights: int
    ) -> NDArray[np.int32]:
        """The places of the values to give up in order to keep within these limits."""
        own = worth[self._places]
        own = own * _is_among_largest(np.bincount(self._owners, own), most_features)[self._owners]
        return self._places[~_is_among_largest(own, most_weights)]

    def finished(self, values: NDArray[np.float32]) -> Features:
        """With these values, rounded as in a file, and without those that are 0."""
        weights = np.rint(values[self._places] / STEP).clip(-32767, 32767) * np.float32(STEP)
        kept, width = weights != 0, self.features.weights.width
        # A full row is quicker to add than one with gaps.
        kept |= (np.bincount(self._owners, kept) > width / 2)[self._owners]
        result = FeatureList(self.features.templates, self._keys[kept], self._outcomes[kept], width)
        result.features.values[result._places] = weights[kept]
        return result.features


def _is_among_largest(values: NDArray[Any], count: int) -> NDArray[np.bool_]:
    return np.asarray(values > (np.partition(values, -count)[-count] if count < len(values) else 0))
