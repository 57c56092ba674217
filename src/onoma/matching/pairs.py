"""Scores for given pairs of names, and the likely pairs among many."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onoma.columns import as_texts
from onoma.matching.index import Index
from onoma.matching.links import pair_logits
from onoma.matching.model import MatchModel, shipped_model
from onoma.matching.words import Forms, personhood, read_words
from onoma.running import Report, no_report

NAMES_AT_A_TIME = 2000
_CANDIDATES = 12
_DOUBT_OF_BODIES = 0.6  # in log odds: a register is full of branches and sister firms with like names


class Pool:
    """Holds names that are compared with each other. In a `crowd`, a word that many share tells less."""

    def __init__(
        self,
        model: MatchModel,
        split: Sequence[list[str]],
        person: NDArray[np.float32],
        *,
        crowd: bool = False,
    ) -> None:
        self._split, self.forms = split, Forms(model, split, person)
        self._uses = self.forms.uses() if crowd else None

    def logits(self, pairs: NDArray[Any]) -> NDArray[np.float32]:
        """Give each pair's log odds: the mean of both ways round, or more if one name loses an ending."""
        alone = self._logits(pairs, None)
        if self._uses is None:
            return alone
        doubts = _DOUBT_OF_BODIES * (1 - self.forms.person[pairs].max(1))
        logits: NDArray[np.float32] = np.minimum(alone, self._logits(pairs, self._uses)) - doubts
        return logits

    def _logits(self, pairs: NDArray[Any], uses: NDArray[np.float32] | None) -> NDArray[np.float32]:
        forms, both = self.forms, np.concatenate([pairs, pairs[:, ::-1]]).astype(np.int32)
        logits: NDArray[np.float32] = pair_logits(forms, forms, both, uses).reshape(2, -1).mean(0)
        first, end = np.searchsorted(forms.owners[forms.count :], [both[:, 0], both[:, 0] + 1])
        while len(rows := np.flatnonzero(first < end)):
            stemmed = np.column_stack([forms.count + first[rows], both[rows, 1]]).astype(np.int32)
            np.maximum.at(logits, rows % len(pairs), pair_logits(forms, forms, stemmed, uses))
            first += 1
        return logits

    def likely(
        self, least: float, report: Report = no_report
    ) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """Give the pairs with at least this score, the surest first, and their log odds."""
        forms, index, found = self.forms, Index(self.forms), [np.zeros(0, np.int64)]
        for start in range(0, forms.count, NAMES_AT_A_TIME):
            report("Comparing names", start, forms.count)
            rows = slice(start, min(start + NAMES_AT_A_TIME, forms.count))
            queries = Forms(forms.model, self._split[rows], forms.person[rows])
            near = index.candidates(queries, _CANDIDATES)
            near = near[start + queries.owners[near[:, 0]] != forms.owners[near[:, 1]]]
            # One way round is enough to rule most out.
            near = near[as_scores(pair_logits(queries, forms, near, self._uses) + 2) >= least]
            owners = start + queries.owners[near[:, 0]].astype(np.int64), forms.owners[near[:, 1]]
            found.append(np.minimum(*owners) * forms.count + np.maximum(*owners))
        pairs = np.column_stack(np.divmod(np.unique(np.concatenate(found)), max(forms.count, 1)))
        logits = self.logits(pairs)
        order = np.argsort(-logits, kind="stable")[: (as_scores(logits) >= least).sum()]
        return pairs[order], logits[order]


def as_scores(logits: NDArray[np.float32]) -> NDArray[np.float64]:
    scores: NDArray[np.float64] = np.exp(-np.logaddexp(0, -logits, dtype=float))
    return scores


def score_pairs(
    first: Sequence[str | None],
    second: Sequence[str | None],
    type: str | None = None,
    *,
    model: MatchModel | None = None,
) -> NDArray[np.float64]:
    """Give the probability that each name in `first` names the same party as its fellow in `second`.

    It is calibrated where half of all pairs match and the rest are mostly near misses, such as brothers.
    """
    numbers: dict[str | None, int] = {}
    pairs = [
        [numbers.setdefault(name, len(numbers)) for name in pair] for pair in zip(first, second, strict=True)
    ]
    model, person = model or shipped_model(), personhood(list(numbers), type)
    pool = Pool(model, read_words(model, list(numbers), person), person)
    return as_scores(pool.logits(np.array(pairs, np.int32).reshape(-1, 2)))


def match_score(first: str | None, second: str | None, *, type: str | None = None) -> float:
    """Give the probability that two names are one party's, from 0 to 1. It is the same either way round.

    `type`, such as "PER" or "ORG", says what both are; by default the classifier tells.
    """
    return float(score_pairs(as_texts([first]), as_texts([second]), type)[0])
