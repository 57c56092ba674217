"""What every reader gives and every writer takes."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from onoma.errors import InputError
from onoma.formats.files import decode_blocks
from onoma.formats.tables.cells import Column, text_column
from onoma.formats.tables.header import find_header, fold, holds_table, matching_columns


@dataclass(frozen=True)
class Source:
    """An open input, and what the user said about it."""

    stream: io.BufferedReader
    name: str
    wanted: Sequence[str]
    """Headings that tell the header from the title rows above it."""
    encoding: str
    sheet: str | None
    is_required: bool = False
    """Whether the table must have those headings."""
    notices: list[str] = field(default_factory=list)
    """What a reader has left out or doubts, for the user."""

    def blocks(self) -> Iterator[str]:
        return decode_blocks(self.stream, self.name, self.encoding)

    def find_header(self, rows: Sequence[Sequence[str]]) -> int | None:
        return find_header(rows, self.wanted, required=self.is_required)

    def check_titles(self, rows: Sequence[Sequence[str]], header: Sequence[str], header_line: int) -> None:
        if holds_table(rows, header, self.wanted):
            raise InputError(
                f"{self.name}, line {header_line}: this seems to be the header of a second table; "
                "give each table a file of its own, or delete the rows above if they are only a title"
            )
        if any(cell.strip() for row in rows for cell in row):
            self.notices.append(
                f"{self.name}: line {header_line} is the header, and what is above it is left out"
            )

    def share_read(self) -> float | None:
        if not self.stream.seekable() or isinstance(self.stream.raw, io.BytesIO):
            return None
        return self.stream.tell() / max(os.fstat(self.stream.fileno()).st_size, 1)


@dataclass(frozen=True)
class Batch:
    """Some rows. Columns go by position, since headings may be empty or repeated."""

    columns: Sequence[Column]
    lines: Sequence[int]
    """The line or row of the input on which each row starts."""
    share_read: float | None = None
    """How far into the input this batch ends, from 0 to 1, where that is known."""
    added: Sequence[pl.Series] = ()
    """Columns that follow the input's own."""
    json_objects: Sequence[str] | None = None
    """From JSON Lines: each row as it was written."""
    number_formats: Sequence[Sequence[str]] = ()
    """From xlsx: how each cell is displayed, by column."""

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def all_columns(self) -> list[Column]:
        return [*self.columns, *self.added]

    def text(self, position: int) -> pl.Series:
        """One column as strings."""
        return text_column(self.columns[position])


@dataclass(frozen=True)
class Table:
    """A header and at least one batch, which may have no rows. The batches can be read once."""

    name: str
    format: str
    header: Sequence[str]
    batches: Iterable[Batch]

    def find_column(self, heading: str) -> int | None:
        """The position of a column, ignoring case and outer spaces."""
        positions = matching_columns(self.header, heading)
        if len(positions) > 1:
            raise InputError(
                f"{self.name} has {len(positions)} columns called {heading!r}: rename all but one"
            )
        return positions[0] if positions else None

    def require_column(self, heading: str) -> int:
        position = self.find_column(heading)
        if position is None:
            raise InputError(f"{self.name} has no column {heading!r}; {self._listing()}")
        return position

    def choose_column(self, heading: str | None, default: str = "name") -> int:
        """The column that the user named, or else the one called `default`, or else the only one."""
        if heading is not None:
            return self.require_column(heading)
        if (position := self.find_column(default)) is not None:
            return position
        headed = [position for position, text in enumerate(self.header) if text.strip()]
        if len(headed) != 1:
            raise InputError(f"{self.name}: choose a column with --column; {self._listing()}")
        return headed[0]

    def with_columns(
        self, headings: Sequence[str], compute: Callable[[Batch], Sequence[pl.Series]]
    ) -> "Table":
        """This table with more columns, which `compute` makes as each batch is read."""
        new = set(map(fold, headings))
        if taken := [heading for heading in self.header if fold(heading) in new]:
            raise InputError(f"{self.name} already has a column {taken[0]!r}: rename or remove it first")
        batches = (replace(batch, added=[*batch.added, *compute(batch)]) for batch in self.batches)
        return replace(self, header=[*self.header, *headings], batches=batches)

    def _listing(self) -> str:
        return "its columns are " + ", ".join(map(repr, self.header))
