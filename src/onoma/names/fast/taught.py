"""A fast model with a lesson on top: a small second model that shifts its scores, and the corrected names."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.name_scoring import name_keys
from onoma._kernels.text import Strings
from onoma.formats.model_file import Contents
from onoma.names.fast.model import FastModel
from onoma.text.folding import folding

_CERTAINTY = np.float32(0.99)  # of a corrected name


class TaughtModel:
    """`spread` takes the base's probabilities to the lesson's types, which may be more."""

    def __init__(self, contents: Contents) -> None:
        contents.refuse_unknown("base", "lesson", "spread", "keys", "answers")
        self.contents = contents
        self._base, self._lesson = restore(contents.part("base")), FastModel(contents.part("lesson"))
        self.classes = self._lesson.classes
        self._spread = contents.array("spread", np.float32, len(self._base.classes), len(self.classes))
        self._keys = contents.array("keys", np.uint64, None)
        self._answers = contents.array("answers", np.float32, len(self._keys), len(self.classes))

    def probabilities(self, names: Sequence[str | None]) -> NDArray[np.float32]:
        result = spread_over(self._base.probabilities(names), self._spread) * self._lesson.probabilities(
            names
        )
        totals = result.sum(axis=1, keepdims=True)
        result /= np.maximum(totals, np.finfo(np.float32).tiny)
        keys = name_keys(folding(), Strings(names))
        at = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        corrected = (self._keys[at] == keys) & (totals[:, 0] > 0)
        result[corrected] += _CERTAINTY * (self._answers[at[corrected]] - result[corrected])
        return result

    def __reduce__(self) -> tuple[type["TaughtModel"], tuple[Contents]]:
        return TaughtModel, (self.contents,)


def restore(contents: Contents) -> FastModel | TaughtModel:
    return TaughtModel(contents) if "lesson" in contents.settings else FastModel(contents)


def spread_over(probabilities: NDArray[np.float32], spread: NDArray[np.float32]) -> NDArray[np.float32]:
    """A product whose rounding, unlike that of BLAS, does not depend on the size of the batch.

    No result for a name is so small that a second such factor could make it 0.
    """
    result: NDArray[np.float32] = np.einsum("ij,jk->ik", probabilities, spread)
    return np.maximum(result, np.float32(1e-9), out=result, where=result > 0)
