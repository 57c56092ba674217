"""The CRF's labels. Inside the model a name is marked in BIOES, so that its end has weights of its own."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.lattice import layout
from onoma.errors import InputError, Option, Remedy
from onoma.text.tags import OUTSIDE, TokenSpan

MAX_TYPES = 250


class Scheme:
    """Label 0 is O. Then come every type's S, its B, its I and its E: what may open a sentence is one run."""

    def __init__(self, types: Sequence[str]) -> None:
        self.types, count = list(types), len(types)
        if count > MAX_TYPES:
            remedy = Remedy("{} to merge some", Option("relabel"))
            raise InputError(f"there are {count:,} types and the limit is {MAX_TYPES}", remedy)
        self.single, self.begin, self.inside, self.end = (1 + count * np.arange(4)).tolist()
        self.size = 1 + 4 * count
        labels = np.arange(self.size)
        self.opens = (labels < self.inside).astype(np.uint8)
        self.closes = ((labels < self.begin) | (labels >= self.end)).astype(np.uint8)
        self.numbers = layout(count)[0]  # of the transition from one label to another, or -1
        self.pairs = int(self.numbers.max()) + 1
        self.tags = np.array([OUTSIDE, *(f"{edge}-{kind}" for edge in "BBII" for kind in types)], object)

    def encode(self, spans: Iterable[TokenSpan], length: int) -> NDArray[np.int32]:
        labels = np.zeros(length, np.int32)
        numbers = {kind: number for number, kind in enumerate(self.types)}
        for start, end, kind in spans:
            if (number := numbers.get(kind)) is not None:
                labels[start:end] = self.inside + number
                labels[end - 1] = self.end + number
                labels[start] = (self.single if end - start == 1 else self.begin) + number
        return labels

    def labels_of(self, types: Collection[str]) -> NDArray[np.bool_]:
        """Which labels are O or of these types."""
        return np.array([True, *[kind in types for kind in self.types] * 4])

    def spans(
        self, labels: NDArray[np.int32]
    ) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.int32]]:
        """The starts, the ends and the numbers of the types of a valid sequence's names."""
        starts = np.flatnonzero(self.opens[labels] & (labels > 0))
        ends = np.flatnonzero(self.closes[labels] & (labels > 0)) + 1
        return starts, ends, (labels[starts] - 1) % len(self.types)
