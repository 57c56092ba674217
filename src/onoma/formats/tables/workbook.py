"""The parts of an Excel workbook, and the filled cells of its sheets.

openpyxl's own rows would not do: they are padded to their last cell, give an empty cell for a formula with no
saved value, and are unescaped in part.
"""

import html
import posixpath
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, time
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from onoma.errors import InputError, MissingExtraError

try:
    from openpyxl.packaging.relationship import get_dependents
    from openpyxl.reader.workbook import WorkbookParser
    from openpyxl.styles import numbers
    from openpyxl.utils.cell import column_index_from_string, get_column_letter, range_boundaries
    from openpyxl.utils.datetime import from_excel, from_ISO8601
    from openpyxl.xml import constants
except ImportError:
    raise MissingExtraError("xlsx", "excel") from None

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL_UNITS = 32_767
_LEAST_SIZE_SHOWN = 0.5
# The built-in formats of Chinese, Japanese, Korean and Thai, which openpyxl lacks. In Chinese some of these
# dates are times, which are read as such since they have no day.
_LOCAL_FORMATS = {
    **dict.fromkeys([*range(27, 37), *range(50, 59), *range(71, 75), 81], "yyyy-mm-dd"),
    **dict.fromkeys([32, 33, 75, 76, 78, 80], "hh:mm:ss"),
    **{77: "yyyy-mm-dd hh:mm", 79: "[h]:mm:ss"},
}
_LITERAL = re.compile(r""""[^"]*"|[\\_*].|\[(?!h+\]|m+\]|s+\])[^\]]*\]|general|g/\w+|e[+-]""")
_MAIN = f"{{{constants.SHEET_MAIN_NS}}}"
_ROW, _CELL, _VALUE, _FORMULA, _TEXT, _RUN, _MERGE, _COLUMN = (
    _MAIN + tag for tag in ("row", "c", "v", "f", "t", "r", "mergeCell", "col")
)
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_NEEDS_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)|[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")

Row = dict[int, Any]
"""The filled cells by column, from 1."""


class UnsavedFormula(str):
    """A formula that no spreadsheet has worked out, as programs write them."""


class Sheet(NamedTuple):
    title: str
    part: str
    is_visible: bool


class Blanks(NamedTuple):
    """The columns and rows of a sheet that look empty, and are no place for new ones."""

    used_down_to: dict[int, int]
    """The last row with a merged cell, or with a formula that gives no text."""
    hidden: set[int]
    hidden_rows: set[int]


FilledSheet = tuple[str, Iterable[tuple[int, Iterable[tuple[int, Any]]]], Blanks]
"""A sheet to write: its title, its rows in order, and what is hidden. Rows and cells are numbered."""


@contextmanager
def damage_explained(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # the zip and XML readers raise all kinds
        raise InputError(
            f"{name} is not an xlsx workbook, or has a password, or is damaged or cut off ({error})"
        ) from None


class Workbook:
    def __init__(self, stream: IO[bytes], name: str) -> None:
        self.name = name
        with damage_explained(name), warnings.catch_warnings(action="ignore"):  # they do not concern cells
            self.archive = ZipFile(stream)
            listed = fromstring(self.archive.read(constants.ARC_CONTENT_TYPES)).iterfind("{*}Override")
            parts = {part.get("ContentType"): part.attrib["PartName"][1:] for part in listed}
            self.has_macros = constants.XLSM in parts
            self.main_part = parts.get(constants.XLSM) or parts.get(constants.XLSX, constants.ARC_WORKBOOK)
            parser = WorkbookParser(self.archive, self.main_part, keep_links=False)
            parser.parse()
            self._epoch = parser.wb.epoch
            self.sheets = [
                Sheet(unescape(sheet.name), relation.target, sheet.state in (None, "visible"))
                for sheet, relation in parser.find_sheets()
                if relation.Type.endswith("/worksheet")
            ]
            self._strings = self._shared_strings(parts.get(constants.SHARED_STRINGS))
            self._time_kinds = self._kinds_of_styles(parts.get(constants.STYLES_TYPE, constants.ARC_STYLE))
        if not self.sheets:
            raise InputError(f"{name} has no sheet that can be read: save it as an ordinary Excel workbook")

    def rows(self, sheet: Sheet, blanks: Blanks | None = None) -> Iterator[tuple[int, Row]]:
        """The rows that have a filled cell, with their numbers. `blanks` is filled in on the way."""
        number, blanks = 0, blanks or Blanks({}, set(), set())
        with damage_explained(self.name), self.archive.open(sheet.part) as part:
            for _, element in iterparse(part):
                if element.tag == _ROW:
                    number, column, row = row_number(element.get("r"), number), 0, {}
                    for cell in element.iter(_CELL):
                        column = column_number(cell.get("r"), column)
                        if len(cell) and (value := self._value(cell)) is not None:
                            row[column] = value
                        elif cell.get("t") == "str":
                            blanks.used_down_to[column] = number
                    if _is_hidden(element, "ht"):
                        blanks.hidden_rows.add(number)
                    element.clear()
                    if row:
                        yield number, row
                elif element.tag == _MERGE:
                    left, _, right, bottom = range_boundaries(element.attrib["ref"])
                    for column in range(left or 1, (right or 0) + 1):
                        blanks.used_down_to[column] = max(
                            blanks.used_down_to.get(column, 0), bottom or MAX_ROWS
                        )
                elif element.tag == _COLUMN and _is_hidden(element, "width"):
                    first, last = int(element.attrib["min"]), int(element.attrib["max"])
                    blanks.hidden.update(range(max(first, 1), min(last, MAX_COLUMNS) + 1))

    def table_parts(self, sheet: Sheet) -> list[str]:
        folder, name = posixpath.split(sheet.part)
        if (listing := f"{folder}/_rels/{name}.rels") not in self.archive.namelist():
            return []
        return [
            relation.target
            for relation in get_dependents(self.archive, listing)
            if relation.Type.endswith("/table")
        ]

    def _value(self, cell: Element) -> Any:
        kind, text = cell.get("t", "n"), cell.findtext(_VALUE)
        if kind == "inlineStr" and (inline := cell.find(_MAIN + "is")) is not None:
            return _rich_text(inline) or None
        if not text:
            formula = cell.find(_FORMULA)
            is_saved = formula is None or (kind == "str" and text is not None)
            return None if is_saved else UnsavedFormula("=" + (cell.findtext(_FORMULA) or ""))
        match kind:
            case "s":
                return self._strings[int(text)] or None
            case "n":
                number = float(text) if text.strip("-0123456789") else int(text)
                time_kind = self._time_kinds.get(int(cell.get("s") or 0))
                return self._time(number, time_kind) if time_kind else number
            case "b":
                return text.strip() in ("1", "true")
            case "d":
                return from_ISO8601(text)
        return unescape(text)

    def _time(self, number: float, kind: str) -> Any:
        with suppress(OverflowError, ValueError):  # a number that is no date stays a number
            value = from_excel(number, self._epoch, timedelta=kind == "duration")
            if kind == "date" and isinstance(value, datetime) and value.time() == time():
                return value.date()
            return value
        return number

    def _shared_strings(self, part: str | None) -> list[str]:
        strings = []
        if part in self.archive.namelist():
            with self.archive.open(part) as stream:
                for _, element in iterparse(stream):
                    if element.tag == _MAIN + "si":
                        strings.append(_rich_text(element))
                        element.clear()
        return strings

    def _kinds_of_styles(self, part: str) -> dict[int, str | None]:
        """A cell is a date or a time only by the way that it is shown."""
        if part not in self.archive.namelist():
            return {}
        styles = fromstring(self.archive.read(part))
        custom = styles.iterfind(f"{_MAIN}numFmts/*")
        codes = {
            **numbers.BUILTIN_FORMATS,
            **_LOCAL_FORMATS,
            **{int(n.attrib["numFmtId"]): n.get("formatCode", "") for n in custom},
        }
        kinds = {number: _time_kind(code) for number, code in codes.items()}
        shown = styles.iterfind(f"{_MAIN}cellXfs/*")
        return {at: kinds.get(int(style.get("numFmtId", 0))) for at, style in enumerate(shown)}


def _time_kind(code: str) -> str | None:
    """Tell by a number format whether it shows a date, a time, both or a duration."""
    if numbers.is_timedelta_format(code):
        return "duration"
    # An era and its year, or a day of the week, may be all that an East Asian date shows.
    bare = re.sub("g*e+|a{3,4}", "y", _LITERAL.sub("", code.lower()))
    return numbers.is_datetime(bare)


def _is_hidden(line: Element, size: str) -> bool:
    return line.get("hidden") in ("1", "true") or float(line.get(size) or 1) < _LEAST_SIZE_SHOWN


def row_number(stated: str | None, previous: int) -> int:
    number = int(float(stated)) if stated else previous + 1
    if not 0 < number <= MAX_ROWS:
        raise ValueError(f"no sheet has a row {number}")
    return number


def column_number(reference: str | None, previous: int) -> int:
    return column_index_from_string(reference.rstrip("0123456789")) if reference else previous + 1


def column_letters(number: int) -> str:
    return get_column_letter(number)


def _rich_text(element: Element) -> str:
    """Without its phonetic guides."""
    runs = (
        child if child.tag == _TEXT else child.find(_TEXT) for child in element if child.tag in (_TEXT, _RUN)
    )
    return "".join(unescape(run.text or "") for run in runs if run is not None)


def unescape(text: str) -> str:
    """Excel stores a carriage return as _x000D_, and a literal _x000D_ as _x005F_x000D_."""
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def escape(text: str) -> str:
    """A cell's text as XML."""
    return html.escape(_NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text), quote=False)
