"""Which of a corpus's labels are used, and under what names."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from onoma.formats.corpora import Corpus
from onoma.labels import select
from onoma.text.tags import OUTSIDE


def chosen_types(known: Sequence[str], wanted: Iterable[str]) -> list[str]:
    return [known[at] for at in select(known, wanted)]


def keep_types(corpus: Corpus, types: Collection[str]) -> Corpus:
    """Every other type becomes O. Unlike `Corpus.relabel`, this leaves each name on its own level."""
    kept = {f"{edge}-{kind}" for kind in types for edge in "BI"}
    sentences = [
        replace(sentence, tags=[[tag if tag in kept else OUTSIDE for tag in tags] for tags in sentence.tags])
        for sentence in corpus.sentences
    ]
    return Corpus(sentences, corpus.mended)


def level_tags(corpus: Corpus, depth: int) -> list[list[str]]:
    """Each sentence's tags at a depth, which are all O if the corpus is not that deep."""
    return [
        sentence.tags[depth] if depth < len(sentence.tags) else [OUTSIDE] * len(sentence.tokens)
        for sentence in corpus.sentences
    ]
