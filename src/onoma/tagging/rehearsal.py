"""Ordinary text in which new labels are absent, since a few examples cannot show all that a label is not."""

import functools
from collections.abc import Collection
from pathlib import Path

from onoma.formats.corpora import Corpus, Sentence, Unmarked
from onoma.text.tags import OUTSIDE
from onoma.text.tokens import tokenise

_VARIED_TEXT = 600  # distinct words; about a hundred sentences of news


def need_for_rehearsal(corpus: Corpus) -> float:
    """From 1 down to 0, for a text that has enough ordinary words of its own."""
    return max(0, 1 - len(_words(corpus, [""])) / _VARIED_TEXT)


def rehearsal(corpus: Corpus, absent: frozenset[str], types: Collection[str]) -> list[Sentence]:
    """Sentences with no names of the `absent` types, unless on words that the corpus marks as such."""
    marked, others = _words(corpus, absent), frozenset(types) - absent
    sentences = []
    for tokens in _lines():
        doubtful = [Unmarked(at, at + 1, absent) for at, own in enumerate(tokens) if _word(own) in marked]
        unmarked = (Unmarked(0, len(tokens), others), *doubtful)
        sentences.append(Sentence(tokens, [[OUTSIDE] * len(tokens)], unmarked=unmarked))
    return sentences


def _words(corpus: Corpus, types: Collection[str]) -> set[str]:
    """Those in outer names of these types. The type "" is that of words in no name."""
    pairs = (pair for own in corpus.sentences for pair in zip(own.tokens, own.tags[0], strict=True))
    return {_word(token) for token, tag in pairs if tag[2:] in types}


def _word(token: str) -> str:
    """One number stands for all."""
    return "0" if token[:1].isdigit() else token.casefold()


@functools.cache
def _lines() -> list[list[str]]:
    lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    return [[token.text for token in tokenise(line)] for line in lines if line and not line.startswith("#")]
