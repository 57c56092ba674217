"""The bytes of a plain, gzip or bzip2 dump, in blocks of whole lines."""

import bz2
import io
from collections.abc import Callable, Generator, Iterator
from typing import Any, cast

import indexed_bzip2  # type: ignore[import-not-found]
from isal import igzip_lib

from onoma.errors import InputError

BLOCK_BYTES = 2 << 20
MAX_LINE_BYTES = 100_000_000
_PIECE_BYTES = 256 << 10
_UNPACKING_ERRORS = (EOFError, OSError, RuntimeError, ValueError, cast(type[Exception], igzip_lib.IsalError))


class CutOffError(InputError):
    """The dump ends early, or its compression is damaged; what came before is sound."""


class Dump:
    def __init__(self, stream: io.BufferedReader, name: str, threads: int) -> None:
        self.name, self._stream, self._threads = name, stream, threads
        start = stream.peek(3)
        self.packing = "gzip" if start[:2] == b"\x1f\x8b" else "bzip2" if start[:3] == b"BZh" else None
        self.position = 0
        """How many of the stored bytes have been read."""

    def pieces(self, start: int = 0) -> Generator[bytes, None, None]:
        """The unpacked bytes. Only a plain file can have a `start`."""
        try:
            if self.packing == "gzip":
                yield from self._unpacked(lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP))
            elif self.packing and self._stream.seekable() and isinstance(self._stream.raw, io.FileIO):
                yield from self._unpacked_in_parallel()
            elif self.packing:
                yield from self._unpacked(bz2.BZ2Decompressor)
            else:
                if start:
                    self.position = self._stream.seek(start)
                yield from iter(self._read, b"")
        except _UNPACKING_ERRORS as error:
            if isinstance(error, OSError) and error.errno:  # the disk's fault, not the data's
                raise
            raise CutOffError(f"{self.name}: the {self.packing} data is cut off or damaged") from None

    def _read(self) -> bytes:
        data = self._stream.read(_PIECE_BYTES)
        self.position += len(data)
        return data

    def _unpacked(self, new_unpacker: Callable[[], Any]) -> Iterator[bytes]:
        """Unlike the modules' file objects, this gives up every byte before a cut."""
        data = self._read()
        while data:  # Wikidata's dumps are several streams end to end
            unpacker = new_unpacker()
            yield unpacker.decompress(data, _PIECE_BYTES)
            while not unpacker.eof:
                data = self._read() if unpacker.needs_input else b""
                piece = unpacker.decompress(data, _PIECE_BYTES)
                if not (data or piece or unpacker.eof) and unpacker.needs_input and not self._stream.peek(1):
                    raise EOFError
                yield piece
            data = unpacker.unused_data or self._read()

    def _unpacked_in_parallel(self) -> Iterator[bytes]:
        with indexed_bzip2.open(self._stream.fileno(), parallelization=self._threads) as unpacked:
            while piece := unpacked.read1(_PIECE_BYTES):
                self.position = unpacked.tell_compressed() // 8
                yield piece


def blocks(pieces: Iterator[bytes], name: str) -> Iterator[bytes]:
    """Each ends in a line end, except that a last line without one is a block of its own."""
    waiting: list[bytes] = []
    size = 0
    cut_off = None
    try:
        for piece in pieces:
            size += len(piece)
            if size >= BLOCK_BYTES and (end := _end_of_lines(piece)):
                yield b"".join([*waiting, piece[:end]])
                waiting, size = [piece[end:]], len(piece) - end
            elif size > MAX_LINE_BYTES:
                raise InputError(
                    f"{name} has a line of over {MAX_LINE_BYTES // 10**6} MB: a dump has one entity a line"
                )
            else:
                waiting.append(piece)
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
