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
from onoma.harvest.store import Store

# Raise it when the parts or their meaning change, so that older work is not resumed.
_LAYOUT = 1
_SCRATCH = "onoma-scratch"
_STORE = re.compile("onoma-scan-[0-9a-f]{16}")


class Workspace:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.scratch = folder / _SCRATCH

    def store(self, source: str | Path, choice: NameChoice) -> Store:
        place = STANDARD_INPUT if str(source) == STANDARD_INPUT else str(Path(source).absolute())
        key = hashlib.sha256(ascii((_LAYOUT, place, choice)).encode()).hexdigest()[:16]
        return Store(self._folder / f"onoma-scan-{key}")


@contextmanager
def open_workspace(folder: Path, *, keep: bool) -> Iterator[Workspace]:
    """The work outlives a failure, and a success if `keep`. Files that are not onoma's are never removed."""
    folder.mkdir(exist_ok=True)
    lock, workspace = FileLock(folder / "onoma.lock", timeout=0), Workspace(folder)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"another harvest is using {folder}") from None
    finished = False
    try:
        shutil.rmtree(workspace.scratch, ignore_errors=True)  # a killed run's
        workspace.scratch.mkdir()
        yield workspace
        finished = not keep
    finally:
        shutil.rmtree(workspace.scratch, ignore_errors=True)
        for store in folder.iterdir():
            if _STORE.fullmatch(store.name) and (finished or not any(store.glob("*.parquet"))):
                shutil.rmtree(store)
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink(missing_ok=True)
            folder.rmdir()
