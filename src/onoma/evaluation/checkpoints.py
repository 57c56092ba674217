"""The steps of a long experiment, whose results are kept so that it can carry on after a stop."""

import hashlib
import io
import json
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import polars as pl

from onoma.errors import InputError, Option, Remedy
from onoma.formats.cache import cache_folder
from onoma.formats.output import atomic_output
from onoma.running import Report

_CHECKSUM_BYTES = 4
_ELSEWHERE = Remedy("{} another folder", Option("work"))


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.resumed = 0
        """How many steps were read and not run."""

    def table(self, step: object, compute: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        """The stored result of a step, which any JSON value names, or else that of `compute`, now stored."""
        path = self._folder / f"{_digest(step)}.step"
        with suppress(FileNotFoundError):
            stored = path.read_bytes()
            data = stored[_CHECKSUM_BYTES:]
            if data and stored == _with_checksum(data):  # a damaged step is run again
                self.resumed += 1
                return pl.read_parquet(data)
        table, buffer = compute(), io.BytesIO()
        table.write_parquet(buffer)
        with _disk_errors_explained(self._folder):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)  # a parallel run may have removed it
            with atomic_output(path) as file:
                file.write(_with_checksum(buffer.getvalue()))
        return table


@contextmanager
def checkpoints(identity: object, work: str | Path | None = None) -> Iterator[Checkpoints]:
    """`identity` is a JSON value that holds all that the results depend on, such as a hash of the data.

    Results under `work` are kept. Without it they go to the user's cache, until the block succeeds.
    """
    parent = cache_folder(Remedy("or {}", Option("work"))) if work is None else Path(work)
    folder = parent / _digest([_release(), identity])
    with _disk_errors_explained(folder):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    try:
        yield Checkpoints(folder)
    finally:
        with suppress(OSError):
            folder.rmdir()  # if no step was finished
    if work is None:
        shutil.rmtree(folder, ignore_errors=True)


def fingerprint(pieces: Iterable[str]) -> str:
    """Hash an experiment's data, for its `identity`."""
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece.encode())
    return digest.hexdigest()


def start_step(report: Report, stage: str, start: int, size: int, whole: int) -> Report:
    """Report that a step begins, and give a report that shows its training as a part of the whole."""
    report(stage, start, whole)
    return lambda own, done, total: report(
        stage, start + (size * done // total if own == "Training" and total else 0), whole
    )


@contextmanager
def _disk_errors_explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"cannot keep finished steps in {folder.parent} ({error.strerror})", _ELSEWHERE
        ) from None


def _with_checksum(data: bytes) -> bytes:
    """Parquet has none, and a changed byte would be a changed result."""
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES) + data


def _release() -> str | None:
    try:
        return version("onoma")
    except PackageNotFoundError:  # run from a checkout that is not installed
        return None


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
