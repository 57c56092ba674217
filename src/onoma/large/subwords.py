"""What the large model reads: a mark that says what follows, and then subwords. Part of its format."""

import math
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

from sentencepiece import SentencePieceProcessor

LONGEST_PASSAGE = 128  # the mark included
_UNKNOWN = 3
_MOST_OF_A_TOKEN, _KEPT_ENDING = 12, 3
_MOST_OF_A_NAME = 31
_MOST_CHARACTERS = 300
_LONGEST_ACRONYM = 5


class Mark(IntEnum):
    """Tells whether a passage is a bare name, or else which of its edges cut a sentence."""

    WHOLE = 0
    CUT_START = 1
    CUT_END = 2
    CUT_BOTH = 3
    NAME = 4


class Passage(NamedTuple):
    """What the model reads at once."""

    ids: tuple[int, ...]
    """A mark, and then subwords."""
    firsts: tuple[int, ...] = ()
    """Where each token starts."""


class Subwords:
    """Cuts tokens and names into the subwords of XLM-R, given its SentencePiece model."""

    def __init__(self, model: bytes) -> None:
        self._processor = SentencePieceProcessor(model_proto=model)
        self._space = self._processor.piece_to_id("▁")
        self.of_token = lru_cache(maxsize=1 << 16)(self._of_token)

    def _of_token(self, token: str) -> list[int]:
        """Cut a token on its own. A long one loses its middle."""
        ids = self._cut(token)
        if len(ids) <= _MOST_OF_A_TOKEN:
            return ids
        return ids[: _MOST_OF_A_TOKEN - _KEPT_ENDING] + ids[-_KEPT_ENDING:]

    def of_name(self, name: str) -> list[int]:
        """Cut a bare name. Capitals, which registers use for everything, would fall apart into letters."""
        is_shouted = name.isupper() and len(name) > _LONGEST_ACRONYM
        return self._cut(name.title() if is_shouted else name)[:_MOST_OF_A_NAME]

    def _cut(self, text: str) -> list[int]:
        # SentencePiece refuses lone surrogates.
        pieces = self._processor.encode(text[:_MOST_CHARACTERS].encode(errors="replace"))
        # XLM-R's numbers are one higher. A subword that is only a space says nothing, and costs as much.
        return [piece + 1 if piece else _UNKNOWN for piece in pieces if piece != self._space] or [_UNKNOWN]


def make_passages(cuts: Sequence[Sequence[int]], cuts_start: bool, cuts_end: bool) -> list[Passage]:
    """Make passages of tokens, given as their subwords. The flags say which edges cut a sentence."""
    passages = []
    for start, end in cut_to_fit(cuts):
        mark = Mark((cuts_start or start > 0) + 2 * (cuts_end or end < len(cuts)))
        firsts = accumulate(map(len, cuts[start : end - 1]), initial=1)
        passages.append(Passage((mark, *chain.from_iterable(cuts[start:end])), tuple(firsts)))
    return passages


def cut_to_fit(cuts: Sequence[Sequence[int]]) -> Iterator[tuple[int, int]]:
    """Divide tokens, given as their subwords, into stretches of about equal size that each fit a passage."""
    room, total = LONGEST_PASSAGE - 1, sum(map(len, cuts))
    enough = total / max(1, math.ceil(total / room))
    start = size = 0
    for at, cut in enumerate(cuts):
        if size >= enough or size + len(cut) > room:
            yield start, at
            start, size = at, 0
        size += len(cut)
    if size:
        yield start, len(cuts)
