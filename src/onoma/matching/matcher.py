"""Searching a list for the entries that names may stand for."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from onoma.columns import as_list, as_texts
from onoma.errors import OptionError
from onoma.matching.index import Index
from onoma.matching.links import pair_logits
from onoma.matching.model import MatchModel, shipped_model
from onoma.matching.pairs import NAMES_AT_A_TIME
from onoma.matching.words import Forms, Names, personhood, read_words
from onoma.names.ranking import CONFIDENCE_DECIMALS
from onoma.running import collector_paused, map_lazily

_CANDIDATES, _LEAST_SHARE = 40, 0.2
_NEAR = 1 / 3  # of the best entry's confidence
_MOST_NAMESAKES = 5
_LEAST_FOR_ONE, _LEAST_FOR_SEVERAL = 0.5, 0.01


class Match(NamedTuple):
    """Tells which entry of a list a name stands for. The first three fields are None if it has no match."""

    name: str | None = None
    """The entry, as the list spells it."""
    confidence: float | None = None
    """The probability that this entry is the right one."""
    row: int | None = None
    """Its position in the list, from 0."""
    namesakes: tuple["Match", ...] = ()
    """The entries, if any, that fit about equally well, so that the name cannot tell between them."""
    alternatives: tuple["Match", ...] = ()
    """With `top`, the further entries, the likeliest first."""


def least_confidence(top: int, min_confidence: float | None) -> float:
    """Check the options of a search, and give the confidence that a match needs."""
    if top < 1:
        raise OptionError(f"top must be 1 or more, not {top}")
    if min_confidence is None:
        return _LEAST_FOR_ONE if top == 1 else _LEAST_FOR_SEVERAL
    if not 0 <= min_confidence <= 1:
        raise OptionError(f"min_confidence must be from 0 to 1, not {min_confidence}")
    return min_confidence


class Matcher:
    """Indexes a list of names once, for any number of searches.

    Rows with the same value in `ids` are spellings of one entry, and without `ids` so are equal names.
    `type`, such as "PER" or "ORG", says what all the names are; by default the classifier tells for each.
    """

    def __init__(
        self,
        entries: Iterable[Any],
        ids: Iterable[Any] | None = None,
        *,
        type: str | None = None,
        model: MatchModel | None = None,
    ) -> None:
        if isinstance(entries, dict):
            raise TypeError("expected the list's names: give the dict's values, and its keys as ids")
        self._texts, self._type, self._model = as_texts(as_list(entries)), type, model or shipped_model()
        keys = self._texts if ids is None else as_texts(as_list(ids))
        if len(keys) != len(self._texts):
            raise OptionError(
                f"there are {len(keys):,} ids for {len(self._texts):,} entries: give one for each"
            )
        firsts: dict[str, int] = {}
        self._entry_of = np.array(
            [firsts.setdefault(key, row) if key else row for row, key in enumerate(keys)], np.int64
        )
        person = personhood(self._texts, type)
        with collector_paused():
            self._names = Names(self._model, read_words(self._model, self._texts, person), person)
        self._index, self._uses = Index(self._names), self._names.uses()

    def match(
        self,
        names: Iterable[Any],
        *,
        top: int = 1,
        min_confidence: float | None = None,
        threads: int | None = None,
    ) -> list[Match]:
        """Give a `Match` for each name, with up to `top` entries that have `min_confidence`.

        That is 0.5 by default, or 0.01 if `top` is over 1. A name with `namesakes` gets no match, unless
        you ask for several, or set `min_confidence` to 0.
        """
        least, texts = least_confidence(top, min_confidence), as_texts(as_list(names))
        distinct = list(dict.fromkeys(texts))
        batches = (
            distinct[start : start + NAMES_AT_A_TIME] for start in range(0, len(distinct), NAMES_AT_A_TIME)
        )
        with threadpool_limits(1, "blas"):  # its products are too small to share out
            found = map_lazily(
                lambda batch: [self._choose(*own, top, least) for own in self._ranked(batch, top)],
                batches,
                threads,
            )
            answers = dict(zip(distinct, (own for batch in found for own in batch), strict=True))
        return [answers[text] for text in texts]

    def _ranked(self, texts: list[str | None], top: int) -> Iterator[tuple[list[int], list[float]]]:
        """Give each name's rows and confidences. Its entries share a probability with "none of these"."""
        person = personhood(texts, self._type)
        queries = Forms(self._model, read_words(self._model, texts, person), person)
        most = min(max(_CANDIDATES, 2 * top), len(self._names) + 1)
        pairs = self._index.candidates(queries, most, _LEAST_SHARE)
        logits = pair_logits(queries, self._names, pairs, self._uses)
        owners, rows = queries.owners[pairs[:, 0]].astype(np.int64), pairs[:, 1]
        order = np.lexsort((rows, -logits, owners))
        # An entry counts once, by its best spelling.
        order = order[np.sort(np.unique((owners << 32 | self._entry_of[rows])[order], return_index=True)[1])]
        owners, odds = owners[order], np.exp(logits[order].clip(max=100), dtype=float)
        confidences = (odds / (1 + np.bincount(owners, odds))[owners]).tolist()
        listed = rows[order].tolist()
        for start, end in pairwise(np.searchsorted(owners, range(len(texts) + 1)).tolist()):
            yield listed[start:end], confidences[start:end]

    def _choose(self, rows: list[int], confidences: list[float], top: int, least: float) -> Match:
        def first(count: int) -> tuple[Match, ...]:
            return tuple(
                Match(self._texts[rows[at]], round(confidences[at], CONFIDENCE_DECIMALS), rows[at])
                for at in range(count)
            )

        near = [own for own in confidences if own >= _NEAR * confidences[0]]
        namesakes = (
            first(min(len(near), _MOST_NAMESAKES)) if len(near) > 1 and sum(near) >= _LEAST_FOR_ONE else ()
        )
        given = (
            () if namesakes and top == 1 and least else first(sum(own >= least for own in confidences[:top]))
        )
        return Match(*given[0][:3], namesakes, given[1:]) if given else Match(namesakes=namesakes)


def match(
    names: Iterable[Any],
    entries: Iterable[Any],
    *,
    ids: Iterable[Any] | None = None,
    top: int = 1,
    min_confidence: float | None = None,
    type: str | None = None,
) -> list[Match]:
    """Find each of `names` among the `entries` of a list. Both are lists or columns of data frames.

    The options are those of `Matcher` and `Matcher.match`. To search one list many times, keep a `Matcher`.
    """
    return Matcher(entries, ids, type=type).match(names, top=top, min_confidence=min_confidence)
