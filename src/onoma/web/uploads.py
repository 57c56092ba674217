"""Opening an uploaded table in memory, unless it would unpack to far more than its size suggests."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import replace

from onoma.errors import InputError
from onoma.formats.layout import Layout
from onoma.formats.tables import Batch, Table
from onoma.formats.tables.reading import read_table
from onoma.formats.tables.table import Source
from onoma.formats.tables.workbook import Workbook, damage_explained
from onoma.formats.tables.xlsx_reader import filled_sheets
from onoma.web import limits
from onoma.web.messages import Upload

_NAME = "The file"
_REMEDY = "onoma classify -i FILE takes larger tables"


def sheets_of(upload: Upload) -> list[str]:
    """The filled sheets, if it is a workbook."""
    if upload.format != "xlsx":
        return []
    with damage_explained(_NAME), zipfile.ZipFile(io.BytesIO(upload.file)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_BYTES:
            raise InputError(f"{_NAME} unpacks to over {limits.UNPACKED_BYTES:,} bytes; {_REMEDY}")
    return filled_sheets(Workbook(io.BytesIO(upload.file), _NAME))


def open_upload(upload: Upload, sheets: list[str]) -> Table:
    """`sheets` are those of `sheets_of`."""
    if upload.file.startswith(b"\x1f\x8b"):
        raise InputError(f"{_NAME} is compressed with gzip: unpack it first")
    sheet = next(iter(sheets), None) if upload.sheet is None else upload.sheet
    layout = Layout(upload.encoding, sheet, upload.separator, upload.header_row, upload.no_header)
    table = read_table(
        Source(io.BufferedReader(io.BytesIO(upload.file)), _NAME, ["name"], layout), upload.format
    )
    _check_size(1, len(table.header))
    return replace(table, batches=_within_limits(table))


def _within_limits(table: Table) -> Iterator[Batch]:
    rows = 1
    for batch in table.batches:
        rows += len(batch)
        _check_size(rows, len(table.header))
        yield batch


def _check_size(rows: int, columns: int) -> None:
    """Short rows are filled up as they are read, so a small file can stand for a huge table."""
    if columns > limits.COLUMNS or rows * columns > limits.CELLS:
        raise InputError(
            f"{_NAME} reaches row {rows:,} and column {columns:,}, and the limits are "
            f"{limits.COLUMNS:,} columns and {limits.CELLS:,} cells; {_REMEDY}"
        )
