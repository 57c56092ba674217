"""Adding columns to the user's own workbook.

A library that loads and saves a workbook drops what it does not model, such as charts and the saved values of
formulas. So the new cells are put into the sheet's XML, its filter is widened, and all else is copied.
"""

import re
import shutil
from collections.abc import Mapping, Sequence
from tempfile import TemporaryFile
from typing import IO, Any, BinaryIO
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from onoma.errors import InputError, InputWarning
from onoma.formats.tables.cells import cell_text
from onoma.formats.tables.table import Table
from onoma.formats.tables.workbook import (
    MAX_COLUMNS,
    column_letters,
    column_number,
    damage_explained,
    escape,
    row_number,
)
from onoma.formats.tables.xlsx_filters import widen
from onoma.formats.tables.xlsx_reader import TablePlace

_DIMENSION = re.compile(rb"""(<(?:\w+:)?dimension\s+ref=["'][A-Z]+\d+)(?::([A-Z]+)(\d+))?""")


def write(table: Table, stream: BinaryIO) -> None:
    place: TablePlace = table.original
    headings = table.header[len(place.columns) :]
    added: dict[int, Sequence[Any]] = {place.header_row: headings} if place.header_row else {}
    for batch in table.batches:
        rows = zip(batch.lines, *(column.to_list() for column in batch.added), strict=True)
        added.update((line, values) for line, *values in rows if any(value is not None for value in values))
    columns = _free_columns(place, len(headings), table.name)
    archive = place.workbook.archive
    with damage_explained(table.name):
        xml = archive.read(place.sheet.part)
        if b"\0" in xml[:4]:
            raise InputError(f"{table.name} is stored in UTF-16: open it in a spreadsheet and save it")
        widened = widen(place, xml, columns, headings)
    for row in widened.total_rows:
        added.pop(row, None)
    xml = _with_dimension(widened.parts.pop(place.sheet.part), columns, max(added, default=1))
    # In a file of its own, since Excel does not open every zip file that was written to a pipe.
    with TemporaryFile() as whole:
        with ZipFile(whole, "w") as copy:
            for part in archive.infolist():
                entry = ZipInfo(part.filename, part.date_time)
                entry.compress_type = ZIP_DEFLATED
                if part.filename == place.sheet.part:
                    with copy.open(entry, "w", force_zip64=len(xml) > 10**9) as sheet:
                        _SheetEditor(xml, sheet, added, columns, place.header_row).run()
                    continue
                with damage_explained(table.name):
                    content = widened.parts.get(part.filename) or archive.read(part)
                copy.writestr(entry, content)
        whole.seek(0)
        shutil.copyfileobj(whole, stream)
    notices = [
        f"the table {name!r} cannot take the new columns in; sort whole rows, not the table"
        for name in widened.left_apart
    ]
    if place.hidden.intersection(columns):
        notices.append(f"the new columns start at {column_letters(columns[0])}, and are hidden")
    if any(name.startswith("_xmlsignatures/") for name in archive.namelist()):
        notices.append("its digital signature does not hold for the copy with new columns")
    table.notices.extend(InputWarning(f"{table.name}: {notice}") for notice in notices)


def _free_columns(place: TablePlace, count: int, name: str) -> range:
    """The first after the last heading that are empty all the way down, and if possible are shown."""
    for unfit in (place.taken | place.hidden, place.taken):
        for start in range(place.last_headed + 1, MAX_COLUMNS + 2 - count):
            if unfit.isdisjoint(columns := range(start, start + count)):
                return columns
    raise InputError(f"{name} has no room for {count} more columns: write CSV or Parquet instead")


def _with_dimension(xml: bytes, columns: range, last_row: int) -> bytes:
    """Some readers, such as openpyxl, leave out what lies beyond the size that a sheet states."""

    def widened(match: re.Match[bytes]) -> bytes:
        column = max(column_number((match[2] or b"A").decode(), 0), columns.stop - 1)
        return match[1] + f":{column_letters(column)}{max(int(match[3] or 1), last_row)}".encode()

    return _DIMENSION.sub(widened, xml, count=1)


class _SheetEditor:
    """Copies a sheet, with new cells in place of the stretch of each row, often empty, where they belong."""

    def __init__(
        self,
        xml: bytes,
        output: IO[bytes],
        added: Mapping[int, Sequence[Any]],
        columns: range,
        header_row: int | None,
    ) -> None:
        self._xml, self._added, self._columns, self._header_row = xml, added, columns, header_row
        self._output, self._copied = output, 0
        self._row = self._column = 0
        self._start: int | None = None
        self._end: int | None = None
        self._style: str | None = None
        self._path: list[str] = []
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._enter, self._leave

    def run(self) -> None:
        self._parser.Parse(self._xml, True)
        self._output.write(self._xml[self._copied :])

    def _enter(self, tag: str, attributes: dict[str, str]) -> None:
        self._path.append(tag.rpartition(":")[2])
        match self._path:
            case [_, "sheetData", "row", child]:
                self._column = (
                    column_number(attributes.get("r"), self._column) if child == "c" else MAX_COLUMNS + 1
                )
                if self._column < self._columns.start:
                    self._style = attributes.get("s")
                elif self._start is None:
                    self._start = self._parser.CurrentByteIndex
                if self._column >= self._columns.stop and self._end is None:
                    self._end = self._parser.CurrentByteIndex
            case [_, "sheetData", "row"]:
                self._row, self._column = row_number(attributes.get("r"), self._row), 0
                self._start = self._end = self._style = None

    def _leave(self, tag: str) -> None:
        if self._path.pop() == "row" and self._path[1:] == ["sheetData"] and self._row in self._added:
            here = self._parser.CurrentByteIndex
            cells = zip(self._columns, self._added[self._row], strict=True)
            xml = "".join(self._cell(tag.removesuffix("row"), column, value) for column, value in cells)
            before, self._copied = self._xml[self._copied : self._start or here], self._end or here
            self._output.write(before + xml.encode("ascii", "xmlcharrefreplace"))

    def _cell(self, prefix: str, column: int, value: Any) -> str:
        """A heading looks like the one before it."""
        style = f' s="{int(self._style)}"' if self._style and self._row == self._header_row else ""
        kind, content = "n", "" if value is None else f"<{prefix}v>{value}</{prefix}v>"
        if not isinstance(value, float | int | None):
            text = f'<{prefix}t xml:space="preserve">{escape(cell_text(value))}</{prefix}t>'
            kind, content = "inlineStr", f"<{prefix}is>{text}</{prefix}is>"
        return f'<{prefix}c r="{column_letters(column)}{self._row}"{style} t="{kind}">{content}</{prefix}c>'
