"""Reading a masked copy back as its recipient could, to look for the names that it must not show."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from io import BufferedReader
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

from onoma.doc import Doc
from onoma.errors import InputWarning
from onoma.formats.documents.copying import copier
from onoma.formats.documents.escapes import unescaped
from onoma.formats.documents.reading import read_document
from onoma.formats.files import byte_blocks, decode_blocks, open_input
from onoma.formats.layout import Layout
from onoma.labels import OTHER
from onoma.masking.masker import Masker
from onoma.names.name_list import NameList
from onoma.tagging.selection import Selection
from onoma.text.endings import any_endings
from onoma.text.matching import NameTable, name_keys, split_words
from onoma.text.overlaps import SpanIndex

_ROWS_AT_ONCE = 1000


class LeakFinder:
    """Looks for the names that are listed, or of which a masker's run is sure, as they are spelt.

    The user wants those that are `spared` to stay.
    """

    def __init__(self, masker: Masker, spared: Iterable[str] = ()) -> None:
        self._labels = re.compile(rf"\[(?:{'|'.join(map(re.escape, masker.label_types))})(?:_\d+)?\]")
        self._hides = masker.pipeline.hides_listed
        name_list = masker.name_list or NameList(dict.fromkeys(spared, OTHER))
        self._listed = Selection(masker.pipeline.tagger.types_, name_list=name_list)
        sure = (key for key in masker.run.known.sure_keys() if any(map(str.isalpha, key)))
        listed = name_keys(masker.name_list.listed if masker.name_list else ())
        self._names = NameTable(dict.fromkeys(filter(None, [*sure, *listed])), is_exact=True)

    def first_in(self, texts: Iterable[str]) -> str | None:
        for masked in texts:
            text, spared = self._labels.sub("\t", masked), None
            words, starts = split_words(text)
            for first, after, _ in self._names.matches(words, any_endings()):
                start, end = starts[first], starts[after - 1] + len(words[after - 1])
                spared = spared or SpanIndex(own for own in self._listed.listed(text) if not self._hides(own))
                if not spared.overlapping(start, end):
                    return text[start:end]
        return None


def texts_of_document(path: Path, kind: str, encoding: str) -> Iterator[str]:
    yield read_document(path, kind=kind, encoding=encoding, everything=True).text


def texts_of_own_format(path: Path, kind: str) -> Iterator[str]:
    with open_input(path) as stream:
        yield from texts_of_copy(stream, str(path), kind)


def texts_of_copy(stream: BufferedReader, name: str, kind: str) -> Iterator[str]:
    return map(_read, copier(kind).texts_of_copy(stream, name))


def texts_of_table(path: Path, table_format: str, columns: Sequence[str], layout: Layout) -> Iterator[str]:
    """Give all that a table holds, or that its `columns` and labels do. Nothing but a tab parts two cells."""
    from onoma.formats.tables import open_table

    if not columns and table_format not in ("xlsx", "parquet"):  # as it stands, whatever a parser makes of it
        with open_input(path) as stream:
            blocks = decode_blocks(byte_blocks(stream, str(path)), str(path), layout.encoding)
            yield from (_read(block.replace("\n", "\t").replace("\r", "\t")) for block in blocks)
        return
    quietly = warnings.catch_warnings(
        action="ignore", category=InputWarning
    )  # the original has had its notes
    with quietly, open_table(path, columns, input_format=table_format, layout=layout, whole=True) as table:
        rows = table.text_rows()
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            yield _read("\t".join(cell.text for row in some for cell in row))
    yield from map(_read, _metadata(path, table_format))


def _metadata(path: Path, table_format: str) -> Iterator[str]:
    if table_format == "parquet":
        import pyarrow.parquet as pq

        schema = pq.read_schema(path)
        for metadata in (schema.metadata, *(own.metadata for own in schema)):
            yield from (value.decode(errors="replace") for value in (metadata or {}).values())
    elif table_format == "xlsx":
        with ZipFile(path) as archive:
            for name in archive.namelist():
                if name.startswith(("docProps/", "xl/comments")):
                    yield "\t".join(fromstring(archive.read(name)).itertext())


def _read(text: str) -> str:
    return unescaped(Doc(text), with_base64=True).text
