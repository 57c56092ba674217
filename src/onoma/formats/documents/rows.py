"""The rows of tables as documents, with a tab between their cells."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from onoma.doc import Cell, Column, Doc, Piece, edits_within, replaced
from onoma.formats.documents.escapes import unescaped
from onoma.formats.files import without_surrogates
from onoma.formats.tables import Batch, TextCell
from onoma.formats.tables.cells import cell_text, cell_values

SEPARATOR = "\t"
DEFAULT_COLUMN = "text"


def row_docs(
    rows: Iterable[Sequence[TextCell]], *, file: str = "", encoding: str = "utf-8", everything: bool = False
) -> Iterator[Doc]:
    """Make a document of each row. It is called after its `file`, or else after its number."""
    columns: dict[str | int, Column] = {}
    for number, row in enumerate(rows):
        cells, start = [], 0
        for key, text, is_label in row:
            column = columns.get(key) or columns.setdefault(
                key, Column(key if isinstance(key, str) else None)
            )
            cells.append(Cell(start, start + len(text), column, number, is_label))
            start += len(text) + len(SEPARATOR)
        text = without_surrogates(SEPARATOR.join([cell.text for cell in row]))
        name = file or f"Row {number + 1}"
        doc = Doc(text, name, file=file, kind="table", cells=cells, saved_as=(encoding, ""))
        yield unescaped(doc, with_base64=everything)


def chosen_cells(batch: Batch, chosen: Mapping[int, str]) -> Iterator[list[TextCell]]:
    """Give each row's cells in the columns at some positions."""
    columns = (cell_values(batch.columns[position]) for position in chosen)
    for row in zip(*columns, strict=True):
        yield list(map(TextCell, chosen.values(), map(cell_text, row)))


def edited_cells(row: Sequence[TextCell], edits: Sequence[Piece]) -> list[str]:
    """Give the texts of a row's cells after some edits of its document's source."""
    texts, start = [], 0
    for cell in row:
        end = start + len(cell.text)
        texts.append(replaced(cell.text, edits_within(edits, start, end)) if edits else cell.text)
        start = end + len(SEPARATOR)
    return texts
