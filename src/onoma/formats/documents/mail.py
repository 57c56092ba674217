"""The text of an e-mail: who wrote to whom, its subject, its body, and the attachments that are documents.

`Reader.messages` is the one walk of a mail, from which its text is read and its copy written.
"""

import codecs
import math
import mimetypes
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from email.message import Message
from functools import partial
from typing import NamedTuple, TypeVar, cast

from onoma.doc import Doc
from onoma.errors import InputError, InputWarning, OnomaError
from onoma.formats.documents import web_pages
from onoma.formats.documents.blocks import PARAGRAPH_BREAK
from onoma.formats.documents.charsets import decode_declared
from onoma.formats.documents.mail_encodings import (
    card_text,
    header_text,
    parse,
    signed_content,
    split_mailbox,
)
from onoma.formats.extensions import extension
from onoma.formats.files import exact_encoding, in_its_encoding, refuse_nul, without_surrogates
from onoma.text.showing import first_few

Result = TypeVar("Result")
AttachmentReader = Callable[..., Doc | None]
"""Is `reading.read_attachment`, which in turn reads mail with this module."""

ADDRESS_HEADERS = ("From", "Sender", "Reply-To", "To", "Cc", "Bcc")
MASKED_DOMAIN = "masked.invalid"
TITLE = "Attachment: "
MEDIA_TYPES = {
    **{".txt": "text/plain", ".html": "text/html", ".md": "text/markdown", ".csv": "text/csv"},
    ".pdf": "application/pdf",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_EXTENSION_OF_TYPE = {media_type: suffix for suffix, media_type in MEDIA_TYPES.items()}
_MESSAGES = ("message/rfc822", "message/global", "message/news", "text/rfc822-headers")
_CARDS = ("text/vcard", "text/x-vcard", "text/directory", "text/calendar", ".vcf", ".ics")
_PAGES = (".html", ".htm")
_MASKED_ADDRESS = re.compile(rf"<?\b(\w+)@{re.escape(MASKED_DOMAIN)}>?")
_PGP_SIGNATURE = re.compile(
    r"-----BEGIN PGP SIGNED MESSAGE-----\n(?:Hash: .*\n)?"
    r"|-----BEGIN PGP SIGNATURE-----(?:(?!-----)[\s\S])*+-----END PGP SIGNATURE-----"
)
# Lines of base64 or uuencode, as in a mail that was pasted or bounced whole. They may be any file.
_ENCODED_LINES = re.compile(r"(?m)(?:^[> ]*+(?:[A-Za-z\d+/]{60,}+|M[ -`]{60})\n){2,}+(?:[> ]*+\S*+$)?")
_LINK = re.compile("://|mailto:|tel:|cid:")
_WITHIN = ": its attachment "
_OF_ODD_HEADERS = (ValueError, TypeError, LookupError, AttributeError, RecursionError)
_DEEPEST = 20
_SHARE_OF_NEW_WORDS = 0.1


class Part(NamedTuple):
    """A body or an attachment. `data` is its file, or for HTML its markup."""

    doc: Doc
    data: bytes | str = b""
    file_name: str = ""
    title: Doc = Doc("")
    """The line that names an attachment."""


@dataclass
class Mail:
    """A message. `head` has a line for each of the headers that are read."""

    original: Message
    head: Doc
    parts: list["Part | Mail"]

    def blocks(self) -> Iterator[Doc]:
        """Give the texts that make up the message's document, in order."""
        yield self.head
        for part in self.parts:
            yield from part.blocks() if isinstance(part, Mail) else (part.title, part.doc)


@dataclass
class Reader:
    """Reads one message, or a mailbox. `encoding` is for text that declares none, or the wrong one."""

    name: str
    encoding: str
    everything: bool
    read_attachment: AttachmentReader
    is_mailbox: bool = False
    passed_over: Counter[str] = field(default_factory=Counter)

    def docs(self, blocks: Iterator[bytes], size: float = math.inf) -> Iterator[Doc]:
        """Give all the text as one document, or else as several of whole messages and about some `size`."""
        exact_encoding(b"", self.name, self.encoding)  # refuses an unknown one
        texts, length = list[Doc](), 0
        for mail in self.messages(blocks):
            if (own := [block for block in mail.blocks() if block.text]) and length > size:
                yield self._joined(texts)
                texts, length = [], 0
            texts += own
            length += sum(len(block.text) for block in own)
        if counts := self.passed_over.most_common():
            listed = first_few([f"{own} ({count:,})" if count > 1 else own for own, count in counts])
            cause = f"{self.name}: passed over parts that are pictures, or not documents: {listed}"
            warnings.warn(InputWarning(cause), stacklevel=1)
        yield self._joined(texts)

    def _joined(self, texts: list[Doc]) -> Doc:
        joined = Doc.join(texts, PARAGRAPH_BREAK)
        return replace(
            joined, text=without_surrogates(joined.text), kind="email", saved_as=(self.encoding, "")
        )

    def messages(self, blocks: Iterator[bytes]) -> Iterator[Mail]:
        """Give each message. In a mailbox, one that cannot be read is named and left out."""
        self.is_mailbox, messages = split_mailbox(blocks, self.name, self.encoding)
        failures = number = 0
        for number, data in enumerate(messages, 1):
            name = f"{self.name}, message {number:,}" if self.is_mailbox else self.name
            try:
                yield _unless_damaged(partial(self._mail, data, name), name)
            except InputError as error:
                if not self.is_mailbox:
                    raise
                failures += 1
                warn_of(error, "it was passed over")
        if 0 < number == failures:
            raise InputError(f"{self.name} has no message that can be read")

    def _mail(self, data: bytes, name: str) -> Mail:
        if name.count(_WITHIN) > _DEEPEST:
            raise InputError(f"{self.name} has messages attached over {_DEEPEST} deep")
        message, lines = parse(data), []
        charset = next(filter(None, message.get_charsets()), "")
        for header, raw in message.items():
            if header.title() in (*ADDRESS_HEADERS, "Date", "Subject"):
                text = header_text(raw, charset, partial(self._decode, name=f"{name}: its {header} header"))
                lines.append(header.title() + ": " + _MASKED_ADDRESS.sub(r"<[\1]>", text))
        return Mail(message, Doc("\n".join(lines)), self._parts(message, name))

    def _parts(self, part: Message, name: str) -> list[Part | Mail]:
        media_type = part.get_content_type().replace("/x-pkcs7", "/pkcs7")
        if media_type == "multipart/encrypted" or "enveloped" in str(part.get_param("smime-type")):
            raise InputError(f"{name} is encrypted: save a copy that is not")
        if part.is_multipart():
            inner = [self._parts(own, name) for own in cast(list[Message], part.get_payload())]
            if media_type == "multipart/alternative":
                return _without_repeats(inner)
            return [own for parts in inner for own in parts]
        if media_type.startswith("multipart/"):
            raise InputError(f"{name} is damaged or cut off: its parts cannot be told apart")
        if media_type in ("application/pkcs7-signature", "application/pgp-signature"):
            return []
        file_name = self._file_name(part, name)
        is_encoded_mail = media_type in _MESSAGES and "64" in part.get("Content-Transfer-Encoding", "")
        if is_encoded_mail and ":" in str(part.get_payload()):  # so it says, but base64 has no colons
            del part["Content-Transfer-Encoding"]
        data = cast(bytes, part.get_payload(decode=True))
        if file_name.lower() == "smime.p7m" or (media_type == "application/pkcs7-mime" and not file_name):
            return self._parts(parse(signed_content(data, name)), name)
        if media_type in ("text/plain", "text/html") and not file_name:
            return [self._body(part, data, media_type == "text/html", name)]
        name = name + _WITHIN + (file_name or f"of type {media_type}")
        try:
            if attached := _unless_damaged(partial(self._attachment, part, data, file_name, name), name):
                return [attached]
            self.passed_over[file_name or media_type] += 1
        except OnomaError as error:
            warn_of(error, "the rest of the e-mail was read")
        return []

    def _body(self, part: Message, data: bytes, is_html: bool, name: str) -> Part:
        charset = part.get_content_charset("")
        if is_html:
            markup = without_surrogates(web_pages.markup_of(data, name, self.encoding, charset))
            return Part(web_pages.read(markup, name), markup)
        text = self._decode(data, charset, name).replace("\r\n", "\n")
        refuse_nul(text, name, self.encoding)
        if str(part.get_param("delsp")).lower() == "yes":  # its lines are broken within words too
            text = re.sub(r"(?<!^--) \n(?:>+ ?)?", "", text, flags=re.MULTILINE)
        text, count = _ENCODED_LINES.subn("", _PGP_SIGNATURE.sub("", text))
        self.passed_over.update(["encoded data in the text"] * count)
        return Part(Doc(text.strip()))

    def _attachment(self, part: Message, data: bytes, file_name: str, name: str) -> Part | Mail | None:
        media_type, charset = part.get_content_type(), part.get_content_charset("")
        if media_type in _MESSAGES or extension(file_name) == ".eml":
            return self._mail(data.lstrip(), name)
        is_picture = (mimetypes.guess_type(f"a{extension(file_name)}")[0] or media_type).startswith("image/")
        if is_picture and (self.everything or part.get_content_disposition() != "attachment"):
            return None  # a copy must show no face, and what lies within the body is a logo or the like
        file_name = file_name or "unnamed"
        if media_type in _CARDS or extension(file_name) in _CARDS:
            return self._titled(Doc(card_text(self._decode(data, charset, name))), b"", f"{file_name}.txt")
        if extension(file_name) in _PAGES or media_type == "text/html":
            page = self._body(part, data, True, name)
            return self._titled(
                page.doc, page.data, file_name + ".html" * (extension(file_name) not in _PAGES)
            )
        is_text = media_type.startswith("text/") or file_name.lower().endswith((".txt", ".csv", ".tsv"))
        if is_text and (charset or not _is_unicode(data)):
            data = without_surrogates(self._decode(data, charset, name)).encode()
        for own_name in (file_name, file_name + _EXTENSION_OF_TYPE.get(media_type, "")):
            read = partial(self.read_attachment, data, own_name, name, everything=self.everything)
            if doc := in_its_encoding(read, ["utf-8", self.encoding]):
                return self._titled(doc, data, own_name)
        return None

    def _titled(self, doc: Doc, data: bytes | str, file_name: str) -> Part:
        title = _as_words(file_name) if self.everything else file_name
        return Part(doc, data, file_name, Doc(TITLE + title))

    def _file_name(self, part: Message, name: str) -> str:
        given = part.get_param("filename", header="content-disposition") or part.get_param("name") or ""
        if isinstance(given, tuple):  # RFC 2231
            text = self._decode(given[2].encode("latin-1", "surrogateescape"), given[0] or "", name)
        else:
            text = header_text(given, part.get_content_charset(""), partial(self._decode, name=name))
        return "".join(filter(str.isprintable, " ".join(re.split(r"[/\\]", text)[-1].split())))

    def _decode(self, data: bytes, charset: str, name: str) -> str:
        return decode_declared(data, charset, name, self.encoding)


def _is_unicode(data: bytes) -> bool:
    return (
        data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        or data.decode(errors="ignore").encode() == data
    )


def _as_words(file_name: str) -> str:
    """Spell a file's name so that names are found in it. Each character of its stem keeps its place."""
    stem, _, suffix = file_name.rpartition(".")
    if "@" not in stem:
        stem = re.sub(r"(?<=\D)[_.+-](?=\D)", " ", stem)
        if " " in stem and stem.islower() and len(stem.title()) == len(stem):
            stem = stem.title()
    return f"{stem} ({suffix})"


def _without_repeats(versions: list[list[Part | Mail]]) -> list[Part | Mail]:
    """Give the last version of a body, any other that says something else, and the attachments of all."""
    kept, seen = list[Part | Mail](), set[str]()
    for version in reversed(versions):
        words = _words(version)
        is_new = len(words - seen) > len(words) * _SHARE_OF_NEW_WORDS
        kept += [part for part in version if is_new or not is_body(part)]
        seen |= words
    return kept


def is_body(part: Part | Mail) -> bool:
    return isinstance(part, Part) and not part.file_name


def _words(version: list[Part | Mail]) -> set[str]:
    """Give the words of a body, less the links with which a plain version is padded."""
    texts = (cast(Part, part).doc.text for part in version if is_body(part))
    chunks = (chunk for text in texts for chunk in text.lower().split() if not _LINK.search(chunk))
    return set(re.findall(r"[^\W\d_]+", " ".join(chunks)))


def _unless_damaged(read: Callable[[], Result], name: str) -> Result:
    try:
        return read()
    except InputError:
        raise
    except _OF_ODD_HEADERS:
        raise InputError(f"{name} is damaged") from None


def warn_of(error: OnomaError, outcome: str) -> None:
    warnings.warn(InputWarning(error.cause, *error.remedies, outcome), stacklevel=2)
