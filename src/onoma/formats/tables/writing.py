"""Writing a table in any format."""

from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import polars as pl

from onoma.errors import InputError, Option, OptionError, Remedy
from onoma.formats.extensions import FORMAT_OF_EXTENSION, TEXT_FORMATS, extension, is_gzip
from onoma.formats.formulas import guarded
from onoma.formats.output import open_output
from onoma.formats.tables import delimited, json_lines
from onoma.formats.tables.table import Batch, Table


def choose_output_format(path: str | Path | None, requested: str | None = None) -> str | None:
    """The format that a file name or the user asks for; None if neither does."""
    if path is None or not (suffix := extension(path)):
        return requested
    implied = FORMAT_OF_EXTENSION.get(suffix)
    if implied and requested and implied != requested:
        remedy = Remedy("rename it, or {}", Option("output_format", None))
        raise OptionError(f"{path} is named as {implied}, but the format is {requested}", remedy)
    if implied and implied not in TEXT_FORMATS and is_gzip(path):
        raise OptionError(f"{path}: {implied} is compressed already; leave out .gz")
    if not (chosen := implied or requested or (suffix == ".txt" and "tsv")):
        remedy = Remedy("or {}", Option("output_format"))
        raise OptionError(f"{path}: end the name in one of {', '.join(FORMAT_OF_EXTENSION)}", remedy)
    return chosen


def write_table(table: Table, path: str | Path | None, output_format: str | None = None) -> None:
    """Write to a file, whole or not at all, or to standard output for None.

    If neither the extension nor `output_format` settles it, a text table keeps its format and others
    become CSV.
    """
    chosen = choose_output_format(path, output_format)
    chosen = chosen or (table.format if table.format in TEXT_FORMATS else "csv")
    if path is not None and chosen == "xlsx" and has_macros(table) != (extension(path) == ".xlsm"):
        problem, ending = ("has macros", ".xlsm") if has_macros(table) else ("has no macros", ".xlsx")
        raise InputError(f"{table.name} {problem}: end the name of {path} in {ending}")
    with open_output(path) as stream:
        write_stream(table, stream, chosen)


def write_frame(frame: pl.DataFrame, path: str | Path | None, output_format: str | None = None) -> None:
    """A table of onoma's own making, by default as CSV. None of its text can run as a formula."""
    chosen = choose_output_format(path, output_format) or "csv"
    batch = Batch(guarded(frame, chosen).get_columns(), range(1, len(frame) + 1))
    write_table(Table("the result", chosen, frame.columns, [batch]), path, chosen)


def has_macros(table: Table) -> bool:
    """Excel opens such a workbook only under the extension xlsm, and no other under that."""
    return table.format == "xlsx" and table.original is not None and table.original.has_macros


def write_stream(table: Table, stream: BinaryIO, table_format: str) -> None:
    """In the format that it was read from, a table comes back as the same file with its added columns."""
    if table_format != table.format:
        table.refuse_if_sparse()
        table = replace(table, original=None)
    match table_format:
        case "csv" | "tsv":
            delimited.write(table, stream, table_format)
        case "jsonl":
            json_lines.write(table, stream)
        case "parquet":
            from onoma.formats.tables import parquet

            parquet.write(table, stream)
        case "xlsx" if table.original is not None:
            from onoma.formats.tables import xlsx_editor

            xlsx_editor.write(table, stream)
        case "xlsx":
            from onoma.formats.tables import xlsx_writer

            xlsx_writer.write(table, stream)
        case _:
            raise InputError(f"unknown table format {table_format!r}")
