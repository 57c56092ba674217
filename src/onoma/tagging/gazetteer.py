"""The gazetteer: a small name model and tables of known words and names, turned into feature columns.

Each table gives a code for a hash. recipes/gazetteer_building.py makes them, and describes the codes.
"""

from collections.abc import Collection
from typing import Self

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.gazetteer import COARSE, TOKEN_COLUMNS, WORD_COLUMNS, gazetteer_columns
from onoma._kernels.templates import by_word
from onoma._kernels.text import Strings
from onoma._kernels.words import ATTRIBUTES, describe, look_up
from onoma.formats.model_file import Contents
from onoma.labels import coarse
from onoma.names.fast.model import FastModel
from onoma.tagging.batch import NO_WORDS, Batch
from onoma.tagging.crf.templates import Columns
from onoma.text.folding import folding

COLUMNS = frozenset({*WORD_COLUMNS, *TOKEN_COLUMNS})
_IS_COMMON_WORD = 1 << 9  # in the code of a word


class Gazetteer:
    def __init__(
        self,
        model: FastModel,
        words: NDArray[np.uint32],
        names: NDArray[np.uint32],
        skeletons: NDArray[np.uint32],
    ) -> None:
        self.model, self.words, self.names, self.skeletons = model, words, names, skeletons
        places = {kind: place for place, kind in enumerate(COARSE)}
        self._coarse = np.array([places.get(coarse(label), -1) for label in model.classes], np.int32)

    def contents(self) -> Contents:
        contents = Contents({}, {"words": self.words, "names": self.names, "skeletons": self.skeletons})
        contents.add("model", self.model.contents)
        return contents

    @classmethod
    def restore(cls, contents: Contents) -> Self:
        contents.refuse_unknown("model", "words", "names", "skeletons")
        tables = (contents.array(name, np.uint32, None) for name in ("words", "names", "skeletons"))
        return cls(FastModel(contents.part("model")), *tables)

    def is_common_word(self, word: str) -> bool:
        """Say whether the word is known as an ordinary one, though it may be a name too."""
        keys = describe(folding(), Strings([word]), NO_WORDS)[ATTRIBUTES.index("key")]
        return bool(look_up(self.words, keys)[0] & _IS_COMMON_WORD)

    def columns(self, batch: Batch, wanted: Collection[str] = COLUMNS) -> Columns:
        """The wanted ones among others."""
        scorer, tables = self.model.scorer(len(batch)), (self.words, self.names, self.skeletons)
        of_words, of_tokens = gazetteer_columns(
            batch.marks, batch.strings, scorer, self._coarse, *tables, wanted
        )
        columns: Columns = {
            name: column for name, column in zip(TOKEN_COLUMNS, of_tokens, strict=True) if name in wanted
        }
        return columns | by_word(WORD_COLUMNS, of_words, batch.ids)
