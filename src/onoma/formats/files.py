"""Reading the user's files: text comes in decoded or not at all."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from onoma.errors import InputError

STANDARD_INPUT = "-"
_GZIP_MAGIC = b"\x1f\x8b"
_BLOCK_BYTES = 1 << 20


def source_name(source: str | Path) -> str:
    """What messages call an input."""
    return "standard input" if str(source) == STANDARD_INPUT else str(source)


@contextmanager
def open_input(source: str | Path) -> Iterator[io.BufferedReader]:
    """The bytes of a file as they are stored, or of standard input for "-"."""
    if str(source) != STANDARD_INPUT:
        with Path(source).open("rb") as stream:
            yield stream
    elif isinstance(sys.stdin.buffer, io.BufferedReader):
        yield sys.stdin.buffer
    else:  # a stand-in for standard input, which cannot peek
        yield io.BufferedReader(io.BytesIO(sys.stdin.buffer.read()))


def read_lines(source: str | Path, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of a plain or gzipped file or of "-", with their ends as they are and no byte-order mark."""
    with open_input(source) as stream:
        for block in decode_blocks(stream, source_name(source), encoding):
            yield from split_lines(block)


def split_lines(text: str) -> list[str]:
    """Split after LF, CRLF and CR only; `str.splitlines` also splits at form feeds and the like."""
    return io.StringIO(text, newline="").readlines()


def count_line_ends(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def decode_blocks(stream: io.BufferedReader, name: str, encoding: str) -> Iterator[str]:
    """The text of a plain or gzipped stream, in blocks of whole lines."""
    try:
        "".encode(encoding)  # unlike a look-up, this also refuses codecs that are not for text
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}: try one such as utf-8, utf-16 or cp1252") from None
    decoder = codecs.getincrementaldecoder(encoding)()
    tried = codecs.lookup(encoding).name.removesuffix("-sig")
    others = [other for other in ("utf-8", "cp1252", "utf-16") if other != tried]
    remedy = f"name its encoding with --encoding, such as {' or '.join(others)}"
    lines_done, pending = 0, ""
    for index, data in enumerate(_byte_blocks(stream, name)):
        state = decoder.getstate()
        try:
            pending += decoder.decode(data, final=not data)
        except UnicodeError:
            decoder.setstate(state)
            line = lines_done + count_line_ends(pending + _decodable_start(decoder, data)) + 1
            raise InputError(f"{name}, line {line}: this is not {encoding} text; {remedy}") from None
        if index == 0:
            pending = pending.removeprefix("\ufeff")
            if "\0" in pending.partition("\n")[0]:
                raise InputError(f"{name}, line 1: this is not {encoding} text (it has NUL bytes); {remedy}")
        # A final CR waits, since its LF may open the next block.
        end = max(pending.rfind("\n"), pending.rfind("\r", 0, -1)) + 1 if data else len(pending)
        if end:
            block, pending = pending[:end], pending[end:]
            lines_done += count_line_ends(block)
            yield block


def _byte_blocks(stream: io.BufferedReader, name: str) -> Iterator[bytes]:
    """Unpacked bytes; an empty block marks the end."""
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
