"""A table that came in a mail, as one document with a line for each row."""

from collections.abc import Callable, Iterator
from typing import BinaryIO

from onoma.doc import Doc, Piece
from onoma.formats.documents.blocks import refuse_if_too_long
from onoma.formats.documents.rows import edited_cells, row_docs
from onoma.formats.extensions import FORMAT_OF_INPUT, extension
from onoma.formats.files import stream_of
from onoma.formats.layout import Layout
from onoma.formats.tables import Table, json_lines
from onoma.formats.tables.reading import read_table
from onoma.formats.tables.table import Source


def read(data: bytes, file_name: str, name: str, encoding: str, everything: bool) -> Doc:
    rows = _rows(_opened(data, file_name, name, encoding), everything)
    doc = Doc.join((row for row, _ in rows), "\n")
    doc.kind, doc.saved_as = "table", (encoding, "")
    return doc


def write_copy(
    data: bytes,
    file_name: str,
    name: str,
    doc: Doc,
    edits_of: Callable[[Doc, int], list[Piece]],
    target: BinaryIO,
) -> None:
    """Write the table again. `edits_of` gives the edits of a row that starts at some offset of `doc`."""
    table = _opened(data, file_name, name, doc.saved_as[0])
    edits = iter([edits_of(row, start) for row, start in _rows(table, True)])
    table.write_texts(target, lambda rows: [edited_cells(row, next(edits)) for row in rows])


def _opened(data: bytes, file_name: str, name: str, encoding: str) -> Table:
    stream = stream_of(data)
    source = Source(stream, name, [], Layout(encoding), FORMAT_OF_INPUT[extension(file_name)], is_whole=True)
    if source.format == "json":
        source.format = json_lines.format_of(source)
    return read_table(source)


def _rows(table: Table, everything: bool) -> Iterator[tuple[Doc, int]]:
    start = 0
    for row in row_docs(table.text_rows(), everything=everything):
        yield row, start
        refuse_if_too_long(start := start + len(row.text) + 1, table.name)
