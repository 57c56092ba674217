"""Reading a document of any kind."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from onoma.doc import Doc
from onoma.errors import InputError, Option, Remedy
from onoma.formats.documents import web_pages
from onoma.formats.documents.escapes import unescaped
from onoma.formats.extensions import FORMAT_OF_INPUT, extension, is_gzip
from onoma.formats.files import (
    GZIP_MAGIC,
    byte_blocks,
    decode_blocks,
    exact_encoding,
    open_input,
    refuse_nul,
    source_name,
    stream_of,
    unpacked_size,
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
    rb"""(?ix) (?: \xef\xbb\xbf )? \s* (?: From [ ] \S+ [ ]+ \w{3} [ ] \w{3} [ ] .* \n [\w-]+ :
    | (?: From [ ] .* \n )? (?: [!-9;-~]+ : .* \n (?: [ \t] .* \n )*+ ){0,200}?
      (?: MIME-Version | Message-ID | Content-Type | Return-Path | Delivered-To ) : )"""
)
_MAIL_REACH = 1 << 16
_MAILDIR_NAME = re.compile(r"(?P<time>\d{9,10})[._][^.]+\..+?(?P<flags>[:;!]2,[A-Za-z]*)?")
_MOST_UNPACKED_BYTES = 100_000_000


def kind_of(path: str | Path) -> str | None:
    """Tell by a file's name which of KINDS it is, or that it is a "table"."""
    if extension(path) in FORMAT_OF_INPUT:
        return "table"
    return _KIND_OF_EXTENSION.get(extension(path)) or ("email" if maildir_name(path) else None)


def maildir_name(path: str | Path) -> re.Match[str] | None:
    """Give the `time` and the `flags` in the name of a Maildir's message, or None for any other file."""
    return _MAILDIR_NAME.fullmatch(Path(path).name) if Path(path).parent.name in ("cur", "new") else None


def is_mail(path: str | Path) -> bool:
    """Tell mail by its name, or else by its start: a folder of Thunderbird's may be called "Dr. Ortiz"."""
    if not kind_of(path) and os.path.isfile(path):  # noqa: PTH113  # a pipe would lose what is read
        with suppress(OSError), Path(path).open("rb") as file:
            return _starts_as_mail(file.read(_MAIL_REACH))
    return kind_of(path) == "email"


def _starts_as_mail(data: bytes) -> bool:
    return bool(_MAIL_START.match(b"\n".join(data[:_MAIL_REACH].splitlines())))


def is_document(path: str | Path) -> bool:
    """Say whether a file in a folder should be read, or else be reported as unreadable."""
    is_named = kind_of(path) or extension(path) in ("", *_UNREADABLE) or extension(path)[1:].isdigit()
    return bool(is_named) or is_mail(path)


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
            stream = stream_of(b"".join(byte_blocks(stream, name)))
        return _read_binary(stream, chosen, name, everything)
    blocks = byte_blocks(stream, name)
    if chosen == "html":
        return web_pages.read(web_pages.markup_of(b"".join(blocks), name, encoding), name)
    first = next(blocks)
    if chosen == "email" or (chosen is None and _starts_as_mail(first)):
        from onoma.formats.documents import mail

        return next(mail.Reader(name, encoding, everything, read_attachment).docs(chain([first], blocks)))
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
        return web_pages.read(text, name)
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
    from onoma.formats.documents import word

    return word.read(stream, name, read_stream, everything=everything)


def read_mailbox(path: str, encoding: str, size: int) -> Iterator[Doc]:
    """Read all of a mailbox as documents of about `size` characters, which joined give its one document."""
    from onoma.formats.documents import mail

    with open_input(path) as stream:
        for doc in mail.Reader(path, encoding, True, read_attachment).docs(byte_blocks(stream, path), size):
            yield unescaped(doc, with_base64=True)


def read_attachment(data: bytes, file_name: str, name: str, encoding: str, everything: bool) -> Doc | None:
    """Read a file that came in a mail, with its escapes as they are. None is for what is no document."""
    if not (kind_of(file_name) or extension(file_name) in _UNREADABLE):
        return None
    is_packed = data.startswith(GZIP_MAGIC) or extension(file_name) == ".parquet"
    if is_packed or unpacked_size(data) > _MOST_UNPACKED_BYTES:
        # A small e-mail could unpack to gigabytes.
        raise InputError(f"{name} is compressed: save it as a file of its own")
    if kind_of(file_name) == "table":
        from onoma.formats.documents import attached_tables

        return attached_tables.read(data, file_name, name, encoding, everything)
    return _read(stream_of(data), file_name, name, None, encoding, everything)
