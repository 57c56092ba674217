"""What every reader gives and every writer takes."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, BinaryIO

import polars as pl

from onoma.errors import InputError, InputWarning, MissingColumnError, Option, Remedy
from onoma.formats.files import byte_blocks, decode_blocks, encode, exact_encoding, refuse_nul
from onoma.formats.layout import Layout
from onoma.formats.tables.cells import Column, LazyColumns, text_column
from onoma.formats.tables.header import Sample, heading_key, matching_columns, may_be_data, possible_headers
from onoma.formats.tables.texts import Rows, TextCell, TextPart, Texts

if TYPE_CHECKING:
    from onoma.formats.tables.workbook import Workbook

_BATCH_CELLS = 1_000_000
_WIDE = 1_000
_MOST_LISTED = 40


@dataclass
class Source:
    """An open input, and what the user said about it."""

    stream: io.BufferedReader
    name: str
    wanted: Sequence[str]
    """Headings that tell the header from the title rows above it."""
    layout: Layout
    format: str | None
    """The format "delimited" is CSV or TSV, as the separator shows. With None, the first line tells."""
    is_required: bool = False
    """Whether the table must have those headings."""
    notices: list[InputWarning] = field(default_factory=list)
    """What a reader has passed over or doubts, for the user."""
    saved_as: tuple[str, str] = ("utf-8", "")
    """The encoding and the byte-order mark that `blocks` met, for writing the file back."""
    workbook: "Workbook | None" = None
    """That of `stream`, if it is open already."""
    is_whole: bool = False
    """Whether the table is wanted as texts, and not in batches."""
    start: int = 0
    """Where in `stream` the table starts."""
    chosen: Sequence[int] = ()
    """The positions of the columns whose texts are wanted. With none, all are."""

    @property
    def needs_header(self) -> bool:
        return self.is_required or not self.is_whole

    def rewind(self) -> None:
        self.stream.seek(self.start)

    def blocks(self) -> Iterator[str]:
        first = next(rest := byte_blocks(self.stream, self.name))
        self.saved_as = exact_encoding(first, self.name, self.layout.encoding)
        blocks = decode_blocks(chain([first], rest), self.name, self.layout.encoding)
        top = list(islice(blocks, 2))  # a last line with no end comes in a block of its own
        refuse_nul("".join(top), self.name, self.layout.encoding)
        return chain(top, blocks)

    def header_line(self, sample: Sample) -> int:
        """The line that the user gave, or the one that is clearly the header."""
        if self.layout.header_row is not None:
            return self.layout.header_row
        line, *rivals = possible_headers(sample, self.wanted, required=self.is_required)
        is_doubtful = may_be_data(sample[line], self.wanted)
        as_data, as_header = Option("no_header", True), Option("header_row", line)
        if rivals:
            choices = Option("header_row", rivals[0]), as_data if is_doubtful else as_header
            raise InputError(
                f"{self.name}, line {rivals[0]}: this may be the header, or start a second table",
                Remedy("{} to pass over the rows above it, or {} to read all", *choices),
            )
        if is_doubtful and not self.is_required:
            shown = next(filter(str.strip, sample[line]))[:60]
            raise InputError(
                f"{self.name}, line {line}: {shown!r} may be a heading or data",
                Remedy("{} if it is data, or {} if it is a heading", as_data, as_header),
            )
        if line > min(sample):
            self.notices.append(
                InputWarning(f"{self.name}: line {line} is the header, and what is above it is a title")
            )
        return line

    def share_read(self) -> float | None:
        if not self.stream.seekable() or isinstance(self.stream.raw, io.BytesIO):
            return None
        return self.stream.tell() / max(os.fstat(self.stream.fileno()).st_size, 1)


def distinct_headings(header: Sequence[str]) -> list[str]:
    """Number repeated headings, for the formats that cannot hold them."""
    taken, distinct = set(header), []
    numbers: dict[str, int] = {}
    for heading in header:
        candidate = heading
        if heading in numbers:
            while candidate in taken:
                numbers[heading] += 1
                candidate = f"{heading}_{numbers[heading]}"
        numbers.setdefault(heading, 1)
        taken.add(candidate)
        distinct.append(candidate)
    return distinct


def batch_rows(width: int) -> int:
    """How many rows a batch may have where the input does not store its empty cells."""
    return _BATCH_CELLS // min(max(width, 20), _WIDE)


def batch_slices(rows: int, width: int) -> list[slice]:
    step = batch_rows(width)
    return [slice(start, start + step) for start in range(0, rows, step)]


def is_sparse(rows: int, width: int, filled_cells: int) -> bool:
    return width > _WIDE and rows * width > max(100 * filled_cells, _BATCH_CELLS)


@dataclass(frozen=True)
class Batch:
    """Some rows. Columns go by position, since headings may be empty or repeated."""

    columns: Sequence[Column] | LazyColumns
    lines: Sequence[int]
    """The line or row of the input on which each row starts."""
    share_read: float | None = None
    """How far into the input this batch ends, from 0 to 1, where that is known."""
    added: Sequence[pl.Series] = ()
    """Columns that follow the input's own."""
    original: Any = None
    """The rows as the input holds them, for the writer of the same format."""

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
    original: Any = None
    """What the writer of the same format needs to give the user's own file back."""
    has_header: bool = True
    """If not, the headings are the columns' numbers."""
    titles: Sequence[Sequence[str]] = ()
    """The rows above the header of a CSV or TSV file, for a workbook that is made of it."""
    is_sparse: bool = False
    """Whether it is so wide and so empty that any other format would blow it up."""
    notices: list[InputWarning] = field(default_factory=list)
    """What the user should know of how it was read or written. They are warnings once it is closed."""
    source: Source | None = None
    """The input, if the table was read from one."""
    text_parts: Callable[["Table", Source], Iterator[TextPart]] | None = None
    """Reads the texts of the table from the start of its input."""
    write_parts: Callable[[Iterator[Any], BinaryIO, str], None] | None = None
    """Writes the rebuilt parts of a format that is not text, given the table's name."""

    @classmethod
    def of_names(cls, name: str, names: Sequence[str]) -> "Table":
        """Make the table that a file with one name on each line would give."""
        return cls(name, "lines", ["name"], [Batch([list(names)], range(1, len(names) + 1))])

    @property
    def encoding(self) -> str:
        """The encoding in which text is written back."""
        return self.source.saved_as[0] if self.source else "utf-8"

    def share_read(self) -> float | None:
        """Tell how much of the input has been read, from 0 to 1, where that is known."""
        return self.source.share_read() if self.source else None

    def text_rows(self) -> Iterator[list[TextCell]]:
        """Give the texts of a table that was opened `whole`: its labels, and its chosen columns or all."""
        return chain.from_iterable(part.rows for part in self._parts())

    def write_texts(self, stream: BinaryIO, edit: Callable[[Rows], Texts]) -> None:
        """Write a copy with other texts. `edit` gets the rows of `text_rows`, some at a time."""
        pieces = (part.rebuild(edit(part.rows) if part.rows else []) for part in self._parts())
        if self.write_parts:
            self.write_parts(pieces, stream, self.name)
            return
        encoding, mark = self.source.saved_as if self.source else ("utf-8", "")
        stream.writelines(encode(piece, self.name, encoding) for piece in chain([mark], pieces))

    def _parts(self) -> Iterator[TextPart]:
        if not (self.text_parts and self.source and self.source.is_whole):
            raise TypeError("the texts of a table are read only if it is opened with whole=True")
        self.source.rewind()
        return self.text_parts(self, self.source)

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
            raise MissingColumnError(f"{self.name} has no column {heading!r}", *self._listing())
        return position

    def choose_columns(self, headings: Sequence[str], default: str = "name") -> dict[int, str]:
        """Those that the user named, or else the one called `default`, or else the only one, by position."""
        if headings:
            return {self.require_column(heading): heading.strip() for heading in headings}
        headed = [position for position, text in enumerate(self.header) if text.strip()]
        if (position := self.find_column(default)) is None:
            if len(headed) != 1:
                remedy = Remedy("{}", Option("columns"))
                raise InputError(f"{self.name}: choose a column", remedy, *self._listing())
            position = headed[0]
        return {position: self.header[position].strip()}

    def with_columns(
        self, headings: Sequence[str], compute: Callable[[Batch], Sequence[pl.Series]]
    ) -> "Table":
        """This table with more columns, which `compute` makes as each batch is read."""
        new = set(map(heading_key, headings))
        if taken := [heading for heading in self.header if heading_key(heading) in new]:
            raise InputError(f"{self.name} already has a column {taken[0]!r}: rename or remove it first")
        batches = (replace(batch, added=[*batch.added, *compute(batch)]) for batch in self.batches)
        return replace(self, header=[*self.header, *headings], batches=batches)

    def refuse_if_sparse(self) -> None:
        if self.is_sparse:
            raise InputError(
                f"{self.name} has {len(self.header):,} columns that are nearly all empty: "
                f"write it as {self.format}, which leaves empty cells out"
            )

    def _listing(self) -> Iterator[str | Remedy]:
        listing = "its columns are " + ", ".join(repr(text[:60]) for text in self.header[:_MOST_LISTED])
        if len(self.header) > _MOST_LISTED:
            listing += f" and {len(self.header) - _MOST_LISTED:,} more"
        yield listing
        if self.has_header and self.format in ("csv", "tsv", "xlsx"):
            yield Remedy("if that is wrong, {} or {}", Option("header_row"), Option("no_header", True))
            if self.format != "xlsx":
                yield Remedy("if the cells are parted wrongly, {}", Option("separator"))
