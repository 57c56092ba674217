"""Changing the text in a table's cells, and leaving the rest of the file as it is."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from onoma.formats.files import encode, split_lines
from onoma.formats.layout import DETECTED, Layout
from onoma.formats.tables import delimited
from onoma.formats.tables.header import heading_key, is_usual_heading
from onoma.formats.tables.reading import open_source, read_table
from onoma.formats.tables.table import Source, Table, distinct_headings

_JSON_TOKEN = re.compile(r'(?P<string>"[^"\\]*+(?:\\.[^"\\]*+)*+")(?P<colon>\s*:)?|[{}\[\]]')
_ROWS_AT_ONCE = 10_000


class Cell(NamedTuple):
    column: str | int
    """Its heading, or its place where the header is not known."""
    text: str


Rows = list[list[Cell]]
Texts = list[list[str]]


class _Part(NamedTuple):
    """The texts of some rows, and how to make that part of the file with others in their place."""

    rows: Rows
    rebuild: Callable[[Texts], Any]


class _TextRow(NamedTuple):
    """A row of a text file, with the start and end of each cell in it."""

    text: str
    cells: Sequence[Cell] = ()
    places: Sequence[tuple[int, int]] = ()
    spell: Callable[[str, str], str] = lambda new, old: new
    """Takes a cell's new text, and how the old was written."""


class TableEditor:
    """The texts of a table's `columns`; with none named, all its text, headings and titles too.

    The file is read again for each use. A workbook is written anew with its values alone, since text also
    lingers in its comments, caches and properties.
    """

    def __init__(self, source: Source, table_format: str | None, columns: Sequence[str]) -> None:
        self._source, self._start = source, source.stream.tell()
        self.name, self.layout = source.name, source.layout
        self._format = None if table_format == "delimited" else table_format
        self._table: Table | None = None
        self._positions: list[int] | None = None
        if columns or table_format == "jsonl":
            self._table = table = read_table(source, table_format)
            self._positions = sorted(table.choose_columns(columns)) if columns else None
            if table.format in ("csv", "tsv"):
                # A row with a cell too many has its text under the wrong heading, and is refused here.
                for _ in table.batches:
                    pass

    @property
    def share_read(self) -> float | None:
        return self._source.share_read()

    def rows(self) -> Iterator[list[Cell]]:
        return chain.from_iterable(part.rows for part in self._parts())

    def write(self, stream: BinaryIO, edit: Callable[[Rows], Texts]) -> None:
        """`edit` gets some rows at a time, and gives as many texts back."""
        pieces = (part.rebuild(edit(part.rows)) for part in self._parts())
        if self._format == "parquet":
            from onoma.formats.tables.parquet import write_record_batches

            write_record_batches(pieces, stream, self.name)
        elif self._format == "xlsx":
            from onoma.formats.tables.xlsx_writer import write_sheets

            write_sheets(pieces, stream, self.name)
        else:
            stream.writelines(pieces)

    def _parts(self) -> Iterator[_Part]:
        self._source.stream.seek(self._start)
        if self._format == "parquet":
            return self._parquet_parts(self._source)
        if self._format == "xlsx":
            return self._workbook_parts(self._source)
        return self._text_parts(self._source)

    def _text_parts(self, source: Source) -> Iterator[_Part]:
        blocks = source.blocks()
        encoding, mark = source.saved_as
        yield _Part([], lambda _: mark.encode(encoding))
        if self._format == "jsonl":
            rows = self._json_rows(blocks)
        elif self._format == "lines":
            rows = _line_rows(blocks)
        else:
            rows = self._delimited_rows(source, blocks)
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            yield _Part([list(row.cells) for row in batch], partial(_joined, batch, self.name, encoding))

    def _delimited_rows(self, source: Source, blocks: Iterator[str]) -> Iterator[_TextRow]:
        text, table = next(blocks, ""), self._table
        text += next(blocks, "")  # a last line with no end comes in a block of its own
        separator = (
            table.original.separator if table else delimited.find_separator(source, text, self._format)
        )
        records = delimited.Records(self.name, separator, text, blocks, 1)
        if table:
            top = table.original.declaration + table.original.titles
            yield _TextRow(records.skip_to(len(split_lines(top)) + 1))
            if table.has_header:
                yield _TextRow(next(iter(records)).text)
        escaped = re.escape(separator)
        cell = re.compile(rf'("(?:[^"]++|"")*+"(?={escaped}|\Z)|[^{escaped}]*+)(?:{escaped}|\Z)')
        quote = partial(_delimited_cell, separator)
        for record in records.to_the_end():
            line = record.text.rstrip("\r\n")
            places = [match.span(1) for match in islice(cell.finditer(line), len(record.cells))]
            if table and len(table.header) == 1 and len(places) > 1:  # one column has no separators
                yield _TextRow(record.text, [Cell(table.header[0], line)], [(0, len(line))])
                continue
            chosen = [at for at in self._positions or range(len(places)) if at < len(places)]
            cells = [Cell(table.header[at] if table else at, record.cells[at]) for at in chosen]
            yield _TextRow(record.text, cells, [places[at] for at in chosen], quote)

    def _json_rows(self, blocks: Iterator[str]) -> Iterator[_TextRow]:
        """With the texts at any depth, and the keys that may be names."""
        header = self._table.header if self._table else ()
        wanted = {heading_key(header[at]) for at in self._positions or ()}
        for line in chain.from_iterable(map(split_lines, blocks)):
            cells, places, depth, heading, is_chosen = [], [], 0, "", False
            for token in _JSON_TOKEN.finditer(line):
                if not token["string"]:
                    depth += 1 if token[0] in "{[" else -1
                    continue
                text = json.loads(token["string"])
                if token["colon"] and depth == 1:
                    heading, is_chosen = text, not wanted or heading_key(text) in wanted
                    if not wanted and _may_hold_name(heading):
                        cells.append(Cell(0, heading))
                        places.append(token.span())
                elif is_chosen and (not token["colon"] or not text.islower() or _may_hold_name(text)):
                    cells.append(Cell(heading, text))
                    places.append(token.span())
            yield _TextRow(line, cells, places, partial(_json_token, Counter()))

    def _parquet_parts(self, source: Source) -> Iterator[_Part]:
        """The first part starts with a row of the headings that may be names."""
        from onoma.formats.tables import parquet

        new_headings: dict[int, str] = {}

        def rebuild(batch: Any, columns: dict[int, list[Any]], header: list[int], rows: Texts) -> Any:
            if header:
                new_headings.update(zip(header, rows[0], strict=True))
                rows = rows[1:]
            texts = [iter(row) for row in rows]
            for at, values in columns.items():
                batch = parquet.with_values(batch, at, list(map(_with_texts, values, texts)))
            headings = [new_headings.get(at, heading) for at, heading in enumerate(batch.schema.names)]
            if headings == batch.schema.names:
                return batch
            return parquet.with_headings(batch, distinct_headings(headings))

        for number, part in enumerate(parquet.read(source).batches):
            batch, headings = part.original, part.original.schema.names
            columns = parquet.text_values(batch, self._positions, self.name)
            rows = [
                [
                    Cell(headings[at], text)
                    for at, value in zip(columns, row, strict=True)
                    for text in _texts_in(value)
                ]
                for row in zip(*columns.values(), strict=True)
            ]
            header = []
            if number == 0 and self._positions is None:
                header = [at for at, heading in enumerate(headings) if _may_hold_name(heading)]
            if header:
                rows.insert(0, [Cell(at, headings[at]) for at in header])
            yield _Part(rows, partial(rebuild, batch, columns, header))

    def _workbook_parts(self, source: Source) -> Iterator[_Part]:
        from onoma.formats.tables.workbook import MAX_COLUMNS
        from onoma.formats.tables.xlsx_reader import sheet_values

        def rebuild(rows: dict[int, dict[int, Any]], places: list[list[tuple[int, int]]], new: Texts) -> Any:
            (title,), *texts = new
            for (row, column), text in zip(chain(*places), chain(*texts), strict=True):
                rows[row][column] = text
            return title, rows

        table = self._table
        sheet = table.original.sheet.title if table else self.layout.sheet
        header_row = (table.original.header_row or 0) if table else 0
        chosen = (
            {table.original.columns[at]: table.header[at] for at in self._positions or ()} if table else {}
        )
        first_column = 0
        for title, rows in sheet_values(source, sheet):
            places = [
                [
                    (row, at)
                    for at, cell in cells.items()
                    if isinstance(cell, str) and (not table or at in chosen)
                ]
                for row, cells in rows.items()
                if not table or row > header_row
            ]
            first_column += MAX_COLUMNS + 1  # so that no two sheets share a column
            texts = [
                [Cell(chosen.get(at, first_column + at), rows[row][at]) for row, at in cells]
                for cells in places
            ]
            yield _Part([[Cell(first_column, title)], *texts], partial(rebuild, rows, places))


