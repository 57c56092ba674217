"""Sentences of tokens as callers give them, checked and put in batches."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from onoma.errors import InputError
from onoma.formats.corpora import Corpus, Sentence, read_corpus
from onoma.names.columns import as_list
from onoma.tagging.spans import SECTION_TOKENS
from onoma.tagging.tokens import Tokens
from onoma.text.tags import spans_to_tags, tags_to_spans

_BATCH_TOKENS = 150_000

Source = Corpus | str | Path | Iterable[Sentence | tuple[Sequence[str], Sequence[str]]]
"""A corpus, the path of one, or sentences as pairs of tokens and tags."""


def as_corpus(source: Source) -> Corpus:
    if isinstance(source, str | Path):
        source = read_corpus(source)
    if isinstance(source, Corpus):
        source.warn_of_losses()
        return source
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
) -> Iterator[Tokens]:
    """Cut between documents, or between the sections of a long one, so that no answer depends on the cuts."""
    tokens = as_list(sentences)
    if any(isinstance(sentence, str) for sentence in tokens):
        raise TypeError("expected each sentence as a list of tokens; for raw text, use tag")
    extras = {"documents": documents, "pos": pos, "columns": columns}
    given = {
        name: [None] * len(tokens) if items is None else as_list(items) for name, items in extras.items()
    }
    for name, items in given.items():
        if len(items) != len(tokens):
            raise InputError(f"there are {len(tokens):,} sentences but {len(items):,} items in {name}")
    starts = [documents is None or before != own for before, own in pairwise([object(), *given["documents"]])]
    cuts, batch_size, section_size = [0], 0, 0
    for at, sentence in enumerate(tokens):
        if starts[at] or section_size >= SECTION_TOKENS:
            starts[at], section_size = True, 0
            if batch_size >= _BATCH_TOKENS:
                cuts.append(at)
                batch_size = 0
        batch_size += len(sentence)
        section_size += len(sentence)
    for first, end in pairwise([*cuts, len(tokens)] if tokens else ()):
        yield Tokens.of(
            tokens[first:end], starts[first:end], given["pos"][first:end], given["columns"][first:end]
        )
