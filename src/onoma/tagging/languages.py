"""Guessing a sentence's language from its words, so that one tagger can keep languages' habits apart."""

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.words import combine, look_up
from onoma.tagging.batch import DIGITS, LOWER, Batch
from onoma.tagging.word_tables import Hashes, code_table

_MOST_WORDS = 4000  # of each language
_SHARES = 3  # a word votes for the languages that use it most
_FULL_VOTE = 7


def learn_languages(batch: Batch, languages: NDArray[np.intp]) -> Hashes:
    """From the number of each sentence's language. Names say little of it, so capitals are left out."""
    telling = (batch.cases > DIGITS) & (batch.cases <= LOWER)
    owners, count = languages[batch.sentences][telling], languages.max() + 1
    keys, codes = [], []
    for clue in _clues(batch):
        distinct, ids = np.unique(clue[batch.ids][telling], return_inverse=True)
        counts = np.bincount(ids * count + owners, minlength=len(distinct) * count).reshape(-1, count)
        common = np.unique(np.argsort(-counts, axis=0, kind="stable")[:_MOST_WORDS])
        rates = counts[common] / np.maximum(counts.sum(axis=0), 1)
        votes = np.rint(_FULL_VOTE * rates / rates.sum(axis=1, keepdims=True)).astype(np.int64)
        for share, language in enumerate(np.argsort(-votes, axis=1, kind="stable").T[:_SHARES]):
            vote = votes[np.arange(len(common)), language]
            keys.append(_key(distinct[common], share)[vote > 0])
            codes.append((language * 8 + vote)[vote > 0])
    return code_table(np.concatenate(keys), np.concatenate(codes), load=0.7)


def languages_of(batch: Batch, table: Hashes) -> Hashes:
    """For each token, one more than the number of its sentence's language; 0 if no word tells."""
    by_word = np.array(
        [look_up(table, _key(clue, share)) for clue in _clues(batch) for share in range(_SHARES)]
    )
    count = int(by_word.max(initial=0) >> 3) + 1
    tally, firsts = np.zeros(len(batch.lengths) * count), batch.sentences * count
    for codes in by_word:
        chosen, strengths = (codes >> 3).astype(np.intp), (codes & 7).astype(float)
        tally += np.bincount(firsts + chosen.take(batch.ids), strengths.take(batch.ids), len(tally))
    votes = tally.reshape(-1, count)
    return np.where(votes.any(axis=1), votes.argmax(axis=1) + 1, 0).astype(np.uint32)[batch.sentences]


def _clues(batch: Batch) -> list[Hashes]:
    words = batch.of_words
    endings = np.where(words["suffix3"] > 0, words["suffix3"], words["word"])
    return [combine(words["script"], words["word"]), combine(endings, words["script"])]


def _key(clues: Hashes, share: int) -> Hashes:
    return combine(clues, np.full(len(clues), share, np.uint32))
