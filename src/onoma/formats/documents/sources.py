"""Reading files, folders, tables, data frames and texts as `Doc`s."""

import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from onoma.columns import as_list, each_text, is_frame
from onoma.doc import Doc
from onoma.errors import InputError, OnomaError, Option, OptionError, Remedy, SkippedFileWarning
from onoma.forking import fork_safe, has_forked_polars
from onoma.formats.documents.escapes import unescaped
from onoma.formats.documents.folders import DocumentFile, list_documents
from onoma.formats.documents.reading import KINDS, is_mail, kind_of, read_document, read_mailbox
from onoma.formats.extensions import is_named_as_table
from onoma.formats.files import STANDARD_INPUT, in_its_encoding, shown_name
from onoma.formats.layout import DETECTED, Layout

if TYPE_CHECKING:
    from onoma.formats.tables import Table

Paths = str | Path | Sequence[str | Path]

_COST_OF_A_FILE = 5_000  # in bytes of text
_MAILBOX_SHARE = 300_000  # characters. Finding names in a document takes thirty times its size.


class UnreadFile(NamedTuple):
    """A document that any process can read."""

    path: str
    kind: str | None
    encodings: Sequence[str]
    everything: bool

    def size(self) -> int:
        with suppress(OSError):  # reading it will say what is wrong
            return Path(self.path).stat().st_size + _COST_OF_A_FILE
        return _COST_OF_A_FILE

    def read(self) -> Doc | OnomaError | OSError:
        """Give the document, or else what is wrong with it."""
        reader = partial(read_document, self.path, kind=self.kind, everything=self.everything)
        # Mail tries UTF-8 by itself, part by part.
        is_by_part = len(self.encodings) > 1 and is_mail(self.path)
        try:
            doc = in_its_encoding(reader, self.encodings[-1:] if is_by_part else self.encodings)
        except (OnomaError, OSError) as error:
            return error
        doc.name = doc.file = "" if self.path == STANDARD_INPUT else shown_name(self.path)
        return doc


@dataclass
class Documents:
    """What `read` gives. Iterate over it for each `Doc`; the files are read only then."""

    paths: Sequence[str]
    files: Sequence[DocumentFile]
    is_alone: bool
    """Whether it is one file, and not several or a folder."""
    is_table: bool
    """Whether it is one table, whose rows are the documents."""
    columns: Sequence[str] = ()
    input_format: str | None = None
    layout: Layout = DETECTED
    everything: bool = False
    failures: dict[str, OnomaError] = field(default_factory=dict)
    """What was wrong with each file that has been passed over, by its path."""
    rows_read: int = 0
    share_read: float | None = None
    table: "Table | None" = None
    """The one table, if the caller has it open `whole`."""

    def __iter__(self) -> Iterator[Doc]:
        for part in self.parts():
            if isinstance(part, Doc):
                yield part
            elif isinstance(doc := part.read(), Doc):
                yield doc
            else:
                self.fail(part.path, doc)

    def parts(self) -> Iterator[Doc | UnreadFile]:
        """Give the rows of the tables, and leave the reading of other files to the caller."""
        kind, self.rows_read = self.input_format if self.input_format in KINDS else None, 0
        for done, file in enumerate(self.files):
            self.share_read = None if self.is_alone else done / len(self.files)
            try:
                if self.holds_table(file.path):
                    yield from (self._listed_rows if has_forked_polars() else self._rows)(file.path)
                    continue
                part = UnreadFile(file.path, kind, self._encodings, self.everything)
                is_large = self.everything and part.size() > 10 * _MAILBOX_SHARE
                if is_large and kind in (None, "email") and is_mail(file.path):
                    for share in read_mailbox(file.path, self.layout.encoding, _MAILBOX_SHARE):
                        yield replace(share, name=shown_name(file.path), file=shown_name(file.path))
                    continue
                # No other process could read a pipe.
                if isinstance(doc := part if Path(file.path).is_file() else part.read(), Exception):
                    raise doc
                yield doc
            except (OnomaError, OSError) as error:
                self.fail(file.path, error)

    def holds_table(self, path: str) -> bool:
        return self.is_table or (self.input_format not in KINDS and kind_of(path) == "table")

    def open_table(self, path: str, *, whole: bool = True) -> "AbstractContextManager[Table]":
        from onoma.formats.documents.rows import DEFAULT_COLUMN
        from onoma.formats.tables import open_table

        def opened(encoding: str) -> "AbstractContextManager[Table]":
            options = {"input_format": self.input_format, "default_column": DEFAULT_COLUMN}
            layout = replace(self.layout, encoding=encoding)
            return open_table(path, self.columns, layout=layout, whole=whole, **options)  # type: ignore[arg-type]

        def checked(encoding: str) -> str:
            if encoding != self._encodings[-1]:
                with opened(encoding) as table:
                    deque(table.text_rows(), 0)
            return encoding

        return opened(in_its_encoding(checked, self._encodings))

    def fail(self, path: str, error: OnomaError | OSError) -> None:
        """Raise the error of a lone file. Of several files, name it and go on."""
        if self.is_alone:
            raise error
        if isinstance(error, OSError):
            error = InputError(f"{error.filename or path}: {error.strerror or error}")
        elif not isinstance(error, InputError):
            error = InputError(f"{path}: {error.cause}", *error.remedies)
        self.failures[path] = error
        warnings.warn(SkippedFileWarning(error.cause, *error.remedies), stacklevel=2)

    def title(self) -> str:
        """Give a heading for a page about these documents."""
        if (total := len(self.files)) == 1:
            return f"Names in {Path(shown_name(self.files[0].path)).name}"
        return f"Names in {f'{total - len(self.failures):,} of ' * bool(self.failures)}{total:,} files"

    @property
    def _encodings(self) -> list[str]:
        """Of several files, some may be UTF-8 and others old. Read as cp1252, the first would be nonsense."""
        return list(
            dict.fromkeys([self.layout.encoding] if self.is_alone else ["utf-8", self.layout.encoding])
        )

    @fork_safe
    def _listed_rows(self, path: str) -> list[Doc]:
        return list(self._rows(path))

    def _rows(self, path: str) -> Iterator[Doc]:
        from onoma.formats.documents.rows import DEFAULT_COLUMN, chosen_cells, row_docs

        is_whole = self.everything or not self.is_table
        with nullcontext(self.table) if self.table else self.open_table(path, whole=is_whole) as table:
            if is_whole:
                rows = table.text_rows()
                if not self.everything:
                    rows = ([cell for cell in row if not cell.is_label] for row in rows)
            else:
                chosen = table.choose_columns(self.columns, DEFAULT_COLUMN)
                rows = (row for batch in table.batches for row in chosen_cells(batch, chosen))
            file = "" if self.is_table else shown_name(path)
            for doc in row_docs(rows, file=file, encoding=table.encoding, everything=self.everything):
                if self.is_table and self.rows_read % 100 == 0:
                    self.share_read = table.share_read()
                self.rows_read += 1
                yield doc


