"""Sentences laid end to end, with no Python object for each token, and what each shows without a model."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from onoma._kernels.columns import Marks
from onoma._kernels.numbering import number_given
from onoma._kernels.text import Strings, longer_than
from onoma._kernels.words import ATTRIBUTES, CASES, describe, hash_exactly
from onoma.errors import InputError
from onoma.text.folding import folding
from onoma.text.tokens import MAX_GIVEN_TOKEN

SYMBOLS, DIGITS, UNCASED, LOWER, CAPITALISED, UPPER, MIXED = range(len(CASES))
NO_WORDS = np.zeros(1, np.uint32)

Item = TypeVar("Item", bound=np.generic)


class Tokens(NamedTuple):
    """`words` are the distinct tokens, and `ids` point into them. The rest has an item for each sentence."""

    words: list[str]
    ids: NDArray[np.intp]
    lengths: NDArray[np.int64]
    starts_document: NDArray[np.bool_]
    pos: Sequence[Sequence[str] | None] | None = None
    columns: Sequence[Sequence[Sequence[str]] | None] | None = None

    @classmethod
    def of(
        cls,
        sentences: Iterable[Sequence[str]],
        starts_document: ArrayLike | None = None,
        pos: Sequence[Sequence[str] | None] | None = None,
        columns: Sequence[Sequence[Sequence[str]] | None] | None = None,
    ) -> Self:
        """From lists of tokens. By default each sentence is a document."""
        words, ids, lengths = number_given(list(sentences))
        if overlong := longer_than(words, MAX_GIVEN_TOKEN):
            opening = words[overlong[0]][:30]
            raise InputError(f"the token {opening!r}... is over the limit of {MAX_GIVEN_TOKEN:,} characters")
        starts = np.ones(len(lengths), bool) if starts_document is None else np.asarray(starts_document, bool)
        return cls(words, ids, lengths, starts, pos, columns)


class Batch:
    """Work on a word is done once a batch: `words` are the distinct tokens, and `ids` point into them."""

    def __init__(self, tokens: Tokens, known_words: NDArray[np.uint32] = NO_WORDS) -> None:
        self.words, self.ids, self.lengths = tokens.words, tokens.ids, tokens.lengths
        self.given_pos, self.given_columns = tokens.pos, tokens.columns
        self.strings = Strings(self.words)
        attributes = describe(folding(), self.strings, known_words)
        self.of_words: dict[str, NDArray[np.uint32]] = dict(zip(ATTRIBUTES, attributes, strict=True))
        self.marks = marks = Marks(attributes, self.ids, self.lengths, tokens.starts_document)
        self.starts, self.sentences, self.documents = marks.starts, marks.sentences, marks.documents
        self.is_first, self.is_last = marks.is_first, marks.is_last
        self.cases, self.is_cased = marks.cases, marks.is_cased

    def __len__(self) -> int:
        return len(self.ids)

    def column(self, attribute: str) -> NDArray[np.uint32]:
        return self.of_words[attribute].take(self.ids)

    def given(self, index: int) -> NDArray[np.uint32]:
        """A template column as it was given. A sentence without columns has one, its tokens."""
        hashes = hash_exactly(self.strings)[self.ids]
        given = self.given_columns or [None] * len(self.lengths)
        cells = []
        for length, columns in zip(self.lengths.tolist(), given, strict=True):
            if length and (index >= len(columns) or len(columns[index]) != length if columns else index > 0):
                raise InputError(
                    f"this tagger's template reads column {index}, which the input lacks; give a corpus with "
                    "the columns that it was trained on"
                )
            cells.append(columns[index] if length and columns else ())
        is_given = np.array([len(column) > 0 for column in cells], bool)[self.sentences]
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
