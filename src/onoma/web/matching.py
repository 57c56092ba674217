"""Matching a column of an uploaded table against a second file, or finding its duplicates."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from onoma.errors import EncodingError, InputError
from onoma.formats.files import in_its_encoding
from onoma.formats.tables import Table
from onoma.matching.tables import Entries, deduped_table, table_cells
from onoma.web.jobs import report
from onoma.web.messages import (
    ColumnRequest,
    Download,
    DuplicatesFile,
    Findings,
    ListUpload,
    MatchesFile,
    MatchesRequest,
    Outline,
    TableUpload,
)
from onoma.web.tables import chosen_column, file_of, notes_of, outlined
from onoma.web.uploads import UploadedTable

Result = TypeVar("Result")

_MOST_ROWS = 200
_LIST = "The list"


def list_outline(upload: ListUpload) -> Outline:
    return _with_list(upload, lambda own: outlined(own, _LIST)[0])


def matches(request: MatchesRequest) -> Findings:
    """List the names that have a match or namesakes, the least sure first."""
    (table, counts), found = _matched(request), {}
    for batch in table.batches:
        match, confidence, *_, namesakes = batch.added
        for name, *answer in zip(batch.text(request.column), match, confidence, namesakes, strict=True):
            if any(answer):
                found[name] = answer
    ordered = sorted(found.items(), key=lambda item: item[1][1] or 0)[:_MOST_ROWS]
    rows = [
        [name, match or "", f"{confidence:.0%}" if match else "", namesakes or ""]
        for name, (match, confidence, namesakes) in ordered
    ]
    headings = ["Name", "Match", "Confidence", "Namesakes"]
    return Findings(counts, headings, rows, len(found), notes_of(table))


def matched_file(request: MatchesFile) -> Download:
    return file_of(_matched(request)[0], "matched", request.as_xlsx)


def duplicates(request: ColumnRequest) -> Findings:
    """List the groups that have several rows, those with the most spellings first."""
    (table, counts), groups = _deduped(request), defaultdict[tuple[int, str], Counter[str]](Counter)
    for batch in table.batches:
        for name, number, best in zip(batch.text(request.column), *batch.added, strict=True):
            if number:
                groups[number, best][name] += 1
    repeated = [(best, own) for (_, best), own in groups.items() if own.total() > 1]
    rows = [
        [best, " | ".join(name for name in own if name != best), f"{own.total():,}"]
        for best, own in sorted(repeated, key=lambda group: -len(group[1]))[:_MOST_ROWS]
    ]
    return Findings(
        counts, ["Best spelling", "Other spellings", "Rows"], rows, len(repeated), notes_of(table)
    )


def deduped_file(request: DuplicatesFile) -> Download:
    return file_of(_deduped(request)[0], "deduplicated", request.as_xlsx)


def _deduped(request: ColumnRequest) -> tuple[Table, dict[str, int]]:
    return deduped_table(*chosen_column(request), again=lambda table: table, report=report)


def _matched(request: MatchesRequest) -> tuple[Table, dict[str, int]]:
    """Give the table with its matches, and their counts, which are filled as it is read."""
    table, chosen = chosen_column(request)
    report("Reading the list", 0, 0)

    def entries_of(upload: TableUpload) -> Entries:
        listed, position = UploadedTable(upload, _LIST).read(), request.list.column
        if position is not None and position >= len(listed.header):
            raise InputError(f"{_LIST} has no column {position}")
        return Entries(
            listed, table_cells(listed), None if position is None else listed.header[position], None
        )

    entries = _with_list(request.list, entries_of)
    return entries.matched(table, chosen, threads=1, report=report), entries.counts


def _with_list(upload: ListUpload, read: Callable[[TableUpload], Result]) -> Result:
    """Read a list as `onoma match` does: in UTF-8, or else in the encoding of the other table."""

    def read_in(encoding: Any) -> Result:
        return read(
            TableUpload(file=upload.file, format=upload.format, sheet=upload.sheet, encoding=encoding)
        )

    try:
        return in_its_encoding(read_in, ["utf-8", upload.encoding])
    except EncodingError as error:
        raise InputError(error.cause, "save it as xlsx, or as CSV in UTF-8") from None
    except InputError as error:  # its remedies may be the controls of the other table
        raise InputError(error.cause, "a list needs one row of headings, such as “name”") from None
