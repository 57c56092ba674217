"""Choosing entities to test on, so that neither they nor their names are in training."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from onoma.names.papers.preprocessing import folded_names

_Hashes = NDArray[np.uint64]


class HeldOut:
    """The drawn entities, less those with a namesake in training. Only their hashes are in memory."""

    def __init__(self, frames: Callable[[], Iterator[pl.DataFrame]], is_drawn: pl.Expr) -> None:
        drawn = pl.concat([_pairs(rows.filter(is_drawn)) for rows in frames()], rechunk=True)
        distinct_entities, entities = np.unique(drawn["entity"].to_numpy(), return_inverse=True)
        distinct_names, names = np.unique(drawn["name"].to_numpy(), return_inverse=True)
        is_name_trained = np.zeros(len(distinct_names), np.bool_)
        for rows in frames():
            found, places = _find(_pairs(rows.filter(~is_drawn))["name"].to_numpy(), distinct_names)
            is_name_trained[places[found]] = True
        # An entity that goes to training takes its other names there, and these may have namesakes too.
        is_trained = np.zeros(len(distinct_entities), np.bool_)
        while (moving := is_name_trained[names] & ~is_trained[entities]).any():
            is_trained[entities[moving]] = True
            is_name_trained[names[is_trained[entities]]] = True
        self._entities = distinct_entities[~is_trained]

    def side(self, rows: pl.DataFrame, *, is_held_out: bool) -> pl.DataFrame:
        found, _ = _find(rows["entity"].hash().to_numpy(), self._entities)
        return rows.filter(found == is_held_out)


def _pairs(rows: pl.DataFrame) -> pl.DataFrame:
    rows = rows.select("entity", "name").unique()
    return pl.DataFrame({"entity": rows["entity"].hash(), "name": folded_names(rows).hash()})


def _find(hashes: _Hashes, ordered: _Hashes) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
    """Whether each is there, and where."""
    places = np.searchsorted(ordered, hashes)
    return places < np.searchsorted(ordered, hashes, "right"), places
