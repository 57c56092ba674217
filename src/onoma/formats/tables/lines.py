"""Plain lines: one column and no header."""

from collections.abc import Iterator
from itertools import chain

import polars as pl

from onoma.formats.files import split_lines
from onoma.formats.tables.table import Batch, Source, Table
from onoma.formats.tables.texts import TextPart, row_parts, whole_line


def read(source: Source, blocks: Iterator[str]) -> Table:
    return Table(source.name, "lines", source.wanted[:1], _batches(source, blocks), text_parts=_text_parts)


def _text_parts(_: Table, source: Source) -> Iterator[TextPart]:
    return row_parts(map(whole_line, chain.from_iterable(map(split_lines, source.blocks()))))


def _batches(source: Source, blocks: Iterator[str]) -> Iterator[Batch]:
    line = 1
    for block in blocks:
        text = block.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
        cells = pl.Series(text.split("\n"), dtype=pl.String)
        yield Batch([cells], range(line, line + len(cells)), source.share_read())
        line += len(cells)
