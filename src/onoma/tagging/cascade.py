"""Asking the large model about the tokens that a CRF doubts. It reads a window round each of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma.errors import InputError
from onoma.labels import usual_name
from onoma.tagging.batch import Batch
from onoma.tagging.calibration import Calibration
from onoma.tagging.crf.scheme import Scheme

if TYPE_CHECKING:
    from onoma.large.model import LargeModel

Floats = NDArray[np.float32]

# All of these were chosen on the dev splits, with benchmarks/large_model.py.
_DOUBT = 0.1  # a token is doubted if its likeliest type, or none, falls so far short of certain
_REACH = 8  # the tokens that a window has on each side of a doubted name
_SURE = (0.97, 0.93, 0.85)  # how sure of every doubted token an early exit must be, to be the last
_WEIGHT = 0.9  # of the large model's log probabilities, beside the CRF's scores
_CALIBRATION = Calibration(slope=0.3)  # of what the large model has read: two models that agree are too sure


class Reading(NamedTuple):
    """The tokens of a batch that the large model has read."""

    is_read: NDArray[np.bool_]
    marginals_before: Floats

    def calibrated(self, tokens: NDArray[np.intp] | slice, raw: Floats, if_unread: Floats) -> Floats:
        """Give the probabilities at some tokens, calibrated where the large model has had its say."""
        return np.where(self.is_read[tokens], _CALIBRATION.apply(raw), if_unread)

    def chances(self, raw: Floats, types: Sequence[int]) -> Floats:
        """Give each token's probability of being in one of these types, for a caller that must not miss one.

        What the CRF alone found likelier than not stays so, or the large model could uncover a name.
        """
        before = self.marginals_before[:, types].sum(axis=1)
        calibrated = self.calibrated(slice(None), raw, raw)
        return np.asarray(np.maximum(calibrated, before * (before > 0.5)))


@dataclass(frozen=True)
class Cascade:
    model: "LargeModel"
    threads: int | None = None

    def add_scores(self, batch: Batch, scheme: Scheme, marginals: Floats, scores: Floats) -> Reading:
        """Add the large model's scores to the CRF's, given its type marginals."""
        outside = 1 - marginals.sum(axis=1)
        is_doubted = np.maximum(marginals.max(axis=1), outside) < 1 - _DOUBT
        passages, places = [], []
        for start, end in _windows(batch, is_doubted, outside < 0.5, _REACH):
            tokens = _without_shouting([batch.words[word] for word in batch.ids[start:end]])
            cuts = {"cuts_start": not batch.is_first[start], "cuts_end": not batch.is_last[end - 1]}
            for passage in self.model.passages(tokens, **cuts):
                passages.append(passage)
                places.append(np.arange(start, start := start + len(passage.firsts)))
        reading = Reading(np.zeros(len(batch), bool), marginals)
        if not passages:
            return reading

        def is_enough(number: int, exit_number: int, found: Floats) -> bool:
            chances = np.exp(found[is_doubted[places[number]]].max(axis=1))
            return bool((chances >= _SURE[exit_number]).all())

        read, doubts = np.concatenate(places), [is_doubted[own].tobytes() for own in places]
        found = np.concatenate(self.model.label_scores(passages, is_enough, self.threads, doubts))
        scores[read] += _WEIGHT * in_scheme(found, self.model.adapter.types, scheme)
        reading.is_read[read] = True
        return reading


def label_sources(large_types: Sequence[str], scheme: Scheme) -> NDArray[np.intp]:
    """Give for each label of a scheme the large model's label that means the same, or -1."""
    numbers = {kind: number for number, kind in enumerate(large_types)}
    own = [numbers.get(usual_name(kind)) for kind in scheme.types]
    return np.array(
        [0, *(-1 if at is None else 1 + place * len(numbers) + at for place in range(4) for at in own)]
    )


def check_types(large_types: Sequence[str], scheme: Scheme) -> None:
    if label_sources(large_types, scheme).max() == 0:
        raise InputError(
            f"the large model finds {', '.join(large_types)}, and this tagger has none of them: "
            "to gain from it, train the tagger with it"
        )


def in_scheme(scores: Floats, large_types: Sequence[str], scheme: Scheme) -> Floats:
    """Turn the large model's log probabilities into scores for a tagger's labels, of which the best is 0.

    A name of a type that the tagger lacks is no name. Of a type that the large model lacks, it says nothing.
    """
    sources = label_sources(large_types, scheme)
    result = scores[:, sources]
    result[:, 0] = np.logaddexp.reduce(np.delete(scores, sources[sources > 0], axis=1), axis=1)
    result -= result[:, sources >= 0].max(axis=1, keepdims=True)
    result[:, sources < 0] = 0
    return result


def _without_shouting(tokens: list[str]) -> list[str]:
    """Leave runs of words in capitals only their first ones, or they would fall apart into letters."""
    is_upper = [False, *(len(token) > 1 and token.isupper() for token in tokens), False]
    return [
        token.title() if is_upper[at] and (is_upper[at - 1] or is_upper[at + 1]) else token
        for at, token in enumerate(tokens, start=1)
    ]


def _windows(
    batch: Batch, is_doubted: NDArray[np.bool_], is_named: NDArray[np.bool_], reach: int
) -> Iterator[tuple[int, int]]:
    """Find the stretches of sentences that hold each doubted token, the name round it, and `reach` more."""
    starts, ends = _runs(batch, is_doubted | is_named)
    doubts = np.append(0, np.cumsum(is_doubted))
    has_doubt = doubts[ends] > doubts[starts]
    starts, ends = starts[has_doubt], ends[has_doubt]
    first = batch.starts[batch.sentences[starts]]
    last = first + batch.lengths[batch.sentences[starts]]
    depth = np.zeros(len(batch) + 1, np.intp)
    np.add.at(depth, np.maximum(starts - reach, first), 1)
    np.add.at(depth, np.minimum(ends + reach, last), -1)
    return zip(*(edges.tolist() for edges in _runs(batch, depth.cumsum()[:-1] > 0)), strict=True)


def _runs(batch: Batch, is_chosen: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Find the starts and ends of the runs of chosen tokens within sentences."""
    opens = is_chosen & (batch.is_first | ~batch.shifted(is_chosen, -1))
    closes = is_chosen & (batch.is_last | ~batch.shifted(is_chosen, 1))
    return np.flatnonzero(opens), np.flatnonzero(closes) + 1
