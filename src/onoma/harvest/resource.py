"""Reading labelled names in batches, since a harvest can be larger than memory."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from onoma.formats.layout import DETECTED, Layout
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
