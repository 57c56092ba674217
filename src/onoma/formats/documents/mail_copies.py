"""Mail that is built anew from its edited text. Only what is listed here passes from the original."""

import email.policy
import hmac
import html
import io
import os
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from email.header import Header, decode_header, make_header
from email.message import EmailMessage
from email.utils import format_datetime, formataddr, parsedate_to_datetime
from functools import cache, partial
from typing import BinaryIO

from onoma.doc import Doc, Piece, edits_within, replaced
from onoma.errors import InputError, InputWarning, OnomaError
from onoma.formats.cache import cache_folder
from onoma.formats.documents import web_pages
from onoma.formats.documents.blocks import PARAGRAPH_BREAK
from onoma.formats.documents.copying import COPIERS, copier
from onoma.formats.documents.mail import (
    ADDRESS_HEADERS,
    MASKED_DOMAIN,
    MEDIA_TYPES,
    TITLE,
    Mail,
    Part,
    Reader,
    is_body,
    warn_of,
)
from onoma.formats.documents.mail_encodings import split_mailbox
from onoma.formats.documents.reading import kind_of, read_attachment
from onoma.formats.extensions import extension
from onoma.formats.files import byte_blocks, stream_of, without_surrogates
from onoma.formats.output import atomic_output

_POLICY = email.policy.default.clone(refold_source="none", cte_type="8bit")
_THREAD_HEADERS = ("Message-ID", "In-Reply-To", "References")
# Whether a message is read, deleted or urgent. These values cannot spell a name.
_FLAG = re.compile(
    r"(?i)(?:X-)?Status: [ROAFDT]+|X-Mozilla-Status: [\da-f]{4}|X-Priority: \d|Importance: (?:high|low)"
)
_ADDRESS = re.compile(
    r"""(?x) "[^"]*+" (?! @ )
    | (?: < (?P<enclosed> [^<>]*+ ) >
        | (?<! [^\s,;:] ) (?P<bare> (?: "[^"]*+" | [^\s,;:<>@"]++ ) @ [^\s,;<>]++ ) )
      (?: \s* \( (?P<comment> [^()]*+ ) \) )?"""
)
_USUAL_ADDRESS = re.compile(r"[\w.+'=-]+@[\w-]+(?:\.[\w-]+)+|\[\w+\]")
_WITHOUT_MACROS = {".xlsm": ".xlsx", ".docm": ".docx", ".dotx": ".docx"}
_SECRET_BYTES = 32
# Their words are the standard's, and may be someone's name too.
_WRITTEN_HERE = re.compile("Date|Content-")
_INLINE_TAG = re.compile(r"</?(?:[bisu]|em|strong)>")


def write_copy(
    original: io.BufferedReader, name: str, doc: Doc, edits: Sequence[Piece], target: BinaryIO
) -> None:
    """Write a message or a mailbox again, one message at a time."""
    policy = _POLICY.clone(linesep="\r\n" if original.peek().partition(b"\n")[0].endswith(b"\r") else "\n")
    reader, start = Reader(name, doc.saved_as[0], True, read_attachment), 0
    messages = reader.messages(byte_blocks(original, name))
    while mail := _quietly_next(messages):
        own_edits = {}
        for block in mail.blocks():
            if doc.source[start : start + len(block.text)] != without_surrogates(block.text):
                raise InputError(f"{name} has changed since it was read")
            own_edits[id(block)] = edits_within(edits, start, start + len(block.text))
            start += len(block.text) + len(PARAGRAPH_BREAK) * bool(block.text)
        message = _Writer(name, own_edits).message(mail)
        for number, part in enumerate(message.walk()):
            if part.get_content_maintype() == "multipart":  # the library's would differ from run to run
                part.set_boundary(_token(f"{start} {number}"))
        data = message.as_bytes(policy=policy)
        if reader.is_mailbox:
            date = message["Date"].datetime.ctime() if message["Date"] else "Thu Jan  1 00:00:00 1970"
            data = re.sub(rb"(?m)^(?=>*From )", b">", data.rstrip(b"\r\n"))
            data = policy.linesep.encode().join([f"From MAILER-DAEMON {date}".encode(), data, b"", b""])
        target.write(data)


