"""Where a command's result goes."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from onoma.formats.files import atomic_output, standard_output


@contextmanager
def open_output(path: str | Path | None) -> Iterator[BinaryIO]:
    """A file that appears whole or not at all, gzipped if it is named so, or standard output for None."""
    with standard_output() if path is None else atomic_output(path) as stream:
        if path is None or Path(path).suffix.lower() != ".gz":
            yield stream
            return
        # No name or time in the header, so that equal results give equal files.
        with gzip.GzipFile("", "wb", compresslevel=4, fileobj=stream, mtime=0) as packer:
            yield cast(BinaryIO, packer)
