"""Counting entities by type, and the hypernyms that no type claims."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from onoma.harvest.hierarchy import Hierarchy
from onoma.harvest.store import read_part
from onoma.running import Report

UNCLAIMED_LISTED = 1000


@dataclass(frozen=True)
class EntityCounts:
    typed: int
    by_type: Counter[str]
    unclaimed: pl.DataFrame
    """The commonest first: `hypernym`, `label`, `entities`, how many are `untyped`, and an `example`."""


def hypernyms_of(entities: pl.DataFrame) -> pl.DataFrame:
    """`row` and `class`, as a hierarchy takes them."""
    pairs = entities.select(pl.col("hypernyms").alias("class")).with_row_index("row").explode("class")
    return pairs.drop_nulls().unique(maintain_order=True)


def count_entities(parts: Sequence[Path], hierarchy: Hierarchy, report: Report) -> EntityCounts:
    typed = 0
    by_type: Counter[str] = Counter()
    tallies: list[pl.DataFrame] = []
    for done, part in enumerate(parts):
        report("Counting types", done, len(parts))
        entities = read_part(part, "hypernyms", "label")
        hypernyms = hypernyms_of(entities)
        types = hierarchy.types_of(hypernyms)
        typed += types["row"].n_unique()
        by_type.update(dict(types["type"].value_counts().iter_rows()))
        unclaimed = hierarchy.unclaimed(hypernyms)
        mentions = unclaimed.select(
            hypernym="class",
            entities=pl.lit(1, pl.Int64),
            untyped=pl.col("row").is_in(types["row"].implode()).not_().cast(pl.Int64),
            example=entities["label"].gather(unclaimed["row"]),
        )
        tally = pl.concat([*tallies, mentions]).group_by("hypernym")
        tallies = [tally.agg(pl.sum("entities", "untyped"), pl.col("example").drop_nulls().first())]
    commonest = tallies[0].sort("entities", "hypernym", descending=[True, False]).head(UNCLAIMED_LISTED)
    return EntityCounts(typed, by_type, _with_labels(commonest, parts))


def _with_labels(commonest: pl.DataFrame, parts: Sequence[Path]) -> pl.DataFrame:
    wanted = pl.col("entity").is_in(commonest["hypernym"].implode())
    labels = {
        entity: label
        for part in parts
        for entity, label in read_part(part, "entity", "label").filter(wanted).rows()
    }
    column = pl.Series("label", map(labels.get, commonest["hypernym"]), pl.String)
    return commonest.insert_column(1, column)
