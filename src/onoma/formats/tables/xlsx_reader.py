"""Reading one sheet of an Excel workbook."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from itertools import islice
from typing import Any

from onoma.errors import InputError, MissingExtraError
from onoma.formats.tables.cells import cell_text, transpose
from onoma.formats.tables.header import SAMPLE_ROWS, count_wanted, matching_columns
from onoma.formats.tables.table import Batch, Source, Table

try:
    import openpyxl
    from openpyxl.styles.numbers import is_datetime
    from openpyxl.utils.escape import unescape
except ImportError:
    raise MissingExtraError("Reading xlsx", "excel") from None


def read(source: Source) -> Table:
    """The sheet comes as one batch: its last row may be its widest, and Excel bounds its length."""
    try:
        with warnings.catch_warnings(action="ignore"):  # they concern styles and drawings, not cells
            workbook = openpyxl.load_workbook(source.stream, read_only=True, data_only=True)
            with closing(workbook):
                sheet, start = _choose_sheet(workbook, source)
                every_row = _rows(sheet)
                titles = [list(map(cell_text, row)) for row, _ in islice(every_row, start)]
                rows, formats = zip(*every_row, strict=True)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(
            f"{source.name} is not an xlsx workbook, or is damaged or cut off ({error})"
        ) from None
    width = max(map(len, rows))
    end = max(index for index, row in enumerate(rows) if row) + 1
    header = [cell_text(column[0]) for column in transpose(rows[:1], width)]
    source.check_titles(titles, header, start + 1)
    batch = Batch(
        transpose(rows[1:end], width),
        range(start + 2, start + end + 1),
        number_formats=transpose(formats[1:end], width, "General"),
    )
    return Table(source.name, "xlsx", header, [batch])


def _choose_sheet(workbook: openpyxl.Workbook, source: Source) -> tuple[Any, int]:
    """The sheet that the user named or the only one that fits, and the index of its header row."""
    titles = [sheet.title for sheet in workbook.worksheets]
    listing = "its sheets are " + ", ".join(map(repr, titles))
    if source.sheet is None:
        sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    elif not (sheets := [workbook.worksheets[index] for index in matching_columns(titles, source.sheet)]):
        raise InputError(f"{source.name} has no sheet {source.sheet!r}; {listing}")
    filled, fitting = [], []
    for sheet in sheets:
        sample = [list(map(cell_text, values)) for values, _ in islice(_rows(sheet), SAMPLE_ROWS)]
        if (start := source.find_header(sample)) is not None:
            filled.append((sheet, start))
            if count_wanted(sample[start], source.wanted) == len(source.wanted):
                fitting.append((sheet, start))
    if not filled:
        raise InputError(f"{source.name}: the sheet is empty, and a table needs a header row")
    if len(fitting or filled) > 1:
        headings = " and ".join(map(repr, source.wanted))
        problem = f"{len(fitting)} sheets have" if fitting else "no sheet has"
        raise InputError(f"{source.name}: {problem} {headings} in the header; choose with --sheet; {listing}")
    if len(filled) > 1 and not source.is_required:
        source.notices.append(f"{source.name}: only the sheet {fitting[0][0].title!r} is read; {listing}")
    return (fitting or filled)[0]


def _rows(sheet: Any) -> Iterator[tuple[list[Any], list[str]]]:
    """Each row's values and number formats, up to its last filled cell."""
    sheet.reset_dimensions()  # some programs state a wrong size, which would cut the sheet short
    for row in sheet.iter_rows():
        cells = list(row)
        while cells and cells[-1].value is None:
            cells.pop()
        yield list(map(_value, cells)), [cell.number_format or "General" for cell in cells]


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return unescape(value)  # Excel stores a carriage return as _x000D_
    if isinstance(value, datetime) and value.time() == time() and is_datetime(cell.number_format) == "date":
        return value.date()
    return value
