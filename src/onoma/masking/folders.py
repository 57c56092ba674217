"""A folder of masked copies. The name of a file or a folder can give a person away as its text can."""

import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from onoma.errors import InputError
from onoma.formats.documents import DocumentFile
from onoma.formats.output import open_output
from onoma.masking.hits import Hit
from onoma.masking.masker import Masker


class _Copy(NamedTuple):
    file: DocumentFile
    temporary: Path
    added_extension: str


class Copies:
    """They wait under numbers until all are made, since a later one may show a folder's name to be a name."""

    def __init__(self, masker: Masker, folder: Path, waiting: Path) -> None:
        self._masker, self._folder, self._waiting = masker, folder, waiting
        self._made: list[_Copy] = []
        self._hits: defaultdict[Path, set[Hit]] = defaultdict(set)  # in the last part of each path
        self._subfolders = {Path(): folder}
        self._last_numbers: dict[str, int] = {}  # has every path that is taken
        self.renamed: list[tuple[str, Path]] = []
        self.failures: list[str] = []

    def __len__(self) -> int:
        return len(self._made) - len(self.failures)

    @contextmanager
    def open(self, file: DocumentFile, added_extension: str = "") -> Iterator[BinaryIO]:
        temporary = self._waiting / f"{len(self._made)}{added_extension or file.within.suffix}"
        with open_output(temporary) as stream:
            yield stream
        self._made.append(_Copy(file, temporary, added_extension))

    def hide_in_path(self, file: DocumentFile, hits_by_part: Sequence[Sequence[Hit]]) -> None:
        for depth, hits in enumerate(hits_by_part, start=1):
            self._hits[Path(*file.within.parts[:depth])].update(hits)

    def finish(self) -> None:
        inputs = {os.path.realpath(copy.file.path) for copy in self._made}
        targets = [self._target(copy.file.within, copy.added_extension) for copy in self._made]
        for target in targets:
            if os.path.realpath(target) in inputs:
                raise InputError(f"{target} leads to an input: give -o another folder")
        for (file, temporary, added_extension), target in zip(self._made, targets, strict=True):
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                temporary.replace(target)
            except OSError as error:
                self.failures.append(f"{file.path} cannot be copied as {target}: {error.strerror}")
                continue
            if target != self._folder / f"{file.within}{added_extension}":
                self.renamed.append((file.path, target))

    def _target(self, within: Path, added_extension: str = "") -> Path:
        """A new path for a file or a folder. Two people's folders stay two."""
        if within.parent not in self._subfolders:
            self._subfolders[within.parent] = self._target(within.parent)
        name = self._masker.replace(within.name, _without_overlaps(self._hits[within]), block="_")
        return self._take(self._subfolders[within.parent] / f"{name}{added_extension}")

    def _take(self, wanted: Path) -> Path:
        """With a number if it is taken, also where the file system ignores letter case."""
        stem, dot, extensions = wanted.name.partition(".")
        key, path = str(wanted).casefold(), wanted
        while str(path).casefold() in self._last_numbers:
            self._last_numbers[key] += 1
            path = wanted.with_name(f"{stem} {self._last_numbers[key]}{dot}{extensions}")
        self._last_numbers[str(path).casefold()] = 1
        return path


@contextmanager
def copies_in(folder: Path, masker: Masker) -> Iterator[Copies]:
    """Nothing appears in the folder unless the block succeeds."""
    folder.mkdir(parents=True, exist_ok=True)
    waiting = Path(tempfile.mkdtemp(prefix=".onoma-", dir=folder))
    try:
        yield (copies := Copies(masker, folder, waiting))
        copies.finish()
    finally:
        shutil.rmtree(waiting)


def _without_overlaps(hits: Iterable[Hit]) -> list[Hit]:
    """The documents in a folder may each know a different part of its name."""
    merged: list[Hit] = []
    for hit in sorted(hits):
        if merged and hit.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, hit.end))
        else:
            merged.append(hit)
    return merged
