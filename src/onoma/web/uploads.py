"""Opening an uploaded file in memory, unless it would unpack to far more than its size suggests."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from onoma.doc import Doc
from onoma.errors import InputError, InputWarning
from onoma.formats.documents.copying import COPIERS
from onoma.formats.documents.reading import kind_of, read_stream
from onoma.formats.extensions import extension
from onoma.formats.files import GZIP_MAGIC, stream_of, unpacked_size
from onoma.formats.layout import Layout
from onoma.formats.tables import Batch, Table
from onoma.formats.tables.reading import read_table
from onoma.formats.tables.table import Source
from onoma.formats.tables.workbook import Workbook
from onoma.formats.tables.xlsx_reader import filled_sheets
from onoma.web import limits
from onoma.web.jobs import WatchedBytes, stop_if_abandoned
from onoma.web.messages import DocumentUpload, TableUpload
from onoma.web.wording import for_page

NAME = "The file"
_REMEDY = "split it, or use onoma's command line"


def read_document(upload: DocumentUpload) -> tuple[Doc, list[str]]:
    """Give a document, and the notes on what could not be read."""
    stream = stream_of(upload.file)
    with opened(upload) as notes:
        doc = read_stream(stream, upload.file_name, NAME, encoding=upload.encoding)
    check_length(doc.text, NAME)
    if not doc.text.strip():
        raise InputError(f"{NAME} has no text")
    return doc, notes


def copy_format(file_name: str) -> str | None:
    """Give the extension of a document's copy in its own format. That of a Word file has no macros."""
    kind = kind_of(file_name)
    return None if kind not in COPIERS else "docx" if kind == "docx" else extension(file_name)[1:]


@contextmanager
def opened(upload: DocumentUpload) -> Iterator[list[str]]:
    """Give a list that has the reader's warnings afterwards. They are the process's, so one thread reads."""
    _check_unpacked_size(upload.file, NAME)
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield (notes := list[str]())
    notes += dict.fromkeys(for_page(own.message) for own in caught if isinstance(own.message, InputWarning))


def check_length(text: str, name: str) -> None:
    if len(text) > limits.DOCUMENT_CHARACTERS:
        raise InputError(f"{name} has over {limits.DOCUMENT_CHARACTERS:,} characters; {_REMEDY}")


class UploadedTable:
    """`sheets` are the filled ones, if it is a workbook."""

    def __init__(self, upload: TableUpload, name: str = NAME) -> None:
        _check_unpacked_size(upload.file, name)
        self._upload, self._name = upload, name
        self._stream: io.BufferedReader = io.BufferedReader(WatchedBytes(upload.file))
        self._workbook = Workbook(self._stream, name) if upload.format == "xlsx" else None
        self.sheets = filled_sheets(self._workbook) if self._workbook else []

    def read(self) -> Table:
        upload = self._upload
        sheet = next(iter(self.sheets), None) if upload.sheet is None else upload.sheet
        layout = Layout(upload.encoding, sheet, upload.separator, upload.header_row, upload.no_header)
        source = Source(self._stream, self._name, ["name"], layout, upload.format, workbook=self._workbook)
        table = read_table(source)
        _check_size(1, len(table.header))
        return replace(table, batches=within_limits(table.batches))


def within_limits(batches: Iterable[Batch]) -> Iterator[Batch]:
    """And only for as long as they are wanted."""
    rows = 1
    for batch in batches:
        stop_if_abandoned()
        rows += len(batch)
        _check_size(rows, len(batch.columns))
        yield batch


def _check_unpacked_size(file: bytes, name: str) -> None:
    if file.startswith(GZIP_MAGIC):
        raise InputError(f"{name} is compressed with gzip: unpack it first")
    if unpacked_size(file) > limits.UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to over {limits.UNPACKED_BYTES:,} bytes; {_REMEDY}")


def _check_size(rows: int, columns: int) -> None:
    """Short rows are filled up as they are read, so a small file can stand for a huge table."""
    if columns > limits.COLUMNS or rows * columns > limits.CELLS:
        raise InputError(
            f"{NAME} reaches row {rows:,} and column {columns:,}, and the limits are "
            f"{limits.COLUMNS:,} columns and {limits.CELLS:,} cells; {_REMEDY}"
        )
