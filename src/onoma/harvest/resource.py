"""Reading labelled names in batches, since a harvest can be larger than memory."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from onoma.errors import InputError
from onoma.formats.files import source_name
from onoma.formats.tables import open_table
from onoma.names.labels import respelt
from onoma.running import Report, no_report

UNKNOWN_LANGUAGE = "und"


def read_resource(
    paths: Sequence[str | Path], encoding: str = "utf-8", report: Report = no_report
) -> Iterator[pl.DataFrame]:
    """`name`, `type` and `lang`. Types that differ only in case take the first spelling."""
    spellings: dict[str, str] = {}
    for path in paths:
        count = 0
        for rows in _batches(path, encoding, report):
            labels = rows["type"].unique(maintain_order=True).to_list()
            count += len(rows)
            yield rows.with_columns(pl.col("type").replace(respelt(labels, spellings)))
        if not count:
            raise InputError(f"{source_name(path)} has no labelled names")


def _batches(path: str | Path, encoding: str, report: Report) -> Iterator[pl.DataFrame]:
    with open_table(path, ("name", "type"), encoding=encoding) as table:
        positions = {heading: table.require_column(heading) for heading in ("name", "type")}
        language = table.find_column("lang")
        for batch in table.batches:
            report(f"Reading {table.name}", int(1000 * (batch.share_read or 0)), 1000)
            rows = pl.DataFrame({heading: batch.text(at) for heading, at in positions.items()})
            rows = rows.with_columns(lang=pl.lit("") if language is None else batch.text(language))
            rows = rows.select(pl.all().fill_null("").str.strip_chars())
            untyped = ((rows["name"] != "") & (rows["type"] == "")).arg_true()
            if len(untyped):
                raise InputError(f"{table.name}, line {batch.lines[untyped[0]]}: the name has no type")
            if len(rows := rows.filter(pl.col("name") != "")):
                yield rows.with_columns(pl.col("lang").str.to_lowercase().replace("", UNKNOWN_LANGUAGE))
