"""`onoma tag` on a column of a table."""

from collections.abc import Iterator

from onoma.cli.tag_output import Writer
from onoma.formats.tables import Batch, Table, write_table
from onoma.running import Report
from onoma.tagging.display.documents import Document, tag_documents
from onoma.tagging.display.tables import cell_texts, spans_column
from onoma.tagging.tagger import Tagger

_STEPS = 1000
_ROWS_BETWEEN_REPORTS = 100


def tag_table(tagger: Tagger, table: Table, position: int, writer: Writer, report: Report) -> None:
    rows, share_done = 0, 0.0

    def tagged(batch: Batch) -> Iterator[Document]:
        nonlocal rows, share_done
        before, share_done = share_done, batch.share_read or 0.0
        texts = enumerate(cell_texts(batch, position), start=rows + 1)
        documents = tag_documents(tagger, (Document(text, f"Row {row}") for row, text in texts))
        for at, document in enumerate(documents):
            if at % _ROWS_BETWEEN_REPORTS == 0:
                share = before + (share_done - before) * at / len(batch)
                report(f"{rows + at:,} rows", round(_STEPS * share), _STEPS if share_done else 0)
            yield document
        rows += len(batch)

    if writer.format == "jsonl":
        with_spans = table.with_columns(["spans"], lambda batch: [spans_column(tagged(batch))])
        write_table(with_spans, writer.path, writer.format)
    else:
        writer.write((document for batch in table.batches for document in tagged(batch)), unit="row")
