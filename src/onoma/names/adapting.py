"""Typing a name in the light of its column: "Jordan" among people is a person.

A model's probabilities assume the mix of types that it was trained on. Expectation-maximisation estimates
the column's own mix from those probabilities, and each type is then weighted by how much commoner it is in
the column. Names from a new source break that method's assumption that a type's names look alike everywhere,
so it is held back where it would do harm: in a column of many types, in a short one, on a sure name, and on
a name of a kind that the column is known to have, such as a person among companies.
"""

import heapq
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from onoma._kernels.name_scoring import name_keys
from onoma._kernels.text import Strings
from onoma.columns import MAX_NAME_CHARACTERS, as_list, as_texts
from onoma.labels import broader, coarse
from onoma.text.folding import folding

PROBE_NAMES = Path(__file__).with_name("probe_names.txt")
SAMPLE_SIZE = 5000

_BATCH = 100_000
_ROUNDS = 30
_MOST_PRIOR = 2.5  # times an even share; made-up names overstate the types that take whatever is unfamiliar
_PURITY = (0.16, 0.52)  # under the first, a column is left alone; over the second, it counts as pure
_FLATTENING = 0.4
_SHORT_COLUMN = 2  # so many other names give half of the strength
_STRAY_WEIGHT = 0.002  # of a type that the column seems to lack, beside its main type
_SURE = (0.85, 0.95)  # the probability from which a name starts to resist its column, and is unmoved by it
# The share of sure names from which a column is known to have a coarse type. It is lower for people, of whom
# a model is seldom sure by mistake, and whom it costs most to miss.
_ATTESTED_PEOPLE, _ATTESTED_OTHERS = 0.004, 0.025


class NameSample:
    """The distinct names with the smallest hashes: the same in any order, however often a name repeats.

    Values without letters say nothing of the names beside them, and are left out.
    """

    def __init__(self, names: Iterable[Any] = ()) -> None:
        self._by_key: dict[int, str] = {}
        self._largest_key = 2**64 - 1
        self.add(names)

    def add(self, names: Iterable[Any]) -> None:
        cells = as_list(names)
        for start in range(0, len(cells), _BATCH):
            distinct = list(filter(None, set(as_texts(cells[start : start + _BATCH]))))
            keys = name_keys(folding(), Strings(distinct))
            for row in np.flatnonzero(keys <= np.uint64(self._largest_key)).tolist():
                key, name = int(keys[row]), distinct[row]
                if len(name) <= MAX_NAME_CHARACTERS and any(map(str.isalpha, name)):
                    self._by_key[key] = min(name, self._by_key.get(key, name))
            if len(self._by_key) > SAMPLE_SIZE:
                self._by_key = dict(heapq.nsmallest(SAMPLE_SIZE, self._by_key.items()))
                self._largest_key = max(self._by_key)

    @property
    def names(self) -> list[str]:
        return [name for _, name in sorted(self._by_key.items())]


class TypeMix(NamedTuple):
    """Holds the share of each type in a column, and the `weights` that multiply the model's probabilities."""

    shares: dict[str, float]
    weights: dict[str, float]
    attested: tuple[str, ...] = ()
    """The coarse types that the column surely has. Adapting takes no name out of them."""


def probe_names() -> list[str]:
    return PROBE_NAMES.read_text(encoding="utf-8").splitlines()


def estimate_mix(
    probabilities: NDArray[np.float32], of_probes: NDArray[np.float32], types: Sequence[str]
) -> TypeMix:
    """Estimate a column's mix from the probabilities of its distinct names and those of `probe_names`."""
    answered = probabilities[probabilities.any(axis=1)].astype(float)
    priors = _priors(of_probes)
    shares = _likeliest_shares(answered / priors, priors)
    purity = _ramp(_purity(shares, families(types)), _PURITY)
    # On a new source a model is too sure of its mistakes, which then pass for small shares of many types.
    exponent = 1 - _FLATTENING * purity * max(1 - 2 / len(types), 0)
    shares = _likeliest_shares(answered**exponent / priors, priors)

    weights = shares / priors
    others = max(len(answered) - 1, 0)
    strength = min(2 * purity, 1) * others / (others + _SHORT_COLUMN)
    weights = (weights / weights[shares.argmax()] + _STRAY_WEIGHT) ** strength
    return TypeMix(
        shares=dict(zip(types, shares.tolist(), strict=True)),
        weights=dict(zip(types, weights.tolist(), strict=True)),
        attested=_attested_types(answered, types),
    )


