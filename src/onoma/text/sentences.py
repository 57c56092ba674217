"""Sentences of any script, from text of any length."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from onoma._kernels.splitting import Rules, Splitter
from onoma.text.line_breaks import breaks_sentence
from onoma.text.tokens import (
    BEFORE_STOPS,
    MAX_TOKEN_LENGTH,
    Token,
    keeps_stop,
    piece_end,
    split_piece,
    token_traits,
)
from onoma.text.word_cuts import apostrophe_cuts, compound_cuts

MAX_SENTENCE_TOKENS = 400
_TOKENS_AT_ONCE = 500

# U+09F7 and the bar are often typed for a danda.
_CERTAIN_ENDS = frozenset("।॥৷|۔؟。｡！？։።፧។៕။།")
END_MARKS = _CERTAIN_ENDS | frozenset(".!?…．")
_PAUSES = frozenset(",;:،؛，、；：၊")


def split_sentences(text: str, *, splits_items: bool = True) -> Iterator[list[Token]]:
    """The sentences of a text, lazily. Their tokens are those of `tokenise`, with compounds cut further.

    Without `splits_items`, tables, lists and compounds are split as the taggers of format 1 expect.
    """
    splitter = Splitter(RULES, splits_items)
    splitter.open(text)
    has_more = True
    while has_more:
        has_more = splitter.read(_TOKENS_AT_ONCE)
        bounds, lengths = splitter.take()
        tokens = (Token(start, end, text[start:end]) for start, end in bounds.tolist())
        for length in lengths.tolist():
            yield list(islice(tokens, length))


def _traits(character: str) -> dict[str, bool]:
    category = unicodedata.category(character)
    return token_traits(character) | {
        "end": character in END_MARKS,
        "certain_end": character in _CERTAIN_ENDS,
        "pause": character in _PAUSES,
        "closing_bracket": category == "Pe",
        "initial_quote": category == "Pi",
        "final_quote": category == "Pf",
        "lower": character.islower(),
        "upper": character.isupper(),
        "alphanumeric": character.isalnum(),
        "wide": unicodedata.east_asian_width(character) == "W",
    }


RULES = Rules(
    traits_of=_traits,
    piece_end=piece_end,
    split_piece=split_piece,
    apostrophe_cuts=lru_cache(maxsize=1 << 12)(apostrophe_cuts),
    compound_cuts=lru_cache(maxsize=1 << 12)(compound_cuts),
    keeps_stop=keeps_stop,
    breaks_sentence=breaks_sentence,
    before_stops=BEFORE_STOPS,
    longest_piece=MAX_TOKEN_LENGTH,
    longest_sentence=MAX_SENTENCE_TOKENS,
)
