"""The matcher's model: what letters write, what is known of words, and the network that weighs the links."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import regex
from numpy.typing import NDArray

from onoma._kernels.alignment import Tables
from onoma.formats.model_file import SHIPPED, Contents, load_model

WORD_CLASSES = ("title", "male", "female", "legal", "generic", "minor", "generation", "place")
OF_A_LINK, OF_A_WORD = 21, 12 + len(WORD_CLASSES)
FEATURES = OF_A_LINK + 2 * OF_A_WORD
LAYERS = ("link", "message", "name", "score")

_ANY = 1  # stands for a neighbour that a context does not look at
_INDIC, _POOLED = range(0x900, 0xD80), 0x110000  # the Indian scripts share one layout
_CONTEXT_ARRAYS = {"contexts": np.uint64, "row_starts": np.int32, "chunks": np.uint64, "chances": np.float32}
_PARTNER_ARRAYS = {"partner_starts": np.int32, "partners": np.int32, "strengths": np.float32}


def packed(words: Sequence[str], encoding: str, dtype: type) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """Give the start of each word and all their letters, with eight zeros for a kernel to read ahead."""
    starts = np.cumsum([0, *map(len, words)], dtype=np.int32)
    return starts, np.frombuffer(("".join(words) + 8 * "\0").encode(encoding), dtype)


def contexts(starts: NDArray[np.int32], codes: NDArray[np.uint32]) -> list[NDArray[np.uint64]]:
    """Give each letter's contexts as numbers, from the one with both its neighbours to the letter alone."""
    own = codes[: starts[-1]].astype(np.uint64)
    pooled = np.where((own >= _INDIC.start) & (own < _INDIC.stop), _POOLED + own % 0x80, own)
    before, after, pooled_after = np.roll(own, 1), np.roll(own, -1), np.roll(pooled, -1)
    before[starts[:-1]] = after[starts[1:] - 1] = pooled_after[starts[1:] - 1] = 0
    windows: list[tuple[Any, Any, Any]] = [
        (before, own, after),
        (_ANY, own, after),
        (_ANY, pooled, pooled_after),
    ]
    windows += [(_ANY, own, _ANY), (_ANY, pooled, _ANY)]
    return [first << 42 | letter << 21 | last for first, letter, last in windows]


def trigrams(starts: NDArray[np.int32], letters: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Number each letter of some spellings together with the two before it."""
    own = letters[: starts[-1]].astype(np.int32) % 32
    place = np.arange(len(own)) - np.repeat(starts[:-1], np.diff(starts))
    numbers: NDArray[np.int32] = (
        (np.roll(own, 2) * (place > 1) << 10) + (np.roll(own, 1) * (place > 0) << 5) + own
    )
    return numbers


class MatchModel:
    """Holds a model's tables, checked so that the kernels may read them. Word 0 and row 0 are the unknown."""

    def __init__(self, contents: Contents) -> None:
        types = _CONTEXT_ARRAYS | _PARTNER_ARRAYS | {"words": np.uint8, "spellings": np.uint8}
        layers = [f"{layer}_{part}" for layer in LAYERS for part in ("weights", "biases")]
        contents.refuse_unknown(*types, *layers, "counts", "dropped", "surprise", "classes", "phrases")
        arrays = {name: contents.array(name, dtype, None) for name, dtype in types.items()}
        self.words, self.spellings = (
            arrays.pop(own).tobytes().decode().split("\n") for own in ("words", "spellings")
        )
        self.numbers = dict(zip(self.words, range(len(self.spellings)), strict=True))
        self.counts, self.dropped = (
            contents.array(own, np.float32, len(self.words)) for own in ("counts", "dropped")
        )
        self.surprise = contents.array("surprise", np.float32, 1 << 15)
        self._contexts = arrays.pop("contexts")
        _check_rows(arrays["row_starts"], len(self._contexts), arrays["chunks"], arrays["chances"])
        _check_rows(arrays["partner_starts"], len(self.words), arrays["partners"], arrays["strengths"])
        if arrays["chunks"].max() >> 56 > 7 or arrays["partners"].view(np.uint32).max() >= len(self.words):
            raise ValueError("a chunk or a partner is out of range")
        self.tables = Tables(**arrays)
        self._likeliest = arrays["chunks"][arrays["row_starts"][:-1]]
        self.partner_starts, self.partners = arrays["partner_starts"], arrays["partners"]

        self.classes = np.zeros((len(self.words), len(WORD_CLASSES)), np.bool_)
        for column, name in enumerate(WORD_CLASSES):
            self.classes[[self.numbers[word] for word in contents.settings["classes"][name]], column] = True
        self.phrases: dict[str, str] = contents.settings["phrases"]
        self.any_phrase = regex.compile(r"(?<!\S)\L<phrases>(?!\S)", phrases=list(self.phrases))
        self._layers, width = [], FEATURES
        for layer in LAYERS:
            weights = contents.array(f"{layer}_weights", np.float32, width, None)
            width = weights.shape[1]
            self._layers.append((weights, contents.array(f"{layer}_biases", np.float32, width)))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return load_model(path, "matcher", cls)

    def rows(self, starts: NDArray[np.int32], codes: NDArray[np.uint32]) -> NDArray[np.int32]:
        """Find for each letter the row of the fullest context that is known."""
        rows = np.zeros(len(codes), np.int32)
        open_places = np.arange(starts[-1])
        for context in contexts(starts, codes):
            wanted = context[open_places]
            found = np.searchsorted(self._contexts, wanted, "right") - 1
            is_known = self._contexts[found] == wanted
            rows[open_places[is_known]], open_places = found[is_known], open_places[~is_known]
        return rows

    def spell(self, rows: NDArray[np.int32]) -> str:
        """Write a word in Latin letters, with the likeliest chunk for each of its own."""
        chunks: bytes = self._likeliest[rows].tobytes()
        return chunks.translate(None, bytes(range(8))).decode("ascii", "ignore")

    def logits(self, features: NDArray[np.float32], first_links: NDArray[np.intp]) -> NDArray[np.float32]:
        """Give the log odds of each pair of names, from the summed messages of its links."""
        values = features
        for layer, (weights, biases) in zip(LAYERS, self._layers, strict=True):
            values = (np.add.reduceat(values, first_links) if layer == "name" else values) @ weights
            values += biases
            if layer != "score":
                np.maximum(values, 0, out=values)
        return values[:, 0]


def _check_rows(starts: NDArray[np.int32], count: int, *columns: NDArray[Any]) -> None:
    ends = np.r_[0, starts, [len(column) for column in columns]]
    if len(starts) != count + 1 or len(set(ends[-3:])) > 1 or (np.diff(ends) < 0).any():
        raise ValueError("the rows of a table do not fit together")


@functools.cache
def shipped_model() -> MatchModel:
    return MatchModel.load(SHIPPED / "matcher.model")
