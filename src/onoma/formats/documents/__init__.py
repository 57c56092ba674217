"""Documents of any kind, as the text that a reader sees in them."""

from onoma.formats.documents.content import Content
from onoma.formats.documents.folders import DocumentFile, list_documents
from onoma.formats.documents.prose import Prose
from onoma.formats.documents.reading import KINDS, kind_of, read_document, read_stream

__all__ = [
    "KINDS",
    "Content",
    "DocumentFile",
    "Prose",
    "kind_of",
    "list_documents",
    "read_document",
    "read_stream",
]
