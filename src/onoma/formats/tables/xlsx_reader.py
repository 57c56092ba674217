"""Reading the table on one sheet of an Excel workbook."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, BinaryIO

from onoma.errors import InputError, InputWarning, Option, Remedy
from onoma.formats.tables.cells import LazyColumns, cell_text
from onoma.formats.tables.header import SAMPLE_ROWS, Sample, count_wanted, matching_columns, possible_headers
from onoma.formats.tables.table import Batch, Source, Table, batch_slices, is_sparse
from onoma.formats.tables.texts import Change, TextCell, TextPart, least_text_number, text_of, walked_part
from onoma.formats.tables.workbook import (
    MAX_COLUMNS,
    Blanks,
    FilledSheet,
    Row,
    Sheet,
    UnsavedFormula,
    Workbook,
    column_letters,
)

# Further right, a column with nothing in it is only the way to a stray cell.
_KEPT_EMPTY_COLUMNS = 100
_TOP_ROWS = 5


@dataclass(frozen=True)
class TablePlace:
    """Where a table lies in its workbook."""

    workbook: Workbook
    sheet: Sheet
    header_row: int | None
    columns: Sequence[int]
    """The number of each of the table's columns in the sheet."""
    first_headed: int
    last_headed: int
    taken: set[int]
    """The columns in which the table's rows have something."""
    hidden: set[int]


def read(source: Source) -> Table:
    """The whole sheet is read first, since its last row may be its widest."""
    workbook = source.workbook or Workbook(source.stream, source.name)
    if not source.needs_header:
        visible = [sheet for sheet in workbook.sheets if sheet.is_visible]
        sheets = [_named_sheet(workbook, source.layout.sheet)] if source.layout.sheet else visible
        return _with_texts(Table(source.name, "xlsx", [], []), source, workbook, sheets)
    sheet = _choose_sheet(workbook, source)
    rows = dict(workbook.rows(sheet, blanks := Blanks({}, set(), set())))
    if not (sample := _sample(rows.items())):
        raise InputError(f"{source.name}: the sheet is empty, and a table needs a header row")
    header_row = None if source.layout.no_header else source.header_line(sample)
    if header_row is not None and header_row not in rows:
        raise InputError(f"{source.name}, line {header_row}: this line is empty: a table needs a header row")
    top = header_row or min(rows)
    rows = {number: row for number, row in rows.items() if number >= top}
    columns = _columns(rows.values())
    header = [cell_text(rows[top].get(column)) if header_row else str(column) for column in columns]
    taken = {column for column, last in blanks.used_down_to.items() if last >= top}.union(*rows.values())
    lines = range(top + bool(header_row), max(rows) + 1)
    table = Table(
        source.name,
        "xlsx",
        header,
        _batches(source.name, rows, lines, columns),
        TablePlace(
            workbook, sheet, header_row, columns, min(rows[top]), max(rows[top]), taken, blanks.hidden
        ),
        is_sparse=is_sparse(len(lines), len(columns), sum(map(len, rows.values()))),
    )
    return _with_texts(table, source, workbook, [sheet]) if source.is_whole else table


def _with_texts(table: Table, source: Source, workbook: Workbook, sheets: list[Sheet]) -> Table:
    """Let a table give the texts of `sheets`.

    They are written back with their values alone, since text also lingers in comments, caches and properties.
    """
    if left_out := [repr(sheet.title) for sheet in workbook.sheets if sheet not in sheets]:
        source.notices.append(InputWarning(f"{source.name}: left out the sheet {', '.join(left_out)}"))
    return replace(table, text_parts=partial(_text_parts, workbook, sheets), write_parts=_write_sheets)


def _text_parts(workbook: Workbook, sheets: list[Sheet], table: Table, source: Source) -> Iterator[TextPart]:
    place: TablePlace | None = table.original
    headings = dict(zip(place.columns, table.header, strict=True)) if place else {}
    chosen = {place.columns[at] for at in source.chosen} if place else None
    header_row = (place and place.header_row) or 0

    def edited(number: int, title: str, rows: dict[int, Row], blanks: Blanks, change: Change) -> FilledSheet:
        offset = number * (MAX_COLUMNS + 1)  # so that no two sheets share a column
        title = change(0, TextCell(offset, title, is_label=bool(place)))
        tops: dict[int, str] = {}  # the headings that announce IDs, where the header is not known
        for at, (line, row) in enumerate(rows.items(), 1):
            for column, value in row.items():
                _refuse_if_unsaved(value, source.name, line, column)
                is_wanted = chosen is None or column in chosen or line <= header_row
                heading = headings.get(column) or tops.get(column, "")
                if is_wanted and (text := text_of(value, heading)) is not None:
                    if at <= _TOP_ROWS and isinstance(value, str) and least_text_number(text) == 0:
                        tops[column] = text
                    cell = TextCell(headings.get(column, offset + column), text, line <= header_row)
                    row[column] = value if (new := change(at, cell)) == text else new
        return title, ((line, rows[line].items()) for line in sorted(rows)), blanks

    for number, sheet in enumerate(sheets, 1):
        rows = dict(workbook.rows(sheet, blanks := Blanks({}, set(), set())))
        yield walked_part(len(rows) + 1, partial(edited, number, sheet.title, rows, blanks))


