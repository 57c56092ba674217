"""Scoring any column a batch at a time, on several threads."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onoma.columns import as_texts, overlong_rows
from onoma.names.papers.preprocessing import with_zero_digits
from onoma.running import workers

Score = Callable[[Sequence[str | None]], NDArray[np.float32]]
Store = Callable[[slice, NDArray[np.float32]], None]
_BATCH = 4096


def score_batches(
    cells: list[Any], score: Score, store: Store, *, zero_digits: bool, threads: int | None
) -> None:
    """`store` takes each batch's rows and scores, which are zeros for a name past the limit."""

    def scored(names: list[Any]) -> NDArray[np.float32]:
        scores = score(with_zero_digits(names) if zero_digits else names)
        scores[overlong_rows(names)] = 0
        return scores

    def answer(start: int) -> None:
        rows = slice(start, start + _BATCH)
        try:
            scores = scored(cells[rows])
        except TypeError:  # looking first would slow the usual case, in which all are strings
            scores = scored(as_texts(cells[rows]))
        store(rows, scores)

    starts = range(0, len(cells), _BATCH)
    with workers(threads, len(starts)) as each:
        list(each(answer, starts))
