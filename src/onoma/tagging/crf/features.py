"""A set of templates with the features that they made in training, and those features' weights."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.weights import Weights
from onoma.formats.model_file import Contents
from onoma.probing import halves, place
from onoma.tagging.crf.templates import Columns, Template, TemplateSet

_LOAD = 0.65
_STEP = 1 / 1024  # saved weights are 16-bit multiples of this


class Features:
    """`slots` is a hash table of fingerprints and rows; weights.pyx describes the other two arrays."""

    def __init__(
        self,
        templates: TemplateSet,
        slots: NDArray[np.uint32],
        outcomes: NDArray[np.int32],
        values: NDArray[np.float32],
        width: int,
    ) -> None:
        self.templates, self.slots, self.outcomes, self.values = templates, slots, outcomes, values
        self.weights = Weights(outcomes, values, width, slots[:, 1])

    def rows(self, columns: Columns, lengths: NDArray[np.int64]) -> NDArray[np.uint32]:
        if not len(self.templates):
            return np.empty((lengths.sum(), 0), np.uint32)
        return self.templates.expander(columns, lengths).rows(self.slots)

    def contents(self) -> Contents:
        narrowest = np.uint8 if self.weights.width < 256 else np.int32
        arrays = {
            "slots": self.slots,
            "outcomes": self.outcomes.astype(narrowest),
            "values": np.rint(self.values / _STEP).astype(np.int16),
        }
        return Contents({"templates": self.templates.templates}, arrays)

    @classmethod
    def restore(cls, contents: Contents, width: int) -> Self:
        templates = [
            Template(tuple((str(column), int(offset)) for column, offset in parts), str(name))
            for parts, name in contents.settings["templates"]
        ]
        outcomes = contents.array("outcomes", np.uint8 if width < 256 else np.int32, None)
        values = contents.array("values", np.int16, len(outcomes)) * np.float32(_STEP)
        slots = contents.array("slots", np.uint32, None, 2)
        return cls(TemplateSet(templates), slots, outcomes.astype(np.int32, copy=False), values, width)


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
        rare_below: int,
        full_from: float,
    ) -> Self:
        """A feature gets a weight for each outcome that it was seen with; -1 is none.

        It is left out if it is rare and was only ever seen with outcome 0, and gets every weight if it was
        seen with other outcomes at least `full_from` times.
        """
        template_set = TemplateSet(templates)
        expander = template_set.expander(columns, lengths)
        all_keys, all_outcomes = [np.empty(0, np.uint64)], [np.empty(0, np.int32)]
        for template in range(len(templates)):
            keys = expander.keys(template)
            present = (keys > 0) & (outcomes >= 0)
            keys, seen = keys[present], outcomes[present]
            named, owners, counts = np.unique(keys[seen > 0], return_inverse=True, return_counts=True)
            full = np.flatnonzero(counts >= full_from)
            pairs = np.unique(
                np.concatenate(
                    [
                        owners * width + seen[seen > 0],
                        np.arange(len(named)) * width,
                        (full[:, None] * width + np.arange(width)).ravel(),
                    ]
                )
            )
            plain, counts = np.unique(keys[seen == 0], return_counts=True)
            plain = np.setdiff1d(plain[counts >= rare_below], named, assume_unique=True)
            all_keys += [named[pairs // width], plain]
            all_outcomes += [(pairs % width).astype(np.int32), np.zeros(len(plain), np.int32)]
        keys, seen = np.concatenate(all_keys), np.concatenate(all_outcomes)
        if template_set.shares_features:
            merged = np.unique(np.stack([keys, seen.astype(np.uint64)], axis=1), axis=0)
            keys, seen = merged[:, 0], merged[:, 1].astype(np.int32)
        return cls(template_set, keys, seen, width)

    def finished(self, values: NDArray[np.float32], most: int | None = None) -> Features:
        """With these values, rounded as in a file, and without the smallest: at most `most` are kept."""
        weights = np.rint(values[self._places] / _STEP).clip(-32767, 32767) * np.float32(_STEP)
        sizes, width = np.abs(weights), self.features.weights.width
        smallest = 4 * _STEP
        if most is not None and most < len(sizes):
            smallest = max(smallest, float(np.partition(sizes, -most)[-most]))
        kept = sizes > smallest
        # A full row is quicker to add than one with gaps.
        kept |= (np.bincount(self._owners, kept) > width / 2)[self._owners]
        result = FeatureList(self.features.templates, self._keys[kept], self._outcomes[kept], width)
        result.features.values[result._places] = weights[kept]
        return result.features
