"""A model of one of the papers' methods: a way to make vectors of names, and a way to score them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from onoma.formats.model_file import Contents
from onoma.labels import MAX_TYPES, trainable_types
from onoma.names.papers import NoTermsError
from onoma.names.papers.cosine import Cosine
from onoma.names.papers.perceptron import MOST_TERMS, Perceptron
from onoma.names.papers.svm import PairwiseSvms
from onoma.names.papers.terms import character_ngrams, tokens
from onoma.names.papers.training_set import TrainingSet
from onoma.names.papers.vectors import Splitter, Vectoriser, count_terms, document_frequencies
from onoma.running import Report
from onoma.text.folding import fold


class _Method(NamedTuple):
    split: Splitter
    scorer: type[Cosine] | type[PairwiseSvms] | type[Perceptron]
    weighted: bool = True
    most_terms: int | None = None


_METHODS = {
    "cossim": _Method(tokens, Cosine),
    "svm-counts": _Method(tokens, PairwiseSvms, weighted=False),
    "svm-token": _Method(tokens, PairwiseSvms),
    "svm-char": _Method(character_ngrams, PairwiseSvms),
    "nn-char": _Method(character_ngrams, Perceptron, most_terms=MOST_TERMS),
}


class PaperModel:
    def __init__(self, method: str, contents: Contents) -> None:
        split, scorer, weighted, _ = _METHODS[method]
        contents.refuse_unknown("classes", "vocabulary", *["idf"] * weighted, *scorer.ARRAYS)
        self.contents = contents
        self.classes = contents.labels("classes")
        if not 1 < len(self.classes) <= MAX_TYPES:
            raise ValueError(f"it has {len(self.classes)} types")
        self._vectoriser = Vectoriser.of(contents, split, weighted=weighted)
        self._scorer = scorer(contents, len(self._vectoriser.vocabulary), len(self.classes))

    def probabilities(self, names: Sequence[str | None]) -> NDArray[np.float32]:
        return self._answers(self._scorer.probabilities, names)

    def scores(self, names: Sequence[str | None]) -> NDArray[np.float32]:
        return self._answers(self._scorer.scores, names)

    def _answers(
        self, answer: Callable[[csr_array], NDArray[np.float32]], names: Sequence[str | None]
    ) -> NDArray[np.float32]:
        folded = fold(names)
        answers = answer(self._vectoriser(folded))
        answers[[not name for name in folded]] = 0
        return answers


def train(
    method: str, names: Sequence[str], types: Sequence[str], *, seed: int, report: Report
) -> PaperModel:
    split, scorer, weighted, most_terms = _METHODS[method]
    classes = trainable_types(types)
    vocabulary, counts = count_terms(fold(names), split, report)
    if not len(vocabulary):
        raise NoTermsError(f"the names are all too short for {method}: use another method")
    if most_terms and len(vocabulary) > most_terms:
        commonest = np.sort(np.argsort(-document_frequencies(counts), kind="stable")[:most_terms])
        vocabulary, counts = vocabulary[commonest], counts[:, commonest]
    numbers = {label: number for number, label in enumerate(classes)}
    labels = np.array([numbers[label] for label in types], np.int64)
    fitted = scorer.fit(TrainingSet(counts, labels, len(classes), weighted, seed, report))
    return PaperModel(method, Contents({"classes": classes}, fitted.arrays | {"vocabulary": vocabulary}))
