"""CSV and TSV.

Polars is fast but forgives broken quoting and counts no lines, so it gets only the blocks that are
provably regular. The csv module reads the rest.
"""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from statistics import median_high
from typing import BinaryIO, NamedTuple

import polars as pl

from onoma.errors import InputError, InputWarning, Option, Remedy
from onoma.formats.files import MAX_LINE_CHARACTERS, count_line_ends, split_lines
from onoma.formats.tables.cells import Column, text_column
from onoma.formats.tables.header import SAMPLE_ROWS, Sample, count_wanted, possible_headers
from onoma.formats.tables.table import Batch, Source, Table, batch_rows
from onoma.formats.tables.texts import TextCell, TextPart, TextRow, row_parts, whole_line

_SEPARATORS = {"csv": ",", "tsv": "\t"}
_USUAL_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([\t!#-/:-@|~])"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?<![^,;\t|\r\n])"[^"]*+(?:""[^"]*+)*+"')
# Three digits after a mark may be thousands.
_DECIMAL_NUMBER = re.compile(r"\W*\d+(?:[.,' \xa0\u202f]\d{3})*([.,])(?:\d\d?|\d{4,})\W*")
# The pattern for a regular block grows with the number of columns, and Polars limits its size.
_MAX_FAST_COLUMNS = 200


@dataclass(frozen=True)
class Dialect:
    """How a file is written, which is how the spreadsheet that saved it will read it."""

    separator: str
    line_end: str = "\n"
    decimal_comma: bool = False
    encoding: str = "utf-8"
    byte_order_mark: str = ""
    declaration: str = ""
    """Excel's sep= line."""
    titles: str = ""
    """The text above the header."""
    header: str = ""
    """The header as it was written."""
    width: int = 0
    """How many columns are the file's own, whose text is kept. With 0, all are written anew."""

    def for_new_table(self) -> "Dialect":
        return replace(self, titles="", header="", width=0)


class _Record(NamedTuple):
    line: int
    cells: list[str]
    text: str
    """With its line end."""
    is_repaired: bool = False


class _Records:
    """Parses the lines in `pending`, and takes a further block only to finish a quoted cell."""

    def __init__(self, name: str, separator: str, text: str, blocks: Iterator[str], line: int) -> None:
        self.name, self.separator, self._blocks = name, separator, blocks
        self.pending = deque(split_lines(text))
        self.next_line = line
        self._taken: list[str] = []
        self._reader = csv.reader(self._feed(), delimiter=separator, strict=True)

    def take_block(self) -> str:
        """The lines that wait to be parsed, or else the next block."""
        block = "".join(self.pending) or next(self._blocks, "")
        self.pending.clear()
        return block

    def _feed(self) -> Iterator[str]:
        while True:
            if not self.pending:
                self.pending.extend(split_lines(next(self._blocks, "")))
            if not self.pending:
                return
            self._taken.append(self.pending.popleft())
            self.next_line += 1
            yield self._taken[-1]

    def skip_to(self, line: int) -> str:
        """The text up to a line. It is not parsed, so a title's quotes need not pair up."""
        skipped = "".join(islice(self._feed(), max(line - self.next_line, 0)))
        self.pending.extend(split_lines("" if self.pending else next(self._blocks, "")))
        return skipped

    def __iter__(self) -> Iterator[_Record]:
        while self.pending:
            line, self._taken = self.next_line, []
            try:
                record = _Record(line, next(self._reader), "".join(self._taken))
            except csv.Error as error:
                record = _Record(line, self._recover(line, str(error)), self._taken[0], is_repaired=True)
            yield record

    def to_the_end(self) -> Iterator[_Record]:
        while block := self.take_block():
            self.pending.extend(split_lines(block))
            yield from self

    def _recover(self, line: int, problem: str) -> list[str]:
        """Take the quotes of a cell such as "Weird Al" Yankovic literally; refuse anything else."""
        if "expected after" in problem and self.next_line == line + 1:
            cells = _written_cells(self._taken[0].rstrip("\r\n"), self.separator)
            if not any(bare.startswith('"') and bare.count('"') % 2 for _, bare in cells):
                return [bare or quoted[1:-1].replace('""', '"') for quoted, bare in cells]
        reason = f"a cell is over {MAX_LINE_CHARACTERS:,} characters long, or " if "limit" in problem else ""
        raise InputError(
            f"{self.name}, line {line}: {reason}a cell opens a quote and does not close it; "
            'close it, and write a quote inside a quoted cell as ""'
        )


def read(source: Source, blocks: Iterator[str]) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    layout, text = source.layout, next(blocks, "")
    if count_line_ends(text) <= SAMPLE_ROWS:  # a last line with no end comes in a block of its own
        text += next(blocks, "")
    declared = _SEPARATOR_LINE.match(text)
    declaration = declared[0] if declared else ""
    text, first_line = text[len(declaration) :], 2 if declared else 1
    separator = _find_separator(source, declaration + text)
    found_format = source.format if source.format in _SEPARATORS else "tsv" if separator == "\t" else "csv"
    if not source.needs_header:
        dialect = Dialect(separator, declaration=declaration)
        return Table(source.name, found_format, [], [], dialect, text_parts=_text_parts)
    sample = _sample(text, separator, first_line, layout.header_row)
    records = _Records(source.name, separator, text, blocks, first_line)
    if layout.no_header:
        start = first_line
    else:
        start = source.header_line(sample) if sample or layout.header_row else _first_filled(text, first_line)
    titles = records.skip_to(start)
    first_text = records.pending[0] if records.pending else ""
    if layout.no_header and first_text:
        widths = [len(row) for row in sample.values()] or [1]
        width = max(widths[0], usual) if (usual := median_high(widths)) > 1 else 1
        header, header_text = [str(number + 1) for number in range(width)], ""
    elif (record := next(iter(records), None)) and any(map(str.strip, record.cells)):
        header = record.cells + [""] * (_second_width(source, sample) - len(record.cells))
        header_text, first_text = _original_text(record, header, separator), record.text
    else:
        place = f", line {start}: this line" if layout.header_row else ""
        raise InputError(f"{source.name}{place} is empty: a table needs a header row")
    line_end = first_text[len(first_text.rstrip("\r\n")) :] or "\n"
    decimal_comma = _has_decimal_comma((row for line, row in sample.items() if line >= start), separator)
    dialect = Dialect(
        separator, line_end, decimal_comma, *source.saved_as, declaration, titles, header_text, len(header)
    )
    rows = _IrregularRows(source, records, len(header), is_spaced=f"{separator} " in first_text)
    above = list(csv.reader(split_lines(titles), delimiter=separator)) if titles.strip() else []
    return Table(
        source.name, found_format, header, _batches(rows), dialect, titles=above, text_parts=_text_parts
    )


def _text_parts(table: Table, source: Source) -> Iterator[TextPart]:
    return row_parts(_text_rows(table, source))


def _text_rows(table: Table, source: Source) -> Iterator[TextRow]:
    dialect, header = table.original, table.header
    records = _Records(source.name, dialect.separator, "", source.blocks(), 1)
    records.skip_to(len(split_lines(dialect.declaration + dialect.titles)) + 1)
    if dialect.declaration:
        yield [], lambda _: dialect.declaration
    yield from (whole_line(line, is_label=True) for line in split_lines(dialect.titles))
    for number, record in enumerate(records.to_the_end()):
        is_label, width = number == 0 and bool(dialect.header), len(record.cells)
        if len(header) == 1 and width > 1:  # one column has no separators
            yield whole_line(record.text, header[0])
            continue
        chosen = range(width) if is_label or not header else source.chosen
        cells = [
            TextCell(header[at] if header else at, record.cells[at], is_label) for at in chosen if at < width
        ]
        yield cells, partial(_respelled, record, dialect.separator, chosen)


def _respelled(record: _Record, separator: str, positions: Sequence[int], texts: list[str]) -> str:
    """Give a record with other texts at some positions. Only one that changes is cut into its cells."""
    changes = {at: new for at, new in zip(positions, texts, strict=False) if new != record.cells[at]}
    if not changes:
        return record.text
    text = record.text.rstrip("\r\n")
    cells = [quoted or bare for quoted, bare in _written_cells(text, separator)]
    for at, new in changes.items():
        was_quoted = cells[at].startswith('"') and cells[at].endswith('"')
        needs_quotes = separator in new or count_line_ends(new) or new.startswith('"')
        cells[at] = '"' + new.replace('"', '""') + '"' if was_quoted or needs_quotes else new
    return separator.join(cells) + record.text[len(text) :]


def _written_cells(text: str, separator: str) -> list[tuple[str, str]]:
    """Give each cell as it is written: first in its pair if it is quoted by the book, and else second."""
    between = re.escape(separator)
    return re.findall(rf'(?:("(?:[^"]++|"")*+")|([^{between}]*+)){between}', text + separator)


def _first_filled(text: str, first_line: int) -> int:
    """Where no row could be sampled, reading this line tells why."""
    lines = enumerate(split_lines(text), first_line)
    return next((line for line, content in lines if content.strip(_USUAL_SEPARATORS + " \r\n")), first_line)


def _second_width(source: Source, sample: Sample) -> int:
    """A user who was told of a second table, and asked for all rows, gets the width for it."""
    if source.layout.header_row is None or not sample:
        return 0
    return len(sample[possible_headers(sample, source.wanted, required=source.is_required)[-1]])


def _sample(text: str, separator: str, first_line: int, start: int | None) -> Sample:
    records = _Records("", separator, text, iter(()), first_line)
    records.skip_to(start or first_line)
    rows = {}
    with suppress(InputError):  # under the wrong separator, good quoting looks broken
        for record in islice((row for row in records if any(map(str.strip, row.cells))), SAMPLE_ROWS):
            rows[record.line] = record.cells
    return rows


def _find_separator(source: Source, text: str) -> str:
    """The one that is given, or that brings out the named headings, or else that parts the most lines."""
    declared = _SEPARATOR_LINE.match(text)
    if given := source.layout.separator or (declared and declared[1]):
        return given
    usual = "\t" if source.format == "tsv" else ","
    lines = split_lines(_QUOTED_CELL.sub(lambda cell: "x" + "\n" * count_line_ends(cell[0]), text))
    votes: Counter[str] = Counter()
    for line in islice(filter(str.strip, lines[(source.layout.header_row or 1) - 1 :]), SAMPLE_ROWS):
        if re.search(r"[;\t|]", line):  # beside these, a comma in a number or before a space is text
            line = re.sub(r"(?<=\d),(?=\d)|, ", "", line)
        votes.update(separator for separator in _USUAL_SEPARATORS if separator in line)
    scores = {}
    for separator in votes:
        if sample := _sample(text, separator, 1, source.layout.header_row):
            last = possible_headers(sample, source.wanted, required=source.is_required)[-1]
            header = sample[min(sample) if source.layout.header_row else last]
            found = count_wanted(header, source.wanted)
            if len(header) > 1 or source.layout.no_header:
                is_named_tab = separator == usual == "\t"
                scores[separator] = (found * source.is_required, votes[separator], found, is_named_tab)
    best = [separator for separator, score in scores.items() if score == max(scores.values())]
    if len(best) > 1:
        remedy = Remedy("{}", Option("separator"))
        raise InputError(f"{source.name}: {best[0]!r} or {best[1]!r} may part the cells", remedy)
    return best[0] if best else usual


def _has_decimal_comma(rows: Iterable[Sequence[str]], separator: str) -> bool:
    """As most numbers have it. Excel parts cells with semicolons where the comma is taken."""
    numbers = (_DECIMAL_NUMBER.fullmatch(cell) for row in rows for cell in row if len(cell) < 40)
    marks = Counter(number[1] for number in numbers if number)
    return marks[","] > marks["."] if marks[","] != marks["."] else separator == ";"


def _batches(irregular: "_IrregularRows") -> Iterator[Batch]:
    source, records, width = irregular.source, irregular.records, irregular.width
    while block := records.take_block():
        if not irregular.blank_lines and _is_regular(block, records.separator, width):
            columns = _parse_regular(block, records.separator, width)
            lines = range(records.next_line, records.next_line + len(columns[0]))
            records.next_line += len(lines)
            texts = pl.Series([block[:-1]]).str.split("\n").item()
            texts = texts.str.strip_suffix("\r") if "\r" in block else texts
            yield Batch(columns, lines, source.share_read(), original=texts)
        else:
            records.pending.extend(split_lines(block))
            yield irregular.batch()


def _is_regular(block: str, separator: str, width: int) -> bool:
    """Whether each line is one row of `width` cells, quoted by the book."""
    if width > _MAX_FAST_COLUMNS:
        return False
    between = rf"\x{ord(separator):02x}"
    cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"\r\n{between}]*)'
    row = rf"{cell}(?:{between}{cell}){{{width - 1}}}\r?\n"
    return bool(pl.Series([block]).str.contains(rf"\A(?:{row})*\z").item())


def _parse_regular(block: str, separator: str, width: int) -> list[pl.Series]:
    # A header of our own keeps Polars from taking the first cell for a byte-order mark or a zip signature.
    header = separator.join(map(str, range(width)))
    frame = pl.read_csv(f"{header}\n{block}".encode(), separator=separator, infer_schema=False)
    return frame.fill_null("").get_columns()


@dataclass
class _IrregularRows:
    source: Source
    records: _Records
    width: int
    is_spaced: bool
    """Whether the header has a space after its separators."""
    blank_lines: str = ""
    """They are no rows, and are written back before the next one."""
    has_noted_quote: bool = False

    def batch(self) -> Batch:
        rows, lines, texts = [], [], []
        # A quoted cell may draw in the next block, whose other rows belong to the next batch.
        end = self.records.next_line + min(len(self.records.pending), batch_rows(self.width))
        for record in self.records:
            if self.width > 1 and len(record.cells) <= 1 and not "".join(record.cells).strip():
                self.blank_lines += record.text
                continue
            rows.append(self._row(record))
            lines.append(record.line)
            texts.append(self.blank_lines + _original_text(record, rows[-1], self.records.separator))
            self.blank_lines = ""
            if self.records.next_line >= end:
                break
        columns = [pl.Series([row[at] for row in rows], dtype=pl.String) for at in range(self.width)]
        return Batch(columns, lines, self.source.share_read(), original=pl.Series(texts, dtype=pl.String))

    def _row(self, record: _Record) -> list[str]:
        cells, separator = record.cells, self.records.separator
        if self.records.next_line > record.line + 1:
            self._check_quote(record)
        if len(cells) == self.width:
            return cells
        if self.width == 1:  # one column has no separators, and a blank line is its empty cell
            return [separator.join(cells if any(cells[1:]) else cells[:1])]
        if any(cells[self.width :]):
            raise InputError(
                f"{self.source.name}, line {record.line}: {len(cells)} cells under {self.width} headings",
                f"put quotes around a cell that holds {separator!r}, with no space before them, or give a "
                "second table a file of its own",
                Remedy("{} if this is the header", Option("header_row", record.line)),
            )
        return (cells + [""] * self.width)[: self.width]

    def _check_quote(self, record: _Record) -> None:
        if self.has_noted_quote or not self._may_hold_rows(record):
            return
        separator, last = self.records.separator, self.records.next_line - 1
        doubt = (
            f"{self.source.name}, line {record.line}: a quoted cell runs to line {last}, and may hold rows"
        )
        remedy = 'if its quotes are part of the text, write each as "" within quotes'
        if self.source.layout.separator is None:
            raise InputError(doubt, remedy, Remedy("if it is one cell, {}", Option("separator", separator)))
        self.source.notices.append(InputWarning(doubt, f"{remedy}. It and any like it are read as one cell"))
        self.has_noted_quote = True

    def _may_hold_rows(self, record: _Record) -> bool:
        """Two stray quotes, as in "Weird Al and 12", read like one cell with line breaks."""
        separator = self.records.separator
        # In an address or a letter, a comma has a space after it or ends its line.
        parting = re.compile(re.escape(separator) + ("" if self.is_spaced else "(?! )"))
        if self.width == 1:
            return True
        if not any(parting.search(cell) for cell in record.cells if count_line_ends(cell)):
            return False
        _, *middle, last = split_lines(record.text)
        later = [line.rstrip("\r\n").removesuffix(separator) for line in middle] + [last]
        is_row = (len(parting.findall(line)) >= self.width - 1 for line in later)
        return len(record.cells) < self.width or any(is_row)


def _original_text(record: _Record, row: Sequence[str], separator: str) -> str:
    """The record as it was written and filled up to `row`, unless it had to be repaired or shortened."""
    if len(record.cells) <= len(row) and not record.is_repaired:
        return record.text.rstrip("\r\n") + separator * (len(row) - max(len(record.cells), 1))
    line = io.StringIO()
    csv.writer(line, delimiter=separator).writerow([*row, ""])  # a lone empty cell would be quoted
    return line.getvalue().removesuffix(f"{separator}\r\n")


def write(table: Table, stream: BinaryIO, table_format: str) -> None:
    dialect: Dialect = table.original or Dialect(_SEPARATORS[table_format])
    if stream.isatty():
        dialect = replace(dialect, encoding="utf-8", byte_order_mark="")
    # The top waits for the first batch, so that an early error leaves standard output empty.
    top = (dialect.byte_order_mark + dialect.declaration + dialect.titles).encode()
    if table.has_header or not dialect.width:
        headings = [pl.Series([heading]) for heading in table.header[dialect.width :]]
        top += _lines([pl.Series([dialect.header])] if dialect.width else [], headings, dialect)
    for batch in table.batches:
        if len(batch) and dialect.width:
            top += _lines([batch.original], batch.added, dialect)
        elif len(batch):
            top += _lines([], batch.all_columns, dialect)
        try:
            stream.write(top if dialect.encoding == "utf-8" else top.decode().encode(dialect.encoding))
        except UnicodeEncodeError as error:
            raise InputError(
                f"{table.name} is {dialect.encoding} text, which cannot hold {error.object[error.start]!r}: "
                "save it as UTF-8, or write xlsx"
            ) from None
        top = b""


def _lines(original_texts: Sequence[pl.Series], columns: Sequence[Column], dialect: Dialect) -> bytes:
    """In UTF-8: each row's own text, if it has one, and then its cells of `columns`."""
    texts = [*original_texts, *(_cell_texts(column, dialect) for column in columns)]
    buffer = io.BytesIO()
    pl.DataFrame({str(position): column for position, column in enumerate(texts)}).write_csv(
        buffer,
        include_header=False,
        separator=dialect.separator,
        line_terminator=dialect.line_end,
        quote_style="never",
    )
    return buffer.getvalue()


def _cell_texts(column: Column, dialect: Dialect) -> pl.Series:
    """With quotes where they are needed."""
    if isinstance(column, pl.Series) and column.dtype.is_float():
        if not dialect.decimal_comma and dialect.separator in _USUAL_SEPARATORS:
            return column
        column = text_column(column).str.replace(".", "," if dialect.decimal_comma else ".", literal=True)
    texts = text_column(column)
    needs_quotes = texts.str.contains(rf'["\r\n\x{ord(dialect.separator):02x}]').fill_null(False)
    if not needs_quotes.any():
        return texts
    return ('"' + texts.str.replace_all('"', '""', literal=True) + '"').zip_with(needs_quotes, texts)
