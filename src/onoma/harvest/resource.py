"""A resource of labelled names: reading it in batches, since it can be larger than memory, and counting it.

The counts are those of Tables 1 to 3 of Jacquet et al. (2019).
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from onoma.formats.layout import DETECTED, Layout
from onoma.harvest.grouping import grouped_by_name
from onoma.labels import respelt
from onoma.names.labelled import NO_LANGUAGE, labelled_batches
from onoma.running import Report, no_report


def read_resource(
    paths: Sequence[str | Path], layout: Layout = DETECTED, report: Report = no_report
) -> Iterator[pl.DataFrame]:
    """`name`, `type` and `lang`. Types that differ only in case take the first spelling."""
    spellings: dict[str, str] = {}
    for path in paths:
        for rows in labelled_batches(path, layout, report):
            yield rows.select(
                pl.col("name").str.strip_chars(),
                pl.col("type").replace(respelt(rows["type"].unique(maintain_order=True), spellings)),
                pl.col("lang").str.to_lowercase().fill_null(NO_LANGUAGE),
            )


@dataclass
class Statistics:
    """An entry is a distinct name in one language. It is ambiguous if it has several types there."""

    rows: int = 0
    entries: int = 0
    words: int = 0
    most_types: int = 0
    by_type: Counter[str] = field(default_factory=Counter)
    by_language: Counter[str] = field(default_factory=Counter)
    ambiguities: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    """A name for each type and each ambiguity."""


def describe(frames: Iterable[pl.DataFrame]) -> Statistics:
    statistics = Statistics()
    for rows in grouped_by_name(frames):
        typed = rows.unique(["name", "lang", "type"], maintain_order=True)
        entries = typed.group_by("name", "lang", maintain_order=True).agg("type")
        ambiguous = entries.filter(pl.col("type").list.len() > 1)
        ambiguous = ambiguous.with_columns(pl.col("type").list.sort().list.join("/"))
        statistics.rows += len(rows)
        statistics.entries += len(entries)
        statistics.words += int(entries["name"].str.count_matches(r"\S+").sum())
        most_types = entries.select(pl.col("type").list.len().max()).item()
        statistics.most_types = max(statistics.most_types, most_types)
        statistics.by_language.update(dict(entries["lang"].value_counts().sort("lang").iter_rows()))
        for counts, names in ((statistics.by_type, typed), (statistics.ambiguities, ambiguous)):
            by_type = names.group_by("type").agg(pl.len(), pl.first("name")).sort("type")
            for label, count, name in by_type.iter_rows():
                counts[label] += count
                statistics.examples.setdefault(label, name)
    return statistics
