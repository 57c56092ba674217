"""What a harvest keeps on disk between runs.

The work folder has a store for each dump: parts with its entities, and a checkpoint that counts them.
"""

import hashlib
import io
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import polars as pl
from filelock import FileLock, Timeout

from onoma.errors import InputError, Option, Remedy
from onoma.formats.files import STANDARD_INPUT
from onoma.formats.output import atomic_output
from onoma.harvest.languages import NameChoice

SCHEMA = pl.Schema(
    {
        "entity": pl.String(),
        "hypernyms": pl.List(pl.String),
        "superclasses": pl.List(pl.String),
        "label": pl.String(),
        "lang": pl.List(pl.String),
        "name": pl.List(pl.String),
    }
)
_UNREADABLE = (pl.exceptions.PolarsError, pl.exceptions.PanicException)
_PART_BYTES = 16 << 20
_SECONDS_BETWEEN_CHECKPOINTS = 30.0
# Raise it when the parts or their meaning change, so that older work is not resumed.
_LAYOUT = 1
_STORE = re.compile("onoma-scan-[0-9a-f]{16}")


class Checkpoint(msgspec.Struct, frozen=True):
    offset: int = 0
    checksum: int = 0
    """Of the decompressed bytes before `offset`."""
    stamp: str | None = None
    """The size and time of the file; None for a pipe."""
    line_ends: int = 0
    entities: int = 0
    bad_count: int = 0
    bad_lines: tuple[tuple[int, str], ...] = ()
    array_open: bool = False
    complete: bool = False
    parts: int = 0


class Store:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self._folder, self._file = folder, folder / "checkpoint.json"
        self.was_damaged = False
        try:
            self.restart(msgspec.json.decode(self._file.read_bytes(), type=Checkpoint))
            self.was_damaged = not all(map(_is_whole, self.parts()))
        except FileNotFoundError:
            self.restart(Checkpoint())
        except (msgspec.DecodeError, UnicodeError):
            self.was_damaged = True
        if self.was_damaged:
            self.clear()

    def clear(self) -> None:
        """The checkpoint goes at once, or after a kill it would count new parts among its own."""
        self._file.unlink(missing_ok=True)
        self.restart(Checkpoint())

    def restart(self, checkpoint: Checkpoint) -> None:
        # One attribute, so that an interrupt never finds the rows and their checkpoint out of step.
        self._unsaved: tuple[tuple[bytes, ...], Checkpoint] = ((), checkpoint)
        self._saved_at = time.monotonic()

    @property
    def checkpoint(self) -> Checkpoint:
        return self._unsaved[1]

    def add(self, rows: bytes, checkpoint: Checkpoint) -> None:
        self._unsaved = ((*self._unsaved[0], rows), checkpoint)
        overdue = time.monotonic() - self._saved_at > _SECONDS_BETWEEN_CHECKPOINTS
        if overdue or sum(map(len, self._unsaved[0])) > _PART_BYTES:
            self.save()

    def save(self) -> None:
        """The part goes first: if the checkpoint never follows, the next run writes the part again."""
        pieces, checkpoint = self._unsaved
        if rows := b"".join(pieces):
            _write_part(pl.read_ndjson(rows, schema=SCHEMA), self._part(checkpoint.parts))
            checkpoint = msgspec.structs.replace(checkpoint, parts=checkpoint.parts + 1)
        with atomic_output(self._file) as stream:
            stream.write(msgspec.json.encode(checkpoint))
        self.restart(checkpoint)

    def parts(self) -> list[Path]:
        return [self._part(number) for number in range(self.checkpoint.parts)]

    def _part(self, number: int) -> Path:
        return self._folder / f"{number:06}.parquet"


def read_part(part: Path, *columns: str) -> pl.DataFrame:
    try:
        with part.open("rb") as stream:  # Polars takes only those paths that are valid Unicode
            return pl.read_parquet(stream, columns=list(columns))
    except _UNREADABLE:
        raise InputError(f"{part} is damaged: delete it, and run the same command again") from None


def _is_whole(part: Path) -> bool:
    """By its last bytes alone, since the parts of a full dump take tens of GB."""
    try:
        with part.open("rb") as stream:
            return pl.scan_parquet(stream).collect_schema() == SCHEMA
    except (FileNotFoundError, *_UNREADABLE):
        return False


def _write_part(frame: pl.DataFrame, path: Path) -> None:
    buffer = io.BytesIO()  # so that a full disk is an OSError
    frame.write_parquet(buffer, compression="zstd", compression_level=1, statistics=False)
    with atomic_output(path) as stream:
        stream.write(buffer.getbuffer())


def store_folder(work: Path, source: str | Path, choice: NameChoice) -> Path:
    place = STANDARD_INPUT if str(source) == STANDARD_INPUT else str(Path(source).absolute())
    key = hashlib.sha256(ascii((_LAYOUT, place, choice)).encode()).hexdigest()[:16]
    return work / f"onoma-scan-{key}"


@contextmanager
def working_in(folder: Path, *, keep: bool) -> Iterator[None]:
    """The work outlives a failure, and a success if `keep`. Files that are not onoma's are never removed."""
    if folder.exists() and not folder.is_dir():
        remedy = Remedy("or {} another folder", Option("work"))
        raise InputError(f"{folder} is in the way of the work folder", "move it", remedy)
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "onoma.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"another harvest is using {folder}") from None
    finished = False
    try:
        yield
        finished = not keep
    finally:
        for store in folder.iterdir():
            if _STORE.fullmatch(store.name) and (finished or not any(store.glob("*.parquet"))):
                shutil.rmtree(store)
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink(missing_ok=True)
            folder.rmdir()
