"""A name that is found in a document speaks for the same words elsewhere in it. Part of the model format."""

import functools

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.agreement import add_votes
from onoma.tagging.batch import DIGITS, LOWER, Batch
from onoma.tagging.crf.scheme import Scheme

# What a word's mention counts, against 1 for a word that is a whole name.
_IN_PERSONS_NAME = 3.0
_FIRST_OF_ORGANISATION = 0.5
_DOUBT = 1.0  # the votes for no type with which every word starts
_SHORTEST_PART = 3  # letters: initials and particles stand for nobody


def has_documents(batch: Batch) -> bool:
    """Whether any document has several sentences. A sentence alone is tagged as it was learnt."""
    return len(batch.lengths) > 1 and bool(_has_several_sentences(batch).any())


def add_agreement(
    scores: NDArray[np.float32], labels: NDArray[np.int32], batch: Batch, scheme: Scheme, strength: float
) -> None:
    """Raise each token's scores for the types that `labels` give to its other mentions, by up to `strength`.

    A word is mentioned where it is a whole name, part of a person's or the start of an organisation's. Two
    words in a row are mentioned where they are within any name. A word in lower case is another word.
    """
    cases = batch.of_words["case"]
    can_stand_alone = (cases > DIGITS) & (batch.of_words["length"] > _SHORTEST_PART)
    votes = _votes_by_label(scheme).take(labels, axis=1)
    votes[0] *= can_stand_alone[batch.ids] | (labels < scheme.begin)
    votes *= _has_several_sentences(batch)[batch.documents]
    keys = (batch.of_words["key"] + (cases == LOWER))[batch.ids]
    add_votes(scores, labels, keys, batch.documents, batch.is_last.view(np.uint8), votes, _DOUBT, strength)


def _has_several_sentences(batch: Batch) -> NDArray[np.bool_]:
    """For each document."""
    return np.bincount(batch.documents[batch.is_first]) > 1


@functools.lru_cache(maxsize=16)
def _votes_by_label(scheme: Scheme) -> NDArray[np.float32]:
    """A row for words, and one for the pairs that they open."""
    votes = np.zeros((2, scheme.size), np.float32)
    votes[0, scheme.single : scheme.begin], votes[1, scheme.begin : scheme.end] = 1, 1
    for at, kind in enumerate(scheme.types):
        if kind.upper() in ("PER", "PERSON"):
            votes[0, scheme.begin + at :: len(scheme.types)] = _IN_PERSONS_NAME
        elif kind.upper().startswith("ORG"):
            votes[0, scheme.begin + at] = _FIRST_OF_ORGANISATION
    return votes
