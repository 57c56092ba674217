"""Reading a document of any kind."""

import io
import re
from functools import partial
from itertools import chain
from pathlib import Path

from onoma.doc import Doc
from onoma.errors import EncodingError, InputError, Option, Remedy
from onoma.formats.documents import web_pages
from onoma.formats.documents.escapes import unescaped
from onoma.formats.extensions import FORMAT_OF_INPUT, extension, is_gzip
from onoma.formats.files import (
    GZIP_MAGIC,
    byte_blocks,
    decode,
    decode_blocks,
    exact_encoding,
    open_input,
    refuse_nul,
    source_name,
)

_EXTENSIONS = {
    "text": ".txt .text .log .rst .srt .vtt",
    "markdown": ".md .markdown .mdown .mkd .mdx .rmd .qmd",
    "html": ".html .htm .xhtml",
    "email": ".eml .mbox .mht .mhtml",
    "docx": ".docx .docm .dotx",
    "pdf": ".pdf",
    "png": ".png",
    "jpeg": ".jpg .jpeg",
    "tiff": ".tif .tiff",
}
PAGED_KINDS = ("pdf", "png", "jpeg", "tiff")
KINDS = tuple(_EXTENSIONS)
_KIND_OF_EXTENSION = {suffix: kind for kind, suffixes in _EXTENSIONS.items() for suffix in suffixes.split()}
# Documents that cannot be read, with what to save them as.
_UNREADABLE = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages", ".wpd"), "docx"),
    **dict.fromkeys((".ppt", ".pptx", ".odp", ".key", ".epub"), "PDF"),
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "xlsx"),
    **dict.fromkeys((".msg", ".pst"), "eml"),
}
# Mail programs keep mail with no extension. A letter may start with From and To too, but has no such field.
_MAIL_START = re.compile(
    rb"(?i)(?:From \S+ .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*+){0,100}?(?:MIME-Version|Message-ID|Content-Type):"
)


def kind_of(path: str | Path) -> str | None:
    """Tell by a file's name which of KINDS it is, or that it is a "table"."""
    return "table" if extension(path) in FORMAT_OF_INPUT else _KIND_OF_EXTENSION.get(extension(path))


def is_document(path: str | Path) -> bool:
    """Say whether a file in a folder should be read, or else be reported as unreadable."""
    return bool(kind_of(path)) or extension(path) in ("", *_UNREADABLE) or extension(path)[1:].isdigit()


def read_document(
    path: str | Path, *, kind: str | None = None, encoding: str = "utf-8", everything: bool = False
) -> Doc:
    """Read a file, or standard input for "-". Without `kind`, its name tells, or else it is plain text."""
    with open_input(path) as stream:
        name = source_name(path)
        return read_stream(stream, str(path), name, kind=kind, encoding=encoding, everything=everything)


def read_stream(
    stream: io.BufferedReader,
    file_name: str,
    name: str,
    *,
    kind: str | None = None,
    encoding: str = "utf-8",
    everything: bool = False,
) -> Doc:
    """Read a document, which messages call `name`. `everything` is as in `onoma.read`."""
    return unescaped(_read(stream, file_name, name, kind, encoding, everything), with_base64=everything)


def _read(
    stream: io.BufferedReader, file_name: str, name: str, kind: str | None, encoding: str, everything: bool
) -> Doc:
    if kind is None and (remedy := _UNREADABLE.get(extension(file_name))):
        raise InputError(f"{name}: this kind of file cannot be read", f"save it as {remedy}")
    chosen = kind or kind_of(file_name)
    if chosen in (*PAGED_KINDS, "docx"):
        if is_gzip(file_name) or not stream.seekable():
            stream = io.BufferedReader(io.BytesIO(b"".join(byte_blocks(stream, name))))
        return _read_binary(stream, chosen, name, everything)
    blocks = byte_blocks(stream, name)
    if chosen == "html":
        refuse_nul(markup := _markup(b"".join(blocks), name, encoding), name, encoding)
        return web_pages.read(markup)
    first = next(blocks)
    if chosen == "email" or (chosen is None and _MAIL_START.match(first)):
        from onoma.formats.documents import mail

        return mail.read(
            b"".join([first, *blocks]), name, encoding, partial(_read_attachment, encoding=encoding)
        )
    text = "".join(decode_blocks(chain([first], blocks), name, encoding))
    refuse_nul(text, name, encoding)
    if text.startswith("%PDF-"):  # a few are all ASCII
        raise InputError(
            f"{name} is a PDF", "give it that extension", Remedy("or {}", Option("input_format", "pdf"))
        )
    if chosen == "markdown":
        from onoma.formats.documents import markdown

        doc = markdown.read(text, with_code=everything)
    elif kind is None and web_pages.starts_as_page(text):
        return web_pages.read(text)
    else:
        doc = Doc(text)
    doc.saved_as = exact_encoding(first, name, encoding)
    return doc


def _read_binary(stream: io.BufferedReader, kind: str, name: str, everything: bool) -> Doc:
    if kind == "pdf":
        from onoma.formats.documents.paged import pdf

        return pdf.read(stream, name, everything)
    if kind in PAGED_KINDS:
        from onoma.formats.documents.paged import images

        return images.read(stream, name, kind, everything)
    from onoma.formats.documents.word import read

    return read(stream, name)


def _markup(data: bytes, name: str, encoding: str) -> str:
    """A page that was saved again as UTF-8 keeps its old declaration, so that is tried second."""
    try:
        return decode(data, name, encoding)
    except EncodingError:
        if (codec := web_pages.page_codec(data)) is None:
            raise
        return decode(data, name, codec)


def _read_attachment(stream: io.BufferedReader, file_name: str, name: str, encoding: str) -> Doc | None:
    if extension(file_name) in (".xlsx", ".xlsm", ".parquet"):
        raise InputError(f"{name} is a table: save it as a file of its own")
    is_read = extension(file_name) and is_document(file_name)
    if is_read and stream.peek(2).startswith(GZIP_MAGIC):  # a small e-mail could unpack to gigabytes
        raise InputError(f"{name} is compressed: save it as a file of its own")
    return _read(stream, file_name, name, None, encoding, True) if is_read else None
