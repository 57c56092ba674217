"""Reading a document of any kind."""

import io
from functools import partial
from itertools import chain
from pathlib import Path

from onoma.errors import EncodingError, InputError
from onoma.formats.documents import web_pages
from onoma.formats.documents.content import Content, refuse_if_too_long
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
    without_surrogates,
)
from onoma.formats.layout import Layout

_EXTENSIONS = {
    "text": ".txt .text .log .rst .srt .vtt",
    "markdown": ".md .markdown .mdown .mkd .mdx .rmd .qmd",
    "html": ".html .htm .xhtml",
    "email": ".eml .mbox .mht .mhtml",
    "docx": ".docx .docm .dotx",
    "pdf": ".pdf",
}
KINDS = tuple(_EXTENSIONS)
_KIND_OF_EXTENSION = {suffix: kind for kind, suffixes in _EXTENSIONS.items() for suffix in suffixes.split()}
# Documents that cannot be read, with what to save them as.
_UNREADABLE = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages", ".wpd"), "docx"),
    **dict.fromkeys((".ppt", ".pptx", ".odp", ".key", ".epub"), "PDF"),
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "xlsx"),
    **dict.fromkeys((".msg", ".pst"), "eml"),
}


def kind_of(path: str | Path) -> str | None:
    """One of KINDS, or "table", by the file's name."""
    return "table" if extension(path) in FORMAT_OF_INPUT else _KIND_OF_EXTENSION.get(extension(path))


def is_document(path: str | Path) -> bool:
    """Whether a file in a folder should be read, or else be reported as unreadable."""
    return bool(kind_of(path)) or extension(path) in ("", *_UNREADABLE) or extension(path)[1:].isdigit()


def read_document(path: str | Path, *, kind: str | None = None, encoding: str = "utf-8") -> Content:
    """A file, or standard input for "-". Without `kind`, its name tells that, or else it is plain text."""
    if (kind or kind_of(path)) == "table":
        return _table_text(path, encoding)
    with open_input(path) as stream:
        return read_stream(stream, str(path), source_name(path), kind=kind, encoding=encoding)


def read_stream(
    stream: io.BufferedReader, file_name: str, name: str, *, kind: str | None = None, encoding: str = "utf-8"
) -> Content:
    """`name` is what messages call it."""
    if kind is None and (remedy := _UNREADABLE.get(extension(file_name))):
        raise InputError(f"{name}: this kind of file cannot be read; save it as {remedy}")
    chosen = kind or kind_of(file_name)
    if chosen in ("pdf", "docx"):
        if is_gzip(file_name) or not stream.seekable():
            stream = io.BufferedReader(io.BytesIO(b"".join(byte_blocks(stream, name))))
        return _read_binary(stream, chosen, name)
    blocks = byte_blocks(stream, name)
    if chosen == "email":
        from onoma.formats.documents import mail

        return mail.read(b"".join(blocks), name, encoding, partial(_read_attachment, encoding=encoding))
    if chosen == "html":
        refuse_nul(markup := _markup(b"".join(blocks), name, encoding), name, encoding)
        return Content(web_pages.page_text(markup), "html")
    first = next(blocks)
    text = "".join(decode_blocks(chain([first], blocks), name, encoding))
    refuse_nul(text, name, encoding)
    if text.startswith("%PDF-"):  # a few are all ASCII
        raise InputError(f"{name} is a PDF: give it that extension, or give --input-format pdf")
    if kind is None and chosen != "markdown" and web_pages.starts_as_page(text):
        return Content(web_pages.page_text(text), "html")
    saved_as = exact_encoding(first, name, encoding)
    return Content(text, "markdown" if chosen == "markdown" else "text", (), *saved_as)


def _read_binary(stream: io.BufferedReader, kind: str, name: str) -> Content:
    if kind == "pdf":
        from onoma.formats.documents.pdf import read
    else:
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


def _read_attachment(stream: io.BufferedReader, file_name: str, name: str, encoding: str) -> Content | None:
    if extension(file_name) in (".xlsx", ".xlsm", ".parquet"):
        raise InputError(f"{name} is a table: save it as a file of its own")
    is_read = extension(file_name) and is_document(file_name)
    if is_read and stream.peek(2).startswith(GZIP_MAGIC):  # a small e-mail could unpack to gigabytes
        raise InputError(f"{name} is compressed: save it as a file of its own")
    return read_stream(stream, file_name, name, encoding=encoding) if is_read else None


def _table_text(path: str | Path, encoding: str) -> Content:
    """All its text: a row a line, with tabs between the cells."""
    from onoma.formats.tables import open_table

    lines, size = [], 0
    with open_table(path, layout=Layout(encoding), whole=True) as table:
        for cells in table.text_rows():
            lines.append("\t".join(cell.text for cell in cells if not cell.is_label) + "\n")
            refuse_if_too_long(size := size + len(lines[-1]), table.name)
    return Content(without_surrogates("".join(lines)), "table")
