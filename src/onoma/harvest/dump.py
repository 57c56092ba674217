"""The bytes of a plain, gzip or bzip2 dump, in blocks of whole lines."""

import bz2
import io
from collections.abc import Callable, Generator, Iterator
from typing import Any, cast

import indexed_bzip2  # type: ignore[import-not-found]
from isal import igzip_lib

from onoma.errors import InputError
from onoma.formats.files import GZIP_MAGIC

BLOCK_BYTES = 2 << 20
MAX_LINE_BYTES = 100_000_000
_CHUNK_BYTES = 256 << 10
_DATA_ERRORS = (EOFError, OSError, RuntimeError, ValueError, cast(type[Exception], igzip_lib.IsalError))


class CutOffError(InputError):
    """The dump ends early, or its compression is damaged; what came before is sound."""


class Dump:
    def __init__(self, stream: io.BufferedReader, name: str, threads: int) -> None:
        self.name, self._stream, self._threads = name, stream, threads
        start = stream.peek(3)
        self.compression = "gzip" if start[:2] == GZIP_MAGIC else "bzip2" if start[:3] == b"BZh" else None
        self.position = 0
        """How many of the stored bytes have been read."""

    def chunks(self, start: int = 0) -> Generator[bytes, None, None]:
        """The decompressed bytes. Only a plain file can have a `start`."""
        try:
            if self.compression == "gzip":
                yield from self._decompressed(lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP))
            elif self.compression and self._stream.seekable() and isinstance(self._stream.raw, io.FileIO):
                yield from self._decompressed_in_parallel()
            elif self.compression:
                yield from self._decompressed(bz2.BZ2Decompressor)
            else:
                if start:
                    self.position = self._stream.seek(start)
                yield from iter(self._read, b"")
        except _DATA_ERRORS as error:
            if isinstance(error, OSError) and error.errno:  # the disk's fault, not the data's
                raise
            raise CutOffError(f"{self.name}: the {self.compression} data is cut off or damaged") from None

    def _read(self) -> bytes:
        data = self._stream.read(_CHUNK_BYTES)
        self.position += len(data)
        return data

    def _decompressed(self, new_decompressor: Callable[[], Any]) -> Iterator[bytes]:
        """Unlike the modules' file objects, this gives up every byte before a cut."""
        data = self._read()
        while data:  # Wikidata's dumps are several streams end to end
            decompressor = new_decompressor()
            yield decompressor.decompress(data, _CHUNK_BYTES)
            while not decompressor.eof:
                data = self._read() if decompressor.needs_input else b""
                chunk = decompressor.decompress(data, _CHUNK_BYTES)
                is_stalled = not (data or chunk or decompressor.eof) and decompressor.needs_input
                if is_stalled and not self._stream.peek(1):
                    raise EOFError
                yield chunk
            data = decompressor.unused_data or self._read()

    def _decompressed_in_parallel(self) -> Iterator[bytes]:
        with indexed_bzip2.open(self._stream.fileno(), parallelization=self._threads) as decompressed:
            while chunk := decompressed.read1(_CHUNK_BYTES):
                self.position = decompressed.tell_compressed() // 8
                yield chunk


def blocks(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    """Each ends in a line end, except that a last line without one is a block of its own."""
    waiting: list[bytes] = []
    size = 0
    cut_off = None
    try:
        for chunk in chunks:
            size += len(chunk)
            if size >= BLOCK_BYTES and (end := _end_of_lines(chunk)):
                yield b"".join([*waiting, chunk[:end]])
                waiting, size = [chunk[end:]], len(chunk) - end
            elif size > MAX_LINE_BYTES:
                raise InputError(
                    f"{name} has a line of over {MAX_LINE_BYTES // 10**6} MB: a dump has one entity a line"
                )
            else:
                waiting.append(chunk)
    except CutOffError as error:
        cut_off = error
    rest = b"".join(waiting)
    if end := _end_of_lines(rest):
        yield rest[:end]
    if cut_off:
        raise cut_off
    if end < len(rest):
        yield rest[end:]


def _end_of_lines(data: bytes) -> int:
    """A final CR does not count, since its LF may follow."""
    return data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
