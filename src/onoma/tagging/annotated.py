"""Labelled sentences as the shards that a CRF is trained on."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random

import numpy as np
from numpy.typing import NDArray

from onoma.formats.corpora import Corpus, Sentence
from onoma.tagging.batch import Tokens
from onoma.tagging.crf.design import Labelled, Targets
from onoma.tagging.crf.scheme import Scheme
from onoma.tagging.hiding import HidingCosts
from onoma.tagging.model import OUTER_COLUMN, TaggerModel
from onoma.tagging.patterns import Names
from onoma.tagging.spans import SECTION_TOKENS
from onoma.text.tags import tags_to_spans

Document = Sequence[Sentence]

_SHARE_ALONE = 0.3  # of documents, whose sentences are each given alone, as `tag_tokens` gives them
_RECASINGS = (str.lower, str.lower, str.lower, str.upper, str.capitalize)


class Annotated:
    """Documents as arrays of a few bytes a token. What takes more is worked out when it is asked for."""

    def __init__(
        self,
        documents: Sequence[Document],
        schemes: Sequence[Scheme],
        hiding_costs: HidingCosts | None = None,
    ) -> None:
        sentences = [sentence for document in documents for sentence in document]
        self.schemes = schemes
        self.tokens = Tokens.of(
            [sentence.tokens for sentence in sentences],
            [at == 0 for document in documents for at in range(len(document))],
            [sentence.pos for sentence in sentences],
            [sentence.columns for sentence in sentences],
        )
        hiding_costs = hiding_costs or HidingCosts([])
        self._hiding_costs = np.fromiter(map(hiding_costs, sentences), np.float32)
        self._costly_types = set(hiding_costs.types)
        offsets = (np.cumsum(self.tokens.lengths) - self.tokens.lengths).tolist()
        placed = list(zip(offsets, sentences, strict=True))
        self.labels = [self._labels(placed, depth) for depth in range(len(schemes))]
        # For each level, what `_partial_labels` gives.
        self.partial = [self._partial_labels(placed, depth) for depth in range(len(schemes))]

    def names(self) -> Names:
        starts, ends, types = self.schemes[0].spans(self.labels[0])
        return Names(starts, ends - 1, types)

    def level(self, outer: TaggerModel, wanted: Collection[str]) -> Labelled:
        """Make the shard for the level within all those that `outer` has, with these columns."""
        batch, encoder, depth = outer.maker.batch(self.tokens), outer.encoder, len(outer.crfs)
        columns = outer.maker.columns(batch, wanted)
        starts, lengths, costs = batch.starts, batch.lengths, self._hiding_costs
        if depth:
            columns[OUTER_COLUMN] = outer.crfs[-1].outer_codes(self.labels[depth - 1])
            starts, ends, _ = outer.crfs[-1].scheme.spans(self.labels[depth - 1])
            lengths, costs = ends - starts, costs[batch.sentences[starts]]
        targets = Targets(*self.partial[depth], starts, lengths, ~batch.is_cased, costs)
        vectors = None if encoder is None else partial(encoder.vectors, batch, columns)
        return Labelled(columns, batch.lengths, targets, vectors)

    def _labels(self, placed: Iterable[tuple[int, Sentence]], depth: int) -> NDArray[np.int32]:
        spans = (
            (offset + start, offset + end, kind)
            for offset, sentence in placed
            if depth < len(sentence.tags)
            for start, end, kind in tags_to_spans(sentence.tags[depth])
        )
        return self.schemes[depth].encode(spans, len(self.tokens.ids))

    def _partial_labels(
        self, placed: Iterable[tuple[int, Sentence]], depth: int
    ) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
        """The labels, where an O that may hide a name stands for a set of labels; and those sets."""
        scheme, labels = self.schemes[depth], self.labels[depth]
        sets: list[frozenset[str]] = [frozenset()]
        numbers = np.zeros(len(labels), np.int32)
        for offset, sentence in placed:
            for start, end, types in sentence.unmarked:
                stretch = numbers[offset : offset + len(sentence.tokens)][start:end]
                for number in set(stretch.tolist()):
                    joined = sets[number] | types.intersection(scheme.types)
                    if joined not in sets:
                        sets.append(joined)
                    stretch[stretch == number] = sets.index(joined)
        label_sets = np.array([scheme.labels_of(types) for types in sets], np.uint8)
        label_sets[:, 1:] *= 1 + scheme.labels_of(self._costly_types)[1:].astype(np.uint8)
        is_open = (labels == 0) & (numbers > 0)
        return np.where(is_open, scheme.size + numbers, labels) if len(sets) > 1 else labels, label_sets


def documents_of(corpus: Corpus) -> Iterator[Document]:
    """A long document comes in sections, as it is tagged."""
    for document in corpus.documents():
        for section in grouped([[sentence] for sentence in document], SECTION_TOKENS):
            yield [sentence for (sentence,) in section]


def varied(documents: Iterable[Document], recased_share: float, random: Random) -> Iterator[Document]:
    """With some documents cut into sentences, and copies of some sentences in another letter case."""
    for document in documents:
        yield from ([[sentence] for sentence in document] if random.random() < _SHARE_ALONE else [document])
        for sentence in document:
            if random.random() < recased_share:
                recase = random.choice(_RECASINGS)
                tokens = [
                    token if recase is str.capitalize and not token.islower() else recase(token)
                    for token in sentence.tokens
                ]
                if tokens != sentence.tokens:
                    yield [replace(sentence, tokens=tokens)]


def size_of(document: Document) -> int:
    return sum(len(sentence.tokens) for sentence in document)


def grouped(documents: Iterable[Document], tokens: float) -> Iterator[list[Document]]:
    """Each group ends with the document that brings it to so many tokens."""
    group, size = [], 0
    for document in documents:
        group.append(document)
        size += size_of(document)
        if size >= tokens:
            yield group
            group, size = [], 0
    if group:
        yield group
