"""A resource by type, language and ambiguity, as in Tables 1 to 3 of Jacquet et al. (2019)."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from onoma.harvest.grouping import grouped_by_name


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
