"""Sentences of tokens as callers give them, checked and put in batches."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise, starmap
from operator import ne
from pathlib import Path
from typing import Any

import numpy as np

from onoma.columns import as_list
from onoma.errors import InputError
from onoma.formats.corpora import Corpus, Sentence, read_corpus
from onoma.tagging.batch import Tokens
from onoma.tagging.spans import SECTION_TOKENS
from onoma.text.tags import spans_to_tags, tags_to_spans

Source = Corpus | str | Path | Iterable[Sentence | tuple[Sequence[str], Sequence[str]]]
"""A corpus, the path of one, or sentences as pairs of tokens and tags."""


def as_corpus(source: Source) -> Corpus:
    if isinstance(source, str | Path):
        source = read_corpus(source)
    corpus = source if isinstance(source, Corpus) else _from_items(source)
    corpus.warn_of_losses()
    for sentence in corpus.sentences:
        if any(len(level) != len(sentence.tokens) for level in sentence.tags):
            opening = " ".join(sentence.tokens)[:60]
            raise InputError(f"the sentence {opening!r} does not have a tag for each token")
    return corpus


def _from_items(source: Iterable[Sentence | tuple[Sequence[str], Sequence[str]]]) -> Corpus:
    sentences = []
    for number, item in enumerate(source, start=1):
        if not isinstance(item, Sentence):
            tokens, tags = item
            if isinstance(tokens, str) or len(tokens) != len(tags):
                raise InputError(f"sentence {number} is not a list of tokens with as many tags")
            item = Sentence(list(tokens), [spans_to_tags(tags_to_spans(tags), len(tags))])
        sentences.append(item)
    return Corpus(sentences)


def given_batches(
    sentences: Iterable[Sequence[str]],
    documents: Iterable[Any] | None,
    pos: Iterable[Sequence[str] | None] | None,
    columns: Iterable[Sequence[Sequence[str]] | None] | None,
    enough: int,
) -> Iterator[Tokens]:
    """Cut between documents, or between the sections of a long one, so that no answer depends on the cuts."""
    tokens = as_list(sentences)
    if any(issubclass(kind, str) for kind in set(map(type, tokens))):
        raise TypeError("expected each sentence as a list of tokens; for raw text, use tag")
    extras = {"documents": documents, "pos": pos, "columns": columns}
    given = {name: as_list(items) for name, items in extras.items() if items is not None}
    for name, items in given.items():
        if len(items) != len(tokens):
            raise InputError(f"there are {len(tokens):,} sentences but {len(items):,} items in {name}")
    before = list(accumulate(map(len, tokens), initial=0))
    starts = np.ones(len(tokens), bool)
    if documents is not None:
        starts[1:] = list(starmap(ne, pairwise(given.pop("documents"))))
        for first, end in pairwise([*np.flatnonzero(starts).tolist(), len(tokens)]):
            while (first := bisect_left(before, before[first] + SECTION_TOKENS, first, end)) < end:
                starts[first] = True
    first = 0
    while first < len(tokens):
        end = bisect_left(before, before[first] + enough, first, len(tokens))
        while end < len(tokens) and not starts[end]:
            end += 1
        sliced = {name: items[first:end] for name, items in given.items()}
        yield Tokens.of(tokens[first:end], starts[first:end], **sliced)
        first = end
