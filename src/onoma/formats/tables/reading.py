"""Opening a table of any format."""

import io
import re
import shutil
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile

import polars as pl

from onoma.errors import InputError, InputWarning, Option, Remedy
from onoma.formats.extensions import FORMAT_OF_INPUT, OTHER_SPREADSHEETS, extension
from onoma.formats.files import open_input, source_name
from onoma.formats.layout import DETECTED, Layout
from onoma.formats.tables import delimited, json_lines, lines
from onoma.formats.tables.cells import LazyColumns
from onoma.formats.tables.header import count_wanted
from onoma.formats.tables.table import Batch, Source, Table

_LONGEST_HEADER = 100_000
_MOST_NOTICES = 5
_NEED_SEEKING = ("json", "jsonl", "parquet", "xlsx")


@contextmanager
def open_table(
    path: str | Path,
    columns: Sequence[str] = (),
    *,
    default_column: str = "name",
    input_format: str | None = None,
    layout: Layout = DETECTED,
    whole: bool = False,
    rewinds: bool = False,
) -> Iterator[Table]:
    """Open a file, or standard input for "-", to read it in batches.

    `columns`, or else `default_column`, are the headings that the caller will look for: they identify the
    header row and the sheet. Without a format or a known extension, the input is CSV if `columns` or
    `layout` describe a table or its first line is a header, and else plain lines under `default_column`.

    A `whole` table gives no batches, but `text_rows` and `write_texts`, as often as they are called. Without
    `columns` it needs no header, and gives all the text of the file. One that `rewinds` can be given to
    `read_again`. For both, a pipe is kept on disk.
    """
    with open_source(path, columns, default_column, input_format, layout, rewinds=whole or rewinds) as source:
        if whole:
            source.is_whole, source.format = True, source.format or "delimited"
        table = read_table(source)
        if whole and columns:
            source.chosen = sorted(table.choose_columns(columns))
            # A row with a cell too many has its text under the wrong heading, and is refused here.
            for _ in table.batches if table.format in ("csv", "tsv") else ():
                pass
        yield replace(table, batches=()) if whole else table


def read_again(table: Table) -> Table:
    """Start anew on a table that was opened with `rewinds`."""
    assert table.source
    table.source.rewind()
    table.notices.clear()
    return read_table(table.source)


@contextmanager
def open_source(
    path: str | Path,
    columns: Sequence[str],
    default_column: str,
    input_format: str | None,
    layout: Layout,
    *,
    rewinds: bool = False,
) -> Iterator[Source]:
    """Open the input of `open_table`, and settle its format as far as that can be done without reading."""
    name = source_name(path)
    if input_format is None and extension(path) in OTHER_SPREADSHEETS:
        raise InputError(f"{name}: this kind of spreadsheet cannot be read; save it as xlsx or CSV")
    if Path(path).is_dir() and any(Path(path).glob("part-*")):
        raise InputError(f"{name} is a folder of parts: give each part in turn, or use onoma in Spark")
    is_described = bool(columns) or layout.describes_table
    table_format = input_format or FORMAT_OF_INPUT.get(extension(path), "delimited" if is_described else None)
    with ExitStack() as stack:
        stream = stack.enter_context(open_input(path))
        if (rewinds or table_format in _NEED_SEEKING) and not stream.seekable():
            copy = stack.enter_context(TemporaryFile())
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            stream = stack.enter_context(io.BufferedReader(io.FileIO(copy.fileno(), closefd=False)))
        source = Source(
            stream, name, columns or [default_column], layout, table_format, is_required=bool(columns)
        )
        source.start = stream.tell() if stream.seekable() else 0
        if table_format == "json":
            source.format = json_lines.format_of(source)
        yield source
    for notice in source.notices[:_MOST_NOTICES]:
        warnings.warn(notice, stacklevel=1)


def read_table(source: Source) -> Table:
    if source.needs_header:
        _check_layout(source)
    table, has_header = _read(source), not source.layout.no_header
    batches = _at_least_one_batch(table)
    return replace(table, batches=batches, has_header=has_header, notices=source.notices, source=source)


