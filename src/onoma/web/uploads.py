"""Opening an uploaded table in memory, unless it would unpack to far more than its size suggests."""

import io
import warnings
import zipfile
from contextlib import closing, suppress
from typing import IO
from xml.parsers import expat

import openpyxl
from openpyxl.utils.cell import coordinate_to_tuple

from onoma.errors import InputError
from onoma.formats.tables import Table, delimited, xlsx_reader
from onoma.formats.tables.table import Source
from onoma.formats.tables.xlsx_writer import MAX_ROWS
from onoma.web import limits
from onoma.web.messages import Upload

_NAME = "The file"
_REMEDY = "onoma classify -i FILE takes larger tables"


def open_upload(upload: Upload) -> tuple[Table, list[str]]:
    """The table, and the filled sheets of its workbook."""
    if upload.format == "xlsx":
        sheets = _filled_sheets(upload.file)
        sheet = next(iter(sheets), None) if upload.sheet is None else upload.sheet
        return xlsx_reader.read(_source(upload, sheet)), sheets
    if upload.file.startswith(b"\x1f\x8b"):
        raise InputError(f"{_NAME} is compressed with gzip: unpack it first")
    source = _source(upload, None)
    table = delimited.read(source, upload.format, source.blocks())
    _check_size(max(upload.file.count(b"\n"), upload.file.count(b"\r")), len(table.header))
    return table, []


def _source(upload: Upload, sheet: str | None) -> Source:
    return Source(io.BufferedReader(io.BytesIO(upload.file)), _NAME, ["name"], upload.encoding, sheet)


def _check_size(rows: int, columns: int) -> None:
    """Short rows are filled up as they are read, so a small file can stand for a huge table."""
    if columns > limits.COLUMNS or rows * columns > limits.CELLS:
        raise InputError(
            f"{_NAME} reaches row {rows:,} and column {columns:,}, and the limits are "
            f"{limits.COLUMNS:,} columns and {limits.CELLS:,} cells; {_REMEDY}"
        )


def _filled_sheets(file: bytes) -> list[str]:
    try:
        _check_workbook(file)
        with (
            warnings.catch_warnings(action="ignore"),  # they may quote cells
            closing(openpyxl.load_workbook(io.BytesIO(file), read_only=True, data_only=True)) as workbook,
        ):
            visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            return [sheet.title for sheet in visible if any(map(any, sheet.iter_rows(values_only=True)))]
    except InputError:
        raise
    except Exception:  # whatever the zip and XML readers raise
        raise InputError(f"{_NAME} is not an xlsx workbook, or is damaged or cut off") from None


def _check_workbook(file: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_BYTES:
            raise InputError(f"{_NAME} unpacks to over {limits.UNPACKED_BYTES:,} bytes; {_REMEDY}")
        for part in archive.infolist():
            with archive.open(part) as stream, suppress(expat.ExpatError):  # not every part is XML
                _check_size(*_extent(stream))


def _extent(part: IO[bytes]) -> tuple[int, int]:
    """The last filled row and column of a sheet. Its stated dimensions may be wrong, and openpyxl is slow."""
    row = column = rows = columns = 0

    def enter(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, rows, columns
        match tag.partition("/spreadsheetml/2006/main ")[2]:
            case "row":
                row, column = int(attributes.get("r", row + 1)), 0
                if row > MAX_ROWS:
                    raise ValueError("no sheet has such a row")
            case "c":
                column = coordinate_to_tuple(attributes["r"])[1] if "r" in attributes else column + 1
            case "v" | "is":
                rows, columns = max(rows, row), max(columns, column)

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = enter
    parser.ParseFile(part)
    return rows, columns