def _write_sheets(sheets: Iterator[FilledSheet], stream: BinaryIO, name: str) -> None:
    from onoma.formats.tables.xlsx_writer import write_sheets  # reading needs no XlsxWriter

    write_sheets(sheets, stream, name)


def filled_sheets(workbook: Workbook) -> list[str]:
    """The visible ones first. One that is damaged is listed, and says so if it is chosen."""
    sheets = sorted(workbook.sheets, key=lambda sheet: not sheet.is_visible)
    return [sheet.title for sheet in sheets if _sample_or_damage(workbook, sheet) != {}]


def _batches(name: str, rows: dict[int, Row], lines: range, columns: Sequence[int]) -> Iterator[Batch]:
    def cells(batch_lines: range, position: int) -> list[Any]:
        column = columns[position]
        values = [rows[line].get(column) if line in rows else None for line in batch_lines]
        for line, value in zip(batch_lines, values, strict=True):
            _refuse_if_unsaved(value, name, line, column)
        return values

    for part in batch_slices(len(lines), len(columns)):
        share = min(part.stop / len(lines), 1)
        yield Batch(LazyColumns(len(columns), partial(cells, lines[part])), lines[part], share)


def _refuse_if_unsaved(value: Any, name: str, line: int, column: int) -> None:
    if isinstance(value, UnsavedFormula):
        raise InputError(
            f"{name}, cell {column_letters(column)}{line}: this formula has no saved value; "
            "open the workbook in a spreadsheet and save it"
        )


def _columns(rows: Iterable[Row]) -> list[int]:
    filled = set().union(*rows)
    near = max((column for column in filled if column <= _KEPT_EMPTY_COLUMNS), default=0)
    return sorted(filled.union(range(1, near)))


def _sample(rows: Iterable[tuple[int, Row]]) -> Sample:
    filled = ((number, row) for number, row in rows if any(cell_text(cell).strip() for cell in row.values()))
    first = dict(islice(filled, SAMPLE_ROWS))
    columns = _columns(first.values())
    return {number: [cell_text(row.get(column)) for column in columns] for number, row in first.items()}


def _sample_or_damage(workbook: Workbook, sheet: Sheet) -> Sample | None:
    try:
        return _sample(workbook.rows(sheet))
    except InputError:
        return None


def _named_sheet(workbook: Workbook, title: str) -> Sheet:
    if len(named := matching_columns([sheet.title for sheet in workbook.sheets], title)) != 1:
        raise InputError(f"{workbook.name} has no sheet {title!r}; {_listing(workbook)}")
    return workbook.sheets[named[0]]


def _listing(workbook: Workbook) -> str:
    return "its sheets are " + ", ".join(repr(sheet.title) for sheet in workbook.sheets)


def _choose_sheet(workbook: Workbook, source: Source) -> Sheet:
    """The sheet that the user named, or the only one that fits."""
    if source.layout.sheet is not None:
        return _named_sheet(workbook, source.layout.sheet)
    listing = _listing(workbook)
    visible = [sheet for sheet in workbook.sheets if sheet.is_visible]
    samples = {sheet: sample for sheet in visible if (sample := _sample(workbook.rows(sheet)))}
    if len(samples) <= 1:
        return next(iter(samples), workbook.sheets[0])
    fitting = [sheet for sheet, sample in samples.items() if _has_wanted(sample, source)]
    # A cover sheet may have a cell "Name", but is not longer than the data behind it.
    if len(fitting) == 1 and (
        source.is_required or len(samples[fitting[0]]) >= max(map(len, samples.values()))
    ):
        if not source.is_required:
            source.notices.append(
                InputWarning(f"{source.name}: only the sheet {fitting[0].title!r} is read", listing)
            )
        return fitting[0]
    remedy = Remedy("{} to choose one", Option("sheet"))
    raise InputError(f"{source.name} has several sheets that may be meant", remedy, listing)


def _has_wanted(sample: Sample, source: Source) -> bool:
    given = source.layout.header_row
    lines = [given] if given else possible_headers(sample, source.wanted, required=source.is_required)
    has_all = (count_wanted(sample.get(line, ()), source.wanted) == len(source.wanted) for line in lines)
    return not source.layout.no_header and any(has_all)
