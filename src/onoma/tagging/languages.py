"""Learning which words tell a sentence's language, so that one tagger can keep languages' habits apart."""

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.columns import LANGUAGE_SHARES, language_clues
from onoma._kernels.words import combine
from onoma.hash_tables import Hashes, code_table
from onoma.tagging.batch import DIGITS, LOWER, Batch

_MOST_WORDS = 4000  # of each language
_FULL_VOTE = 7


def learn_languages(batch: Batch, languages: NDArray[np.intp]) -> Hashes:
    """From the number of each sentence's language. Names say little of it, so capitals are left out."""
    telling = (batch.cases > DIGITS) & (batch.cases <= LOWER)
    owners, count = languages[batch.sentences][telling], languages.max() + 1
    keys, codes = [], []
    for clues in language_clues(batch.marks).T:
        distinct, ids = np.unique(clues[batch.ids][telling], return_inverse=True)
        counts = np.bincount(ids * count + owners, minlength=len(distinct) * count).reshape(-1, count)
        common = np.unique(np.argsort(-counts, axis=0, kind="stable")[:_MOST_WORDS])
        rates = counts[common] / np.maximum(counts.sum(axis=0), 1)
        votes = np.rint(_FULL_VOTE * rates / rates.sum(axis=1, keepdims=True)).astype(np.int64)
        for share, language in enumerate(np.argsort(-votes, axis=1, kind="stable").T[:LANGUAGE_SHARES]):
            vote = votes[np.arange(len(common)), language]
            keys.append(combine(distinct[common], np.full(len(common), share, np.uint32))[vote > 0])
            codes.append((language * 8 + vote)[vote > 0])
    return code_table(np.concatenate(keys), np.concatenate(codes), load=0.7)
