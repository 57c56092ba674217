"""Taking new columns into a sheet's filter or Excel table, or sorting would part them from their rows."""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import fromstring

from openpyxl.worksheet.cell_range import CellRange

from onoma.formats.tables.workbook import column_letters, escape
from onoma.formats.tables.xlsx_reader import TablePlace

_FILTER = re.compile(rb"""<(?:\w+:)?autoFilter\s[^>]*?\bref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_RANGE = re.compile(rb"""(<(?:\w+:)?(?:table|autoFilter|sortState)\s[^>]*?\bref=["'][A-Z]+\d+:)[A-Z]+""")
_QUOTE = "(?:'|&apos;)?"
_COLUMN_COUNT = re.compile(rb"""(<(?:\w+:)?tableColumns\s+count=["'])\d+""")
_COLUMNS_END = re.compile(rb"</(\w+:)?tableColumns>")


class Widened(NamedTuple):
    parts: dict[str, bytes]
    """The parts of the workbook that have changed."""
    total_rows: list[int]
    """An Excel table's own row of totals, which is no place for an answer."""
    left_apart: list[str]
    """The Excel tables that could not take the columns."""


def widen(place: TablePlace, sheet: bytes, columns: range, headings: Sequence[str]) -> Widened:
    widened, last = Widened({place.sheet.part: sheet}, [], []), column_letters(columns[-1]).encode()
    after_rows = max(sheet.rfind(b"sheetData>"), 0)
    found = _FILTER.search(sheet, after_rows)
    if found and _holds_header(area := CellRange(found[1].decode()), place) and area.max_col < columns[-1]:
        widened.parts[place.sheet.part] = sheet[:after_rows] + _RANGE.sub(
            rb"\g<1>" + last, sheet[after_rows:]
        )
        widened.parts[place.workbook.main_part] = _with_filter_name(place, area, last)
    for part in place.workbook.table_parts(place.sheet):
        table = fromstring(xml := place.workbook.archive.read(part))
        area = CellRange(table.attrib["ref"])
        if table.get("headerRowCount") == "0" or area.min_row != place.header_row:
            continue
        # A table has a heading in every column, and one that a query fills has no others.
        if not _holds_header(area, place) or area.max_col + 1 != columns[0] or table.get("tableType"):
            widened.left_apart.append(table.get("displayName", area.coord))
            continue
        widened.parts[part] = _with_columns(_RANGE.sub(rb"\g<1>" + last, xml), headings)
        if int(table.get("totalsRowCount", 0)):
            widened.total_rows.append(area.max_row)
    return widened


def _with_filter_name(place: TablePlace, area: CellRange, last: bytes) -> bytes:
    """LibreOffice takes a filter's range from a hidden name of the workbook."""
    title = re.escape(html.escape(place.sheet.title.replace("'", "''"), quote=False))
    left, right = column_letters(area.min_col), column_letters(area.max_col)
    top, bottom = area.min_row, area.max_row
    name = rf"(_FilterDatabase[^>]*>{_QUOTE}{title}{_QUOTE}!\${left}\${top}:\$){right}(?=\${bottom}<)"
    return re.sub(name.encode(), rb"\g<1>" + last, place.workbook.archive.read(place.workbook.main_part))


def _with_columns(table: bytes, headings: Sequence[str]) -> bytes:
    numbers = [int(column.attrib["id"]) for column in fromstring(table).iterfind("{*}tableColumns/*")]
    names = (escape(heading).replace('"', "&quot;").replace("\n", "_x000a_") for heading in headings)
    new = [
        f'tableColumn id="{at}" name="{name}"/>'.encode() for at, name in enumerate(names, max(numbers) + 1)
    ]
    table = _COLUMN_COUNT.sub(rb"\g<1>%d" % (len(numbers) + len(new)), table)
    return _COLUMNS_END.sub(lambda end: b"".join(b"<" + (end[1] or b"") + tag for tag in new) + end[0], table)


def _holds_header(area: CellRange, place: TablePlace) -> bool:
    is_wide_enough = area.min_col <= place.first_headed and area.max_col >= place.last_headed
    return area.min_row == place.header_row and is_wide_enough
