"""Parquet."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import polars as pl

from onoma.errors import InputError
from onoma.formats.tables.cells import typed_column
from onoma.formats.tables.header import distinct_headings
from onoma.formats.tables.table import Batch, Source, Table

_BATCH_ROWS = 250_000


def read(source: Source) -> Table:
    with _damage_explained(source):
        scan = pl.scan_parquet(source.stream)
        header = scan.collect_schema().names()
        rows = scan.select(pl.len()).collect().item()
    return Table(source.name, "parquet", header, _batches(source, scan, rows))


def _batches(source: Source, scan: pl.LazyFrame, rows: int) -> Iterator[Batch]:
    for start in range(0, max(rows, 1), _BATCH_ROWS):  # a file without rows still has types to pass on
        with _damage_explained(source):
            frame = scan.slice(start, _BATCH_ROWS).collect()
        end = start + frame.height
        yield Batch(frame.get_columns(), range(start + 1, end + 1), end / max(rows, 1))


@contextmanager
def _damage_explained(source: Source) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        detail = str(error).partition("\n")[0]
        raise InputError(
            f"{source.name} is not a Parquet file, or is damaged or cut off ({detail})"
        ) from None


def write(table: Table, stream: BinaryIO) -> None:
    headings = distinct_headings(table.header)
    # Polars cannot append to a Parquet file, but it can join many into one without loading them.
    with TemporaryDirectory(prefix="onoma-") as folder:
        parts = []
        try:
            for number, batch in enumerate(table.batches):
                part = Path(folder, f"{number}.parquet")
                columns = map(typed_column, batch.all_columns)
                pl.DataFrame(dict(zip(headings, columns, strict=True))).write_parquet(part, compression="lz4")
                parts.append(pl.scan_parquet(part, glob=False))
            whole = Path(folder, "whole.parquet")
            pl.concat(_with_common_types(parts)).sink_parquet(whole)
        except pl.exceptions.PolarsError as error:  # this is how Polars reports a full disk
            raise OSError(errno.EIO, str(error).partition("\n")[0], folder) from None
        with whole.open("rb") as finished:
            shutil.copyfileobj(finished, stream)


def _with_common_types(parts: list[pl.LazyFrame]) -> list[pl.LazyFrame]:
    """Batches of JSON Lines or xlsx may disagree on the type of a column."""
    schemas = [part.collect_schema() for part in parts]
    common: dict[str, pl.DataType] = {}
    for heading in schemas[0]:
        dtypes = {schema[heading] for schema in schemas} - {pl.Null()} or {pl.Null()}
        if len(dtypes) > 1:
            dtypes = {pl.Float64() if all(dtype.is_numeric() for dtype in dtypes) else pl.String()}
        common[heading] = dtypes.pop()
    return [part.cast(pl.Schema(common)) for part in parts]
