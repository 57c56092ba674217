"""Writing a document again in its own format, with some of its text replaced."""

import importlib
from collections.abc import Iterator, Sequence
from io import BufferedReader
from typing import BinaryIO, Protocol, cast

from onoma.doc import Doc, Piece

# The module of each kind's `Copier`, which is loaded at first use.
COPIERS = {
    "docx": "word_copies",
    "email": "mail_copies",
    "pdf": "paged.pdf",
    **dict.fromkeys(("png", "jpeg", "tiff"), "paged.images"),
}


class Copier(Protocol):
    """Writes the copies of one kind of document, and reads them back."""

    def write_copy(
        self, original: BufferedReader, name: str, doc: Doc, edits: Sequence[Piece], target: BinaryIO
    ) -> None:
        """Write the file that was read as `doc`, with `everything`, after some edits of that one's source."""

    def texts_of_copy(self, copy: BufferedReader, name: str) -> Iterator[str]:
        """Give all the text that a recipient could get out of a copy, with its metadata."""


def copier(kind: str) -> Copier:
    return cast(Copier, importlib.import_module(f"onoma.formats.documents.{COPIERS[kind]}"))
