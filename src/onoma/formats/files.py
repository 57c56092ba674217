"""Reading the user's files: text comes in decoded or not at all."""

import codecs
import gzip
import hashlib
import io
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import TypeVar

from onoma.errors import EncodingError, InputError, Option, Remedy

Result = TypeVar("Result")

STANDARD_INPUT = "-"
MAX_LINE_CHARACTERS = 100_000_000
GZIP_MAGIC = b"\x1f\x8b"
# UTF-32's little-endian mark starts with UTF-16's.
_MARKED_ENCODINGS = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_NO_TEXT = {
    b"PK\x03\x04": "a workbook, a Word file or another zip file",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file",
    b"\x89PNG": "a PNG picture",
    b"\xff\xd8\xff": "a JPEG picture",
    b"II*\0": "a TIFF picture",
    b"MM\0*": "a TIFF picture",
}
_MISPLACED_NUL = re.compile(r"\A[^\n]*\0|\n\0")
_NUL_REACH = 1000
_LINE_END = re.compile("[\r\n]")
_SURROGATE = re.compile("[\ud800-\udfff]")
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
        yield stream_of(sys.stdin.buffer.read())


def stream_of(data: bytes) -> io.BufferedReader:
    """Give bytes as the readers take a file."""
    return io.BufferedReader(io.BytesIO(data))


def unpacked_size(data: bytes) -> int:
    """Give the size of a zip file's parts. What is no zip file, or is damaged, is for its reader to judge."""
    from zipfile import ZipFile

    with suppress(Exception), ZipFile(io.BytesIO(data)) as archive:
        return sum(part.file_size for part in archive.infolist())
    return 0


def read_text(source: str | Path, encoding: str = "utf-8") -> str:
    """A plain or gzipped file, or "-", with its line ends as they are and no byte-order mark."""
    with open_input(source) as stream:
        name = source_name(source)
        return "".join(decode_blocks(byte_blocks(stream, name), name, encoding))


def file_checksum(path: Path) -> str:
    """Give the SHA-256 of a file, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def decode(data: bytes, name: str, encoding: str) -> str:
    return "".join(decode_blocks([data, b""], name, encoding))


def encode(text: str, name: str, encoding: str) -> bytes:
    """For writing a file back as it was saved."""
    try:
        return text.encode(encoding)
    except UnicodeEncodeError as error:
        character = error.object[error.start]
        raise InputError(f"{name}: {encoding} cannot hold {character!r}; save the file as UTF-8") from None


def without_surrogates(text: str) -> str:
    """JSON and UTF-7 can spell half of a surrogate pair. One character takes its place, so offsets hold."""
    return _SURROGATE.sub("\ufffd", text)


def in_its_encoding(read: Callable[..., Result], encodings: Sequence[str]) -> Result:
    """For files that come together, of which some are UTF-8 and the rest in the encoding that was named."""
    *first, last = dict.fromkeys(encodings)
    for encoding in first:
        with suppress(EncodingError):
            return read(encoding=encoding)
    return read(encoding=last)


def exact_encoding(opening: bytes, name: str, encoding: str) -> tuple[str, str]:
    """Give a file's encoding with its byte order, and its byte-order mark. A mark overrules the default."""
    try:
        "".encode(encoding)  # unlike a look-up, this also refuses codecs that are not for text
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}: try one such as utf-8, utf-16 or cp1252") from None
    codec = codecs.lookup(encoding).name.removesuffix("-sig")
    if kind := next((kind for start, kind in _NO_TEXT.items() if opening.startswith(start)), None):
        raise InputError(f"{name} is no text, but {kind}", "give it the extension of that kind of file")
    marked = [exact for exact in _MARKED_ENCODINGS if opening.startswith("\ufeff".encode(exact))]
    if fitting := [exact for exact in marked if codec == "utf-8" or exact.startswith(codec)]:
        return fitting[0], "\ufeff"
    if marked:
        remedy = Remedy("{}", Option("encoding", None))
        raise InputError(f"{name}, line 1: it is marked as {marked[0].upper()}, not {encoding}", remedy)
    return codec, ""


def split_lines(text: str) -> list[str]:
    """Split after LF, CRLF and CR only; `str.splitlines` also splits at form feeds and the like."""
    return io.StringIO(text, newline="").readlines()


def count_line_ends(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def decode_blocks(blocks: Iterable[bytes], name: str, encoding: str) -> Iterator[str]:
    """The text of `byte_blocks`, in blocks of whole lines."""
    first = next(rest := iter(blocks))
    codec, mark = exact_encoding(first, name, encoding)
    decoder = codecs.getincrementaldecoder(codec)()
    line, pending, pending_size = 1, [""], 0
    for data in chain([first], rest):
        try:
            text, mark = decoder.decode(data, final=not data).removeprefix(mark), ""
        except UnicodeError as error:
            before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            line += count_line_ends(pending[-1] + before.decode(codec, "replace"))
            problem = f"{name}, line {line}: this is not {codec if encoding == 'utf-8' else encoding} text"
            # Only the default suggests another, or they would send the user back and forth.
            raise _encoding_error(problem, "cp1252" if codec == "utf-8" else None) from None
        if pending_size + len(_LINE_END.split(text, 1)[0]) > MAX_LINE_CHARACTERS:
            limit = f"the limit of {MAX_LINE_CHARACTERS:,} characters"
            raise InputError(f"{name}, line {line}: the line is over {limit}")
        # A final CR waits, since its LF may open the next block.
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1 if data else len(text)
        if end or not data or (text and pending[-1].endswith("\r")):
            block, pending, pending_size = "".join([*pending, text[:end]]), [], 0
            line += count_line_ends(block)
            if block:
                yield block
        pending.append(text[end:])
        pending_size += len(text) - end


def refuse_nul(text: str, name: str, encoding: str) -> None:
    """For readers: no heading has a NUL, and no row or paragraph starts with one.

    UTF-16 with no byte-order mark is often valid UTF-8, and would be read as nonsense.
    """
    if found := _MISPLACED_NUL.search(text, 0, _NUL_REACH):
        line = count_line_ends(text[: found.end()]) + 1
        problem = f"{name}, line {line}: this is not {encoding} text (it has NUL bytes)"
        raise _encoding_error(problem, None if "16" in encoding else "utf-16-le")


def _encoding_error(cause: str, example: str | None) -> EncodingError:
    such_as = f", such as {example}" if example else ""
    return EncodingError(cause, "save it as UTF-8 text", Remedy("or {}" + such_as, Option("encoding")))


def byte_blocks(stream: io.BufferedReader, name: str) -> Iterator[bytes]:
    """The bytes of a plain or gzipped stream; an empty block marks the end."""
    decompressed = gzip.GzipFile(fileobj=stream) if stream.peek(2).startswith(GZIP_MAGIC) else stream
    try:
        while len(data := decompressed.read(_BLOCK_BYTES)) == _BLOCK_BYTES:
            yield data
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{name}: the gzip data is damaged or cut off ({error})") from None
    if data:
        yield data
    yield b""
