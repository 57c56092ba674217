"""Writing a new Excel workbook, in which no text becomes a formula, a link or a number."""

import math
import re
import shutil
from collections.abc import Callable, Iterable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl

from onoma.errors import InputError, MissingExtraError
from onoma.formats.tables.cells import SpelledFloat, cell_text, cell_values, text_column
from onoma.formats.tables.table import Batch, Table
from onoma.formats.tables.workbook import MAX_CELL_UNITS, MAX_COLUMNS, MAX_ROWS, Blanks, FilledSheet

try:
    import xlsxwriter  # type: ignore[import-untyped]
    from xlsxwriter.exceptions import FileCreateError  # type: ignore[import-untyped]
except ImportError:
    raise MissingExtraError("Writing xlsx", "excel") from None

_LONGEST_TITLE = 31
_EXACT_DIGITS = 15
_CHAINED_ESCAPES = re.compile(r"_x\w{4}_x\w{4}_")
_REMEDY = "write CSV or Parquet instead"
_TIME_FORMATS = {
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


def write(table: Table, stream: BinaryIO) -> None:
    batches = _batches_within_limits(table)
    rows = (row for batch in batches for row in zip(*map(cell_values, batch.all_columns), strict=True))
    whole = chain(table.titles, [table.header], rows)
    numbered = ((number, enumerate(row, 1)) for number, row in enumerate(whole, 1))
    write_sheets([("Sheet1", numbered, Blanks({}, set(), set()))], stream, table.name)


def write_sheets(sheets: Iterable[FilledSheet], stream: BinaryIO, name: str) -> None:
    with TemporaryDirectory(prefix="onoma-") as folder:
        path = Path(folder, "whole.xlsx")
        workbook = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        style = cache(lambda number_format: workbook.add_format({"num_format": number_format}))
        for title, rows, blanks in sheets:
            sheet = workbook.add_worksheet(
                _free_title(title, [other.name for other in workbook.worksheets()])
            )
            for column in blanks.hidden:
                sheet.set_column(column - 1, column - 1, options={"hidden": True})
            for number, cells in rows:
                if number in blanks.hidden_rows:
                    sheet.set_row(number - 1, options={"hidden": True})
                for column, value in cells:
                    if value not in (None, "") and _write_cell(sheet, number - 1, column - 1, value, style):
                        raise InputError(f"{name}: xlsx cannot hold a cell of row {number}; {_REMEDY}")
        try:
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None
        with path.open("rb") as finished:
            shutil.copyfileobj(finished, stream)


def _free_title(title: str, taken: Iterable[str]) -> str:
    """One that Excel allows."""
    title = re.sub(r"[\[\]:*?/\\]", "", title)[:_LONGEST_TITLE].strip("'") or "Sheet"
    numbered = (f"{title[: _LONGEST_TITLE - 5]} {number}" for number in count(2))
    lowered = set(map(str.lower, taken))
    return next(candidate for candidate in chain([title], numbered) if candidate.lower() not in lowered)


def _batches_within_limits(table: Table) -> list[Batch]:
    """Check everything first: writing is slow, and a refusal should not wait for it."""
    if len(table.header) > MAX_COLUMNS:
        raise InputError(f"{table.name}: xlsx holds at most {MAX_COLUMNS:,} columns; {_REMEDY}")
    too_long = (
        f"an xlsx cell holds at most {MAX_CELL_UNITS:,} characters, an emoji counting as two; {_REMEDY}"
    )
    if (_units(text_column(list(table.header))) > MAX_CELL_UNITS).any():
        raise InputError(f"{table.name}, header: {too_long}")
    batches, rows = [], 1 + len(table.titles)
    for batch in table.batches:
        rows += len(batch)
        if rows > MAX_ROWS:
            raise InputError(f"{table.name}: xlsx holds at most {MAX_ROWS:,} rows with the header; {_REMEDY}")
        for heading, column in zip(table.header, batch.all_columns, strict=True):
            oversized = (_units(text_column(column)) > MAX_CELL_UNITS).arg_true()
            if len(oversized):
                raise InputError(
                    f"{table.name}, line {batch.lines[oversized[0]]}, column {heading!r}: {too_long}"
                )
        batches.append(batch)
    return batches


def _units(texts: pl.Series) -> pl.Series:
    """Excel counts UTF-16 units, of which an emoji has two."""
    return texts.str.len_chars() + texts.str.count_matches(r"[\x{10000}-\x{10FFFF}]")


def _write_cell(sheet: Any, row: int, position: int, value: Any, style: Callable[[str], Any]) -> Any:
    """Something true, such as XlsxWriter's status, if the whole value was not written."""
    if isinstance(value, bool):
        return sheet.write_boolean(row, position, value)
    if _is_exact_number(value):  # XlsxWriter would round a plain float to 16 digits
        return sheet.write_number(row, position, SpelledFloat(str(value)))
    if _is_excel_time(value):
        return sheet.write_datetime(row, position, value, style(_TIME_FORMATS[type(value)]))
    text = cell_text(value).encode(errors="backslashreplace").decode()
    if _CHAINED_ESCAPES.search(text):  # XlsxWriter would escape only the first, so each is cut in two runs
        has_controls = re.search("[\0-\x08\x0b-\x1f\ufffe\uffff]", text)  # in runs it escapes these twice
        return has_controls or sheet.write_rich_string(row, position, *re.split("(?<=_)(?=x)", text))
    return sheet.write_string(row, position, text)


def _is_exact_number(value: Any) -> bool:
    """Excel would round a long identifier, which is therefore written as text."""
    if isinstance(value, int | Decimal):
        return len(Decimal(value).as_tuple().digits) <= _EXACT_DIGITS
    return isinstance(value, float) and math.isfinite(value)


def _is_excel_time(value: Any) -> bool:
    """Excel has no time zones and no years before 1900."""
    return (
        type(value) in _TIME_FORMATS
        and getattr(value, "tzinfo", None) is None
        and getattr(value, "year", 1900) >= 1900
    )
