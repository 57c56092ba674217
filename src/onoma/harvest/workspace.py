"""The folder in which a harvest keeps its work between runs."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from onoma.errors import InputError
from onoma.formats.files import STANDARD_INPUT
from onoma.harvest.languages import NameChoice

# Raise it when the parts or their meaning change, so that older work is not resumed.
_LAYOUT = 1
_STORE = re.compile("onoma-scan-[0-9a-f]{16}")


def store_folder(work: Path, source: str | Path, choice: NameChoice) -> Path:
    place = STANDARD_INPUT if str(source) == STANDARD_INPUT else str(Path(source).absolute())
    key = hashlib.sha256(ascii((_LAYOUT, place, choice)).encode()).hexdigest()[:16]
    return work / f"onoma-scan-{key}"


@contextmanager
def working_in(folder: Path, *, keep: bool) -> Iterator[None]:
    """The work outlives a failure, and a success if `keep`. Files that are not onoma's are never removed."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is in the way of the work folder: move it, or give --work a folder")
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
