"""Opening a table of any format."""

import io
import shutil
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile

import polars as pl

from onoma.errors import InputError, InputWarning
from onoma.formats.extensions import FORMAT_OF_INPUT, OTHER_SPREADSHEETS, extension
from onoma.formats.files import open_input, source_name
from onoma.formats.tables import delimited, json_lines, lines, parquet
from onoma.formats.tables.header import count_wanted
from onoma.formats.tables.table import Batch, Source, Table

_LONGEST_HEADER = 100_000
_MOST_NOTICES = 5
_NEED_SEEKING = ("jsonl", "parquet", "xlsx")


@contextmanager
def open_table(
    path: str | Path,
    columns: Sequence[str] = (),
    *,
    default_column: str = "name",
    input_format: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Iterator[Table]:
    """Open a file, or standard input for "-", to read it in batches.

    `columns`, or else `default_column`, are the headings that the caller will look for: they identify the
    header row and the sheet. Without a format or a known extension, the input is CSV if `columns` are
    given or its first line is a header, and else plain lines under the heading `default_column`.
    """
    name = source_name(path)
    if input_format is None and extension(path) in OTHER_SPREADSHEETS:
        raise InputError(f"{name}: this kind of spreadsheet cannot be read; save it as xlsx or CSV")
    table_format = input_format or FORMAT_OF_INPUT.get(extension(path), "csv" if columns else None)
    if sheet is not None and table_format != "xlsx":
        raise InputError(f"{name} has no sheets: --sheet is for xlsx")
    with ExitStack() as stack:
        stream = stack.enter_context(open_input(path))
        if table_format in _NEED_SEEKING and not stream.seekable():
            copy = stack.enter_context(TemporaryFile())
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            stream = stack.enter_context(io.BufferedReader(io.FileIO(copy.fileno(), closefd=False)))
        source = Source(stream, name, columns or [default_column], encoding, sheet, is_required=bool(columns))
        table = _read(source, table_format)
        yield replace(table, batches=_at_least_one_batch(table))
    for notice in source.notices[:_MOST_NOTICES]:
        warnings.warn(notice, InputWarning, stacklevel=1)


def _read(source: Source, table_format: str | None) -> Table:
    match table_format:
        case None:
            first = next(blocks := source.blocks(), "")
            own_format, blocks = _format_of_header(first, source), chain(filter(None, [first]), blocks)
            return delimited.read(source, own_format, blocks) if own_format else lines.read(source, blocks)
        case "lines":
            return lines.read(source, source.blocks())
        case "csv" | "tsv":
            return delimited.read(source, table_format, source.blocks())
        case "jsonl":
            return json_lines.read(source)
        case "parquet":
            return parquet.read(source)
        case "xlsx":
            from onoma.formats.tables import xlsx_reader

            return xlsx_reader.read(source)
    raise InputError(f"unknown table format {table_format!r}")


def _format_of_header(text: str, source: Source) -> str | None:
    """A table comes through a pipe, or from Excel as .txt, with nothing but its header to show what it is."""
    line = text[:_LONGEST_HEADER].partition("\n")[0].partition("\r")[0]
    for separator, table_format in (("\t", "tsv"), (";", "csv"), (",", "csv")):
        cells = [cell.strip('"') for cell in line.split(separator)]
        # "Name, given name" may head a plain list.
        if len(cells) > 1 and f"{separator} " not in line and count_wanted(cells, source.wanted):
            return table_format
    if "\t" in line.strip():
        source.notices.append(
            f"{source.name}: each line is read whole, tabs and all; for a table, give --column"
        )
    return None


def _at_least_one_batch(table: Table) -> Iterator[Batch]:
    batches = iter(table.batches)
    yield next(batches, Batch([pl.Series(dtype=pl.String) for _ in table.header], []))
    yield from batches


def read_columns(
    path: str | Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> pl.DataFrame:
    """What `column_batches` gives, for a whole table."""
    with open_table(path, required, encoding=encoding, sheet=sheet) as table:
        return pl.concat(frame for frame, _ in column_batches(table, required, optional))


def column_batches(
    table: Table, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[tuple[pl.DataFrame, float | None]]:
    """Some columns as strings with `line`, the line or row on which each row starts; and the share read.

    An empty cell is null, and a row with nothing in these columns is left out. An optional column that
    the table lacks is absent.
    """
    positions = {heading: table.require_column(heading) for heading in required}
    positions |= {heading: at for heading in optional if (at := table.find_column(heading)) is not None}
    cells = pl.col(*positions)
    for batch in table.batches:
        frame = pl.DataFrame({heading: batch.text(at) for heading, at in positions.items()})
        frame = frame.with_columns(
            pl.when(cells != "").then(cells), line=pl.Series(batch.lines, dtype=pl.Int64)
        )
        yield frame.filter(pl.any_horizontal(cells.is_not_null())), batch.share_read