def _check_layout(source: Source) -> None:
    layout, table_format = source.layout, source.format
    if layout.sheet is not None and table_format != "xlsx":
        raise InputError(
            f"{source.name} has no sheets", Remedy("{}, which is for xlsx", Option("sheet", None))
        )
    if layout.separator is not None and table_format in _NEED_SEEKING:
        remedy = Remedy("{}, which is for CSV and TSV", Option("separator", None))
        raise InputError(f"{source.name} has no separator", remedy)
    if (layout.header_row or layout.no_header) and table_format in ("json", "jsonl", "parquet"):
        given = Option("no_header" if layout.no_header else "header_row", None)
        raise InputError(f"{source.name} names its own columns", Remedy("{}", given))


def _read(source: Source) -> Table:
    match source.format:
        case None:
            first = next(blocks := source.blocks(), "")
            reader = delimited.read if _starts_with_header(first, source) else lines.read
            return reader(source, chain(filter(None, [first]), blocks))
        case "csv" | "tsv" | "delimited":
            return delimited.read(source, source.blocks())
        case "lines":
            return lines.read(source, source.blocks())
        case "json" | "jsonl":
            return json_lines.read(source)
        case "parquet":
            from onoma.formats.tables import parquet

            return parquet.read(source)
        case "xlsx":
            from onoma.formats.tables import xlsx_reader

            return xlsx_reader.read(source)
    raise InputError(f"unknown table format {source.format!r}")


def _starts_with_header(text: str, source: Source) -> bool:
    """A table comes through a pipe, or from Excel as .txt, with nothing but its header to show what it is."""
    line = text[:_LONGEST_HEADER].partition("\n")[0].partition("\r")[0]
    for separator in "" if source.layout.no_header else "\t;,":
        cells = [cell.strip('"') for cell in line.split(separator)]
        # "Name, given name" may head a plain list.
        if len(cells) > 1 and f"{separator} " not in line and count_wanted(cells, source.wanted):
            return True
    if "\t" in line.strip():
        remedy = Remedy("for a table, {}", Option("columns"))
        source.notices.append(InputWarning(f"{source.name}: each line is read whole, tabs and all", remedy))
    elif re.search(r"\S[,;]\S.*[,;]\S", line):
        remedy = Remedy("if it is a table, {}", Option("columns"))
        source.notices.append(InputWarning(f"{source.name}: each line is read whole", remedy))
    return False


def _at_least_one_batch(table: Table) -> Iterator[Batch]:
    batches = iter(table.batches)
    yield next(batches, Batch(LazyColumns(len(table.header), lambda _: pl.Series(dtype=pl.String)), []))
    yield from batches


def read_columns(
    path: str | Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    layout: Layout = DETECTED,
) -> pl.DataFrame:
    """What `column_batches` gives, for a whole table."""
    with open_table(path, required, layout=layout) as table:
        return pl.concat(frame for frame, _ in column_batches(table, required, optional))


def column_batches(
    table: Table, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[tuple[pl.DataFrame, float | None]]:
    """Some columns as strings with `line`, the line or row on which each row starts; and the share read.

    An empty cell is null, and a row with nothing in these columns is left out. An optional column that
    the table lacks is absent. In a table with no header, the required columns are the first, in order.
    """
    known_as = required if table.has_header else [str(at + 1) for at in range(len(required))]
    positions = dict(zip(required, map(table.require_column, known_as), strict=True))
    positions |= {heading: at for heading in optional if (at := table.find_column(heading)) is not None}
    cells = pl.col(*positions)
    for batch in table.batches:
        frame = pl.DataFrame({heading: batch.text(at) for heading, at in positions.items()})
        frame = frame.with_columns(
            pl.when(cells != "").then(cells), line=pl.Series(batch.lines, dtype=pl.Int64)
        )
        yield frame.filter(pl.any_horizontal(cells.is_not_null())), batch.share_read
