"""A trained fast model: packed rows for hashed features, a small network over their sums, and known names."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.memory import page_aligned
from onoma._kernels.name_scoring import Scorer
from onoma._kernels.text import Strings
from onoma.formats.model_file import Contents, UnknownPartError
from onoma.labels import MAX_TYPES
from onoma.text.folding import folding

# Fixed by the kernels: see name_vectors.h and name_features.pxd.
LANES = 32
PLACES = 4
HIDDEN = 64
PAGE_ROWS = 256
FEATURE_SET = 2

_LAYERS = ("hidden_weights", "hidden_bias", "output_weights", "output_bias")
_NAMES_WORTH_A_COPY = 100_000


class FastModel:
    def __init__(self, contents: Contents) -> None:
        contents.refuse_unknown("classes", "letterless", "feature_set", "rows", "known", *_LAYERS)
        self.contents = contents
        self.classes = contents.labels("classes")
        self.letterless: str | None = contents.settings["letterless"]  # the type of a value with no letters
        self._feature_set = contents.settings.get("feature_set", 1)
        if self._feature_set not in (1, FEATURE_SET):
            raise UnknownPartError(f"the feature set {self._feature_set!r}")
        if not 1 < len(self.classes) <= MAX_TYPES:
            raise ValueError(f"it has {len(self.classes)} types")
        self._scorer = self._scorer_of(contents.array("rows", np.uint8, None, LANES // 2))
        self._names_until_copy: float = _NAMES_WORTH_A_COPY

    def probabilities(self, names: Sequence[str | None]) -> NDArray[np.float32]:
        return self.scorer(len(names)).score(Strings(names))

    def scorer(self, name_count: int) -> Scorer:
        """The kernel, for a caller that is about to give it about so many names."""
        self._names_until_copy -= name_count
        if self._names_until_copy < 0:
            # A mapped file has small pages, which slow random reads.
            self._names_until_copy = math.inf
            self._scorer = self._scorer_of(page_aligned(self.contents.arrays["rows"]))
        return self._scorer

    def _scorer_of(self, rows: NDArray[np.uint8]) -> Scorer:
        contents, letterless = self.contents, self.letterless
        return Scorer(
            folding(),
            rows,
            contents.array("hidden_weights", np.int16, PLACES * LANES, HIDDEN),
            contents.array("hidden_bias", np.int32, HIDDEN),
            contents.array("output_weights", np.float32, HIDDEN, len(self.classes)),
            contents.array("output_bias", np.float32, len(self.classes)),
            contents.array("known", np.uint32, None),
            -1 if letterless is None else self.classes.index(letterless),
            self._feature_set,
        )

    def with_arrays(self, **arrays: NDArray[Any]) -> "FastModel":
        return FastModel(Contents(self.contents.settings, self.contents.arrays | arrays))

    def rescaled(self, scale: float, bias: NDArray[np.float64] | float = 0) -> "FastModel":
        """Give the model whose scores are `scores * scale + bias`."""
        arrays = self.contents.arrays
        return self.with_arrays(
            output_weights=arrays["output_weights"] * np.float32(scale),
            output_bias=(arrays["output_bias"] * scale + bias).astype(np.float32),
        )

    def __reduce__(self) -> tuple[type["FastModel"], tuple[Contents]]:
        """For `copy` and for process pools, which the kernel's object cannot cross."""
        return FastModel, (self.contents,)