def _quietly_next(messages: Iterator[Mail]) -> Mail | None:
    with warnings.catch_warnings(action="ignore", category=InputWarning):  # reading has given these already
        return next(messages, None)


class _Writer:
    def __init__(self, name: str, edits: dict[int, list[Piece]]) -> None:
        self._name, self._edits = name, edits  # by the `id` of each block

    def message(self, mail: Mail) -> EmailMessage:
        message = EmailMessage(_POLICY)
        for header, value in self._headers(mail):
            message.set_raw(header, value.encode().decode("ascii", "surrogateescape"))
        if len(mail.parts) == 1 and is_body(mail.parts[0]):
            return self._filled(message, mail.parts[0])
        for part in mail.parts:
            try:
                message.attach(self._filled(EmailMessage(_POLICY), part))
            except OnomaError as error:
                warn_of(error, "it was left out of the e-mail")
        if message.is_multipart():
            message["MIME-Version"], message["Content-Type"] = "1.0", "multipart/mixed"
        else:
            message.set_content("")
        return message

    def _headers(self, mail: Mail) -> Iterator[tuple[str, str]]:
        for line in re.finditer(r"(.+?): (.*)", mail.head.text):
            header, text = line[1], partial(self._edited, mail.head)
            if header in ADDRESS_HEADERS:
                yield header, ",\n ".join(_addresses(mail.head.text, *line.span(2), text))
            elif header == "Subject":
                subject = text(*line.span(2))
                is_plain = subject.isascii() and subject.isprintable() and "=?" not in subject
                yield header, Header(subject, None if is_plain else "utf-8", header_name=header).encode()
            elif re.findall(r"\d", line[2]) == re.findall(r"\d", re.sub(r"_\d+\]", "", text(*line.span(2)))):
                with suppress(ValueError, OverflowError):  # its month stays, though someone is called Jan
                    yield header, format_datetime(parsedate_to_datetime(line[2]))
        for header in _THREAD_HEADERS:
            raw = "".join(mail.original.get(header, "").split())
            if ids := re.findall("<([^<>]+)>", raw) or [raw] * bool(raw):
                yield header, "\n ".join(f"<{_token(own)}@{MASKED_DOMAIN}>" for own in ids)
        for header, value in mail.original.items():
            if flag := _FLAG.match(f"{header}: {value}"):
                yield header, flag[0].partition(" ")[2]

    def _filled(self, written: EmailMessage, part: Part | Mail) -> EmailMessage:
        if isinstance(part, Mail):
            written.set_content(self.message(part), disposition="attachment")
        elif part.file_name:
            stem = part.file_name.rpartition(".")[0]
            name_edits = edits_within(self._edits[id(part.title)], len(TITLE), len(TITLE) + len(stem))
            data, added = self._file(part)
            file_name = replaced(part.file_name, name_edits) + added
            media_type = MEDIA_TYPES.get(extension(file_name), "application/octet-stream")
            is_utf8 = media_type.startswith("text/") and (
                part.doc.kind != "table" or part.doc.saved_as[0] == "utf-8"
            )
            params = {"charset": "utf-8"} if is_utf8 else {}
            written.set_content(data, *media_type.split("/"), filename=file_name, params=params)
        else:
            subtype = "html" if isinstance(part.data, str) else "plain"
            written.set_content(self._text(part).replace("\0", ""), subtype=subtype)
        return written

    def _file(self, part: Part) -> tuple[bytes, str]:
        """Give an attachment's copy, and the extension that is added if its format is another."""
        doc, copy, name = part.doc, io.BytesIO(), f"{self._name}: its attachment {part.file_name}"
        edits_of = partial(_in_source, self._edits[id(doc)])
        if isinstance(part.data, bytes) and doc.kind == "table":
            from onoma.formats.documents import attached_tables

            attached_tables.write_copy(part.data, part.file_name, name, doc, edits_of, copy)
        elif isinstance(part.data, bytes) and doc.kind in COPIERS:
            original = stream_of(part.data)
            copier(doc.kind).write_copy(original, name, doc, edits_of(doc, 0), copy)
        else:
            is_kept = isinstance(part.data, str) or doc.kind in ("text", "markdown")
            return self._text(part).encode(), "" if is_kept else ".txt"
        return copy.getvalue(), _WITHOUT_MACROS.get(extension(part.file_name), "")

    def _text(self, part: Part) -> str:
        if isinstance(part.data, str):
            return web_pages.rewritten(part.data, part.doc.text, partial(self._edited, part.doc))
        return without_surrogates(
            replaced(part.doc.source, _in_source(self._edits[id(part.doc)], part.doc, 0))
        )

    def _edited(self, block: Doc, start: int, end: int) -> str:
        return without_surrogates(
            replaced(block.text[start:end], edits_within(self._edits[id(block)], start, end))
        )


