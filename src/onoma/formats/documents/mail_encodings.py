"""Undoing the wrappings of mail: mailboxes, encoded words, S/MIME, and the fields of cards and calendars."""

import re
from binascii import a2b_qp
from codecs import BOM_BE, BOM_LE, BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from itertools import chain

from onoma.errors import InputError
from onoma.formats.files import decode_blocks

# Some releases of Thunderbird write no sender and no date.
_SEPARATOR = re.compile(rb"(?m)^From (?:\S+ +\w{3},? (?:\w{3}|\d\d?) .*\n|[- ]*\r?\n(?=[\w-]+:))")
_SEPARATOR_REACH = 1000
_QUOTED_FROM = re.compile(rb"(?m)^>(>*From )")
_HEADER_BLOCK = re.compile(rb"[!-9;-~]+:(?:[^\r\n]+\r?\n)*(?=[!-9;-~]+:)")
_UNFOLDED_LINE = re.compile(rb"\n(?![!-9;-~]+:|[ \t]|\Z)")
_ENCODED_WORDS = re.compile(r"(?:=\?[!->@-~]+\?[bBqQ]\?[ ->@-~]*\?=(?:\s+(?==\?))?)+")
_CARD_FIELD = re.compile(
    r'(?m)^(?:\w+\.)?([\w-]+)((?:;(?:"[^"\n]*"|[^":\n])*+)?):(?:mailto:|tel:)?(.*)', re.I
)
_CARD_LABELS = {
    **{"FN": "Name", "NICKNAME": "Name", "ORG": "Organisation", "TITLE": "Title", "NOTE": "Note"},
    **{"EMAIL": "E-mail", "TEL": "Phone", "ADR": "Address", "SUMMARY": "Subject", "DESCRIPTION": "Note"},
    **{"LOCATION": "Place", "ORGANIZER": "From", "ATTENDEE": "To", "DTSTART": "Start", "DTEND": "End"},
}


class _RawHeaders(Compat32):
    def header_fetch_parse(self, name: str, value: str) -> str:
        return value  # with its 8-bit bytes, which the library's own policies replace


class _Part(Message):
    def get_content_maintype(self) -> str:
        """Keep the parser out of attached messages. Some programs encode them, which it would ignore."""
        return super().get_content_maintype().replace("message", "application")


def split_mailbox(blocks: Iterator[bytes], name: str, encoding: str) -> tuple[bool, Iterator[bytes]]:
    """Tell whether a file is a mailbox, and give its messages one at a time."""
    first = next(blocks)
    if (is_marked := first.startswith((BOM_LE, BOM_BE))) or (b"\0" in first[:2] and "16" in encoding):
        texts = decode_blocks(chain([first], blocks), name, "utf-16" if is_marked else encoding)
        first = next(blocks := chain(map(str.encode, texts), [b"", b""]))
    if b"\n" not in first:  # from an old Mac
        first, blocks = first.replace(b"\r", b"\n"), (block.replace(b"\r", b"\n") for block in blocks)
    first = first.removeprefix(BOM_UTF8).lstrip()
    if re.match(rb"From (?!:)", first):
        return True, filter(bytes.strip, _split(first.partition(b"\n")[2], blocks))
    return False, iter([b"".join([first, *blocks])])


def _split(first: bytes, blocks: Iterable[bytes]) -> Iterator[bytes]:
    waiting, searched = bytearray(first), 0
    for block in blocks:
        waiting += block
        while separator := _SEPARATOR.search(waiting, searched):
            yield _QUOTED_FROM.sub(rb"\1", waiting[: separator.start()])
            del waiting[: separator.end()]
            searched = 0
        searched = max(len(waiting) - _SEPARATOR_REACH, 0)
    yield _QUOTED_FROM.sub(rb"\1", waiting)


def parse(data: bytes) -> Message:
    """Parse a message. A header that was folded wrongly would end the others, and is mended first."""
    if headers := _HEADER_BLOCK.match(data):
        data = _UNFOLDED_LINE.sub(b"\n ", headers[0]) + data[headers.end() :]
    return message_from_bytes(data, _Part, policy=_RawHeaders())


def header_text(raw: str, charset: str, decode: Callable[[bytes, str], str]) -> str:
    """Give a header on one line. Bytes outside its encoded words are taken to be in `charset`."""

    def decoded(words: re.Match[str]) -> str:
        try:
            texts = [decode(data, (own or "").partition("*")[0]) for data, own in decode_header(words[0])]
        except HeaderParseError:
            return "\ufffd"  # or a name would stay, in a form that is easily undone
        return "".join(texts)

    if not raw.isascii() or "\x1b" in raw:
        raw = decode(raw.encode(errors="surrogateescape"), charset)
    return " ".join(_ENCODED_WORDS.sub(decoded, re.sub(r"\s+", " ", raw)).split())


def signed_content(data: bytes, name: str) -> bytes:
    """Give what an S/MIME signature encloses."""
    from asn1crypto.cms import ContentInfo

    if (envelope := ContentInfo.load(data))["content_type"].native != "signed_data":
        raise InputError(f"{name} is encrypted or sealed: save a copy that is not")
    return bytes(envelope["content"]["encap_content_info"]["content"].native)


def card_text(source: str) -> str:
    """Give the fields of a vCard or a calendar that a mail program shows, with a label each."""
    lines = []
    for field, parameters, value in _CARD_FIELD.findall(re.sub(r"\n[ \t]", "", source.replace("\r", ""))):
        if label := _CARD_LABELS.get(field.upper()):
            if "QUOTED-PRINTABLE" in parameters.upper():
                value = a2b_qp(value.encode()).decode(errors="replace")
            value = ", ".join(filter(None, re.split(r"(?<!\\);", value)))
            value = re.sub(r"\\(.)", lambda escape: "\n" if escape[1] in "nN" else escape[1], value)
            person = re.search(r'(?i);CN=("[^"]*"|[^;]*)', parameters)
            lines.append(f"{label}: {person[1]} <{value}>" if person else f"{label}: {value}")
    return "\n".join(lines)
