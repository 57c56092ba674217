"""Texts out of a table's column, and names into tables."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice, product
from typing import Any

import polars as pl

from onoma.formats.files import without_surrogates
from onoma.formats.formulas import guarded
from onoma.formats.tables import Batch, Table
from onoma.formats.tables.cells import cell_text, cell_values
from onoma.formats.tables.table import distinct_headings
from onoma.tagging.display.documents import Document, span_record
from onoma.tagging.spans import Span

_SPAN = pl.Schema(
    {
        "start": pl.Int64,
        "end": pl.Int64,
        "text": pl.String,
        "type": pl.String,
        "fine_type": pl.String,
        "confidence": pl.Float64,
    }
)
_PLACE = {"file": pl.String(), "page": pl.Int64()}
_BATCH_SPANS = 20_000


def cell_texts(batch: Batch, position: int) -> Iterator[str]:
    return (without_surrogates(cell_text(cell)) for cell in cell_values(batch.columns[position]))


def spans_column(documents: Iterable[Document]) -> pl.Series:
    """A list of spans for each document."""
    lists = [list(map(span_record, document.spans)) for document in documents]
    return pl.Series(lists, dtype=pl.List(pl.Struct(_SPAN)))


def span_table(documents: Iterable[Document], output_format: str, place_columns: Sequence[str] = ()) -> Table:
    """A row a span, after its document's number and its `file` and `page`, if those are among the columns."""
    keys = pl.Schema({"document": pl.Int64(), **{heading: _PLACE[heading] for heading in place_columns}})

    def key(number: int, document: Document, span: Span) -> list[Any]:
        place = {"file": document.file, "page": document.content.page_at(span.start)}
        return [number, *map(place.get, place_columns)]

    keyed = (
        (key(number, document, span), span)
        for number, document in enumerate(documents, 1)
        for span in document.spans
    )

    def batches() -> Iterator[Batch]:
        done = 0
        for frame in _span_frames(keyed, keys, output_format):
            yield Batch(frame.get_columns(), range(done + 1, done + len(frame) + 1))
            done += len(frame)

    return Table("the table of names", output_format, [*keys, *_SPAN], batches())


def row_span_table(
    table: Table, chosen: Mapping[int, str], tagged: Callable[[Batch], Iterable[Document]], output_format: str
) -> Table:
    """A row a span, between the number of its row in `table` and that row's other cells.

    `tagged` gives the cells of the `chosen` columns, row by row.
    """
    table.refuse_if_sparse()
    headings = list(chosen.values())
    keys = pl.Schema({"row": pl.Int64(), "column": pl.String()} if len(chosen) > 1 else {"row": pl.Int64()})
    others = [at for at in range(len(table.header)) if at not in chosen]

    def batches() -> Iterator[Batch]:
        first = 1
        for batch in table.batches:
            places = product(range(first, first + len(batch)), headings)
            placed = zip(tagged(batch), places, strict=True)
            keyed = ((place[: len(keys)], span) for document, place in placed for span in document.spans)
            columns = [batch.columns[at] for at in others]
            for frame in _span_frames(keyed, keys, output_format):
                rows = (frame["row"] - first).to_list()
                beside = [
                    [column[row] for row in rows] if isinstance(column, list) else column.gather(rows)
                    for column in columns
                ]
                yield Batch([*frame.get_columns(), *beside], [batch.lines[row] for row in rows])
            first += len(batch)

    header = distinct_headings([*keys, *_SPAN, *(table.header[at] for at in others)])
    dialect = table.original.for_new_table() if table.format == output_format in ("csv", "tsv") else None
    return Table(table.name, output_format, header, batches(), dialect)


def _span_frames(
    spans: Iterable[tuple[Sequence[Any], Span]], keys: pl.Schema, output_format: str
) -> Iterator[pl.DataFrame]:
    """At least one."""
    rows = ((*key, *span_record(span).values()) for key, span in spans)
    is_full = True
    while is_full:
        frame = pl.DataFrame(list(islice(rows, _BATCH_SPANS)), {**keys, **_SPAN}, orient="row")
        yield guarded(frame, output_format)
        is_full = len(frame) == _BATCH_SPANS
