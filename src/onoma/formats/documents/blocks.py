"""Making a document of its paragraphs, some of which lie in tables."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from onoma.doc import Cell, Column, Doc
from onoma.errors import InputError

MAX_CHARACTERS = 100_000_000
PARAGRAPH_BREAK = "\n\n"


class TablePlace(NamedTuple):
    table: Hashable
    row: int
    column: int


Block = tuple[str, TablePlace | None]


def cells_at(places: Iterable[tuple[int, int, TablePlace]]) -> list[Cell]:
    """Make a cell for each start and end."""
    columns: defaultdict[Hashable, Column] = defaultdict(Column)
    return [Cell(start, end, columns[place.table, place.column], place.row) for start, end, place in places]


def from_blocks(blocks: Iterable[Block], kind: str) -> Doc:
    """Join paragraphs with a blank line between them, so that no name runs from one into the next."""
    texts, places, size = [], [], 0
    for padded, place in blocks:
        if text := padded.strip():
            texts.append(text)
            if place:
                places.append((size, size + len(text), place))
            size += len(text) + len(PARAGRAPH_BREAK)
    return Doc(PARAGRAPH_BREAK.join(texts), kind=kind, cells=cells_at(places))


def refuse_if_too_long(size: int, name: str) -> None:
    if size > MAX_CHARACTERS:
        raise InputError(f"{name} has over {MAX_CHARACTERS:,} characters, the limit for its kind: split it")
