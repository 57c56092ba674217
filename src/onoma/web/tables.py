"""The answers for an uploaded table. Nothing is kept, so each request brings the file anew."""

import io
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import polars as pl

from onoma.errors import InputError, InputWarning, Option, Remedy
from onoma.formats.tables import Batch, Table
from onoma.formats.tables.header import SAMPLE_ROWS, is_usual_heading
from onoma.formats.tables.sampling import sample_cells
from onoma.formats.tables.writing import has_macros, write_stream
from onoma.names.classifier import NameClassifier
from onoma.names.profiling import profile_column
from onoma.names.review import Corrections, ReviewList
from onoma.names.tables import TableClassifier
from onoma.text.folding import fold
from onoma.web.jobs import report, stop_if_abandoned
from onoma.web.messages import (
    ColumnProfile,
    ColumnRequest,
    Download,
    DownloadRequest,
    Outline,
    Profile,
    Row,
    Summary,
    SummaryRequest,
    TableUpload,
    TypeCount,
    TypesRequest,
    UnsureName,
    check_types,
)
from onoma.web.uploads import NAME, UploadedTable
from onoma.web.wording import for_page

MEDIA_TYPES = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "xlsm": "application/vnd.ms-excel.sheet.macroEnabled.12",
}
_FIRST_ROWS, _CELL_CHARACTERS = SAMPLE_ROWS, 100


def outline(upload: TableUpload) -> Outline:
    return outlined(upload)[0]


def profile(classifier: NameClassifier, upload: TableUpload) -> Profile:
    found, table = outlined(upload)
    rows, profiles = [], []
    if table is not None:
        first = next(batches := _readable(table))
        cells = [first.text(at).head(_FIRST_ROWS).fill_null("") for at in range(len(table.header))]
        shown = zip(*(own.str.slice(0, _CELL_CHARACTERS) for own in cells), strict=True)
        rows = [Row(line, list(own)) for line, own in zip(first.lines, shown, strict=False)]
        samples = sample_cells(replace(table, batches=chain([first], batches)))
        for heading, sample in zip(table.header, samples, strict=True):
            stop_if_abandoned()
            profiles.append(ColumnProfile(**profile_column(heading, sample, classifier)._asdict()))
    notes = found.notes if table is None else notes_of(table)
    return Profile(found.columns, found.suggested, found.sheets, notes, rows, profiles)


def summary(classifier: NameClassifier, known_types: Sequence[str], request: SummaryRequest) -> Summary:
    table, counts = _typed(classifier, known_types, request, review := ReviewList(request.review))
    deque(table.batches, maxlen=0)  # reading them does the work
    names = review.table()
    keyed = zip(names.to_dicts(), fold(names["name"].to_list()), strict=True)
    return Summary(
        [TypeCount(*count) for count in counts.most_common()],
        [UnsureName(**row, key=key) for row, key in keyed],
        notes_of(table),
    )


def download(classifier: NameClassifier, known_types: Sequence[str], request: DownloadRequest) -> Download:
    return file_of(_typed(classifier, known_types, request)[0], "typed", request.as_xlsx)


def file_of(table: Table, stem: str, as_xlsx: bool) -> Download:
    """Write a table in its format. A workbook never becomes CSV, where its text could become a formula."""
    output_format = "xlsx" if as_xlsx else table.format
    write_stream(table, stream := io.BytesIO(), output_format)
    return Download(stream.getvalue(), stem, "xlsm" if has_macros(table) else output_format)


def chosen_column(request: ColumnRequest) -> tuple[Table, dict[int, str]]:
    """Read a whole table, and give it with the heading of its names by their position."""
    table = UploadedTable(request).read()
    if request.column >= len(table.header):
        raise InputError(f"column is {request.column}: it must be from 0 to {len(table.header) - 1}")
    if not any(batches := list(table.batches)):
        raise InputError(f"{table.name} has a header but no rows")
    return replace(table, batches=batches), {request.column: table.header[request.column]}


def outlined(upload: TableUpload, name: str = NAME) -> tuple[Outline, Table | None]:
    file = UploadedTable(upload, name)
    try:
        table = file.read()
    except InputError as error:
        if len(file.sheets) < 2 or upload.sheet not in (None, *file.sheets):
            raise
        return Outline([], None, file.sheets, [for_page(error)]), None  # another may still do
    suggested: int | None
    try:
        [suggested] = table.choose_columns(())
    except InputError:
        suggested = None
        if not (upload.no_header or upload.header_row or any(map(is_usual_heading, table.header))):
            table.notices.append(
                InputWarning(
                    "These headings may be data", Remedy("if they are, {}", Option("no_header", True))
                )
            )
    return Outline(list(table.header), suggested, file.sheets, notes_of(table)), table


def _readable(table: Table) -> Iterator[Batch]:
    """A column of unsaved formulas counts as empty, since the names may well be in another."""
    faults: dict[int, str] = {}

    def cells(batch: Batch, position: int) -> pl.Series:
        try:
            return batch.text(position)
        except InputError as error:
            faults.setdefault(position, str(error))
            return pl.Series([None] * len(batch), dtype=pl.String)

    for batch in table.batches:
        yield replace(batch, columns=[cells(batch, at) for at in range(len(table.header))])
    table.notices.extend(map(InputWarning, list(faults.values())[:1]))


def notes_of(table: Table) -> list[str]:
    return list(map(for_page, table.notices))


def _typed(
    classifier: NameClassifier,
    known_types: Sequence[str],
    request: TypesRequest,
    review: ReviewList | None = None,
) -> tuple[Table, Counter[str | None]]:
    """Give the table with its answers, and the counts of its types, which are filled as it is read."""
    check_types(request.corrections.values(), known_types)
    table, chosen = chosen_column(request)
    job = TableClassifier(
        classifier,
        top=1,
        types=request.types,
        min_confidence=request.min_confidence,
        name_list=Corrections(request.corrections) if request.corrections else None,
        review=review,
        report=report,
    )
    if request.adapt:
        job.adapt_to(table, chosen)
    return job.typed(table, chosen), job.counts[chosen[request.column]]
