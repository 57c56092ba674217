"""Labelled names as one kind of table: `name`, `type`, `lang` and `entity`, a row for each type."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from onoma.columns import MAX_NAME_CHARACTERS, as_list, as_texts, output_heading, overlong_notice
from onoma.errors import InputError, InputWarning
from onoma.formats.formulas import unguarded
from onoma.formats.layout import DETECTED, Layout
from onoma.formats.tables import Table, column_batches, open_table
from onoma.formats.tables.header import Field, columns_with_field
from onoma.labels import matching_rules, respelt
from onoma.running import Report, no_report

COLUMNS = ("name", "type", "lang", "entity")
ALIAS_COLUMNS = ("alias", "aliases")
ALIAS = r"[^;|\s](?:[^;|\n]*[^;|\s])?"  # one of those in a cell
NO_LANGUAGE = "und"  # wherever results are given by language
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")

RowFilter = Callable[[pl.DataFrame, str], pl.DataFrame]
"""Takes `_classified_rows` and their file's name, and gives those that count."""


def labelled_names(
    names: Iterable[Any],
    types: Iterable[Any],
    langs: Iterable[Any] | None = None,
    entities: Iterable[Any] | None = None,
) -> pl.DataFrame:
    """The table for columns in memory. An item of `types` may be a list of types."""
    given = zip(COLUMNS, (names, types, langs, entities), strict=True)
    columns = {heading: as_list(cells) for heading, cells in given if cells is not None}
    count = len(columns["name"])
    for heading, cells in columns.items():
        if len(cells) != count:
            raise InputError(f"there are {count:,} names but {len(cells):,} values for their {heading}")
    rows: Sequence[int] = range(count)
    if any(isinstance(labels, list | tuple | set) for labels in columns["type"]):
        pairs = [
            (row, label)
            for row, labels in enumerate(columns["type"])
            for label in ((sorted(labels) or [None]) if isinstance(labels, list | tuple | set) else [labels])
        ]
        rows = [row for row, _ in pairs]
        columns = {heading: [cells[row] for row in rows] for heading, cells in columns.items()}
        columns["type"] = [label for _, label in pairs]
    table = pl.DataFrame({heading: _text_series(cells) for heading, cells in columns.items()})
    return _checked(table.with_columns(line=pl.Series(rows, dtype=pl.Int64)), "item")


def read_labelled_names(
    paths: Sequence[str | Path],
    *,
    layout: Layout = DETECTED,
    row_filter: RowFilter | None = None,
    extras: Sequence[str] = (),
) -> pl.DataFrame:
    """Read files into one table. It also has the columns `extras`, which are null where a file lacks them."""
    rows = pl.concat(
        rows for path in paths for rows in labelled_batches(path, layout, no_report, row_filter, extras)
    )
    # Typed labels vary in case; the commonest spelling stands for all, unless the type is one of ours.
    languages = {code.casefold(): code for code in reversed(_commonest_first(rows["lang"]))}
    return rows.with_columns(
        pl.col("type").replace(respelt(_commonest_first(rows["type"]), {})),
        pl.col("lang").replace(matching_rules(languages, rows["lang"].drop_nulls().unique())),
    )


def labelled_batches(
    path: str | Path,
    layout: Layout,
    report: Report = no_report,
    row_filter: RowFilter | None = None,
    extras: Sequence[str] = (),
) -> Iterator[pl.DataFrame]:
    """Read one file in parts, none of them empty, with the types spelt as they are there.

    The file may also be what `classify` wrote, with or without `--review`. There, a type may be empty.
    """
    count = 0
    with open_table(path, ["name", Field("type")], layout=layout) as table:
        for batch, share in _typed_batches(table, row_filter, extras):
            report(f"Reading {table.name}", int(1000 * (share or 0)), 1000)
            if len(rows := _checked(batch, f"{table.name}, line", extras)):
                count += len(rows)
                yield rows
    if not count:
        raise InputError(f"{table.name} has no labelled names")


