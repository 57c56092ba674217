"""A table as texts that can be changed, while the rest of its file stays as it is."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from onoma.formats.tables.header import is_usual_heading

LONG_NUMBERS = range(10**4, 10**20)
"""The whole numbers that count as text, since phone numbers and postcodes are often stored so."""
_ROWS_AT_ONCE = 10_000


class TextCell(NamedTuple):
    """A text in a table, or the digits of a long whole number."""

    column: str | int
    """Its heading or nearest key, or a number where the header is not known."""
    text: str
    is_label: bool = False
    """Whether it names data and is no data, as a heading, a key or a title does."""


Rows = list[list[TextCell]]
Texts = list[list[str]]


class TextPart(NamedTuple):
    """Some rows, and the function that makes their part of the file with other texts in their place."""

    rows: Rows
    rebuild: Callable[[Texts], Any]


class PlacedRow(NamedTuple):
    """A row of a text file, with the start and end of each cell in it."""

    text: str
    cells: Sequence[TextCell] = ()
    places: Sequence[tuple[int, int]] = ()
    spell: Callable[[str, str], str] = lambda new, old: new
    """Takes a cell's new text, and how the old was written."""


def whole_line(line: str, column: str | int = 0, *, is_label: bool = False) -> PlacedRow:
    """Make one cell of a line, without its line end."""
    text = line.rstrip("\r\n")
    return PlacedRow(line, [TextCell(column, text, is_label)], [(0, len(text))])


def placed_parts(rows: Iterator[PlacedRow]) -> Iterator[TextPart]:
    """Gather the rows of a text file into parts."""
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        yield TextPart([list(row.cells) for row in batch], partial(_joined, batch))


def _joined(rows: Sequence[PlacedRow], edited: Texts) -> str:
    pieces = []
    for row, texts in zip(rows, edited, strict=True):
        copied = 0
        for old, new, (start, end) in zip(row.cells, texts, row.places, strict=True):
            if new != old.text:
                pieces += [row.text[copied:start], row.spell(new, row.text[start:end])]
                copied = end
        pieces.append(row.text[copied:])
    return "".join(pieces)


def text_of(value: Any) -> str | None:
    """Give a string as it is, the digits of a long whole number, and None for any other value."""
    if isinstance(value, int | float | Decimal) and LONG_NUMBERS.start <= value < LONG_NUMBERS.stop:
        return str(int(value)) if value == int(value) else None
    return value if isinstance(value, str) else None


def key_cell(column: str | int, key: str, *, is_chosen: bool) -> TextCell:
    """Make a cell of a key. Programs depend on keys, so one of a single word, as "Price", is a label."""
    may_be_data = is_chosen and (" " in key or "@" in key) and not is_usual_heading(key)
    return TextCell(column, key, is_label=not may_be_data)
