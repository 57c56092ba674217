"""Sampling and dividing a corpus by documents, since the names of one recur within it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from onoma.errors import InputError, Option, Remedy
from onoma.formats.corpora import Corpus, Sentence

PROTOCOLS = ("distinct", "papers")
"""The first keeps the repeats of a sentence on one side, and the second takes no notice of them."""

Document = list[Sentence]
_FEWEST_TRIAL_SENTENCES = 25
_MOST_TRIAL_SENTENCES = 10_000  # which bounds the time that a trial adds to training
_TRIAL_FOLDS = 5


def make_folds(
    corpus: Corpus, count: int, sample: int | None, seed: int, protocol: str = "distinct"
) -> list[list[Sentence]]:
    """Parts of about equal numbers of tokens, from all the sentences or from `sample` of them."""
    documents = list(map(_as_document, corpus.documents()))
    Random(seed).shuffle(documents)
    if sample is not None and sample < len(corpus.sentences):
        documents = _sampled(documents, sample, longest=max(sample // count, 1))
    groups = documents if protocol == "papers" else _with_their_copies(documents)
    if len(groups) < count:
        copies = " that are not copies" if len(groups) < len(documents) else ""
        raise InputError(
            f"{count} folds need as many documents, and there are {len(groups)}{copies}",
            "remove the marks of documents so that each sentence is one",
            Remedy("or {} a lower number", Option("folds")),
        )
    folds: list[list[Sentence]] = [[] for _ in range(count)]
    sizes = [0] * count
    for group in sorted(groups, key=len, reverse=True):
        smallest = sizes.index(min(sizes))
        folds[smallest] += group
        sizes[smallest] += sum(len(sentence.tokens) for sentence in group)
    if sum(bool(Corpus(fold).types()) for fold in folds) == 1:
        raise InputError(
            "all the names are in one fold, so its tagger has none to learn from: give more text"
        )
    return folds


def training_part(folds: Sequence[list[Sentence]], held_out: int, protocol: str) -> Corpus:
    """Documents that share a line or two, such as a footer, are in different folds: training loses those."""
    others = Corpus([sentence for at, fold in enumerate(folds) if at != held_out for sentence in fold])
    if protocol == "papers":
        return others
    tested = set(map(_sentence_key, folds[held_out]))
    documents = (
        [sentence for sentence in document if _sentence_key(sentence) not in tested]
        for document in others.documents()
    )
    return Corpus([sentence for document in documents if document for sentence in _as_document(document)])


def _as_document(document: Document) -> Document:
    return [replace(document[0], starts_document=True), *document[1:]]


def _sentence_key(sentence: Sentence) -> str:
    return "".join(sentence.tokens).casefold()


def _with_their_copies(documents: Sequence[Document]) -> list[list[Sentence]]:
    """A document joins the group that has most of its text. Joining on any repeat could join them all."""
    groups: list[list[Sentence]] = []
    group_of: dict[str, int] = {}
    for document in documents:
        sizes = {_sentence_key(sentence): len(sentence.tokens) for sentence in document}
        shared: Counter[int] = Counter()
        for key in filter(group_of.__contains__, sizes):
            shared[group_of[key]] += sizes[key]
        group = next((at for at, size in shared.items() if 2 * size > sum(sizes.values())), len(groups))
        if group == len(groups):
            groups.append([])
        groups[group] += document
        for key in sizes:
            group_of.setdefault(key, group)
    return groups


def _sampled(documents: Sequence[Document], size: int, longest: int) -> list[Document]:
    """A document is cut off at a fold's size, or a few long ones would fill the sample."""
    taken = []
    for document in documents:
        if size <= 0:
            break
        taken.append(document[: min(size, longest)])
        size -= len(taken[-1])
    return taken


def trial_split(corpus: Corpus, seed: int) -> tuple[Corpus, Corpus] | None:
    """Where there is no dev text: text to train on, and a fifth to test on. None if there is too little."""
    if len(corpus.sentences) < _FEWEST_TRIAL_SENTENCES:
        return None
    # Whole documents are the fairer test, but there may be too few, or one may be most of the text.
    for source in (corpus, Corpus([replace(each, starts_document=False) for each in corpus.sentences])):
        try:
            folds = make_folds(source, _TRIAL_FOLDS, _MOST_TRIAL_SENTENCES, seed)
        except InputError:
            continue
        training, test = training_part(folds, _TRIAL_FOLDS - 1, "distinct"), Corpus(folds[-1])
        if (
            training.types()
            and test.types()
            and len(training.sentences) < 2 * _TRIAL_FOLDS * len(test.sentences)
        ):
            return training, test
    return None
