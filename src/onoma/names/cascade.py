"""Asking the large model about the names that a name model doubts."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from onoma.columns import overlong_rows
from onoma.errors import InputError
from onoma.labels import coarse, usual_name
from onoma.names.batches import Score

if TYPE_CHECKING:
    from onoma.large.model import LargeModel

# Chosen on the dev names and lists, with benchmarks/large_model.py.
SURE = 0.95
FAST_WEIGHT, LARGE_WEIGHT = 0.4, 0.65


class Cascade:
    """Divides anew the probability of the types that the large model knows. A user's own keep theirs."""

    def __init__(self, model: "LargeModel", classes: Sequence[str]) -> None:
        self.model = model
        self._shared, self._members = _matched(tuple(classes), tuple(model.adapter.classes))

    def refining(self, score: Score, threads: int | None) -> Score:
        """Wrap a model's probabilities for one job, in which the large model reads each name once."""
        answers: dict[str, NDArray[np.float32]] = {}

        def refined(names: Sequence[str | None]) -> NDArray[np.float32]:
            probabilities = score(names)
            best = probabilities.max(axis=1)
            best[overlong_rows(list(names))] = 0
            rows = np.flatnonzero((best > 0) & (best < SURE)).tolist()
            doubted = [" ".join((names[row] or "").split()) for row in rows]
            new = [name for name in dict.fromkeys(doubted) if name not in answers]
            answers.update(zip(new, np.exp(self.model.name_scores(new, threads)), strict=True))
            if doubted:
                place = np.ix_(np.array(rows), self._shared)
                probabilities[place] = self._product(
                    probabilities[place], np.array([answers[name] for name in doubted])
                )
            return probabilities

        return refined

    def _product(self, fast: NDArray[np.float32], large: NDArray[np.float32]) -> NDArray[np.float32]:
        product = fast**FAST_WEIGHT * np.einsum("ij,kj->ik", large, self._members) ** LARGE_WEIGHT
        totals = np.maximum(product.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
        return np.asarray(product / totals * fast.sum(axis=1, keepdims=True), np.float32)


@lru_cache(maxsize=8)
def _matched(
    classes: tuple[str, ...], known: tuple[str, ...]
) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """Find the classes that the large model knows, and mark for each the `known` types that it stands for."""
    members = np.array([[usual_name(label) in (fine, coarse(fine)) for fine in known] for label in classes])
    shared = np.flatnonzero(members.any(axis=1))
    if len(shared) < 2:
        raise InputError(
            f"the large model knows only onoma's own types, and this model has {', '.join(classes)}"
        )
    return shared, members[shared].astype(np.float32)