def _typed_batches(
    table: Table, row_filter: RowFilter | None, extras: Sequence[str]
) -> Iterator[tuple[pl.DataFrame, float | None]]:
    typed, is_labelled = columns_with_field(table.header, "type"), _has_columns(table, "name", "type")
    if is_labelled:  # a table's own "account" and "account_type" are no answers
        typed = [column for column in typed if _has_columns(table, output_heading(column, "confidence"))]
    if typed and is_labelled:
        raise InputError(
            f"{table.name} has types under both 'type' and {output_heading(typed[0], 'type')!r}: "
            "rename or remove the one that is not meant"
        )
    if typed:
        rows = _classified_rows(table, typed)
        yield (row_filter(rows, table.name) if row_filter and len(rows) else rows).drop_nulls("type"), 1
        return
    is_review = _has_columns(table, "confidence", "rows")
    for batch, share in column_batches(table, COLUMNS[:2], [*COLUMNS[2:], *extras]):
        batch = batch.with_columns(unguarded(pl.col("name")))
        yield batch.filter(pl.col("type").str.strip_chars() != "") if is_review else batch, share


def _has_columns(table: Table, *headings: str) -> bool:
    return all(table.find_column(heading) is not None for heading in headings)


def _classified_rows(table: Table, typed: list[str]) -> pl.DataFrame:
    """The distinct `column`, `name`, `type` and `confidence` in classify's output, each with its `line`."""
    typed = [column for column in typed if _has_columns(table, output_heading(column, "confidence"))] or typed
    fields = [output_heading(column, field) for column in typed for field in ("type", "confidence")]
    parts, distinct = [], ["column", "name", "type", "confidence"]
    for batch, _ in column_batches(table, typed, fields):
        absent = pl.Series([None] * len(batch), dtype=pl.String)
        for column in typed:
            label, confidence = (
                batch.get_column(output_heading(column, field), default=absent)
                for field in ("type", "confidence")
            )
            rows = batch.select(
                "line",
                column=pl.lit(column),
                name=batch[column],
                type=label.str.strip_chars().replace("", None),
                confidence=_as_probabilities(confidence),
            )
            parts.append(rows.drop_nulls("name").unique(distinct, keep="first", maintain_order=True))
    return pl.concat(parts).unique(distinct, keep="first", maintain_order=True)


def _as_probabilities(cells: pl.Series) -> pl.Series:
    """A spreadsheet may have saved 0.99 as 0,99 or 99%."""
    numbers = cells.str.replace_all(r"[\s%]", "").str.replace(",", ".").cast(pl.Float64, strict=False)
    return (numbers / 100).zip_with(cells.str.contains("%").fill_null(False), numbers)


def types_of(*tables: pl.DataFrame) -> list[str]:
    return sorted({label for table in tables for label in table["type"].unique()})


def relabelled(rows: pl.DataFrame, relabel: Mapping[str, str]) -> pl.DataFrame:
    """Rename types, in whichever case the rules name them, and drop the rows of those mapped to ""."""
    renamed = pl.col("type").replace(matching_rules(relabel, types_of(rows)))
    return rows.with_columns(renamed).filter(pl.col("type") != "")


def _commonest_first(cells: pl.Series) -> list[str]:
    counts = cells.drop_nulls().value_counts().sort("count", cells.name, descending=[True, False])
    return counts[cells.name].to_list()


def _text_series(cells: list[Any]) -> pl.Series:
    texts = [text and _LONE_SURROGATE.sub("\ufffd", text) for text in as_texts(cells)]
    return pl.Series(texts, dtype=pl.String)


def _checked(table: pl.DataFrame, place: str, extras: Sequence[str] = ()) -> pl.DataFrame:
    """Leave out the rows without a name, which teach nothing, and refuse a name without a type."""
    headings = [*COLUMNS, *extras]
    absent = [pl.lit(None, pl.String).alias(heading) for heading in headings if heading not in table.columns]
    table = table.with_columns(*absent).with_columns(
        pl.col("type", "lang", "entity").str.strip_chars().replace("", None)
    )
    table = table.filter(pl.col("name").str.strip_chars() != "")
    is_overlong = pl.col("name").str.len_chars() > MAX_NAME_CHARACTERS
    if len(lines := table.filter(is_overlong)["line"]):
        warnings.warn(
            overlong_notice(f"{place} {lines[0]}", len(lines), "left out"), InputWarning, stacklevel=4
        )
        table = table.filter(~is_overlong)
    untyped = table.filter(pl.col("type").is_null())
    if len(untyped):
        name, line = untyped.select("name", "line").row(0)
        raise InputError(f"{place} {line}: {name[:60]!r} has no type; give it one or remove it")
    return table.select(headings)
