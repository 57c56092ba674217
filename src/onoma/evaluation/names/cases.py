"""Labelled names as test cases: a case is a distinct name and language, with all of its true types."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray


@dataclass(frozen=True)
class Cases:
    names: list[str]
    langs: NDArray[np.object_]
    classes: list[str]
    truth: NDArray[np.bool_]  # a row for each case, a column for each class
    first: NDArray[np.intp]  # the true type that the data gives first, against which a mistake counts

    @classmethod
    def of(cls, rows: pl.DataFrame, classes: Sequence[str]) -> "Cases":
        """From rows of `name`, `lang` and `type`, whose types are all among `classes`."""
        label = pl.col("type").replace_strict(classes, range(len(classes)), return_dtype=pl.Int64)
        cases = rows.group_by("name", "lang", maintain_order=True).agg(label)
        truth = np.zeros((len(cases), len(classes)), bool)
        owners = np.repeat(np.arange(len(cases)), cases["type"].list.len().to_numpy())
        truth[owners, cases["type"].explode().to_numpy()] = True
        langs = np.array(cases["lang"].to_list(), object)
        return cls(
            cases["name"].to_list(), langs, list(classes), truth, cases["type"].list.first().to_numpy()
        )

    def is_right(self, answers: NDArray[np.intp]) -> NDArray[np.bool_]:
        return np.asarray(self.truth[np.arange(len(answers)), answers])
