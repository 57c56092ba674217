"""Sampling and dividing a corpus by documents, since the names of one recur within it."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from onoma.errors import InputError
from onoma.formats.corpora import Corpus, Sentence

Document = list[Sentence]


def make_folds(corpus: Corpus, count: int, sample: int | None, seed: int) -> list[list[Sentence]]:
    """Parts of about equal numbers of tokens, from all the sentences or from `sample` of them."""
    documents = [[replace(first, starts_document=True), *rest] for first, *rest in corpus.documents()]
    Random(seed).shuffle(documents)
    if sample is not None and sample < len(corpus.sentences):
        documents = _sampled(documents, sample, longest=max(sample // count, 1))
    if len(documents) < count:
        raise InputError(
            f"{count} folds need as many documents, and there are {len(documents)}: give fewer --folds, "
            "or remove the marks of documents so that each sentence is one"
        )
    folds: list[list[Sentence]] = [[] for _ in range(count)]
    sizes = [0] * count
    for document in sorted(documents, key=len, reverse=True):
        smallest = sizes.index(min(sizes))
        folds[smallest] += document
        sizes[smallest] += sum(len(sentence.tokens) for sentence in document)
    if sum(bool(Corpus(fold).types()) for fold in folds) == 1:
        raise InputError(
            "all the names are in one fold, so its tagger has none to learn from: give more text"
        )
    return folds


def _sampled(documents: Sequence[Document], size: int, longest: int) -> list[Document]:
    """A document is cut off at a fold's size, or a few long ones would fill the sample."""
    taken = []
    for document in documents:
        if size <= 0:
            break
        taken.append(document[: min(size, longest)])
        size -= len(taken[-1])
    return taken
