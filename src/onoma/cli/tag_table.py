"""`onoma tag` and `onoma mentions` on the columns of a table."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager

import polars as pl

from onoma.cli.documents import SharedOptions
from onoma.cli.tag_output import TABLE_FORMATS, Writer
from onoma.columns import output_heading
from onoma.formats.tables import Batch, Table, open_table, write_table
from onoma.running import Report, in_steps
from onoma.tagging.display.documents import Document, DocumentTagger
from onoma.tagging.display.span_tables import cell_texts, row_span_table, spans_column

_CELLS_BETWEEN_REPORTS = 100


def open_texts(path: str, given: SharedOptions) -> AbstractContextManager[Table]:
    return open_table(
        path, given.columns, default_column="text", input_format=given.input_format, layout=given.layout
    )


def row_documents(table: Table, columns: Sequence[str], report: Report) -> Iterator[Document]:
    """The chosen cells of each row, as one text."""
    chosen, rows = table.choose_columns(columns, "text"), 0
    for batch in table.batches:
        for cells in zip(*(cell_texts(batch, at) for at in chosen), strict=True):
            rows += 1
            yield Document.of("\n\n".join(cells), f"Row {rows}")
        report(f"{rows:,} rows", *in_steps(batch.share_read or None))


def tag_table(
    tagger: DocumentTagger, table: Table, columns: Sequence[str], writer: Writer, report: Report
) -> None:
    chosen = table.choose_columns(columns, "text")
    places = [f", {heading}" if len(chosen) > 1 else "" for heading in chosen.values()]
    rows, share_done = 0, 0.0

    def tagged(batch: Batch) -> Iterator[Document]:
        """Row by row, and in a row column by column."""
        nonlocal rows, share_done
        before, share_done = share_done, batch.share_read or 0.0
        texts = enumerate(zip(*(cell_texts(batch, at) for at in chosen), strict=True), start=rows + 1)
        cells = (
            Document.of(text, f"Row {row}{place}")
            for row, row_texts in texts
            for text, place in zip(row_texts, places, strict=True)
        )
        for at, document in enumerate(tagger.tag(cells)):
            if at % _CELLS_BETWEEN_REPORTS == 0:
                done = at // len(chosen)
                share = before + (share_done - before) * done / len(batch)
                report(f"{rows + done:,} rows", *in_steps(share if share_done else None))
            yield document
        rows += len(batch)

    def spans(batch: Batch) -> list[pl.Series]:
        every = spans_column(tagged(batch))
        return [every.gather_every(len(chosen), offset) for offset in range(len(chosen))]

    if writer.format == "jsonl":
        headings = [
            output_heading(heading, "spans") if len(chosen) > 1 else "spans" for heading in chosen.values()
        ]
        write_table(table.with_columns(headings, spans), writer.path, writer.format)
    elif writer.format in TABLE_FORMATS:
        write_table(row_span_table(table, chosen, tagged, writer.format), writer.path, writer.format)
    else:
        writer.write(document for batch in table.batches for document in tagged(batch))
