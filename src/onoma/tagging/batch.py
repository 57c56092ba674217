"""Sentences laid end to end, with what can be seen in each token without any model."""

from itertools import chain
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.text import Strings
from onoma._kernels.words import ATTRIBUTES, CASES, describe, hash_exactly
from onoma.errors import InputError
from onoma.tagging.tokens import Tokens
from onoma.text.folding import folding

SYMBOLS, DIGITS, UNCASED, LOWER, CAPITALISED, UPPER, MIXED = range(len(CASES))
NO_WORDS = np.zeros(1, np.uint32)
_LONGEST_RUN = 12

Item = TypeVar("Item", bound=np.generic)


class Batch:
    """Work on a word is done once a batch: `words` are the distinct tokens, and `ids` point into them."""

    def __init__(self, tokens: Tokens, known_words: NDArray[np.uint32] = NO_WORDS) -> None:
        self.words, self.ids, self.lengths = tokens.words, tokens.ids, tokens.lengths
        self.given_pos, self.given_columns = tokens.pos, tokens.columns
        self.starts = np.cumsum(self.lengths) - self.lengths
        attributes = describe(folding(), Strings(self.words), known_words)
        self.of_words: dict[str, NDArray[np.uint32]] = dict(zip(ATTRIBUTES, attributes, strict=True))
        self.sentences = np.repeat(np.arange(len(self.lengths)), self.lengths)
        self.documents = np.cumsum(tokens.starts_document, dtype=np.int64)[self.sentences]
        self.is_first = self.sentences != self.shifted(self.sentences, -1, -1)
        self.is_last = self.shifted(self.is_first, 1, True)
        self.cases = self.of_words["case"][self.ids]
        self.is_cased = self._case_tells()[self.sentences]
        self.is_capital = (self.cases >= CAPITALISED) & self.is_cased

    def __len__(self) -> int:
        return len(self.ids)

    def column(self, attribute: str) -> NDArray[np.uint32]:
        return self.of_words[attribute].take(self.ids)

    def given(self, index: int) -> NDArray[np.uint32]:
        """A template column as it was given. A sentence without columns has one, its tokens."""
        hashes = hash_exactly(Strings(self.words))[self.ids]
        given = self.given_columns or [None] * len(self.lengths)
        cells = []
        for length, columns in zip(self.lengths.tolist(), given, strict=True):
            if length and (index >= len(columns) or len(columns[index]) != length if columns else index > 0):
                raise InputError(
                    f"this tagger's template reads column {index}, which the input lacks; give a corpus with "
                    "the columns that it was trained on"
                )
            cells.append(columns[index] if length and columns else ())
        is_given = np.array([len(own) > 0 for own in cells], bool)[self.sentences]
        hashes[is_given] = hash_exactly(Strings(chain.from_iterable(cells)))
        return hashes

    @staticmethod
    def shifted(values: NDArray[Item], offset: int, fill: int = 0) -> NDArray[Item]:
        """Each token gets the value of the one at `offset` from it, whichever sentence that is in."""
        result = np.full_like(values, fill)
        if offset < 0:
            result[-offset:] = values[:offset]
        else:
            result[: max(len(values) - offset, 0)] = values[offset:]
        return result

    def runs(self, marked: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The starts and ends of the runs of marked tokens that are short enough to be names."""
        starts = np.flatnonzero(marked & (self.is_first | ~self.shifted(marked, -1)))
        ends = np.flatnonzero(marked & (self.is_last | ~self.shifted(marked, 1))) + 1
        short = ends - starts <= _LONGEST_RUN
        return starts[short], ends[short]

    def count_by_sentence(self, marked: NDArray[np.bool_]) -> NDArray[np.intp]:
        return np.bincount(self.sentences[marked], minlength=len(self.lengths))

    def _case_tells(self) -> NDArray[np.bool_]:
        """Not in a sentence all in lower case or capitals, a headline, or a script without case."""
        lower = self.count_by_sentence(self.cases == LOWER)
        capitalised = self.count_by_sentence(self.cases == CAPITALISED)
        upper = self.count_by_sentence(self.cases >= UPPER)
        uncased = self.count_by_sentence(self.cases == UNCASED)
        is_mixed = np.where(lower > 0, capitalised + upper > 0, (capitalised > 0) & (capitalised + upper < 5))
        return np.asarray(is_mixed & (uncased < lower + capitalised + upper))
