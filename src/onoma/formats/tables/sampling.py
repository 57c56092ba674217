"""A sample of each column's cells, from all over a table, in seconds whatever its size."""

import csv
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from onoma.errors import InputWarning
from onoma.formats.extensions import is_gzip
from onoma.formats.layout import Layout
from onoma.formats.tables.reading import open_source, read_table
from onoma.formats.tables.table import Batch, Source, Table

_SAMPLE_CELLS = 2000  # of a column
_MOST_CELLS = 10_000_000
_MOST_BATCHES = 100  # a batch of text is a megabyte
_LARGE_BYTES = 8 << 20
_PIECES, _PIECE_BYTES = 256, 16 << 10
_PARTED_LINE = re.compile(rb"[^\r\n]*(\t|[,;|][^ \r\n])")  # "Berg, Anna" may open a plain list


class ColumnSample(NamedTuple):
    cells: pl.Series
    """Trimmed, none empty, and in random order."""
    filled: float
    """The share of the rows that are not empty."""


def sample_cells(table: Table) -> list[ColumnSample]:
    """The same every time. Of a long table, only the start is read, and a notice says so."""
    table.refuse_if_sparse()
    random, rows, filled = np.random.default_rng(0), 0, [0] * len(table.header)
    kept = [pl.DataFrame(schema={"cell": pl.String, "draw": pl.Float64})] * len(table.header)
    for count, batch in enumerate(table.batches):
        # A workbook is in memory already.
        if table.format != "xlsx" and (count >= _MOST_BATCHES or rows * len(kept) > _MOST_CELLS):
            table.notices.append(InputWarning(f"{table.name}: only the first {rows:,} rows were read"))
            break
        draws, rows = random.random(len(batch)), rows + len(batch)
        for at, sample in enumerate(kept):
            cells = pl.DataFrame({"cell": batch.text(at).str.strip_chars(), "draw": draws})
            cells = cells.filter(pl.col("cell") != "")
            kept[at] = pl.concat([sample, cells]).bottom_k(_SAMPLE_CELLS, by="draw")
            filled[at] += len(cells)
    pairs = zip(kept, filled, strict=True)
    return [ColumnSample(sample.sort("draw")["cell"], count / max(rows, 1)) for sample, count in pairs]


@contextmanager
def open_sampled(path: str | Path, *, input_format: str | None, layout: Layout) -> Iterator[Table]:
    """As `open_table`, but a large file gives only runs of rows, evenly spread from its start to its end."""
    with open_source(path, (), "name", input_format, layout) as source:
        if source.format is None and _PARTED_LINE.match(source.stream.peek()):
            source.format = "delimited"
        is_large = source.stream.seekable() and _size(source) > _LARGE_BYTES
        if source.format == "parquet":
            from onoma.formats.tables import parquet

            yield parquet.read(source, most_cells=_MOST_CELLS // 2)
        elif source.format == "jsonl" and (is_large or is_gzip(path)):  # its reader starts with a whole pass
            can_jump = not is_gzip(path) and _has_plain_line_ends(layout)
            blocks = _pieces(source) if can_jump else _first_blocks(source)
            yield read_table(_in_memory(source, blocks))
        else:
            table = read_table(source)
            can_jump = table.format in ("csv", "tsv", "lines") and not is_gzip(path)
            if is_large and can_jump and _has_plain_line_ends(layout):
                table = replace(table, batches=_spread_rows(source, table))
            yield table


def _size(source: Source) -> int:
    start, size = source.stream.tell(), source.stream.seek(0, os.SEEK_END)
    source.stream.seek(start)
    return size


def _has_plain_line_ends(layout: Layout) -> bool:
    """Not so in UTF-16, say. An unknown encoding is for the reader to refuse."""
    with suppress(LookupError):
        return "\n".encode(layout.encoding) == b"\n"
    return False


def _pieces(source: Source) -> Iterator[str]:
    """Whole lines, from places that are evenly spread over the file."""
    size, stream = _size(source), source.stream
    for piece in range(_PIECES):
        stream.seek(size * (2 * piece + 1) // (2 * _PIECES))
        stream.readline()
        yield b"".join(stream.readlines(_PIECE_BYTES)).decode(source.layout.encoding, errors="replace")


def _first_blocks(source: Source) -> Iterator[str]:
    yield from islice(blocks := source.blocks(), _LARGE_BYTES >> 20)
    if next(blocks, None):
        source.notices.append(
            InputWarning(f"{source.name}: only its first {_LARGE_BYTES >> 20} MB were read")
        )


def _in_memory(source: Source, blocks: Iterator[str]) -> Source:
    data = io.BytesIO("".join(blocks).encode())
    layout = replace(source.layout, encoding="utf-8")
    return Source(io.BufferedReader(data), f"a sample of {source.name}", source.wanted, layout, source.format)


def _spread_rows(source: Source, table: Table) -> Iterator[Batch]:
    """A piece may start or end within a quoted cell, so only rows of the table's width are taken."""
    width, batches = len(table.header), iter(table.batches)
    first, position = next(batches), source.stream.tell()
    rows: list[list[str]] = []
    for piece in _pieces(source):
        lines = io.StringIO(piece, newline="")
        if table.format == "lines":
            rows += ([line] for line in lines)
            continue
        with suppress(csv.Error):
            records = csv.reader(lines, delimiter=table.original.separator)
            if width == 1:
                rows += ([table.original.separator.join(record)] for record in records)
            else:
                rows += (record for record in records if len(record) == width)
    if len(rows) >= _PIECES:
        yield Batch(
            [pl.Series(cells, dtype=pl.String) for cells in zip(*rows, strict=True)], range(len(rows))
        )
    else:  # its rows are short of cells, or end in a bare CR
        source.stream.seek(position)
        yield first
        yield from batches
