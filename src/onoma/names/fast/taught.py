"""A fast model with the corrected names and an adapter: a small second model that shifts its scores."""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.name_scoring import name_keys
from onoma._kernels.text import Strings
from onoma.formats.model_file import Contents
from onoma.names.fast.model import FastModel
from onoma.text.folding import fold, folding

_CERTAINTY = np.float32(0.99)  # of a corrected name


class TaughtModel:
    """`spread` takes the base's probabilities to the adapter's types, which may be more.

    Each corrected name has a key, a spelling and a row of answers, in the order of the keys. Of two alike,
    the first counts. `is_coarse` marks those whose answer is a coarse type. Format 1 has neither that nor
    the spellings. In the file, the adapter is the part `lesson`.
    """

    def __init__(self, contents: Contents) -> None:
        contents.refuse_unknown("base", "lesson", "spread", "keys", "spellings", "answers", "is_coarse")
        self.contents = contents
        self._base, self._adapter = restore(contents.part("base")), FastModel(contents.part("lesson"))
        self.classes, self.letterless = self._adapter.classes, self._adapter.letterless
        self._spread = contents.array("spread", np.float32, len(self._base.classes), len(self.classes))
        self.keys = contents.array("keys", np.uint64, None)
        self.answers = contents.array("answers", np.float32, len(self.keys), len(self.classes))
        self.spellings, self._places = np.zeros(len(self.keys), np.uint32), {}
        if "spellings" in contents.arrays:
            self.spellings = contents.array("spellings", np.uint32, len(self.keys))
            pairs = enumerate(zip(self.keys.tolist(), self.spellings.tolist(), strict=True))
            self._places = {pair: place for place, pair in reversed(list(pairs))}
        self.is_coarse = np.zeros(len(self.keys), np.uint8)
        if "is_coarse" in contents.arrays:
            self.is_coarse = contents.array("is_coarse", np.uint8, len(self.keys))

    def coarse_marks(self, names: Sequence[str | None]) -> NDArray[np.float32]:
        """1 for each name whose answer is the coarse type that it was taught, and else 0."""
        places = self._find(names)
        return np.where(places >= 0, self.is_coarse[places], 0).astype(np.float32)

    def probabilities(self, names: Sequence[str | None]) -> NDArray[np.float32]:
        result = spread_over(self._base.probabilities(names), self._spread) * self._adapter.probabilities(
            names
        )
        totals = result.sum(axis=1, keepdims=True)
        result /= np.maximum(totals, np.finfo(np.float32).tiny)
        places = self._find(names)
        corrected = (places >= 0) & (totals[:, 0] > 0)
        result[corrected] += _CERTAINTY * (self.answers[places[corrected]] - result[corrected])
        return result

    def _find(self, names: Sequence[str | None]) -> NDArray[np.intp]:
        """The place of each name among the corrections, or -1.

        A key ignores punctuation, which is all that tells "C++" from "C#", or "!!!" from "-". So the same
        spelling comes first, and a value with no letters must have it.
        """
        keys = name_keys(folding(), Strings(names))
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        places[self.keys[places] != keys] = -1
        if self._places:
            rows = np.flatnonzero(places >= 0).tolist()
            for row, name in zip(rows, fold([names[row] for row in rows]), strict=True):
                alike = places[row] if any(map(str.isalpha, name)) else -1
                places[row] = self._places.get((int(keys[row]), spelling(name)), alike)
        return places

    def __reduce__(self) -> tuple[type["TaughtModel"], tuple[Contents]]:
        return TaughtModel, (self.contents,)


def restore(contents: Contents) -> FastModel | TaughtModel:
    return TaughtModel(contents) if "lesson" in contents.settings else FastModel(contents)


def spelling(folded: str) -> int:
    """Without the apostrophe that keeps a spreadsheet from reading "-" or "+44" as a formula."""
    return zlib.crc32(folded.removeprefix("'").encode(errors="surrogatepass"))


def spread_over(probabilities: NDArray[np.float32], spread: NDArray[np.float32]) -> NDArray[np.float32]:
    """A product whose rounding, unlike that of BLAS, does not depend on the size of the batch.

    No result for a name is so small that a second such factor could make it 0.
    """
    result: NDArray[np.float32] = np.einsum("ij,jk->ik", probabilities, spread)
    return np.maximum(result, np.float32(1e-9), out=result, where=result > 0)
