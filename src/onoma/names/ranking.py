"""From probabilities to answers: the likeliest types among those allowed, with a fall-back when unsure."""

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from onoma.columns import output_heading
from onoma.errors import OptionError
from onoma.labels import OTHER, coarse, select
from onoma.names.adapting import TypeMix, estimate_mix, families, reweighted

if TYPE_CHECKING:
    import polars as pl

CONFIDENCE_DECIMALS = 4  # wherever one is written out, so that all outputs agree

# Where the types are limited. From this probability on, OTHER is a rival in full; under it, it is mostly the
# doubt that any rare word raises.
_LIKELY_JUNK = 0.25
_JUNK_ODDS = 6  # against all the allowed types together, past which a value is plainly no name
_RULED_OUT_WEIGHT = 0.001  # of the other types, so that the last crumbs of probability make no sure answer


class ListedNames(Protocol):
    """An `onoma.NameList`."""

    def types_of(self, names: Sequence[str | None], /) -> list[str | None]: ...


class Ranking(NamedTuple):
    """One row a name and one column a rank. Where there is no answer, they hold None and NaN."""

    types: NDArray[np.object_]
    confidences: NDArray[np.float32]

    def headings(self, column: str | None) -> list[str]:
        """Of `columns`, as they stand beside a table's column of names, or by themselves for None."""
        suffixes = ["", *(f"_{rank}" for rank in range(2, self.types.shape[1] + 1))]
        fields = [kind + suffix for suffix in suffixes for kind in ("type", "confidence")]
        return fields if column is None else [output_heading(column, field) for field in fields]

    def overrule(self, types: Sequence[str | None]) -> None:
        """Make each type that is not None its name's only answer, with confidence 1."""
        rows = [row for row, label in enumerate(types) if label is not None]
        self.types[rows], self.confidences[rows] = None, np.nan
        self.types[rows, 0], self.confidences[rows, 0] = [types[row] for row in rows], 1

    def columns(self) -> list[list[Any]]:
        """The types and the confidences of each rank as they are written out, with None for no answer."""
        confidences = self.confidences.astype(float).round(CONFIDENCE_DECIMALS).astype(object)
        confidences[np.isnan(self.confidences)] = None
        return [column.tolist() for pair in zip(self.types.T, confidences.T, strict=True) for column in pair]

    def series(self) -> "list[pl.Series]":
        import polars as pl

        dtypes = cycle([pl.String, pl.Float64])
        return [pl.Series(cells, dtype=next(dtypes)) for cells in self.columns()]


def check_name_list(name_list: ListedNames | None) -> None:
    if name_list is not None and not hasattr(name_list, "types_of"):
        raise TypeError("name_list takes an onoma.NameList, such as NameList(types) or NameList.read(path)")


def first_choices(probabilities: NDArray[np.float32]) -> NDArray[np.intp]:
    """The likeliest column of each row, or -1 for a row of zeros."""
    best: NDArray[np.intp] = probabilities.argmax(axis=1)
    best[(best == 0) & (probabilities[:, 0] == 0)] = -1
    return best


class Ranker:
    def __init__(
        self,
        classes: Sequence[str],
        top: int,
        types: Sequence[str] | None,
        min_confidence: float,
        mix: TypeMix | None = None,
    ) -> None:
        if top < 1:
            raise OptionError(f"top is {top}: it must be 1 or more")
        if not 0 <= min_confidence <= 1:
            raise OptionError(f"min_confidence is {min_confidence}: it must be from 0 to 1")
        if isinstance(types, str):
            types = types.split(",")
        self._allowed = list(range(len(classes))) if types is None else select(classes, types)
        self._ruled_out = sorted(set(range(len(classes))).difference(self._allowed))
        self._junk = [at for at in self._ruled_out if classes[at].upper() == OTHER]
        labels = [classes[at] for at in self._allowed]
        self._labels = np.array([*labels, None], object)
        self._coarse = np.array([coarse(label) for label in labels], object)
        self._family = families(labels)
        if mix is not None and list(mix.weights) != labels:
            raise OptionError("this mix is of other types: estimate it with the same model and `types`")
        self._weights = None if mix is None else np.array(list(mix.weights.values()), np.float32)
        self._is_attested = np.isin(self._coarse, () if mix is None else mix.attested)
        divided = {coarse(classes[at]) for at in self._ruled_out}
        self._is_coarse_allowed = np.array([coarse(label) not in divided for label in classes])
        self._min_confidence = min_confidence
        self.top = min(top, len(labels))

    def __call__(self, probabilities: NDArray[np.float32], is_coarse: NDArray[np.bool_]) -> Ranking:
        """`is_coarse` marks the names that were taught a coarse type. They get it if it is allowed."""
        if is_coarse.any():
            is_coarse = is_coarse & self._is_coarse_allowed[probabilities.argmax(axis=1)]
        probabilities = self._among_allowed(probabilities)
        if self._weights is not None:
            probabilities = reweighted(probabilities, self._weights, self._family, self._is_attested)
        if self.top == 1:
            order = probabilities.argmax(axis=1)[:, None]
        else:
            order = np.argsort(-probabilities, axis=1, kind="stable")[:, : self.top]
        confidences = np.take_along_axis(probabilities, order, axis=1)
        unanswered = confidences[:, 0] == 0
        order[unanswered], confidences[unanswered] = -1, np.nan
        ranking = Ranking(self._labels[order], confidences)
        unsure = np.flatnonzero((confidences[:, 0] < self._min_confidence) | (is_coarse & ~unanswered))
        if len(unsure):
            self._fall_back(ranking, unsure, order[:, 0], probabilities)
        return ranking

    def estimate_mix(self, probabilities: NDArray[np.float32], of_probes: NDArray[np.float32]) -> TypeMix:
        """Of the allowed types alone."""
        return estimate_mix(
            self._among_allowed(probabilities), self._among_allowed(of_probes), self._labels[:-1].tolist()
        )

    def _among_allowed(self, probabilities: NDArray[np.float32]) -> NDArray[np.float32]:
        """A user may know that a column holds no places, but not that it holds no junk: that gets zeros."""
        if not self._ruled_out:
            return probabilities
        allowed, ruled_out, junk = (
            probabilities.take(columns, axis=1) for columns in (self._allowed, self._ruled_out, self._junk)
        )
        fitting, is_no_name = allowed.sum(axis=1), junk.sum(axis=1)
        weight = np.minimum(is_no_name / _LIKELY_JUNK, 1)
        total = fitting + weight * is_no_name + _RULED_OUT_WEIGHT * (ruled_out.sum(axis=1) - is_no_name)
        allowed /= np.maximum(total, np.finfo(np.float32).tiny)[:, None]
        allowed[(is_no_name >= _LIKELY_JUNK) & (is_no_name > _JUNK_ODDS * fitting)] = 0
        return allowed

    def _fall_back(
        self,
        ranking: Ranking,
        unsure: NDArray[np.intp],
        best: NDArray[np.intp],
        probabilities: NDArray[np.float32],
    ) -> None:
        is_kin = self._family == self._family[best[unsure], None]
        confidences = np.minimum((probabilities[unsure] * is_kin).sum(axis=1), 1)
        reached = confidences >= self._min_confidence
        ranking.types[unsure, 0] = np.where(reached, self._coarse[best[unsure]], self._labels[-1:])
        ranking.confidences[unsure, 0] = np.where(reached, confidences, np.nan)
