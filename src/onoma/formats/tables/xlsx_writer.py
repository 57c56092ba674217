"""Writing an Excel workbook of one sheet, in which no text becomes a formula, a link or a number."""

import math
import shutil
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from onoma.errors import InputError, MissingExtraError
from onoma.formats.tables.cells import SpelledFloat, cell_text, cell_values, text_column
from onoma.formats.tables.table import Batch, Table

try:
    import xlsxwriter  # type: ignore[import-untyped]
    from xlsxwriter.exceptions import FileCreateError  # type: ignore[import-untyped]
except ImportError:
    raise MissingExtraError("Writing xlsx", "excel") from None

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL_CHARACTERS = 32_767
_EXACT_DIGITS = 15
_REMEDY = "write CSV or Parquet instead"
_TIME_FORMATS = {
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


def write(table: Table, stream: BinaryIO) -> None:
    batches = _batches_within_limits(table)
    with TemporaryDirectory(prefix="onoma-") as folder:
        path = Path(folder, "whole.xlsx")
        workbook = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet = workbook.add_worksheet()
        style = cache(lambda number_format: workbook.add_format({"num_format": number_format}))
        for position, heading in enumerate(table.header):
            _write_cell(sheet, 0, position, heading, None, style)
        row = 0
        for batch in batches:
            formats = batch.number_formats
            for index, values in enumerate(zip(*map(cell_values, batch.all_columns), strict=True)):
                row += 1
                for position, value in enumerate(values):
                    number_format = formats[position][index] if position < len(formats) else None
                    _write_cell(sheet, row, position, value, number_format, style)
        try:
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None
        with path.open("rb") as finished:
            shutil.copyfileobj(finished, stream)


def _batches_within_limits(table: Table) -> list[Batch]:
    """Check everything first: writing is slow, and a refusal should not wait for it."""
    if len(table.header) > MAX_COLUMNS:
        raise InputError(f"{table.name}: xlsx holds at most {MAX_COLUMNS:,} columns; {_REMEDY}")
    too_long = f"an xlsx cell holds at most {MAX_CELL_CHARACTERS:,} characters; {_REMEDY}"
    if max(map(len, table.header)) > MAX_CELL_CHARACTERS:
        raise InputError(f"{table.name}, header: {too_long}")
    batches, rows = [], 1
    for batch in table.batches:
        rows += len(batch)
        if rows > MAX_ROWS:
            raise InputError(f"{table.name}: xlsx holds at most {MAX_ROWS:,} rows with the header; {_REMEDY}")
        for heading, column in zip(table.header, batch.all_columns, strict=True):
            oversized = (text_column(column).str.len_chars() > MAX_CELL_CHARACTERS).arg_true()
            if len(oversized):
                raise InputError(
                    f"{table.name}, line {batch.lines[oversized[0]]}, column {heading!r}: {too_long}"
                )
        batches.append(batch)
    return batches


def _write_cell(
    sheet: Any, row: int, position: int, value: Any, number_format: str | None, style: Callable[[str], Any]
) -> None:
    if value is None or value == "":
        return
    if isinstance(value, bool):
        sheet.write_boolean(row, position, value)
    elif _is_exact_number(value) or (number_format and isinstance(value, int)):
        # XlsxWriter would round a plain float to 16 digits.
        number = SpelledFloat(str(value))
        sheet.write_number(row, position, number, style(number_format or "General"))
    elif _is_excel_time(value):
        sheet.write_datetime(row, position, value, style(number_format or _TIME_FORMATS[type(value)]))
    else:
        text = cell_text(value).encode(errors="backslashreplace").decode()
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own XML
            sheet.write_rich_string(row, position, text[:1], text[1:2], text[2:])
        else:
            sheet.write_string(row, position, text)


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
