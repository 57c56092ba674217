"""A folder of masked copies. The name of a file or a folder can give a person away as its text can."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO

from onoma.errors import InputError
from onoma.formats.documents import DocumentFile
from onoma.formats.output import open_output
from onoma.masking.hits import Hit
from onoma.masking.masker import Masker


class Copies:
    """They wait under numbers until all are made, since a later one may show a folder's name to be a name."""

    def __init__(self, masker: Masker, folder: Path, waiting: Path) -> None:
        self._masker, self._folder, self._waiting = masker, folder, waiting
        self._made: list[tuple[DocumentFile, Path, str]] = []
        self._names: dict[Path, str] = {}
        self.renamed: list[tuple[str, Path]] = []

    def __len__(self) -> int:
        return len(self._made)

    @contextmanager
    def open(self, file: DocumentFile, added_extension: str = "") -> Iterator[BinaryIO]:
        path = self._waiting / f"{len(self._made)}{added_extension or file.within.suffix}"
        with open_output(path) as stream:
            yield stream
        self._made.append((file, path, added_extension))

    def hide_in_path(self, file: DocumentFile, hits: Sequence[Sequence[Hit]]) -> None:
        for depth, own in enumerate(hits):
            if own:
                place = Path(*file.within.parts[: depth + 1])
                self._names.setdefault(place, self._masker.replace(place.name, own, block="_"))

    def finish(self) -> None:
        inputs, taken = {Path(file.path).resolve() for file, _, _ in self._made}, set[str]()
        for file, path, added_extension in self._made:
            places = (Path(*file.within.parts[: depth + 1]) for depth in range(len(file.within.parts)))
            wanted = self._folder.joinpath(*(self._names.get(place, place.name) for place in places))
            target = _free(wanted.with_name(wanted.name + added_extension), taken)
            if target.resolve() in inputs:
                raise InputError(f"{target} leads to an input: give -o another folder")
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
            if target != self._folder / f"{file.within}{added_extension}":
                self.renamed.append((file.path, target))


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


def _free(path: Path, taken: set[str]) -> Path:
    """Also where the file system ignores letter case."""
    stem, dot, extensions = path.name.partition(".")
    numbered = (path.with_name(f"{stem} {number}{dot}{extensions}") for number in count(2))
    free = next(own for own in chain([path], numbered) if str(own).casefold() not in taken)
    taken.add(str(free).casefold())
    return free