def _in_source(edits: Sequence[Piece], doc: Doc, start: int) -> list[Piece]:
    """Give the edits of a document's source, from those of a text in which its own lies at `start`."""
    moved: dict[tuple[int, int], str] = {}
    for text, first, last in edits_within(edits, start, start + len(doc.text)):
        for number, place in enumerate(doc.in_source(first, last)):
            moved.setdefault(place, "" if number else text)  # base64 is one place, for any number of edits
    return [(text, *place) for place, text in sorted(moved.items())]


def _addresses(text: str, start: int, end: int, edited: Callable[[int, int], str]) -> Iterator[str]:
    """Write each mailbox of a header in a valid form, whatever the edits have made of it."""
    for found in _ADDRESS.finditer(text, start, end):
        if not (group := "enclosed" if found["enclosed"] is not None else found["bare"] and "bare"):
            continue
        comment = edited(*found.span("comment")) if found["comment"] else ""
        shown = _display_name(f"{edited(start, found.start())} {comment}")
        # No finder knows every login in root@localhost or /O=FIRM/CN=LORTIZ.
        address = edited(*found.span(group)) if _USUAL_ADDRESS.fullmatch(found[group]) else ""
        login, _, host = (
            re.sub(r"[^\w.+'=-]|\.(?=\.)", "", own).strip(".") for own in address.partition("@")
        )
        mailbox = f"{login or 'unknown'}@{host or MASKED_DOMAIN}"
        yield formataddr((shown, "@")).replace("<@>", f"<{mailbox}>") if shown else mailbox
        start = found.end()
    for shown in filter(None, map(_display_name, edited(start, end).split(";"))):  # those with no address
        yield formataddr((shown, f"unknown@{MASKED_DOMAIN}"))


def _display_name(text: str) -> str:
    return " ".join("".join(filter(str.isprintable, re.sub(r'["\\]|=\?', "", text))).split()).strip(",;: ")


def _token(text: str) -> str:
    """Stand for a Message-ID, whose host and login could be guessed from a hash without a secret."""
    return hmac.digest(_secret(), text.encode(errors="surrogateescape"), "sha256").hex()[:32]


@cache
def _secret() -> bytes:
    """Give the user's secret, which is kept so that threads also hold between runs."""
    secret = os.urandom(_SECRET_BYTES)
    with suppress(OSError, InputError):
        if (path := cache_folder() / "mail-secret").is_file():
            return path.read_bytes()
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_output(path, is_secret=True) as stream:
            stream.write(secret)
    return secret


def texts_of_copy(copy: io.BufferedReader, name: str) -> Iterator[str]:
    """Give every header and part of a copy, as the standard library's parser sees them."""
    for data in split_mailbox(byte_blocks(copy, name), name, "utf-8")[1]:
        for part in email.message_from_bytes(data, policy=email.policy.compat32).walk():
            file_name = part.get_filename("")
            values = (raw for header, raw in part.items() if not _WRITTEN_HERE.match(header))
            yield "\t".join([file_name, *(str(make_header(decode_header(raw))) for raw in values)])
            if not isinstance(content := part.get_payload(decode=True), bytes):
                continue
            if (kind := kind_of(file_name)) in COPIERS:
                yield from copier(kind).texts_of_copy(stream_of(content), name)
            elif extension(file_name) == ".xlsx" and (
                table := read_attachment(content, file_name, name, "utf-8", True)
            ):
                yield table.text.replace("\n", "\t")
            elif part.get_content_type() == "text/html" or kind == "html":
                yield html.unescape(re.sub(r"</?\w+>", "\t", _INLINE_TAG.sub("", content.decode())))
            else:
                text = content.decode(errors="replace")
                yield text.replace("\n", "\t") if kind == "table" else text
