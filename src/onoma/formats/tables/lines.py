"""Plain lines: one column and no header."""

from collections.abc import Iterator

import polars as pl

from onoma.formats.tables.table import Batch, Source, Table


def read(source: Source, blocks: Iterator[str]) -> Table:
    return Table(source.name, "lines", source.wanted[:1], _batches(source, blocks))


def _batches(source: Source, blocks: Iterator[str]) -> Iterator[Batch]:
    line = 1
    for block in blocks:
        text = block.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
        cells = pl.Series(text.split("\n"), dtype=pl.String)
        yield Batch([cells], range(line, line + len(cells)), source.share_read())
        line += len(cells)
