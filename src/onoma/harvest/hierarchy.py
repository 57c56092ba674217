"""From the hypernyms of entities to their types, through the subclass graph."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from onoma.errors import InputError
from onoma.formats.files import source_name
from onoma.formats.layout import DETECTED, Layout
from onoma.formats.tables import read_columns
from onoma.harvest.definitions import Definitions

EDGES = pl.Schema({"class": pl.String(), "superclass": pl.String()})
_EXCLUDED = ""


def read_subclasses(path: str | Path, layout: Layout = DETECTED) -> pl.DataFrame:
    """A table with the columns `class` and `superclass`, as ids or as the addresses that SPARQL gives."""
    table = read_columns(path, EDGES.names(), layout=layout).select(EDGES.names())
    address = r"^<?https?://www\.wikidata\.org/entity/(Q\d+)>?$"
    edges = table.select(pl.all().str.strip_chars().str.replace(address, "$1")).drop_nulls()
    if edges.is_empty():
        raise InputError(f"{source_name(path)} has no row with both a class and a superclass")
    return edges


class Hierarchy:
    def __init__(self, definitions: Definitions, edges: pl.DataFrame, *, veto: bool = True) -> None:
        depth = definitions.max_depth
        # Each class with its types, or with the mark of exclusion.
        self._claims = _inherit({**definitions.positive, _EXCLUDED: definitions.exclude}, edges, depth)
        self._vetoes = self._claims.clear()
        for label, negative in definitions.negative.items():
            if veto and negative:
                # A type's own classes shield their subclasses from a negative hypernym further up.
                marked = _inherit({label: negative, _EXCLUDED: definitions.positive[label]}, edges, depth)
                self._vetoes = pl.concat([self._vetoes, marked.filter(pl.col("type") == label)])

    def types_of(self, hypernyms: pl.DataFrame) -> pl.DataFrame:
        """Takes `row` and `class`; gives `row` and `type`, in order."""
        claimed, vetoed = (_look_up(hypernyms, marks) for marks in (self._claims, self._vetoes))
        excluded = claimed.filter(pl.col("type") == _EXCLUDED)
        kept = claimed.join(excluded, on="row", how="anti").join(vetoed, on=["row", "type"], how="anti")
        return kept.sort("row", "type")

    def unclaimed(self, hypernyms: pl.DataFrame) -> pl.DataFrame:
        """The rows whose `class` is neither of a type nor excluded."""
        return hypernyms.join(_among(self._claims, hypernyms), on="class", how="anti", maintain_order="left")


def _among(marks: pl.DataFrame, hypernyms: pl.DataFrame) -> pl.DataFrame:
    """A part has few distinct hypernyms; this spares each join a table of all classes."""
    return marks.filter(pl.col("class").is_in(hypernyms["class"].unique().implode()))


def _look_up(hypernyms: pl.DataFrame, marks: pl.DataFrame) -> pl.DataFrame:
    return hypernyms.join(_among(marks, hypernyms), on="class").select("row", "type").unique()


def _inherit(lists: Mapping[str, Sequence[str]], edges: pl.DataFrame, depth: int) -> pl.DataFrame:
    """Each class with the keys of its nearest listed ancestors, within `depth` steps.

    A class is settled at its first visit, which ends cycles and lets no long chain overrule a short one.
    """
    pairs = [(hypernym, key) for key, hypernyms in lists.items() for hypernym in hypernyms]
    settled = frontier = pl.DataFrame(pairs, {"class": pl.String, "type": pl.String}, orient="row").unique()
    for _ in range(depth):
        above = frontier.rename({"class": "superclass"})
        below = edges.filter(pl.col("superclass").is_in(above["superclass"].implode()))
        reached = below.join(above, on="superclass").select("class", "type").unique()
        frontier = reached.join(settled, on="class", how="anti")
        if frontier.is_empty():
            break
        settled = pl.concat([settled, frontier])
    return settled
