"""Spans as the rows of a table, or as a column beside the cells in which they were found."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product, tee
from typing import Any, get_type_hints

import polars as pl

from onoma.columns import output_heading
from onoma.doc import Doc, Span
from onoma.formats.documents.rows import DEFAULT_COLUMN, SEPARATOR, chosen_cells, row_docs
from onoma.formats.formulas import guarded
from onoma.formats.tables import Batch, Table, TextCell
from onoma.formats.tables.table import distinct_headings
from onoma.running import Report, in_steps
from onoma.tagging.display.highlighting import span_record

_SPAN = pl.Schema(get_type_hints(Span))
_VALUED_SPAN = pl.Schema({**_SPAN, "value": pl.String()})
_PLACE = {"file": pl.String(), "page": pl.Int64()}
_BATCH_SPANS = 20_000


def span_table(
    docs: Iterable[Doc], output_format: str, place_columns: Sequence[str] = (), has_values: bool = False
) -> Table:
    """Make a row of each span, after its document's number and its `file` and `page`, if those are wanted."""
    keys = pl.Schema({"document": pl.Int64(), **{heading: _PLACE[heading] for heading in place_columns}})
    fields = _VALUED_SPAN if has_values else _SPAN

    def key(number: int, doc: Doc, span: Span) -> list[Any]:
        place = {"file": doc.file, "page": doc.page_at(span.start)}
        return [number, *map(place.get, place_columns)]

    keyed = ((key(number, doc, span), span) for number, doc in enumerate(docs, 1) for span in doc.spans)

    def batches() -> Iterator[Batch]:
        done = 0
        for frame in _span_frames(keyed, keys, fields, output_format):
            yield Batch(frame.get_columns(), range(done + 1, done + len(frame) + 1))
            done += len(frame)

    return Table("the table of names", output_format, [*keys, *fields], batches())


class TaggedTable:
    """Holds a table whose `columns` go through `find`. Offsets count each cell by itself."""

    def __init__(
        self,
        table: Table,
        columns: Sequence[str],
        find: Callable[[Iterator[Doc]], Iterator[Doc]],
        report: Report,
        has_values: bool = False,
    ) -> None:
        self._fields = _VALUED_SPAN if has_values else _SPAN
        self._chosen = chosen = table.choose_columns(columns, DEFAULT_COLUMN)
        ahead, behind = tee(table.batches)
        self._table, self._report = replace(table, batches=behind), report
        self._rows, rows = tee(row for batch in ahead for row in chosen_cells(batch, chosen))
        self._docs = find(row_docs(rows))
        self._done = 0

    def cells(self) -> Iterator[Doc]:
        """Give a document for each chosen cell, row by row."""
        return (cell for batch in self._table.batches for cell in self._cells(batch))

    def with_spans(self) -> Table:
        """Give the table with a list of spans for each chosen cell."""
        count = len(self._chosen)

        def spans(batch: Batch) -> list[pl.Series]:
            lists = [list(map(span_record, cell.spans)) for cell in self._cells(batch)]
            every = pl.Series(lists, dtype=pl.List(pl.Struct(self._fields)))
            return [every.gather_every(count, offset) for offset in range(count)]

        headings = [output_heading(own, "spans") if count > 1 else "spans" for own in self._chosen.values()]
        return self._table.with_columns(headings, spans)

    def span_rows(self, output_format: str) -> Table:
        """Make a row of each span, between the number of its row in the table and that row's other cells."""
        table, headings = self._table, list(self._chosen.values())
        table.refuse_if_sparse()
        keys = pl.Schema({"row": pl.Int64()} | ({"column": pl.String()} if len(headings) > 1 else {}))
        others = [at for at in range(len(table.header)) if at not in self._chosen]

        def batches() -> Iterator[Batch]:
            first = 1
            for batch in table.batches:
                placed = zip(
                    self._cells(batch), product(range(first, first + len(batch)), headings), strict=True
                )
                keyed = ((place[: len(keys)], span) for cell, place in placed for span in cell.spans)
                columns = [batch.columns[at] for at in others]
                for frame in _span_frames(keyed, keys, self._fields, output_format):
                    rows = (frame["row"] - first).to_list()
                    beside = [
                        [column[row] for row in rows] if isinstance(column, list) else column.gather(rows)
                        for column in columns
                    ]
                    yield Batch([*frame.get_columns(), *beside], [batch.lines[row] for row in rows])
                first += len(batch)

        header = distinct_headings([*keys, *self._fields, *(table.header[at] for at in others)])
        dialect = table.original.for_new_table() if table.format == output_format in ("csv", "tsv") else None
        return Table(table.name, output_format, header, batches(), dialect)

    def _cells(self, batch: Batch) -> Iterator[Doc]:
        for doc, row in islice(zip(self._docs, self._rows, strict=True), len(batch)):
            yield from _split(doc.as_source(), row)
        self._done += len(batch)
        self._report(f"{self._done:,} rows", *in_steps(batch.share_read or None))


def _split(doc: Doc, row: Sequence[TextCell]) -> Iterator[Doc]:
    if len(row) == 1:
        yield doc
        return
    start = 0
    for cell in row:
        end = start + len(cell.text)
        spans = doc.spans[bisect_left(doc.spans, (start,)) : bisect_left(doc.spans, (end,))]
        shifted = [
            span._replace(
                start=span.start - start, end=min(span.end, end) - start, text=span.text[: end - span.start]
            )
            for span in spans
        ]
        yield Doc(doc.text[start:end], f"{doc.name}, {cell.column}", shifted)
        start = end + len(SEPARATOR)


def _span_frames(
    spans: Iterable[tuple[Sequence[Any], Span]], keys: pl.Schema, fields: pl.Schema, output_format: str
) -> Iterator[pl.DataFrame]:
    """Give the rows in frames, of which there is at least one."""
    rows = ((*key, *map(span_record(span).get, fields)) for key, span in spans)
    is_full = True
    while is_full:
        frame = pl.DataFrame(list(islice(rows, _BATCH_SPANS)), {**keys, **fields}, orient="row")
        yield guarded(frame, output_format)
        is_full = len(frame) == _BATCH_SPANS