def read(
    source: Paths,
    *,
    columns: Sequence[str] = (),
    input_format: str | None = None,
    layout: Layout = DETECTED,
    everything: bool = False,
) -> Documents:
    """Read a file, a folder or several of them as `Doc`s. "-" is standard input.

    A table gives a `Doc` for each row: of `columns`, or else of the column "text", or else of its only one.
    A table among other files gives all its text. Of several files, one that cannot be read is named in a
    `SkippedFileWarning`, and the rest are read.

    `everything` is for masking. It adds all else that a copy would show: the other columns of a table, its
    titles and keys, the code and markup of Markdown, and base64. A large mailbox then comes in shares.
    """
    paths = [str(path) for path in ([source] if isinstance(source, str | Path) else source)]
    if isinstance(columns, str):
        raise TypeError(f"expected a list of columns, such as {[columns]}")
    is_alone = len(paths) == 1 and not Path(paths[0]).is_dir()
    if (columns or layout.describes_table) and input_format in (*KINDS, "lines"):
        raise OptionError(
            f"columns, sheets and the like describe a table, but the input's format is {input_format}"
        )
    is_described = bool(columns) or layout.describes_table or layout.no_header
    is_table = input_format not in KINDS and (bool(input_format) or is_described)
    if is_table and not is_alone:
        raise OptionError(
            "columns and the like describe one table",
            "give one file",
            Remedy("or {}", Option("columns", None)),
        )
    is_table |= is_alone and not input_format and is_named_as_table(paths[0])
    return Documents(
        paths, list_documents(paths), is_alone, is_table, columns, input_format, layout, everything
    )


def as_docs(source: Any, *, columns: Sequence[str] = (), everything: bool = False) -> Iterable[Doc]:
    """Take documents, texts, paths or a data frame for documents. Only an iterator gives an iterator."""
    if isinstance(source, Documents):
        return source
    if is_frame(source) and (columns or source.shape[1] > 1):
        from onoma.formats.documents.rows import DEFAULT_COLUMN, row_docs
        from onoma.formats.tables.frame_texts import FrameTexts

        return list(row_docs(FrameTexts(source, columns or [DEFAULT_COLUMN]).rows()[1:]))
    if isinstance(source, Path) or (
        isinstance(source, list | tuple) and any(isinstance(own, Path) for own in source)
    ):
        return read(source, columns=columns, everything=everything)

    def doc_of(number: int, item: Any) -> Doc:
        if isinstance(item, Doc):
            return item
        doc = Doc(next(each_text([item])), f"Text {number}")
        return unescaped(doc, with_base64=everything)

    if isinstance(source, Iterator):
        return map(doc_of, count(1), source)
    return list(map(doc_of, count(1), as_list(source)))
