"""Bringing equal names together when there are more rows than memory holds."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import polars as pl

_ROWS_IN_MEMORY = 2_000_000
_BUCKETS = 256

_Pieces = defaultdict[int, list[tuple[int, int]]]
"""For each bucket, the start and size of its pieces in the file."""


def grouped_by_name(frames: Iterable[pl.DataFrame], scratch: Path | None = None) -> Iterator[pl.DataFrame]:
    """The same rows in other frames, with all the rows of a name and language in one, in their order."""
    with TemporaryFile(dir=scratch) as file:  # it has no name, so not even a kill leaves it behind
        pieces: _Pieces = defaultdict(list)
        waiting: list[pl.DataFrame] = []
        for frame in frames:
            waiting.append(frame)
            if sum(map(len, waiting)) > _ROWS_IN_MEMORY:
                _spill(waiting, file, pieces)
        if waiting and not pieces:
            yield pl.concat(waiting)
        elif waiting:
            _spill(waiting, file, pieces)
        for bucket in sorted(pieces):
            yield pl.concat([_read_piece(file, start, size) for start, size in pieces[bucket]])


def _spill(waiting: list[pl.DataFrame], file: IO[bytes], pieces: _Pieces) -> None:
    """Move the waiting rows to the end of the file, as one piece for each bucket."""
    rows = pl.concat(waiting).with_columns(bucket=pl.struct("name", "lang").hash() % _BUCKETS)
    waiting.clear()
    for (bucket,), share in rows.partition_by("bucket", as_dict=True, include_key=False).items():
        buffer = io.BytesIO()
        share.write_parquet(buffer, compression="lz4", statistics=False)
        pieces[bucket].append((file.tell(), file.write(buffer.getbuffer())))


def _read_piece(file: IO[bytes], start: int, size: int) -> pl.DataFrame:
    file.seek(start)
    return pl.read_parquet(file.read(size))
