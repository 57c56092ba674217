"""Reading the user's files: text comes in decoded or not at all."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from onoma.errors import EncodingError, InputError

STANDARD_INPUT = "-"
MAX_LINE_CHARACTERS = 100_000_000
_GZIP_MAGIC = b"\x1f\x8b"
# How zip, Parquet, old Office, PDF, PNG, JPEG and model files begin.
_NOT_TEXT = re.compile(rb'PK\x03\x04|PAR1\x15|\xd0\xcf\x11\xe0|%PDF-|\x89PNG|\xff\xd8\xff|(?s:....)\0{4}\{"')
# UTF-32's little-endian mark starts with UTF-16's.
_MARKED_ENCODINGS = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_LINE_END = re.compile("[\r\n]")
_BLOCK_BYTES = 1 << 20


def source_name(source: str | Path) -> str:
    """What messages call an input."""
    return "standard input" if str(source) == STANDARD_INPUT else str(source)


def shown_name(source: str | Path) -> str:
    """What results call an input."""
    return source_name(source).encode(errors="surrogateescape").decode(errors="replace")


@contextmanager
def open_input(source: str | Path) -> Iterator[io.BufferedReader]:
    """The bytes of a file as they are stored, or of standard input for "-"."""
    if str(source) != STANDARD_INPUT:
        with Path(source).open("rb") as stream:
            yield stream
    elif sys.stdin is None:
        raise InputError("standard input is closed")
    elif isinstance(sys.stdin.buffer, io.BufferedReader):
        yield sys.stdin.buffer
    else:  # a stand-in for standard input, which cannot peek
        yield io.BufferedReader(io.BytesIO(sys.stdin.buffer.read()))


def read_text(source: str | Path, encoding: str = "utf-8") -> str:
    """A plain or gzipped file, or "-", with its line ends as they are and no byte-order mark."""
    with open_input(source) as stream:
        name = source_name(source)
        return "".join(decode_blocks(byte_blocks(stream, name), name, encoding))


def decode(data: bytes, name: str, encoding: str) -> str:
    return "".join(decode_blocks([data, b""], name, encoding))


def exact_encoding(opening: bytes, encoding: str) -> tuple[str, str]:
    """For writing a file back: its encoding with the byte order, and the mark of that if the file has one."""
    encoding = codecs.lookup(encoding).name.removesuffix("-sig")
    for exact in _MARKED_ENCODINGS:
        if exact.startswith(encoding) and opening.startswith("\ufeff".encode(exact)):
            return exact, "\ufeff"
    return encoding, ""


def split_lines(text: str) -> list[str]:
    """Split after LF, CRLF and CR only; `str.splitlines` also splits at form feeds and the like."""
    return io.StringIO(text, newline="").readlines()


def count_line_ends(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def decode_blocks(blocks: Iterable[bytes], name: str, encoding: str) -> Iterator[str]:
    """The text of `byte_blocks`, in blocks of whole lines."""
    try:
        "".encode(encoding)  # unlike a look-up, this also refuses codecs that are not for text
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}: try one such as utf-8, utf-16 or cp1252") from None
    decoder = codecs.getincrementaldecoder(encoding)()
    tried = codecs.lookup(encoding).name.removesuffix("-sig")
    wide = "utf-16-le" if tried == "utf-16" else "utf-16"  # the latter needs a byte-order mark
    others = [other for other in ("utf-8", "cp1252", wide) if other != tried]
    remedy = f"name its encoding with --encoding, such as {' or '.join(others)}"
    lines_done, pending, pending_size = 0, [""], 0
    for index, data in enumerate(blocks):
        if index == 0 and _NOT_TEXT.match(data):
            raise InputError(
                f"{name} is not a text file: save it as text, or give an xlsx or Parquet table its extension"
            )
        state = decoder.getstate()
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError:
            decoder.setstate(state)
            line = lines_done + count_line_ends(pending[-1] + _decodable_start(decoder, data)) + 1
            raise EncodingError(f"{name}, line {line}: this is not {encoding} text", remedy) from None
        if index == 0:
            if data.startswith(codecs.BOM_UTF8) and tried != "utf-8":
                raise InputError(
                    f"{name}, line 1: it is marked as UTF-8, not {encoding}; leave out --encoding"
                )
            text = text.removeprefix("\ufeff")
            # In UTF-16, some scripts pass for ASCII but for the second byte of each line's end.
            is_wide = data.find(b"\n") % 2 == 0 and 0 < text.count("\n\0") == text.count("\n")
            if is_wide or "\0" in text.partition("\n")[0]:
                raise EncodingError(f"{name}, line 1: this is not {encoding} text (it has NUL bytes)", remedy)
        # A final CR waits, since its LF may open the next block.
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1 if data else len(text)
        if pending_size + len(_LINE_END.split(text, 1)[0]) > MAX_LINE_CHARACTERS:
            limit = f"the limit of {MAX_LINE_CHARACTERS:,} characters"
            raise InputError(f"{name}, line {lines_done + 1}: the line is over {limit}")
        if end or not data or (text and pending[-1].endswith("\r")):
            block, pending, pending_size = "".join([*pending, text[:end]]), [], 0
            lines_done += count_line_ends(block)
            if block:
                yield block
        pending.append(text[end:])
        pending_size += len(text) - end


def byte_blocks(stream: io.BufferedReader, name: str) -> Iterator[bytes]:
    """The bytes of a plain or gzipped stream; an empty block marks the end."""
    unpacked = gzip.GzipFile(fileobj=stream) if stream.peek(2).startswith(_GZIP_MAGIC) else stream
    try:
        while len(data := unpacked.read(_BLOCK_BYTES)) == _BLOCK_BYTES:
            yield data
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{name}: the gzip data is damaged or cut off ({error})") from None
    if data:
        yield data
    yield b""


def _decodable_start(decoder: codecs.IncrementalDecoder, data: bytes) -> str:
    pieces = []
    try:
        for offset in range(len(data)):
            pieces.append(decoder.decode(data[offset : offset + 1]))
    except UnicodeError:
        pass
    return "".join(pieces)
