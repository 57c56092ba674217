"""Texts out of a table's column, and names into tables."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

import polars as pl

from onoma.formats.tables import Batch, Table
from onoma.formats.tables.cells import cell_text, cell_values
from onoma.tagging.display.documents import Document, span_record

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
_BATCH_SPANS = 20_000
_FORMULA_START = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_HALF_PAIR = re.compile("[\ud800-\udfff]")


def cell_texts(batch: Batch, position: int) -> Iterator[str]:
    """Half of a surrogate pair, which JSON can spell, is replaced by one character so that offsets hold."""
    return (_HALF_PAIR.sub("\ufffd", cell_text(cell)) for cell in cell_values(batch.columns[position]))


def spans_column(documents: Iterable[Document]) -> pl.Series:
    """A list of spans for each document."""
    lists = [list(map(span_record, document.spans)) for document in documents]
    return pl.Series(lists, dtype=pl.List(pl.Struct(_SPAN)))


def span_table(
    documents: Iterable[Document], *, number_heading: str, title_heading: str | None, defuse_formulas: bool
) -> Table:
    """One row a span, after its document's number and, if that is given a heading, its title.

    `defuse_formulas` puts an apostrophe before any text that a spreadsheet would run on opening a CSV file.
    """
    schema = {number_heading: pl.Int64(), **({title_heading: pl.String()} if title_heading else {}), **_SPAN}
    rows = (
        (number, *([document.title] if title_heading else []), *span_record(span).values())
        for number, document in enumerate(documents, start=1)
        for span in document.spans
    )

    def batches() -> Iterator[Batch]:
        done, is_full = 0, True
        while is_full:
            frame = pl.DataFrame(list(islice(rows, _BATCH_SPANS)), schema, orient="row")
            if defuse_formulas:
                frame = frame.with_columns(pl.col(pl.String).str.replace(_FORMULA_START, "'${1}"))
            yield Batch(frame.get_columns(), range(done + 1, done + len(frame) + 1))
            done, is_full = done + len(frame), len(frame) == _BATCH_SPANS

    return Table("the table of names", "csv", list(schema), batches())
