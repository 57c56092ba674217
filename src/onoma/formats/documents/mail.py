"""The text of an e-mail: who wrote to whom, its subject, its body, and the attachments that are documents."""

import binascii
import email.policy
import io
import re
import warnings
from collections.abc import Callable, Iterator
from email.message import EmailMessage
from typing import cast

from onoma.doc import Doc
from onoma.errors import InputError, InputWarning
from onoma.formats.documents import web_pages
from onoma.formats.documents.blocks import PARAGRAPH_BREAK
from onoma.formats.files import decode, refuse_nul, without_surrogates

AttachmentReader = Callable[[io.BufferedReader, str, str], Doc | None]
"""Takes the bytes, the file name and what messages call it. None is for what is no document."""

_HEADERS = ("From", "Sender", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_NEXT_MESSAGE = re.compile(rb"(?m)^From \S+ +\w{3} \w{3} .*\n")  # in a mailbox


def read(data: bytes, name: str, encoding: str, read_attachment: AttachmentReader) -> Doc:
    """Read one message, or a mailbox. `encoding` is for text that declares none."""
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    reader, blocks = _Reader(name, encoding, read_attachment), list[Doc]()
    messages = _NEXT_MESSAGE.split(data) if data.startswith(b"From ") else [data]
    for raw in messages:
        try:
            blocks += reader.message(email.message_from_bytes(raw, policy=email.policy.default))
        except InputError:
            raise
        except (ValueError, LookupError, AttributeError, RecursionError):  # odd headers raise all of these
            raise InputError(f"{name} is not an e-mail, or is damaged") from None
    joined = Doc.join((block for block in blocks if block.text), PARAGRAPH_BREAK)
    return Doc(without_surrogates(joined.text), kind="email", cells=joined.cells)


class _Reader:
    def __init__(self, name: str, encoding: str, read_attachment: AttachmentReader) -> None:
        self._name, self._encoding, self._read_attachment = name, encoding, read_attachment

    def message(self, message: EmailMessage) -> Iterator[Doc]:
        lines = []
        for header, raw in message.raw_items():
            if header.title() in _HEADERS:
                # Read as a subject is, since the parser of addresses drops what it cannot make sense of.
                text = decode(raw.encode(errors="surrogateescape"), self._name, self._encoding)
                lines.append(f"{header}: {email.policy.default.header_fetch_parse('Subject', text)}")
        yield _plain("\n".join(line.replace("\t", " ") for line in lines))
        yield from self._part(message)

    def _part(self, part: EmailMessage) -> Iterator[Doc]:
        kind, file_name = part.get_content_type(), part.get_filename()
        inner = cast(list[EmailMessage], part.get_payload()) if part.is_multipart() else []
        if kind in _ENCRYPTED:
            raise InputError(f"{self._name} is encrypted or sealed: save a copy that is not")
        if kind == "multipart/alternative":
            # The plain one may say no more than "see the HTML".
            yield from max((list(self._part(version)) for version in inner), key=_size, default=[])
        elif inner:
            for child in inner:
                yield from (
                    self.message(_decoded(child, part)) if kind == "message/rfc822" else self._part(child)
                )
        elif kind in ("text/plain", "text/html") and not file_name:
            text = self._text(part)
            yield web_pages.read(text) if kind == "text/html" else _plain(text)
        elif part.get_content_maintype() == "multipart":
            raise InputError(f"{self._name} is damaged or cut off: its parts cannot be told apart")
        elif file_name:
            yield from self._attachment(part, file_name)

    def _text(self, part: EmailMessage) -> str:
        data = cast(bytes, part.get_payload(decode=True))
        codec = web_pages.declared_codec(part.get_content_charset(""))
        if codec:
            return data.decode(codec, "replace")
        refuse_nul(text := decode(data, self._name, self._encoding), self._name, self._encoding)
        return text

    def _attachment(self, part: EmailMessage, file_name: str) -> Iterator[Doc]:
        has_charset = part.get_content_maintype() == "text" and part.get_content_charset()
        try:
            if has_charset:
                data = self._text(part).encode(self._encoding, "replace")
            else:
                data = cast(bytes, part.get_payload(decode=True))
            stream: io.BufferedReader = io.BufferedReader(io.BytesIO(data))
            attached = self._read_attachment(stream, file_name, f"{self._name}: its attachment {file_name}")
        except InputError as error:
            warnings.warn(f"{error}. The rest of the e-mail was read.", InputWarning, stacklevel=1)
            return
        if attached is not None:
            yield from (
                Doc(f"Attachment: {file_name}"),
                attached if attached.cells else _plain(attached.text),
            )


def _decoded(message: EmailMessage, wrapper: EmailMessage) -> EmailMessage:
    """Give a forwarded message. Some programs encode it against the standard, which the parser ignores."""
    encoding = str(wrapper.get("Content-Transfer-Encoding", "")).strip().lower()
    if encoding != "base64" or message.keys():
        return message
    data = binascii.a2b_base64(cast(bytes, message.get_payload(decode=True)) + b"==")
    return email.message_from_bytes(data, policy=email.policy.default)


def _plain(text: str) -> Doc:
    return Doc(text.strip().replace("\r\n", "\n"))


def _size(blocks: list[Doc]) -> int:
    """Count the characters, less those of the addresses with which a plain version is padded."""
    return sum(len(word) for block in blocks for word in block.text.split() if "://" not in word)
