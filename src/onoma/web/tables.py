"""The answers for an uploaded table. Nothing is kept, so each request brings the file anew."""

import io
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from onoma.errors import InputError
from onoma.formats.tables import Batch, Table
from onoma.formats.tables.header import is_usual_heading
from onoma.formats.tables.writing import has_macros, write_stream
from onoma.names.classifier import NameClassifier
from onoma.web.messages import (
    ColumnRequest,
    DownloadRequest,
    Outline,
    Summary,
    TypeCount,
    UnsureName,
    Upload,
)
from onoma.web.uploads import open_upload, sheets_of

MEDIA_TYPES = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "xlsm": "application/vnd.ms-excel.sheet.macroEnabled.12",
}
_LEAST_SURE = 25


class Download(NamedTuple):
    content: bytes
    format: str


def outline(upload: Upload) -> Outline:
    sheets = sheets_of(upload)
    try:
        table = open_upload(upload, sheets)
    except InputError as error:
        if len(sheets) < 2 or upload.sheet not in (None, *sheets):
            raise
        return Outline([], None, sheets, [str(error)])  # another sheet can still be chosen
    suggested: int | None
    try:
        [suggested] = table.choose_columns(())
    except InputError:
        suggested = None
        if not (upload.no_header or upload.header_row or any(map(is_usual_heading, table.header))):
            table.notices.append("These headings may be data; if they are, give --no-header")
    return Outline(list(table.header), suggested, sheets, table.notices)


def summary(classifier: NameClassifier, request: ColumnRequest) -> Summary:
    table = _typed(classifier, request, {})
    rows = pl.concat(
        pl.DataFrame(
            {"name": batch.text(request.column), "type": batch.added[0], "confidence": batch.added[1]}
        ).with_columns(line=pl.Series(batch.lines, dtype=pl.Int64))
        for batch in table.batches
    )
    counts = rows["type"].value_counts().sort("count", "type", descending=[True, False])
    names = rows.drop_nulls().group_by("name").agg(pl.all().first(), rows=pl.len())
    return Summary(
        [TypeCount(*row) for row in counts.iter_rows()],
        [UnsureName(**row) for row in names.sort("confidence", "line").head(_LEAST_SURE).to_dicts()],
        table.notices,
    )


def download(classifier: NameClassifier, request: DownloadRequest) -> Download:
    """Never xlsx to CSV, where a cell of text could become a formula."""
    if unknown := set(request.corrections.values()).difference(classifier.types_):
        raise InputError(f"unknown type {min(unknown)!r}: the types are {', '.join(classifier.types_)}")
    table, stream = _typed(classifier, request, request.corrections), io.BytesIO()
    output_format = "xlsx" if request.as_xlsx else request.format
    write_stream(table, stream, output_format)
    return Download(stream.getvalue(), "xlsm" if has_macros(table) else output_format)


def _typed(classifier: NameClassifier, request: ColumnRequest, corrections: Mapping[str, str]) -> Table:
    table = open_upload(request, sheets_of(request))
    if request.column >= len(table.header):
        raise InputError(f"column is {request.column}: it must be from 0 to {len(table.header) - 1}")

    def answer(batch: Batch) -> list[pl.Series]:
        names = batch.text(request.column).to_list()
        ranking = classifier.rank(names)
        for row, name in enumerate(names):
            if name in corrections:
                ranking.types[row], ranking.confidences[row] = corrections[name], 1
        return ranking.series()

    typed = table.with_columns(classifier.rank([]).headings(table.header[request.column]), answer)
    batches = list(typed.batches)
    if not any(batches):
        raise InputError(f"{table.name} has a header but no rows")
    return replace(typed, batches=batches)
