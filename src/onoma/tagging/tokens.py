"""Sentences laid end to end, with no Python object for each token."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from onoma._kernels.numbering import number_given
from onoma._kernels.text import longer_than
from onoma.errors import InputError
from onoma.text.tokens import MAX_GIVEN_TOKEN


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
