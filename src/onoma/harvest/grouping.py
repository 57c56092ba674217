"""Bringing equal names together when there are more rows than memory holds."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

_ROWS_IN_MEMORY = 2_000_000
_BUCKETS = 256


def grouped_by_name(frames: Iterable[pl.DataFrame], scratch: Path | None = None) -> Iterator[pl.DataFrame]:
    """The same rows in other frames, with all the rows of a name and language in one, in their order."""
    with TemporaryDirectory(prefix="onoma-", dir=scratch) as folder:
        sizes: defaultdict[Path, list[int]] = defaultdict(list)
        waiting: list[pl.DataFrame] = []
        for frame in frames:
            waiting.append(frame)
            if sum(map(len, waiting)) > _ROWS_IN_MEMORY:
                _spill(waiting, Path(folder), sizes)
        if waiting and not sizes:
            yield pl.concat(waiting)
        elif waiting:
            _spill(waiting, Path(folder), sizes)
        for bucket in sorted(sizes):
            with bucket.open("rb") as stream:
                yield pl.concat([pl.read_parquet(stream.read(size)) for size in sizes[bucket]])
            bucket.unlink()


def _spill(waiting: list[pl.DataFrame], folder: Path, sizes: defaultdict[Path, list[int]]) -> None:
    """Move the waiting rows to the ends of their buckets' files."""
    rows = pl.concat(waiting).with_columns(bucket=pl.struct("name", "lang").hash() % _BUCKETS)
    waiting.clear()
    for (number,), share in rows.partition_by("bucket", as_dict=True, include_key=False).items():
        buffer, bucket = io.BytesIO(), folder / str(number)
        share.write_parquet(buffer, compression="lz4", statistics=False)
        with bucket.open("ab") as stream:
            sizes[bucket].append(stream.write(buffer.getbuffer()))