@contextmanager
def open_editor(
    path: str | Path,
    columns: Sequence[str] = (),
    *,
    input_format: str | None = None,
    layout: Layout = DETECTED,
) -> Iterator[TableEditor]:
    with open_source(path, columns, "text", input_format, layout, rewinds=True) as (source, table_format):
        yield TableEditor(source, table_format, columns)


def _may_hold_name(key: str) -> bool:
    """Programs depend on the keys of JSON and Parquet, so those of one word, such as "Price", always stay."""
    return (" " in key or "@" in key) and not is_usual_heading(key)


def _joined(rows: Sequence[_TextRow], name: str, encoding: str, edited: Texts) -> bytes:
    pieces = []
    for row, cells in zip(rows, edited, strict=True):
        copied = 0
        for old, new, (start, end) in zip(row.cells, cells, row.places, strict=True):
            if new != old.text:
                pieces += [row.text[copied:start], row.spell(new, row.text[start:end])]
                copied = end
        pieces.append(row.text[copied:])
    return encode("".join(pieces), name, encoding)


def _line_rows(blocks: Iterator[str]) -> Iterator[_TextRow]:
    for line in chain.from_iterable(map(split_lines, blocks)):
        text = line.rstrip("\r\n")
        yield _TextRow(line, [Cell(0, text)], [(0, len(text))])


def _delimited_cell(separator: str, new: str, old: str) -> str:
    needs_quotes = separator in new or (old.startswith('"') and old.endswith('"'))
    return '"' + new.replace('"', '""') + '"' if needs_quotes else new


def _json_token(new_keys: Counter[str], new: str, old: str) -> str:
    """A key that comes again in its line gets a number, or a parser would keep only one of the values."""
    colon = old.rpartition('"')[2]
    if colon:
        new_keys[new] += 1
        if new_keys[new] > 1:
            new = f"{new} {new_keys[new]}"
    was_escaped = old.isascii() and (new.isascii() or "\\u" in old)
    may_have_surrogate = "\\ud" in old.lower()
    return json.dumps(new, ensure_ascii=was_escaped or may_have_surrogate) + colon


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)


def _with_texts(value: Any, texts: Iterator[str]) -> Any:
    """With the next texts in place of those that `_texts_in` gives."""
    if isinstance(value, dict):
        return {key: _with_texts(item, texts) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_with_texts(item, texts) for item in value)
    return next(texts) if isinstance(value, str) else value
