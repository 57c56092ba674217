"""CSV and TSV.

Polars is fast but forgives broken quoting and counts no lines, so it gets only the blocks that are
provably regular. The csv module reads the rest.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import BinaryIO

import polars as pl

from onoma.errors import InputError
from onoma.formats.files import MAX_LINE_CHARACTERS, split_lines
from onoma.formats.tables.cells import text_column, transpose
from onoma.formats.tables.header import SAMPLE_ROWS, count_wanted
from onoma.formats.tables.table import Batch, Source, Table

_SEPARATORS = {"csv": ",", "tsv": "\t"}
_OTHER_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([\t!#-/:-@|~])"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE)
# The pattern for a regular block grows with the number of columns, and Polars limits its size.
_MAX_FAST_COLUMNS = 200


class _Records:
    """Parses the lines in `pending`, and takes a further block only to finish a quoted cell."""

    def __init__(self, name: str, separator: str, text: str, blocks: Iterator[str], line: int) -> None:
        self.name, self.separator, self._blocks = name, separator, blocks
        self.pending = deque(split_lines(text))
        self.next_line = line
        self._last_text = ""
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
            self._last_text = self.pending.popleft()
            self.next_line += 1
            yield self._last_text

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        while self.pending:
            line = self.next_line
            try:
                row = next(self._reader)
            except csv.Error as error:
                row = self._recover(line, str(error))
            yield line, row

    def _recover(self, line: int, problem: str) -> list[str]:
        """Take the quotes of a cell such as "Weird Al" Yankovic literally; refuse anything else."""
        if "expected after" in problem and self.next_line == line + 1:
            separator = re.escape(self.separator)
            cell = rf'(?:"((?:[^"]|"")*)"|([^{separator}]*)){separator}'
            cells = re.findall(cell, self._last_text.rstrip("\r\n") + self.separator)
            if not any(bare.startswith('"') and bare.count('"') % 2 for _, bare in cells):
                return [bare or quoted.replace('""', '"') for quoted, bare in cells]
        reason = f"a cell is over {MAX_LINE_CHARACTERS:,} characters long, or " if "limit" in problem else ""
        raise InputError(
            f"{self.name}, line {line}: {reason}a cell opens a quote and does not close it; "
            'close it, and write a quote inside a quoted cell as ""'
        )


def read(source: Source, table_format: str, blocks: Iterator[str]) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    text, first_line = next(blocks, ""), 1
    separators = _SEPARATORS[table_format] + _OTHER_SEPARATORS
    if declared := _SEPARATOR_LINE.match(text):
        text, first_line, separators = text[declared.end() :], 2, declared[1]
    samples = {separator: _sample(text, separator) for separator in dict.fromkeys(separators)}
    separator = max(samples, key=lambda candidate: _plausibility(samples[candidate], candidate, source))
    records = _Records(source.name, separator, text, blocks, first_line)
    titles = source.find_header(samples[separator]) or 0
    for line, header in islice(records, titles, None):
        if any(map(str.strip, header)):
            source.check_titles(samples[separator][:titles], header, line)
            return Table(source.name, table_format, header, _batches(source, records, len(header)))
    raise InputError(f"{source.name} is empty: a table needs a header row")


def _sample(text: str, separator: str) -> list[list[str]]:
    rows = []
    with suppress(InputError):  # under the wrong separator, good quoting looks broken
        for _, row in islice(_Records("", separator, text, iter(()), 1), SAMPLE_ROWS):
            rows.append(row)
    return rows


def _plausibility(rows: list[list[str]], separator: str, source: Source) -> tuple[int, ...]:
    """The right separator brings out the wanted headings, and rows as wide as their header."""
    start = source.find_header(rows)
    if start is None:
        return (0,)
    found, body = count_wanted(rows[start], source.wanted), list(filter(None, rows[start:]))
    regular = sum(len(row) == len(rows[start]) > 1 for row in body)
    # Every line may have a comma, as under "Name, given name", but hardly a semicolon or a tab.
    is_telling = separator in ";\t" and regular == len(body) > 1
    return found * source.is_required, is_telling, found, regular


def _batches(source: Source, records: _Records, width: int) -> Iterator[Batch]:
    while block := records.take_block():
        if _is_regular(block, records.separator, width):
            columns = _parse_regular(block, records.separator, width)
            lines: Sequence[int] = range(records.next_line, records.next_line + len(columns[0]))
            records.next_line += len(lines)
        else:
            records.pending.extend(split_lines(block))
            columns, lines = _parse_irregular(records, width, source.notices)
        yield Batch(columns, lines, source.share_read())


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


def _parse_irregular(records: _Records, width: int, notices: list[str]) -> tuple[list[pl.Series], list[int]]:
    rows, lines = [], []
    # A quoted cell may draw in the next block, whose other rows belong to the next batch.
    end = records.next_line + len(records.pending)
    for line, row in records:
        if width == 1:  # one column has no separators, and a blank line is its empty cell
            row = [records.separator.join(row)]
        elif len(row) <= 1 and not "".join(row).strip():
            continue
        elif len(row) > width and any(row[width:]):
            raise InputError(
                f"{records.name}, line {line}: {len(row)} cells under {width} headings; "
                f"put quotes around a cell that holds {records.separator!r}, with no space before them"
            )
        elif 0 < (records.next_line - line - 1) * (width - 1) == "".join(row).count(records.separator):
            notices.append(
                f"{records.name}, line {line}: a quoted cell runs to line {records.next_line - 1}, and "
                'seems to hold rows; if its quote is part of the text, write it as "" within quotes'
            )
        rows.append(row)
        lines.append(line)
        if records.next_line >= end:
            break
    return [pl.Series(cells, dtype=pl.String) for cells in transpose(rows, width, "")], lines


def write(table: Table, stream: BinaryIO, table_format: str) -> None:
    separator = _SEPARATORS[table_format]
    # The header waits for the first batch, so that an early error leaves standard output empty.
    header = _encode([pl.Series([heading]) for heading in table.header], separator)
    for batch in table.batches:
        stream.write(header + _encode([text_column(column) for column in batch.all_columns], separator))
        header = b""


def _encode(columns: Sequence[pl.Series], separator: str) -> bytes:
    frame = pl.DataFrame({str(position): column for position, column in enumerate(columns)})
    buffer = io.BytesIO()
    # Polars would put quotes around an empty string, to tell it from null.
    frame = frame.select(pl.when(pl.col(name) != "").then(pl.col(name)) for name in frame.columns)
    frame.write_csv(buffer, separator=separator, include_header=False)
    return buffer.getvalue()
