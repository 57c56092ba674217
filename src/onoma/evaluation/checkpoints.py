"""Keeping the result of each step of a long experiment, so that the same command carries on after a stop."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import polars as pl

from onoma.formats.output import atomic_output


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.resumed = 0
        """How many steps were read and not run."""

    def table(self, step: object, compute: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        """The stored result of a step, which any JSON value names, or else that of `compute`, now stored."""
        path = self._folder / f"{_digest(step)}.parquet"
        with suppress(FileNotFoundError, pl.exceptions.PolarsError):  # a damaged step is run again
            table = pl.read_parquet(path.read_bytes())
            self.resumed += 1
            return table
        table = compute()
        self._folder.mkdir(0o700, parents=True, exist_ok=True)  # a twin of this run may have removed it
        with atomic_output(path) as file:
            table.write_parquet(file)
        return table


@contextmanager
def checkpoints(identity: object, work: str | Path | None = None) -> Iterator[Checkpoints]:
    """`identity` is a JSON value that holds all that the results depend on, such as a hash of the data.

    Results under `work` are kept. Without it they go to the user's cache, until the block succeeds.
    """
    root = (
        Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "onoma" if work is None else work
    )
    folder = Path(root) / _digest([_release(), identity])
    folder.mkdir(0o700, parents=True, exist_ok=True)
    yield Checkpoints(folder)
    if work is None:
        shutil.rmtree(folder, ignore_errors=True)


def _release() -> str | None:
    try:
        return version("onoma")
    except PackageNotFoundError:  # run from a checkout that is not installed
        return None


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