def reweighted(
    probabilities: NDArray[np.float32],
    weights: NDArray[np.float32],
    family: NDArray[np.intp],
    is_attested: NDArray[np.bool_],
) -> NDArray[np.float32]:
    """Weight the probabilities of each name, and keep their sum.

    A name that is sure of its type, or of its coarse type, stays so. A name whose type `is_attested` keeps
    its coarse type, however unsure it is.
    """
    adapted = probabilities * weights
    totals = np.maximum(adapted.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    adapted *= probabilities.sum(axis=1, keepdims=True) / totals
    best = probabilities.argmax(axis=1)[:, None]
    rows = np.flatnonzero(np.take_along_axis(adapted, best, axis=1) < _SURE[0])
    plain, moved, resistance = probabilities[rows], adapted[rows], np.zeros(len(rows), np.float32)
    for is_kept in (best[rows] == np.arange(len(family)), family[best[rows]] == family):
        before, after = (plain * is_kept).sum(axis=1), (moved * is_kept).sum(axis=1)
        # Where its coarse type stays sure anyway, the column may still choose among the fine ones.
        np.maximum(resistance, _ramp(before, _SURE) * (after < _SURE[0]), out=resistance)
    adapted[rows] = moved + resistance[:, None] * (plain - moved)
    is_lost = is_attested[best[:, 0]] & (family[adapted.argmax(axis=1)] != family[best[:, 0]])
    adapted[is_lost] = probabilities[is_lost]
    return adapted.clip(0, 1)


def families(types: Sequence[str]) -> NDArray[np.intp]:
    """A number for each type, which those of one coarse type share."""
    return np.unique(np.array([coarse(label) for label in types], object), return_inverse=True)[1]


def _attested_types(probabilities: NDArray[np.float64], types: Sequence[str]) -> tuple[str, ...]:
    """Find the coarse types of which a column has too many sure names for all of them to be mistakes."""
    kinds, family, attested = sorted(set(map(coarse, types))), families(types), []
    for number, kind in enumerate(kinds):
        sure = np.count_nonzero(probabilities[:, family == number].sum(axis=1) >= _SURE[1])
        share, spare = (_ATTESTED_PEOPLE, 0) if broader(kind) == "PER" else (_ATTESTED_OTHERS, 1)
        if sure > spare + share * len(probabilities):
            attested.append(kind)
    return tuple(attested)


def _priors(of_probes: NDArray[np.float32]) -> NDArray[np.float64]:
    """A model does not store the mix that it assumes, but shows it on names that it cannot know."""
    even = 1 / of_probes.shape[1]
    totals = of_probes.sum(axis=0, dtype=float)
    # The fewer the types, the more of them a chance leaning of the made-up names would distort.
    priors: NDArray[np.float64] = np.minimum(totals / max(totals.sum(), 1), _MOST_PRIOR * even) + even**2
    return priors / float(priors.sum())


def _purity(shares: NDArray[np.float64], family: NDArray[np.intp]) -> float:
    """The chance that two names have one coarse type, from 0 for even shares to 1."""
    totals = np.bincount(family, shares) if family.any() else shares
    return float((len(totals) * (totals**2).sum() - 1) / max(len(totals) - 1, 1))


def _likeliest_shares(likelihoods: NDArray[np.float64], priors: NDArray[np.float64]) -> NDArray[np.float64]:
    """By expectation-maximisation, with the priors counted as one more name."""
    shares = priors
    for _ in range(_ROUNDS):
        counts = shares * np.einsum("i,ij->j", 1 / np.einsum("ij,j->i", likelihoods, shares), likelihoods)
        shares = (counts + priors) / (len(likelihoods) + 1)
    return shares


def _ramp(value: Any, ends: tuple[float, float]) -> Any:
    """0 up to the first end, and 1 from the second."""
    return np.clip((value - ends[0]) / (ends[1] - ends[0]), 0, 1)
