"""A table as texts that can be changed, while the rest of its file stays as it is."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache, partial
from itertools import islice
from typing import Any, NamedTuple

from onoma.formats.tables.header import is_usual_heading
from onoma.identifiers.labels import label_of_field

_LEAST_LONG_NUMBER, _TOO_LONG = 10**4, 10**20
_ROWS_AT_ONCE = 100  # more would keep the garbage collector busy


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


Change = Callable[[int, TextCell], str]
"""Gives the new text of a cell, which lies in the row of that number."""
TextRow = tuple[list[TextCell], Callable[[list[str]], str]]
"""The cells of a row of a text file, and the function that spells the row with other texts."""


def walked_part(row_count: int, walk: Callable[[Change], Any]) -> TextPart:
    """Make a part from a function that rebuilds it, asking for the text of each cell in a fixed order."""
    rows: Rows = [[] for _ in range(row_count)]

    def note(row: int, cell: TextCell) -> str:
        rows[row].append(cell)
        return cell.text

    def rebuild(edited: Texts) -> Any:
        texts = list(map(iter, edited))
        return walk(lambda row, _: next(texts[row]))

    walk(note)
    return TextPart(rows, rebuild)


def whole_line(line: str, column: str | int = 0, *, is_label: bool = False) -> TextRow:
    """Make one cell of a line, without its line end."""
    text = line.rstrip("\r\n")
    return [TextCell(column, text, is_label)], lambda texts: texts[0] + line[len(text) :]


def row_parts(rows: Iterator[TextRow]) -> Iterator[TextPart]:
    """Gather the rows of a text file into parts."""
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        yield TextPart([cells for cells, _ in batch], partial(_joined, batch))


def _joined(rows: Sequence[TextRow], edited: Texts) -> str:
    return "".join(spell(texts) for (_, spell), texts in zip(rows, edited, strict=True))


@lru_cache(1 << 12)
def least_text_number(column: str | int) -> int:
    """Give the least whole number that counts as text in a column, as a phone number or an ID does."""
    is_identifying = isinstance(column, str) and label_of_field(column).kind.startswith(
        ("PHONE", "ID", "post")
    )
    return 0 if is_identifying else _LEAST_LONG_NUMBER


def text_of(value: Any, column: str | int) -> str | None:
    """Give a string as it is, the digits of a number that counts as text, and None for any other value."""
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        is_text = value == value and least_text_number(column) <= value < _TOO_LONG and value == int(value)
        return str(int(value)) if is_text else None
    return value if isinstance(value, str) else None


def key_cell(column: str | int, key: str, *, is_chosen: bool) -> TextCell:
    """Make a cell of a key. Programs depend on keys, so one of a single word, as "Price", is a label."""
    may_be_data = is_chosen and (" " in key or "@" in key) and not is_usual_heading(key)
    return TextCell(column, key, is_label=not may_be_data)
